/* Money, percentages, units and fractions. */
#include "text/spoken/forms.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { MILLION = 1000000, FRACTION_SLASH = 0x2044 };

static const struct {
    int32_t sign;
    int numerator, denominator;
} FRACTION_SIGNS[] = {{0xBC, 1, 4},   {0xBD, 1, 2},   {0xBE, 3, 4},   {0x2150, 1, 7}, {0x2151, 1, 9}, {0x2152, 1, 10},
                      {0x2153, 1, 3}, {0x2154, 2, 3}, {0x2155, 1, 5}, {0x2156, 2, 5}, {0x2157, 3, 5}, {0x2158, 4, 5},
                      {0x2159, 1, 6}, {0x215A, 5, 6}, {0x215B, 1, 8}, {0x215C, 3, 8}, {0x215D, 5, 8}, {0x215E, 7, 8}};

typedef struct {
    int64_t numerator, denominator;
} fraction;

static const char *scan_fraction_sign(const char *at, fraction *found) {
    int32_t c = tp_peek(at);
    for (size_t i = 0; c >= FRACTION_SIGNS[0].sign && i < TP_COUNT(FRACTION_SIGNS); i++) {
        if (c != FRACTION_SIGNS[i].sign) continue;
        *found = (fraction){FRACTION_SIGNS[i].numerator, FRACTION_SIGNS[i].denominator};
        return tp_step(at);
    }
    return NULL;
}

bool tp_at_fraction_sign(const char *at) {
    return scan_fraction_sign(at, &(fraction){0});
}

/* Only a proper fraction with a usual denominator: "24/7" and "9/11" are none. */
static const char *scan_fraction(const char *at, fraction *found) {
    tp_digits top = tp_scan_digits(at);
    if (!top.count) return scan_fraction_sign(at, found);
    if (*top.end != '/' && tp_peek(top.end) != FRACTION_SLASH) return NULL;
    tp_digits bottom = tp_scan_digits(tp_step(top.end));
    if (top.leading_zero || bottom.leading_zero || top.value < 1 || bottom.value <= top.value) return NULL;
    if (bottom.value > 100 && bottom.value % 1000 != 0) return NULL;
    if (top.value > 1 && bottom.value > 10 && bottom.value % 4 != 0) return NULL;
    *found = (fraction){top.value, bottom.value};
    const char *suffixed = tp_match("th|ths|rd|rds|nd|nds", bottom.end);
    return suffixed ? suffixed : bottom.end;
}

static tp_readings say_fraction(tp_reader *reader, fraction f, bool after_whole) {
    const tp_fraction_words *words = reader->conventions->fractions;
    bool one = f.numerator == 1;
    tp_readings readings = tp_say_in(reader, NULL, f.numerator), over = readings, parts;
    if (one)
        tp_readings_add(reader, &readings, words->article, after_whole && f.denominator <= 4 ? -TP_COMMON : TP_COMMON);
    if (f.denominator == 2 || f.denominator == 4) {
        const char *one_part = f.denominator == 2 ? words->half : words->quarter;
        parts = tp_readings_of(reader, one ? one_part : f.denominator == 2 ? words->halves : words->quarters);
    } else {
        parts = tp_say_ordinal(reader, f.denominator, NULL);
        if (!one) tp_readings_wrap(reader, "", &parts, reader->conventions->plural_ending);
    }
    tp_readings_join(reader, &readings, " ", &parts);
    if (after_whole) return readings;
    if (one && f.denominator == 2) tp_readings_add(reader, &readings, words->half, TP_COMMON);
    parts = tp_say_in(reader, NULL, f.denominator);
    tp_readings_append(reader, &over, words->over);
    tp_readings_join(reader, &over, " ", &parts);
    tp_readings_merge(reader, &readings, &over, TP_RARE);
    return readings;
}

/* A number, a fraction, or both. */
typedef struct {
    tp_numeral numeral;
    bool has_numeral;
    fraction part;       /* zeros for none */
    bool describes_noun; /* as in "a $20 bill" */
    const char *end;
} quantity;

static bool scan_quantity(const tp_reader *reader, const char *at, quantity *q) {
    *q = (quantity){0};
    if (reader->conventions->fractions && (q->end = scan_fraction(at, &q->part))) return true;
    if (!tp_scan_numeral(reader, at, &q->numeral)) return false;
    q->has_numeral = true, q->end = q->numeral.end;
    if (!reader->conventions->fractions || !tp_is_integer(&q->numeral)) return true;
    const char *end = scan_fraction(*q->end == '-' ? q->end + 1 : tp_skip_space(q->end), &q->part);
    if (end && *end != '/')
        q->end = end;
    else
        q->part = (fraction){0};
    return true;
}

static tp_readings say_quantity(tp_reader *reader, const quantity *q, const char *rule_set) {
    if (!q->has_numeral) return say_fraction(reader, q->part, false);
    tp_readings readings =
                    tp_say_amount(reader, &q->numeral, rule_set ? rule_set : reader->conventions->counted_rule_set),
                more;
    const tp_digits *whole = &q->numeral.whole;
    if (q->part.denominator) {
        more = say_fraction(reader, q->part, true);
        tp_readings_append(reader, &readings, reader->conventions->fractions->conjunction);
        tp_readings_join(reader, &readings, " ", &more);
    } else if (reader->conventions->oh && tp_is_integer(&q->numeral) && (whole->count == 3 || whole->count == 4)) {
        more = tp_say_in_pairs(reader, whole->value);
        tp_readings_merge(reader, &readings, &more, TP_RARE);
    }
    return readings;
}

static bool is_singular(const quantity *q) {
    return !q->has_numeral || (q->numeral.whole.value == 1 && !q->numeral.decimals.count && !q->part.denominator);
}

/* Whether what lies from `at` to `end` is between "a" and a word. The A of "plan A" is no article. */
static bool describes_noun(const tp_reader *reader, const char *at, const char *end) {
    const char *article = tp_word_before(reader->text, at);
    if (!article || !tp_match_any_case(reader->conventions->indefinite_articles, article, NULL)) return false;
    if (tp_is_capital(*article) && tp_word_before(reader->text, article)) return false;
    return (*end == ' ' || *end == '-') && tp_is_word_part(tp_peek(end + 1));
}

const char *tp_read_fraction(tp_reader *reader, const char *at, tp_readings *readings) {
    quantity q;
    if (!scan_quantity(reader, at, &q) || !q.part.denominator) return NULL;
    *readings = say_quantity(reader, &q, NULL);
    return q.end;
}

static const char *match_substitution(const tp_substitution *s, const char *at, const char **spoken) {
    for (; s && s->written; s++) {
        const char *end = tp_match(s->written, at);
        if (!end) continue;
        *spoken = s->spoken;
        return end;
    }
    return NULL;
}

/* ICU chooses the unit's plural by the last digits, and by whether there are decimals. */
static void add_unit(tp_reader *reader, const quantity *q, const char *unit, bool singular, tp_readings *readings) {
    char amount[TP_WORD_BYTES], before[TP_PHRASE_BYTES], after[TP_PHRASE_BYTES];
    int64_t whole = singular ? 1 : q->numeral.whole.value < 0 ? MILLION : q->numeral.whole.value;
    snprintf(amount, sizeof amount, "%" PRId64 "%s", whole,
             !singular && (q->numeral.decimals.count || q->part.denominator) ? ".5" : "");
    if (tp_spell_unit(reader->speller, unit, amount, before, after) && (before[0] || after[0]))
        tp_readings_wrap(reader, before, readings, after);
    else
        readings->count = 0;
}

/* The "m" of "5m people" is no unit. */
static void add_scale(tp_reader *reader, const quantity *q, const char *end, tp_readings *readings) {
    const char *scale = NULL;
    if (match_substitution(reader->conventions->scales, tp_skip_space(q->end), &scale) != end) return;
    tp_readings scaled = say_quantity(reader, q, NULL);
    tp_readings_append(reader, &scaled, scale);
    bool counts = tp_at_counted_noun(reader->conventions, tp_skip_space(end));
    tp_readings_merge(reader, readings, &scaled, *q->end == ' ' ? TP_RARE : counts ? -TP_COMMON : TP_COMMON);
}

const char *tp_read_measure(tp_reader *reader, const char *at, tp_readings *readings) {
    quantity q;
    if (!scan_quantity(reader, at, &q)) return NULL;
    bool hyphen = *q.end == '-'; /* "a 5-km run" */
    const char *symbol = hyphen ? q.end + 1 : tp_skip_space(q.end), *unit = NULL;
    const char *end = match_substitution(reader->conventions->units, symbol, &unit);
    if (!end) end = match_substitution(tp_common_units, symbol, &unit);
    if (!end && q.numeral.decimals.count) end = match_substitution(reader->conventions->decimal_units, symbol, &unit);
    if (!end) return NULL;
    if (symbol > q.end && tp_match(reader->conventions->word_units, symbol) && tp_skip_inner_stop(end) == end)
        return NULL;
    if (*end == '/' && tp_is_word_part(tp_peek(end + 1)) && !tp_read_operator(reader, end, &(tp_readings){0}))
        return end; /* a compound unit that the tables lack */
    bool is_letter = end == symbol + 1 && tp_is_word_part(*symbol);
    if (is_letter &&
        (*end == '\'' || tp_peek(end) == 0x2019 || *end == '-' || (*end == '.' && tp_is_word_part(tp_peek(end + 1)))))
        return NULL;
    tp_readings amount = say_quantity(reader, &q, NULL);
    *readings = amount;
    add_unit(reader, &q, unit, hyphen || is_singular(&q), readings);
    if (reader->conventions->plural_ending && readings->count) {
        add_unit(reader, &q, unit, true, &amount);
        tp_readings_merge(reader, readings, &amount, describes_noun(reader, at, end) ? -TP_UNCOMMON : TP_UNCOMMON);
    }
    if (readings->count) add_scale(reader, &q, end, readings);
    return reader->conventions->abbreviations && tp_is_small_letter(tp_peek_back(at, end)) ? tp_skip_inner_stop(end)
                                                                                           : end;
}

/* 5'9". One such mark alone could be a quotation mark. */
const char *tp_read_height(tp_reader *reader, const char *at, tp_readings *readings) {
    quantity feet, inches;
    if (!reader->conventions->fractions || !scan_quantity(reader, at, &feet)) return NULL;
    const char *mark = tp_match("'|’|′", feet.end);
    if (!mark || !scan_quantity(reader, tp_skip_space(mark), &inches)) return NULL;
    const char *end = tp_match("\"|”|″|''", inches.end);
    if (!end) return NULL;
    tp_readings rest = say_quantity(reader, &inches, NULL), bare = rest, shorter = say_quantity(reader, &feet, NULL);
    *readings = shorter;
    add_unit(reader, &feet, "foot", is_singular(&feet), readings);
    add_unit(reader, &feet, "foot", true, &shorter);
    add_unit(reader, &inches, "inch", is_singular(&inches), &rest);
    tp_readings_merge(reader, readings, &shorter, TP_COMMON);
    tp_readings_merge(reader, &rest, &bare, TP_COMMON);
    tp_readings_join(reader, readings, " ", &rest);
    return end;
}

static const char *match_currency(const tp_reader *reader, const char *at, const tp_currency **currency) {
    for (const tp_currency *c = reader->conventions->currencies; c && c->signs; c++) {
        const char *end = tp_match(c->signs, at);
        if (!end) continue;
        *currency = c;
        return end;
    }
    return NULL;
}

static tp_readings say_cents(tp_reader *reader, const tp_currency *currency, int64_t cents) {
    tp_readings readings = tp_say_in(reader, reader->conventions->counted_rule_set, cents);
    tp_readings_append(reader, &readings, cents == 1 ? currency->one_cent : currency->cents);
    return readings;
}

static tp_readings say_units(tp_reader *reader, const tp_currency *currency, const quantity *q) {
    tp_readings amount = say_quantity(reader, q, currency->rule_set), readings = amount;
    bool millions = tp_is_integer(&q->numeral) && q->numeral.whole.value > 0 && q->numeral.whole.value % MILLION == 0;
    const char *many = millions && currency->after_million ? currency->after_million : currency->many;
    tp_readings_append(reader, &readings, is_singular(q) ? currency->one : many);
    if (reader->conventions->plural_ending) { /* "a five dollar bill" */
        tp_readings_append(reader, &amount, currency->one);
        tp_readings_merge(reader, &readings, &amount, q->describes_noun ? -TP_UNCOMMON : TP_UNCOMMON);
    }
    return readings;
}

/* "twelve dollars fifty cents", "twelve dollars fifty" and "twelve fifty". */
static tp_readings say_price(tp_reader *reader, const tp_currency *currency, quantity q) {
    if (q.numeral.decimals.count != 2 || !currency->cents) return say_units(reader, currency, &q);
    int64_t cents = q.numeral.decimals.value;
    tp_readings decimal = say_units(reader, currency, &q);
    q.numeral.decimals = (tp_digits){0};
    if (cents == 0) return say_units(reader, currency, &q);
    tp_readings named = say_cents(reader, currency, cents), bare = tp_say_pair(reader, cents);
    if (q.numeral.whole.value == 0) {
        tp_readings_merge(reader, &named, &decimal, TP_RARE);
        return named;
    }
    tp_readings readings = say_units(reader, currency, &q), unnamed = readings,
                shortest = say_quantity(reader, &q, NULL);
    tp_readings_append(reader, &readings, reader->conventions->before_cents);
    tp_readings_join(reader, &readings, " ", &named);
    tp_readings_join(reader, &unnamed, " ", &bare);
    tp_readings_join(reader, &shortest, " ", &bare);
    tp_readings_merge(reader, &readings, &unnamed, TP_COMMON);
    tp_readings_merge(reader, &readings, &shortest, TP_UNCOMMON);
    tp_readings_merge(reader, &readings, &decimal, TP_RARE);
    return readings;
}

/* "five million dollars" */
static tp_readings say_scaled(tp_reader *reader, const tp_currency *currency, const quantity *q, const char *scale) {
    const tp_conventions *conventions = reader->conventions;
    const char *singular = is_singular(q) ? strrchr(scale, '|') : NULL,
               *small = tp_match(conventions->small_scales, scale);
    bool is_small = small && !*small;
    const char *rule_set =
        is_small && currency->rule_set ? currency->rule_set : tp_counted_rule_set(conventions, tp_skip_space(q->end));
    tp_readings readings = say_quantity(reader, q, rule_set);
    tp_readings_append(reader, &readings, singular ? singular + 1 : scale);
    tp_readings other = readings;
    if (tp_match(conventions->money_scales, scale)) { /* or else "a $100 grand prize" */
        other = say_units(reader, currency, q);
        tp_readings_append(reader, &other, scale);
        tp_readings_merge(reader, &readings, &other, q->describes_noun ? TP_USUAL : TP_UNCOMMON);
        return readings;
    }
    tp_readings_append(reader, &readings,
                       currency->after_million && !is_small ? currency->after_million : currency->many);
    if (conventions->plural_ending) {
        tp_readings_append(reader, &other, currency->one);
        tp_readings_merge(reader, &readings, &other, q->describes_noun ? -TP_UNCOMMON : TP_UNCOMMON);
    }
    return readings;
}

/* The stop of "$ 5 Mio." may end the sentence too. Before a capital that could be a noun's, both are readings. */
static const char *settle_last_stop(tp_reader *reader, const char *end, tp_readings *readings) {
    if (end[-1] != '.' || tp_skip_inner_stop(end - 1) == end) return end;
    const char *next = tp_skip_space(end);
    if (!tp_is_capital(tp_peek(next)) || tp_match(reader->conventions->sentence_starts, next)) return end - 1;
    tp_readings stopped = *readings;
    tp_readings_wrap(reader, "", &stopped, ".");
    tp_readings_merge(reader, readings, &stopped, TP_COMMON);
    return end;
}

const char *tp_read_money(tp_reader *reader, const char *at, tp_readings *readings) {
    const tp_currency *currency = NULL;
    const char *after_sign = match_currency(reader, at, &currency), *scale = NULL;
    quantity q, low;
    if (!scan_quantity(reader, after_sign ? tp_skip_space(after_sign) : at, &q)) return NULL;
    low = q;
    bool is_range = after_sign && tp_is_dash(tp_peek(q.end)) && scan_quantity(reader, tp_step(low.end), &q);
    if (!is_range) q = low;
    const char *end = match_substitution(reader->conventions->scales, tp_skip_space(q.end), &scale);
    if (!end) end = q.end;
    const char *link = scale && !after_sign ? tp_match(reader->conventions->before_currency, tp_skip_space(end)) : NULL;
    if (!after_sign && !(end = match_currency(reader, tp_skip_space(link ? link : end), &currency))) return NULL;
    if (!after_sign && tp_at_digit(end)) return NULL; /* the sign is the next number's */
    q.describes_noun = describes_noun(reader, at, end);
    *readings = scale ? say_scaled(reader, currency, &q, scale) : say_price(reader, currency, q);
    if (is_range) {
        tp_readings range = say_quantity(reader, &low, currency->rule_set);
        tp_readings_append(reader, &range, reader->conventions->range);
        tp_readings_join(reader, &range, " ", readings);
        *readings = range;
    }
    return settle_last_stop(reader, end, readings);
}
