#include "commands/verify/recompute.h"

#include "compute/agreement.h"

#include <math.h>
#include <stdlib.h>

enum { PITCH_SAMPLE_CLIPS = 64 }; /* the mean of that many is within an eighth of a deviation, and takes 0.2 s */

static tp_status note_refusal(const tp_scan *scan, tp_status status, const char *what, tp_error *err) {
    if (status != TP_ERR_USAGE) return status;
    return scan->verify->request->deep
               ? tp_verify_unchecked(scan->verify, err, "the content of %s: its settings cannot work", what)
               : TP_OK;
}

static tp_status plan_features(const tp_scan *scan, const tp_feature_spec *spec, const char *what,
                               tp_feature_plan *plan, tp_error *err) {
    tp_status status = tp_feature_plan_init(plan, spec, tp_simd_best(), err);
    return note_refusal(scan, status, what, err);
}

tp_status tp_recompute_plan_init(const tp_scan *scan, tp_recompute_plan *plan, tp_error *err) {
    const tp_settings *settings = scan->set->settings;
    bool is_deep = scan->verify->request->deep;
    *plan = (tp_recompute_plan){0};
    if (scan->estimates_absent_pitch)
        plan->pitch_stride = (scan->n_samples + PITCH_SAMPLE_CLIPS - 1) / PITCH_SAMPLE_CLIPS;
    tp_speech_spec speech = tp_settings_speech(settings);
    if (scan->pitch.features && is_deep && settings->pitch_method == TP_PITCH_SPEECH)
        TP_TRY(note_refusal(scan, tp_speech_plan_create(&speech, tp_simd_best(), &plan->speech, err), "pitch", err));
    else if (is_deep || plan->pitch_stride > 0)
        TP_TRY(plan_features(scan, &scan->pitch, "pitch", &plan->pitch, err));
    return is_deep ? plan_features(scan, &scan->spectrum, "mel and energy", &plan->spectrum, err) : TP_OK;
}

void tp_recompute_plan_free(tp_recompute_plan *plan) {
    tp_feature_plan_free(&plan->spectrum);
    tp_feature_plan_free(&plan->pitch);
    tp_speech_plan_destroy(plan->speech);
}

void tp_recompute_work_free(tp_recompute_work *work) {
    tp_feature_work_free(&work->spectrum);
    tp_feature_work_free(&work->pitch);
    tp_speech_work_destroy(work->speech);
    tp_prior_work_free(&work->prior);
    for (int track = 0; track < TP_N_TRACKS; track++) tp_floats_free(&work->tracks[track]);
    tp_floats_free(&work->transposed);
}

/* The stored values, if they can be set beside `n_frames` fresh ones. Other faults are reported elsewhere. */
static const float *comparable(const tp_loaded *loaded, tp_kind file, int64_t n_frames) {
    const tp_loaded_file *f = &loaded->files[file];
    if (!f->values || loaded->from_files.tracks[file].n_frames != n_frames) return NULL;
    for (int64_t i = 0; i < f->n_values; i++)
        if (!isfinite(f->values[i])) return NULL;
    return f->values;
}

static tp_status report(const tp_scan *scan, const tp_loaded *loaded, tp_kind file, tp_agreement agreement,
                        tp_error *err) {
    if (agreement.agrees) return TP_OK;
    const char *cause = loaded->sample->rival ? "another clip has the same cache file"
                                              : "it was made from other audio, or with other settings";
    if (agreement.shift_frames != 0)
        return tp_verify_find(scan->verify, TP_ERROR, "wrong_content", loaded->place, cause, NULL, err,
                              "%s has the right length, but is %d frames %s the audio", loaded->files[file].path.data,
                              abs(agreement.shift_frames), agreement.shift_frames > 0 ? "behind" : "ahead of");
    return tp_verify_find(scan->verify, TP_ERROR, "wrong_content", loaded->place, cause, NULL, err,
                          "%s has the right length, but only %.0f%% of it fits the audio",
                          loaded->files[file].path.data, floor(100 * agreement.share));
}

/* The comparison is loose enough that the speaker's own range is not needed. */
static tp_status track(const tp_scan *scan, const tp_recompute_plan *plan, tp_recompute_work *work,
                       const tp_chain *audio, tp_error *err) {
    const tp_pyin_spec *spec = &scan->pitch.pyin;
    if (plan->pitch.pyin)
        return tp_features_compute(&plan->pitch, &work->pitch, audio->samples, audio->n_samples,
                                   TP_BIT(TP_KIND_PITCH) | TP_BIT(TP_KIND_P_VOICED), work->tracks, err);
    tp_floats *f0_hz = &work->tracks[TP_KIND_PITCH], *p_voiced = &work->tracks[TP_KIND_P_VOICED];
    TP_TRY(tp_floats_resize(f0_hz, (size_t)tp_grid_frames(&spec->grid, audio->n_samples), err));
    TP_TRY(tp_floats_resize(p_voiced, f0_hz->count, err));
    if (!work->speech) TP_TRY(tp_speech_work_create(plan->speech, &work->speech, err));
    return tp_speech_compute(work->speech, (tp_speech_range){spec->fmin_hz, spec->fmax_hz}, audio->samples,
                             audio->n_samples, f0_hz->data, NULL, p_voiced->data, err);
}

static tp_status redo_pitch(const tp_scan *scan, const tp_recompute_plan *plan, tp_recompute_work *work,
                            const tp_chain *audio, const tp_loaded *loaded, tp_error *err) {
    TP_TRY(track(scan, plan, work, audio, err));
    tp_fresh_pitch fresh = {scan->pitch.pyin.grid, work->tracks[TP_KIND_PITCH].data,
                            work->tracks[TP_KIND_P_VOICED].data, (int64_t)work->tracks[TP_KIND_PITCH].count};
    if (loaded->files[TP_KIND_PITCH].is_absent) loaded->sample->pitch = tp_pitch_sums_of(fresh.f0_hz, fresh.n_frames);
    if (!scan->verify->request->deep) return TP_OK;
    for (tp_kind file = 0; file < TP_N_TRACKS; file++) {
        const float *stored = tp_file_is_from_pyin(file) ? comparable(loaded, file, fresh.n_frames) : NULL;
        if (stored) TP_TRY(report(scan, loaded, file, tp_pitch_agreement(file, stored, &fresh), err));
    }
    return TP_OK;
}

/* Leaves *mel as [n_mels, n_frames]. */
static tp_status put_bands_first(const tp_scan *scan, const float **mel, int64_t n_frames, tp_floats *transposed,
                                 tp_error *err) {
    if (scan->verify->trainer->scheme.tensors[TP_KIND_LOG_MEL].form != TP_STORED_TRANSPOSED) return TP_OK;
    int64_t n_mels = scan->spectrum.mel.n_mels;
    TP_TRY(tp_floats_resize(transposed, (size_t)(n_mels * n_frames), err));
    for (int64_t i = 0; i < n_mels * n_frames; i++) transposed->data[i % n_mels * n_frames + i / n_mels] = (*mel)[i];
    *mel = transposed->data;
    return TP_OK;
}

static tp_status redo_mel(const tp_scan *scan, const tp_recompute_plan *plan, tp_recompute_work *work,
                          const tp_chain *audio, const tp_loaded *loaded, tp_error *err) {
    const tp_mel_spec *spec = &scan->spectrum.mel;
    if (audio->n_samples < tp_grid_min_samples(&spec->grid)) return TP_OK;
    int64_t n_frames = tp_grid_frames(&spec->grid, audio->n_samples);
    const tp_floats *log_mel = &work->tracks[TP_KIND_LOG_MEL], *energy = &work->tracks[TP_KIND_ENERGY];
    TP_TRY(tp_features_compute(&plan->spectrum, &work->spectrum, audio->samples, audio->n_samples,
                               scan->spectrum.features, work->tracks, err));
    const float *stored;
    if ((stored = comparable(loaded, TP_KIND_LOG_MEL, n_frames))) {
        TP_TRY(put_bands_first(scan, &stored, n_frames, &work->transposed, err));
        TP_TRY(report(scan, loaded, TP_KIND_LOG_MEL,
                      tp_log_mel_agreement(&spec->grid, stored, log_mel->data, spec->n_mels, n_frames), err));
    }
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
    const tp_settings *settings = scan->set->settings;
    tp_floats *prior = &work->tracks[TP_KIND_PRIOR];
    TP_TRY(tp_floats_resize(prior, (size_t)loaded->files[TP_KIND_PRIOR].n_values, err));
    tp_agreement agreement = {0};
    for (int attempt = 0; attempt < (scan->verify->is_own ? 1 : 2) && !agreement.agrees; attempt++) {
        tp_prior_kind kind =
            settings->interpolate_prior == (attempt == 0) ? TP_PRIOR_INTERPOLATED : settings->layout->recipe.prior;
        TP_TRY(tp_prior_compute(&work->prior, kind, track->n_frames, track->width, prior->data, err));
        agreement = tp_prior_agreement(stored, prior->data, (int64_t)prior->count);
    }
    return report(scan, loaded, TP_KIND_PRIOR, agreement, err);
}

static tp_status decode(const tp_scan *scan, int rate_hz, tp_chain *audio, const tp_loaded *loaded, tp_error *err) {
    if (scan->set->analyses_whole_files) return tp_decode_at(audio, loaded->audio_path.data, rate_hz, err);
    return tp_decode_for_set(audio, loaded->audio_path.data, scan->set, &(int64_t){0}, err);
}

static tp_status redo(const tp_scan *scan, const tp_recompute_plan *plan, tp_recompute_work *work, tp_chain *audio,
                      const tp_loaded *loaded, tp_error *err) {
    int rate_hz = plan->pitch.pyin ? scan->pitch.pyin.grid.rate_hz : scan->set->grid.rate_hz;
    TP_TRY(decode(scan, rate_hz, audio, loaded, err));
    if (audio->n_samples == 0)
        return tp_verify_unchecked(scan->verify, err, "the content of files whose audio gives no samples");
    if (plan->pitch.pyin || plan->speech) TP_TRY(redo_pitch(scan, plan, work, audio, loaded, err));
    if (!plan->spectrum.mel) return TP_OK;
    if (scan->spectrum.mel.grid.rate_hz != rate_hz)
        TP_TRY(decode(scan, scan->spectrum.mel.grid.rate_hz, audio, loaded, err));
    return redo_mel(scan, plan, work, audio, loaded, err);
}

tp_status tp_recompute(const tp_scan *scan, const tp_recompute_plan *plan, tp_recompute_work *work, tp_chain *audio,
                       const tp_loaded *loaded, tp_error *err) {
    tp_verify *verify = scan->verify;
    bool is_deep = verify->request->deep;
    bool stands_in = plan->pitch.pyin && plan->pitch_stride > 0 && loaded->files[TP_KIND_PITCH].is_absent &&
                     (size_t)(loaded->sample - scan->samples) % plan->pitch_stride == 0;
    if (!is_deep && !stands_in) return TP_OK;
    if (loaded->is_segment || loaded->is_length_unknown)
        return is_deep ? tp_verify_unchecked(verify, err, "the content of files whose part of the audio is not known")
                       : TP_OK;
    if (loaded->lacks_audio)
        TP_TRY(tp_verify_unchecked(verify, err, "the content of features whose audio %s",
                                   loaded->sample->audio_s > 0 ? "has another length at this sample_rate and hop_length"
                                                               : "is not in the folder"));
    else
        TP_TRY(tp_findings_catch(&verify->findings, loaded->place, redo(scan, plan, work, audio, loaded, err), err));
    return is_deep ? tp_findings_catch(&verify->findings, loaded->place, redo_prior(scan, work, loaded, err), err)
                   : TP_OK;
}
