/* The jobs that are on the GPU together: a whole batch or, when memory is short, a part of one. */
#ifndef TP_CUDA_FEATURE_PART_H
#define TP_CUDA_FEATURE_PART_H

#include "feature_plan.h"
#include "verify_pack.h"

/* Pinned memory holds the first two of these, and GPU memory all:
 *
 *   feature_job[TP_CUDA_MAX_JOBS]   a verification batch   the samples   pYIN's lattice   the log-factorials */
struct feature_part {
    const tp_cuda_job *jobs;
    size_t n_jobs;
    tp_check_item items[TP_CUDA_MAX_JOBS];
    unsigned made[TP_CUDA_MAX_JOBS], all_made; /* a bit for each track */
    int64_t n_frames, n_factorials;
    batch_layout checks;
    size_t samples_at, counts_at, bests_at, candidates_at, rows_at, factorials_at;
    size_t sample_bytes, staging_bytes, gpu_bytes;
};

/* 1 <= n_jobs <= TP_CUDA_MAX_JOBS. The jobs must stay in place while the part is in use. */
void tp_plan_part(const tp_cuda_plan &plan, const tp_cuda_job *jobs, size_t n_jobs, feature_part &part);

/* Queues the upload, the kernels and the download. `samples` is pinned, and holds those of each job in turn. */
tp_status tp_queue_part(const tp_cuda_plan &plan, const feature_part &part, const char *samples, char *staging,
                        char *gpu, cudaStream_t stream, tp_error *err);

/* Copies the features, means and findings to the jobs, once the stream has finished. With `loans`, one for each job,
 * the features stay in `staging` instead. */
tp_status tp_deliver_part(const feature_part &part, char *staging, tp_cuda_loan *loans, tp_error *err);

#endif
