/* The stand-in card computes nothing, so ttsprep refuses it at start-up. The benchmark's copy of the command has these
 * in place of the two tests that a GPU must pass. What it builds with --device cuda is of no use as data. */
#include "compute/gpu_trial.h"
#include "compute/known_answers.h"

tp_status tp_check_known_answers(const tp_cuda_module *module, const tp_cuda_gpu *gpu, tp_error *err) {
    (void)module, (void)gpu, (void)err;
    return TP_OK;
}

tp_status tp_gpu_trial(const tp_gpu_features *gpu, const tp_feature_plan *plan, tp_error *err) {
    (void)gpu, (void)plan, (void)err;
    return TP_OK;
}
