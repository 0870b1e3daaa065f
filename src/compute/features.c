#include "compute/features.h"

#include "dsp/pcm.h"

tp_status tp_feature_plan_init(tp_feature_plan *plan, const tp_feature_spec *spec, tp_simd simd, tp_error *err) {
    *plan = (tp_feature_plan){.spec = *spec};
    if (spec->features & TP_MEL_KINDS) TP_TRY(tp_mel_plan_create(&plan->spec.mel, simd, &plan->mel, err));
    return spec->features & TP_PITCH_KINDS ? tp_pyin_plan_create(&spec->pyin, simd, &plan->pyin, err) : TP_OK;
}

void tp_feature_plan_free(tp_feature_plan *plan) {
    tp_mel_plan_destroy(plan->mel);
    tp_pyin_plan_destroy(plan->pyin);
}

static float *output(tp_floats *tracks, unsigned wanted, tp_kind kind) {
    return wanted >> kind & 1 ? tracks[kind].data : NULL;
}

static tp_status compute_mel(const tp_feature_plan *plan, tp_feature_work *work, const float *samples,
                             int64_t n_samples, unsigned wanted, tp_floats *tracks, tp_error *err) {
    const tp_mel_spec *spec = &plan->spec.mel;
    int64_t n_frames = tp_grid_frames(&spec->grid, n_samples);
    if (!work->mel) TP_TRY(tp_mel_work_create(plan->mel, &work->mel, err));
    if (wanted & TP_BIT(TP_KIND_ENERGY)) TP_TRY(tp_floats_resize(&tracks[TP_KIND_ENERGY], (size_t)n_frames, err));
    if (wanted & TP_BIT(TP_KIND_LOG_MEL))
        TP_TRY(tp_floats_resize(&tracks[TP_KIND_LOG_MEL], (size_t)(n_frames * spec->n_mels), err));
    tp_mel_compute(work->mel, samples, n_samples, output(tracks, wanted, TP_KIND_LOG_MEL),
                   output(tracks, wanted, TP_KIND_ENERGY));
    return TP_OK;
}

static tp_status compute_pitch(const tp_feature_plan *plan, tp_feature_work *work, const float *samples,
                               int64_t n_samples, unsigned wanted, tp_floats *tracks, tp_error *err) {
    if (!work->pyin) TP_TRY(tp_pyin_work_create(plan->pyin, &work->pyin, err));
    for (int kind = 0; kind < TP_N_TRACKS; kind++)
        if ((wanted & TP_PITCH_KINDS) >> kind & 1)
            TP_TRY(tp_floats_resize(&tracks[kind], (size_t)tp_grid_frames(&plan->spec.pyin.grid, n_samples), err));
    return tp_pyin_compute(work->pyin, samples, n_samples, output(tracks, wanted, TP_KIND_PITCH),
                           output(tracks, wanted, TP_KIND_VOICED_MASK), output(tracks, wanted, TP_KIND_P_VOICED), err);
}

tp_status tp_features_compute(const tp_feature_plan *plan, tp_feature_work *work, const float *samples,
                              int64_t n_samples, unsigned wanted, tp_floats tracks[TP_N_TRACKS], tp_error *err) {
    if (wanted & (TP_MEL_KINDS | TP_PITCH_KINDS))
        TP_TRY(tp_at_peak_level(plan->spec.peak_level, &samples, n_samples, &work->scaled, err));
    if (wanted & TP_MEL_KINDS) TP_TRY(compute_mel(plan, work, samples, n_samples, wanted, tracks, err));
    return wanted & TP_PITCH_KINDS ? compute_pitch(plan, work, samples, n_samples, wanted, tracks, err) : TP_OK;
}

void tp_feature_work_free(tp_feature_work *work) {
    tp_mel_work_destroy(work->mel);
    tp_pyin_work_destroy(work->pyin);
    tp_floats_free(&work->scaled);
    tp_prior_work_free(&work->prior);
}

tp_status tp_job_compute(const tp_feature_plan *plan, tp_feature_work *work, const tp_job *job, const float *samples,
                         int64_t n_samples, tp_kind_set wanted, tp_error *err) {
    const tp_track *prior = &job->item.tracks[TP_KIND_PRIOR];
    TP_TRY(tp_features_compute(plan, work, samples, n_samples, wanted, job->tracks, err));
    if (!(wanted & TP_BIT(TP_KIND_PRIOR))) return TP_OK;
    return tp_prior_compute(&work->prior, plan->spec.prior, prior->n_frames, prior->width,
                            job->tracks[TP_KIND_PRIOR].data, err);
}
