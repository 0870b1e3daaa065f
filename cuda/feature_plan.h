/* What all the batches of one build share: the stages' shapes, their tables on the GPU, and the GPU's memory. */
#ifndef TP_CUDA_FEATURE_PLAN_H
#define TP_CUDA_FEATURE_PLAN_H

#include "context.h"
#include "mel.h"
#include "pyin.h"

#include <atomic>
#include <mutex>

struct tp_cuda_plan {
    const tp_cuda_gpu *gpu;
    mel_shape mel;
    yin_shape yin;
    viterbi_shape viterbi;
    tp_cuda_buffer tables;
    size_t free_bytes; /* on the GPU, when the plan was made */
    std::atomic<size_t> n_batches;
    std::mutex lock;        /* guards the list */
    tp_cuda_batch *batches; /* a linked list */
};

/* As in tp_cuda_features. */
tp_status tp_cuda_plan_create(const tp_cuda_gpu *gpu, const tp_cuda_mel *mel, const tp_cuda_pyin *pyin,
                              tp_cuda_plan **plan, unsigned *tracks, tp_error *err);
void tp_cuda_plan_destroy(tp_cuda_plan *plan);

/* The GPU memory that each batch should keep within. Half is left for clips that are larger than that alone. */
inline size_t tp_cuda_batch_allowance(const tp_cuda_plan &plan) {
    return plan.free_bytes / 2 / plan.n_batches.load(std::memory_order_relaxed);
}

#endif
