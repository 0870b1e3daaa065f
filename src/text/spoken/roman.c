/* Roman numerals after names and headings. */
#include "text/spoken/forms.h"

#include <string.h>

enum { MAX_ROMAN_LETTERS = 9, LAST_RULER = 39 };

static const char *skip_roman_letters(const char *at) {
    const char *end = at;
    while (end - at < MAX_ROMAN_LETTERS && *end && strchr("IVXLC", *end)) end++;
    return end;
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
    const char *word = tp_word_before(text, at);
    return word && tp_is_capital(tp_peek(word)) ? word : NULL;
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
    if (is_single || at - name <= MIN_NAME_LETTERS || tp_is_capital(tp_peek(tp_step(name))) || tp_match("XX|XXX", at))
        return NOT_ROMAN;
    if (!is_last && tp_match("IV|VI|XI", at)) return NOT_ROMAN;
    return value <= 4 && name_before(reader->text, name) ? ROMAN_ORDINAL : ROMAN_CARDINAL;
}

/* Only beside a listed word that is not in capitals, since text in capitals hides its numerals. */
static roman_use find_unmistakable_use(const tp_reader *reader, const char *at, const char *end, int value) {
    const tp_roman_numerals *words = reader->conventions->roman_numerals;
    const char *word = tp_word_before(reader->text, at), *suffixed = tp_match(words->suffixes, end);
    bool is_single = end == at + 1;
    if (value > LAST_RULER && is_single) return NOT_ROMAN;
    if (suffixed || !words->suffixes) {
        bool has_noun = tp_match(words->nouns_after, tp_skip_space(suffixed ? suffixed : end));
        if (has_noun && !(is_single && (suffixed || value == 1))) return ROMAN_ORDINAL;
    }
    if (suffixed || !word || !tp_is_small_letter(tp_peek(tp_step(word))) || tp_match("'|’", end)) return NOT_ROMAN;
    if (tp_follows(words->headings, reader->text, at) && (value > 1 || tp_is_capital(tp_peek(word))))
        return value <= words->last_heading_ordinal ? ROMAN_ORDINAL : ROMAN_CARDINAL;
    bool is_initial = is_single && *end == '.' && tp_is_capital(tp_peek(tp_skip_space(end + 1))) &&
                      !tp_match(reader->conventions->sentence_starts, tp_skip_space(end + 1));
    if (is_initial || value > LAST_RULER || !(tp_match(words->rulers, word) || tp_match(words->queens, word)))
        return NOT_ROMAN;
    return value <= words->last_ruler_ordinal ? ROMAN_ORDINAL : ROMAN_CARDINAL;
}

static roman_use scan_roman_numeral(const tp_reader *reader, const char *at, const char **end, int *value) {
    if (!reader->conventions->roman_numerals) return NOT_ROMAN;
    *end = skip_roman_letters(at);
    const tp_roman_numerals *words = reader->conventions->roman_numerals;
    if (*end == at || (tp_is_word_part(tp_peek(*end)) && !tp_match(words->suffixes, *end))) return NOT_ROMAN;
    *value = roman_value(at, *end);
    if (!*value) return NOT_ROMAN;
    if (**end == '.' && tp_is_word_part(tp_peek(*end + 1))) return NOT_ROMAN; /* initials, as in "I.Q." */
    return (words->ruler_forms ? find_unmistakable_use : find_roman_use)(reader, at, *end, *value);
}

bool tp_at_roman_numeral(const tp_reader *reader, const char *at) {
    const char *end;
    int value;
    return scan_roman_numeral(reader, at, &end, &value) != NOT_ROMAN;
}

/* In a language whose ordinals have a gender or a case. */
static const char *read_inflected(tp_reader *reader, const char *at, const char *end, roman_use use,
                                  tp_readings *readings) {
    const tp_roman_numerals *words = reader->conventions->roman_numerals;
    const char *name = name_before(reader->text, at), *suffixed = tp_match(words->suffixes, end);
    const tp_cue *forms = !name                           ? NULL
                          : tp_match(words->queens, name) ? words->queen_forms
                          : tp_match(words->rulers, name) ? words->ruler_forms
                                                          : NULL;
    int value = roman_value(at, end);
    tp_readings ordinals = {0}, cardinal = tp_say_in(reader, NULL, value);
    if (!forms) ordinals = tp_say_ordinal(reader, value, NULL);
    for (const tp_cue *form = forms; form && form->words; form++) {
        tp_readings inflected = tp_say_in(reader, form->rule_set, value);
        tp_readings_prepend(reader, form->words, &inflected);
        tp_readings_merge(reader, &ordinals, &inflected, form == forms ? TP_USUAL : TP_COMMON);
    }
    tp_readings_merge(reader, readings, &ordinals, use == ROMAN_ORDINAL ? TP_USUAL : TP_UNCOMMON);
    if (suffixed) return suffixed;
    tp_readings_merge(reader, readings, &cardinal, use == ROMAN_CARDINAL ? TP_USUAL : TP_UNCOMMON);
    return forms && words->ordinals_have_stop ? tp_skip_inner_stop(end) : end;
}

const char *tp_read_roman_numeral(tp_reader *reader, const char *at, tp_readings *readings) {
    const char *end = NULL;
    int value = 0;
    roman_use use = scan_roman_numeral(reader, at, &end, &value);
    if (use == NOT_ROMAN) return NULL;
    if (reader->conventions->roman_numerals->ruler_forms) return read_inflected(reader, at, end, use, readings);
    tp_readings cardinal = tp_say_cardinal(reader, value, NULL), ordinal = tp_say_ordinal(reader, value, NULL);
    tp_readings_merge(reader, readings, &ordinal, TP_RARE);
    tp_readings_prepend(reader, reader->conventions->roman_numerals->article, &ordinal);
    tp_readings_merge(reader, readings, &ordinal, use == ROMAN_ORDINAL ? TP_USUAL : TP_UNCOMMON);
    tp_readings_merge(reader, readings, &cardinal, use == ROMAN_CARDINAL ? TP_USUAL : TP_RARE);
    return use == ROMAN_ORDINAL ? tp_skip_inner_stop(end) : end; /* older books write "George IV. was" */
}

bool tp_starts_with_roman_numeral(const tp_reader *reader, const char *at) {
    const char *end = skip_roman_letters(at);
    int value = reader->conventions->roman_numerals && tp_at_digit(end) ? roman_value(at, end) : 0;
    return value && find_roman_use(reader, at, end, value) != NOT_ROMAN;
}
