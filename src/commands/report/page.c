#include "commands/report/page.h"

#include "base/utf8.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

double tp_number_at(const cJSON *object, const char *key) {
    const cJSON *value = tp_member(object, key);
    return value && cJSON_IsNumber(value) ? value->valuedouble : NAN;
}

const char *tp_text_at(const cJSON *object, const char *key) {
    const char *text = cJSON_GetStringValue(tp_member(object, key));
    return text ? text : "";
}

/* In a script element only "<" can begin anything that HTML's parser heeds. */
static void escape_from(tp_buf *html, size_t start) {
    static const char escape[] = "\\u003c";
    size_t end = html->size, n_added = 0;
    for (size_t i = start; i < end; i++) n_added += html->data[i] == '<' ? strlen(escape) - 1 : 0;
    if (n_added == 0 || !tp_buf_extend(html, n_added)) return;
    for (char *from = html->data + end, *to = from + n_added; to > from;) {
        if (*--from == '<')
            memcpy(to -= sizeof escape - 1, escape, sizeof escape - 1);
        else
            *--to = *from;
    }
}

void tp_page_text(tp_page *page, const char *key, const char *text, size_t max_bytes) {
    char cut[TP_SENTENCE_BYTES + sizeof "…"];
    size_t start = page->html.size, size = max_bytes < TP_SENTENCE_BYTES ? max_bytes : TP_SENTENCE_BYTES;
    if (strnlen(text, size + 1) > size) {
        snprintf(cut, sizeof cut, "%.*s…", TP_CUT(text, size));
        text = cut;
    }
    tp_json_string(&page->json, key, text);
    escape_from(&page->html, start);
}

void tp_page_copy(tp_page *page, const cJSON *object, const char *key, size_t max_bytes) {
    const cJSON *value = tp_member(object, key);
    if (!value) return;
    if (cJSON_IsString(value)) tp_page_text(page, key, value->valuestring, max_bytes);
    if (cJSON_IsNumber(value)) tp_json_double(&page->json, key, value->valuedouble);
    if (cJSON_IsBool(value)) tp_json_bool(&page->json, key, cJSON_IsTrue(value));
}

void tp_page_number(tp_page *page, const char *key, double value) {
    char digits[32];
    snprintf(digits, sizeof digits, "%.4g", value);
    tp_json_double(&page->json, key, strtod(digits, NULL));
}

void tp_page_base64(tp_page *page, const char *key, const void *bytes, size_t size) {
    static const char letters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    const unsigned char *in = bytes;
    tp_json_string(&page->json, key, "");
    char *out = tp_buf_extend(&page->html, (size + 2) / 3 * 4);
    if (!out || page->html.failed) return;
    out--; /* over the closing quote */
    for (size_t i = 0; i < size; i += 3) {
        uint32_t group = 0;
        for (size_t j = i; j < i + 3; j++) group = group << 8 | (j < size ? in[j] : 0);
        for (size_t j = 0; j < 4; j++) *out++ = (char)(i + j <= size ? letters[group >> (18 - 6 * j) & 63] : '=');
    }
    *out = '"';
}

void tp_page_put_identity(tp_page *page, const cJSON *line) {
    static const char *const keys[] = {"rank", "score", "id", "manifest", "line", "audio_filepath", "speaker", "kept"};
    for (size_t i = 0; i < TP_COUNT(keys); i++) tp_page_copy(page, line, keys[i], TP_NAME_BYTES);
    tp_page_copy(page, line, "text", TP_SENTENCE_BYTES);
}
