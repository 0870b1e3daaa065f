#include "text/spoken/numeral.h"

#include "text/spoken/scan.h"
#include "text/unicode.h"

#include <string.h>

enum { ARABIC_DECIMAL_SEPARATOR = 0x66B, ARABIC_GROUP_SEPARATOR = 0x66C, MAX_SPACED_GROUPS = 5 };

static void take_digits(tp_digits *digits, const char *at) {
    for (int digit; (digit = tp_digit_value(tp_peek(at))) >= 0; at = tp_step(at)) {
        if (digits->count == 1 && digits->value == 0) digits->leading_zero = true;
        digits->value = ++digits->count > TP_MAX_SPELLED_DIGITS ? -1 : digits->value * 10 + digit;
    }
    digits->end = at;
}

tp_digits tp_scan_digits(const char *at) {
    tp_digits digits = {at};
    take_digits(&digits, at);
    return digits;
}

static bool separates_groups(const tp_reader *reader, int32_t c) {
    int32_t own = reader->speller->group_separator;
    if (c == own || c == ARABIC_GROUP_SEPARATOR || c == 0x2009 || c == 0x202F) return true;
    if (c == ' ' || c == 0xA0) return tp_is_space(own) || reader->conventions->spaces_group;
    return c == '\'' && own == 0x2019;
}

static void take_groups(const tp_reader *reader, tp_numeral *numeral) {
    tp_digits whole = numeral->whole;
    int32_t separator = tp_peek(whole.end);
    if (whole.count > 3 || whole.value == 0 || whole.leading_zero) return;
    bool before_zeros = tp_is_space(separator) && tp_match("000", tp_step(whole.end)); /* which are no number alone */
    if (!before_zeros && !separates_groups(reader, separator)) return;
    for (int n = 0; tp_peek(whole.end) == separator && (n < MAX_SPACED_GROUPS || !tp_is_space(separator)); n++) {
        size_t before = whole.count;
        take_digits(&whole, tp_step(whole.end));
        if (whole.count - before == 3)
            numeral->whole = whole, numeral->grouped = true;
        else if (whole.count - before != 2 || !reader->speller->groups_of_two)
            break;
    }
}

bool tp_scan_numeral(const tp_reader *reader, const char *at, tp_numeral *numeral) {
    *numeral = (tp_numeral){tp_scan_digits(at)};
    take_groups(reader, numeral);
    numeral->end = numeral->whole.end;
    int32_t c = tp_peek(numeral->end);
    bool is_point = c == reader->speller->decimal_separator || c == ARABIC_DECIMAL_SEPARATOR;
    if (is_point && (numeral->whole.count || c == '.') && tp_at_digit(tp_step(numeral->end))) {
        numeral->decimals = tp_scan_digits(tp_step(numeral->end));
        numeral->end = numeral->decimals.end;
    }
    return numeral->end > at;
}

static const char *plain_rule_set(const tp_reader *reader) {
    return reader->conventions->plain_rule_set ? reader->conventions->plain_rule_set : "numbering";
}

static void add_spelled(tp_reader *reader, tp_readings *readings, const char *rule_set, int64_t value,
                        float log_prior) {
    char words[TP_PHRASE_BYTES];
    if (!tp_spell(reader->speller, rule_set, value, words)) return;
    float log_prior_of_full = log_prior;
    for (const tp_substitution *s = reader->conventions->short_starts; s && s->written; s++) {
        if (strncmp(words, s->written, strlen(s->written)) != 0) continue;
        size_t start = reader->words->size;
        tp_buf_puts(reader->words, s->spoken);
        tp_buf_puts(reader->words, words + strlen(s->written));
        bool is_first = reader->conventions->short_starts_first;
        tp_readings_take(reader, readings, start, is_first ? log_prior : log_prior + TP_COMMON);
        if (is_first) log_prior_of_full += TP_COMMON;
    }
    tp_readings_add(reader, readings, words, log_prior_of_full);
}

tp_readings tp_say_in(tp_reader *reader, const char *rule_set, int64_t value) {
    tp_readings readings = {0};
    add_spelled(reader, &readings, rule_set ? rule_set : plain_rule_set(reader), value, TP_USUAL);
    return readings;
}

/* ICU lists the nominative first, and a short name is a plainer form: "ordinal-masculine", not "-masculine-plural". */
static tp_readings say_form(tp_reader *reader, tp_number_form form, int64_t value, const char *likeliest) {
    tp_readings readings = {0};
    if (likeliest) add_spelled(reader, &readings, likeliest, value, TP_USUAL);
    for (size_t i = 0; i < reader->speller->n_rule_sets; i++) {
        const tp_rule_set *set = &reader->speller->rule_sets[i];
        if (set->form != form) continue;
        bool is_plain = !likeliest && (!strcmp(set->name, "ordinal") || !strcmp(set->name, "ordinal-masculine"));
        add_spelled(reader, &readings, set->name, value, is_plain ? TP_USUAL : TP_COMMON);
    }
    return readings;
}

/* "fourteen hundred and five" */
static tp_readings say_in_hundreds(tp_reader *reader, int64_t value) {
    tp_readings readings = tp_say_in(reader, NULL, value / 100);
    tp_readings_append(reader, &readings,
                       value % 100 ? reader->conventions->hundred_and : reader->conventions->hundred);
    if (value % 100 == 0) return readings;
    tp_readings rest = tp_say_in(reader, NULL, value % 100);
    tp_readings_join(reader, &readings, " ", &rest);
    return readings;
}

tp_readings tp_say_cardinal(tp_reader *reader, int64_t value, const char *likeliest) {
    tp_readings readings = say_form(reader, TP_CARDINAL, value, likeliest ? likeliest : plain_rule_set(reader));
    if (reader->conventions->hundred && value > 1000 && value < 10000 && value / 100 % 10) {
        tp_readings hundreds = say_in_hundreds(reader, value);
        tp_readings_merge(reader, &readings, &hundreds, value % 100 ? TP_UNCOMMON : TP_COMMON);
    }
    if (value == 0 && reader->conventions->oh) tp_readings_add(reader, &readings, reader->conventions->oh, TP_UNCOMMON);
    return readings;
}

tp_readings tp_say_ordinal(tp_reader *reader, int64_t value, const char *likeliest) {
    return say_form(reader, TP_ORDINAL, value, likeliest);
}

/* Nothing, in a script without spaces. */
static const char *word_space(const tp_reader *reader) {
    return tp_is_word_part(tp_peek(reader->speller->digits[1])) ? " " : "";
}

static void add_digits(tp_reader *reader, tp_readings *readings, const tp_digits *digits, const char *zero,
                       float log_prior) {
    size_t start = reader->words->size;
    const char *space = word_space(reader);
    for (const char *at = digits->start; at < digits->end;) {
        int digit = tp_digit_value(tp_utf8_next(&at));
        if (digit < 0) continue;
        const char *word = digit ? reader->speller->digits[digit] : zero;
        if (!word[0]) return;
        if (reader->words->size > start) tp_buf_puts(reader->words, space);
        tp_buf_puts(reader->words, word);
    }
    tp_readings_take(reader, readings, start, log_prior);
}

tp_readings tp_say_digits(tp_reader *reader, const tp_digits *digits) {
    tp_readings readings = {0};
    add_digits(reader, &readings, digits, reader->speller->digits[0], TP_USUAL);
    if (reader->conventions->oh) add_digits(reader, &readings, digits, reader->conventions->oh, TP_COMMON);
    return readings;
}

tp_readings tp_say_pair(tp_reader *reader, int64_t value) {
    tp_readings readings = tp_say_in(reader, NULL, value), zero = {0};
    if (value >= 10) return readings;
    if (value == 0) {
        static const char zeros[] = "00";
        return tp_say_digits(reader, &(tp_digits){zeros, zeros + 2});
    }
    if (reader->conventions->oh) tp_readings_add(reader, &zero, reader->conventions->oh, TP_USUAL);
    tp_readings_add(reader, &zero, reader->speller->digits[0], reader->conventions->oh ? TP_UNCOMMON : TP_USUAL);
    tp_readings_join(reader, &zero, word_space(reader), &readings);
    return zero;
}

tp_readings tp_say_in_pairs(tp_reader *reader, int64_t value) {
    if (value % 1000 == 0 || (value % 100 == 0 && !reader->conventions->hundred)) return tp_say_in(reader, NULL, value);
    if (value % 100 == 0) return say_in_hundreds(reader, value);
    tp_readings readings = tp_say_in(reader, NULL, value / 100), rest = tp_say_pair(reader, value % 100);
    tp_readings_join(reader, &readings, word_space(reader), &rest);
    return readings;
}

tp_readings tp_say_year(tp_reader *reader, int64_t value) {
    if (!reader->conventions->oh) return tp_say_in(reader, "numbering-year", value);
    tp_readings readings = {0}, pairs = tp_say_in_pairs(reader, value), cardinal = tp_say_cardinal(reader, value, NULL);
    bool starts_millennium = value % 1000 < 10; /* "two thousand five" */
    tp_readings_merge(reader, &readings, &pairs, starts_millennium ? TP_UNCOMMON : TP_USUAL);
    tp_readings_merge(reader, &readings, &cardinal,
                      starts_millennium ? TP_USUAL
                      : value > 2000    ? TP_COMMON
                                        : TP_UNCOMMON);
    return readings;
}

tp_readings tp_say_label(tp_reader *reader, const tp_digits *digits) {
    tp_readings readings = {0}, single = tp_say_digits(reader, digits);
    if (digits->leading_zero || digits->value < 0) return single;
    bool in_pairs = digits->count == 3 || digits->count == 4;
    if (in_pairs) readings = tp_say_in_pairs(reader, digits->value);
    tp_readings cardinal = tp_say_cardinal(reader, digits->value, NULL);
    tp_readings_merge(reader, &readings, &single, digits->count > 4 ? TP_USUAL : in_pairs ? TP_COMMON : TP_RARE);
    tp_readings_merge(reader, &readings, &cardinal, digits->count > 2 ? TP_COMMON : TP_USUAL);
    return readings;
}

static tp_readings say_whole(tp_reader *reader, const tp_digits *digits, const char *likeliest) {
    tp_readings readings = {0};
    if (digits->value >= 0) readings = tp_say_cardinal(reader, digits->value, likeliest);
    return readings.count ? readings : tp_say_digits(reader, digits);
}

static tp_readings say_decimals(tp_reader *reader, const tp_digits *digits) {
    tp_readings readings = {0}, single = tp_say_digits(reader, digits);
    bool as_number = digits->count >= 2 && digits->count <= 3 && !digits->leading_zero;
    if (as_number) {
        tp_readings number = tp_say_in(reader, NULL, digits->value);
        tp_readings_merge(reader, &readings, &number, reader->conventions->whole_decimals ? TP_USUAL : TP_UNCOMMON);
    }
    tp_readings_merge(reader, &readings, &single,
                      as_number && reader->conventions->whole_decimals ? TP_COMMON : TP_USUAL);
    return readings;
}

static void add_corrected(tp_reader *reader, tp_readings *readings, const char *words, float log_prior) {
    size_t start = reader->words->size;
    for (const tp_substitution *s = reader->conventions->decimal_corrections; s && s->written; s++) {
        const char *wrong = strstr(words, s->written);
        if (!wrong) continue;
        tp_buf_append(reader->words, words, (size_t)(wrong - words));
        tp_buf_puts(reader->words, s->spoken);
        words = wrong + strlen(s->written);
    }
    tp_buf_puts(reader->words, words);
    tp_readings_take(reader, readings, start, log_prior);
}

/* For the languages that say "seven wholes and five tenths". ICU takes a double, which has no last zeros. */
static tp_readings say_tenths(tp_reader *reader, const tp_numeral *numeral) {
    enum { MAX_DECIMALS = 6 };
    tp_readings readings = {0};
    if (numeral->decimals.count > MAX_DECIMALS || numeral->decimals.value % 10 == 0 ||
        numeral->whole.count + numeral->decimals.count > TP_MAX_SPELLED_DIGITS)
        return readings;
    double scale = 1;
    for (size_t i = 0; i < numeral->decimals.count; i++) scale *= 10;
    double value = ((double)numeral->whole.value * scale + (double)numeral->decimals.value) / scale;
    char words[TP_PHRASE_BYTES], rounded[TP_PHRASE_BYTES];
    for (size_t i = 0; i < reader->speller->n_rule_sets; i++) {
        const tp_rule_set *set = &reader->speller->rule_sets[i];
        if (set->form != TP_CARDINAL || !tp_spell_decimal(reader->speller, set->name, value, words)) continue;
        /* A rule set that knows no decimals rounds them away. */
        if (tp_spell(reader->speller, set->name, numeral->whole.value, rounded) && !strcmp(words, rounded)) continue;
        if (tp_spell(reader->speller, set->name, numeral->whole.value + 1, rounded) && !strcmp(words, rounded))
            continue;
        add_corrected(reader, &readings, words, readings.count ? TP_COMMON : TP_USUAL);
    }
    return readings;
}

tp_readings tp_say_amount(tp_reader *reader, const tp_numeral *numeral, const char *likeliest) {
    if (!numeral->decimals.count) return say_whole(reader, &numeral->whole, likeliest);
    const char *point = reader->conventions->point ? reader->conventions->point : reader->speller->point;
    if (!point[0]) return say_tenths(reader, numeral);
    tp_readings readings = {0}, decimals = say_decimals(reader, &numeral->decimals), bare = decimals;
    if (numeral->whole.count) readings = say_whole(reader, &numeral->whole, NULL);
    tp_readings_join(reader, &readings, point, &decimals);
    if (!numeral->whole.count || (numeral->whole.value == 0 && reader->conventions->oh)) {
        tp_readings_wrap(reader, tp_skip_space(point), &bare, "");
        tp_readings_merge(reader, &readings, &bare, numeral->whole.count ? TP_COMMON : TP_USUAL);
    }
    return readings;
}
