#include "runtime.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

namespace {

constexpr int GPU = 0;                /* CUDA_VISIBLE_DEVICES decides which GPU this is */
constexpr int OLDEST_CAPABILITY = 75; /* 10 * major + minor */

/* A buffer that grows gets this much to spare at most, because freeing one makes the whole GPU wait. */
constexpr size_t MAX_SPARE_BYTES = size_t{2} << 20;

/* CUDA's versions are 1000 * major + 10 * minor. A driver runs any runtime of its own major version. */
tp_status explain_old_driver(int driver_version, tp_error *err) {
    return tp_cuda_fail(err, "no_device",
                        "the NVIDIA driver is too old: it supports CUDA %d.%d and ttsprep was built with CUDA %d.%d; "
                        "update the driver, rebuild with an older CUDA Toolkit, or use --device cpu",
                        driver_version / 1000, driver_version % 1000 / 10, CUDART_VERSION / 1000,
                        CUDART_VERSION % 1000 / 10);
}

tp_status find_gpu(tp_error *err) {
    int driver_version = 0, n_gpus = 0;
    TP_TRY(tp_cuda_check(cudaDriverGetVersion(&driver_version), "read the driver's version", err));
    if (driver_version == 0)
        return tp_cuda_fail(err, "no_device", "no NVIDIA driver is installed; install one, or use --device cpu");
    cudaError_t result = cudaGetDeviceCount(&n_gpus);
    if (result == cudaErrorInsufficientDriver) return explain_old_driver(driver_version, err);
    if (result == cudaErrorNoDevice || (result == cudaSuccess && n_gpus < 1))
        return tp_cuda_fail(err, "no_device",
                            "the NVIDIA driver sees no GPU; check nvidia-smi and CUDA_VISIBLE_DEVICES, or use "
                            "--device cpu");
    return tp_cuda_check(result, "count the GPUs", err);
}

} // namespace

void tp_cuda_error_set(tp_error *err, const char *code, const char *format, ...) {
    err->status = TP_ERR_SYSTEM;
    snprintf(err->code, sizeof err->code, "%s", code);
    va_list args;
    va_start(args, format);
    vsnprintf(err->message, sizeof err->message, format, args);
    va_end(args);
}

void tp_cuda_error_set_result(tp_error *err, cudaError_t result, const char *action) {
    bool memory = result == cudaErrorMemoryAllocation;
    tp_cuda_error_set(err, memory ? "device_memory" : "device_error",
                      "CUDA could not %s: %s (error %d); %s, or use --device cpu", action, cudaGetErrorString(result),
                      static_cast<int>(result), memory ? "free some memory, lower -j" : "check nvidia-smi");
}

bool tp_cuda_is_out_of_memory(const tp_error &err) {
    return strcmp(err.code, "device_memory") == 0;
}

tp_status tp_cuda_open(char *name, size_t name_bytes, tp_error *err) {
    TP_TRY(find_gpu(err));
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

tp_status tp_cuda_select(tp_error *err) {
    return tp_cuda_check(cudaSetDevice(GPU), "select the GPU", err);
}

tp_status tp_cuda_max_shared(size_t *bytes, tp_error *err) {
    int value = 0;
    cudaError_t result = cudaDeviceGetAttribute(&value, cudaDevAttrMaxSharedMemoryPerBlockOptin, GPU);
    *bytes = static_cast<size_t>(value);
    return tp_cuda_check(result, "read the GPU's properties", err);
}

tp_status tp_cuda_reserve(tp_cuda_buffer *buffer, size_t bytes, tp_error *err) {
    if (bytes <= buffer->capacity_bytes) return TP_OK;
    bytes += buffer->capacity_bytes < MAX_SPARE_BYTES ? buffer->capacity_bytes : MAX_SPARE_BYTES;
    TP_TRY(tp_cuda_check(tp_cuda_release(buffer), "free memory", err));
    void *data = nullptr;
    if (buffer->place == tp_cuda_place::device)
        TP_TRY(tp_cuda_check(cudaMalloc(&data, bytes), "allocate memory on the GPU", err));
    else
        TP_TRY(tp_cuda_check(cudaMallocHost(&data, bytes), "allocate pinned host memory", err));
    buffer->data = static_cast<char *>(data);
    buffer->capacity_bytes = bytes;
    return TP_OK;
}

cudaError_t tp_cuda_release(tp_cuda_buffer *buffer) {
    char *data = buffer->data;
    buffer->data = nullptr;
    buffer->capacity_bytes = 0;
    if (!data) return cudaSuccess;
    return buffer->place == tp_cuda_place::device ? cudaFree(data) : cudaFreeHost(data);
}
