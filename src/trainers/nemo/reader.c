#include "trainers/nemo/reader.h"

#include "trainers/nemo/advice.h"
#include "trainers/nemo/checkpoint.h"
#include "trainers/nemo/command_checks.h"
#include "trainers/nemo/corpus_checks.h"
#include "trainers/nemo/entries.h"
#include "trainers/nemo/finetuning.h"
#include "trainers/nemo/folder.h"
#include "trainers/nemo/load.h"
#include "trainers/nemo/remedy.h"
#include "trainers/nemo/texts.h"
#include "trainers/nemo/vocoder_mel.h"

#include <string.h>

static tp_status describe_command(tp_verify *verify, tp_error *err) {
    const tp_settings *settings = verify->request->settings;
    TP_TRY(tp_training_read(settings->command, true, tp_training_of(verify), err));
    const char *base = tp_nemo_base_checkpoint(&tp_training_of(verify)->yaml);
    if (base && tp_is_checkpoint_path(base) && !tp_is_missing(base)) tp_reading_of(verify)->checkpoint = base;
    TP_TRY(tp_remedy_make(verify, err));
    tp_reading_of(verify)->language = tp_language_of(settings->language);
    return tp_command_open_tokenizer(verify, settings, err);
}

static tp_status read_index(tp_verify *verify, tp_error *err) {
    TP_TRY(verify->dir ? tp_verify_catch(verify, (tp_place){0}, tp_nemo_describe_folder(verify, err), err)
                       : describe_command(verify, err));
    TP_TRY(tp_entries_read(verify, err));
    return tp_texts_choose_tokenizer(verify, err);
}

static bool is_usual_featurizer(tp_yaml *yaml, const char *key) {
    const char *guard = tp_yaml_text(yaml, key, "log_zero_guard_type");
    return tp_yaml_truth(yaml, key, "log", true) && (!guard || strcmp(guard, "add") == 0) &&
           tp_yaml_number(yaml, key, "log_zero_guard_value", 1) == 1 && !tp_yaml_peek(yaml, key, "mel_norm");
}

/* The dataset's settings may name either layout, but its class decides the recipe. */
static tp_feature_spec features_of(const tp_scan *scan, tp_kind_set kinds, bool scales_peak) {
    const tp_dataset *dataset = tp_scan_dataset(scan);
    tp_layout layout = tp_nemo_trainer_for(scan->verify, dataset->dataset_class)->layout;
    tp_settings settings = dataset->signal;
    if (!scales_peak) layout.recipe.peak_level = 0;
    settings.layout = &layout;
    return tp_settings_features(&settings, kinds);
}

static tp_status plan_features(tp_scan *scan, tp_error *err) {
    tp_yaml *yaml = &tp_training_of(scan->verify)->yaml;
    const tp_dataset *dataset = tp_scan_dataset(scan);
    bool has_featurizers = dataset->dataset_class == TP_DATASET_FEATURES;
    const char *mel = has_featurizers && dataset->key && scan->spectrum.features && scan->verify->request->deep
                          ? tp_nemo_featurizer(yaml, dataset->key, "MelSpectrogramFeaturizer")
                          : NULL;
    scan->pitch = features_of(scan, scan->pitch.features, false); /* pYIN does not depend on the level */
    scan->pitch.pyin.grid.hop_samples = scan->set->grid.hop_samples;
    scan->spectrum = features_of(scan, scan->spectrum.features,
                                 mel ? tp_yaml_truth(yaml, mel, "volume_norm", true) : dataset->scales_peak);
    if (!has_featurizers) return TP_OK;
    scan->pitch.pyin.grid = dataset->made_with[TP_KIND_PITCH];
    scan->spectrum.mel.grid = dataset->made_with[TP_KIND_ENERGY];
    if (!mel || is_usual_featurizer(yaml, mel)) return TP_OK;
    scan->spectrum.features = 0;
    return tp_verify_unchecked(scan->verify, err,
                               "the content of energy: its featurizer has its own log or mel_norm settings");
}

static tp_status begin_scan(tp_scan *scan, tp_error *err) {
    const tp_dataset *dataset = tp_scan_dataset(scan);
    scan->estimates_absent_pitch = dataset->pitch_norm.is_on && !dataset->is_validation &&
                                   dataset->dataset_class == TP_DATASET_CACHED && !scan->verify->is_own;
    TP_TRY(tp_load_label_tables(scan, err));
    return plan_features(scan, err);
}

static tp_status load(const tp_scan *scan, tp_chain *audio, tp_loaded *loaded, tp_error *err) {
    TP_TRY(tp_load_audio(scan, audio, loaded, err));
    TP_TRY(tp_load_labels(scan, loaded, err));
    return loaded->from_entry.n_frames > 0 ? tp_load_files(scan, loaded, err) : TP_OK;
}

static tp_status check_checkpoints(tp_verify *verify, tp_error *err) {
    tp_nemo_reading *reading = tp_reading_of(verify);
    bool is_mended = reading->checkpoint && reading->training.sections.dataset_class == TP_DATASET_CACHED;
    tp_finetuning finetuning = {&reading->training.yaml, reading->tokenizer, is_mended ? verify->rebuild : NULL,
                                verify->request->settings->layouts, &verify->findings};
    TP_TRY(tp_finetuning_check(&finetuning, err));
    return finetuning.unchecked ? tp_verify_unchecked(verify, err, "%s", finetuning.unchecked) : TP_OK;
}

static tp_status check(tp_verify *verify, tp_error *err) {
    TP_TRY(tp_texts_check(verify, err));
    TP_TRY(tp_shared_manifests_check(verify, err));
    TP_TRY(tp_command_check(verify, err));
    if (!verify->dir) TP_TRY(check_checkpoints(verify, err));
    if (!verify->dir && tp_training_of(verify)->sections.model) TP_TRY(tp_batches_check(verify, &(size_t){0}, err));
    TP_TRY(tp_corpus_check(verify, err));
    TP_TRY(tp_statistics_check(verify, err));
    return tp_yaml_status(&tp_training_of(verify)->yaml, err);
}

static void free_state(void *state) {
    tp_nemo_reading *reading = state;
    tp_training_free(&reading->training);
    tp_tokenizer_destroy(reading->tokenizer);
    tp_buf_free(&reading->durations_bytes);
    tp_tensor_file_free(&reading->durations);
    tp_id_table_free(&reading->speakers);
}

const tp_reader tp_nemo_reader = {
    .name = "NeMo",
    .versions = &tp_nemo_versions,
    .state_bytes = sizeof(tp_nemo_reading),
    .read_index = read_index,
    .begin_scan = begin_scan,
    .locate = tp_nemo_locate,
    .load = load,
    .advise = tp_nemo_advise,
    .check = check,
    .explain = tp_nemo_explain,
    .compare_vocoder = tp_vocoder_compare_mel,
    .free_state = free_state,
};
