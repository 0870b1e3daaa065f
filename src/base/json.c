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

static bool scan_value(tp_json_scan *scan) {
    scan->value = skip_space(scan->next, scan->end);
    cJSON *value = cJSON_ParseWithLengthOpts(scan->value, (size_t)(scan->end - scan->value), &scan->next, false);
    scan->failed = !value;
    cJSON_Delete(value);
    scan->value_size = (size_t)(scan->next - scan->value);
    scan->next = skip_space(scan->next, scan->end);
    return !scan->failed;
}

static bool scan_mark(tp_json_scan *scan, char mark) {
    scan->next = skip_space(scan->next, scan->end);
    if (scan->next == scan->end || *scan->next != mark) return false;
    scan->next++;
    return true;
}

bool tp_json_scan_next(tp_json_scan *scan) {
    bool is_first = !scan->opener;
    if (is_first && scan->end - scan->next >= 3 && memcmp(scan->next, "\xEF\xBB\xBF", 3) == 0)
        scan->next += 3; /* cJSON skips a byte-order mark */
    if (is_first && scan_mark(scan, '{')) scan->opener = '{';
    if (!scan->opener && scan_mark(scan, '[')) scan->opener = '[';
    if (scan_mark(scan, scan->opener == '{' ? '}' : ']')) return false;
    bool ok = scan->opener && (is_first || scan_mark(scan, ','));
    if (scan->opener == '{') ok = ok && scan_value(scan) && scan_mark(scan, ':');
    ok = ok && scan_value(scan);
    scan->failed = !ok;
    return ok;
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

/* Copies from an opening quote to its closing one, and returns what follows. */
static const char *copy_string(tp_buf *out, const char *at, const char *end, bool *mended) {
    const char *plain = at++;
    for (; at < end && *at != '"'; at += *at == '\\' ? 2 : 1) {
        if ((unsigned char)*at >= ' ') continue;
        tp_buf_append(out, plain, (size_t)(at - plain));
        put_control(out, (unsigned char)*at);
        plain = at + 1;
        *mended = true;
    }
    at = at < end ? at + 1 : end;
    tp_buf_append(out, plain, (size_t)(at - plain));
    return at;
}

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static const char *copy_number(tp_buf *out, const char *at, const char *end, bool *mended) {
    const char *start = at, *digits = at + (*at == '-');
    while (at < end && (is_digit(*at) || strchr("+-.eE", *at))) at++;
    const char *dot = memchr(start, '.', (size_t)(at - start));
    bool is_strict = digits < at && is_digit(*digits) && !(*digits == '0' && digits + 1 < at && is_digit(digits[1])) &&
                     !(dot && (dot + 1 == at || !is_digit(dot[1])));
    double value = is_strict ? 0 : strtod(start, NULL);
    if (is_strict)
        tp_buf_append(out, start, (size_t)(at - start));
    else if (isfinite(value))
        tp_put_double(out, value);
    else
        tp_buf_puts(out, value < 0 ? "-1e999" : "1e999"); /* JSON has no word for infinity */
    *mended |= !is_strict;
    return at;
}

bool tp_json_copy(tp_json *json, const char *key, const char *text, size_t size) {
    begin_value(json, key);
    bool mended = false;
    for (const char *end = text + size; text < end;) {
        if (*text == '"') {
            text = copy_string(json->out, text, end, &mended);
        } else if (is_digit(*text) || (*text == '-' && text + 1 < end && text[1] != 'I')) { /* not Python's -Infinity */
            text = copy_number(json->out, text, end, &mended);
        } else {
            tp_buf_append(json->out, (unsigned char)*text < ' ' ? " " : text, 1);
            text++;
        }
    }
    return mended;
}
