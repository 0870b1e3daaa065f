#include "feature_plan.h"

#include <new>

namespace {

void write_tables(const tp_cuda_mel *mel, const tp_cuda_pyin *pyin, tp_cuda_plan &plan, table_writer &tables) {
    if (mel) plan.mel = tp_plan_mel(*mel, tables);
    if (!pyin) return;
    plan.yin = tp_plan_yin(*pyin, tables);
    plan.viterbi = tp_plan_viterbi(*pyin, plan.yin.max_candidates, tables);
}

/* Waits for the copy, after which every stream may read the tables. */
tp_status upload(const tp_cuda_buffer &staging, char *gpu, size_t bytes, tp_error *err) {
    cudaStream_t stream = nullptr;
    TP_TRY(tp_cuda_check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "create a stream", err));
    cudaError_t queued = cudaMemcpyAsync(gpu, staging.data, bytes, cudaMemcpyHostToDevice, stream);
    cudaError_t finished = cudaStreamSynchronize(stream);
    tp_cuda_discard(cudaStreamDestroy(stream));
    return tp_cuda_check(queued != cudaSuccess ? queued : finished, "copy tables to the GPU", err);
}

tp_status install_tables(const tp_cuda_mel *mel, const tp_cuda_pyin *pyin, size_t bytes, tp_cuda_plan &plan,
                         tp_error *err) {
    tp_cuda_buffer staging = {tp_cuda_place::pinned_host, nullptr, 0};
    TP_TRY(tp_cuda_reserve(&plan.tables, bytes, err));
    TP_TRY(tp_cuda_reserve(&staging, bytes, err));
    memset(staging.data, 0, bytes);
    table_writer tables = {staging.data, 0};
    write_tables(mel, pyin, plan, tables);
    tp_status status = upload(staging, plan.tables.data, bytes, err);
    tp_cuda_discard(tp_cuda_release(&staging));
    return status;
}

/* A kernel's limit belongs to the context, which plans may share, so every plan sets the same one: all that the GPU
 * has. */
tp_status allow_shared_memory(size_t *shared_bytes, tp_error *err) {
    const char *action = "raise a kernel's limit on shared memory";
    TP_TRY(tp_cuda_max_shared(shared_bytes, err));
    TP_TRY(tp_cuda_check(tp_allow_mel(*shared_bytes), action, err));
    TP_TRY(tp_cuda_check(tp_allow_yin(*shared_bytes), action, err));
    return tp_cuda_check(tp_allow_viterbi(*shared_bytes), action, err);
}

tp_status fill_plan(const tp_cuda_mel *mel, const tp_cuda_pyin *pyin, tp_cuda_plan &plan, unsigned *tracks,
                    tp_error *err) {
    size_t shared_bytes = 0, total_bytes = 0;
    TP_TRY(allow_shared_memory(&shared_bytes, err));
    table_writer sizes = {nullptr, 0};
    write_tables(mel, pyin, plan, sizes);
    if (sizes.bytes > 0) TP_TRY(install_tables(mel, pyin, sizes.bytes, plan, err));
    *tracks = TP_BIT(TP_KIND_PRIOR);
    if (mel && plan.mel.shared_bytes <= shared_bytes) *tracks |= TP_MEL_KINDS;
    if (pyin && plan.yin.shared_bytes <= shared_bytes && plan.viterbi.shared_bytes <= shared_bytes)
        *tracks |= TP_PITCH_KINDS;
    return tp_cuda_check(cudaMemGetInfo(&plan.free_bytes, &total_bytes), "measure the GPU's free memory", err);
}

} // namespace

tp_status tp_cuda_plan_create(const tp_cuda_gpu *gpu, const tp_cuda_mel *mel, const tp_cuda_pyin *pyin,
                              tp_cuda_plan **plan, unsigned *tracks, tp_error *err) {
    *plan = new (std::nothrow) tp_cuda_plan();
    if (!*plan) return tp_cuda_fail_memory(err);
    (*plan)->tables.place = tp_cuda_place::device;
    (*plan)->gpu = gpu;
    tp_status status = tp_cuda_within(*gpu, err, [&] { return fill_plan(mel, pyin, **plan, tracks, err); });
    if (status != TP_OK) {
        tp_cuda_plan_destroy(*plan);
        *plan = nullptr;
    }
    return status;
}

void tp_cuda_plan_destroy(tp_cuda_plan *plan) {
    if (plan) tp_cuda_clean_up(*plan->gpu, [&] { tp_cuda_discard(tp_cuda_release(&plan->tables)); });
    delete plan;
}
