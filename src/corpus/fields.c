#include "corpus/fields.h"

#include "base/words.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Tools that cut clips add a margin to the times that they list. */
#define MAX_MARGINS_S 0.6
/* A second of speech is written in 12 or more bytes of UTF-8, whatever the script. Half of that is not all of it. */
#define LEAST_TEXT_BYTES_PER_S 6

enum { MAX_TYPOS = 2, MAX_FIELDS_SEEN = 1000 };

static const char *const starts[] = {"start", "begin", "from", "onset", "offset", "t0", NULL};
static const char *const ends[] = {"end", "stop", "to", "t1", NULL};

/* Such as "start", "Start", "start_time", "startTime" and "begin_ms". */
static bool names_time(const char *name, const char *const *words) {
    static const char *const units[] = {"",        "time", "s",      "sec",    "secs",   "second",
                                        "seconds", "ms",   "sample", "time_s", "time_ms"};
    for (; *words; words++) {
        size_t size = strlen(*words);
        if (strncasecmp(name, *words, size) != 0) continue;
        const char *unit = name + size + (name[size] == '_');
        for (size_t i = 0; i < TP_COUNT(units); i++)
            if (strcasecmp(unit, units[i]) == 0) return true;
    }
    return false;
}

/* A number, or a clock's "1:02:03.5". NAN for anything else. */
static double time_of(const cJSON *field) {
    if (!cJSON_IsString(field)) return cJSON_GetNumberValue(field);
    double time = 0;
    for (char *at = field->valuestring, *end;; at = end + 1) {
        time = 60 * time + strtod(at, &end);
        if (end == at || *end != ':') return end > at && (!*end || *end == ',') ? time : NAN;
    }
}

static const cJSON *find_time(const tp_entry *entry, const char *const *words) {
    for (const cJSON *field = entry->root->child; field; field = field->next)
        if (names_time(field->string, words) && isfinite(time_of(field))) return field;
    return NULL;
}

static bool fits_file(double length, double file_s, int rate_hz) {
    const double units_per_s[] = {1, 1000, rate_hz};
    for (size_t i = 0; i < TP_COUNT(units_per_s); i++)
        if (units_per_s[i] > 0 && fabs(length / units_per_s[i] - file_s) <= fmin(MAX_MARGINS_S, file_s / 2))
            return true;
    return false;
}

/* NeMo's loaders for recognition stop at "duration", and those for synthesis do not. Most often it is merely out of
 * date, so the text decides. */
static tp_status check_duration(const tp_entry *entry, const tp_clip_facts *clip, tp_error *err) {
    if (entry->has_offset || !entry->has_duration || !entry->text || entry->duration_s <= 0 ||
        clip->sound.speech_s <= entry->duration_s + MAX_MARGINS_S ||
        (double)strlen(entry->text) >= LEAST_TEXT_BYTES_PER_S * (double)clip->sound.speech_s)
        return TP_OK;
    return tp_fail(err, TP_ERR_DATA, "unread_times",
                   "%s: its \"duration\" of %.2f s and its short text name a part of this recording of %.2f s, but "
                   "\"duration\" alone does not cut; add \"offset\": 0 to cut it, or correct the duration",
                   entry->audio_filepath, entry->duration_s, clip->source_s);
}

tp_status tp_fields_check_times(const tp_entry *entry, const tp_clip_facts *clip, tp_error *err) {
    const cJSON *start = find_time(entry, starts), *end = find_time(entry, ends);
    if (entry->has_offset ? entry->has_duration || !end : !start && !end) return check_duration(entry, clip, err);
    double file_s = clip->source_s;
    int rate_hz = clip->source_rate_hz;
    double from = entry->has_offset ? entry->offset_s : start ? time_of(start) : 0;
    bool is_whole = entry->has_offset     ? fits_file(time_of(end), file_s, rate_hz)
                    : end                 ? fits_file(time_of(end) - from, file_s, rate_hz)
                    : entry->has_duration ? fits_file(entry->duration_s, file_s, 0)
                                          : from == 0 || from >= file_s;
    if (is_whole) return TP_OK;
    return tp_fail(
        err, TP_ERR_DATA, "unread_times",
        "%s: \"%s\" names a part of this recording of %.2f s, but is not a field that cuts it; give the part as "
        "\"offset\" and \"duration\" in seconds, or remove the field if the whole file is the clip",
        entry->audio_filepath, end ? end->string : start->string, file_s);
}

/* The field of ours that this one seems meant for, or NULL. */
static const char *meant_for(const char *name) {
    static const char *const ours[] = {"normalized_text", "text_normalized", "alignment_filepath",
                                       "speaker",         "speaker_id",      "speaker_name",
                                       "language",        "duration",        "durations"};
    static const char *const others[][2] = {{"spk", "speaker"},
                                            {"spk_id", "speaker"},
                                            {"sid", "speaker"},
                                            {"client_id", "speaker"},
                                            {"voice", "speaker"},
                                            {"lang", "language"},
                                            {"locale", "language"},
                                            {"normalized", "normalized_text"},
                                            {"text_norm", "normalized_text"},
                                            {"norm_text", "normalized_text"},
                                            {"normalized_transcription", "normalized_text"},
                                            {"alignment", "alignment_filepath"},
                                            {"alignment_path", "alignment_filepath"},
                                            {"textgrid", "alignment_filepath"}};
    for (size_t i = 0; i < TP_COUNT(ours); i++)
        if (strcmp(name, ours[i]) == 0) return NULL;
    for (size_t i = 0; i < TP_COUNT(others); i++)
        if (strcasecmp(name, others[i][0]) == 0) return others[i][1];
    for (size_t i = 0; i < TP_COUNT(ours); i++)
        if (tp_edit_distance(name, ours[i]) <= MAX_TYPOS) return ours[i];
    return NULL;
}

static tp_status warn_of_name(tp_field_check *check, const tp_corpus *corpus, const tp_entry *entry, const char *name,
                              tp_error *err) {
    size_t n_seen = check->seen.count;
    if (n_seen < MAX_FIELDS_SEEN) TP_TRY(tp_names_add(&check->seen, name, NULL, err));
    const char *ours = check->seen.count > n_seen ? meant_for(name) : NULL;
    if (!ours || tp_entry_field(entry, ours) || (entry->speaker && strncmp(ours, "speaker", strlen("speaker")) == 0))
        return TP_OK;
    return tp_findings_note(
        corpus->findings, TP_WARNING, "unread_field", (tp_place){0}, err,
        "%s: the field \"%s\" is passed through, but not read; rename it to \"%s\" if that is meant",
        entry->manifest->path.data, name, ours);
}

tp_status tp_fields_check(tp_field_check *check, const tp_corpus *corpus, const tp_entry *entry, tp_error *err) {
    for (const cJSON *field = entry->root->child; field; field = field->next)
        TP_TRY(warn_of_name(check, corpus, entry, field->string, err));
    const char *written = cJSON_GetStringValue(tp_entry_field(entry, "text"));
    if (!entry->text) return TP_OK;
    tp_status status = tp_wording_check(&check->wording, written ? written : entry->text, entry->text, err);
    if (status == TP_ERR_DATA) tp_error_prefix(err, "%s", entry->audio_filepath);
    return status;
}

void tp_field_check_free(tp_field_check *check) {
    tp_wording_work_free(&check->wording);
    tp_names_free(&check->seen);
}
