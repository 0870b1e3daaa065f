/* Audio that is both trained and validated on: the same part of a recording, overlapping parts, or a copy. */
#ifndef TP_QUALITY_LEAKS_H
#define TP_QUALITY_LEAKS_H

#include "base/buffer.h"
#include "dsp/measures.h"

#include <math.h>

typedef struct {
    bool is_validation;
    const char *path;      /* of the recording; NULL to go by the sound alone */
    double start_s, end_s; /* the part of it; the end may be INFINITY */
    const tp_sound *sound; /* NULL to go by the path alone */
    float pitch_hz;        /* its median or mean, or 0 if it is not known */
    size_t twin; /* the result: for a training clip, 1 + the index of a validation clip with its audio, or 0 */
} tp_split_clip;

static inline bool tp_split_clip_is_part(const tp_split_clip *clip) {
    return clip->start_s > 0 || isfinite(clip->end_s);
}

/* May give a clip the path of another file that holds the same recording. */
tp_status tp_find_leaks(tp_split_clip *clips, size_t count, tp_error *err);

#endif
