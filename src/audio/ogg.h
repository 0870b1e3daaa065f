/* The pages of an Ogg file (RFC 3533). A page's granule position counts the samples up to its last whole packet. */
#ifndef TP_AUDIO_OGG_H
#define TP_AUDIO_OGG_H

#include "audio/source.h"

/* The offset after the first page of every stream. Streams that play together, such as sound and cover art, put all
 * their first pages at the start. */
int64_t tp_ogg_skip_first_pages(tp_audio_source *source);

/* Refuses a file that was cut off inside a page, or that ends with another stream than it began with. */
tp_status tp_ogg_check(tp_audio_source *source, int64_t *last_granule, tp_error *err);

/* Hides the pages between the stream's headers and the last page that ends before `granule`, so that what is left is a
 * stream that begins shortly before there. False if no page lies between. */
bool tp_ogg_hide_pages_before(tp_audio_source *source, int n_header_packets, int64_t granule);

#endif
