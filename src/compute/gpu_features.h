/* Features on the GPU: hands the tables of src/dsp, and then jobs, to the CUDA module. */
#ifndef TP_COMPUTE_GPU_FEATURES_H
#define TP_COMPUTE_GPU_FEATURES_H

#include "compute/cuda_features.h"
#include "compute/features.h"

/* Starts as {0}, which stands for no GPU and makes no track. */
typedef struct {
    const tp_cuda_features *calls;
    tp_cuda_plan *plan;
    tp_kind_set features; /* the tracks that the GPU can make */
} tp_gpu_features;

/* The device was opened with TP_DEVICE_CUDA, and `spec` has passed tp_feature_plan_init. Close it even if this fails.
 */
tp_status tp_gpu_features_open(tp_gpu_features *gpu, const tp_device *device, const tp_feature_spec *spec,
                               tp_error *err);
void tp_gpu_features_close(tp_gpu_features *gpu);

/* Adds a job to the batch. The GPU will make the tracks that are in both job->to_make and `features`, and check
 * all the job's tracks. `scaled` is scratch. */
tp_status tp_gpu_features_add(const tp_gpu_features *gpu, tp_cuda_batch *batch, const tp_feature_spec *spec,
                              tp_job *job, const float *samples, int64_t n_samples, tp_floats *scaled, tp_error *err);

#endif
