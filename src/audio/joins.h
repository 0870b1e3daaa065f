/* Finding a second recording in a file, as `cat A B` leaves one. libsndfile would drop it, or take its header for
 * sound. */
#ifndef TP_AUDIO_JOINS_H
#define TP_AUDIO_JOINS_H

#include "audio/source.h"

/* Fails if the header of a WAV, RF64, W64, AIFF, AU, CAF, NIST SPHERE, FLAC or Ogg file lies in about `max_bytes` from
 * `offset`. */
tp_status tp_audio_refuse_join(tp_audio_source *source, int64_t offset, int64_t max_bytes, tp_error *err);

#endif
