/* A ragged batch as the feature kernels see it. Its frames are numbered through all the jobs in turn. Features are
 * written into the download part of a verification batch (verify_batch.h), and checked and averaged where they lie. */
#ifndef TP_CUDA_FEATURE_JOBS_H
#define TP_CUDA_FEATURE_JOBS_H

#include "compute/cuda_features.h"
#include "simt.h"

constexpr float PCM16_SCALE = 32768;

struct feature_job {
    int64_t first_frame, n_frames, n_samples;
    size_t samples_at; /* among the batch's samples */
    bool is_pcm16;     /* otherwise they are floats */
    int64_t n_tokens, bank_frames, bank_tokens;
    size_t values_at[TP_N_TRACKS]; /* in the verification batch; 0 for a track that is not to be made */
};

/* What every launch needs. The pointers are to GPU memory. */
struct feature_launch {
    cudaStream_t stream;
    const char *tables;
    const feature_job *jobs;
    unsigned n_jobs, n_frames; /* both at least 1 */
    const char *samples;
    char *batch;
};

#endif
