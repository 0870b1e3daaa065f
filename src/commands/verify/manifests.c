#include "commands/verify/manifests.h"

#include "base/path.h"
#include "trainers/plain_load.h"

static tp_status add_line(tp_verify *verify, tp_sample sample, tp_entry *entry, tp_error *err) {
    tp_place place;
    verify->n_entries++;
    tp_status status = tp_sample_entry(verify, &sample, entry, &place, err);
    if (status != TP_OK) return tp_verify_catch(verify, place, status, err);
    if (!place.audio_filepath)
        return tp_verify_find(verify, TP_ERROR, "bad_field", place, NULL, NULL, err,
                              "\"audio_filepath\" is missing or is not a string");
    const char *name = tp_path_name(place.audio_filepath);
    tp_buf id = {0};
    size_t index = 0;
    tp_buf_append(&id, name, (size_t)(tp_path_extension(name) - name));
    status = tp_buf_status(&id, err);
    if (status == TP_OK) status = tp_names_add(&verify->names, tp_buf_text(&id), &index, err);
    tp_buf_free(&id);
    sample.name = (uint32_t)index;
    return status == TP_OK ? tp_verify_add_sample(verify, sample, err) : status;
}

static tp_status read_manifest(tp_verify *verify, const char *name, tp_entry *entry, tp_error *err) {
    tp_sample sample = {.set = (uint32_t)verify->n_sets - 1, .manifest = (uint32_t)verify->n_manifests};
    tp_manifest *manifest;
    TP_TRY(tp_verify_add_manifest(verify, &manifest, err));
    TP_TRY(tp_manifest_read(tp_verify_path(verify, name), NULL, manifest, err));
    for (; sample.line_index < manifest->n_lines; sample.line_index++) TP_TRY(add_line(verify, sample, entry, err));
    return TP_OK;
}

static tp_status read_split(tp_verify *verify, bool is_validation, tp_error *err) {
    const cJSON *names =
        cJSON_GetObjectItemCaseSensitive(verify->record, is_validation ? "validation_manifests" : "train_manifests");
    tp_entry entry = {0};
    tp_status status = tp_verify_add_set(verify, tp_plain_set(verify, is_validation), err);
    for (const cJSON *name = names->child; name && status == TP_OK; name = name->next) {
        status = read_manifest(verify, cJSON_IsString(name) ? name->valuestring : "", &entry, err);
        status = tp_verify_catch(verify, (tp_place){0}, status, err);
    }
    tp_entry_free(&entry);
    return status;
}

static tp_status read_index(tp_verify *verify, tp_error *err) {
    TP_TRY(tp_verify_unchecked(verify, err, "the text, and the trainer's own lists: only the manifests were read"));
    TP_TRY(read_split(verify, false, err));
    if (verify->n_entries == 0)
        TP_TRY(tp_verify_find(verify, TP_ERROR, "empty_dataset", (tp_place){0}, NULL, NULL, err,
                              "%s has no entry to train on", verify->dir));
    return read_split(verify, true, err);
}

static tp_status locate(const tp_verify *verify, tp_loaded *loaded, tp_error *err) {
    TP_TRY(tp_sample_entry(verify, loaded->sample, &loaded->entry, &loaded->place, err));
    const char *below = tp_verify_below_old_place(verify, loaded->place.audio_filepath);
    return tp_path_join(verify->dir, below ? below : loaded->place.audio_filepath, &loaded->audio_path, err);
}

static tp_status load(const tp_scan *scan, tp_chain *audio, tp_loaded *loaded, tp_error *err) {
    (void)audio;
    const cJSON *speaker = tp_entry_field(&loaded->entry, "speaker");
    tp_check_item *item = &loaded->from_entry;
    item->n_speakers = scan->verify->speakers.size;
    item->has_speaker = item->n_speakers > 0 && tp_json_is_whole(speaker);
    if (item->has_speaker) item->speaker_id = (int64_t)speaker->valuedouble;
    return tp_load_plain(scan, loaded, err);
}

const tp_reader tp_manifest_reader = {.read_index = read_index, .locate = locate, .load = load};
