/* The module's table, and the checker: one stream that carries a batch to the GPU and its results back. */
#include "compute/cuda_module.h"
#include "context.h"
#include "feature_batch.h"
#include "feature_plan.h"
#include "verify_pack.h"

#include <stdlib.h>
#include <string.h>

struct tp_cuda_checker {
    const tp_cuda_gpu *gpu;
    cudaStream_t stream;
    tp_cuda_buffer staging, batch;
};

namespace {

/* Longer lists are split, which bounds pinned memory by this or by the largest utterance. */
constexpr size_t MAX_BATCH_BYTES = size_t{8} << 20;

tp_status checker_create(const tp_cuda_gpu *gpu, tp_cuda_checker **checker, tp_error *err) {
    *checker = static_cast<tp_cuda_checker *>(malloc(sizeof **checker));
    if (!*checker) return tp_cuda_fail_memory(err);
    **checker = {gpu, nullptr, {tp_cuda_place::pinned_host, nullptr, 0}, {tp_cuda_place::device, nullptr, 0}};
    tp_status status = tp_cuda_create_stream(*gpu, &(*checker)->stream, err);
    if (status != TP_OK) {
        free(*checker);
        *checker = nullptr;
    }
    return status;
}

void checker_destroy(tp_cuda_checker *checker) {
    if (!checker) return;
    tp_cuda_clean_up(*checker->gpu, [&] {
        tp_cuda_discard(tp_cuda_release(&checker->batch));
        tp_cuda_discard(tp_cuda_release(&checker->staging));
        tp_cuda_discard(cudaStreamDestroy(checker->stream));
    });
    free(checker);
}

tp_status queue_batch(const tp_cuda_checker &checker, const batch_layout &layout, tp_error *err) {
    char *host = checker.staging.data, *gpu = checker.batch.data;
    size_t upload_bytes = layout.results_at, download_bytes = layout.ends_at - layout.results_at;
    TP_TRY(tp_cuda_check(cudaMemcpyAsync(gpu, host, upload_bytes, cudaMemcpyHostToDevice, checker.stream),
                         "copy a batch to the GPU", err));
    /* Sets each n_faults to -1, so that a kernel that did not run cannot pass for a clean result. */
    TP_TRY(tp_cuda_check(cudaMemsetAsync(gpu + upload_bytes, 0xff, download_bytes, checker.stream), "clear the results",
                         err));
    TP_TRY(tp_cuda_check(tp_launch_verify(gpu, layout, checker.stream), "launch the checks", err));
    return tp_cuda_check(cudaMemcpyAsync(host + upload_bytes, gpu + upload_bytes, download_bytes,
                                         cudaMemcpyDeviceToHost, checker.stream),
                         "copy the results from the GPU", err);
}

tp_status run_batch(tp_cuda_checker &checker, const tp_check_item *items, const batch_layout &layout,
                    tp_check_result *results, tp_error *err) {
    TP_TRY(tp_cuda_reserve(&checker.staging, layout.ends_at, err));
    TP_TRY(tp_cuda_reserve(&checker.batch, layout.total_bytes, err));
    tp_pack_batch(items, nullptr, layout, checker.staging.data);
    tp_status queued = queue_batch(checker, layout, err);
    cudaError_t finished = cudaStreamSynchronize(checker.stream); /* also after a failure: the buffers must be idle */
    TP_TRY(queued);
    TP_TRY(tp_cuda_check(finished, "run the checks", err));
    if (!tp_unpack_batch(items, layout, checker.staging.data, results)) return tp_cuda_fail_unwritten(err);
    return TP_OK;
}

tp_status run_batches(tp_cuda_checker *checker, const tp_check_item *items, size_t n_items, tp_check_result *results,
                      tp_error *err) {
    for (size_t done = 0, most = n_items; done < n_items;) {
        batch_layout layout =
            tp_plan_batch(items + done, nullptr, n_items - done < most ? n_items - done : most, MAX_BATCH_BYTES);
        tp_status status = run_batch(*checker, items + done, layout, results + done, err);
        if (status == TP_OK)
            done += layout.n_items;
        else if (layout.n_items > 1 && strcmp(err->code, "device_memory") == 0)
            most = layout.n_items / 2;
        else
            return status;
    }
    return TP_OK;
}

tp_status checker_run(tp_cuda_checker *checker, const tp_check_item *items, size_t n_items, tp_check_result *results,
                      tp_error *err) {
    return tp_cuda_within(*checker->gpu, err, [&] { return run_batches(checker, items, n_items, results, err); });
}

} // namespace

const tp_cuda_module *TP_CUDA_ENTRY(void) {
    static const tp_cuda_module table = {
        TP_CUDA_KIND,
        sizeof(tp_check_item),
        sizeof(tp_check_result),
        tp_cuda_open,
        tp_cuda_close,
        checker_create,
        checker_destroy,
        checker_run,
        {tp_cuda_plan_create, tp_cuda_plan_destroy, tp_cuda_batch_create, tp_cuda_batch_destroy, tp_cuda_batch_add,
         tp_cuda_batch_is_full, tp_cuda_batch_start, tp_cuda_batch_finish},
    };
    return &table;
}
