#include "trainers/nemo/args.h"

#include "base/path.h"
#include "base/words.h"
#include "config/tokenizer_setup.h"
#include "trainers/nemo/names.h"
#include "trainers/nemo/overrides.h"
#include "trainers/nemo/targets.h"
#include "trainers/nemo/vocoder_args.h"

#include <math.h>
#include <string.h>

/* The keys of fastpitch_align_v1.05.yaml that we set, and which of them follow which. */
#define DATASET(manifest)                                                                                              \
    "{dataset: {_target_: TTSDataset, manifest_filepath: '${" manifest "}', sup_data_path: '${sup_data_path}',"        \
    " sup_data_types: '${sup_data_types}', sample_rate: '${sample_rate}', n_fft: '${n_fft}',"                          \
    " win_length: '${n_window_size}', hop_length: '${n_window_stride}', window: '${window}',"                          \
    " n_mels: '${n_mel_channels}', lowfreq: '${lowfreq}', highfreq: '${highfreq}', pitch_fmin: '${pitch_fmin}',"       \
    " pitch_fmax: '${pitch_fmax}', pitch_mean: '${pitch_mean}', pitch_std: '${pitch_std}', trim: false,"               \
    " min_duration: 1, use_beta_binomial_interpolator: true}}"
static const char usual_keys[] =
    "{train_dataset: 0, validation_datasets: 0, sup_data_path: 0, sup_data_types: [align_prior_matrix, pitch],"
    " sample_rate: 0, n_fft: 0, n_window_size: 0, n_window_stride: 0, window: 0, n_mel_channels: 0, lowfreq: 0,"
    " highfreq: 0, pitch_fmin: 0, pitch_fmax: 0, pitch_mean: 0, pitch_std: 0,"
    " model: {n_speakers: 1, text_normalizer: {lang: en}, text_normalizer_call_kwargs: {}, text_tokenizer: {},"
    " train_ds: " DATASET("train_dataset") ", validation_ds: " DATASET("validation_datasets") "}}";

static void set_manifests(tp_overrides *w, const char *dataset, const tp_names *names) {
    if (names->count > 1) tp_buf_putc(&w->value, '[');
    for (size_t i = 0; i < names->count; i++) {
        if (i > 0) tp_buf_putc(&w->value, ',');
        tp_override_put_path(w, tp_names_at(names, i));
    }
    if (names->count > 1) tp_buf_putc(&w->value, ']');
    tp_override_commit(w, dataset, "manifest_filepath");
}

/* The file's own list, in the right order, with what the folder adds and less what it lacks. */
static unsigned choose_types(tp_overrides *w, const char *dataset) {
    const tp_nemo_folder *folder = w->folder;
    unsigned types = 0;
    for (size_t i = 0; i < tp_yaml_count(&w->yaml, dataset, "sup_data_types"); i++) {
        const char *name = tp_yaml_text(&w->yaml, tp_yaml_item(&w->yaml, dataset, "sup_data_types", i), "");
        if (name && tp_sup_data_type_of(name) < TP_N_TYPES) types |= TP_BIT(tp_sup_data_type_of(name));
    }
    if (w->is_usual && (folder->settings->features & TP_BIT(TP_KIND_ENERGY))) types |= TP_BIT(TP_TYPE_ENERGY);
    if (types & (TP_BIT(TP_TYPE_VOICED_MASK) | TP_BIT(TP_TYPE_P_VOICED))) types |= TP_BIT(TP_TYPE_PITCH);
    if (folder->n_speakers > 1 || tp_nemo_needs_speaker_ids(folder->settings->command))
        types |= TP_BIT(TP_TYPE_SPEAKER_ID);
    if (!folder->has_speakers) types &= ~TP_BIT(TP_TYPE_SPEAKER_ID);
    if (!folder->has_durations_file) types &= ~TP_BIT(TP_TYPE_DURATIONS);
    return types;
}

static void set_files(tp_overrides *w, const char *dataset, const tp_names *manifests) {
    set_manifests(w, dataset, manifests);
    tp_override_set_path(w, dataset, "sup_data_path", TP_SUP_DATA_FOLDER);
    unsigned types = choose_types(w, dataset);
    tp_put_sup_data_types(&w->value, types);
    tp_override_commit(w, dataset, "sup_data_types");
    if (types & TP_BIT(TP_TYPE_DURATIONS)) {
        tp_override_set_path(w, dataset, "durs_file", TP_DURATIONS_PT);
        tp_override_set_word(w, dataset, "durs_type", "aligner-based");
    }
    for (tp_kind file = 0; file < TP_KIND_TOKENS; file++)
        tp_override_replace_word(w, dataset, tp_strings_add(&w->yaml.strings, "%s_folder", tp_kind_name(file)), "null");
}

/* The dataset and the preprocessor have different names for three of these. */
static void set_mel(tp_overrides *w, const char *section, const char *win_name, const char *hop_name,
                    const char *bands_name) {
    tp_mel_spec mel = tp_settings_mel(w->folder->settings);
    tp_override_set_number(w, section, "sample_rate", mel.grid.rate_hz);
    tp_override_set_number(w, section, "n_fft", mel.grid.n_fft);
    tp_override_set_number(w, section, win_name, mel.grid.win_samples);
    tp_override_set_number(w, section, hop_name, mel.grid.hop_samples);
    tp_override_set_word(w, section, "window", tp_settings_window_name(w->folder->settings));
    tp_override_set_number(w, section, bands_name, mel.n_mels);
    tp_override_set_number(w, section, "lowfreq", mel.low_hz);
    tp_override_set_number(w, section, "highfreq", mel.high_hz);
}

static void set_pitch(tp_overrides *w, const char *section) {
    const tp_nemo_folder *folder = w->folder;
    tp_override_replace_number(w, section, "pitch_fmin", tp_settings_pyin(folder->settings).fmin_hz);
    tp_override_replace_number(w, section, "pitch_fmax", tp_settings_pyin(folder->settings).fmax_hz);
    if (!(folder->settings->features & TP_BIT(TP_KIND_PITCH))) return;
    tp_override_replace_number(w, section, "pitch_mean", folder->pitch_mean_hz);
    tp_override_replace_number(w, section, "pitch_std", folder->pitch_std_hz);
    if (tp_yaml_peek(&w->yaml, section, "pitch_stats_path"))
        tp_override_set_path(w, section, "pitch_stats_path", TP_PITCH_STATS_JSON);
}

static void set_dataset(tp_overrides *w, const char *dataset, const tp_names *manifests) {
    set_files(w, dataset, manifests);
    set_mel(w, dataset, "win_length", "hop_length", "n_mels");
    set_pitch(w, dataset);
    /* The audio is as the features describe it, and the entries have been filtered. */
    tp_override_replace_word(w, dataset, "trim", "false");
    if (tp_nemo_is_fastpitch(&w->yaml, &w->sections))
        tp_override_replace_word(w, dataset, "segment_max_duration", "null");
    tp_override_replace_word(w, dataset, "pad_multiple", "1");
    tp_override_replace_word(w, dataset, "min_duration", "null");
    tp_override_replace_word(w, dataset, "max_duration", "null");
    tp_override_replace_word(w, dataset, "ignore_file", "null");
    tp_override_set_word(w, dataset, "use_beta_binomial_interpolator",
                         w->folder->settings->interpolate_prior ? "true" : "false");
}

static void set_model(tp_overrides *w, const char *model) {
    const char *preprocessor = tp_yaml_key(&w->yaml, model, "preprocessor");
    if (strcmp(tp_yaml_class(&w->yaml, preprocessor), "AudioToMelSpectrogramPreprocessor") == 0) {
        set_mel(w, preprocessor, "n_window_size", "n_window_stride", "features");
        if (tp_yaml_number(&w->yaml, preprocessor, "window_size", 0) != 0)
            tp_override_set_word(w, preprocessor, "window_size", "false");
        if (tp_yaml_number(&w->yaml, preprocessor, "window_stride", 0) != 0)
            tp_override_set_word(w, preprocessor, "window_stride", "false");
        if (tp_yaml_truth(&w->yaml, preprocessor, "exact_pad", false))
            tp_override_set_word(w, preprocessor, "exact_pad", "false");
        if (tp_yaml_int(&w->yaml, preprocessor, "pad_to", 2) > 1) tp_override_set_word(w, preprocessor, "pad_to", "1");
    }
    tp_override_replace_number(w, model, "n_mel_channels", w->folder->settings->n_mels);
    set_pitch(w, model);
    double n_speakers = fmax((double)w->folder->n_speakers, tp_nemo_kept_speaker_rows(&w->yaml, model));
    tp_override_replace_number(w, model, "n_speakers", n_speakers);
    tp_override_replace_number(w, model, "speaker_encoder.lookup_module.n_speakers", n_speakers);
    /* With one speaker FastPitch makes no embedding, and stops if a layer is told to expect one. */
    static const char *const conditions[] = {"speaker_emb_condition_prosody", "speaker_emb_condition_decoder",
                                             "speaker_emb_condition_aligner"};
    bool has_embedding = n_speakers > 1 || tp_yaml_peek(&w->yaml, model, "speaker_encoder");
    for (size_t i = 0; i < TP_COUNT(conditions) && !has_embedding; i++)
        if (tp_yaml_truth(&w->yaml, model, conditions[i], false))
            tp_override_set_word(w, model, conditions[i], "false");
}

static void put_value(tp_buf *out, const cJSON *value) {
    if (cJSON_IsString(value)) tp_hydra_quote(out, value->valuestring);
    if (cJSON_IsNumber(value)) tp_put_double(out, value->valuedouble);
    if (cJSON_IsBool(value)) tp_buf_puts(out, cJSON_IsTrue(value) ? "true" : "false");
    if (cJSON_IsNull(value)) tp_buf_puts(out, "null");
    if (!cJSON_IsArray(value) && !cJSON_IsObject(value)) return;
    tp_buf_putc(out, cJSON_IsArray(value) ? '[' : '{');
    for (const cJSON *item = value->child; item; item = item->next) {
        if (cJSON_IsObject(value)) tp_buf_printf(out, "%s:", item->string);
        put_value(out, item);
        if (item->next) tp_buf_putc(out, ',');
    }
    tp_buf_putc(out, cJSON_IsArray(value) ? ']' : '}');
}

static void put_punct_list(tp_buf *out, const char *key, const char *marks) {
    tp_buf_printf(out, "+%s.non_default_punct_list=[", key);
    for (const char *at = marks; *at;) {
        char mark[5] = {*at++};
        for (int i = 1; i < 4 && ((unsigned char)*at & 0xC0) == 0x80; i++) mark[i] = *at++;
        tp_hydra_quote(out, mark);
        if (*at) tp_buf_putc(out, ',');
    }
    tp_buf_puts(out, "]\n");
}

static void delete_key(tp_overrides *w, const char *key) {
    if (tp_yaml_peek(&w->yaml, key, "")) tp_buf_printf(w->out, "~%s\n", key);
}

static tp_status set_tokenizer(tp_overrides *w, const char *key, tp_error *err) {
    const tp_settings *settings = w->folder->tokenizer_settings;
    tp_buf *out = w->out;
    delete_key(w, key);
    tp_buf_printf(out, "+%s._target_=%s\n", key, tp_tokenizer_target(w->folder->tokenizer));
    tp_buf_printf(out, "+%s.punct=%s\n", key, settings->punct ? "true" : "false");
    tp_buf_printf(out, "+%s.apostrophe=%s\n", key, settings->apostrophe ? "true" : "false");
    tp_buf_printf(out, "+%s.pad_with_space=%s\n", key, settings->pad_with_space ? "true" : "false");
    if (settings->add_blank_at) {
        tp_buf_printf(out, "+%s.add_blank_at=", key);
        tp_hydra_quote(out, settings->add_blank_at);
        tp_buf_putc(out, '\n');
    }
    if (settings->punct_list) put_punct_list(out, key, settings->punct_list);
    cJSON *options;
    TP_TRY(tp_settings_tokenizer_options(settings, &options, err));
    for (const cJSON *option = options->child; option; option = option->next) {
        tp_buf_printf(out, "+%s.%s=", key, option->string);
        put_value(out, option);
        tp_buf_putc(out, '\n');
    }
    cJSON_Delete(options);
    return TP_OK;
}

/* Without a language, the text is taken to be in the tokenizer's. */
static bool suits_text(tp_overrides *w, const char *normalizer) {
    const tp_nemo_folder *folder = w->folder;
    tp_language own = tp_language_of(tp_yaml_text(&w->yaml, normalizer, "lang"));
    if (!own.code[0] || folder->language.code[0]) return !own.code[0] || tp_language_is(folder->language, own.code);
    if (!folder->tokenizer) return true;
    const char *used = tp_tokenizer_class(folder->tokenizer), *usual = tp_language_tokenizer(own);
    if (strcmp(used, tp_yaml_class(&w->yaml, tp_yaml_key(&w->yaml, w->sections.model, "text_tokenizer"))) == 0)
        return true;
    const char *options = folder->tokenizer_settings->tokenizer_options;
    if (strcmp(used, "IPATokenizer") == 0 && !(options && strstr(options, "locale"))) used = "English";
    return usual && strncmp(used, usual, strlen(usual) - strlen("CharsTokenizer")) == 0;
}

/* Training does not use it, as every entry has its normalized_text, but the saved model reads numbers by it. */
static void set_normalizer(tp_overrides *w) {
    const char *key = tp_yaml_key(&w->yaml, w->sections.model, "text_normalizer");
    const char *archive = w->is_usual ? NULL : w->folder->settings->command->archive;
    const tp_node *whitelist = tp_yaml_peek(&w->yaml, key, "whitelist");
    if (!suits_text(w, key)) {
        delete_key(w, key);
        delete_key(w, tp_yaml_key(&w->yaml, w->sections.model, "text_normalizer_call_kwargs"));
    } else if (archive && whitelist && tp_starts_with(whitelist->text, archive)) {
        tp_override_set_path(w, key, "whitelist",
                             tp_strings_add(&w->yaml.strings, TP_UNPACKED_FOLDER "/%s", tp_path_name(whitelist->text)));
    }
}

/* Its path is made absolute, as the training runs in NeMo's folder. */
static tp_status set_checkpoint(tp_overrides *w, tp_error *err) {
    const char *path = tp_nemo_base_checkpoint(&w->yaml);
    if (!path) return TP_OK;
    tp_buf real = {0};
    tp_status status = tp_path_real(path, &real, err);
    tp_buf_puts(w->out, "++" TP_INIT_KEY "=");
    tp_hydra_quote(w->out, status == TP_OK ? real.data : path);
    tp_buf_putc(w->out, '\n');
    tp_buf_free(&real);
    return tp_is_missing(path) ? TP_OK : status; /* which the check of the checkpoint reports */
}

/* With fewer clips than a batch, drop_last would leave nothing to train on. */
static void keep_only_batch(tp_overrides *w) {
    const char *loader = tp_yaml_key(&w->yaml, w->sections.model, TP_TRAIN_LOADER_KEY);
    if (tp_yaml_truth(&w->yaml, loader, "drop_last", false) &&
        w->folder->n_training_clips < tp_yaml_int(&w->yaml, loader, "batch_size", 1))
        tp_override_set_word(w, loader, "drop_last", "false");
}

static tp_status open_config(tp_overrides *w, tp_error *err) {
    const tp_hydra_command *command = w->folder->settings->command;
    if (command) {
        tp_yaml_open(&w->yaml, command);
        w->sections = tp_nemo_sections_of(&w->yaml);
        TP_TRY(tp_yaml_status(&w->yaml, err));
        if (w->sections.model) tp_override_repeat(command, w->out);
        if (w->sections.model) return TP_OK;
        tp_yaml_close(&w->yaml);
    }
    w->is_usual = true;
    w->yaml = (tp_yaml){.path = "NeMo's usual configuration"};
    const char *keys = w->folder->is_for_featurizers ? tp_usual_feature_keys : usual_keys;
    if (w->folder->is_for_vocoder) keys = tp_usual_vocoder_keys;
    TP_TRY(tp_config_parse(w->yaml.path, keys, strlen(keys), &w->yaml.config, err));
    w->sections = tp_nemo_sections_of(&w->yaml);
    return tp_yaml_status(&w->yaml, err);
}

static tp_status write_for_vocoder(tp_overrides *w, const tp_names *validation, tp_error *err) {
    set_manifests(w, w->sections.train, w->folder->train_manifests);
    if (w->sections.validation) set_manifests(w, w->sections.validation, validation);
    set_mel(w, tp_yaml_key(&w->yaml, w->sections.model, "preprocessor"), "n_window_size", "n_window_stride", "nfilt");
    tp_override_vocoder(w);
    TP_TRY(set_checkpoint(w, err));
    TP_TRY(tp_yaml_status(&w->yaml, err));
    return tp_buf_status(w->out, err);
}

static tp_status write_all(tp_overrides *w, tp_error *err) {
    TP_TRY(open_config(w, err));
    if (!w->is_usual) tp_nemo_put_current_targets(&w->yaml, &w->sections, w->out);
    const tp_nemo_folder *folder = w->folder;
    const tp_names *validation =
        folder->validation_manifests->count ? folder->validation_manifests : folder->train_manifests;
    keep_only_batch(w);
    if (folder->is_for_vocoder) return write_for_vocoder(w, validation, err);
    bool is_cached = w->sections.dataset_class == TP_DATASET_CACHED;
    void (*set)(tp_overrides *, const char *, const tp_names *) = is_cached ? set_dataset : tp_override_feature_dataset;
    const char *logged = tp_yaml_key(&w->yaml, w->sections.model, "log_config.dataset");
    set(w, w->sections.train, folder->train_manifests);
    if (w->sections.validation) set(w, w->sections.validation, validation);
    if (!is_cached && tp_yaml_peek(&w->yaml, logged, "")) set(w, logged, validation);
    set_model(w, w->sections.model);
    set_normalizer(w);
    TP_TRY(set_checkpoint(w, err));
    if (folder->tokenizer) TP_TRY(set_tokenizer(w, tp_yaml_key(&w->yaml, w->sections.model, "text_tokenizer"), err));
    TP_TRY(tp_yaml_status(&w->yaml, err));
    return tp_buf_status(w->out, err);
}

tp_status tp_nemo_args(const tp_nemo_folder *folder, tp_buf *out, tp_error *err) {
    tp_overrides w = {.folder = folder, .out = out};
    tp_status status = write_all(&w, err);
    tp_yaml_close(&w.yaml);
    tp_strings_free(&w.keys);
    tp_strings_free(&w.values);
    tp_buf_free(&w.value);
    return status;
}
