#include "base/words.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void tp_put_double(tp_buf *buf, double value) {
    char text[32];
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value);
        if (strtod(text, NULL) == value) break;
    }
    tp_buf_puts(buf, text);
}

void tp_put_time(tp_buf *buf, double seconds) {
    long long whole_s = llround(seconds), whole_min = llround(seconds / 60);
    if (whole_s < 60)
        tp_buf_printf(buf, "%.1f s", seconds);
    else if (whole_s < 3600)
        tp_buf_printf(buf, "%lld min %02lld s", whole_s / 60, whole_s % 60);
    else
        tp_buf_printf(buf, "%lld h %02lld min", whole_min / 60, whole_min % 60);
}

void tp_put_printable(tp_buf *buf, const char *text) {
    for (; *text; text++) {
        unsigned char byte = (unsigned char)*text;
        tp_buf_append(buf, byte < 0x20 || byte == 0x7F ? "?" : text, 1);
    }
}

bool tp_parse_double(const char *text, double *value) {
    char *end;
    *value = strtod(text, &end);
    return end != text && end[strspn(end, " \t")] == '\0' && isfinite(*value);
}

bool tp_word_is_listed(const char *word, size_t size, const char *spaced_words) {
    enum { MAX_WORD_BYTES = 16 };
    char key[MAX_WORD_BYTES + 3] = " ";
    if (size > MAX_WORD_BYTES) return false;
    for (size_t i = 0; i < size; i++) key[i + 1] = (char)(word[i] >= 'A' && word[i] <= 'Z' ? word[i] | 0x20 : word[i]);
    key[size + 1] = ' ';
    return strstr(spaced_words, key) != NULL;
}

size_t tp_sequence_distance(const int64_t *x, size_t n, const int64_t *y, size_t m) {
    size_t row[TP_MAX_COMPARED + 1];
    for (; n > 0 && m > 0 && *x == *y; n--, m--) x++, y++;
    for (; n > 0 && m > 0 && x[n - 1] == y[m - 1]; m--) n--;
    if (n > TP_MAX_COMPARED || m > TP_MAX_COMPARED) return n + m;
    for (size_t j = 0; j <= m; j++) row[j] = j;
    for (size_t i = 0; i < n; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 0; j < m; j++) {
            size_t replaced = diagonal + (x[i] != y[j]), skipped = 1 + (row[j] < row[j + 1] ? row[j] : row[j + 1]);
            diagonal = row[j + 1];
            row[j + 1] = replaced < skipped ? replaced : skipped;
        }
    }
    return row[m];
}

int tp_edit_distance(const char *a, const char *b) {
    enum { MAX_BYTES = 63 };
    int64_t x[MAX_BYTES] = {0}, y[MAX_BYTES] = {0};
    size_t n = strnlen(a, MAX_BYTES), m = strnlen(b, MAX_BYTES);
    for (size_t i = 0; i < n; i++) x[i] = tolower((unsigned char)a[i]);
    for (size_t j = 0; j < m; j++) y[j] = tolower((unsigned char)b[j]);
    return (int)tp_sequence_distance(x, n, y, m);
}
