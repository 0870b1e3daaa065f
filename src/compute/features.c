#include "compute/features.h"

#include "dsp/pcm.h"

#include <string.h>

enum { FROM_MEL = TP_BIT(TP_KIND_LOG_MEL) | TP_BIT(TP_KIND_ENERGY) };

tp_status tp_feature_plan_init(tp_feature_plan *plan, const tp_feature_spec *spec, tp_simd simd, tp_error *err) {
    *plan = (tp_feature_plan){.spec = *spec};
    plan->spec.mel.is_unguarded |= spec->as_featurizers;
    plan->spec.energy_is_mel_norm |= spec->as_featurizers;
    if (spec->features & FROM_MEL) TP_TRY(tp_mel_plan_create(&plan->spec.mel, simd, &plan->mel, err));
    return spec->features & TP_PITCH_KINDS ? tp_pyin_plan_create(&spec->pyin, simd, &plan->pyin, err) : TP_OK;
}

void tp_feature_plan_free(tp_feature_plan *plan) {
    tp_mel_plan_destroy(plan->mel);
    tp_pyin_plan_destroy(plan->pyin);
}

static float *output(tp_floats *tracks, unsigned wanted, tp_kind kind) {
    return wanted >> kind & 1 ? tracks[kind].data : NULL;
}

/* The steps in which trainers differ. `energy` may be NULL. */
static void finish_mel(const tp_feature_spec *spec, float *log_mel, int64_t n_frames, float *energy) {
    if (spec->as_featurizers) {
        tp_mel_as_featurizers(&spec->mel, log_mel, n_frames, energy);
        return;
    }
    if (spec->mel_floor > 0) tp_mel_raise_to(&spec->mel, spec->mel_floor, log_mel, n_frames);
    if (energy && spec->energy_is_mel_norm) tp_mel_norms(&spec->mel, log_mel, n_frames, energy);
}

static tp_status compute_mel(const tp_feature_plan *plan, tp_feature_work *work, const float *samples,
                             int64_t n_samples, unsigned wanted, tp_floats *tracks, tp_error *err) {
    const tp_mel_spec *spec = &plan->spec.mel;
    int64_t n_frames = tp_grid_frames(&spec->grid, n_samples);
    if (!work->mel) TP_TRY(tp_mel_work_create(plan->mel, &work->mel, err));
    if (wanted & TP_BIT(TP_KIND_ENERGY)) TP_TRY(tp_floats_resize(&tracks[TP_KIND_ENERGY], (size_t)n_frames, err));
    bool needs_mel = wanted & TP_BIT(TP_KIND_LOG_MEL) || plan->spec.energy_is_mel_norm;
    tp_floats *log_mel = wanted & TP_BIT(TP_KIND_LOG_MEL) ? &tracks[TP_KIND_LOG_MEL] : &work->log_mel;
    if (needs_mel) TP_TRY(tp_floats_resize(log_mel, (size_t)(n_frames * spec->n_mels), err));
    float *energy = output(tracks, wanted, TP_KIND_ENERGY);
    tp_mel_compute(work->mel, samples, n_samples, needs_mel ? log_mel->data : NULL,
                   plan->spec.energy_is_mel_norm ? NULL : energy);
    if (needs_mel) finish_mel(&plan->spec, log_mel->data, n_frames, energy);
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
    if (plan->spec.scales_peak && (wanted & (FROM_MEL | TP_PITCH_KINDS))) {
        TP_TRY(tp_floats_resize(&work->scaled, (size_t)n_samples, err));
        samples = memcpy(work->scaled.data, samples, (size_t)n_samples * sizeof *samples);
        tp_scale_peak(work->scaled.data, n_samples, TP_FEATURIZER_PEAK);
    }
    if (wanted & FROM_MEL) TP_TRY(compute_mel(plan, work, samples, n_samples, wanted, tracks, err));
    return wanted & TP_PITCH_KINDS ? compute_pitch(plan, work, samples, n_samples, wanted, tracks, err) : TP_OK;
}

void tp_feature_work_free(tp_feature_work *work) {
    tp_mel_work_destroy(work->mel);
    tp_pyin_work_destroy(work->pyin);
    tp_floats_free(&work->scaled);
    tp_floats_free(&work->log_mel);
}
