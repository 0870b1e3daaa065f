/* One thread's batch of jobs, with its own stream and buffers. The functions are those of tp_cuda_features. */
#ifndef TP_CUDA_FEATURE_BATCH_H
#define TP_CUDA_FEATURE_BATCH_H

#include "compute/cuda_features.h"

tp_status tp_cuda_batch_create(tp_cuda_plan *plan, tp_cuda_batch **batch, tp_error *err);
void tp_cuda_batch_destroy(tp_cuda_batch *batch);
tp_status tp_cuda_batch_add(tp_cuda_batch *batch, tp_cuda_job *job, const float *samples, tp_error *err);
bool tp_cuda_batch_is_full(const tp_cuda_batch *batch);
tp_status tp_cuda_batch_start(tp_cuda_batch *batch, tp_error *err);
tp_status tp_cuda_batch_finish(tp_cuda_batch *batch, tp_cuda_loan *loans, tp_error *err);

#endif
