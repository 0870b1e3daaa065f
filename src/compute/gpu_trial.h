/* The known-answer check of a GPU's features, with the settings that the build will use. */
#ifndef TP_COMPUTE_GPU_TRIAL_H
#define TP_COMPUTE_GPU_TRIAL_H

#include "compute/gpu_features.h"

/* Makes the plan's features for two short made-up clips, on the GPU and on the CPU. Fails with "no_device" if they
 * disagree. */
tp_status tp_gpu_trial(const tp_gpu_features *gpu, const tp_feature_plan *plan, tp_error *err);

#endif
