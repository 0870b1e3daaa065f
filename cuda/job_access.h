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

struct clip_samples {
    const char *data;
    bool is_pcm16;
};

__device__ __forceinline__ clip_samples samples_of(const char *samples, const feature_job &job) {
    return {samples + job.samples_at, job.is_pcm16};
}

/* The scale is a power of two, so either form gives the same float. */
__device__ __forceinline__ float sample_at(const clip_samples &samples, int64_t index) {
    return samples.is_pcm16 ? static_cast<float>(array_at<int16_t>(samples.data, 0)[index]) * (1 / PCM16_SCALE)
                            : array_at<float>(samples.data, 0)[index];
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
