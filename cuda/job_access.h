/* How a kernel finds its job, and stores what the job wants. */
#ifndef TP_CUDA_JOB_ACCESS_H
#define TP_CUDA_JOB_ACCESS_H

#include "block.h"
#include "feature_jobs.h"

/* The job that holds a frame: the last that starts at or before it, which passes over those with no frames. */
__device__ __forceinline__ const feature_job &job_of_frame(const feature_job *jobs, unsigned n_jobs, unsigned frame) {
    unsigned low = 0;
    for (unsigned high = n_jobs; high - low > 1;) {
        unsigned middle = (low + high) / 2;
        if (jobs[middle].first_frame <= frame)
            low = middle;
        else
            high = middle;
    }
    return jobs[low];
}

__device__ __forceinline__ bool wants(const feature_job &job, tp_kind track) {
    return job.values_at[track] != 0;
}

__device__ __forceinline__ void store_if_wanted(char *batch, const feature_job &job, tp_kind track, int64_t index,
                                                float value) {
    if (wants(job, track)) array_at<float>(batch, job.values_at[track])[index] = value;
}

__device__ __forceinline__ bool wants_path(const feature_job &job) {
    return wants(job, TP_KIND_PITCH) || wants(job, TP_KIND_VOICED_MASK);
}

#endif
