#include "trainers/nemo/yaml.h"

#include "base/file.h"
#include "base/path.h"
#include "base/words.h"
#include "trainers/nemo/names.h"
#include "trainers/nemo/targets.h"
#include "trainers/nemo/vocoder_config.h"

#include <math.h>
#include <string.h>

enum { MAX_OPTION_DEPTH = 4 };

#define MIN_TRIM_REFERENCE 1e-5 /* librosa's floor */

static tp_dataset_class class_of(tp_yaml *yaml, const char *section) {
    const char *name = tp_yaml_class(yaml, section);
    if (strcmp(name, "TTSDataset") == 0 || strcmp(name, "MixerTTSXDataset") == 0) return TP_DATASET_CACHED;
    if (tp_is_vocoder_dataset(yaml, section)) return TP_DATASET_VOCODER;
    return strcmp(name, "TextToSpeechDataset") == 0 ? TP_DATASET_FEATURES : TP_DATASET_NONE;
}

tp_nemo_sections tp_nemo_sections_of(tp_yaml *yaml) {
    static const char *const models[] = {"model", "", "cfg"}; /* a training file, model_config.yaml, hparams.yaml */
    for (size_t i = 0; i < TP_COUNT(models); i++) {
        const char *train = tp_yaml_key(yaml, models[i], "train_ds.dataset");
        const char *validation = tp_yaml_key(yaml, models[i], "validation_ds.dataset");
        if (class_of(yaml, train) == TP_DATASET_NONE) continue;
        bool has_validation = class_of(yaml, validation) == class_of(yaml, train);
        return (tp_nemo_sections){models[i], train, has_validation ? validation : NULL,
                                  class_of(yaml, train) == TP_DATASET_VOCODER ? NULL : models[i],
                                  class_of(yaml, train)};
    }
    tp_dataset_class lone = class_of(yaml, "dataset");
    return lone && lone != TP_DATASET_VOCODER
               ? (tp_nemo_sections){.train = "dataset", .text = "dataset", .dataset_class = lone}
               : (tp_nemo_sections){0};
}

bool tp_nemo_is_fastpitch(tp_yaml *yaml, const tp_nemo_sections *sections) {
    return sections->model && tp_yaml_peek(yaml, sections->model, "input_fft");
}

bool tp_nemo_has_normalizer(tp_yaml *yaml, const tp_nemo_sections *sections) {
    return sections->dataset_class == TP_DATASET_CACHED && tp_yaml_peek(yaml, sections->text, "text_normalizer");
}

bool tp_nemo_has_trim_function(tp_yaml *yaml, const char *dataset) {
    const tp_node *reference = tp_yaml_peek(yaml, dataset, "trim_ref");
    return reference && reference->kind == TP_NODE_MAP;
}

bool tp_nemo_picks_reference_by_speaker(tp_yaml *yaml, const char *dataset) {
    bool has_reference = false;
    for (size_t i = 0; i < tp_yaml_count(yaml, dataset, "sup_data_types"); i++) {
        const char *name = tp_yaml_text(yaml, tp_yaml_item(yaml, dataset, "sup_data_types", i), "");
        has_reference |= name && strcmp(name, "reference_audio") == 0;
    }
    const char *way = has_reference ? tp_yaml_text(yaml, dataset, "reference_audio_type") : NULL;
    return has_reference && (!way || strcmp(way, "same-speaker") == 0);
}

int tp_nemo_speaker_rows(tp_yaml *yaml, const char *model) {
    bool has_encoder = tp_yaml_peek(yaml, model, "speaker_encoder") != NULL;
    const char *name = has_encoder ? "speaker_encoder.lookup_module.n_speakers" : "n_speakers";
    int rows = tp_yaml_is_unset(yaml, model, name) ? 0 : tp_yaml_int(yaml, model, name, 0);
    return has_encoder || rows > 1 ? rows : 0;
}

const char *tp_nemo_base_checkpoint(tp_yaml *yaml) {
    const tp_node *node = tp_yaml_peek(yaml, "", TP_INIT_KEY);
    return node && node->kind == TP_NODE_STRING ? node->text : NULL;
}

int tp_nemo_kept_speaker_rows(tp_yaml *yaml, const char *model) {
    return tp_nemo_base_checkpoint(yaml) ? tp_nemo_speaker_rows(yaml, model) : 0;
}

bool tp_nemo_needs_speaker_ids(const tp_hydra_command *command) {
    if (!command) return false;
    tp_yaml yaml;
    tp_yaml_open(&yaml, command);
    tp_nemo_sections sections = tp_nemo_sections_of(&yaml);
    bool are_needed = sections.model && (tp_yaml_peek(&yaml, sections.model, "speaker_encoder.lookup_module") ||
                                         tp_nemo_picks_reference_by_speaker(&yaml, sections.train) ||
                                         tp_nemo_kept_speaker_rows(&yaml, sections.model) > 0);
    tp_yaml_close(&yaml); /* a fault in these keys is reported when nemo.args is written */
    return are_needed;
}

const char *tp_nemo_featurizer(tp_yaml *yaml, const char *section, const char *class_name) {
    for (size_t i = 0; i < tp_yaml_count(yaml, section, "featurizers"); i++) {
        const char *key = tp_yaml_item(yaml, section, "featurizers", i),
                   *inner = tp_yaml_key(yaml, key, "spec_featurizer");
        if (strcmp(tp_yaml_class(yaml, key), class_name) == 0) return key;
        if (strcmp(tp_yaml_class(yaml, inner), class_name) == 0) return inner;
    }
    return NULL;
}

typedef struct {
    const char *ours, *theirs; /* theirs is NULL when the name is the same */
    const char *fallback;      /* the class's default */
    bool keeps_null;           /* null does not mean the default */
} mapping;

#define C2_HZ "65.40639132514966"
#define C7_HZ "2093.004522404789"

static const mapping cached_dataset[] = {{"sample_rate", NULL, "22050"},
                                         {"n_fft", NULL, "1024"},
                                         {"win_length", NULL, "null"},
                                         {"hop_length", NULL, "null"},
                                         {"window", NULL, "hann"},
                                         {"n_mels", NULL, "80"},
                                         {"lowfreq", NULL, "0"},
                                         {"highfreq", NULL, "null"},
                                         {"pitch_fmin", NULL, C2_HZ},
                                         {"pitch_fmax", NULL, C7_HZ},
                                         {"trim", NULL, "false"},
                                         {"trim_top_db", NULL, "60"},
                                         {"trim_frame_length", NULL, "2048"},
                                         {"trim_hop_length", NULL, "512"},
                                         {"min_duration", NULL, "null"},
                                         {"max_duration", NULL, "null"},
                                         {"ignore_file", NULL, "null"},
                                         {"use_beta_binomial_interpolator", NULL, "false"},
                                         {0}};
static const mapping feature_dataset[] = {{"min_duration", NULL, "null"}, {"max_duration", NULL, "null"}, {0}};
static const mapping vocoder_dataset[] = {{"trim", NULL, "false"}, {"ignore_file", NULL, "null"}, {0}};
static const mapping filterbank[] = {{"sample_rate", NULL, "16000"},
                                     {"n_fft", NULL, "512"},
                                     {"win_length", "n_window_size", "320"},
                                     {"hop_length", "n_window_stride", "160"},
                                     {"window", NULL, "hann"},
                                     {"n_mels", "nfilt", "64"},
                                     {"lowfreq", NULL, "0"},
                                     {"highfreq", NULL, "null"},
                                     {0}};
static const mapping featurizer_grid[] = {{"sample_rate", NULL, "22050"},
                                          {"n_fft", "win_length", "1024"},
                                          {"win_length", NULL, "1024"},
                                          {"hop_length", NULL, "256"},
                                          {0}};
static const mapping mel_featurizer[] = {
    {"n_mels", "mel_dim", "80"}, {"lowfreq", NULL, "0"}, {"highfreq", NULL, "8000", true}, {0}};
static const mapping pitch_featurizer[] = {{"pitch_fmin", NULL, C2_HZ}, {"pitch_fmax", NULL, C7_HZ}, {0}};

static const char *as_typed(tp_yaml *yaml, const char *section, const char *name) {
    const char *text = tp_yaml_text(yaml, section, name);
    const tp_node *node = text ? tp_yaml_peek(yaml, section, name) : NULL;
    if (!node) return NULL;
    if (node->kind == TP_NODE_BOOL) return node->truth ? "true" : "false";
    return node->kind == TP_NODE_STRING ? text : tp_strings_add(&yaml->strings, "%.17g", node->number);
}

static tp_status read_mapped(tp_yaml *yaml, const char *section, const mapping *table, tp_settings *settings,
                             tp_error *err) {
    for (const mapping *m = table; m->ours && section; m++) {
        const char *name = m->theirs ? m->theirs : m->ours, *value = as_typed(yaml, section, name);
        if (!value) value = m->keeps_null && tp_yaml_has_key(yaml, section, name) ? "null" : m->fallback;
        TP_TRY(tp_yaml_status(yaml, err));
        tp_status status = tp_settings_set(settings, m->ours, value, err);
        if (status == TP_ERR_USAGE) tp_error_prefix(err, "%s: %s", yaml->path, tp_yaml_origin(yaml, section, name));
        if (status == TP_ERR_USAGE && yaml->is_lenient) {
            tp_strings_add(&yaml->bad_values, "%s", err->message);
            TP_TRY(tp_strings_status(&yaml->bad_values, err));
            status = tp_settings_set(settings, m->ours, m->fallback, err);
        }
        TP_TRY(status);
    }
    return TP_OK;
}

static tp_status read_cached_signal(tp_yaml *yaml, const char *section, tp_settings *settings, tp_error *err) {
    static const mapping reference[] = {{"trim_ref", NULL, "null"}, {0}};
    TP_TRY(read_mapped(yaml, section, cached_dataset, settings, err));
    if (!settings->trim || tp_nemo_has_trim_function(yaml, section)) return TP_OK;
    TP_TRY(read_mapped(yaml, section, reference, settings, err));
    if (tp_yaml_peek(yaml, section, "trim_ref")) /* our 0 is null, and NeMo's is not */
        settings->trim_spec.reference = fmax(settings->trim_spec.reference, MIN_TRIM_REFERENCE);
    return TP_OK;
}

static tp_status read_vocoder_signal(tp_yaml *yaml, const char *section, tp_settings *settings, tp_error *err) {
    const char *model = tp_nemo_sections_of(yaml).model;
    TP_TRY(read_mapped(yaml, model ? tp_yaml_key(yaml, model, "preprocessor") : NULL, filterbank, settings, err));
    TP_TRY(read_mapped(yaml, section, feature_dataset, settings, err));
    return read_mapped(yaml, section, vocoder_dataset, settings, err);
}

tp_status tp_nemo_read_signal(tp_yaml *yaml, const char *section, tp_dataset_class dataset_class, tp_settings *settings,
                              tp_error *err) {
    if (dataset_class == TP_DATASET_CACHED) return read_cached_signal(yaml, section, settings, err);
    if (dataset_class == TP_DATASET_VOCODER) return read_vocoder_signal(yaml, section, settings, err);
    const char *mel = tp_nemo_featurizer(yaml, section, "MelSpectrogramFeaturizer");
    const char *pitch = tp_nemo_featurizer(yaml, section, "PitchFeaturizer");
    if (dataset_class == TP_DATASET_FEATURES) TP_TRY(read_mapped(yaml, section, feature_dataset, settings, err));
    TP_TRY(read_mapped(yaml, pitch ? pitch : mel, featurizer_grid, settings, err));
    TP_TRY(read_mapped(yaml, mel, mel_featurizer, settings, err));
    return read_mapped(yaml, pitch, pitch_featurizer, settings, err);
}

tp_status tp_nemo_read_featurizer(tp_yaml *yaml, const char *key, tp_settings *settings, tp_error *err) {
    bool is_pitch = strcmp(tp_yaml_class(yaml, key), "PitchFeaturizer") == 0;
    TP_TRY(read_mapped(yaml, key, featurizer_grid, settings, err));
    return read_mapped(yaml, key, is_pitch ? pitch_featurizer : mel_featurizer, settings, err);
}

/* NeMo's files name dictionaries from the root of its checkout, which is some folder above the YAML file. */
static const char *find_resource(tp_yaml *yaml, const char *path) {
    tp_buf folder = {0}, candidate = {0};
    tp_stamp stamp;
    tp_error ignored; /* whatever is not found is reported when it is opened */
    bool is_found = tp_file_stamp(path, &stamp) && tp_path_real(path, &candidate, &ignored) == TP_OK;
    if (!is_found && tp_path_real(yaml->path, &folder, &ignored) == TP_OK)
        for (char *slash; !is_found && (slash = strrchr(folder.data, '/')) && slash != folder.data;) {
            *slash = '\0';
            is_found =
                tp_path_join(folder.data, path, &candidate, &ignored) == TP_OK && tp_file_stamp(candidate.data, &stamp);
        }
    if (is_found) path = tp_strings_add(&yaml->strings, "%s", candidate.data);
    tp_buf_free(&folder);
    tp_buf_free(&candidate);
    return path;
}

static bool is_one_of(const char *name, const char *const *names) {
    while (*names && strcmp(name, *names) != 0) names++;
    return *names != NULL;
}

/* Our setting is a string of one or more marks. Any other list stays among the tokenizer's options. */
static bool is_string_of_marks(tp_yaml *yaml, const char *tokenizer) {
    const tp_node *list = tp_yaml_peek(yaml, tokenizer, TP_PUNCT_LIST);
    if (!list || list->kind == TP_NODE_STRING) return !list || list->text[0];
    for (size_t i = 0; i < list->count; i++) {
        const tp_node *mark = tp_yaml_peek(yaml, tp_yaml_item(yaml, tokenizer, TP_PUNCT_LIST, i), "");
        if (!mark || mark->kind != TP_NODE_STRING || !tp_is_one_mark(mark->text)) return false;
    }
    return list->kind == TP_NODE_LIST && list->count > 0;
}

static bool is_own_setting(tp_yaml *yaml, const char *tokenizer, const char *name) {
    static const char *const always[] = {"_target_", "punct", "apostrophe", "pad_with_space", "add_blank_at", NULL};
    return is_one_of(name, always) || (strcmp(name, TP_PUNCT_LIST) == 0 && is_string_of_marks(yaml, tokenizer));
}

static void put_option(tp_yaml *yaml, const char *key, const char *name, tp_json *json) {
    static const char *const resources[] = {"phoneme_dict", "heteronyms", "mapping_file", NULL};
    const tp_node *node = json->depth < MAX_OPTION_DEPTH ? tp_yaml_peek(yaml, key, "") : NULL;
    if (!node) {
        tp_json_string(json, name, NULL);
    } else if (node->kind == TP_NODE_MAP || node->kind == TP_NODE_LIST) {
        bool is_map = node->kind == TP_NODE_MAP;
        tp_json_open(json, name, is_map ? '{' : '[');
        for (size_t i = 0; i < node->count; i++) {
            const char *member = tp_node_child(node, i)->key;
            if (!(is_map && json->depth == 1 && is_own_setting(yaml, key, member)))
                put_option(yaml, tp_yaml_item(yaml, key, "", i), member, json);
        }
        tp_json_close(json, is_map ? '}' : ']');
    } else if (node->kind == TP_NODE_BOOL) {
        tp_json_bool(json, name, node->truth);
    } else if (node->kind == TP_NODE_INT || node->kind == TP_NODE_FLOAT) {
        tp_json_double(json, name, node->number);
    } else if (node->kind == TP_NODE_MISSING) {
        tp_json_string(json, name, TP_UNSET_OPTION);
    } else if (name && strcmp(name, "_target_") == 0 && tp_target_facts_of(node->text).current) {
        tp_json_string(json, name, tp_target_facts_of(node->text).current); /* nemo.args repeats it */
    } else {
        tp_json_string(json, name, name && is_one_of(name, resources) ? find_resource(yaml, node->text) : node->text);
    }
}

static tp_status read_tokenizer(tp_yaml *yaml, const char *section, tp_buf *text, tp_settings *settings,
                                tp_error *err) {
    const char *key = tp_yaml_key(yaml, section, "text_tokenizer"), *class_name = tp_yaml_class(yaml, key);
    TP_TRY(tp_settings_set(settings, "tokenizer", class_name, err));
    if (!class_name[0]) return TP_OK;
    tp_tokenizer_spec defaults = tp_tokenizer_defaults(class_name);
    const mapping shared[] = {{"punct", NULL, defaults.punct ? "true" : "false"},
                              {"apostrophe", NULL, defaults.apostrophe ? "true" : "false"},
                              {"pad_with_space", NULL, "false"},
                              {"add_blank_at", NULL, "null"},
                              {0}};
    TP_TRY(read_mapped(yaml, key, shared, settings, err));
    size_t n_marks = is_string_of_marks(yaml, key) ? tp_yaml_count(yaml, key, TP_PUNCT_LIST) : 0;
    for (size_t i = 0; i < n_marks; i++) {
        const char *mark = tp_yaml_text(yaml, tp_yaml_item(yaml, key, TP_PUNCT_LIST, i), "");
        tp_buf_puts(text, mark ? mark : "");
    }
    TP_TRY(tp_buf_status(text, err));
    TP_TRY(tp_settings_set(settings, TP_PUNCT_LIST, tp_buf_text(text), err));
    tp_buf_clear(text);
    put_option(yaml, key, NULL, &(tp_json){.out = text});
    TP_TRY(tp_buf_status(text, err));
    TP_TRY(tp_settings_set(settings, "tokenizer_options", text->data, err));
    settings->has_yaml_options = true;
    return TP_OK;
}

/* The usual features are stored in any case; the file can only ask for more. */
static void read_features(tp_yaml *yaml, const char *dataset, tp_settings *settings) {
    for (size_t i = 0; i < tp_yaml_count(yaml, dataset, "sup_data_types"); i++) {
        const char *name = tp_yaml_text(yaml, tp_yaml_item(yaml, dataset, "sup_data_types", i), "");
        if (name && strcmp(name, "voiced_mask") == 0) settings->features |= TP_BIT(TP_KIND_VOICED_MASK);
        if (name && strcmp(name, "p_voiced") == 0) settings->features |= TP_BIT(TP_KIND_P_VOICED);
    }
}

/* The layout that the file's dataset reads or its featurizers write, or NULL. */
static const tp_layout *layout_of(tp_yaml *yaml, const tp_settings *settings) {
    tp_dataset_class dataset_class = tp_nemo_sections_of(yaml).dataset_class;
    if (dataset_class == TP_DATASET_CACHED) return tp_settings_find_layout(settings, TP_NEMO_LAYOUT);
    if (dataset_class == TP_DATASET_VOCODER) return tp_settings_find_layout(settings, TP_NEMO_VOCODER_LAYOUT);
    bool has_featurizers = dataset_class == TP_DATASET_FEATURES || tp_yaml_peek(yaml, "", "featurizers");
    return has_featurizers ? tp_settings_find_layout(settings, TP_NEMO_FEATURES_LAYOUT) : NULL;
}

tp_status tp_nemo_read_settings(tp_hydra_command *command, tp_settings *settings, tp_error *err) {
    tp_yaml yaml;
    tp_buf text = {0};
    tp_yaml_open(&yaml, command);
    yaml.is_lenient = true;
    settings->command = command;
    tp_nemo_sections sections = tp_nemo_sections_of(&yaml);
    tp_status status =
        tp_nemo_read_signal(&yaml, sections.train ? sections.train : "", sections.dataset_class, settings, err);
    if (status == TP_OK && sections.text) status = read_tokenizer(&yaml, sections.text, &text, settings, err);
    const tp_layout *layout = layout_of(&yaml, settings);
    if (layout) settings->layout = layout;
    if (sections.dataset_class == TP_DATASET_CACHED) read_features(&yaml, sections.train, settings);
    if (status == TP_OK && sections.dataset_class == TP_DATASET_VOCODER)
        status = tp_vocoder_finish_settings(&yaml, sections.train, settings, err);
    if (status == TP_OK) status = tp_yaml_status(&yaml, err);
    if (yaml.bad_values.count > 0)
        tp_error_set(&command->bad_value, TP_ERR_USAGE, "bad_setting", "%s", yaml.bad_values.items[0]);
    tp_buf_free(&text);
    tp_yaml_close(&yaml);
    return status;
}

tp_status tp_nemo_check_whole(const tp_hydra_command *command, tp_error *err) {
    const char *unread = tp_config_unread_default(command->config);
    if (!unread) return TP_OK;
    return tp_fail(
        err, TP_ERR_USAGE, "unsupported_config",
        "%s: it has no dataset, and its defaults list names %s, which is missing; give the file where it lies in "
        "NeMo's checkout, or copy the folders beside it too",
        command->path, unread);
}

tp_status tp_nemo_check_buildable(const tp_settings *settings, tp_error *err) {
    const tp_error *idle = &settings->command->idle_override;
    if (idle->status != TP_OK) return tp_fail(err, TP_ERR_USAGE, idle->code, "%s", idle->message);
    tp_yaml yaml;
    tp_yaml_open(&yaml, settings->command);
    const tp_layout *layout = layout_of(&yaml, settings);
    const char *train = tp_nemo_sections_of(&yaml).train;
    bool has_trim_function = train && tp_nemo_has_trim_function(&yaml, train);
    tp_status status = tp_yaml_status(&yaml, err);
    tp_yaml_close(&yaml);
    TP_TRY(status);
    if (settings->trim && has_trim_function && !tp_settings_is_given(settings, "trim_ref"))
        return tp_fail(err, TP_ERR_USAGE, "unsupported_config",
                       "%s: trim_ref is a Python function, which ttsprep cannot call; add --set trim_ref=NUMBER, or "
                       "--set trim_ref=null to count from the loudest frame",
                       settings->command->path);
    if (layout == settings->layout) return TP_OK;
    if (!layout) TP_TRY(tp_nemo_check_whole(settings->command, err));
    if (layout)
        return tp_fail(err, TP_ERR_USAGE, "unsupported_config",
                       "%s: its dataset does not read layout=%s; leave that setting out", settings->command->path,
                       settings->layout->name);
    return tp_fail(err, TP_ERR_USAGE, "unsupported_config",
                   "%s: it describes no TTS dataset or featurizers, so no setting comes from it; use a FastPitch, "
                   "HiFi-GAN, ds_conf or feature file",
                   settings->command->path);
}
