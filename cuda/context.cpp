#include "context.h"

#include <new>
#include <stdio.h>

#ifdef TP_CUDA_EMULATED
#define DRIVER_FUNCTION(type, symbol) (&(symbol))
#else
#include <cudaTypedefs.h>
#include <dlfcn.h>

/* Linking the driver would keep the module from loading without one, and so from saying what is missing. Each symbol
 * names one version of a function, which every later driver keeps. */
static void *find_in_driver(const char *symbol) {
    static void *const driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    return driver ? dlsym(driver, symbol) : nullptr;
}
#define DRIVER_FUNCTION(type, symbol) reinterpret_cast<type>(find_in_driver(#symbol))
#endif

struct tp_cuda_gpu {
    CUdevice device;
    CUcontext context;
    bool is_primary;

    CUresult (*init)(unsigned);
    CUresult (*get_device)(CUdevice *, int);
    CUresult (*get_primary_state)(CUdevice, unsigned *, int *);
    CUresult (*retain_primary)(CUcontext *, CUdevice);
    CUresult (*release_primary)(CUdevice);
    CUresult (*create)(CUcontext *, unsigned, CUdevice);
    CUresult (*destroy)(CUcontext);
    CUresult (*push)(CUcontext);
    CUresult (*pop)(CUcontext *);
};

namespace {

constexpr int GPU = 0;                /* CUDA_VISIBLE_DEVICES decides which GPU this is */
constexpr int OLDEST_CAPABILITY = 75; /* 10 * major + minor */

/* CUDA's versions are 1000 * major + 10 * minor. A driver runs any runtime of its own major version, and NVIDIA's
 * "CUDA Compatibility" gives the first driver of each. Beyond that table, the error names CUDA's version alone. */
constexpr int CUDA_MAJOR = CUDART_VERSION / 1000;
constexpr const char *DRIVER_NEEDED = CUDA_MAJOR == 11   ? "driver 450.80.02 or later"
                                      : CUDA_MAJOR == 12 ? "driver 525 or later"
                                      : CUDA_MAJOR == 13 ? "driver 580 or later"
                                                         : "a driver of that major version or a later one";

/* The driver and the runtime number their errors alike. */
tp_status check_driver(CUresult result, const char *action, tp_error *err) {
    return tp_cuda_check(static_cast<cudaError_t>(result), action, err);
}

tp_status explain_old_driver(int driver_version, tp_error *err) {
    return tp_cuda_fail(err, "no_device",
                        "the NVIDIA driver is too old: it supports CUDA %d.%d and ttsprep was built with CUDA %d.%d, "
                        "which needs %s; update the driver, rebuild with an older CUDA Toolkit, or use --device cpu",
                        driver_version / 1000, driver_version % 1000 / 10, CUDA_MAJOR, CUDART_VERSION % 1000 / 10,
                        DRIVER_NEEDED);
}

tp_status find_gpu(tp_error *err) {
    int driver_version = 0, n_gpus = 0;
    TP_TRY(tp_cuda_check(cudaDriverGetVersion(&driver_version), "read the driver's version", err));
    if (driver_version == 0)
        return tp_cuda_fail(err, "no_device", "no NVIDIA driver is installed; install %s, or use --device cpu",
                            DRIVER_NEEDED);
    cudaError_t result = cudaGetDeviceCount(&n_gpus);
    if (result == cudaErrorInsufficientDriver) return explain_old_driver(driver_version, err);
    if (result == cudaErrorNoDevice || (result == cudaSuccess && n_gpus < 1))
        return tp_cuda_fail(err, "no_device",
                            "the NVIDIA driver sees no GPU; check nvidia-smi and CUDA_VISIBLE_DEVICES, or use "
                            "--device cpu");
    return tp_cuda_check(result, "count the GPUs", err);
}

tp_status name_gpu(char *name, size_t name_bytes, tp_error *err) {
    cudaDeviceProp gpu;
    TP_TRY(tp_cuda_check(cudaGetDeviceProperties(&gpu, GPU), "read the GPU's properties", err));
    if (10 * gpu.major + gpu.minor < OLDEST_CAPABILITY)
        return tp_cuda_fail(err, "no_device",
                            "the GPU (%s) has compute capability %d.%d and ttsprep needs %d.%d; choose another with "
                            "CUDA_VISIBLE_DEVICES, or use --device cpu",
                            gpu.name, gpu.major, gpu.minor, OLDEST_CAPABILITY / 10, OLDEST_CAPABILITY % 10);
    snprintf(name, name_bytes, "%s", gpu.name);
    return TP_OK;
}

tp_status find_functions(tp_cuda_gpu &gpu, tp_error *err) {
    gpu.init = DRIVER_FUNCTION(PFN_cuInit_v2000, cuInit);
    gpu.get_device = DRIVER_FUNCTION(PFN_cuDeviceGet_v2000, cuDeviceGet);
    gpu.get_primary_state = DRIVER_FUNCTION(PFN_cuDevicePrimaryCtxGetState_v7000, cuDevicePrimaryCtxGetState);
    gpu.retain_primary = DRIVER_FUNCTION(PFN_cuDevicePrimaryCtxRetain_v7000, cuDevicePrimaryCtxRetain);
    gpu.release_primary = DRIVER_FUNCTION(PFN_cuDevicePrimaryCtxRelease_v11000, cuDevicePrimaryCtxRelease_v2);
    gpu.create = DRIVER_FUNCTION(PFN_cuCtxCreate_v3020, cuCtxCreate_v2);
    gpu.destroy = DRIVER_FUNCTION(PFN_cuCtxDestroy_v4000, cuCtxDestroy_v2);
    gpu.push = DRIVER_FUNCTION(PFN_cuCtxPushCurrent_v4000, cuCtxPushCurrent_v2);
    gpu.pop = DRIVER_FUNCTION(PFN_cuCtxPopCurrent_v4000, cuCtxPopCurrent_v2);
    if (gpu.init && gpu.get_device && gpu.get_primary_state && gpu.retain_primary && gpu.release_primary &&
        gpu.create && gpu.destroy && gpu.push && gpu.pop)
        return TP_OK;
    return tp_cuda_fail(err, "no_device",
                        "the NVIDIA driver's libcuda.so.1 lacks the functions for contexts; install %s, or use "
                        "--device cpu",
                        DRIVER_NEEDED);
}

/* A program that already uses the GPU shares its primary context, which is ready at once. A GPU in exclusive mode
 * would refuse a second one. In a context of our own, a thread that waits lets others have its core.
 */
tp_status take_context(tp_cuda_gpu &gpu, tp_error *err) {
    const char *action = "start the GPU";
    unsigned flags = 0;
    int is_active = 0;
    TP_TRY(check_driver(gpu.init(0), action, err));
    TP_TRY(check_driver(gpu.get_device(&gpu.device, GPU), action, err));
    TP_TRY(check_driver(gpu.get_primary_state(gpu.device, &flags, &is_active), action, err));
    gpu.is_primary = is_active != 0;
    if (gpu.is_primary) return check_driver(gpu.retain_primary(&gpu.context, gpu.device), action, err);
    TP_TRY(check_driver(gpu.create(&gpu.context, CU_CTX_SCHED_YIELD, gpu.device), action, err));
    tp_cuda_pop(gpu); /* creation has pushed it */
    return TP_OK;
}

} // namespace

tp_status tp_cuda_open(tp_cuda_gpu **gpu, char *name, size_t name_bytes, tp_error *err) {
    *gpu = nullptr;
    tp_cuda_gpu opened = {};
    TP_TRY(find_gpu(err));
    TP_TRY(name_gpu(name, name_bytes, err));
    TP_TRY(find_functions(opened, err));
    *gpu = new (std::nothrow) tp_cuda_gpu(opened);
    if (!*gpu) return tp_cuda_fail_memory(err);
    tp_status status = take_context(**gpu, err);
    if (status != TP_OK) {
        delete *gpu;
        *gpu = nullptr;
    }
    return status;
}

void tp_cuda_close(tp_cuda_gpu *gpu) {
    if (!gpu) return;
    CUresult result = gpu->is_primary ? gpu->release_primary(gpu->device) : gpu->destroy(gpu->context);
    tp_cuda_discard(static_cast<cudaError_t>(result));
    delete gpu;
}

tp_status tp_cuda_max_shared(size_t *bytes, tp_error *err) {
    int value = 0;
    cudaError_t result = cudaDeviceGetAttribute(&value, cudaDevAttrMaxSharedMemoryPerBlockOptin, GPU);
    *bytes = static_cast<size_t>(value);
    return tp_cuda_check(result, "read the GPU's properties", err);
}

tp_status tp_cuda_push(const tp_cuda_gpu &gpu, tp_error *err) {
    return check_driver(gpu.push(gpu.context), "select the GPU", err);
}

void tp_cuda_pop(const tp_cuda_gpu &gpu) {
    CUcontext popped = nullptr;
    tp_cuda_discard(static_cast<cudaError_t>(gpu.pop(&popped)));
}

tp_status tp_cuda_create_stream(const tp_cuda_gpu &gpu, cudaStream_t *stream, tp_error *err) {
    return tp_cuda_within(gpu, err, [&] {
        return tp_cuda_check(cudaStreamCreateWithFlags(stream, cudaStreamNonBlocking), "create a stream", err);
    });
}
