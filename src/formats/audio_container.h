/* What libsndfile does not tell: it quietly shortens a file that was cut off, and reads nothing from one whose
 * header has a size of 0. */
#ifndef TP_FORMATS_AUDIO_CONTAINER_H
#define TP_FORMATS_AUDIO_CONTAINER_H

#include "formats/audio_source.h"

typedef struct {
    bool is_mpeg; /* the source now starts at the MPEG frames */
    bool is_flac, is_ogg;
    bool is_irregular;                    /* readable, but the header has a placeholder size or fields that disagree */
    bool has_placeholder_size, lacks_end; /* as in tp_audio_info */
} tp_audio_container;

/* Skips ID3v2 tags, refuses uncompressed and Ogg files that were cut off or joined and WAV files with more samples
 * than they state, and patches a placeholder size. Without `mends` it patches nothing, and lets a WAV file lack its
 * last 50 ms or have any surplus. */
tp_status tp_audio_container_check(tp_audio_source *source, bool mends, tp_audio_container *container, tp_error *err);

/* Refuses a FLAC or Ogg file in which another starts. It reads every byte, which is too slow for each span. */
tp_status tp_audio_container_check_joins(tp_audio_source *source, const tp_audio_container *container, tp_error *err);

#endif
