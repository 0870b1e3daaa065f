#include "base/hash.h"
#include "base/path.h"
#include "trainers/nemo/entries.h"
#include "trainers/nemo/load.h"
#include "trainers/nemo/python_json.h"

#include <string.h>

static tp_status note_losses(tp_verify *verify, tp_loaded *loaded, tp_error *err) {
    const tp_encoded *encoded = &loaded->encoded;
    loaded->sample->may_lose_text = tp_loss_of(encoded, false) != TP_LOSS_NONE;
    if (encoded->dropped.count + encoded->folded.count == 0 || !loaded->is_text_certain) return TP_OK;
    pthread_mutex_lock(&verify->lock);
    tp_status status = tp_dropped_add(&verify->dropped, encoded, TP_CHARACTER_SILENT, err);
    pthread_mutex_unlock(&verify->lock);
    return status;
}

static tp_status check_wording(tp_verify *verify, tp_loaded *loaded, const char *text, tp_error *err) {
    const char *written = cJSON_GetStringValue(tp_entry_field(&loaded->entry, "text"));
    tp_status status = tp_wording_check(&loaded->wording, written ? written : text, text, err);
    if (status == TP_ERR_DATA) tp_error_prefix(err, "%s", loaded->place.audio_filepath);
    return tp_findings_catch(&verify->findings, loaded->place, status, err);
}

static tp_status load_text(const tp_scan *scan, tp_loaded *loaded, tp_error *err) {
    tp_verify *verify = scan->verify;
    bool is_raw;
    const char *text =
        cJSON_GetStringValue(tp_entry_nemo_text(&loaded->entry, tp_scan_dataset(scan)->dataset_class, &is_raw));
    loaded->is_text_certain = !(is_raw && tp_training_of(verify)->has_normalizer);
    if (!loaded->is_text_certain) {
        pthread_mutex_lock(&verify->lock);
        tp_reading_of(verify)->n_unnormalised++;
        pthread_mutex_unlock(&verify->lock);
    }
    TP_TRY(check_wording(verify, loaded, text, err));
    if (!tp_reading_of(verify)->tokenizer) return TP_OK;
    tp_status status = tp_tokenizer_encode(tp_reading_of(verify)->tokenizer, text, &loaded->encoded, err);
    if (status != TP_OK) return tp_findings_catch(&verify->findings, loaded->place, status, err);
    TP_TRY(note_losses(verify, loaded, err));
    tp_check_item *item = &loaded->from_entry;
    item->has_tokens = loaded->encoded.ids.count > 0; /* having none is reported, with the text */
    item->tokens = loaded->encoded.ids.data;
    item->n_tokens = (int64_t)loaded->encoded.ids.count;
    item->n_symbols = (int64_t)tp_tokenizer_size(tp_reading_of(verify)->tokenizer);
    if (loaded->is_text_certain) loaded->sample->n_text_tokens = item->n_tokens;
    return TP_OK;
}

static void note_speaker(const cJSON *speaker, tp_sample *sample) {
    if (cJSON_IsString(speaker) && speaker->valuestring[0])
        sample->speaker_key = tp_hash_text(0, speaker->valuestring) | 1;
    if (!tp_json_is_whole(speaker)) return;
    sample->speaker_id = (int64_t)speaker->valuedouble;
    sample->speaker_key = tp_hash_int(0, sample->speaker_id) | 1;
}

static tp_status load_speaker(const tp_scan *scan, tp_loaded *loaded, tp_error *err) {
    tp_verify *verify = scan->verify;
    const cJSON *speaker = tp_entry_field(&loaded->entry, "speaker");
    note_speaker(speaker, loaded->sample);
    if (!(tp_scan_dataset(scan)->types & TP_BIT(TP_TYPE_SPEAKER_ID))) return TP_OK;
    if (!speaker || cJSON_IsNull(speaker))
        return tp_verify_find(verify, TP_ERROR, "speaker_missing", loaded->place, NULL, "add \"speaker\" to the entry",
                              err, "the entry has no speaker");
    int64_t id;
    if (tp_scan_dataset(scan)->speaker_path) {
        if (!tp_reading_of(scan->verify)->has_speakers) return TP_OK;
        if (!cJSON_IsString(speaker))
            return tp_verify_find(verify, TP_ERROR, "unknown_speaker", loaded->place, NULL, "put the speaker in quotes",
                                  err, "its speaker is not a string, so it matches no key of %s",
                                  tp_scan_dataset(scan)->speaker_path);
        id = tp_id_table_find(&tp_reading_of(scan->verify)->speakers, speaker->valuestring);
        if (id < 0)
            return tp_verify_find(verify, TP_ERROR, "unknown_speaker", loaded->place, NULL,
                                  "add it there with the next id, and raise n_speakers", err,
                                  "its speaker \"%s\" is not a key of %s", speaker->valuestring,
                                  tp_scan_dataset(scan)->speaker_path);
    } else if (tp_json_is_whole(speaker)) {
        id = (int64_t)speaker->valuedouble;
    } else {
        return tp_verify_find(verify, TP_ERROR, "speaker_not_integer", loaded->place, NULL,
                              cJSON_IsString(speaker) ? NULL : "give it a whole number", err,
                              "its speaker is %s, and TTSDataset needs a whole number",
                              cJSON_IsString(speaker) ? "a name in quotes" : "not an id");
    }
    loaded->sample->speaker_id = id;
    tp_check_item *item = &loaded->from_entry;
    item->has_speaker = tp_training_of(verify)->n_speakers > 0;
    item->speaker_id = id;
    item->n_speakers = tp_training_of(verify)->n_speakers;
    if (tp_training_of(verify)->n_speakers >= 0 || !tp_training_of(verify)->n_speakers_key) return TP_OK;
    return tp_verify_unchecked(verify, err, "the range of speaker ids: %s is not set",
                               tp_training_of(verify)->n_speakers_key);
}

tp_status tp_load_integers(const tp_scan *scan, const tp_loaded *loaded, const char *path, const tp_tensor *tensor,
                           tp_ints *converted, const int64_t **values, int64_t *count, tp_error *err) {
    const char *fix = scan->verify->is_own ? NULL : "save it as a one-dimensional tensor, after .round().long()";
    *count = -1;
    if (tensor->n_dims != 1)
        return tp_verify_find(scan->verify, TP_ERROR, "bad_shape", loaded->place, NULL, fix, err,
                              "its tensor in %s has %d dimensions, not 1", path, tensor->n_dims);
    *values = tensor->data;
    if (tensor->dtype != TP_INT64) {
        TP_TRY(tp_verify_find(scan->verify, TP_ERROR, "bad_dtype", loaded->place, NULL, fix, err,
                              "its tensor in %s is %s, and indices must be int64", path, tp_dtype_name(tensor->dtype)));
        tp_status status = tp_tensor_to_ints(tensor, converted, err);
        if (status != TP_OK) return status == TP_ERR_DATA ? TP_OK : status;
        *values = converted->data;
    }
    *count = tensor->shape[0];
    return TP_OK;
}

static tp_status load_durations(const tp_scan *scan, tp_loaded *loaded, tp_error *err) {
    if (!tp_reading_of(scan->verify)->has_durations) return TP_OK;
    const char *path = tp_scan_dataset(scan)->durs_file;
    TP_TRY(tp_path_stem(loaded->place.audio_filepath, &loaded->scratch, err));
    size_t index = tp_names_find(&tp_reading_of(scan->verify)->durations.keys, loaded->scratch.data);
    if (index == TP_NO_INDEX)
        return tp_verify_find(scan->verify, TP_ERROR, "durations_missing", loaded->place, NULL,
                              scan->verify->is_own ? NULL : TP_FIX_DURATIONS, err, "%s has no key \"%s\"", path,
                              loaded->scratch.data);
    tp_check_item *item = &loaded->from_entry;
    TP_TRY(tp_load_integers(scan, loaded, path, &tp_reading_of(scan->verify)->durations.tensors[index],
                            &loaded->listed_durations, &item->durations, &item->n_durations, err));
    item->has_durations = item->n_durations >= 0;
    return TP_OK;
}

tp_status tp_load_labels(const tp_scan *scan, tp_loaded *loaded, tp_error *err) {
    TP_TRY(load_text(scan, loaded, err));
    TP_TRY(load_speaker(scan, loaded, err));
    return load_durations(scan, loaded, err);
}

static tp_status read_durations(tp_nemo_reading *reading, const char *path, tp_error *err) {
    TP_TRY(tp_file_read(path, TP_TENSOR_MAX_BYTES, &reading->durations_bytes, err));
    TP_TRY(tp_pt_parse(&reading->durations, path, reading->durations_bytes.data, reading->durations_bytes.size, err));
    reading->has_durations = reading->durations.is_dict;
    if (reading->has_durations) return TP_OK;
    return tp_fail(err, TP_ERR_DATA, "bad_shape",
                   "%s: it holds one tensor; save a dict from each audio file's stem to its durations", path);
}

/* Of the forms that an id table may have, NeMo reads only the JSON object. */
static tp_status read_speakers(tp_nemo_reading *reading, const char *path, tp_error *err) {
    cJSON *root = NULL;
    tp_status status = tp_python_json_read(path, &root, err);
    bool is_object = cJSON_IsObject(root);
    cJSON_Delete(root);
    TP_TRY(status);
    if (!is_object)
        return tp_fail(err, TP_ERR_DATA, "bad_table",
                       "%s: it is not a JSON object; write it as {\"name\": 0, \"other name\": 1}", path);
    TP_TRY(tp_id_table_read(path, NULL, &reading->speakers, err));
    reading->has_speakers = true;
    return TP_OK;
}

tp_status tp_load_label_tables(const tp_scan *scan, tp_error *err) {
    tp_nemo_reading *reading = tp_reading_of(scan->verify);
    tp_findings *findings = &scan->verify->findings;
    const tp_dataset *dataset = tp_scan_dataset(scan);
    reading->has_durations = reading->has_speakers = false;
    tp_id_table_free(&reading->speakers);
    reading->speakers = (tp_id_table){0};
    if (dataset->durs_file)
        TP_TRY(tp_findings_catch(findings, (tp_place){0}, read_durations(reading, dataset->durs_file, err), err));
    if (!dataset->speaker_path) return TP_OK;
    return tp_findings_catch(findings, (tp_place){0}, read_speakers(reading, dataset->speaker_path, err), err);
}
