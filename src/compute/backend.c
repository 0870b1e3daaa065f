/* The CPU makes a job's features as the job is added, while its samples are in the cache. A GPU makes them once the
 * batch starts, and leaves to the CPU only an analysis whose frames do not fit in its shared memory. */
#include "compute/backend.h"

#include "compute/cuda_module.h"
#include "compute/gpu_features.h"
#include "compute/gpu_trial.h"

#include <stdlib.h>
#include <string.h>

_Static_assert((int)TP_MAX_BATCH_JOBS >= (int)TP_CUDA_MAX_JOBS, "the caller has room for a full batch");

/* Limits of a batch whose features are made on the CPU. The caller keeps buffers for each job, so these bound memory.
 */
enum { MAX_CHECKED_JOBS = 16, MAX_CHECKED_BYTES = 4 << 20 };

/* Values of tp_backend_variant that no tp_simd has. The emulator takes logarithms with the host's library, so its bits
 * are not a GPU's. */
enum { CUDA_VARIANT = 100, EMULATED_VARIANT };

struct tp_backend {
    tp_device *device;
    tp_simd simd;
    tp_feature_plan plan;
    tp_gpu_features gpu;
};

struct tp_batch {
    const tp_backend *backend;
    tp_feature_work features;

    tp_job *jobs[TP_MAX_BATCH_JOBS];
    size_t n_jobs;

    tp_cuda_batch *on_gpu; /* if the GPU makes features; otherwise NULL */
    tp_floats scaled;
    tp_cuda_loan loans[TP_MAX_BATCH_JOBS]; /* during a loan, these hold the jobs' own buffers */
    size_t n_loans;

    tp_checker *checker; /* if the CPU makes all the features */
    tp_check_item items[MAX_CHECKED_JOBS];
    size_t bytes;
};

void tp_backend_note_supplied(const tp_backend *backend, unsigned features) {
    if (!backend->gpu.plan) return;
    unsigned left = features | (backend->plan.spec.features & ~backend->gpu.features);
    bool mel = left & TP_MEL_KINDS, pitch = left & TP_PITCH_KINDS;
    tp_device_note_features(backend->device, mel && pitch ? "mel and pitch" : mel ? "mel" : pitch ? "pitch" : NULL);
}

static tp_status fill_backend(tp_backend *backend, const tp_feature_spec *spec, tp_error *err) {
    TP_TRY(tp_feature_plan_init(&backend->plan, spec, backend->simd, err));
    if (!tp_device_feature_calls(backend->device)) return TP_OK;
    TP_TRY(tp_gpu_features_open(&backend->gpu, backend->device, &backend->plan.spec, err));
    TP_TRY(tp_gpu_trial(&backend->gpu, &backend->plan, err));
    tp_backend_note_supplied(backend, 0);
    return TP_OK;
}

tp_status tp_backend_open(tp_device *device, const tp_feature_spec *spec, tp_simd simd, tp_backend **backend,
                          tp_error *err) {
    *backend = NULL;
    tp_backend *opened = calloc(1, sizeof *opened);
    if (!opened) return tp_fail_memory(err);
    opened->device = device;
    opened->simd = simd;
    tp_status status = fill_backend(opened, spec, err);
    if (status == TP_OK)
        *backend = opened;
    else
        tp_backend_close(opened);
    return status;
}

void tp_backend_close(tp_backend *backend) {
    if (!backend) return;
    tp_gpu_features_close(&backend->gpu);
    tp_feature_plan_free(&backend->plan);
    free(backend);
}

void tp_backend_note_work(const tp_backend *backend, size_t index, size_t n_utterances) {
    tp_device_note_work(backend->device, index, n_utterances);
}

int tp_backend_variant(const tp_backend *backend, tp_kind track) {
    if (backend->gpu.features >> track & 1)
        return strcmp(tp_device_kind(backend->device), "cuda") == 0 ? CUDA_VARIANT : EMULATED_VARIANT;
    return track == TP_KIND_PRIOR ? 0 : (int)backend->simd;
}

size_t tp_backend_batches_in_turn(const tp_backend *backend) {
    return backend->gpu.plan ? TP_MAX_BATCHES_IN_TURN : 1;
}

tp_status tp_batch_create(const tp_backend *backend, tp_batch **batch, tp_error *err) {
    *batch = calloc(1, sizeof **batch);
    if (!*batch) return tp_fail_memory(err);
    (*batch)->backend = backend;
    if (backend->gpu.plan) return backend->gpu.calls->batch_create(backend->gpu.plan, &(*batch)->on_gpu, err);
    return tp_checker_create(backend->device, &(*batch)->checker, err);
}

void tp_batch_destroy(tp_batch *batch) {
    if (!batch) return;
    tp_batch_end_loan(batch);
    if (batch->on_gpu) batch->backend->gpu.calls->batch_destroy(batch->on_gpu);
    tp_feature_work_free(&batch->features);
    tp_floats_free(&batch->scaled);
    tp_checker_destroy(batch->checker);
    free(batch);
}

tp_status tp_batch_add(tp_batch *batch, tp_job *job, const float *samples, int64_t n_samples, tp_error *err) {
    const tp_backend *backend = batch->backend;
    tp_kind_set on_cpu = job->to_make & ~backend->gpu.features;
    TP_TRY(tp_job_compute(&backend->plan, &batch->features, job, samples, n_samples, on_cpu, err));
    batch->jobs[batch->n_jobs++] = job;
    job->keeps_pcm = false;
    job->pcm = NULL;
    if (batch->on_gpu)
        return tp_gpu_features_add(&backend->gpu, batch->on_gpu, &backend->plan.spec, job, samples, n_samples,
                                   &batch->scaled, err);
    for (int k = 0; k < TP_N_TRACKS; k++) batch->bytes += (size_t)tp_track_count(&job->item.tracks[k]) * sizeof(float);
    batch->items[batch->n_jobs - 1] = job->item;
    tp_drop_finite_values(&batch->items[batch->n_jobs - 1]);
    return TP_OK;
}

bool tp_batch_is_full(const tp_batch *batch) {
    if (batch->on_gpu) return batch->backend->gpu.calls->batch_is_full(batch->on_gpu);
    return batch->n_jobs == MAX_CHECKED_JOBS || batch->bytes >= MAX_CHECKED_BYTES || tp_checker_is_due(batch->checker);
}

tp_status tp_batch_start(tp_batch *batch, tp_error *err) {
    if (batch->on_gpu) return batch->backend->gpu.calls->batch_start(batch->on_gpu, err);
    tp_check_result results[MAX_CHECKED_JOBS];
    if (batch->n_jobs > 0) TP_TRY(tp_checker_run(batch->checker, batch->items, batch->n_jobs, results, err));
    for (size_t i = 0; i < batch->n_jobs; i++) batch->jobs[i]->result = results[i];
    return TP_OK;
}

static tp_status finish(tp_batch *batch, tp_cuda_loan *loans, tp_error *err) {
    batch->n_jobs = batch->bytes = 0;
    return batch->on_gpu ? batch->backend->gpu.calls->batch_finish(batch->on_gpu, loans, err) : TP_OK;
}

tp_status tp_batch_finish(tp_batch *batch, tp_error *err) {
    return finish(batch, NULL, err);
}

static void swap_loans(tp_batch *batch) {
    for (size_t i = 0; i < batch->n_loans; i++)
        for (int track = 0; track < TP_N_TRACKS; track++) {
            float *lent = batch->loans[i].tracks[track];
            if (!lent) continue;
            batch->loans[i].tracks[track] = batch->jobs[i]->tracks[track].data;
            batch->jobs[i]->tracks[track].data = lent;
        }
}

tp_status tp_batch_finish_on_loan(tp_batch *batch, tp_error *err) {
    size_t n_jobs = batch->n_jobs;
    memset(batch->loans, 0, n_jobs * sizeof *batch->loans);
    TP_TRY(finish(batch, batch->loans, err));
    batch->n_loans = n_jobs;
    for (size_t i = 0; i < n_jobs; i++) batch->jobs[i]->pcm = batch->jobs[i]->keeps_pcm ? batch->loans[i].pcm : NULL;
    swap_loans(batch);
    return TP_OK;
}

void tp_batch_end_loan(tp_batch *batch) {
    swap_loans(batch);
    for (size_t i = 0; i < batch->n_loans; i++) batch->jobs[i]->pcm = NULL;
    batch->n_loans = 0;
}
