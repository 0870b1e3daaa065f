/* Numbers that name something: codes, telephone numbers and Roman numerals. */
#include "text/spoken/forms.h"

#include <string.h>

enum { MAX_CODE_BYTES = 24, MAX_ROMAN_LETTERS = 9, LAST_RULER = 39 };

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
    if (!reader->conventions->has_codes) return NULL;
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

/* 0 unless the letters are a numeral in its usual form. */
static int roman_value(const char *at, const char *end) {
    static const struct {
        const char *letters;
        int value, most;
    } PARTS[] = {{"C", 100, 3}, {"XC", 90, 1}, {"L", 50, 1}, {"XL", 40, 1}, {"X", 10, 3},
                 {"IX", 9, 1},  {"V", 5, 1},   {"IV", 4, 1}, {"I", 1, 3}};
    int value = 0, room = 400;
    for (size_t i = 0; i < TP_COUNT(PARTS); i++) {
        size_t size = strlen(PARTS[i].letters);
        for (int n = 0; n < PARTS[i].most && PARTS[i].value < room && strncmp(at, PARTS[i].letters, size) == 0; n++) {
            value += PARTS[i].value, at += size;
            if (size == 2)
                room = PARTS[i].value % 9 == 0 ? PARTS[i].value / 9 : PARTS[i].value / 4;
            else if (PARTS[i].most == 1)
                room = PARTS[i].value / 5 * 4;
        }
    }
    return at == end ? value : 0;
}

/* The start of the capitalised word before `at`, or NULL. */
static const char *name_before(const char *text, const char *at) {
    enum { MAX_NAME_BYTES = 24 };
    if (at == text || at[-1] != ' ') return NULL;
    const char *start = at - 1;
    while (start > text && at - start < MAX_NAME_BYTES && is_ascii_letter(start[-1])) start--;
    return tp_is_capital(*start) && !tp_is_word_part(tp_peek_back(text, start)) ? start : NULL;
}

typedef enum { NOT_ROMAN, ROMAN_CARDINAL, ROMAN_ORDINAL } roman_use;

static roman_use find_roman_use(const tp_reader *reader, const char *at, const char *end, int value) {
    enum { MIN_NAME_LETTERS = 4 };
    const tp_roman_numerals *words = reader->conventions->roman_numerals;
    if (tp_follows(words->series, reader->text, at))
        return value <= LAST_RULER && !tp_match("I'|I’", at) ? ROMAN_CARDINAL : NOT_ROMAN;
    const char *name = name_before(reader->text, at), *next = tp_skip_space(end);
    bool is_single = end == at + 1, is_last = !*end || strchr(".,;:!?)", *end);
    if (value == 1 && (!name || !(is_last || tp_match(words->not_after_pronoun, next)))) return NOT_ROMAN;
    if (tp_follows(words->headings, reader->text, at)) return is_single && value > 10 ? NOT_ROMAN : ROMAN_CARDINAL;
    if (!name || value > LAST_RULER || *end == '-') return NOT_ROMAN;
    bool is_initial = is_single && *end == '.' && tp_is_capital(tp_peek(tp_skip_space(end + 1)));
    if (tp_follows(words->rulers, reader->text, at)) return is_initial ? NOT_ROMAN : ROMAN_ORDINAL;
    /* After any other name, only letters that are nothing else: not "Malcolm X" or "Give IV fluids". */
    if (is_single || at - name <= MIN_NAME_LETTERS || tp_is_capital(name[1]) || tp_match("XX|XXX", at))
        return NOT_ROMAN;
    if (!is_last && tp_match("IV|VI|XI", at)) return NOT_ROMAN;
    return value <= 4 && name_before(reader->text, name) ? ROMAN_ORDINAL : ROMAN_CARDINAL;
}

static roman_use scan_roman_numeral(const tp_reader *reader, const char *at, const char **end, int *value) {
    if (!reader->conventions->roman_numerals) return NOT_ROMAN;
    for (*end = at; *end - at < MAX_ROMAN_LETTERS && **end && strchr("IVXLC", **end);) ++*end;
    if (*end == at || tp_is_word_part(tp_peek(*end)) || !(*value = roman_value(at, *end))) return NOT_ROMAN;
    if (**end == '.' && tp_is_word_part(tp_peek(*end + 1))) return NOT_ROMAN; /* initials, as in "I.Q." */
    return find_roman_use(reader, at, *end, *value);
}

bool tp_at_roman_numeral(const tp_reader *reader, const char *at) {
    const char *end;
    int value;
    return scan_roman_numeral(reader, at, &end, &value) != NOT_ROMAN;
}

const char *tp_read_roman_numeral(tp_reader *reader, const char *at, tp_readings *readings) {
    const char *end = NULL;
    int value = 0;
    roman_use use = scan_roman_numeral(reader, at, &end, &value);
    if (use == NOT_ROMAN) return NULL;
    tp_readings cardinal = tp_say_cardinal(reader, value, NULL), ordinal = tp_say_ordinal(reader, value, NULL);
    tp_readings_merge(reader, readings, &ordinal, TP_RARE);
    tp_readings_prepend(reader, reader->conventions->roman_numerals->article, &ordinal);
    tp_readings_merge(reader, readings, &ordinal, use == ROMAN_ORDINAL ? TP_USUAL : TP_UNCOMMON);
    tp_readings_merge(reader, readings, &cardinal, use == ROMAN_CARDINAL ? TP_USUAL : TP_RARE);
    return use == ROMAN_ORDINAL ? tp_skip_inner_stop(end) : end; /* older books write "George IV. was" */
}
