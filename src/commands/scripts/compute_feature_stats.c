/* compute_feature_stats.py: statistics by speaker, from the featurizers' files. */
#include "commands/scripts/featurizers.h"
#include "commands/scripts/speaker_stats.h"

#include <string.h>

enum { CONFIG, MANIFEST, AUDIO_DIR, FEATURE_DIR, NAMES, MASK, STATS, OVERWRITE };

static const tp_flag flags[] = {
    {"feature_config_path", TP_FLAG_PATH, "the YAML file with the featurizers", TP_REQUIRED},
    {"manifest_path", TP_FLAG_PATH, "a manifest; may be repeated", TP_REQUIRED},
    {"audio_dir", TP_FLAG_PATH, "the folder of its audio; one for each manifest", TP_REQUIRED},
    {"feature_dir", TP_FLAG_PATH, "the folder of its features; one for each manifest", TP_REQUIRED},
    {"feature_names", TP_FLAG_TEXT, "the features to measure, with commas between", "pitch,energy"},
    {"mask_field", TP_FLAG_TEXT, "the mask of the frames that count; empty for all frames", "voiced_mask"},
    {"stats_path", TP_FLAG_PATH, "the JSON file to write", "feature_stats.json"},
    {"overwrite", TP_FLAG_SWITCH, "replace that file if it exists"},
    {0}};

static tp_status read_sources(tp_script *script, tp_dataset *dataset, tp_error *err) {
    const tp_flag_value *values = script->flags.values;
    if (values[AUDIO_DIR].all.count != dataset->n_sources || values[FEATURE_DIR].all.count != dataset->n_sources)
        return tp_fail(
            err, TP_ERR_USAGE, "usage",
            "there are %zu of --manifest_path, %zu of --audio_dir and %zu of --feature_dir; give as many of each",
            dataset->n_sources, values[AUDIO_DIR].all.count, values[FEATURE_DIR].all.count);
    for (size_t i = 0; i < dataset->n_sources; i++) {
        tp_source *source = &dataset->sources[i];
        *source = (tp_source){values[MANIFEST].all.items[i], values[AUDIO_DIR].all.items[i],
                              values[FEATURE_DIR].all.items[i]};
        TP_TRY(tp_script_need_folder(source->audio_dir, "audio", NULL, err));
        TP_TRY(tp_script_need_folder(source->feature_dir, "feature", "correct it, or run compute_features first", err));
    }
    return TP_OK;
}

static tp_status add_feature(const tp_dataset *dataset, const char *name, size_t size, tp_stats_spec *spec,
                             tp_error *err) {
    static const tp_kind measurable[] = {TP_KIND_PITCH, TP_KIND_ENERGY, TP_KIND_P_VOICED};
    for (size_t i = 0; i < TP_COUNT(measurable); i++) {
        const char *folder = dataset->folders[measurable[i]];
        if (!folder || strlen(folder) != size || strncmp(folder, name, size) != 0) continue;
        for (size_t k = 0; k < spec->n_files; k++)
            if (spec->files[k] == measurable[i]) return TP_OK;
        spec->files[spec->n_files] = measurable[i];
        spec->names[spec->n_files++] = folder;
        return TP_OK;
    }
    return tp_fail(
        err, TP_ERR_USAGE, "usage",
        "the featurizers make no pitch, energy or voiced probability named \"%.*s\"; correct --feature_names",
        (int)size, name);
}

static tp_status read_spec(const tp_script *script, const tp_dataset *dataset, tp_stats_spec *spec, tp_error *err) {
    const char *mask = tp_script_text(script, MASK), *own_mask = dataset->folders[TP_KIND_VOICED_MASK];
    *spec = (tp_stats_spec){.frames = mask[0] ? TP_FRAMES_MASKED : TP_FRAMES_ALL,
                            .absent_file = TP_ERROR,
                            .maker = "compute_features --overwrite"};
    if (mask[0] && !(own_mask && strcmp(mask, own_mask) == 0))
        return tp_fail(err, TP_ERR_USAGE, "usage",
                       "the featurizers make no mask named \"%s\"; correct --mask_field, or leave it empty", mask);
    for (const char *name = tp_script_text(script, NAMES);; name++) {
        size_t size = strcspn(name, ",");
        TP_TRY(add_feature(dataset, name, size, spec, err));
        if (!*(name += size)) return TP_OK;
    }
}

static tp_status measure(tp_script *script, tp_featurizers *featurizers, tp_error *err) {
    const char *path = tp_script_text(script, STATS);
    tp_stats_spec spec;
    TP_TRY(tp_featurizers_read(script, tp_script_text(script, CONFIG), script->flags.values[MANIFEST].all.count,
                               featurizers, err));
    TP_TRY(read_spec(script, script->training->datasets, &spec, err));
    TP_TRY(read_sources(script, script->training->datasets, err));
    TP_TRY(tp_script_claim_output(script, path, "stats", &flags[OVERWRITE], tp_script_number(script, OVERWRITE) != 0,
                                  err));
    tp_buf_puts(script->out, "Found featurizers for ");
    tp_put_python_list(script->out, &featurizers->keys);
    tp_buf_puts(script->out, ".\n");
    return tp_speaker_stats_write(script, &spec, path, err);
}

static tp_status run(tp_script *script, tp_error *err) {
    tp_featurizers featurizers = {0};
    tp_status status = measure(script, &featurizers, err);
    tp_strings_free(&featurizers.keys);
    return status;
}

const tp_script_kind tp_compute_feature_stats = {
    "compute_feature_stats",
    "Writes the mean and deviation of each feature, overall and by speaker, after compute_features.\n"
    "Give it the overrides that compute_features had.",
    flags, true, run};
