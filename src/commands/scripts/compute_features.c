/* compute_features.py: the .npy files that TextToSpeechDataset loads. */
#include "commands/scripts/feature_files.h"
#include "commands/scripts/featurizers.h"

#include <string.h>

enum { CONFIG, MANIFEST, AUDIO_DIR, FEATURE_DIR, DEDUPE, OVERWRITE, WORKERS };

static const tp_flag flags[] = {
    {"feature_config_path", TP_FLAG_PATH, "the YAML file with the featurizers", TP_REQUIRED},
    {"manifest_path", TP_FLAG_PATH, "the manifest", TP_REQUIRED},
    {"audio_dir", TP_FLAG_PATH, "the folder that its audio paths start from", TP_REQUIRED},
    {"feature_dir", TP_FLAG_PATH, "where the features go", TP_REQUIRED},
    {"dedupe_files", TP_FLAG_SWITCH, "has no effect: each audio file is done once in any case"},
    {"overwrite", TP_FLAG_SWITCH, "replace existing files; without it they stay, and are checked"},
    TP_WORKERS_FLAG,
    {0}};

static tp_status check_mel_options(tp_yaml *yaml, const char *key, tp_error *err) {
    const char *guard = tp_yaml_text(yaml, key, "log_zero_guard_type");
    const char *option = !tp_yaml_truth(yaml, key, "log", true)                      ? "log"
                         : guard && strcmp(guard, "add") != 0                        ? "log_zero_guard_type"
                         : tp_yaml_number(yaml, key, "log_zero_guard_value", 1) != 1 ? "log_zero_guard_value"
                         : tp_yaml_peek(yaml, key, "mel_norm")                       ? "mel_norm"
                                                                                     : NULL;
    if (!option) return TP_OK;
    return tp_fail(err, TP_ERR_USAGE, "unsupported_config",
                   "%s: %s is supported only at its default; remove it, or use NeMo's own script", yaml->path,
                   tp_yaml_origin(yaml, key, option));
}

static tp_status check_featurizers(tp_verify *corpus, const tp_featurizers *featurizers, tp_error *err) {
    const tp_grid *first = &featurizers->specs[0].mel.grid;
    for (size_t i = 0; i < featurizers->n_specs; i++) {
        const tp_grid *own = &featurizers->specs[i].mel.grid;
        TP_TRY(check_mel_options(&tp_training_of(corpus)->yaml, featurizers->sections[i], err));
        if ((int64_t)own->rate_hz * first->hop_samples != (int64_t)first->rate_hz * own->hop_samples)
            TP_TRY(tp_verify_find(corpus, TP_WARNING, "settings_disagree", (tp_place){0}, NULL,
                                  "give them one sample_rate and hop_length, if one model is to read both", err,
                                  "%s and %s give different numbers of frames", featurizers->sections[0],
                                  featurizers->sections[i]));
    }
    return TP_OK;
}

static tp_status compute(tp_script *script, tp_featurizers *featurizers, tp_error *err) {
    TP_TRY(tp_featurizers_read(script, tp_script_text(script, CONFIG), 1, featurizers, err));
    TP_TRY(check_featurizers(&script->corpus, featurizers, err));
    TP_TRY(tp_script_need_folder(tp_script_text(script, AUDIO_DIR), "audio", NULL, err));
    script->training->datasets->sources[0] = (tp_source){
        tp_script_text(script, MANIFEST), tp_script_text(script, AUDIO_DIR), tp_script_text(script, FEATURE_DIR)};
    tp_script_set_workers(script, tp_script_number(script, WORKERS));
    TP_TRY(tp_feature_files_write(script, featurizers->specs, featurizers->n_specs,
                                  tp_script_number(script, OVERWRITE) != 0, err));
    for (size_t i = 0; i < featurizers->keys.count; i++)
        tp_buf_printf(script->out, "Computing: %s\n", featurizers->keys.items[i]);
    return TP_OK;
}

static tp_status run(tp_script *script, tp_error *err) {
    tp_featurizers featurizers = {0};
    tp_status status = compute(script, &featurizers, err);
    tp_strings_free(&featurizers.keys);
    return status;
}

const tp_script_kind tp_compute_features = {
    "compute_features",
    "Writes the .npy files of pitch, voicing, energy and mel that TextToSpeechDataset loads.\n"
    "Overrides are Hydra's, such as hop_length=128, and a training file serves as the feature config.",
    flags, true, run};
