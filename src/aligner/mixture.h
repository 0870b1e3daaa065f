/* Fitting a mixture of diagonal Gaussians to frames, by splitting and expectation-maximisation. */
#ifndef TP_ALIGNER_MIXTURE_H
#define TP_ALIGNER_MIXTURE_H

#include "aligner/gaussians.h"

/* Sums over frames. sum[TP_N_FEATURES] is their number. */
typedef struct {
    float sum[TP_FEATURE_STRIDE], squares[TP_FEATURE_STRIDE];
} tp_moments;

/* The frames of one sound lie all over the corpus, so each is asked for this many frames before its turn. */
enum { TP_FRAMES_AHEAD = 16 };

static inline void tp_frame_fetch(const float *frame) {
    __builtin_prefetch(frame);
    __builtin_prefetch(frame + TP_FEATURE_STRIDE / 2);
    __builtin_prefetch(frame + TP_N_FEATURES);
}

static inline void tp_moments_add(tp_moments *restrict moments, const float *restrict frame, float weight) {
    for (int d = 0; d < TP_FEATURE_STRIDE; d++) {
        moments->sum[d] += weight * frame[d];
        moments->squares[d] += weight * frame[d] * frame[d];
    }
}

/* The prior for a Gaussian, which also sets the floor of its variances. */
typedef struct {
    float mean[TP_N_FEATURES], variance[TP_N_FEATURES];
    float variance_frames; /* the weight of that variance against a Gaussian's own frames */
} tp_spread;

typedef struct {
    const float *const *frames;
    size_t count;
} tp_frame_list;

void tp_gaussian_set(tp_gaussian *gaussian, const float *mean, const float *variance, float weight);

void tp_spread_measure(tp_frame_list frames, tp_spread *spread);

/* Grows the `n_had` Gaussians at `gaussians`, which may be none, to `n_wanted` (at most TP_MAX_MIXTURE) and fits them.
 * Of very many frames only an even sample is used. */
void tp_mixture_fit(tp_mixture_kernel *kernel, const tp_spread *spread, tp_frame_list frames, tp_gaussian *gaussians,
                    size_t n_had, size_t n_wanted);

#endif
