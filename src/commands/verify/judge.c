#include "commands/verify/judge.h"

#include "compute/faults.h"
#include "trainers/reader.h"

#include <math.h>

/* No voice is this low, so such "pitch" is a logarithm or a z-score. */
#define MIN_PITCH_HZ 20.0
/* float16 keeps three digits. */
#define PITCH_RANGE_SLACK 1.01
/* Another tool may have summed in float32, as average_features does. */
#define MEAN_TOLERANCE 2e-3

static tp_advice advice_on(const tp_scan *scan, const tp_loaded *loaded, const tp_fault *fault, bool is_of_entry,
                           tp_advice advice) {
    if (scan->verify->reader->advise) scan->verify->reader->advise(scan, loaded, fault, is_of_entry, &advice);
    return advice;
}

static tp_status report(const tp_scan *scan, const tp_loaded *loaded, const tp_fault *fault, tp_advice advice,
                        tp_error *err) {
    if (advice.is_harmless) return TP_OK;
    const char *where = advice.where, *code = tp_fault_code(fault);
    const tp_settings *given = scan->verify->request->settings;
    if (given->n_speakers && fault->kind == TP_FAULT_SPEAKER_RANGE)
        advice.fix = "start from a model with more speakers than num_speakers, or prepare fewer speakers";
    if (given->n_symbols && fault->kind == TP_FAULT_TOKEN_RANGE)
        advice.fix =
            "start from a model with more symbols than num_symbols, or prepare the data with that model's symbols";
    tp_buf clause = {0};
    tp_fault_describe(fault, &clause);
    tp_status status = tp_buf_status(&clause, err);
    if (status == TP_OK)
        status = tp_verify_find(scan->verify, advice.severity, code, loaded->place, advice.cause, advice.fix, err,
                                "%s%s%s%s", where ? "in " : "", where ? where : "", where ? ", " : "", clause.data);
    tp_buf_free(&clause);
    return status;
}

static tp_status judge_entry_fault(const tp_scan *scan, const tp_loaded *loaded, const tp_fault *fault, tp_error *err) {
    return report(scan, loaded, fault, advice_on(scan, loaded, fault, true, (tp_advice){.severity = TP_ERROR}), err);
}

static tp_status keep_mismatch(const tp_scan *scan, const tp_loaded *loaded, const tp_fault *fault, tp_error *err) {
    tp_verify *verify = scan->verify;
    tp_mismatch mismatch = {.sample = (uint32_t)(loaded->sample - verify->samples),
                            .file = fault->track,
                            .n_frames = fault->found,
                            .n_expected = fault->expected,
                            .n_source_samples = loaded->info.n_samples,
                            .n_unpadded_samples = loaded->n_unpadded_samples,
                            .source_rate_hz = loaded->info.rate_hz,
                            .is_absent = loaded->files[fault->track].is_absent,
                            .is_segment = loaded->is_segment,
                            .audio_is_newer = loaded->files[fault->track].is_older_than_audio,
                            .reference = fault->track == TP_KIND_LOG_MEL ? "the audio gives" : "the mel has",
                            .outcome = ""};
    pthread_mutex_lock(&verify->lock);
    bool has_room =
        tp_grow(&verify->mismatches, &verify->mismatches_capacity, verify->n_mismatches + 1, sizeof mismatch);
    if (has_room) verify->mismatches[verify->n_mismatches++] = mismatch;
    pthread_mutex_unlock(&verify->lock);
    return has_room ? TP_OK : tp_fail_memory(err);
}

/* With no length from the audio there is nothing to diagnose from. */
static tp_status report_disagreement(const tp_scan *scan, const tp_loaded *loaded, const tp_fault *fault,
                                     tp_error *err) {
    tp_advice advice = advice_on(scan, loaded, fault, false, (tp_advice){.severity = TP_ERROR});
    const char *other = loaded->length_from   ? loaded->length_from
                        : loaded->lacks_audio ? "the mel"
                                              : "the untrimmed audio";
    if (advice.is_harmless) return TP_OK;
    return tp_verify_find(scan->verify, advice.severity, tp_fault_code(fault), loaded->place, advice.cause, advice.fix,
                          err, "%s has %lld frames but %s has %lld", loaded->files[fault->track].path.data,
                          (long long)fault->found, other, (long long)fault->expected);
}

static tp_status judge_file_fault(const tp_scan *scan, const tp_loaded *loaded, const tp_fault *fault, tp_error *err) {
    if (fault->kind == TP_FAULT_TRACK_LENGTH) {
        bool can_diagnose =
            loaded->files[fault->track].is_absent || !(loaded->is_length_unknown || loaded->lacks_audio);
        return (can_diagnose ? keep_mismatch : report_disagreement)(scan, loaded, fault, err);
    }
    tp_kind file = fault->kind == TP_FAULT_NOT_FINITE       ? fault->track
                   : fault->kind == TP_FAULT_PRIOR_COLUMNS  ? TP_KIND_PRIOR
                   : fault->kind >= TP_FAULT_DURATION_COUNT ? TP_KIND_DURATIONS
                                                            : TP_KIND_TOKENS;
    tp_advice advice = {.severity = TP_ERROR};
    if (loaded->files[file].parsed.count > 0)
        advice.where = loaded->files[file].path.data; /* not for a list's tokens */
    if (fault->kind == TP_FAULT_NOT_FINITE && file == TP_KIND_PITCH)
        advice.cause = "librosa marks unvoiced frames with NaN unless it is given fill_na=0";
    return report(scan, loaded, fault, advice_on(scan, loaded, fault, false, advice), err);
}

static tp_status judge_pitch(const tp_scan *scan, const tp_loaded *loaded, tp_error *err) {
    const tp_loaded_file *f = &loaded->files[TP_KIND_PITCH];
    tp_pitch_sums sums = f->values ? tp_pitch_sums_of(f->values, f->n_values) : (tp_pitch_sums){0};
    if (sums.count == 0 || !isfinite(sums.sum)) return TP_OK;
    tp_pyin_spec range = tp_settings_pyin(scan->set->settings);
    if (sums.min < 0 || sums.max < fmin(MIN_PITCH_HZ, range.fmin_hz))
        return tp_verify_find(scan->verify, TP_ERROR, "pitch_not_hz", loaded->place,
                              "it was probably stored normalised, or as a logarithm", NULL, err,
                              "the pitch in %s runs from %.3g to %.3g, and %s expects hertz", f->path.data, sums.min,
                              sums.max, tp_verify_trainer_name(scan->verify));
    loaded->sample->pitch = sums;
    if (sums.min * PITCH_RANGE_SLACK >= range.fmin_hz && sums.max <= range.fmax_hz * PITCH_RANGE_SLACK) return TP_OK;
    return tp_verify_find(scan->verify, TP_WARNING, "pitch_range_differs", loaded->place,
                          "the cache was made with another pitch_fmin or pitch_fmax", NULL, err,
                          "its pitch runs from %.0f to %.0f Hz, outside %.0f to %.0f", sums.min, sums.max,
                          range.fmin_hz, range.fmax_hz);
}

static tp_status judge_means(const tp_scan *scan, const tp_loaded *loaded, tp_kind file, const float *means,
                             tp_error *err) {
    const tp_loaded_file *f = &loaded->files[file];
    if (!f->values || !loaded->from_files.has_durations) return TP_OK;
    if (f->n_values != loaded->from_files.n_durations)
        return tp_verify_find(scan->verify, TP_ERROR, "token_means", loaded->place, NULL, NULL, err,
                              "%s has %lld values for %lld durations", f->path.data, (long long)f->n_values,
                              (long long)loaded->from_files.n_durations);
    for (int64_t i = 0; i < f->n_values && means; i++)
        if (!(fabsf(f->values[i] - means[i]) <= MEAN_TOLERANCE * (1 + fabsf(means[i]))))
            return tp_verify_find(scan->verify, TP_ERROR, "token_means", loaded->place, NULL, NULL, err,
                                  "%s has %g for token %lld, whose frames average %g", f->path.data, f->values[i],
                                  (long long)i, means[i]);
    return TP_OK;
}

static tp_status judge_stored_text(const tp_scan *scan, const tp_loaded *loaded, tp_error *err) {
    const tp_check_item *text = &loaded->from_entry, *stored = &loaded->from_files;
    if (!scan->verify->stored_ids || !text->has_tokens || !stored->has_tokens) return TP_OK;
    bool are_same = text->n_tokens == stored->n_tokens;
    for (int64_t i = 0; i < text->n_tokens && are_same; i++)
        are_same = scan->verify->stored_ids[text->tokens[i]] == stored->tokens[i];
    if (are_same) return TP_OK;
    return tp_verify_find(scan->verify, TP_ERROR, "tokens_differ", loaded->place, NULL,
                          "change the text in the input manifest, and run the build again", err,
                          "%s does not hold the tokens of its text", loaded->files[TP_KIND_TOKENS].path.data);
}

static void count_files(const tp_scan *scan, const tp_loaded *loaded) {
    tp_verify *verify = scan->verify;
    pthread_mutex_lock(&verify->lock);
    for (int file = 0; file < TP_N_TRACKS; file++) {
        const tp_loaded_file *f = &loaded->files[file];
        bool is_sound =
            (f->values || f->had_values) && loaded->from_files.tracks[file].n_frames == loaded->from_files.n_frames;
        verify->n_absent[file] += f->is_absent;
        verify->n_sound[file] += is_sound;
        verify->n_sound_older[file] += is_sound && f->is_older_than_audio;
    }
    pthread_mutex_unlock(&verify->lock);
}

tp_status tp_judge(const tp_scan *scan, const tp_loaded *loaded, const tp_check_result *from_entry,
                   const tp_check_result *from_files, tp_error *err) {
    for (int i = 0; i < from_entry->n_faults; i++) TP_TRY(judge_entry_fault(scan, loaded, &from_entry->faults[i], err));
    for (int i = 0; i < from_files->n_faults; i++) TP_TRY(judge_file_fault(scan, loaded, &from_files->faults[i], err));
    bool has_means = from_files->n_faults == 0;
    TP_TRY(judge_means(scan, loaded, TP_KIND_TOKEN_PITCH, has_means ? loaded->from_files.token_pitch : NULL, err));
    TP_TRY(judge_means(scan, loaded, TP_KIND_TOKEN_ENERGY, has_means ? loaded->from_files.token_energy : NULL, err));
    TP_TRY(judge_stored_text(scan, loaded, err));
    count_files(scan, loaded);
    return judge_pitch(scan, loaded, err);
}
