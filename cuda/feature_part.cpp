#include "feature_part.h"

#include "prior.h"
#include "sample_pack.h"

namespace {

constexpr size_t CHECKS_AT = aligned_16(TP_CUDA_MAX_JOBS * sizeof(feature_job));

void count_job(const tp_cuda_job &job, size_t index, feature_part &part) {
    unsigned made = 0;
    for (int track = 0; track < TP_N_TRACKS; track++)
        if (job.outputs[track]) made |= 1U << track;
    part.items[index] = job.item;
    part.made[index] = made;
    part.all_made |= made;
    part.n_frames += job.n_frames;
    part.sample_bytes += tp_packed_sample_bytes(job);
    int64_t n_factorials =
        tp_factorials_needed(job.n_frames, job.item.tracks[TP_KIND_PRIOR].width, job.bank_frames, job.bank_tokens);
    if ((made & TP_BIT(TP_KIND_PRIOR)) && n_factorials > part.n_factorials) part.n_factorials = n_factorials;
}

void pack(const feature_part &part, char *staging) {
    tp_pack_batch(part.items, part.made, part.checks, staging + CHECKS_AT);
    memset(staging, 0, CHECKS_AT);
    int64_t first_frame = 0;
    size_t samples_at = 0;
    for (size_t i = 0; i < part.n_jobs; i++) {
        const tp_cuda_job &job = part.jobs[i];
        feature_job packed = {first_frame,     job.n_frames,    job.n_samples,
                              samples_at,      job.is_pcm16,    job.item.tracks[TP_KIND_PRIOR].width,
                              job.bank_frames, job.bank_tokens, {}};
        for (int track = 0; track < TP_N_TRACKS; track++)
            if (job.outputs[track]) packed.values_at[track] = tp_packed_values_at(staging + CHECKS_AT, i, track);
        memcpy(staging + i * sizeof packed, &packed, sizeof packed);
        first_frame += job.n_frames;
        samples_at += tp_packed_sample_bytes(job);
    }
}

tp_status queue_uploads(const feature_part &part, const char *samples, const char *staging, char *gpu,
                        cudaStream_t stream, tp_error *err) {
    size_t upload_bytes = CHECKS_AT + part.checks.results_at;
    if (part.sample_bytes > 0)
        TP_TRY(tp_cuda_check(
            cudaMemcpyAsync(gpu + part.samples_at, samples, part.sample_bytes, cudaMemcpyHostToDevice, stream),
            "copy samples to the GPU", err));
    TP_TRY(tp_cuda_check(cudaMemcpyAsync(gpu, staging, upload_bytes, cudaMemcpyHostToDevice, stream),
                         "copy a batch to the GPU", err));
    /* Every feature starts as NaN and every count of faults as -1, so what no kernel wrote cannot pass for a result. */
    return tp_cuda_check(cudaMemsetAsync(gpu + upload_bytes, 0xff, part.staging_bytes - upload_bytes, stream),
                         "clear the results", err);
}

tp_status queue_pyin(const tp_cuda_plan &plan, const feature_part &part, char *gpu, const feature_launch &on,
                     tp_error *err) {
    pyin_lattice lattice = {};
    lattice.counts = reinterpret_cast<int *>(gpu + part.counts_at);
    lattice.candidates = reinterpret_cast<candidate *>(gpu + part.candidates_at);
    lattice.rows = reinterpret_cast<tp_score *>(gpu + part.rows_at);
    lattice.bests = reinterpret_cast<tp_score *>(gpu + part.bests_at);
    TP_TRY(tp_cuda_check(tp_launch_yin(plan.yin, lattice, on), "launch the search for pitch", err));
    return tp_cuda_check(tp_launch_viterbi(plan.viterbi, lattice, on), "launch the decoding of pitch", err);
}

tp_status queue_features(const tp_cuda_plan &plan, const feature_part &part, char *gpu, cudaStream_t stream,
                         tp_error *err) {
    if (part.n_frames > INT32_MAX)
        return tp_cuda_fail(err, "device_error", "a clip has more frames than a GPU takes at once; use --device cpu");
    feature_launch on = {stream,
                         plan.tables.data,
                         reinterpret_cast<const feature_job *>(gpu),
                         static_cast<unsigned>(part.n_jobs),
                         static_cast<unsigned>(part.n_frames),
                         gpu + part.samples_at,
                         gpu + CHECKS_AT};
    if (part.all_made & TP_MEL_KINDS) TP_TRY(tp_cuda_check(tp_launch_mel(plan.mel, on), "launch the mel", err));
    if (part.all_made & TP_PITCH_KINDS) TP_TRY(queue_pyin(plan, part, gpu, on, err));
    if (!(part.all_made & TP_BIT(TP_KIND_PRIOR))) return TP_OK;
    return tp_cuda_check(tp_launch_prior(reinterpret_cast<double *>(gpu + part.factorials_at), part.n_factorials, on),
                         "launch the prior", err);
}

} // namespace

void tp_plan_part(const tp_cuda_plan &plan, const tp_cuda_job *jobs, size_t n_jobs, feature_part &part) {
    part.jobs = jobs;
    part.n_jobs = n_jobs;
    part.all_made = 0;
    part.n_frames = part.n_factorials = 0;
    part.sample_bytes = 0;
    for (size_t i = 0; i < n_jobs; i++) count_job(jobs[i], i, part);
    part.checks = tp_plan_batch(part.items, part.made, n_jobs, SIZE_MAX);
    part.staging_bytes = CHECKS_AT + part.checks.ends_at;

    size_t pitch_frames = part.all_made & TP_PITCH_KINDS ? static_cast<size_t>(part.n_frames) : 0;
    table_writer gpu = {nullptr, CHECKS_AT + part.checks.total_bytes};
    part.samples_at = gpu.reserve<char>(part.sample_bytes);
    part.counts_at = gpu.reserve<int>(pitch_frames);
    part.bests_at = gpu.reserve<tp_score>(pitch_frames);
    part.candidates_at = gpu.reserve<candidate>(pitch_frames * static_cast<size_t>(plan.yin.max_candidates));
    part.rows_at = gpu.reserve<tp_score>(pitch_frames * static_cast<size_t>(plan.viterbi.width));
    part.factorials_at = gpu.reserve<double>(static_cast<size_t>(part.n_factorials));
    part.gpu_bytes = gpu.bytes;
}

tp_status tp_queue_part(const tp_cuda_plan &plan, const feature_part &part, const char *samples, char *staging,
                        char *gpu, cudaStream_t stream, tp_error *err) {
    pack(part, staging);
    TP_TRY(queue_uploads(part, samples, staging, gpu, stream, err));
    TP_TRY(queue_features(plan, part, gpu, stream, err));
    TP_TRY(tp_cuda_check(tp_launch_verify(gpu + CHECKS_AT, part.checks, stream), "launch the checks", err));
    size_t at = CHECKS_AT + part.checks.results_at;
    return tp_cuda_check(
        cudaMemcpyAsync(staging + at, gpu + at, part.staging_bytes - at, cudaMemcpyDeviceToHost, stream),
        "copy the results from the GPU", err);
}

tp_status tp_deliver_part(const feature_part &part, char *staging, tp_cuda_loan *loans, tp_error *err) {
    char *checks = staging + CHECKS_AT;
    tp_check_result results[TP_CUDA_MAX_JOBS];
    if (!tp_unpack_batch(part.items, part.checks, checks, results)) return tp_cuda_fail_unwritten(err);
    for (size_t i = 0; i < part.n_jobs; i++) {
        const tp_cuda_job &job = part.jobs[i];
        *job.result = results[i];
        for (int track = 0; track < TP_N_TRACKS; track++) {
            if (!job.outputs[track]) continue;
            auto *values = reinterpret_cast<float *>(checks + tp_packed_values_at(checks, i, track));
            auto count = static_cast<size_t>(tp_track_count(&job.item.tracks[track]));
            if (loans)
                loans[i].tracks[track] = values;
            else
                memcpy(job.outputs[track], values, count * sizeof *values);
        }
    }
    return TP_OK;
}
