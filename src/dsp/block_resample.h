/* Resampling by a ratio of small factors, with one linear-phase filter, by overlap-save: a block's spectrum is
 * weighted, cut or lengthened to the new size, and transformed back. Each SIMD lane takes two blocks, as the real and
 * the imaginary part of one signal. The result is the same to the bit at every SIMD level. */
#ifndef TP_DSP_BLOCK_RESAMPLE_H
#define TP_DSP_BLOCK_RESAMPLE_H

#include "base/buffer.h"
#include "dsp/kernels/kernels.h"

/* One thread's. Starts as {0}. */
typedef struct {
    tp_kernels kernels;
    tp_block_filter filter;
    float *points, *spare;
} tp_block_resampler;

/* Finds the sizes for a filter that reaches `reach_s` to each side. False if the ratio has a prime factor over 7, or
 * needs blocks too large for the cache. */
bool tp_block_sizes_find(int from_hz, int to_hz, double reach_s, tp_block_sizes *sizes);

/* `response` [n_out] is what the filter makes of n_in samples that are 0 but for a 1 at n_in / 2. It has nothing above
 * half the lower rate. Free the resampler after a failure too. */
tp_status tp_block_resampler_init(tp_block_resampler *r, tp_block_sizes sizes, const float *response, tp_simd simd,
                                  tp_error *err);
void tp_block_resampler_free(tp_block_resampler *r);

/* Fills `out` to its count, as if silence lay around the `n` samples. */
tp_status tp_block_resample(tp_block_resampler *r, const float *in, int64_t n, tp_floats *out, tp_error *err);

#endif
