/* NeMo manifests: one JSON object per line. Arrays of such objects, and objects printed over several lines, are read
 * too. */
#ifndef TP_CORPUS_MANIFEST_H
#define TP_CORPUS_MANIFEST_H

#include "base/json.h"

typedef struct {
    size_t start;
    uint32_t size, number; /* lines count from 1, blank ones included */
} tp_manifest_line;

/* Holds the text, and where each entry lies in it; entries are parsed when they are needed. Starts as {0}. */
typedef struct {
    tp_buf path, folder, text;
    tp_manifest_line *lines; /* those that are not blank */
    size_t n_lines, lines_capacity;
    bool was_read; /* so any failure lies in what the file holds, not in its path */
} tp_manifest;

/* Fails as tp_text_file_read does, and with TP_ERR_DATA "bad_json" if such an array or object is never closed. */
tp_status tp_manifest_read(const char *path, const char *encoding, tp_manifest *manifest, tp_error *err);
void tp_manifest_free(tp_manifest *manifest);

enum { TP_MAX_ID = (1 << 24) - 1 }; /* of a speaker or token given as a number */

/* One parsed line. Absent and null fields are NULL. Starts as {0}, and may be parsed into again. */
typedef struct {
    cJSON *root;
    const tp_manifest *manifest;
    const char *line; /* the entry's own text */
    size_t line_size;
    char *masked; /* what cJSON was given instead, if the line has NaN, Infinity or a lone surrogate */
    char *spaced; /* holds `text`, if that is not the field as it stands */

    const char *audio_filepath, *alignment_filepath;
    const char *text;     /* normalized_text, else text_normalized, else text; with " " for every kind of space */
    const char *language; /* as it is written, if it is a string */
    bool is_normalized;   /* `text` is one of the first two */
    bool has_offset, has_duration;
    double offset_s, duration_s;
    const cJSON *speaker;   /* a name or an id */
    const cJSON *tokens;    /* an array of names or ids */
    const cJSON *durations; /* an array of numbers */
    const uint8_t *choices; /* as in tp_written; only tp_item_parse gives any */
} tp_entry;

/* Parses the line's JSON and looks at no field. Failure is TP_ERR_DATA "bad_json". */
tp_status tp_entry_parse_json(const tp_manifest *manifest, size_t index, tp_entry *entry, tp_error *err);

/* Parses the line and fills in the fields. A fault is TP_ERR_DATA "bad_json" or "bad_field"; audio_filepath is set even
 * then if the line has one. Messages leave out the manifest and line, which the caller reports beside them. */
tp_status tp_entry_parse(const tp_manifest *manifest, size_t index, tp_entry *entry, tp_error *err);

/* The field's value, or NULL if there is no such field. Of two with one name the last counts, as in Python. */
const cJSON *tp_entry_field(const tp_entry *entry, const char *name);

/* Steps through the fields in step with root->child, giving each value as it is spelled in the line. */
tp_json_scan tp_entry_scan(const tp_entry *entry);
const char *tp_entry_scanned_value(const tp_entry *entry, const tp_json_scan *scan);

void tp_entry_free(tp_entry *entry);

#endif
