/* The boundary between the library and the CUDA module, a shared object that is loaded only at run time so that one
 * binary starts on machines with no driver. cuda/ implements the table. */
#ifndef TP_COMPUTE_CUDA_MODULE_H
#define TP_COMPUTE_CUDA_MODULE_H

#include "compute/cuda_features.h"

/* Raise the number whenever the table, or a type that passes through it, changes. */
#define TP_CUDA_ENTRY ttsprep_cuda_module_v4

typedef struct tp_cuda_checker tp_cuda_checker;

/* Messages read "cause; fix", with no semicolon in the fix. */
typedef struct {
    const char *kind;                /* "cuda" or "cuda-emulated" */
    size_t item_bytes, result_bytes; /* sizes of tp_check_item and tp_check_result, to catch a stale module */

    /* Starts a usable GPU and gives its name, or leaves NULL. Closing releases it, and accepts NULL. No function of the
     * module changes the calling thread's current device or context. */
    tp_status (*open)(tp_cuda_gpu **gpu, char *name, size_t name_bytes, tp_error *err);
    void (*close)(tp_cuda_gpu *gpu);

    /* As tp_checker_create, tp_checker_destroy and tp_checker_run. */
    tp_status (*checker_create)(const tp_cuda_gpu *gpu, tp_cuda_checker **checker, tp_error *err);
    void (*checker_destroy)(tp_cuda_checker *checker);
    tp_status (*checker_run)(tp_cuda_checker *checker, const tp_check_item *items, size_t n_items,
                             tp_check_result *results, tp_error *err);

    tp_cuda_features features;
} tp_cuda_module;

#ifdef __cplusplus
extern "C" __attribute__((visibility("default"))) const tp_cuda_module *TP_CUDA_ENTRY(void);
#else
/* Loads the file that TTSPREP_CUDA_MODULE names, or else libttsprep_cuda.so from the folder of the running binary or
 * library, from ../lib/ttsprep or from ttsprep/. Fails with "no_device". The module stays loaded for good. */
tp_status tp_cuda_module_load(const tp_cuda_module **module, tp_error *err);

/* Whether this machine seems to have an NVIDIA driver, or TTSPREP_CUDA_MODULE names a module. It loads nothing. */
bool tp_cuda_is_expected(void);

/* NULL unless the device was opened with TP_DEVICE_CUDA: TP_DEVICE_AUTO leaves the features to the CPU. */
const tp_cuda_features *tp_device_feature_calls(const tp_device *device);
const tp_cuda_gpu *tp_device_gpu(const tp_device *device);
/* Sets what tp_device_features returns. `left_to_cpu` names the analyses that the GPU does not do, or is NULL. */
void tp_device_note_features(tp_device *device, const char *left_to_cpu);
#endif

#endif
