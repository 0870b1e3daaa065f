#include "feature_batch.h"

#include "feature_part.h"
#include "sample_pack.h"

#include <new>

struct tp_cuda_batch {
    tp_cuda_plan *plan;
    tp_cuda_batch *next;
    cudaStream_t stream;
    tp_cuda_buffer samples, staging;

    /* Other threads want this only in reclaim_and_queue. Whoever takes the plan's lock as well takes that first. */
    std::mutex lock; /* guards the next two */
    tp_cuda_buffer gpu;
    cudaError_t lost; /* the error that another thread got while it waited for this stream */

    size_t limit_bytes; /* of GPU memory; lowered whenever an allocation fails */

    tp_cuda_job jobs[TP_CUDA_MAX_JOBS];
    size_t n_jobs, sample_bytes;
    size_t n_jobs_done, sample_bytes_done;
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
    size_t held_bytes = batch.sample_bytes, new_bytes = tp_packed_sample_bytes(job);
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

/* As 16-bit integers if that loses nothing, which halves the pinned memory and the upload. */
tp_status pack_samples(tp_cuda_batch &batch, tp_cuda_job &job, const float *samples, tp_error *err) {
    auto count = static_cast<size_t>(job.n_samples);
    auto make_room = [&](bool is_pcm16) {
        job.is_pcm16 = is_pcm16;
        if (batch.sample_bytes + tp_packed_sample_bytes(job) <= batch.samples.capacity_bytes) return TP_OK;
        return tp_cuda_within(*batch.plan->gpu, err, [&] { return make_room_for_samples(batch, job, err); });
    };
    TP_TRY(make_room(true));
    if (tp_pack_pcm16(samples, count, reinterpret_cast<int16_t *>(batch.samples.data + batch.sample_bytes)))
        return TP_OK;
    TP_TRY(make_room(false));
    tp_pack_floats(samples, count, reinterpret_cast<float *>(batch.samples.data + batch.sample_bytes));
    return TP_OK;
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

/* Puts into batch.part as many of the waiting jobs as there is memory for. */
tp_status fit_part(tp_cuda_batch &batch, tp_error *err) {
    for (size_t n_jobs = batch.n_jobs - batch.n_jobs_done;; n_jobs = (n_jobs + 1) / 2) {
        tp_plan_part(*batch.plan, batch.jobs + batch.n_jobs_done, n_jobs, batch.part);
        tp_status status = reserve(batch, err);
        if (status == TP_OK || !tp_cuda_is_out_of_memory(*err)) return status;
        batch.limit_bytes = batch.part.gpu_bytes / 2;
        if (n_jobs == 1) return status;
    }
}

tp_status queue(tp_cuda_batch &batch, tp_error *err) {
    const char *samples = batch.samples.data;
    batch.is_running = true; /* also after a failure, which may leave some of the work queued */
    return tp_queue_part(*batch.plan, batch.part, samples ? samples + batch.sample_bytes_done : nullptr,
                         batch.staging.data, batch.gpu.data, batch.stream, err);
}

/* The last resort for a job that does not fit alone. It stops every other batch until the job has its memory, or one
 * of them would take it back first. */
tp_status reclaim_and_queue(tp_cuda_batch &batch, tp_error *err) {
    tp_cuda_plan &plan = *batch.plan;
    std::lock_guard<std::mutex> guard(plan.lock);
    for (tp_cuda_batch *each = plan.batches; each; each = each->next) each->lock.lock();
    tp_status status = reclaim_gpu_memory(plan, err);
    if (status == TP_OK) status = reserve(batch, err);
    if (status == TP_OK) status = queue(batch, err);
    for (tp_cuda_batch *each = plan.batches; each; each = each->next) each->lock.unlock();
    return status;
}

tp_status start_part(tp_cuda_batch &batch, tp_error *err) {
    std::unique_lock<std::mutex> guard(batch.lock);
    tp_status status = fit_part(batch, err);
    if (status == TP_OK) return queue(batch, err);
    guard.unlock();
    return tp_cuda_is_out_of_memory(*err) ? reclaim_and_queue(batch, err) : status;
}

cudaError_t wait_for(tp_cuda_batch &batch) {
    batch.is_running = false;
    cudaError_t result = cudaStreamSynchronize(batch.stream);
    std::lock_guard<std::mutex> guard(batch.lock);
    return result != cudaSuccess ? result : batch.lost;
}

/* Only the last part can lend its features, since each part overwrites those of the one before. */
tp_status finish_parts(tp_cuda_batch &batch, tp_cuda_loan *loans, tp_error *err) {
    while (batch.n_jobs_done < batch.n_jobs) {
        if (!batch.is_running) TP_TRY(start_part(batch, err));
        TP_TRY(tp_cuda_check(wait_for(batch), "compute the features", err));
        bool lends = loans && batch.n_jobs_done + batch.part.n_jobs == batch.n_jobs;
        TP_TRY(tp_deliver_part(batch.part, batch.staging.data, lends ? loans + batch.n_jobs_done : nullptr, err));
        batch.n_jobs_done += batch.part.n_jobs;
        batch.sample_bytes_done += batch.part.sample_bytes;
    }
    return TP_OK;
}

void lend_samples(const tp_cuda_batch &batch, tp_cuda_loan *loans) {
    for (size_t i = 0, at = 0; i < batch.n_jobs; at += tp_packed_sample_bytes(batch.jobs[i++]))
        if (batch.jobs[i].is_pcm16) loans[i].pcm = reinterpret_cast<const int16_t *>(batch.samples.data + at);
}

/* Before the batch leaves the plan's list, since reclaim_gpu_memory can free only the memory of batches on it. */
void release_buffers(tp_cuda_batch &batch) {
    if (batch.is_running) tp_cuda_discard(cudaStreamSynchronize(batch.stream));
    std::lock_guard<std::mutex> guard(batch.lock);
    tp_cuda_discard(tp_cuda_release(&batch.gpu));
    tp_cuda_discard(tp_cuda_release(&batch.staging));
    tp_cuda_discard(tp_cuda_release(&batch.samples));
    tp_cuda_discard(cudaStreamDestroy(batch.stream));
}

void unlist(tp_cuda_batch *batch) {
    std::lock_guard<std::mutex> guard(batch->plan->lock);
    tp_cuda_batch **link = &batch->plan->batches;
    while (*link != batch) link = &(*link)->next;
    *link = batch->next;
    batch->plan->n_batches--;
}

} // namespace

tp_status tp_cuda_batch_create(tp_cuda_plan *plan, tp_cuda_batch **batch, tp_error *err) {
    *batch = nullptr;
    auto *created = new (std::nothrow) tp_cuda_batch();
    if (!created) return tp_cuda_fail_memory(err);
    if (tp_status status = tp_cuda_create_stream(*plan->gpu, &created->stream, err); status != TP_OK) {
        delete created;
        return status;
    }
    created->plan = plan;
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
    tp_cuda_clean_up(*batch->plan->gpu, [&] { release_buffers(*batch); });
    unlist(batch);
    delete batch;
}

tp_status tp_cuda_batch_add(tp_cuda_batch *batch, tp_cuda_job *job, const float *samples, tp_error *err) {
    job->is_pcm16 = false;
    if (job->n_samples > 0) TP_TRY(pack_samples(*batch, *job, samples, err));
    batch->sample_bytes += tp_packed_sample_bytes(*job);
    batch->jobs[batch->n_jobs++] = *job;
    tp_plan_part(*batch->plan, batch->jobs, batch->n_jobs, batch->part);
    return TP_OK;
}

bool tp_cuda_batch_is_full(const tp_cuda_batch *batch) {
    if (batch->n_jobs == 0) return false;
    return batch->n_jobs == TP_CUDA_MAX_JOBS || batch->part.n_frames >= FULL_FRAMES ||
           batch->part.staging_bytes + batch->sample_bytes >= FULL_PINNED_BYTES ||
           batch->part.gpu_bytes >= allowance(*batch);
}

tp_status tp_cuda_batch_start(tp_cuda_batch *batch, tp_error *err) {
    if (batch->n_jobs == 0) return TP_OK;
    return tp_cuda_within(*batch->plan->gpu, err, [&] { return start_part(*batch, err); });
}

tp_status tp_cuda_batch_finish(tp_cuda_batch *batch, tp_cuda_loan *loans, tp_error *err) {
    TP_TRY(tp_cuda_within(*batch->plan->gpu, err, [&] { return finish_parts(*batch, loans, err); }));
    if (loans) lend_samples(*batch, loans);
    batch->n_jobs = batch->sample_bytes = batch->n_jobs_done = batch->sample_bytes_done = 0;
    return TP_OK;
}
