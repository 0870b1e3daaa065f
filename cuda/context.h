/* Finding the GPU, and the CUDA context in which the module works.
 *
 * The runtime would take the GPU's primary context, which it never gives back, and cudaSetDevice would change the
 * calling thread's device. But the runtime also works in any context that the driver has made current. So each call
 * into the module pushes its context and pops it again, and closing destroys it. */
#ifndef TP_CUDA_CONTEXT_H
#define TP_CUDA_CONTEXT_H

#include "compute/cuda_features.h"
#include "runtime.h"

/* As `open` and `close` in tp_cuda_module. */
tp_status tp_cuda_open(tp_cuda_gpu **gpu, char *name, size_t name_bytes, tp_error *err);
void tp_cuda_close(tp_cuda_gpu *gpu);

/* The most shared memory that a block can ask for. */
tp_status tp_cuda_max_shared(size_t *bytes, tp_error *err);

tp_status tp_cuda_push(const tp_cuda_gpu &gpu, tp_error *err);
void tp_cuda_pop(const tp_cuda_gpu &gpu);

/* Gives the status of work(), which runs with the GPU's context current. */
template <typename Work> tp_status tp_cuda_within(const tp_cuda_gpu &gpu, tp_error *err, Work work) {
    TP_TRY(tp_cuda_push(gpu, err));
    tp_status status = work();
    tp_cuda_pop(gpu);
    return status;
}

/* The same for work that only releases things. If the context is gone, they have gone with it. */
template <typename Work> void tp_cuda_clean_up(const tp_cuda_gpu &gpu, Work work) {
    tp_error ignored;
    if (tp_cuda_push(gpu, &ignored) != TP_OK) return;
    work();
    tp_cuda_pop(gpu);
}

/* A stream that does not wait for the default one. */
tp_status tp_cuda_create_stream(const tp_cuda_gpu &gpu, cudaStream_t *stream, tp_error *err);

#endif
