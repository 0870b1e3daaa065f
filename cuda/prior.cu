#include "prior.h"

#include "job_access.h"

#include <math.h>

namespace {

constexpr unsigned TABLE_THREADS = 128;
constexpr unsigned ROW_THREADS = 64;

constexpr double LOG_MIN_PROBABILITY = -57.564627324851145; /* ln 1e-25, below which the CPU stores 0 too */

__global__ void __launch_bounds__(TABLE_THREADS) fill_log_factorials(double *table, int64_t count) {
    int64_t n = int64_t{blockIdx.x} * TABLE_THREADS + threadIdx.x;
    if (n < count) table[n] = lgamma(static_cast<double>(n + 1));
}

/* ln C(a + b, a) */
__device__ __forceinline__ double log_ways(const double *log_factorials, int64_t a, int64_t b) {
    return log_factorials[a + b] - log_factorials[a] - log_factorials[b];
}

struct exact_prior {
    const double *log_factorials;
    int64_t n_rows, n_columns;
};

/* With n = L - 1 and t = row + 1, p = C(k + t - 1, k) C(n - k + T - t, n - k) / C(n + T, n). Rounding ln p to single
 * precision moves p by 3e-8 at most. */
__device__ __forceinline__ float cell(const exact_prior &prior, int64_t row, int64_t k) {
    int64_t n = prior.n_columns - 1;
    double log_p = log_ways(prior.log_factorials, k, row) +
                   log_ways(prior.log_factorials, n - k, prior.n_rows - 1 - row) -
                   log_ways(prior.log_factorials, n, prior.n_rows);
    return log_p < LOG_MIN_PROBABILITY ? 0 : expf(static_cast<float>(log_p));
}

/* A place `weight` of the way from the point `below` to the next. */
struct place {
    int64_t below;
    float weight;
};

/* Where point i of n_out lies among n_in >= 2, corner to corner. */
__device__ __forceinline__ place locate(int64_t i, int64_t n_out, int64_t n_in) {
    int64_t steps = larger<int64_t>(n_out - 1, 1), position = i * (n_in - 1),
            below = smaller(position / steps, n_in - 2);
    return {below, static_cast<float>(position - below * steps) / static_cast<float>(steps)};
}

__device__ __forceinline__ float between(float a, float b, float weight) {
    return a * (1 - weight) + b * weight;
}

/* The bank has a row for each token and a column for each frame. */
__device__ __forceinline__ float interpolated_cell(const exact_prior &bank, place frame, place token) {
    auto at_frame = [&](int64_t column) {
        return between(cell(bank, token.below, column), cell(bank, token.below + 1, column), token.weight);
    };
    return between(at_frame(frame.below), at_frame(frame.below + 1), frame.weight);
}

/* One block per frame. */
__global__ void __launch_bounds__(ROW_THREADS, 8)
    prior_rows(const double *__restrict__ log_factorials, const feature_job *__restrict__ jobs, unsigned n_jobs,
               char *__restrict__ batch) {
    const feature_job &job = job_of_frame(jobs, n_jobs, blockIdx.x);
    if (!wants(job, TP_KIND_PRIOR)) return;
    int64_t t = blockIdx.x - job.first_frame;
    float *row = array_at<float>(batch, job.values_at[TP_KIND_PRIOR]) + t * job.n_tokens;
    if (job.bank_frames == 0) {
        exact_prior prior = {log_factorials, job.n_frames, job.n_tokens};
        for (int64_t k = threadIdx.x; k < job.n_tokens; k += ROW_THREADS) row[k] = cell(prior, t, k);
        return;
    }
    exact_prior bank = {log_factorials, job.bank_tokens, job.bank_frames};
    place frame = locate(t, job.n_frames, job.bank_frames);
    for (int64_t k = threadIdx.x; k < job.n_tokens; k += ROW_THREADS)
        row[k] = interpolated_cell(bank, frame, locate(k, job.n_tokens, job.bank_tokens));
}

} // namespace

cudaError_t tp_launch_prior(double *log_factorials, int64_t n_factorials, const feature_launch &on) {
    auto n_blocks = static_cast<unsigned>((n_factorials + TABLE_THREADS - 1) / TABLE_THREADS);
    cudaError_t result =
        tp_launch(fill_log_factorials, n_blocks, TABLE_THREADS, on.stream, log_factorials, n_factorials);
    if (result != cudaSuccess) return result;
    return tp_launch(prior_rows, on.n_frames, ROW_THREADS, on.stream, log_factorials, on.jobs, on.n_jobs, on.batch);
}
