/* JSON. cJSON parses; writing is done here, because cJSON's printer rounds doubles and 64-bit integers. */
#ifndef TP_BASE_JSON_H
#define TP_BASE_JSON_H

#include "base/buffer.h"

#include <cJSON.h>

#define TP_JSON_NO_MEMORY SIZE_MAX

/* Parses text that must hold exactly one value. Otherwise gives NULL, and the offset of the fault or TP_JSON_NO_MEMORY.
 */
cJSON *tp_json_parse(const char *text, size_t size, size_t *fault_offset);

/* In text that cJSON has accepted, the first thing that the standard and Python do not allow, or NULL: a control
 * character in a string, a \u without four hexadecimal digits, or a number such as 01 or 1. */
const char *tp_json_find_nonstandard(const char *text, size_t size);

/* Reads a file of UTF-8, or of UTF-16 with its mark. Bad syntax is TP_ERR_DATA "bad_json". */
tp_status tp_json_read(const char *path, cJSON **root, tp_error *err);

/* The member's text, or "" if it is absent or not a string. */
static inline const char *tp_json_text_of(const cJSON *object, const char *key) {
    const char *text = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(object, key));
    return text ? text : "";
}

/* True for a number with no fractional part that a double holds exactly. */
bool tp_json_is_whole(const cJSON *value);

/* Turns a string that holds a number, such as "12", into that number. */
void tp_json_unquote_number(cJSON *value);

/* Steps through the members of an object that cJSON has accepted, giving each value's own text. Start with
 * {.next = text, .end = text + size}, and stop when it returns false. */
typedef struct {
    const char *next, *end;
    const char *value;
    size_t value_size;
    bool failed; /* no memory */
} tp_json_scan;

bool tp_json_scan_next(tp_json_scan *scan);

/* Appends text as a JSON string. Bytes that are not UTF-8 become U+FFFD. */
void tp_json_quote(tp_buf *out, const char *text);

/* Writes one value into `out`. `key` is NULL inside an array and for the outermost value. */
typedef struct {
    tp_buf *out;
    int indent; /* spaces per level; 0 writes a single line */
    int depth;
    bool has_items;
} tp_json;

void tp_json_open(tp_json *json, const char *key, char bracket);
/* Closing the outermost bracket also ends the line. */
void tp_json_close(tp_json *json, char bracket);
/* NULL gives null. Bytes that are not UTF-8 become U+FFFD. */
void tp_json_string(tp_json *json, const char *key, const char *text);
void tp_json_int(tp_json *json, const char *key, int64_t value);
/* A value that is not finite gives null. */
void tp_json_double(tp_json *json, const char *key, double value);
void tp_json_bool(tp_json *json, const char *key, bool value);

/* Copies the text of a parsed value onto one line, so that numbers keep every digit. Returns whether
 * tp_json_find_nonstandard finds anything in it. */
bool tp_json_copy(tp_json *json, const char *key, const char *text, size_t size);

#endif
