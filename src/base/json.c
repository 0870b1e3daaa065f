#include "base/json.h"

#include "base/text_file.h"
#include "base/words.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

enum { MAX_FILE_BYTES = 256 << 20 };

static const char *skip_space(const char *at, const char *end) {
    while (at < end && (unsigned char)*at <= ' ') at++;
    return at;
}

cJSON *tp_json_parse(const char *text, size_t size, size_t *fault_offset) {
    const char *end = text;
    errno = 0; /* cJSON does not say why it failed, but malloc does */
    cJSON *root = cJSON_ParseWithLengthOpts(text, size, &end, false);
    if (root && (end = skip_space(end, text + size)) == text + size) return root;
    *fault_offset = !root && errno == ENOMEM ? TP_JSON_NO_MEMORY : (size_t)(end - text);
    cJSON_Delete(root);
    return NULL;
}

tp_status tp_json_read(const char *path, cJSON **root, tp_error *err) {
    tp_buf text = {0};
    size_t fault_offset = 0, line = 1;
    tp_status status = tp_text_file_read(path, NULL, MAX_FILE_BYTES, &text, err);
    *root = status == TP_OK ? tp_json_parse(tp_buf_text(&text), text.size, &fault_offset) : NULL;
    if (fault_offset == TP_JSON_NO_MEMORY) status = tp_fail_memory(err);
    if (status == TP_OK && !*root) {
        for (size_t i = 0; i < fault_offset; i++) line += text.data[i] == '\n';
        status = tp_fail(err, TP_ERR_DATA, "bad_json", "%s:%zu: not valid JSON; check the quotes, commas and brackets",
                         path, line);
    }
    tp_buf_free(&text);
    return status;
}

bool tp_json_is_whole(const cJSON *value) {
    return cJSON_IsNumber(value) && fabs(value->valuedouble) <= 0x1p53 &&
           value->valuedouble == floor(value->valuedouble);
}

void tp_json_unquote_number(cJSON *value) {
    double number;
    if (!cJSON_IsString(value) || !tp_parse_double(value->valuestring, &number)) return;
    value->type = cJSON_Number; /* cJSON_Delete still frees the string */
    cJSON_SetNumberHelper(value, number);
}

/* Leaves scan->next at the colon, comma or brace that follows the value. */
static bool scan_value(tp_json_scan *scan) {
    cJSON *value = cJSON_ParseWithLengthOpts(scan->value, (size_t)(scan->end - scan->value), &scan->next, false);
    scan->failed = !value;
    cJSON_Delete(value);
    scan->value_size = (size_t)(scan->next - scan->value);
    scan->next = skip_space(scan->next, scan->end);
    return !scan->failed;
}

bool tp_json_scan_next(tp_json_scan *scan) {
    if (!scan->value) scan->next = memchr(scan->next, '{', (size_t)(scan->end - scan->next));
    if (*scan->next == '}') return false;
    scan->value = skip_space(scan->next + 1, scan->end);
    if (*scan->value == '}' || !scan_value(scan)) return false; /* the key */
    scan->value = skip_space(scan->next + 1, scan->end);
    return scan_value(scan);
}

static void put_control(tp_buf *out, unsigned char byte) {
    if (byte == '\n' || byte == '\t')
        tp_buf_puts(out, byte == '\n' ? "\\n" : "\\t");
    else
        tp_buf_printf(out, "\\u%04x", byte);
}

void tp_json_quote(tp_buf *out, const char *text) {
    tp_buf_putc(out, '"');
    while (*text) {
        const char *plain = text;
        while ((unsigned char)*text >= ' ' && (unsigned char)*text < 0x80 && *text != '"' && *text != '\\') text++;
        tp_buf_append(out, plain, (size_t)(text - plain));
        if (!*text) break;
        utf8proc_int32_t code;
        utf8proc_ssize_t size =
            utf8proc_iterate((const utf8proc_uint8_t *)text, (utf8proc_ssize_t)strnlen(text, 4), &code);
        if (size < 0)
            tp_buf_puts(out, "\xEF\xBF\xBD");
        else if (code < ' ')
            put_control(out, (unsigned char)code);
        else if (code < 0x80)
            tp_buf_printf(out, "\\%c", *text);
        else
            tp_buf_append(out, text, (size_t)size);
        text += size < 0 ? 1 : size;
    }
    tp_buf_putc(out, '"');
}

static void new_line(tp_json *json) {
    if (json->indent > 0) tp_buf_printf(json->out, "\n%*s", json->indent * json->depth, "");
}

static void begin_value(tp_json *json, const char *key) {
    if (json->depth > 0) {
        if (json->has_items) tp_buf_puts(json->out, json->indent > 0 ? "," : ", ");
        new_line(json);
    }
    json->has_items = true;
    if (!key) return;
    tp_json_quote(json->out, key);
    tp_buf_puts(json->out, ": ");
}

void tp_json_open(tp_json *json, const char *key, char bracket) {
    begin_value(json, key);
    tp_buf_putc(json->out, bracket);
    json->depth++;
    json->has_items = false;
}

void tp_json_close(tp_json *json, char bracket) {
    json->depth--;
    if (json->has_items) new_line(json);
    tp_buf_putc(json->out, bracket);
    json->has_items = true;
    if (json->depth == 0) tp_buf_putc(json->out, '\n');
}

void tp_json_string(tp_json *json, const char *key, const char *text) {
    begin_value(json, key);
    if (text)
        tp_json_quote(json->out, text);
    else
        tp_buf_puts(json->out, "null");
}

void tp_json_int(tp_json *json, const char *key, int64_t value) {
    begin_value(json, key);
    tp_buf_printf(json->out, "%" PRId64, value);
}

void tp_json_double(tp_json *json, const char *key, double value) {
    begin_value(json, key);
    if (isfinite(value))
        tp_put_double(json->out, value);
    else
        tp_buf_puts(json->out, "null");
}

void tp_json_bool(tp_json *json, const char *key, bool value) {
    begin_value(json, key);
    tp_buf_puts(json->out, value ? "true" : "false");
}

static bool is_digit_at(const char *at, const char *end) {
    return at < end && *at >= '0' && *at <= '9';
}

/* Stops at the closing quote, or at what a string may not hold. */
static const char *skip_string(const char *at, const char *end) {
    for (at++; at < end && *at != '"' && (unsigned char)*at >= ' '; at++)
        if (*at == '\\' && *++at == 'u' && strspn(at + 1, "0123456789abcdefABCDEF") < 4) return at - 1;
    return at;
}

const char *tp_json_find_nonstandard(const char *text, size_t size) {
    for (const char *at = text, *end = text + size; at < end; at++) {
        if (*at == '"' && *(at = skip_string(at, end)) != '"') return at;
        if (*at == '.' && (at[-1] == '-' || !is_digit_at(at + 1, end))) return at;
        if (!is_digit_at(at, end)) continue;
        bool is_whole_part = at == text || !strchr(".eE", at[at - text > 1 && strchr("+-", at[-1]) ? -2 : -1]);
        if (is_whole_part && *at == '0' && is_digit_at(at + 1, end)) return at;
        while (is_digit_at(at + 1, end)) at++;
    }
    return NULL;
}

bool tp_json_copy(tp_json *json, const char *key, const char *text, size_t size) {
    begin_value(json, key);
    char *copy = tp_buf_extend(json->out, size);
    for (size_t i = 0; copy && i < size; i++) copy[i] = (char)((unsigned char)text[i] < ' ' ? ' ' : text[i]);
    return tp_json_find_nonstandard(text, size) != NULL;
}
