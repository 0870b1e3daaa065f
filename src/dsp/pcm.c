#include "dsp/pcm.h"

#include <math.h>
#include <string.h>

/* Floats near 384 = 1.5 * 2^8 are 2^-15 apart, so adding it rounds a sample to 16 bits and leaves the result in the
 * low bits. Read as integers, sums further out keep their order. All else is then integer work, which vectorises
 * where lrintf and float comparisons do not. */
#define ROUNDER 384.0f
enum { ROUNDER_BITS = 0x43C00000, LOWEST = ROUNDER_BITS + INT16_MIN, HIGHEST = ROUNDER_BITS + INT16_MAX };

enum { BLOCK_SAMPLES = 1 << 20 }; /* so that the count can stay in 32-bit lanes */

static int32_t quantise_block(float *restrict samples, int32_t n, int16_t *restrict pcm) {
    int32_t n_clipped = 0;
    for (int32_t i = 0; i < n; i++) {
        float sum = samples[i] + ROUNDER;
        int32_t bits;
        memcpy(&bits, &sum, sizeof bits);
        int32_t kept = bits < LOWEST ? LOWEST : bits;
        kept = kept > HIGHEST ? HIGHEST : kept;
        n_clipped += kept != bits;
        pcm[i] = (int16_t)(kept - ROUNDER_BITS);
        samples[i] = (float)(kept - ROUNDER_BITS) * (1.0f / 32768);
    }
    return n_clipped;
}

int64_t tp_quantise_pcm16(float *samples, int64_t n, int16_t *pcm) {
    int64_t n_clipped = 0;
    for (int64_t i = 0; i < n; i += BLOCK_SAMPLES)
        n_clipped += quantise_block(samples + i, (int32_t)(n - i < BLOCK_SAMPLES ? n - i : BLOCK_SAMPLES), pcm + i);
    return n_clipped;
}

void tp_scale_peak(float *samples, int64_t n, float peak) {
    float largest = 0;
    for (int64_t i = 0; i < n; i++) largest = fabsf(samples[i]) > largest ? fabsf(samples[i]) : largest;
    if (largest == 0) return;
    for (int64_t i = 0; i < n; i++) samples[i] = peak * (samples[i] / largest); /* in NeMo's order, for its bits */
}

tp_status tp_at_peak_level(float peak, const float **samples, int64_t n, tp_floats *scratch, tp_error *err) {
    if (peak == 0 || n == 0) return TP_OK;
    TP_TRY(tp_floats_resize(scratch, (size_t)n, err));
    *samples = memcpy(scratch->data, *samples, (size_t)n * sizeof **samples);
    tp_scale_peak(scratch->data, n, peak);
    return TP_OK;
}
