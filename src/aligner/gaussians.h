/* The aligner's inner loop: the likelihood of a block of frames under a mixture of diagonal Gaussians. */
#ifndef TP_ALIGNER_GAUSSIANS_H
#define TP_ALIGNER_GAUSSIANS_H

#include "aligner/cepstra.h"

enum { TP_BLOCK_FRAMES = 16 };

/* ln(weight * density(x)) = constant - sum_d (x[d] scale[d] - shift[d])^2, leaving out the term in 2 pi. */
typedef struct {
    float scale[TP_N_FEATURES]; /* 1 / sqrt(2 variance) */
    float shift[TP_N_FEATURES]; /* mean * scale */
    float constant, weight;
} tp_gaussian;

/* Frames side by side, one in each SIMD lane. */
typedef struct {
    _Alignas(64) float rows[TP_N_FEATURES][TP_BLOCK_FRAMES];
} tp_frame_block;

/* out [TP_BLOCK_FRAMES]: the log of the mixture's density, for count >= 1. The sum over components is approximate:
 * each adds at most 0.06 of error. No lane depends on another. */
typedef void tp_mixture_kernel(const tp_gaussian *gaussians, size_t count, const tp_frame_block *block, float *out);

tp_mixture_kernel tp_score_mixture_portable, tp_score_mixture_avx2, tp_score_mixture_avx512;

/* A level that this build lacks gives the portable one. */
tp_mixture_kernel *tp_mixture_kernel_for(tp_simd simd);

static inline void tp_block_set(tp_frame_block *block, int lane, const float *frame) {
    for (int d = 0; d < TP_N_FEATURES; d++) block->rows[d][lane] = frame[d];
}

#endif
