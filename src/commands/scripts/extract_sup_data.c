/* extract_sup_data.py: fills TTSDataset's cache, and prints the pitch statistics. */
#include "base/path.h"
#include "commands/scripts/feature_files.h"
#include "trainers/nemo/command_checks.h"
#include "trainers/nemo/recipes.h"
#include "trainers/nemo/texts.h"

#include <string.h>

#define SCRIPTS_FOLDER "scripts/dataset_processing/tts"

enum { CONFIG_PATH, CONFIG_NAME, OVERWRITE };

static const tp_flag flags[] = {
    {"config-path", TP_FLAG_PATH, "the YAML file's folder, from the working directory", "ljspeech/ds_conf", "-cp"},
    {"config-name", TP_FLAG_TEXT, "its name, with or without .yaml", "ds_for_fastpitch_align", "-cn"},
    {"overwrite", TP_FLAG_SWITCH, "replace existing files; without it they stay, and are checked"},
    {0}};

/* Hydra looks beside the script, so a line that worked with it is followed there when the working directory fails. */
static tp_status find_config(const tp_script *script, tp_buf *path, tp_buf *script_folder, tp_error *err) {
    const char *folder = tp_script_text(script, CONFIG_PATH), *name = tp_script_text(script, CONFIG_NAME);
    const char *extension = strcmp(tp_path_extension(name), ".yaml") == 0 ? "" : ".yaml";
    TP_TRY(tp_path_folder(script->request->name, script_folder, err));
    const char *roots[] = {"", script_folder->data, SCRIPTS_FOLDER};
    for (size_t i = 0; i < TP_COUNT(roots); i++) {
        tp_stamp stamp;
        TP_TRY(tp_path_join(roots[i], folder, path, err));
        tp_buf_printf(path, "/%s%s", name, extension);
        TP_TRY(tp_buf_status(path, err));
        if (tp_file_stamp(path->data, &stamp)) return TP_OK;
    }
    bool is_default = script->flags.values[CONFIG_PATH].all.count == 0;
    return tp_fail(err, TP_ERR_USAGE, "file_missing",
                   "%s/%s%s: no such file%s%s; give its folder with --config-path, such as NEMO/" SCRIPTS_FOLDER
                   "/ljspeech/ds_conf",
                   folder, name, extension, folder[0] == '/' ? "" : " from the working directory or beside the script",
                   is_default ? " (it is the script's default, and comes with NeMo's source, not with ttsprep)" : "");
}

static tp_status read_config(tp_script *script, tp_error *err) {
    tp_buf path = {0}, scratch = {0};
    const tp_strings *overrides = &script->flags.bare_words;
    tp_status status = find_config(script, &path, &scratch, err);
    if (status == TP_OK)
        status = tp_hydra_command_read(path.data, (const char *const *)overrides->items, overrides->count,
                                       &script->config, err);
    tp_buf_free(&path);
    tp_buf_free(&scratch);
    return status == TP_OK ? tp_training_read(&script->config, false, script->training, err) : status;
}

static tp_status check_dataset(const tp_training *training, tp_error *err) {
    const tp_dataset *dataset = training->datasets;
    const char *fault = NULL;
    if (training->sections.model || dataset->dataset_class != TP_DATASET_CACHED)
        fault = "it has no TTSDataset under `dataset`; give a ds_conf file, or a training file to `ttsprep build -c`";
    else if (dataset->segment_s > 0 || dataset->has_trim_function)
        fault = "segment_max_duration and a function as trim_ref are not supported; leave them out";
    else if (!dataset->folders[TP_KIND_PITCH])
        fault = "sup_data_types lacks pitch, whose statistics this script prints; add it";
    if (fault) return tp_fail(err, TP_ERR_USAGE, "unsupported_config", "%s: %s", training->yaml.path, fault);
    if (!dataset->unknown_type) return TP_OK;
    return tp_fail(err, TP_ERR_USAGE, "sup_data_types",
                   "%s: sup_data_types lists \"%s\", which NeMo does not know; correct it", training->yaml.path,
                   dataset->unknown_type);
}

static tp_status open_tokenizer(tp_script *script, tp_error *err) {
    tp_verify *corpus = &script->corpus;
    tp_settings settings;
    tp_status status = tp_nemo_signal_init(&settings, err);
    if (status == TP_OK) status = tp_nemo_read_settings(&script->config, &settings, err);
    if (status == TP_OK) status = tp_command_open_tokenizer(corpus, &settings, err);
    tp_settings_free(&settings);
    if (status != TP_OK || corpus->unchecked.count == 0) return status;
    return tp_verify_find(corpus, TP_WARNING, "unchecked", (tp_place){0}, NULL,
                          "none is needed for these files, which do not depend on the text", err, "not checked: %s",
                          tp_names_at(&corpus->unchecked, 0));
}

static tp_status warn_about_hop(tp_verify *corpus, const tp_grid *grid, tp_error *err) {
    if (grid->hop_samples == grid->win_samples / 4) return TP_OK;
    return tp_verify_find(corpus, TP_WARNING, "pitch_hop", (tp_place){0}, NULL,
                          "run this on every manifest before training, so that NeMo has no pitch left to compute", err,
                          "pitch has hop_length %d, as the mel does; NeMo would use win_length/4 = %d, which does not "
                          "fit it",
                          grid->hop_samples, grid->win_samples / 4);
}

static void print_heading(tp_script *script) {
    tp_yaml *yaml = &script->training->yaml;
    const tp_dataset *dataset = script->training->datasets;
    const tp_node *node = tp_yaml_peek(yaml, dataset->key, "manifest_filepath");
    tp_strings names = {0};
    for (size_t i = 0; i < dataset->n_sources; i++) tp_strings_add(&names, "%s", dataset->sources[i].manifest);
    tp_buf_puts(script->out, "Processing ");
    if (node && node->kind == TP_NODE_LIST)
        tp_put_python_list(script->out, &names);
    else
        tp_buf_puts(script->out, dataset->sources[0].manifest);
    tp_buf_puts(script->out, ":\n");
    tp_strings_free(&names);
}

static tp_status print_statistics(tp_script *script, tp_error *err) {
    tp_pitch_sums total = {0};
    for (size_t i = 0; i < script->corpus.n_samples; i++) tp_pitch_sums_add(&total, &script->corpus.samples[i].pitch);
    tp_pitch_stats stats = tp_pitch_stats_of(&total);
    if (!stats.is_measured && script->corpus.findings.n_errors > 0) return tp_script_stop(script, err);
    if (!stats.is_measured)
        return tp_fail(err, TP_ERR_DATA, "no_voiced_frames",
                       "too few frames have a pitch to measure its spread; check that the audio is speech, within "
                       "pitch_fmin to pitch_fmax");
    const char *labels[] = {"PITCH_MEAN=", ", PITCH_STD=", "\nPITCH_MIN=", ", PITCH_MAX="};
    double values[] = {stats.mean_hz, stats.std_hz, stats.min_hz, stats.max_hz};
    for (size_t i = 0; i < TP_COUNT(values); i++) {
        tp_buf_puts(script->out, labels[i]);
        tp_put_python_float(script->out, (float)values[i]);
    }
    tp_buf_putc(script->out, '\n');
    return TP_OK;
}

static tp_status run(tp_script *script, tp_error *err) {
    tp_training *training = script->training;
    TP_TRY(read_config(script, err));
    TP_TRY(check_dataset(training, err));
    TP_TRY(open_tokenizer(script, err));
    if (tp_yaml_peek(&training->yaml, "dataloader_params", "num_workers")) {
        int count = tp_yaml_int(&training->yaml, "dataloader_params", "num_workers", 0);
        tp_script_set_workers(script, count == 0 ? 1 : count); /* a DataLoader with no workers does the work itself */
    }
    const tp_dataset *dataset = training->datasets;
    tp_feature_spec spec = {.mel = tp_settings_mel(&dataset->signal), .pyin = tp_settings_pyin(&dataset->signal)};
    for (tp_kind file = 0; file < TP_KIND_TOKENS; file++) spec.features |= dataset->folders[file] ? TP_BIT(file) : 0;
    TP_TRY(warn_about_hop(&script->corpus, &spec.pyin.grid, err));
    print_heading(script);
    TP_TRY(tp_feature_files_write(script, &spec, 1, tp_script_number(script, OVERWRITE) != 0, err));
    TP_TRY(tp_texts_check(&script->corpus, err));
    return print_statistics(script, err);
}

const tp_script_kind tp_extract_sup_data = {
    "extract_sup_data",
    "Writes the .pt files that TTSDataset caches, and prints the pitch statistics. Overrides are Hydra's,\n"
    "such as manifest_filepath=train.json sup_data_path=sup_data.",
    flags, true, run};
