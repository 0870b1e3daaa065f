#include "corpus/manifest_write.h"

#include <math.h>
#include <string.h>

enum { AUDIO, TEXT, DURATION, NORMALIZED_TEXT, SPEAKER, N_OURS };
static const char *const ours[N_OURS] = {"audio_filepath", "text", "duration", "normalized_text", "speaker"};
static const char *const consumed[] = {"offset", "mel_filepath", "alignment_filepath", "tokens", "durations"};

static int position_in(const char *const *names, size_t n_names, const char *name) {
    for (size_t i = 0; i < n_names; i++)
        if (strcmp(names[i], name) == 0) return (int)i;
    return -1;
}

/* TextToSpeechDataset reads int(duration * rate) samples, and the quotient may have been rounded down. */
static double exact_duration_s(const tp_grid *grid, int64_t n_samples) {
    double seconds = tp_grid_samples_to_seconds(grid, n_samples);
    return (int64_t)(seconds * grid->rate_hz) < n_samples ? nextafter(seconds, INFINITY) : seconds;
}

static void put_ours(tp_json *json, int field, const tp_entry *entry, const tp_prepared_entry *prepared,
                     const tp_grid *grid) {
    const char *text = cJSON_GetStringValue(tp_entry_field(entry, "text"));
    if (field == AUDIO) tp_json_string(json, ours[field], prepared->audio_filepath);
    if (field == TEXT) tp_json_string(json, ours[field], text ? text : prepared->normalized_text);
    if (field == DURATION) tp_json_double(json, ours[field], exact_duration_s(grid, prepared->n_samples));
    if (field == NORMALIZED_TEXT) tp_json_string(json, ours[field], prepared->normalized_text);
    if (field == SPEAKER && prepared->speaker_name) tp_json_string(json, ours[field], prepared->speaker_name);
    if (field == SPEAKER && !prepared->speaker_name && prepared->speaker_id >= 0)
        tp_json_int(json, ours[field], prepared->speaker_id);
}

static bool belongs_in_source(const tp_entry *entry, const char *name) {
    return position_in(consumed, TP_COUNT(consumed), name) >= 0 || strcmp(name, "source") == 0 ||
           strcmp(name, ours[AUDIO]) == 0 || (entry->has_offset && strcmp(name, ours[DURATION]) == 0);
}

/* An entry's own "source" field is moved only to make room for fields that must be. */
static bool gets_source(const tp_entry *entry) {
    for (size_t i = 0; i < TP_COUNT(consumed); i++)
        if (tp_entry_field(entry, consumed[i])) return true;
    return !tp_entry_field(entry, "source");
}

static bool put_source(tp_json *json, const tp_entry *entry) {
    tp_json_open(json, "source", '{');
    tp_json_scan scan = tp_entry_scan(entry);
    for (const cJSON *field = entry->root->child; field && tp_json_scan_next(&scan); field = field->next)
        if (belongs_in_source(entry, field->string))
            tp_json_copy(json, field->string, tp_entry_scanned_value(entry, &scan), scan.value_size);
    tp_json_close(json, '}');
    return !scan.failed;
}

tp_status tp_manifest_put_line(const tp_entry *entry, const tp_prepared_entry *prepared, const tp_grid *grid,
                               tp_buf *out, tp_error *err) {
    bool is_written[N_OURS] = {false}, has_source = gets_source(entry);
    tp_json json = {.out = out};
    tp_json_open(&json, NULL, '{');
    tp_json_scan scan = tp_entry_scan(entry);
    for (const cJSON *field = entry->root->child; field && tp_json_scan_next(&scan); field = field->next) {
        int our_field = position_in(ours, N_OURS, field->string);
        if (our_field >= 0) {
            if (!is_written[our_field]) put_ours(&json, our_field, entry, prepared, grid);
            is_written[our_field] = true;
        } else if (!(has_source && belongs_in_source(entry, field->string))) {
            tp_json_copy(&json, field->string, tp_entry_scanned_value(entry, &scan), scan.value_size);
        }
    }
    for (int field = 0; field < N_OURS; field++)
        if (!is_written[field]) put_ours(&json, field, entry, prepared, grid);
    /* The line has been parsed once already, so a scan can fail only for want of memory. */
    if (scan.failed || (has_source && !put_source(&json, entry))) return tp_fail_memory(err);
    tp_json_close(&json, '}');
    return tp_buf_status(out, err);
}
