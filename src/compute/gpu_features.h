/* The CUDA side of the back end: hands src/dsp's tables and the pipeline's jobs to the CUDA module. */
#ifndef TP_COMPUTE_GPU_FEATURES_H
#define TP_COMPUTE_GPU_FEATURES_H

#include "compute/backend.h"
#include "compute/cuda_features.h"

/* Starts as {0}, which makes nothing. */
typedef struct {
    const tp_cuda_features *calls;
    tp_cuda_plan *plan;
    unsigned features; /* the TP_FEATURE_ bits that it makes */
} tp_card;

/* `spec` is that of a tp_feature_plan. */
tp_status tp_card_open(tp_card *card, const tp_cuda_features *calls, const tp_feature_spec *spec, tp_error *err);
void tp_card_close(tp_card *card);

/* Adds the job, to have those of its tracks made that the card makes. `scaled` is scratch. */
tp_status tp_card_add(const tp_card *card, tp_cuda_batch *batch, const tp_feature_spec *spec, tp_job *job,
                      const float *samples, int64_t n_samples, tp_floats *scaled, tp_error *err);

#endif
