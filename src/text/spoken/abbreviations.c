/* Abbreviations and symbols. */
#include "text/spoken/forms.h"

#include <string.h>

/* As it is listed, or capitalised, or in capitals with its full stop. */
static const char *match_abbreviation(const tp_abbreviation *abbreviation, const char *at) {
    const char *written = abbreviation->written;
    if ((*at | 0x20) != (*written | 0x20)) return NULL;
    const char *end = tp_match_any_case(written, at, NULL);
    if (!end || (*end != '.' && !abbreviation->stop_is_optional)) return NULL;
    bool as_listed = strncmp(at + 1, written + 1, (size_t)(end - at) - 1) == 0;
    if (tp_is_capital(*written) && !tp_is_capital(*at) && (abbreviation->place != TP_ANYWHERE || *end != '.'))
        return NULL;
    if (!as_listed && (*end != '.' || !abbreviation->stop_is_optional)) return NULL;
    return end;
}

/* A capitalised word, or an ordinal as in "10th St.". */
static bool follows_name(const char *text, const char *at) {
    const char *word = tp_word_before(text, at);
    return word &&
           (tp_is_capital(tp_peek(word)) || (tp_at_digit(word) && tp_is_small_letter(tp_peek_back(text, at - 1))));
}

static bool fits_place(const tp_reader *reader, tp_abbreviation_place place, const char *at, const char *end) {
    const char *next = tp_skip_space(end + (*end == '.'));
    switch (place) {
    case TP_BEFORE_NAME: return tp_is_capital(tp_peek(next)) && !tp_match(reader->conventions->sentence_starts, next);
    case TP_AFTER_NAME: return follows_name(reader->text, at);
    case TP_BEFORE_NUMBER:
        return tp_at_digit(next) || tp_at_roman_numeral(reader, next) ||
               (tp_is_capital(tp_peek(next)) && tp_at_digit(tp_step(next)));
    default: return true;
    }
}

/* Nothing is "number one" as often as in "It was no. 1". */
bool tp_follows_last_word(const tp_reader *reader, const char *at) {
    const char *text = reader->text;
    if (at - text < 2 || at[-1] != ' ' || at[-2] != '.' || tp_match("1", at)) return false;
    const char *word = at - 2, *next = tp_skip_space(tp_scan_digits(at).end);
    if (!*next || tp_match(reader->conventions->after_ranks, next)) return false;
    while (word > text && word[-1] >= 'a' && word[-1] <= 'z') word--;
    if (!tp_match(reader->conventions->word_abbreviations, word)) return false;
    if (word - text >= 2 && word[-2] == ',') word -= 2;
    return tp_follows(reader->conventions->before_words, text, word);
}

static void add_plain_word(tp_reader *reader, const char *at, const char *end, tp_readings *readings) {
    if (*end != ' ' || !tp_match(reader->conventions->word_abbreviations, at)) return;
    tp_readings word = tp_readings_of_text(reader, at, end);
    tp_readings_merge(reader, readings, &word, tp_follows_last_word(reader, end + 1) ? -TP_COMMON : TP_UNCOMMON);
}

/* The first entry that fits is taken. Between two names, as in "Elm St. John", the sentence may instead end. */
const char *tp_read_abbreviation(tp_reader *reader, const char *at, tp_readings *readings) {
    const char *result = NULL;
    for (const tp_abbreviation *a = reader->conventions->abbreviations; a && a->written; a++) {
        const char *end = match_abbreviation(a, at);
        if (!end || !fits_place(reader, a->place, at, end)) continue;
        if (*end == '.' && tp_is_small_letter(tp_peek(end + 1))) return NULL; /* an address, as in "dr.who.org" */
        tp_readings spoken = tp_readings_of(reader, a->spoken);
        bool never_last = a->place == TP_BEFORE_NAME || a->place == TP_BEFORE_NUMBER;
        end = never_last ? end + (*end == '.') : tp_skip_inner_stop(end);
        if (result && a->place != TP_AFTER_NAME) continue;
        if (result && result > end) tp_readings_wrap(reader, "", &spoken, ".");
        tp_readings_merge(reader, readings, &spoken, result ? TP_UNCOMMON : TP_USUAL);
        if (!result) result = end;
    }
    if (result) add_plain_word(reader, at, result, readings);
    return result;
}

/* Whether the ">" at `at` starts a quotation, or ends an arrow or a tag. */
static bool is_markup(const char *text, const char *at) {
    enum { MAX_TAG_BYTES = 16 };
    if (at == text) return at[1] == ' ';
    const char *name = at;
    while (name > text && at - name < MAX_TAG_BYTES && (name[-1] == '/' || (name[-1] >= 'a' && name[-1] <= 'z')))
        name--;
    return at[-1] == '-' || at[-1] == '=' || (name > text && name[-1] == '<');
}

const char *tp_read_symbol(tp_reader *reader, const char *at, tp_readings *readings) {
    for (const tp_substitution *s = reader->conventions->symbols; s && s->written; s++) {
        const char *end = *at == *s->written ? tp_match(s->written, at) : NULL;
        if (!end) continue;
        const char *next = tp_skip_space(end);
        bool sign_can_follow = next > end || strchr("<>=", end[-1]);
        bool before_number = sign_can_follow ? tp_at_signed_number(next) : tp_at_digit(next);
        if (tp_match(reader->conventions->number_symbols, at) && !before_number && !tp_at_roman_numeral(reader, next))
            return NULL;
        if (*at == '>' && is_markup(reader->text, at)) return NULL;
        /* A row of "=" or "+" is a drawing. */
        if (tp_peek(end) == tp_peek(at) || tp_peek_back(reader->text, at) == tp_peek(at)) return NULL;
        *readings = tp_readings_of(reader, s->spoken);
        return tp_is_word_part(tp_peek_back(at, end)) ? tp_skip_inner_stop(end) : end;
    }
    return tp_read_operator(reader, at, readings);
}
