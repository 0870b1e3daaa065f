/* Cardinals, years and ordinals that stand by themselves. */
#include "text/spoken/forms.h"

#include <string.h>

enum { FIRST_YEAR = 1000, LAST_YEAR = 2099, MAX_SUFFIX_LETTERS = 3, MIN_NOUN_BYTES = 4 };

static void keep_endings(tp_reader *reader, tp_readings *kept, const tp_readings *all, const char *ending,
                         size_t size) {
    tp_readings fitting = {0};
    for (size_t i = 0; i < all->count; i++)
        if (all->items[i].size > size &&
            !memcmp(tp_reading_words(reader, all, i) + all->items[i].size - size, ending, size))
            fitting.items[fitting.count++] = all->items[i];
    tp_readings_merge(reader, kept, &fitting, TP_USUAL);
}

static size_t count_characters(const char *start, const char *end) {
    size_t count = 0;
    for (; start < end; start = tp_step(start)) count++;
    return count;
}

/* Without a table, the suffix of "5-го" or "2de" is taken as the end of the word. One letter with no hyphen is more
 * often a unit. */
static const char *read_any_suffix(tp_reader *reader, const tp_numeral *numeral, tp_readings *readings) {
    bool hyphen = *numeral->end == '-';
    const char *suffix = numeral->end + hyphen, *end = tp_skip_word(suffix);
    size_t letters = count_characters(suffix, end), size = (size_t)(end - suffix);
    if (!tp_is_small_letter(tp_peek(suffix)) || letters > MAX_SUFFIX_LETTERS || (letters == 1 && !hyphen)) return NULL;
    tp_readings ordinals = tp_say_ordinal(reader, numeral->whole.value, NULL);
    keep_endings(reader, readings, &ordinals, suffix, size);
    if (hyphen) {
        tp_readings cardinals = tp_say_cardinal(reader, numeral->whole.value, NULL);
        tp_readings fitting = {0};
        keep_endings(reader, &fitting, &cardinals, suffix, size);
        bool likelier = numeral->whole.value % 10 != 0 && tp_match(reader->conventions->cardinal_suffixes, suffix);
        tp_readings_merge(reader, readings, &fitting, likelier ? -TP_UNCOMMON : TP_USUAL);
    }
    return readings->count || hyphen ? end : NULL;
}

/* A reader may say "the ninth of May" for "the 9th May", and "May the ninth" for "May 9th". */
static void add_date_words(tp_reader *reader, const char *at, const char *end, tp_readings *readings) {
    const tp_calendar *calendar = reader->conventions->calendar;
    if (!calendar) return;
    tp_readings full = *readings;
    if (tp_match(calendar->names, tp_skip_space(end)))
        tp_readings_append(reader, &full, calendar->before_month);
    else if (tp_follows(calendar->names, reader->text, at))
        tp_readings_prepend(reader, calendar->before_day, &full);
    tp_readings_merge(reader, readings, &full, TP_COMMON);
}

/* Whether "30°" is more likely an ordinal than an angle or a temperature. */
static bool is_likely_ordinal(const tp_reader *reader, const tp_digits *digits, const char *end) {
    enum { LAST_COMMON_ORDINAL = 10 };
    const tp_conventions *conventions = reader->conventions;
    const char *next = tp_skip_space(end);
    if (tp_follows(conventions->before_degrees, reader->text, digits->start)) return false;
    if (tp_follows(conventions->before_ordinals, reader->text, digits->start)) return true;
    if (tp_cue_at(conventions->ordinal_nouns, next)) return true;
    bool has_ordinal_sign = tp_is_word_part(tp_peek(digits->end));
    return digits->value >= 1 && digits->value <= LAST_COMMON_ORDINAL &&
           (has_ordinal_sign || tp_is_word_part(tp_peek(next)));
}

const char *tp_read_suffixed_ordinal(tp_reader *reader, const char *at, tp_readings *readings) {
    tp_numeral numeral;
    if (!tp_scan_numeral(reader, at, &numeral) || !tp_is_integer(&numeral)) return NULL;
    if (!reader->conventions->ordinal_suffixes) return read_any_suffix(reader, &numeral, readings);
    for (const tp_substitution *s = reader->conventions->ordinal_suffixes; s->written; s++) {
        const char *end = tp_match_any_case(s->written, numeral.end, NULL);
        /* A single capital, as in "2A", is part of a code. */
        if (!end || (end == numeral.end + 1 && tp_is_capital(*numeral.end))) continue;
        tp_readings degrees = {0};
        const char *measure_end = tp_read_measure(reader, at, &degrees);
        if (measure_end && measure_end > end && *end != ' ') return NULL;
        tp_readings ordinals = tp_say_ordinal(reader, numeral.whole.value, NULL);
        keep_endings(reader, readings, &ordinals, s->spoken, strlen(s->spoken));
        bool is_ordinal = is_likely_ordinal(reader, &numeral.whole, end);
        if (measure_end && measure_end > end) { /* "3º C" can be a flat or a class */
            tp_readings letter = tp_readings_of_text(reader, end + 1, measure_end);
            tp_readings_join(reader, readings, " ", &letter);
            is_ordinal = tp_follows(reader->conventions->before_ordinals, reader->text, at);
            end = measure_end;
        }
        tp_readings_merge(reader, readings, &degrees, is_ordinal ? TP_COMMON : -TP_COMMON);
        add_date_words(reader, at, end, readings);
        return end;
    }
    return NULL;
}

static const char *cue_before(const tp_reader *reader, const tp_cue *cue, const char *at) {
    for (; cue && cue->words; cue++)
        if (tp_follows(cue->words, reader->text, at)) return cue->rule_set;
    return NULL;
}

/* "am 3. Mai". The full stop may instead end a sentence, so the cardinal with it is a reading too. */
const char *tp_read_dotted_ordinal(tp_reader *reader, const char *at, tp_readings *readings) {
    const tp_conventions *conventions = reader->conventions;
    tp_digits digits = tp_scan_digits(at);
    if (!digits.count || digits.count > 3 || *digits.end != '.') return NULL;
    const char *next = tp_skip_space(digits.end + 1);
    bool goes_on = tp_is_small_letter(tp_peek(next));
    if (!conventions->dot_ordinals && (conventions->ordinal_suffixes || conventions->bare_ordinals || !goes_on))
        return NULL;
    if (tp_at_digit(digits.end + 1)) return NULL;
    const char *rule_set = cue_before(reader, conventions->ordinal_cues, at);
    if (!rule_set) rule_set = tp_cue_at(conventions->ordinal_nouns, next);
    bool is_day = tp_match_any_case(conventions->months, next, NULL), is_last = !*next;
    bool likely =
        rule_set || is_day || goes_on || *next == ',' || tp_is_dash(tp_peek(next)) || (at == reader->text && !is_last);
    if (is_last && !likely) return NULL;
    if (!rule_set && is_day) rule_set = conventions->day_rule_set;
    tp_readings ordinals = tp_say_ordinal(reader, digits.value, rule_set);
    tp_readings_merge(reader, readings, &ordinals, likely ? TP_USUAL : TP_COMMON);
    if (ordinals.count && !is_day) {
        tp_readings cardinals = tp_say_in(reader, NULL, digits.value);
        if (!is_last) tp_readings_wrap(reader, "", &cardinals, ".");
        tp_readings_merge(reader, readings, &cardinals, likely ? TP_UNCOMMON : TP_USUAL);
    }
    return digits.end + !is_last;
}

/* Any noun can follow a year too, as in "wurde 1871 Kaiser", so a recent one that is not round needs more. */
static bool counts_noun(const tp_conventions *conventions, int64_t value, const char *next) {
    enum { FIRST_RECENT_YEAR = 1800 };
    return tp_at_counted_noun(conventions, next) || (conventions->capital_nouns && tp_is_capital(tp_peek(next)) &&
                                                     (value < FIRST_RECENT_YEAR || value % 50 == 0));
}

static void add_year(tp_reader *reader, const tp_numeral *numeral, tp_readings *readings) {
    const tp_conventions *conventions = reader->conventions;
    const char *next = tp_skip_space(numeral->end), *rule_set = tp_cue_at(conventions->after_years, next);
    bool announced = tp_follows(conventions->before_years, reader->text, numeral->whole.start) ||
                     tp_follows(conventions->months, reader->text, numeral->whole.start);
    bool likely =
        rule_set || (conventions->years_first && (announced || !counts_noun(conventions, numeral->whole.value, next)));
    tp_readings year =
        rule_set ? tp_say_in(reader, rule_set, numeral->whole.value) : tp_say_year(reader, numeral->whole.value);
    tp_readings_merge(reader, readings, &year, likely ? -TP_UNCOMMON : TP_COMMON);
}

static tp_readings say_integer(tp_reader *reader, const tp_numeral *numeral) {
    enum { MIN_SERIAL_DIGITS = 7 };
    const tp_conventions *conventions = reader->conventions;
    const tp_digits *digits = &numeral->whole;
    const char *next = tp_skip_space(numeral->end);
    bool before_noun = tp_skip_word(next) - next >= MIN_NOUN_BYTES && !tp_at_digit(next);
    tp_readings readings = tp_say_amount(reader, numeral,
                                         before_noun ? tp_counted_rule_set(conventions, next)
                                                     : tp_cue_at(conventions->counted_cues, next)),
                more;
    if (numeral->grouped) return readings;
    if (digits->value >= FIRST_YEAR && digits->value <= LAST_YEAR) add_year(reader, numeral, &readings);
    if (conventions->bare_ordinals && digits->count <= 4) {
        more = tp_say_ordinal(reader, digits->value, NULL);
        tp_readings_merge(reader, &readings, &more, TP_UNCOMMON);
    }
    if (digits->count == 4 || (digits->count == 3 && conventions->oh)) {
        more = tp_say_in_pairs(reader, digits->value);
        tp_readings_merge(reader, &readings, &more, conventions->oh ? TP_UNCOMMON : TP_RARE);
    }
    if (digits->count >= 3) {
        bool is_serial = digits->count >= MIN_SERIAL_DIGITS && digits->value % 1000 != 0;
        bool is_dialled = digits->value % 100 != 0 &&
                          tp_follows(conventions->before_telephone_numbers, reader->text, digits->start) &&
                          !tp_at_counted_noun(conventions, next);
        more = tp_say_digits(reader, digits);
        tp_readings_merge(reader, &readings, &more, is_dialled ? -TP_RARE : is_serial ? -TP_COMMON : TP_RARE);
    }
    return readings;
}

const char *tp_read_number(tp_reader *reader, const char *at, tp_readings *readings) {
    const tp_conventions *conventions = reader->conventions;
    tp_numeral numeral;
    if (!tp_scan_numeral(reader, at, &numeral)) return NULL;
    if (tp_is_integer(&numeral)) {
        bool is_label =
            !numeral.grouped && tp_follows(conventions->labels, reader->text, at) && !tp_follows_last_word(reader, at);
        *readings = is_label ? tp_say_label(reader, &numeral.whole) : say_integer(reader, &numeral);
        return numeral.end;
    }
    tp_readings amount = tp_say_amount(reader, &numeral, NULL);
    if (!numeral.decimals.count) *readings = tp_say_digits(reader, &numeral.whole);
    tp_readings_merge(reader, readings, &amount, numeral.decimals.count ? TP_USUAL : TP_UNCOMMON);
    if (conventions->calibres && !numeral.whole.count && numeral.decimals.count <= 3 && numeral.decimals.count >= 2) {
        const char *next = *numeral.end == '-' ? numeral.end + 1 : tp_skip_space(numeral.end);
        tp_readings calibre = tp_say_label(reader, &numeral.decimals);
        tp_readings_merge(reader, readings, &calibre,
                          tp_match_any_case(conventions->calibres, next, NULL) ? -TP_UNCOMMON : TP_UNCOMMON);
    }
    return numeral.end;
}
