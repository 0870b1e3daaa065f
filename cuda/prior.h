/* Both alignment priors of src/dsp/prior.h. Each cell is computed alone, from a table of log-factorials. */
#ifndef TP_CUDA_PRIOR_H
#define TP_CUDA_PRIOR_H

#include "feature_jobs.h"

/* How long a table the job's prior needs. */
inline int64_t tp_factorials_needed(int64_t n_frames, int64_t n_tokens, int64_t bank_frames, int64_t bank_tokens) {
    return bank_frames > 0 ? bank_frames + bank_tokens : n_frames + n_tokens;
}

/* `log_factorials` is GPU memory for the longest table that any of the jobs needs. */
cudaError_t tp_launch_prior(double *log_factorials, int64_t n_factorials, const feature_launch &on);

#endif
