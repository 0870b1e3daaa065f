/* Tables for a real FFT that transforms one frame in each SIMD lane (kernels/fft.c).
 * With lanes as frames no butterfly shuffles, and neither a power spectrum nor an autocorrelation needs its bins in
 * order.
 *
 * The n real samples are read as n/2 complex points. Decimation in frequency, in place, leaves their transform in
 * digit-reversed order; decimation in time takes that order back. */
#ifndef TP_DSP_LANE_FFT_H
#define TP_DSP_LANE_FFT_H

#include "base/error.h"

#include <stdbool.h>

typedef struct {
    float re, im;
} tp_twiddle;

/* Splits blocks of radix * stride points into `radix` blocks of `stride` points. */
typedef struct {
    int radix, stride;
    const tp_twiddle *twiddles; /* [stride, radix - 1] exp(-2 pi i j r / (radix * stride)) for r from 1 */
} tp_fft_pass;

/* Points k and n/2 - k of the complex transform, which together give those two bins of the real one. */
typedef struct {
    int low, high;      /* where they lie after the forward passes */
    tp_twiddle twiddle; /* exp(-2 pi i k / n) */
} tp_fft_pair;

typedef struct {
    int n_samples, n_passes;
    tp_fft_pass passes[12];
    tp_twiddle *twiddles;
    tp_fft_pair *pairs; /* [n_samples / 4 + 1], by k */
} tp_lane_fft;

/* The smallest supported size, 2^a or 3 * 2^a from 32 on, that is at least `n_samples` (at most 2^20). */
int tp_lane_fft_size(int n_samples);

/* `n_samples` is a supported size; for resampling alone, it may have factors of 3, 5 and 7. Free the tables after a
 * failure too. */
tp_status tp_lane_fft_init(tp_lane_fft *fft, int n_samples, tp_error *err);
void tp_lane_fft_free(tp_lane_fft *fft);

/* Where point k lies after the forward passes. */
int tp_lane_fft_position(const tp_lane_fft *fft, int k);

#endif
