/* Signs that are words only beside numbers: "5 - 3 = 2", "5 x 3", "2x" and "$5/month". */
#include "text/spoken/forms.h"

#include <string.h>

bool tp_in_equation(const char *at) {
    enum { MAX_EQUATION_BYTES = 40 };
    for (int i = 0; i < MAX_EQUATION_BYTES && *at && strchr("0123456789.,$ +-*/x()", *at); i++, at++)
        if (strchr(".,", *at) && !tp_at_digit(at + 1)) return false;
    return *at == '=';
}

bool tp_at_signed_number(const char *at) {
    const char *unsigned_part = tp_match("-|−", at);
    if (unsigned_part) at = unsigned_part;
    if (tp_is_currency_sign(tp_peek(at))) at = tp_step(at);
    return tp_at_digit(at + (*at == '.'));
}

/* Whether a number, or a number and one word, end at `end`. */
static bool follows_quantity(const char *text, const char *end) {
    enum { MAX_UNIT_BYTES = 16 };
    const char *at = end;
    while (at > text && end - at < MAX_UNIT_BYTES && (at[-1] | 0x20) >= 'a' && (at[-1] | 0x20) <= 'z') at--;
    if (at < end && at > text && at[-1] == ' ') at--;
    return tp_digit_value(tp_peek_back(text, at)) >= 0;
}

static const char *read_per(tp_reader *reader, const char *at, tp_readings *readings) {
    for (const tp_substitution *s = reader->conventions->per_units; s && s->written; s++) {
        const char *end = tp_match(s->written, at + 1);
        if (!end || !follows_quantity(reader->text, at)) continue;
        *readings = tp_readings_of(reader, reader->conventions->per);
        tp_readings_append(reader, readings, s->spoken);
        return end;
    }
    return NULL;
}

const char *tp_read_operator(tp_reader *reader, const char *at, tp_readings *readings) {
    const tp_conventions *conventions = reader->conventions;
    if (!conventions->operators || !*at) return NULL;
    if (*at == '/') return read_per(reader, at, readings);
    const char *end = tp_step(at), *next = tp_skip_space(end), *spoken = NULL;
    bool is_spaced = at > reader->text && at[-1] == ' ';
    if (is_spaced != (next > end) || !(is_spaced ? tp_at_signed_number(next) : tp_at_digit(next))) return NULL;
    if (is_spaced && tp_is_dash(tp_peek(at)) && tp_in_equation(next)) spoken = conventions->minus;
    for (const tp_substitution *s = conventions->operators; s->written; s++)
        if (tp_match(s->written, at)) spoken = s->spoken;
    if (!spoken || !follows_quantity(reader->text, at - is_spaced)) return NULL;
    *readings = tp_readings_of(reader, spoken);
    return end;
}

/* "2x" and "2x4". "0x10" is hexadecimal. */
const char *tp_read_multiplier(tp_reader *reader, const char *at, tp_readings *readings) {
    const tp_conventions *conventions = reader->conventions;
    tp_numeral first, second;
    if (!conventions->times || !tp_scan_numeral(reader, at, &first) || *first.end != 'x') return NULL;
    if (first.whole.leading_zero || (first.whole.value == 0 && !first.decimals.count)) return NULL;
    const char *end = first.end + 1;
    *readings = tp_say_amount(reader, &first, NULL);
    if (!tp_at_digit(end) || !tp_scan_numeral(reader, end, &second)) {
        tp_readings_append(reader, readings, conventions->times);
        return end;
    }
    tp_readings other = tp_say_amount(reader, &second, NULL);
    tp_readings_append(reader, readings, tp_in_equation(end) ? conventions->times : conventions->by);
    tp_readings_join(reader, readings, " ", &other);
    return second.end;
}
