#include "dsp/pcm.h"

#include "dsp/kernels/kernels.h"

#include <math.h>
#include <string.h>

enum { BLOCK_SAMPLES = 1 << 20 }; /* so that the count can stay in 32-bit lanes */

int64_t tp_quantise_pcm16(float *samples, int64_t n, int16_t *pcm) {
    tp_kernels kernels;
    tp_kernels_init(&kernels, tp_simd_best());
    int64_t n_clipped = 0;
    for (int64_t i = 0; i < n; i += BLOCK_SAMPLES)
        n_clipped += kernels.quantise(samples + i, (int32_t)(n - i < BLOCK_SAMPLES ? n - i : BLOCK_SAMPLES), pcm + i);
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
