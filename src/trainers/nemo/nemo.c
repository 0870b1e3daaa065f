#include "trainers/nemo/nemo.h"

#include "config/config_file.h"
#include "trainers/nemo/checkpoint.h"
#include "trainers/nemo/command.h"
#include "trainers/nemo/index.h"
#include "trainers/nemo/launch.h"
#include "trainers/nemo/names.h"
#include "trainers/nemo/reader.h"
#include "trainers/nemo/recipes.h"
#include "trainers/nemo/yaml.h"
#include "trainers/nemo/yaml_warnings.h"

#include <string.h>

static tp_status read_yaml(const char *path, const char *const *overrides, size_t n_overrides,
                           tp_hydra_command *command, tp_settings *settings, tp_error *err) {
    TP_TRY(tp_nemo_command_read(path, overrides, n_overrides, command, err));
    return settings ? tp_nemo_command_settings(command, overrides, n_overrides, settings, err) : TP_OK;
}

static bool reads(const char *path) {
    return tp_config_is_yaml(path) || tp_is_checkpoint_path(path);
}

const tp_yaml_settings tp_nemo_yaml_settings = {reads, read_yaml, tp_nemo_check_buildable,
                                                "a .yaml file, or a whole checkpoint, whose name must end in .nemo"};

static tp_status check_featurizer_settings(const tp_settings *settings, tp_error *err) {
    tp_grid grid = tp_settings_grid(settings);
    if (grid.win_samples == grid.n_fft && settings->window == TP_WINDOW_HANN) return TP_OK;
    return tp_fail(err, TP_ERR_USAGE, "bad_setting",
                   "with layout=nemo_features the window is Hann and as long as the FFT, as in NeMo's featurizers; "
                   "set n_fft=%d window=hann",
                   grid.win_samples);
}

static void advise(const tp_settings *settings, tp_buf *lines) {
    if (!(settings->features & TP_BIT(TP_KIND_PITCH)))
        tp_buf_puts(lines,
                    "FastPitch needs pitch, which is not among the features; add it if that is what you will train\n");
}

static tp_status find_if_training_file(const tp_hydra_command *command, bool *is_training_file, tp_error *err) {
    tp_yaml yaml;
    tp_yaml_open(&yaml, command);
    *is_training_file = tp_nemo_sections_of(&yaml).model != NULL;
    tp_status status = tp_yaml_status(&yaml, err);
    tp_yaml_close(&yaml);
    return status;
}

/* It is the YAML file's, or else one that nemo.args must choose. */
static tp_status find_tokenizer(const tp_settings *settings, tp_settings *own, tp_error *err) {
    bool is_training_file = false;
    if (settings->command) TP_TRY(find_if_training_file(settings->command, &is_training_file, err));
    if (!is_training_file) return TP_OK;
    tp_hydra_command copy = *settings->command;
    tp_status status = tp_nemo_read_settings(&copy, own, err);
    own->command = settings->command;
    return status;
}

bool tp_nemo_starts_from_checkpoint(const tp_settings *settings) {
    if (!settings->command) return false;
    tp_yaml yaml;
    tp_yaml_open(&yaml, settings->command);
    bool has_checkpoint = tp_nemo_base_checkpoint(&yaml) != NULL;
    tp_yaml_close(&yaml);
    return has_checkpoint;
}

static bool command_needs_speaker_ids(const tp_settings *settings) {
    return tp_nemo_needs_speaker_ids(settings->command);
}

/* TextToSpeechDataset looks statistics up by speaker. */
static bool always_needs_speaker_ids(const tp_settings *settings) {
    (void)settings;
    return true;
}

/* FastPitch takes a batch's pitch as already averaged if it is as long as the batch's tokens. */
static tp_status take_tokens(const tp_corpus *corpus, tp_utterance *u, tp_error *err) {
    (void)corpus;
    if ((int64_t)u->n_text_tokens < u->n_frames) return TP_OK;
    return tp_fail(err, TP_ERR_DATA, "tokens_equal_frames",
                   "%s: it has as many tokens as frames, which can make FastPitch skip averaging pitch; check that the "
                   "transcript belongs to this clip, or lower hop_length",
                   u->entry.audio_filepath);
}

tp_status tp_nemo_warn_of_place(const char *dir, tp_findings *findings, tp_error *err) {
    if (!strstr(dir, "${")) return TP_OK;
    return tp_findings_note(
        findings, TP_WARNING, "output_path", (tp_place){0}, err,
        "NeMo takes the \"${\" in %s for an interpolation, however it is quoted; use another folder to "
        "train with NeMo",
        dir);
}

static const char *remark_on_unused_durations(const tp_corpus *corpus) {
    return corpus->has_durations ? "; NeMo will not use them, as it tokenizes the text and learns its own"
                                 : "; FastPitch learns its own";
}

static const char *remark_on_durations(const tp_corpus *corpus) {
    return tp_nemo_can_use_durations(corpus) ? ", one per NeMo token (" TP_DURATIONS_PT
                                               "); NeMo's FastPitch learns its own"
                                             : remark_on_unused_durations(corpus);
}

#define FOR_BOTH_DATASETS                                                                                              \
    .take_tokens = take_tokens, .placed_files = {{TP_NEMO_ARGS, tp_hydra_quote}}, .warn = tp_yaml_warn,                \
    .warn_of_place = tp_nemo_warn_of_place, .without_validation = "so the training data will serve as one",            \
    .yaml = &tp_nemo_yaml_settings, .check_corpus = tp_nemo_check_checkpoint, .put_command = tp_nemo_put_command,      \
    .reader = &tp_nemo_reader

const tp_trainer tp_nemo = {
    .layout = {TP_NEMO_LAYOUT, .recipe = TP_NEMO_CACHED_RECIPE, .advise = advise},
    .scheme = {.parent = TP_SUP_DATA_FOLDER,
               .tensors = {[TP_KIND_LOG_MEL] = {NULL, TP_STORED_WITH_UNIT_AXIS}},
               .own_names = {TP_DURATIONS_PT, TP_NEMO_ARGS, TP_FINETUNE_YAML, TP_UNPACKED_FOLDER}},
    .rules = {.find_tokenizer = find_tokenizer,
              .starts_from_checkpoint = tp_nemo_starts_from_checkpoint,
              .needs_speaker_ids = command_needs_speaker_ids},
    .write_index = tp_nemo_write_cached_index,
    .remark_on_durations = remark_on_durations,
    FOR_BOTH_DATASETS,
};

const tp_trainer tp_nemo_features = {
    .layout = {TP_NEMO_FEATURES_LAYOUT, NULL, TP_NEMO_FEATURIZER_RECIPE, check_featurizer_settings, advise},
    .scheme = {.parent = TP_FEATURES_FOLDER,
               .is_npy = true,
               .tensors = {[TP_KIND_LOG_MEL] = {"mel_spec"}, [TP_KIND_VOICED_MASK] = {NULL, TP_STORED_AS_BOOL}},
               .own_names = {TP_FEATURE_STATS_JSON, TP_NEMO_ARGS, TP_FINETUNE_YAML, TP_UNPACKED_FOLDER}},
    .rules = {.find_tokenizer = find_tokenizer,
              .starts_from_checkpoint = tp_nemo_starts_from_checkpoint,
              .needs_speaker_ids = always_needs_speaker_ids,
              .knows_speakers_by_name = true,
              .with_pitch = TP_BIT(TP_KIND_VOICED_MASK)},
    .sums_voiced_energy = true,
    .write_index = tp_nemo_write_feature_index,
    .remark_on_durations = remark_on_unused_durations,
    FOR_BOTH_DATASETS,
};
