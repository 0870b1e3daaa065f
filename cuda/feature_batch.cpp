#include "feature_batch.h"

#include "feature_part.h"

#include <new>

struct tp_cuda_batch {
    tp_cuda_plan *plan;
    tp_cuda_batch *next;
    cudaStream_t stream;
    cudaError_t lost; /* the error that another thread got while it waited for this stream */
    tp_cuda_buffer samples, staging, gpu;
    size_t limit_bytes; /* of GPU memory; lowered whenever an allocation fails */

    tp_cuda_job jobs[TP_CUDA_MAX_JOBS];
    size_t n_jobs, n_samples;
    size_t n_jobs_done, n_samples_done;
    feature_part part; /* all the jobs while they are being added, and then those that are running */
    bool is_running;
};

namespace {

/* A batch is full at either of these. That many frames give each multiprocessor of a large GPU dozens of blocks, and
 * more would only lengthen the time spent pinning memory. */
constexpr int64_t FULL_FRAMES = 8192;
constexpr size_t FULL_PINNED_BYTES = size_t{32} << 20;

constexpr size_t MAX_SPARE_BYTES = size_t{32} << 20;

size_t allowance(const tp_cuda_batch &batch) {
    size_t share = tp_cuda_batch_allowance(*batch.plan);
    return share < batch.limit_bytes ? share : batch.limit_bytes;
}

/* Freeing memory makes the whole GPU wait, so a buffer that must grow takes enough for larger batches too. */
size_t with_spare(const tp_cuda_buffer &buffer, size_t bytes) {
    if (bytes <= buffer.capacity_bytes) return bytes;
    return bytes + (bytes / 2 < MAX_SPARE_BYTES ? bytes / 2 : MAX_SPARE_BYTES);
}

/* Keeps the samples that are there. The first clip suggests how much a full batch will need. */
tp_status make_room_for_samples(tp_cuda_batch &batch, const tp_cuda_job &job, tp_error *err) {
    size_t held_bytes = batch.n_samples * sizeof(float), new_bytes = static_cast<size_t>(job.n_samples) * sizeof(float);
    if (held_bytes + new_bytes <= batch.samples.capacity_bytes) return TP_OK;
    size_t n_likely = static_cast<size_t>(FULL_FRAMES / job.n_frames);
    size_t likely_bytes = new_bytes * (n_likely < TP_CUDA_MAX_JOBS ? n_likely : size_t{TP_CUDA_MAX_JOBS});
    if (likely_bytes > FULL_PINNED_BYTES) likely_bytes = FULL_PINNED_BYTES;
    size_t bytes = likely_bytes > held_bytes + new_bytes ? likely_bytes : held_bytes + new_bytes;
    tp_cuda_buffer old = batch.samples, grown = {tp_cuda_place::pinned_host, nullptr, 0};
    TP_TRY(tp_cuda_reserve(&grown, with_spare(grown, bytes), err));
    if (held_bytes > 0) memcpy(grown.data, old.data, held_bytes);
    batch.samples = grown;
    return tp_cuda_check(tp_cuda_release(&old), "free memory", err);
}

tp_status reserve(tp_cuda_batch &batch, tp_error *err) {
    size_t gpu_bytes = with_spare(batch.gpu, batch.part.gpu_bytes);
    TP_TRY(tp_cuda_reserve(&batch.gpu, gpu_bytes <= allowance(batch) ? gpu_bytes : batch.part.gpu_bytes, err));
    return tp_cuda_reserve(&batch.staging, with_spare(batch.staging, batch.part.staging_bytes), err);
}

/* A batch needs its GPU memory only until its stream is done, since by then its results are in pinned memory. */
tp_status reclaim_gpu_memory(tp_cuda_plan &plan, tp_error *err) {
    for (tp_cuda_batch *other = plan.batches; other; other = other->next) {
        if (!other->gpu.data) continue;
        cudaError_t result = cudaStreamSynchronize(other->stream);
        if (result != cudaSuccess) other->lost = result;
        TP_TRY(tp_cuda_check(result, "compute the features", err));
        TP_TRY(tp_cuda_check(tp_cuda_release(&other->gpu), "free memory", err));
    }
    return TP_OK;
}

/* Puts into batch.part as many of the waiting jobs as there is memory for. A job that does not fit alone is tried
 * once more, after the other batches have freed their GPU memory. */
tp_status fit_part(tp_cuda_batch &batch, tp_error *err) {
    for (size_t n_jobs = batch.n_jobs - batch.n_jobs_done;; n_jobs = (n_jobs + 1) / 2) {
        tp_plan_part(*batch.plan, batch.jobs + batch.n_jobs_done, n_jobs, batch.part);
        tp_status status = reserve(batch, err);
        if (status == TP_OK || !tp_cuda_is_out_of_memory(*err)) return status;
        batch.limit_bytes = batch.part.gpu_bytes / 2;
        if (n_jobs == 1) break;
    }
    TP_TRY(reclaim_gpu_memory(*batch.plan, err));
    return reserve(batch, err);
}

tp_status start_part(tp_cuda_batch &batch, tp_error *err) {
    TP_TRY(tp_cuda_select(err));
    std::lock_guard<std::mutex> guard(batch.plan->lock);
    TP_TRY(fit_part(batch, err));
    const auto *samples = reinterpret_cast<const float *>(batch.samples.data);
    batch.is_running = true; /* also after a failure, which may leave some of the work queued */
    return tp_queue_part(*batch.plan, batch.part, samples ? samples + batch.n_samples_done : nullptr,
                         batch.staging.data, batch.gpu.data, batch.stream, err);
}

cudaError_t wait_for(tp_cuda_batch &batch) {
    batch.is_running = false;
    cudaError_t result = cudaStreamSynchronize(batch.stream);
    std::lock_guard<std::mutex> guard(batch.plan->lock);
    return result != cudaSuccess ? result : batch.lost;
}

tp_status finish_part(tp_cuda_batch &batch, tp_error *err) {
    TP_TRY(tp_cuda_check(wait_for(batch), "compute the features", err));
    TP_TRY(tp_deliver_part(batch.part, batch.staging.data, err));
    batch.n_jobs_done += batch.part.n_jobs;
    batch.n_samples_done += static_cast<size_t>(batch.part.n_samples);
    return TP_OK;
}

/* Takes the batch off the plan's list. Its GPU memory is freed under the same lock, since reclaim_gpu_memory can
 * free only that of batches on the list. */
void retire(tp_cuda_batch *batch) {
    std::lock_guard<std::mutex> guard(batch->plan->lock);
    tp_cuda_discard(tp_cuda_release(&batch->gpu));
    tp_cuda_batch **link = &batch->plan->batches;
    while (*link != batch) link = &(*link)->next;
    *link = batch->next;
    batch->plan->n_batches--;
}

} // namespace

tp_status tp_cuda_batch_create(tp_cuda_plan *plan, tp_cuda_batch **batch, tp_error *err) {
    *batch = nullptr;
    cudaStream_t stream = nullptr;
    TP_TRY(tp_cuda_select(err));
    TP_TRY(tp_cuda_check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "create a stream", err));
    auto *created = new (std::nothrow) tp_cuda_batch();
    if (!created) {
        tp_cuda_discard(cudaStreamDestroy(stream));
        return tp_cuda_fail_memory(err);
    }
    created->plan = plan;
    created->stream = stream;
    created->samples.place = created->staging.place = tp_cuda_place::pinned_host;
    created->gpu.place = tp_cuda_place::device;
    created->limit_bytes = SIZE_MAX;
    std::lock_guard<std::mutex> guard(plan->lock);
    created->next = plan->batches;
    plan->batches = created;
    plan->n_batches++;
    *batch = created;
    return TP_OK;
}

void tp_cuda_batch_destroy(tp_cuda_batch *batch) {
    if (!batch) return;
    if (batch->is_running) tp_cuda_discard(cudaStreamSynchronize(batch->stream));
    retire(batch);
    tp_cuda_discard(tp_cuda_release(&batch->staging));
    tp_cuda_discard(tp_cuda_release(&batch->samples));
    tp_cuda_discard(cudaStreamDestroy(batch->stream));
    delete batch;
}

tp_status tp_cuda_batch_add(tp_cuda_batch *batch, const tp_cuda_job *job, const float *samples, tp_error *err) {
    if (job->n_samples > 0) {
        TP_TRY(make_room_for_samples(*batch, *job, err));
        memcpy(batch->samples.data + batch->n_samples * sizeof *samples, samples,
               static_cast<size_t>(job->n_samples) * sizeof *samples);
    }
    batch->n_samples += static_cast<size_t>(job->n_samples);
    batch->jobs[batch->n_jobs++] = *job;
    tp_plan_part(*batch->plan, batch->jobs, batch->n_jobs, batch->part);
    return TP_OK;
}

bool tp_cuda_batch_is_full(const tp_cuda_batch *batch) {
    if (batch->n_jobs == 0) return false;
    return batch->n_jobs == TP_CUDA_MAX_JOBS || batch->part.n_frames >= FULL_FRAMES ||
           batch->part.staging_bytes + batch->n_samples * sizeof(float) >= FULL_PINNED_BYTES ||
           batch->part.gpu_bytes >= allowance(*batch);
}

tp_status tp_cuda_batch_start(tp_cuda_batch *batch, tp_error *err) {
    return batch->n_jobs > 0 ? start_part(*batch, err) : TP_OK;
}

tp_status tp_cuda_batch_finish(tp_cuda_batch *batch, tp_error *err) {
    while (batch->n_jobs_done < batch->n_jobs) {
        if (!batch->is_running) TP_TRY(start_part(*batch, err));
        TP_TRY(finish_part(*batch, err));
    }
    batch->n_jobs = batch->n_samples = batch->n_jobs_done = batch->n_samples_done = 0;
    return TP_OK;
}
