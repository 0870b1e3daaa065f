#include "commands/verify/state.h"

#include "base/path.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

tp_status tp_verify_unchecked(tp_verify *verify, tp_error *err, const char *format, ...) {
    char *text;
    va_list args;
    va_start(args, format);
    int length = vasprintf(&text, format, args);
    va_end(args);
    if (length < 0) return tp_fail_memory(err);
    pthread_mutex_lock(&verify->lock);
    tp_status status = tp_names_add(&verify->unchecked, text, NULL, err);
    pthread_mutex_unlock(&verify->lock);
    free(text);
    return status;
}

tp_status tp_verify_find(tp_verify *verify, tp_severity severity, const char *code, tp_place place, const char *cause,
                         const char *fix, tp_error *err, const char *format, ...) {
    char *words;
    va_list args;
    va_start(args, format);
    int length = vasprintf(&words, format, args);
    va_end(args);
    if (length < 0) return tp_fail_memory(err);
    tp_buf message = {0};
    if (place.audio_filepath) tp_buf_printf(&message, "%s: ", place.audio_filepath);
    tp_buf_puts(&message, words);
    free(words);
    tp_finding finding = {severity, code, place, message.data, cause, fix ? fix : verify->rebuild};
    tp_status status = tp_buf_status(&message, err);
    if (status == TP_OK) status = tp_findings_add(&verify->findings, &finding, err);
    tp_buf_free(&message);
    return status;
}

tp_status tp_verify_catch(tp_verify *verify, tp_place place, tp_status status, tp_error *err) {
    if (status != TP_ERR_DATA) return status;
    tp_error caught = *err;
    tp_split_fix(caught.message);
    return tp_findings_add(&verify->findings,
                           &(tp_finding){TP_ERROR, caught.code, place, caught.message, NULL, verify->rebuild}, err);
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
    const tp_manifest *manifest = &verify->manifests[sample->manifest];
    size_t order = 1 + ((size_t)sample->manifest << 32) + sample->line_index;
    *place = (tp_place){order, manifest->path.data, manifest->lines[sample->line_index].number, NULL};
    TP_TRY(tp_entry_parse_json(manifest, sample->line_index, entry, err));
    /* A featurizer fails on it when it cuts a part out. */
    if (entry->masked &&
        (tp_sample_dataset(verify, sample)->dataset_class == TP_DATASET_CACHED || !tp_entry_field(entry, "offset")))
        unmask_duration(entry);
    place->audio_filepath = cJSON_GetStringValue(tp_entry_field(entry, "audio_filepath"));
    return TP_OK;
}

/* What follows the folder's old path and a slash, or NULL. */
static const char *below_old_place(const tp_verify *verify, const char *path) {
    size_t size = verify->moved_from ? strlen(verify->moved_from) : 0;
    return size > 0 && strncmp(path, verify->moved_from, size) == 0 && path[size] == '/' ? path + size + 1 : NULL;
}

tp_status tp_sample_audio_path(const tp_verify *verify, const tp_sample *sample, const char *written, tp_buf *path,
                               tp_error *err) {
    const char *audio_dir = tp_sample_dataset(verify, sample)->sources[sample->source].audio_dir;
    const char *below = below_old_place(verify, written);
    if (below) return tp_path_join(verify->dir, below, path, err);
    if (audio_dir && written[0] != '/' && (below = below_old_place(verify, audio_dir))) {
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
