#include "trainers/nemo/command_checks.h"

#include "base/path.h"
#include "config/tokenizer_setup.h"
#include "trainers/nemo/checkpoint.h"
#include "trainers/nemo/remedy.h"
#include "trainers/nemo/versions.h"

#include <string.h>

#define FIX_SPEAKER_PATH                                                                                               \
    "set speaker_path to a JSON file of the speakers' ids, such as {\"name\": 0, \"other name\": 1}"

#define find(verify, severity, code, fix, err, ...)                                                                    \
    tp_verify_find(verify, severity, code, (tp_place){0}, NULL, fix, err, __VA_ARGS__)

tp_status tp_command_open_tokenizer(tp_verify *verify, const tp_settings *settings, tp_error *err) {
    if (!settings->tokenizer) return tp_verify_unchecked(verify, err, "the text's tokens: no tokenizer is set");
    bool is_followed, is_unfollowed;
    TP_TRY(tp_versions_check_tokenizer(verify, settings, &is_followed, err));
    if (!is_followed) return TP_OK;
    tp_status status = tp_settings_try_tokenizer(settings, &tp_reading_of(verify)->tokenizer, &is_unfollowed, err);
    if (status != TP_ERR_USAGE) return status;
    tp_error cause = *err;
    bool is_unset = settings->tokenizer_options && strstr(settings->tokenizer_options, "\"" TP_UNSET_OPTION "\"");
    if (!is_unfollowed && !is_unset)
        TP_TRY(tp_findings_note(&verify->findings, TP_ERROR, cause.code, (tp_place){0}, err, "%s", cause.message));
    tp_split_fix(cause.message);
    return tp_verify_unchecked(verify, err, "the text's tokens: %s", cause.message);
}

/* "key=value" as the user would type it, quoted for a shell. */
static const char *override_of(tp_verify *verify, const char *section, const char *name, const char *value) {
    tp_yaml *yaml = &tp_training_of(verify)->yaml;
    const char *prefix = tp_yaml_peek(yaml, section, name) ? "" : "++";
    tp_buf word = {0};
    tp_shell_word(&word, tp_verify_string(verify, "%s%s=%s", prefix, tp_yaml_origin(yaml, section, name), value));
    yaml->strings.failed |= word.failed;
    const char *fix = tp_verify_string(verify, "train with %s", tp_buf_text(&word));
    tp_buf_free(&word);
    return fix;
}

static const char *types_override(tp_verify *verify, const tp_dataset *dataset, unsigned types) {
    tp_buf list = {0};
    tp_put_sup_data_types(&list, types);
    const char *fix = override_of(verify, dataset->key, "sup_data_types", tp_buf_text(&list));
    tp_training_of(verify)->yaml.strings.failed |= list.failed;
    tp_buf_free(&list);
    return fix;
}

static tp_status check_types(tp_verify *verify, const tp_dataset *dataset, tp_error *err) {
    const tp_training *training = tp_training_of(verify);
    unsigned types = dataset->types, pitch = TP_BIT(TP_TYPE_PITCH);
    if (dataset->unknown_type)
        TP_TRY(find(verify, TP_ERROR, "sup_data_types", types_override(verify, dataset, types), err,
                    "sup_data_types lists \"%s\", which NeMo does not know", dataset->unknown_type));
    if (dataset->types_are_misordered && training->is_fastpitch)
        TP_TRY(
            find(verify, TP_ERROR, "sup_data_order", types_override(verify, dataset, types), err,
                 "sup_data_types is not in the order in which FastPitch unpacks a batch, so it would take one kind of "
                 "data for another"));
    if (!(types & pitch) &&
        (training->is_fastpitch || (types & (TP_BIT(TP_TYPE_VOICED_MASK) | TP_BIT(TP_TYPE_P_VOICED)))))
        TP_TRY(find(verify, TP_ERROR, "sup_data_types", types_override(verify, dataset, types | pitch), err,
                    "sup_data_types lacks pitch, which %s",
                    training->is_fastpitch ? "FastPitch needs" : "voiced_mask and p_voiced need"));
    if (training->n_speakers > 0 && !(types & TP_BIT(TP_TYPE_SPEAKER_ID)))
        TP_TRY(find(
            verify, TP_ERROR, "sup_data_types", types_override(verify, dataset, types | TP_BIT(TP_TYPE_SPEAKER_ID)),
            err, "the model has %lld speakers, but sup_data_types lacks speaker_id", (long long)training->n_speakers));
    else if (dataset->needs_speaker_id && !(types & TP_BIT(TP_TYPE_SPEAKER_ID)))
        TP_TRY(find(verify, TP_ERROR, "sup_data_types",
                    types_override(verify, dataset, types | TP_BIT(TP_TYPE_SPEAKER_ID)), err,
                    "sup_data_types lacks speaker_id, by which reference_audio is chosen"));
    if (types & TP_BIT(TP_TYPE_LM_TOKENS)) TP_TRY(tp_verify_unchecked(verify, err, "lm_tokens"));
    if (!(types & TP_BIT(TP_TYPE_DURATIONS))) return TP_OK;
    const char *without = types_override(verify, dataset, types & ~TP_BIT(TP_TYPE_DURATIONS));
    if (!dataset->durs_file || !dataset->durs_type || strcmp(dataset->durs_type, "aligner-based") != 0)
        return find(
            verify, TP_ERROR, "sup_data_types", without, err,
            "sup_data_types lists durations, which needs durs_file and durs_type=aligner-based in each dataset");
    if (!tp_reading_of(verify)->tokenizer || !tp_tokenizer_is_random(tp_reading_of(verify)->tokenizer)) return TP_OK;
    return find(verify, TP_ERROR, "duration_count", without, err,
                "with phoneme_probability the tokens change at every epoch, so no stored durations can match them");
}

/* One value that the model's preprocessor and a dataset must share. */
static tp_status compare(tp_verify *verify, tp_severity severity, const char *section, const char *name, double theirs,
                         const char *model_name, double models, tp_error *err) {
    if (theirs == models) return TP_OK;
    const char *fix = override_of(verify, section, name, tp_verify_string(verify, "%.15g", models));
    return find(verify, severity, "settings_disagree", fix, err, "%s.%s is %g but %s.%s is %g", section, name, theirs,
                tp_training_of(verify)->preprocessor.key, model_name, models);
}

static tp_status compare_cached(tp_verify *verify, const tp_dataset *dataset, tp_error *err) {
    const tp_mel_spec *model = &tp_training_of(verify)->preprocessor.mel;
    tp_mel_spec own = tp_settings_mel(&dataset->signal);
    const char *key = dataset->key;
    bool uses_hop = dataset->prior_hop_samples || dataset->folders[TP_KIND_ENERGY] || dataset->folders[TP_KIND_LOG_MEL];
    TP_TRY(compare(verify, uses_hop ? TP_ERROR : TP_WARNING, key, "hop_length", own.grid.hop_samples, "n_window_stride",
                   model->grid.hop_samples, err));
    /* An odd n_fft on one side alone loses a frame whenever the length is a multiple of the hop. */
    bool counts_differ = uses_hop && (own.grid.n_fft - model->grid.n_fft) % 2 != 0;
    TP_TRY(compare(verify, counts_differ ? TP_ERROR : TP_WARNING, key, "n_fft", own.grid.n_fft, "n_fft",
                   model->grid.n_fft, err));
    TP_TRY(compare(verify, TP_WARNING, key, "win_length", own.grid.win_samples, "n_window_size",
                   model->grid.win_samples, err));
    if (!dataset->folders[TP_KIND_LOG_MEL]) return TP_OK;
    TP_TRY(compare(verify, TP_WARNING, key, "n_mels", own.n_mels, "features", model->n_mels, err));
    TP_TRY(compare(verify, TP_WARNING, key, "lowfreq", own.low_hz, "lowfreq", model->low_hz, err));
    return compare(verify, TP_WARNING, key, "highfreq", own.high_hz, "highfreq", model->high_hz, err);
}

static tp_status compare_featurizers(tp_verify *verify, const tp_dataset *dataset, tp_error *err) {
    const tp_grid *model = &tp_training_of(verify)->preprocessor.mel.grid;
    if (dataset->prior_hop_samples)
        TP_TRY(compare(verify, TP_ERROR, dataset->key, "align_prior_hop_length", dataset->prior_hop_samples,
                       "n_window_stride", model->hop_samples, err));
    for (tp_kind file = TP_KIND_PITCH; file <= TP_KIND_ENERGY; file++) {
        const char *class_name = file == TP_KIND_PITCH ? "PitchFeaturizer" : "MelSpectrogramFeaturizer";
        const char *key = tp_nemo_featurizer(&tp_training_of(verify)->yaml, dataset->key, class_name);
        const tp_grid *own = &dataset->made_with[file];
        /* Another rate with the same frame period gives the same frames. */
        if (!key || !dataset->folders[file] ||
            (int64_t)own->rate_hz * model->hop_samples == (int64_t)model->rate_hz * own->hop_samples)
            continue;
        TP_TRY(compare(verify, TP_ERROR, key, "sample_rate", own->rate_hz, "sample_rate", model->rate_hz, err));
        TP_TRY(
            compare(verify, TP_ERROR, key, "hop_length", own->hop_samples, "n_window_stride", model->hop_samples, err));
    }
    return TP_OK;
}

static tp_status check_preprocessor(tp_verify *verify, tp_error *err) {
    const tp_preprocessor *p = &tp_training_of(verify)->preprocessor;
    const tp_dataset *train = &tp_training_of(verify)->datasets[0];
    tp_severity severity = train->prior_hop_samples ? TP_ERROR : TP_WARNING;
    if (p->exact_pad)
        TP_TRY(find(verify, severity, "settings_disagree", override_of(verify, p->key, "exact_pad", "false"), err,
                    "%s.exact_pad gives the model one frame fewer than the dataset's prior and pitch have", p->key));
    if (p->pad_to > 1)
        TP_TRY(find(verify, severity, "settings_disagree", override_of(verify, p->key, "pad_to", "1"), err,
                    "%s.pad_to=%d makes the model's mel wider than the dataset's prior", p->key, p->pad_to));
    if (!p->n_mel_channels) return TP_OK;
    return compare(verify, TP_ERROR, tp_training_of(verify)->sections.model, "n_mel_channels", p->n_mel_channels,
                   "features", p->mel.n_mels, err);
}

/* Makes a finding of a refusal from the signal code. */
static tp_status report_refusal(tp_verify *verify, tp_severity severity, tp_status status, const tp_error *refusal,
                                tp_error *err) {
    if (status == TP_OK) return TP_OK;
    tp_error parts = *refusal;
    const char *own_fix = tp_split_fix(parts.message);
    return find(verify, severity, parts.code, tp_remedy_mends_settings(verify) ? NULL : own_fix, err, "%s",
                parts.message);
}

static tp_status check_signal(tp_verify *verify, const tp_dataset *dataset, tp_error *err) {
    const tp_preprocessor *preprocessor = &tp_training_of(verify)->preprocessor;
    tp_pyin_spec pyin = tp_settings_pyin(&dataset->signal);
    if (preprocessor->key && dataset->dataset_class == TP_DATASET_CACHED && pyin.grid.win_samples > pyin.grid.n_fft)
        return find(verify, TP_ERROR, "bad_grid",
                    override_of(verify, dataset->key, "n_fft", tp_verify_string(verify, "%d", pyin.grid.win_samples)),
                    err, "win_length %d is longer than n_fft %d", pyin.grid.win_samples, pyin.grid.n_fft);
    tp_error refusal;
    tp_mel_spec mel = preprocessor->key ? preprocessor->mel : tp_settings_mel(&dataset->signal);
    TP_TRY(report_refusal(verify, TP_ERROR, tp_mel_check(&mel, &refusal), &refusal, err));
    if (!dataset->folders[TP_KIND_PITCH]) return TP_OK;
    /* librosa refuses only when it is called, and then it is at its own hop. */
    bool will_compute =
        verify->n_absent[TP_KIND_PITCH] + verify->n_absent[TP_KIND_VOICED_MASK] + verify->n_absent[TP_KIND_P_VOICED] >
        0;
    bool is_cache_good = verify->n_mismatches == 0 && verify->n_sound[TP_KIND_PITCH] > 0;
    if (will_compute) pyin.grid.hop_samples = pyin.grid.win_samples / 4;
    tp_status status = tp_pyin_check(&pyin, &refusal);
    TP_TRY(report_refusal(verify, will_compute || !is_cache_good ? TP_ERROR : TP_WARNING, status, &refusal, err));
    if (status != TP_OK || !tp_pyin_window_is_marginal(&pyin) || verify->is_own) return TP_OK;
    const char *fix = tp_verify_string(verify, "use a window of %d samples, or raise pitch_fmin",
                                       tp_pyin_window_samples(pyin.grid.rate_hz, pyin.fmin_hz));
    return find(verify, TP_WARNING, "window_too_short", fix, err,
                "win_length %d holds less than two periods of pitch_fmin %g Hz, so low pitch is unreliable",
                pyin.grid.win_samples, pyin.fmin_hz);
}

static tp_status check_dataset(tp_verify *verify, const tp_dataset *dataset, tp_error *err) {
    const tp_training *training = tp_training_of(verify);
    TP_TRY(check_signal(verify, dataset, err));
    if (!dataset->key) return TP_OK;
    bool is_cached = dataset->dataset_class == TP_DATASET_CACHED;
    if (is_cached) TP_TRY(check_types(verify, dataset, err));
    if (!is_cached && training->n_speakers > 0 && !dataset->speaker_path)
        TP_TRY(find(verify, TP_ERROR, "speaker_missing", FIX_SPEAKER_PATH, err,
                    "the model has %lld speakers, but there is no speaker_path to give their ids",
                    (long long)training->n_speakers));
    if (!training->preprocessor.key) return TP_OK;
    TP_TRY(compare(verify, TP_ERROR, dataset->key, "sample_rate", dataset->rate_hz, "sample_rate",
                   training->preprocessor.mel.grid.rate_hz, err));
    return is_cached ? compare_cached(verify, dataset, err) : compare_featurizers(verify, dataset, err);
}

static const char *fix_for_speakers(tp_verify *verify, bool all_have_ids, int64_t highest_id) {
    const tp_training *training = tp_training_of(verify);
    const tp_dataset *train = training->datasets;
    bool reads_ids = train->types & TP_BIT(TP_TYPE_SPEAKER_ID);
    if (train->dataset_class == TP_DATASET_FEATURES && !(reads_ids && all_have_ids))
        return "set n_speakers, and " FIX_SPEAKER_PATH;
    if (!all_have_ids) return NULL; /* a build numbers them */
    const char *start =
        reads_ids ? "train with" : types_override(verify, train, train->types | TP_BIT(TP_TYPE_SPEAKER_ID));
    return tp_verify_string(verify, "%s %s=%lld", start, training->n_speakers_key, (long long)highest_id + 1);
}

static tp_status check_speakers_are_used(tp_verify *verify, tp_error *err) {
    if (tp_training_of(verify)->n_speakers != 0 || !tp_training_of(verify)->n_speakers_key) return TP_OK;
    uint64_t first_key = 0;
    int64_t highest_id = -1;
    bool are_several = false, all_have_ids = true;
    for (const tp_sample *s = verify->samples; s < verify->samples + verify->n_samples; s++) {
        if (!first_key) first_key = s->speaker_key;
        are_several |= s->speaker_key && s->speaker_key != first_key;
        all_have_ids &= s->speaker_id >= 0;
        if (s->speaker_id > highest_id) highest_id = s->speaker_id;
    }
    if (!are_several) return TP_OK;
    return find(verify, TP_WARNING, "speakers_ignored", fix_for_speakers(verify, all_have_ids, highest_id), err,
                "the entries have several speakers, but the model has one voice");
}

static tp_status report_bad_values(tp_verify *verify, tp_error *err) {
    const tp_strings *messages = &tp_training_of(verify)->yaml.bad_values;
    for (size_t i = 0; i < messages->count; i++)
        TP_TRY(
            tp_findings_note(&verify->findings, TP_ERROR, "bad_setting", (tp_place){0}, err, "%s", messages->items[i]));
    if (messages->count == 0) return TP_OK;
    return tp_verify_unchecked(verify, err, "whatever depends on a setting that is not valid: its default was used");
}

/* Hydra opens it as UTF-8, and passes over a byte-order mark. */
static tp_status check_yaml_encoding(tp_verify *verify, tp_error *err) {
    const char *path = tp_training_of(verify)->yaml.path;
    tp_buf raw = {0};
    tp_stamp stamp;
    bool is_utf16 = !tp_is_checkpoint_path(path) && tp_file_try_read(path, TP_CONFIG_MAX_BYTES, &raw, &stamp) &&
                    memchr(tp_buf_text(&raw), '\0', raw.size);
    tp_status status = tp_buf_status(&raw, err);
    tp_buf_free(&raw);
    if (status != TP_OK || !is_utf16) return status;
    return find(verify, TP_ERROR, "bad_encoding", "save it as UTF-8", err, "%s is UTF-16, which Hydra cannot read",
                path);
}

static tp_status check_model(tp_verify *verify, tp_error *err) {
    const tp_training *training = tp_training_of(verify);
    if (training->is_fastpitch && !training->learns_alignment)
        TP_TRY(find(verify, TP_ERROR, "settings_disagree",
                    override_of(verify, training->sections.model, "learn_alignment", "true"), err,
                    "learn_alignment is not true, and FastPitch then makes no tokenizer and cannot read this dataset"));
    if (training->preprocessor.key) TP_TRY(check_preprocessor(verify, err));
    return check_speakers_are_used(verify, err);
}

tp_status tp_command_check_file(tp_verify *verify, tp_error *err) {
    tp_training *training = tp_training_of(verify);
    TP_TRY(check_yaml_encoding(verify, err));
    TP_TRY(report_bad_values(verify, err));
    TP_TRY(tp_versions_check_targets(verify, err));
    if (training->validation_is_unset)
        TP_TRY(tp_verify_unchecked(verify, err, "the validation set: it is still %s", TP_UNSET_OPTION));
    const char *unread = tp_config_unread_default(training->yaml.config);
    return unread ? tp_verify_unchecked(verify, err, "what %s would add: the defaults list names it, but it is missing",
                                        unread)
                  : TP_OK;
}

tp_status tp_command_check(tp_verify *verify, tp_error *err) {
    tp_training *training = tp_training_of(verify);
    for (size_t i = 0; i < training->n_datasets; i++) TP_TRY(check_dataset(verify, &training->datasets[i], err));
    if (verify->dir) return TP_OK;
    TP_TRY(tp_command_check_file(verify, err));
    TP_TRY(check_model(verify, err));
    if (!training->sections.model || training->preprocessor.key) return TP_OK;
    return tp_verify_unchecked(verify, err, "the model's own mel: it has no AudioToMelSpectrogramPreprocessor");
}
