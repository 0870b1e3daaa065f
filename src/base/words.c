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

int tp_edit_distance(const char *a, const char *b) {
    enum { MAX_BYTES = 63 };
    int n_a = (int)strnlen(a, MAX_BYTES), n_b = (int)strnlen(b, MAX_BYTES), row[MAX_BYTES + 1] = {0};
    for (int j = 0; j <= n_b; j++) row[j] = j;
    for (int i = 1; i <= n_a; i++) {
        int diagonal = row[0];
        row[0] = i;
        for (int j = 1; j <= n_b; j++) {
            int best = diagonal + (tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]));
            if (row[j] + 1 < best) best = row[j] + 1;
            if (row[j - 1] + 1 < best) best = row[j - 1] + 1;
            diagonal = row[j];
            row[j] = best;
        }
    }
    return row[n_b];
}
