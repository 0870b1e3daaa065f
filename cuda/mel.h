/* STFT, log-mel and energy in one kernel: a block takes a frame, and its spectrum never leaves shared memory. */
#ifndef TP_CUDA_MEL_H
#define TP_CUDA_MEL_H

#include "feature_jobs.h"
#include "fft_plan.h"

struct mel_shape {
    fft_shape fft;
    unsigned n_fft, hop_samples, n_mels;
    int first_start;
    float power_epsilon, offset, floor;
    bool energy_is_mel_norm;
    size_t window_at, gains_at, filters_at, weights_at;
    size_t buffer_bytes, shared_bytes;
};

mel_shape tp_plan_mel(const tp_cuda_mel &mel, table_writer &tables);

/* Lets the kernel have up to this much shared memory. */
cudaError_t tp_allow_mel(size_t shared_bytes);

cudaError_t tp_launch_mel(const mel_shape &mel, const feature_launch &on);

#endif
