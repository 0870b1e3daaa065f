/* The beta-binomial alignment prior of FastPitch's aligner, for T frames and L tokens. */
#ifndef TP_DSP_PRIOR_H
#define TP_DSP_PRIOR_H

#include "base/buffer.h"

typedef enum {
    /* Row t (from 1) is the beta-binomial distribution over 0..L-1 with n = L - 1, alpha = t, beta = T + 1 - t. */
    TP_PRIOR_EXACT,
    /* NeMo's BetaBinomialInterpolator: T + 1 and L + 1 are rounded to multiples of 50 and 10, the exact prior of that
     * size is built with frames and tokens swapped, and its transpose is resized bilinearly, corner to corner.
     * For some shapes a rounding error in scipy.ndimage.zoom leaves NeMo's last row or column all zero; here they
     * always hold their interpolated values. */
    TP_PRIOR_INTERPOLATED,
    /* As the exact one, but with n = L. That leaves out the value at L, so the last rows sum to well under 1. */
    TP_PRIOR_TRUNCATED,
} tp_prior_kind;

const char *tp_prior_name(tp_prior_kind kind);

/* Scratch for one thread. Starts as {0}. */
typedef struct {
    double *doubles;
    size_t doubles_capacity;
    tp_floats bank, stretched, wider;
} tp_prior_work;

void tp_prior_work_free(tp_prior_work *work);

/* The size of the exact prior from which the interpolated one is resized. */
void tp_prior_bank_size(int64_t n_frames, int64_t n_tokens, int64_t *bank_frames, int64_t *bank_tokens);

/* Fills prior [n_frames, n_tokens]. Probabilities under 1e-25 become 0; the aligner adds 1e-8 before its log. */
tp_status tp_prior_compute(tp_prior_work *work, tp_prior_kind kind, int64_t n_frames, int64_t n_tokens, float *prior,
                           tp_error *err);

#endif
