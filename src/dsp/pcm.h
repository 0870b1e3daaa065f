/* The level and length of samples, and their conversion to 16 bits. */
#ifndef TP_DSP_PCM_H
#define TP_DSP_PCM_H

#include "base/buffer.h"

#include <stdint.h>

/* pcm[i] = 32768 samples[i] to the nearest whole number (ties to even), saturating; samples[i] then becomes
 * pcm[i] / 32768, which is what a reader of the file gets. Samples that came from 16-bit audio are unchanged.
 * Returns how many were out of range and had to be clipped. */
int64_t tp_quantise_pcm16(float *samples, int64_t n, int16_t *pcm);

/* Scales the samples so that the largest magnitude is `peak`. Silence stays as it is. */
void tp_scale_peak(float *samples, int64_t n, float peak);

/* The length after TTSDataset's pad_multiple. */
static inline int64_t tp_padded_length(int64_t n, int multiple) {
    return multiple > 1 ? (n + multiple - 1) / multiple * multiple : n;
}

/* Points `*samples` at a copy in `scratch` that is scaled to `peak`. A peak of 0 leaves them as they are. */
tp_status tp_at_peak_level(float peak, const float **samples, int64_t n, tp_floats *scratch, tp_error *err);

#endif
