#include "runtime.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

namespace {

/* A buffer that grows gets this much to spare at most, because freeing one makes the whole GPU wait. */
constexpr size_t MAX_SPARE_BYTES = size_t{2} << 20;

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
