/* What libsndfile does not tell: it quietly shortens a file that was cut off, and reads nothing from one whose
 * header has a size of 0. */
#ifndef TP_AUDIO_CONTAINER_H
#define TP_AUDIO_CONTAINER_H

#include "audio/source.h"

typedef struct {
    bool is_mpeg; /* the source now starts at the MPEG frames */
    bool is_flac;
    bool is_irregular;                    /* readable, but the header has a placeholder size or fields that disagree */
    bool has_placeholder_size, lacks_end; /* as in tp_audio_info */
    int64_t unbounded_offset;             /* where samples start whose size in bytes no header gives; otherwise 0 */
    int64_t last_granule;                 /* of an Ogg file, if its last page gives one; otherwise at most 0 */
} tp_audio_container;

/* Skips ID3v2 tags, refuses uncompressed and Ogg files that were cut off and those with more samples or another file
 * past their stated size, and patches a placeholder size. Without `mends` it patches nothing, lets a WAV file lack its
 * last 50 ms, and allows any surplus. */
tp_status tp_audio_container_check(tp_audio_source *source, bool mends, tp_audio_container *container, tp_error *err);

#endif
