#include "commands/verify/recompute.h"

#include "compute/agreement.h"
#include "dsp/pcm.h"
#include "trainers/nemo/recipes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { PITCH_SAMPLE_CLIPS = 64 }; /* the mean of that many is within an eighth of a deviation, and takes 0.2 s */

static bool has_any(const tp_dataset *dataset, unsigned files) {
    for (int file = 0; file < TP_N_TRACKS; file++)
        if ((files & TP_BIT(file)) && dataset->folders[file]) return true;
    return false;
}

static tp_status note_refusal(const tp_scan *scan, tp_status status, const char *what, tp_error *err) {
    if (status != TP_ERR_USAGE) return status;
    return scan->verify->request->deep
               ? tp_verify_unchecked(scan->verify, err, "the content of %s: its settings cannot work", what)
               : TP_OK;
}

static bool is_usual_featurizer(tp_yaml *yaml, const char *key) {
    const char *guard = tp_yaml_text(yaml, key, "log_zero_guard_type");
    return tp_yaml_truth(yaml, key, "log", true) && (!guard || strcmp(guard, "add") == 0) &&
           tp_yaml_number(yaml, key, "log_zero_guard_value", 1) == 1 && !tp_yaml_peek(yaml, key, "mel_norm");
}

static tp_status plan_mel(const tp_scan *scan, tp_recompute_plan *plan, tp_error *err) {
    tp_yaml *yaml = &scan->verify->training.yaml;
    const char *featurizer = scan->dataset->dataset_class == TP_DATASET_FEATURES && scan->dataset->key
                                 ? tp_nemo_featurizer(yaml, scan->dataset->key, "MelSpectrogramFeaturizer")
                                 : NULL;
    if (featurizer && !is_usual_featurizer(yaml, featurizer))
        return tp_verify_unchecked(scan->verify, err,
                                   "the content of energy: its featurizer has its own log or mel_norm settings");
    plan->scales_peak = featurizer ? tp_yaml_truth(yaml, featurizer, "volume_norm", true) : scan->dataset->scales_peak;
    return note_refusal(scan, tp_mel_plan_create(&plan->mel_spec, tp_simd_best(), &plan->mel, err), "mel and energy",
                        err);
}

tp_status tp_recompute_plan_init(const tp_scan *scan, tp_recompute_plan *plan, tp_error *err) {
    const tp_dataset *dataset = scan->dataset;
    bool is_deep = scan->verify->request->deep;
    *plan = (tp_recompute_plan){.mel_spec = tp_settings_mel(&dataset->signal),
                                .pyin_spec = tp_settings_pyin(&dataset->signal)};
    plan->pyin_spec.grid.hop_samples = scan->grid.hop_samples;
    if (dataset->dataset_class == TP_DATASET_FEATURES) {
        plan->mel_spec.grid = dataset->made_with[TP_KIND_ENERGY];
        tp_recipe_apply(&(tp_recipe)TP_NEMO_FEATURIZER_RECIPE, &plan->mel_spec);
        plan->pyin_spec.grid = dataset->made_with[TP_KIND_PITCH];
    }
    if (dataset->pitch_norm.is_on && !dataset->is_validation && dataset->dataset_class == TP_DATASET_CACHED &&
        !scan->verify->is_own)
        plan->pitch_stride = (scan->n_samples + PITCH_SAMPLE_CLIPS - 1) / PITCH_SAMPLE_CLIPS;
    tp_speech_spec speech = tp_settings_speech(&dataset->signal);
    if (has_any(dataset, TP_PITCH_KINDS) && is_deep && dataset->signal.pitch_method == TP_PITCH_SPEECH)
        TP_TRY(note_refusal(scan, tp_speech_plan_create(&speech, tp_simd_best(), &plan->speech, err), "pitch", err));
    else if (has_any(dataset, TP_PITCH_KINDS) && (is_deep || plan->pitch_stride > 0))
        TP_TRY(
            note_refusal(scan, tp_pyin_plan_create(&plan->pyin_spec, tp_simd_best(), &plan->pyin, err), "pitch", err));
    if (has_any(dataset, TP_BIT(TP_KIND_LOG_MEL) | TP_BIT(TP_KIND_ENERGY)) && is_deep)
        TP_TRY(plan_mel(scan, plan, err));
    return TP_OK;
}

void tp_recompute_plan_free(tp_recompute_plan *plan) {
    tp_mel_plan_destroy(plan->mel);
    tp_pyin_plan_destroy(plan->pyin);
    tp_speech_plan_destroy(plan->speech);
}

void tp_recompute_work_free(tp_recompute_work *work) {
    tp_mel_work_destroy(work->mel);
    tp_pyin_work_destroy(work->pyin);
    tp_speech_work_destroy(work->speech);
    tp_prior_work_free(&work->prior);
    for (int track = 0; track < TP_N_TRACKS; track++) tp_floats_free(&work->tracks[track]);
}

/* The stored values, if they can be set beside `n_frames` fresh ones. Other faults are reported elsewhere. */
static const float *comparable(const tp_loaded *loaded, tp_kind file, int64_t n_frames) {
    const tp_loaded_file *f = &loaded->files[file];
    if (!f->values || loaded->from_files.tracks[file].n_frames != n_frames) return NULL;
    for (int64_t i = 0; i < f->n_values; i++)
        if (!isfinite(f->values[i])) return NULL;
    return f->values;
}

static tp_status report(const tp_scan *scan, const tp_loaded *loaded, tp_kind file, tp_agreement likeness,
                        tp_error *err) {
    if (likeness.agrees) return TP_OK;
    const char *cause = loaded->sample->rival ? "another clip has the same cache file"
                                              : "it was made from other audio, or with other settings";
    if (likeness.shift_frames != 0)
        return tp_verify_find(scan->verify, TP_ERROR, "wrong_content", loaded->place, cause, NULL, err,
                              "%s has the right length, but is %d frames %s the audio", loaded->files[file].path.data,
                              abs(likeness.shift_frames), likeness.shift_frames > 0 ? "behind" : "ahead of");
    return tp_verify_find(scan->verify, TP_ERROR, "wrong_content", loaded->place, cause, NULL, err,
                          "%s has the right length, but only %.0f%% of it fits the audio",
                          loaded->files[file].path.data, floor(100 * likeness.share));
}

/* The comparison is loose enough that the speaker's own range is not needed. */
static tp_status track(const tp_recompute_plan *plan, tp_recompute_work *work, const tp_floats *samples, float *f0_hz,
                       float *p_voiced, tp_error *err) {
    if (plan->pyin) {
        if (!work->pyin) TP_TRY(tp_pyin_work_create(plan->pyin, &work->pyin, err));
        return tp_pyin_compute(work->pyin, samples->data, (int64_t)samples->count, f0_hz, NULL, p_voiced, err);
    }
    if (!work->speech) TP_TRY(tp_speech_work_create(plan->speech, &work->speech, err));
    return tp_speech_compute(work->speech, (tp_speech_range){plan->pyin_spec.fmin_hz, plan->pyin_spec.fmax_hz},
                             samples->data, (int64_t)samples->count, f0_hz, NULL, p_voiced, err);
}

static tp_status redo_pitch(const tp_scan *scan, const tp_recompute_plan *plan, tp_recompute_work *work,
                            const tp_floats *samples, const tp_loaded *loaded, tp_error *err) {
    int64_t n_frames = tp_grid_frames(&plan->pyin_spec.grid, (int64_t)samples->count);
    tp_floats *f0 = &work->tracks[TP_KIND_PITCH], *p_voiced = &work->tracks[TP_KIND_P_VOICED];

    TP_TRY(tp_floats_resize(f0, (size_t)n_frames, err));
    TP_TRY(tp_floats_resize(p_voiced, (size_t)n_frames, err));
    TP_TRY(track(plan, work, samples, f0->data, p_voiced->data, err));
    if (loaded->files[TP_KIND_PITCH].is_absent) loaded->sample->pitch = tp_pitch_sums_of(f0->data, n_frames);
    if (!scan->verify->request->deep) return TP_OK;
    tp_fresh_pitch fresh = {plan->pyin_spec.grid, f0->data, p_voiced->data, n_frames};
    for (tp_kind file = 0; file < TP_KIND_TOKENS; file++) {
        const float *stored = tp_file_is_from_pyin(file) ? comparable(loaded, file, n_frames) : NULL;
        if (stored) TP_TRY(report(scan, loaded, file, tp_pitch_agreement(file, stored, &fresh), err));
    }
    return TP_OK;
}

static tp_status redo_mel(const tp_scan *scan, const tp_recompute_plan *plan, tp_recompute_work *work,
                          const tp_floats *samples, const tp_loaded *loaded, tp_error *err) {
    const tp_mel_spec *spec = &plan->mel_spec;
    if ((int64_t)samples->count < tp_grid_min_samples(&spec->grid)) return TP_OK;
    int64_t n_frames = tp_grid_frames(&spec->grid, (int64_t)samples->count);
    tp_floats *log_mel = &work->tracks[TP_KIND_LOG_MEL], *energy = &work->tracks[TP_KIND_ENERGY];
    if (!work->mel) TP_TRY(tp_mel_work_create(plan->mel, &work->mel, err));
    TP_TRY(tp_floats_resize(log_mel, (size_t)(n_frames * spec->n_mels), err));
    TP_TRY(tp_floats_resize(energy, (size_t)n_frames, err));
    tp_mel_compute(work->mel, samples->data, (int64_t)samples->count, log_mel->data, energy->data);
    const float *stored;
    if ((stored = comparable(loaded, TP_KIND_LOG_MEL, n_frames)))
        TP_TRY(report(scan, loaded, TP_KIND_LOG_MEL,
                      tp_log_mel_agreement(&spec->grid, stored, log_mel->data, spec->n_mels, n_frames), err));
    if ((stored = comparable(loaded, TP_KIND_ENERGY, n_frames)))
        TP_TRY(report(scan, loaded, TP_KIND_ENERGY, tp_energy_agreement(&spec->grid, stored, energy->data, n_frames),
                      err));
    return TP_OK;
}

/* Another tool's folder does not say which kind it holds, so there either will do. */
static tp_status redo_prior(const tp_scan *scan, tp_recompute_work *work, const tp_loaded *loaded, tp_error *err) {
    const tp_track *track = &loaded->from_files.tracks[TP_KIND_PRIOR];
    const float *stored = comparable(loaded, TP_KIND_PRIOR, loaded->from_files.n_frames);
    if (!stored || track->width == 0) return TP_OK;
    tp_floats *prior = &work->tracks[TP_KIND_PRIOR];
    TP_TRY(tp_floats_resize(prior, (size_t)loaded->files[TP_KIND_PRIOR].n_values, err));
    tp_agreement likeness = {0};
    for (int attempt = 0; attempt < (scan->verify->is_own ? 1 : 2) && !likeness.agrees; attempt++) {
        tp_prior_kind kind =
            scan->dataset->signal.interpolate_prior == (attempt == 0) ? TP_PRIOR_INTERPOLATED : TP_PRIOR_EXACT;
        TP_TRY(tp_prior_compute(&work->prior, kind, track->n_frames, track->width, prior->data, err));
        likeness = tp_prior_agreement(stored, prior->data, (int64_t)prior->count);
    }
    return report(scan, loaded, TP_KIND_PRIOR, likeness, err);
}

static tp_status load(const tp_scan *scan, int rate_hz, tp_audio_work *audio, const tp_loaded *loaded,
                      tp_floats **samples, tp_error *err) {
    int64_t n_unpadded_samples;
    if (scan->dataset->dataset_class == TP_DATASET_CACHED)
        return tp_audio_work_condition(audio, loaded->audio_path.data, scan->dataset, samples, &n_unpadded_samples,
                                       err);
    return tp_audio_work_load(audio, loaded->audio_path.data, rate_hz, samples, err);
}

static tp_status redo(const tp_scan *scan, const tp_recompute_plan *plan, tp_recompute_work *work, tp_audio_work *audio,
                      const tp_loaded *loaded, tp_error *err) {
    tp_floats *samples;
    int rate_hz = plan->pyin ? plan->pyin_spec.grid.rate_hz : scan->dataset->rate_hz;
    TP_TRY(load(scan, rate_hz, audio, loaded, &samples, err));
    if (plan->pyin || plan->speech) TP_TRY(redo_pitch(scan, plan, work, samples, loaded, err));
    if (plan->mel && plan->mel_spec.grid.rate_hz != rate_hz)
        TP_TRY(load(scan, plan->mel_spec.grid.rate_hz, audio, loaded, &samples, err));
    if (plan->scales_peak) tp_scale_peak(samples->data, (int64_t)samples->count, TP_FEATURIZER_PEAK);
    if (plan->mel) TP_TRY(redo_mel(scan, plan, work, samples, loaded, err));
    return scan->verify->request->deep ? redo_prior(scan, work, loaded, err) : TP_OK;
}

tp_status tp_recompute(const tp_scan *scan, const tp_recompute_plan *plan, tp_recompute_work *work,
                       tp_audio_work *audio, const tp_loaded *loaded, tp_error *err) {
    bool stands_in = plan->pyin && plan->pitch_stride > 0 && loaded->files[TP_KIND_PITCH].is_absent &&
                     (size_t)(loaded->sample - scan->samples) % plan->pitch_stride == 0;
    if (!scan->verify->request->deep && !stands_in) return TP_OK;
    if (loaded->is_segment || loaded->is_length_unknown)
        return scan->verify->request->deep
                   ? tp_verify_unchecked(scan->verify, err, "the content of files whose part of the audio is not known")
                   : TP_OK;
    return tp_findings_catch(&scan->verify->findings, loaded->place, redo(scan, plan, work, audio, loaded, err), err);
}
