/* Numbers that name something: codes and telephone numbers. */
#include "text/spoken/forms.h"

#include <string.h>

enum { MAX_CODE_BYTES = 24 };

/* "476-1453" looks like a telephone number. */
static void add_range(tp_reader *reader, const tp_digits *first, const tp_digits *last, tp_readings *readings) {
    tp_readings range = tp_say_label(reader, first), high = tp_say_label(reader, last);
    tp_readings_append(reader, &range, reader->conventions->range);
    tp_readings_join(reader, &range, " ", &high);
    tp_readings_merge(reader, readings, &range, TP_UNCOMMON);
}

/* "555-0100" and "1-800-555-0100", digit by digit; "24/7" and "3:1", number by number. */
const char *tp_read_digit_groups(tp_reader *reader, const char *at, tp_readings *readings) {
    tp_digits first = tp_scan_digits(at), last = first;
    char separator = *first.end;
    if (!reader->conventions->has_codes || !first.count || !separator || !strchr("-/:", separator)) return NULL;
    size_t n_groups = 1;
    for (; *last.end == separator && tp_at_digit(last.end + 1); n_groups++) last = tp_scan_digits(last.end + 1);
    if (separator == '-') {
        bool is_local = n_groups == 2 && first.count == 3 && last.count == 4 && (first.value % 50 || last.value % 50);
        if (n_groups < 3 && (!is_local || tp_follows(reader->conventions->before_ranges, reader->text, at)))
            return NULL;
        *readings = tp_say_digits(reader, &(tp_digits){at, last.end});
        if (is_local) add_range(reader, &first, &last, readings);
        return last.end;
    }
    if (n_groups != 2 || first.count > 4 || last.count > 4) return NULL;
    tp_readings second = tp_say_label(reader, &last), both = tp_say_label(reader, &first), linked = both;
    tp_readings_append(reader, &linked,
                       separator == ':' ? reader->conventions->range : reader->conventions->fractions->over);
    tp_readings_join(reader, &linked, " ", &second);
    tp_readings_join(reader, &both, " ", &second);
    bool is_ratio = separator == ':' && last.count != 2;
    tp_readings_merge(reader, readings, &both, is_ratio ? TP_COMMON : TP_USUAL);
    tp_readings_merge(reader, readings, &linked, is_ratio ? TP_USUAL : TP_UNCOMMON);
    return last.end;
}

/* "Psalm 23:1" is no ratio. */
const char *tp_read_verse(tp_reader *reader, const char *at, tp_readings *readings) {
    const tp_conventions *conventions = reader->conventions;
    tp_digits chapter = tp_scan_digits(at);
    if (!chapter.count || chapter.count > 3 || *chapter.end != ':') return NULL;
    const char *book = tp_word_before(reader->text, at);
    if (!book || !tp_is_capital(tp_peek(book)) || !tp_follows(conventions->books, reader->text, at)) return NULL;
    tp_digits verse = tp_scan_digits(chapter.end + 1);
    if (!verse.count || verse.count > 3 || verse.leading_zero ||
        tp_match_any_case(conventions->calendar->day_halves, tp_skip_space(verse.end), NULL))
        return NULL;
    *readings = tp_say_label(reader, &chapter);
    tp_readings named = *readings, second = tp_say_label(reader, &verse);
    tp_readings_append(reader, &named, conventions->verse);
    tp_readings_merge(reader, readings, &named, TP_COMMON);
    tp_readings_prepend(reader, conventions->chapter, &named);
    tp_readings_merge(reader, readings, &named, TP_UNCOMMON);
    tp_readings_join(reader, readings, " ", &second);
    return verse.end;
}

static bool is_ascii_letter(char c) {
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

/* Capitals, or one small letter, or a word that starts the code. Others, as in "5kgs", are units that we lack. */
static const char *skip_code_letters(const char *at, bool is_first) {
    const char *end = at;
    bool capitals = true;
    for (; is_ascii_letter(*end); end++) capitals &= tp_is_capital(*end);
    return capitals || is_first || (end == at + 1 && !strchr("dhklmstx", *at)) ? end : at;
}

static tp_readings say_code_digits(tp_reader *reader, const tp_digits *digits) {
    tp_readings readings = tp_say_label(reader, digits);
    if (digits->count == 4 && digits->value % 100 != 0) { /* more often a serial number than a model's */
        tp_readings single = tp_say_digits(reader, digits);
        tp_readings_merge(reader, &readings, &single, -TP_COMMON);
    }
    return readings;
}

/* As in "Dec25", which is no code. */
static bool is_abbreviation(const tp_reader *reader, const char *at, const char *end) {
    size_t size = (size_t)(end - at);
    for (const tp_abbreviation *a = reader->conventions->abbreviations; a && a->written; a++)
        if (a->stop_is_optional && strlen(a->written) == size && (*at | 0x20) == (*a->written | 0x20) &&
            !strncmp(at + 1, a->written + 1, size - 1))
            return true;
    return false;
}

/* "A4", "B-52", "3D" and "C2766". The letters stay as they are. */
const char *tp_read_code(tp_reader *reader, const char *at, tp_readings *readings) {
    if (!reader->conventions->has_codes || tp_starts_with_roman_numeral(reader, at)) return NULL;
    const char *start = at;
    bool has_letters = false, has_digits = false;
    tp_readings code = tp_readings_of(reader, "");
    while (at - start <= MAX_CODE_BYTES) {
        tp_digits digits = tp_scan_digits(at);
        const char *end = digits.count ? digits.end : skip_code_letters(at, at == start);
        if (end == at || is_abbreviation(reader, at, end)) break;
        tp_readings part = digits.count ? say_code_digits(reader, &digits) : tp_readings_of_text(reader, at, end);
        tp_readings_join(reader, &code, " ", &part);
        has_digits |= digits.count > 0, has_letters |= !digits.count;
        at = end + (!digits.count && *end == '-' && tp_at_digit(end + 1) && tp_is_capital(end[-1]));
    }
    if (!has_letters || !has_digits) return NULL;
    *readings = code;
    return at;
}
