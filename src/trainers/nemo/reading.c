#include "trainers/nemo/reading.h"

#include "base/path.h"

#include <math.h>
#include <string.h>

const tp_trainer *tp_nemo_trainer_for(const tp_verify *verify, tp_dataset_class dataset_class) {
    const char *name = dataset_class == TP_DATASET_FEATURES ? TP_NEMO_FEATURES_LAYOUT : TP_NEMO_LAYOUT;
    return (const tp_trainer *)tp_settings_find_layout(verify->request->settings, name);
}

/* Python reads a duration of NaN as a number that no limit filters out, and the entry has it as an empty list. */
static void unmask_duration(tp_entry *entry) {
    tp_json_scan scan = tp_entry_scan(entry);
    for (cJSON *field = entry->root->child; field && tp_json_scan_next(&scan); field = field->next) {
        if (strcmp(field->string, "duration") != 0 || strncmp(tp_entry_scanned_value(entry, &scan), "NaN", 3) != 0)
            continue;
        field->type = cJSON_Number;
        field->valuedouble = NAN;
    }
}

tp_status tp_sample_parse(const tp_verify *verify, const tp_sample *sample, tp_entry *entry, tp_place *place,
                          tp_error *err) {
    TP_TRY(tp_sample_entry(verify, sample, entry, place, err));
    /* A featurizer fails on it when it cuts a part out. */
    if (entry->masked &&
        (tp_sample_dataset(verify, sample)->dataset_class == TP_DATASET_CACHED || !tp_entry_field(entry, "offset")))
        unmask_duration(entry);
    return TP_OK;
}

tp_status tp_sample_audio_path(const tp_verify *verify, const tp_sample *sample, const char *written, tp_buf *path,
                               tp_error *err) {
    const char *audio_dir = tp_sample_dataset(verify, sample)->sources[sample->source].audio_dir;
    const char *below = tp_verify_below_old_place(verify, written);
    if (below) return tp_path_join(verify->dir, below, path, err);
    if (audio_dir && written[0] != '/' && (below = tp_verify_below_old_place(verify, audio_dir))) {
        tp_buf_clear(path);
        tp_buf_printf(path, "%s/%s/%s", verify->dir, below, written);
        return tp_buf_status(path, err);
    }
    /* With a folder there is no training command, and so no working directory to hold it to. */
    if (verify->dir && written[0] != '/' &&
        tp_path_locate(written, verify->manifests[sample->manifest].folder.data, "audio_missing", path, err) == TP_OK)
        return TP_OK;
    return tp_path_join(audio_dir ? audio_dir : "", written, path, err);
}

tp_status tp_nemo_locate(const tp_verify *verify, tp_loaded *loaded, tp_error *err) {
    TP_TRY(tp_sample_parse(verify, loaded->sample, &loaded->entry, &loaded->place, err));
    return tp_sample_audio_path(verify, loaded->sample, loaded->place.audio_filepath, &loaded->audio_path, err);
}

tp_status tp_sample_file_path(const tp_verify *verify, const tp_sample *sample, tp_kind file, tp_buf *path,
                              tp_error *err) {
    const tp_dataset *dataset = tp_sample_dataset(verify, sample);
    const char *feature_dir = dataset->sources[sample->source].feature_dir;
    TP_TRY(tp_path_join(feature_dir ? feature_dir : "", dataset->folders[file], path, err));
    tp_buf_putc(path, '/');
    tp_buf_puts(path, tp_names_at(&verify->names, sample->name));
    tp_buf_puts(path, dataset->dataset_class == TP_DATASET_FEATURES ? ".npy" : ".pt");
    return tp_buf_status(path, err);
}
