#include "trainers/verification.h"

#include "base/path.h"
#include "trainers/reader.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

tp_status tp_verify_take_reader(tp_verify *verify, const tp_reader *reader, tp_error *err) {
    if (reader->state_bytes > 0 && !(verify->state = calloc(1, reader->state_bytes))) return tp_fail_memory(err);
    verify->reader = reader;
    return TP_OK;
}

void tp_verify_free(tp_verify *verify) {
    if (verify->state && verify->reader->free_state) verify->reader->free_state(verify->state);
    free(verify->state);
    tp_device_close(verify->device);
    tp_ledger_free(&verify->ledger);
    tp_settings_free(&verify->settings);
    tp_id_table_free(&verify->speakers);
    tp_id_table_free(&verify->symbols);
    for (size_t i = 0; i < verify->n_manifests; i++) tp_manifest_free(&verify->manifests[i]);
    free(verify->manifests);
    free(verify->sets);
    free(verify->samples);
    free(verify->stored_ids);
    free(verify->mismatches);
    tp_names_free(&verify->names);
    tp_strings_free(&verify->strings);
    tp_findings_free(&verify->findings);
    tp_names_free(&verify->unchecked);
    tp_dropped_free(&verify->dropped);
}

const char *tp_verify_path(tp_verify *verify, const char *name) {
    return tp_verify_string(verify, "%s/%s", verify->dir, name);
}

bool tp_verify_holds(tp_verify *verify, const char *name) {
    tp_stamp stamp;
    return tp_file_stamp(tp_verify_path(verify, name), &stamp);
}

const char *tp_verify_below_old_place(const tp_verify *verify, const char *path) {
    size_t size = verify->moved_from ? strlen(verify->moved_from) : 0;
    return size > 0 && strncmp(path, verify->moved_from, size) == 0 && path[size] == '/' ? path + size + 1 : NULL;
}

const char *tp_verify_trainer_name(const tp_verify *verify) {
    const tp_reader *reader = verify->trainer->reader;
    return reader && reader->name ? reader->name : "the trainer";
}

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
    bool is_users_encoding = !verify->is_own && verify->reader && verify->reader->reads_trainer_config &&
                             strcmp(caught.code, "bad_encoding") == 0;
    const char *fix = is_users_encoding ? "save it as UTF-8" : verify->rebuild;
    return tp_findings_add(&verify->findings, &(tp_finding){TP_ERROR, caught.code, place, caught.message, NULL, fix},
                           err);
}

void tp_put_path_word(tp_buf *command, const char *path) {
    /* A dash would start an option, and zsh takes =NAME for the path of a command. */
    tp_buf_puts(command, path[0] == '-' || path[0] == '=' ? " ./" : " ");
    tp_shell_word(command, path);
}

tp_sample_set tp_plain_set(tp_verify *verify, bool is_validation) {
    tp_kind_set means = TP_BIT(TP_KIND_TOKEN_PITCH) | TP_BIT(TP_KIND_TOKEN_ENERGY);
    verify->settings.trim = false;
    return (tp_sample_set){.settings = &verify->settings,
                           .grid = tp_settings_grid(&verify->settings),
                           .pad_multiple = 1,
                           .kinds = verify->built_kinds & ~(verify->trainer->take_features ? means : 0),
                           .is_validation = is_validation};
}

tp_status tp_verify_add_set(tp_verify *verify, tp_sample_set set, tp_error *err) {
    if (!tp_grow(&verify->sets, &verify->sets_capacity, verify->n_sets + 1, sizeof set)) return tp_fail_memory(err);
    verify->sets[verify->n_sets++] = set;
    return TP_OK;
}

tp_status tp_verify_add_sample(tp_verify *verify, tp_sample sample, tp_error *err) {
    if (!tp_grow(&verify->samples, &verify->samples_capacity, verify->n_samples + 1, sizeof sample))
        return tp_fail_memory(err);
    verify->samples[verify->n_samples++] = sample;
    return TP_OK;
}

tp_status tp_verify_add_manifest(tp_verify *verify, tp_manifest **manifest, tp_error *err) {
    if (!tp_grow(&verify->manifests, &verify->manifests_capacity, verify->n_manifests + 1, sizeof **manifest))
        return tp_fail_memory(err);
    *manifest = &verify->manifests[verify->n_manifests++];
    **manifest = (tp_manifest){0};
    return TP_OK;
}

tp_status tp_sample_entry(const tp_verify *verify, const tp_sample *sample, tp_entry *entry, tp_place *place,
                          tp_error *err) {
    const tp_manifest *manifest = &verify->manifests[sample->manifest];
    size_t order = 1 + ((size_t)sample->manifest << 32) + sample->line_index;
    *place = (tp_place){order, manifest->path.data, manifest->lines[sample->line_index].number, NULL};
    TP_TRY(tp_entry_parse_json(manifest, sample->line_index, entry, err));
    place->audio_filepath = cJSON_GetStringValue(tp_entry_field(entry, "audio_filepath"));
    return TP_OK;
}

const tp_stored_file *tp_recorded_file(const tp_verify *verify, const tp_sample *sample, tp_kind file) {
    const tp_record *record = tp_ledger_find(&verify->ledger, tp_sample_name(verify, sample));
    return record && (record->mask & TP_BIT(file)) ? tp_record_file(&verify->ledger, record, file) : NULL;
}
