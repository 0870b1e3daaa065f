/* layout=nemo_vocoder, for VocoderDataset: audio and manifests, and nothing else. */
#include "trainers/nemo/index.h"
#include "trainers/nemo/launch.h"
#include "trainers/nemo/names.h"
#include "trainers/nemo/nemo.h"
#include "trainers/nemo/vocoder_config.h"
#include "trainers/nemo/vocoder_reader.h"
#include "trainers/nemo/yaml.h"

#include <math.h>

/* The default min_duration holds a segment of both of NeMo's files. */
static const tp_default defaults[] = {
    {"features", "[]"}, {"tokenizer", "null"}, {"durations", "none"}, {"min_duration", "0.375"}, {0}};

/* Each is left as it is without a YAML file. */
static tp_status read_training_set(const tp_settings *settings, int *segment_samples, bool *loads_mel, tp_error *err) {
    if (!settings->command) return TP_OK;
    tp_yaml yaml;
    tp_yaml_open(&yaml, settings->command);
    tp_nemo_sections sections = tp_nemo_sections_of(&yaml);
    if (sections.dataset_class == TP_DATASET_VOCODER) {
        *segment_samples = tp_yaml_int(&yaml, sections.train, "n_segments", 0);
        *loads_mel = tp_yaml_truth(&yaml, sections.train, "load_precomputed_mel", false);
    }
    tp_status status = tp_yaml_status(&yaml, err);
    tp_yaml_close(&yaml);
    return status;
}

/* Training stops at a batch in which every clip is shorter than a segment. */
static tp_status check_settings(const tp_settings *settings, tp_error *err) {
    if (!settings->command && !tp_usual_vocoder_yaml(settings))
        return tp_fail(
            err, TP_ERR_USAGE, "bad_setting",
            "NeMo's HiFi-GAN files have generators only for 80 mel bands and a hop of 256 or 512; use those, "
            "or give your own YAML file with -c");
    int segment_samples = tp_usual_segment_samples(settings);
    TP_TRY(read_training_set(settings, &segment_samples, &(bool){false}, err));
    double segment_s = (double)segment_samples / settings->rate_hz;
    if (settings->min_duration_s >= segment_s) return TP_OK;
    return tp_fail(
        err, TP_ERR_USAGE, "bad_setting",
        "min_duration=%g would keep training clips that are shorter than the vocoder's segment of %d samples; "
        "use %smin_duration=%g",
        settings->min_duration_s, segment_samples, tp_setting_prefix(settings), ceil(segment_s * 100) / 100);
}

static tp_status warn(const tp_corpus *corpus, tp_error *err) {
    bool loads_mel = false;
    TP_TRY(read_training_set(corpus->settings, &(int){0}, &loads_mel, err));
    if (!loads_mel) return TP_OK;
    return tp_findings_note(corpus->findings, TP_WARNING, "settings_advice", (tp_place){0}, err,
                            TP_NEMO_ARGS
                            " turns load_precomputed_mel off, as mels that were made before the build may not fit "
                            "its audio; to train on an acoustic model's mels, make them from the manifests in %s, and "
                            "check that command with `ttsprep verify -c`",
                            corpus->store->given_dir);
}

/* Any features that are asked for have the mel of HiFi-GAN's preprocessor. */
const tp_trainer tp_nemo_vocoder = {
    .layout = {TP_NEMO_VOCODER_LAYOUT,
               defaults,
               {.padding = TP_PADDING_HALF_OVERLAP, .log_floor = 1e-5F},
               check_settings},
    .scheme = {.parent = TP_SUP_DATA_FOLDER, .own_names = {TP_NEMO_ARGS, TP_FINETUNE_YAML}},
    .rules = {.reads_only_audio = true,
              .starts_from_checkpoint = tp_nemo_starts_from_checkpoint,
              .validation_min_duration_s = 0.1},
    .check_corpus = tp_nemo_check_checkpoint,
    .write_index = tp_nemo_write_command,
    .placed_files = {{TP_NEMO_ARGS, tp_hydra_quote}},
    .warn = warn,
    .warn_of_place = tp_nemo_warn_of_place,
    .put_command = tp_nemo_put_command,
    .without_validation = "so the training data will serve as one",
    .yaml = &tp_nemo_yaml_settings,
    .reader = &tp_vocoder_reader,
};
