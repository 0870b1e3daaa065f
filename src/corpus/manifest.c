#include "corpus/manifest.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text_file.h"
#include "base/words.h"
#include "text/unicode.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MAX_MANIFEST_BYTES ((size_t)UINT32_MAX)
enum { MAX_LINE_BYTES = 16 << 20 };

static tp_status add_line(tp_manifest *manifest, const char *start, size_t size, uint32_t number, tp_error *err) {
    if (!tp_grow(&manifest->lines, &manifest->lines_capacity, manifest->n_lines + 1, sizeof *manifest->lines))
        return tp_fail_memory(err);
    manifest->lines[manifest->n_lines++] =
        (tp_manifest_line){(size_t)(start - manifest->text.data), (uint32_t)size, number};
    return TP_OK;
}

static tp_status split_lines(tp_manifest *manifest, tp_error *err) {
    const char *at = tp_buf_text(&manifest->text);
    for (uint32_t number = 1; *at; number++) {
        const char *end = strchrnul(at, '\n');
        if (at + strspn(at, " \t") != end) TP_TRY(add_line(manifest, at, (size_t)(end - at), number, err));
        at = *end ? end + 1 : end;
    }
    return TP_OK;
}

/* Follows brackets and quotes to the end of the value that starts here, or gives NULL if they are left open. It does
 * not parse, so that any other fault costs only its own entry. For the same reason a line ends a string. */
static const char *skip_value(const char *at, const char *end) {
    size_t depth = 0;
    for (bool is_quoted = false; at < end; at++) {
        if (*at == '"' || *at == '\n') is_quoted = *at == '"' && !is_quoted;
        if (is_quoted && *at == '\\' && at + 1 < end) at++;
        if (is_quoted) continue;
        depth += *at == '{' || *at == '[';
        if (depth == 0 && strchr(",]\n", *at)) return at;
        if (depth > 0 && (*at == '}' || *at == ']') && --depth == 0) return at + 1;
    }
    return depth == 0 ? end : NULL;
}

/* An open bracket may hide any number of entries, so it cannot be counted as one rejection. */
static tp_status fail_unclosed(const tp_manifest *manifest, uint32_t number, tp_error *err) {
    return tp_fail(
        err, TP_ERR_DATA, "bad_json",
        "%s:%u: from here on a bracket or quote is never closed; close it, or copy the file again if it was cut off",
        manifest->path.data, number);
}

/* For arrays, and for objects that were printed over several lines. */
static tp_status split_values(tp_manifest *manifest, tp_error *err) {
    bool is_in_array = false;
    uint32_t number = 1, last_number = 1;
    for (const char *at = manifest->text.data, *end = at + manifest->text.size; at < end; number += *at++ == '\n') {
        if (*at == ']' || (*at == '[' && !is_in_array)) {
            is_in_array = *at == '[';
        } else if (!strchr(" \t\n,", *at)) {
            const char *value_end = skip_value(at, end);
            if (!value_end) return fail_unclosed(manifest, number, err);
            TP_TRY(add_line(manifest, at, (size_t)(value_end - at), last_number = number, err));
            while (at + 1 < value_end) number += *at++ == '\n';
        }
    }
    return is_in_array ? fail_unclosed(manifest, last_number, err) : TP_OK;
}

static bool is_one_entry_per_line(const char *text) {
    text += strspn(text, " \t\n");
    if (*text == '{') { /* an object goes on if its brace stands alone, or the next line starts with a key */
        const char *line_end = strchrnul(text, '\n');
        bool goes_on = line_end[strspn(line_end, " \t\n")] == '"' && !skip_value(text, line_end);
        return !goes_on && text[1 + strspn(text + 1, " \t")] != '\n';
    }
    return *text != '[';
}

tp_status tp_manifest_read(const char *path, const char *encoding, tp_manifest *manifest, tp_error *err) {
    tp_buf_puts(&manifest->path, path);
    TP_TRY(tp_buf_status(&manifest->path, err));
    TP_TRY(tp_path_folder(path, &manifest->folder, err));
    TP_TRY(tp_file_read(path, MAX_MANIFEST_BYTES, &manifest->text, err));
    manifest->was_read = true;
    TP_TRY(tp_text_decode(path, encoding, &manifest->text, err));
    return is_one_entry_per_line(tp_buf_text(&manifest->text)) ? split_lines(manifest, err)
                                                               : split_values(manifest, err);
}

void tp_manifest_free(tp_manifest *manifest) {
    tp_buf_free(&manifest->path);
    tp_buf_free(&manifest->folder);
    tp_buf_free(&manifest->text);
    free(manifest->lines);
    *manifest = (tp_manifest){0};
}

/* cJSON ends a string at an escaped NUL, so we would see less of it than the trainer. */
static bool has_escaped_nul(const char *text, size_t size) {
    for (const char *end = text + size; text < end && (text = memchr(text, '\\', (size_t)(end - text))); text += 2)
        if (end - text >= 6 && memcmp(text, "\\u0000", 6) == 0) return true;
    return false;
}

/* Python writes NaN and Infinity for missing measurements, and reads them back. cJSON is given a copy of the line with
 * an empty array of the same length in their place, which no field that we use accepts as a number. */
static void mask_non_finite(char *text, size_t size) {
    bool is_quoted = false;
    for (size_t i = 0; i < size; i++) {
        if (text[i] == '"') is_quoted = !is_quoted;
        if (is_quoted && text[i] == '\\') i++;
        if (is_quoted) continue;
        size_t sign = text[i] == '-';
        size_t length = strncmp(text + i, "NaN", 3) == 0               ? 3
                        : strncmp(text + i + sign, "Infinity", 8) == 0 ? sign + 8
                                                                       : 0;
        if (length == 0) continue;
        memset(text + i, ' ', length);
        text[i] = '[';
        text[i + length - 1] = ']';
    }
}

static tp_status fail_syntax(const tp_entry *entry, size_t fault_offset, tp_error *err) {
    if (fault_offset >= CJSON_NESTING_LIMIT && fault_offset < entry->line_size &&
        strchr("[{", entry->line[fault_offset]))
        return tp_fail(
            err, TP_ERR_DATA, "bad_json",
            "the bracket in byte %zu of the line is out of place, or more than %d deep; correct or flatten the entry",
            fault_offset + 1, CJSON_NESTING_LIMIT);
    if (!memchr(entry->line, '{', entry->line_size) && memchr(entry->line, '|', entry->line_size))
        return tp_fail(err, TP_ERR_DATA, "bad_json",
                       "not valid JSON, but like a row of metadata.csv; make a manifest of that file with "
                       "`ttsprep manifest`");
    if (fault_offset < entry->line_size && entry->line[fault_offset] == '\\')
        return tp_fail(err, TP_ERR_DATA, "bad_json",
                       "not valid JSON at the backslash in byte %zu of the line; double it, or in a path write /",
                       fault_offset + 1);
    return tp_fail(err, TP_ERR_DATA, "bad_json",
                   "not valid JSON near byte %zu of the line; write one object per line, with double quotes",
                   fault_offset + 1);
}

/* Whether an escape of a surrogate starts here, whose second digit is one of `digits`. */
static bool is_surrogate(const char *at, const char *digits) {
    return at[0] == '\\' && at[1] == 'u' && (at[2] == 'd' || at[2] == 'D') &&
           strspn(at + 3, "0123456789abcdefABCDEF") >= 3 && strchr(digits, at[3]);
}

/* Python also reads half a surrogate pair, as is left when a text is cut inside an emoji. It becomes U+FFFC, which is
 * not spoken. */
static void mask_lone_surrogates(char *text) {
    for (char *at = text; (at = strchr(at, '\\')) && at[1]; at += 2) {
        if (is_surrogate(at, "89abAB") && is_surrogate(at + 6, "cdefCDEF"))
            at += 6;
        else if (is_surrogate(at, "89abcdefABCDEF"))
            for (int i = 0; i < 4; i++) at[2 + i] = "fffc"[i];
    }
}

tp_status tp_entry_parse_json(const tp_manifest *manifest, size_t index, tp_entry *entry, tp_error *err) {
    tp_entry_free(entry);
    entry->manifest = manifest;
    entry->line = manifest->text.data + manifest->lines[index].start;
    entry->line_size = manifest->lines[index].size;
    if (entry->line_size > MAX_LINE_BYTES)
        return tp_fail(err, TP_ERR_DATA, "bad_json", "the line is longer than %d MiB; put each entry on its own line",
                       MAX_LINE_BYTES >> 20);
    size_t fault_offset = 0;
    entry->root = tp_json_parse(entry->line, entry->line_size, &fault_offset);
    if (!entry->root && fault_offset != TP_JSON_NO_MEMORY) {
        if (!(entry->masked = strndup(entry->line, entry->line_size))) return tp_fail_memory(err);
        mask_non_finite(entry->masked, entry->line_size);
        mask_lone_surrogates(entry->masked);
        entry->root = tp_json_parse(entry->masked, entry->line_size, &fault_offset);
    }
    if (!entry->root)
        return fault_offset == TP_JSON_NO_MEMORY ? tp_fail_memory(err) : fail_syntax(entry, fault_offset, err);
    if (!cJSON_IsObject(entry->root))
        return tp_fail(err, TP_ERR_DATA, "bad_json",
                       "the line is not a JSON object; write it as {\"audio_filepath\": ..., \"text\": ...}");
    if (has_escaped_nul(entry->line, entry->line_size))
        return tp_fail(err, TP_ERR_DATA, "bad_json", "the line holds a NUL character (\\u0000); remove it");
    return TP_OK;
}

const cJSON *tp_entry_field(const tp_entry *entry, const char *name) {
    const cJSON *last = NULL;
    for (const cJSON *field = entry->root->child; field; field = field->next)
        if (strcmp(field->string, name) == 0) last = field;
    return last;
}

static const cJSON *given(const tp_entry *entry, const char *name) {
    const cJSON *value = tp_entry_field(entry, name);
    return cJSON_IsNull(value) ? NULL : value;
}

static tp_status fail_field(const char *name, const char *wanted, tp_error *err) {
    return tp_fail(err, TP_ERR_DATA, "bad_field", "\"%s\" is not %s; correct it in the manifest", name, wanted);
}

static tp_status read_string(const tp_entry *entry, const char *name, const char **text, tp_error *err) {
    const cJSON *value = given(entry, name);
    if (value && !cJSON_IsString(value)) return fail_field(name, "a string", err);
    if (value && value->valuestring[0]) *text = value->valuestring;
    return TP_OK;
}

static tp_status plain_spaces(tp_entry *entry, tp_error *err) {
    if (!entry->text || !tp_has_odd_spaces(entry->text)) return TP_OK;
    if (!(entry->spaced = strdup(entry->text))) return tp_fail_memory(err);
    tp_make_spaces_plain(entry->spaced);
    entry->text = entry->spaced;
    return TP_OK;
}

static tp_status read_seconds(const tp_entry *entry, const char *name, bool *present, double *seconds, tp_error *err) {
    const cJSON *value = given(entry, name);
    if (!value || (cJSON_IsString(value) && !value->valuestring[0])) return TP_OK;
    *present = true;
    *seconds = value->valuedouble;
    bool is_number = cJSON_IsNumber(value) || (cJSON_IsString(value) && tp_parse_double(value->valuestring, seconds));
    return is_number && *seconds >= 0 && isfinite(*seconds) ? TP_OK : fail_field(name, "a number of seconds", err);
}

static bool is_name_or_id(const cJSON *value) {
    return cJSON_IsString(value) ||
           (tp_json_is_whole(value) && value->valuedouble >= 0 && value->valuedouble <= TP_MAX_ID);
}

static bool is_length(const cJSON *value) {
    return cJSON_IsNumber(value) && value->valuedouble >= 0 && value->valuedouble < 1e9;
}

static bool is_array_of(const cJSON *array, bool (*accepts)(const cJSON *)) {
    if (!cJSON_IsArray(array)) return false;
    for (const cJSON *item = array->child; item; item = item->next)
        if (!accepts(item)) return false;
    return true;
}

static tp_status read_labels(tp_entry *entry, tp_error *err) {
    static const char *const speaker_fields[] = {"speaker", "speaker_id", "speaker_name"};
    for (size_t i = 0; i < TP_COUNT(speaker_fields) && !entry->speaker; i++) {
        entry->speaker = given(entry, speaker_fields[i]);
        if (cJSON_IsString(entry->speaker) && !entry->speaker->valuestring[0])
            entry->speaker = NULL; /* an empty cell */
    }
    entry->tokens = given(entry, "tokens");
    entry->durations = given(entry, "durations");
    for (cJSON *item = cJSON_IsArray(entry->durations) ? entry->durations->child : NULL; item; item = item->next)
        tp_json_unquote_number(item);
    if (entry->speaker && !is_name_or_id(entry->speaker))
        return fail_field(entry->speaker->string, "a name in quotes or a whole number from 0 to 16777215", err);
    if (entry->tokens && !is_array_of(entry->tokens, is_name_or_id))
        return fail_field("tokens", "a list of symbols in quotes or of whole numbers from 0 to 16777215", err);
    if (entry->durations && !is_array_of(entry->durations, is_length))
        return fail_field("durations", "a list of frame counts or seconds, none of them negative", err);
    return TP_OK;
}

/* Fields are passed on as they are spelled, so they must be spelled as a trainer can read them. */
static tp_status check_spelling(const tp_entry *entry, tp_error *err) {
    const char *fault = tp_json_find_nonstandard(entry->line, entry->line_size);
    if (!fault) return TP_OK;
    size_t offset = (size_t)(fault - entry->line);
    if (*fault == '\\') return fail_syntax(entry, offset, err);
    return tp_fail(err, TP_ERR_DATA, "bad_json", "not valid JSON at byte %zu of the line, %s", offset + 1,
                   (unsigned char)*fault < ' '
                       ? "which is a tab or another control character inside quotes; replace it with a space"
                       : "in a number such as 01 or 1.; write it as 1 or 1.0, or put it in quotes");
}

tp_status tp_entry_parse(const tp_manifest *manifest, size_t index, tp_entry *entry, tp_error *err) {
    TP_TRY(tp_entry_parse_json(manifest, index, entry, err));
    TP_TRY(read_string(entry, "audio_filepath", &entry->audio_filepath, err));
    TP_TRY(check_spelling(entry, err));
    if (!entry->audio_filepath)
        return tp_fail(err, TP_ERR_DATA, "bad_field", "the entry has no \"audio_filepath\"; add the path of its audio");
    TP_TRY(read_string(entry, "alignment_filepath", &entry->alignment_filepath, err));
    TP_TRY(read_string(entry, "text", &entry->text, err));
    const char *written = entry->text;
    TP_TRY(read_string(entry, "text_normalized", &entry->text, err));
    TP_TRY(read_string(entry, "normalized_text", &entry->text, err));
    entry->is_normalized = entry->text != written;
    TP_TRY(plain_spaces(entry, err));
    entry->language = cJSON_GetStringValue(tp_entry_field(entry, "language"));
    TP_TRY(read_seconds(entry, "offset", &entry->has_offset, &entry->offset_s, err));
    TP_TRY(read_seconds(entry, "duration", &entry->has_duration, &entry->duration_s, err));
    if (entry->has_offset && entry->duration_s == 0) entry->has_duration = false; /* as in NeMo: to the end */
    return read_labels(entry, err);
}

tp_json_scan tp_entry_scan(const tp_entry *entry) {
    const char *text = entry->masked ? entry->masked : entry->line;
    return (tp_json_scan){.next = text, .end = text + entry->line_size};
}

const char *tp_entry_scanned_value(const tp_entry *entry, const tp_json_scan *scan) {
    return entry->masked ? entry->line + (scan->value - entry->masked) : scan->value;
}

void tp_entry_free(tp_entry *entry) {
    free(entry->masked);
    free(entry->spaced);
    cJSON_Delete(entry->root);
    *entry = (tp_entry){0};
}
