/* Checked CUDA calls, and buffers that grow. Host code in the module uses no exceptions. */
#ifndef TP_CUDA_RUNTIME_H
#define TP_CUDA_RUNTIME_H

#include "base/error.h"
#include "simt.h"

#include <stddef.h>

/* Records a TP_ERR_SYSTEM. The module is self-contained, so it cannot call tp_error_set. */
void tp_cuda_error_set(tp_error *err, const char *code, const char *format, ...) TP_PRINTF(3, 4);
#define tp_cuda_fail(err, code, ...) (tp_cuda_error_set(err, code, __VA_ARGS__), TP_ERR_SYSTEM)
#define tp_cuda_fail_memory(err) tp_cuda_fail(err, "out_of_memory", "out of memory; free some, or lower -j")
#define tp_cuda_fail_unwritten(err)                                                                                    \
    tp_cuda_fail(err, "device_error", "the GPU returned no findings; check nvidia-smi, or use --device cpu")

/* Whether the failure was that of an allocation, on the GPU or pinned, which leaves the GPU usable. */
bool tp_cuda_is_out_of_memory(const tp_error &err);

void tp_cuda_error_set_result(tp_error *err, cudaError_t result, const char *action);

/* Turns a call's result into a status. `action` completes "CUDA could not ...". */
inline tp_status tp_cuda_check(cudaError_t result, const char *action, tp_error *err) {
    if (result == cudaSuccess) return TP_OK;
    tp_cuda_error_set_result(err, result, action);
    return TP_ERR_SYSTEM;
}

/* For clean-up alone, where every result is already delivered or an earlier error is already on its way out. */
inline void tp_cuda_discard(cudaError_t /*result*/) {}

enum class tp_cuda_place { pinned_host, device };

struct tp_cuda_buffer {
    tp_cuda_place place;
    char *data; /* aligned to at least 256 bytes */
    size_t capacity_bytes;
};

/* Growing loses the contents, and no work on the buffer may be pending. On failure the buffer is empty. */
tp_status tp_cuda_reserve(tp_cuda_buffer *buffer, size_t bytes, tp_error *err);
cudaError_t tp_cuda_release(tp_cuda_buffer *buffer);

#endif
