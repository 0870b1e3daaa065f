#include "labels/label_text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_SHOWN_BYTES 60
#define MAX_NUMBER_BYTES 100

tp_span tp_span_of(const char *text) {
    return (tp_span){text, strlen(text)};
}

bool tp_spans_equal(tp_span a, tp_span b) {
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

bool tp_span_is(tp_span span, const char *text) {
    return tp_spans_equal(span, tp_span_of(text));
}

static int lower(char c) {
    return c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c;
}

bool tp_spans_alike(tp_span a, tp_span b) {
    if (a.size != b.size) return false;
    for (size_t i = 0; i < a.size; i++)
        if (lower(a.data[i]) != lower(b.data[i])) return false;
    return true;
}

tp_span tp_span_after(tp_span span, size_t n_bytes) {
    return (tp_span){span.data + n_bytes, span.size - n_bytes};
}

/* The length of the white-space character at one end of the span, or 0. */
static size_t space_bytes(tp_span span, bool at_end) {
    if (span.size == 0) return 0;
    const char *end = span.data + span.size;
    unsigned char c = (unsigned char)(at_end ? end[-1] : span.data[0]);
    if (c < 0x80) return c == ' ' || (c >= '\t' && c <= '\r');
    if (span.size >= 2 && memcmp(at_end ? end - 2 : span.data, "\u00A0", 2) == 0) return 2;
    if (span.size >= 3 && memcmp(at_end ? end - 3 : span.data, "\u3000", 3) == 0) return 3;
    return 0;
}

tp_span tp_span_trim(tp_span span) {
    for (size_t n; (n = space_bytes(span, false)) > 0;) span = tp_span_after(span, n);
    for (size_t n; (n = space_bytes(span, true)) > 0;) span.size -= n;
    return span;
}

int tp_span_shown(tp_span span) {
    size_t size = 0;
    while (size < span.size && span.data[size] != '\n' && (size < MAX_SHOWN_BYTES || (span.data[size] & 0xC0) == 0x80))
        size++;
    return (int)size;
}

tp_span tp_span_take_field(tp_span *rest) {
    size_t start = 0;
    while (start < rest->size && (rest->data[start] == ' ' || rest->data[start] == '\t')) start++;
    size_t end = start;
    while (end < rest->size && rest->data[end] != ' ' && rest->data[end] != '\t') end++;
    tp_span field = {rest->data + start, end - start};
    *rest = tp_span_after(*rest, end);
    return field;
}

bool tp_is_hash_comment(tp_span line) {
    if (line.size == 0 || line.data[0] != '#') return false;
    return tp_span_take_field(&line).size == 1 || !tp_span_is_number(tp_span_take_field(&line));
}

bool tp_line_cursor_take(tp_line_cursor *cursor, tp_span *line) {
    while (cursor->rest.size > 0) {
        const char *newline = memchr(cursor->rest.data, '\n', cursor->rest.size);
        size_t size = newline ? (size_t)(newline - cursor->rest.data) : cursor->rest.size;
        *line = tp_span_trim((tp_span){cursor->rest.data, size});
        cursor->rest = tp_span_after(cursor->rest, newline ? size + 1 : size);
        cursor->number++;
        if (line->size > 0) return true;
    }
    return false;
}

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

bool tp_span_is_count(tp_span span) {
    for (size_t i = 0; i < span.size; i++)
        if (!is_digit(span.data[i])) return false;
    return span.size > 0;
}

/* Whether the span began with a minus. */
static bool take_sign(tp_span *span) {
    bool is_negative = span->size > 0 && span->data[0] == '-';
    if (is_negative || (span->size > 0 && span->data[0] == '+')) *span = tp_span_after(*span, 1);
    return is_negative;
}

static bool read_exponent(tp_span span, int *exponent) {
    if (lower(span.data[0]) != 'e') return false;
    span = tp_span_after(span, 1);
    bool is_negative = take_sign(&span);
    if (!tp_span_is_count(span) || span.size > 4) return false;
    int magnitude = 0;
    for (size_t i = 0; i < span.size; i++) magnitude = magnitude * 10 + (span.data[i] - '0');
    *exponent += is_negative ? -magnitude : magnitude;
    return true;
}

/* digits * 10^exponent. Up to 15 digits and 10^22 both are exact doubles, so one operation rounds correctly (Clinger,
 * 1990). The rest go to strtod with no decimal point, the one thing that it reads by locale. */
static double scale_digits(const char *digits, int n_digits, int exponent) {
    static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                    1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    if (n_digits <= 15 && abs(exponent) < (int)TP_COUNT(powers)) {
        int64_t whole = 0;
        for (int i = 0; i < n_digits; i++) whole = whole * 10 + (digits[i] - '0');
        return exponent < 0 ? (double)whole / powers[-exponent] : (double)whole * powers[exponent];
    }
    char plain[MAX_NUMBER_BYTES + 16];
    snprintf(plain, sizeof plain, "%.*se%d", n_digits, digits, exponent);
    return strtod(plain, NULL);
}

bool tp_span_number(tp_span span, double *value) {
    if (span.size > MAX_NUMBER_BYTES) return false;
    bool is_negative = take_sign(&span), in_fraction = false;
    char digits[MAX_NUMBER_BYTES];
    int n_digits = 0, exponent = 0;
    for (; span.size > 0; span = tp_span_after(span, 1)) {
        char c = span.data[0];
        if (is_digit(c)) {
            digits[n_digits++] = c;
            exponent -= in_fraction;
        } else if (!in_fraction && (c == '.' || (c == ',' && span.size > 1))) {
            in_fraction = true;
        } else {
            break;
        }
    }
    if (n_digits == 0 || (span.size > 0 && !read_exponent(span, &exponent))) return false;
    double magnitude = scale_digits(digits, n_digits, exponent);
    *value = is_negative ? -magnitude : magnitude;
    return isfinite(magnitude);
}

bool tp_span_is_number(tp_span span) {
    double value;
    return tp_span_number(span, &value);
}
