#include "text/spoken/expand.h"

#include "text/spoken/forms.h"
#include "text/unicode.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { MINUS_SIGN = 0x2212, PER_MILLE_SIGN = 0x2030, DEGREE_SIGN = 0xB0 };

/* A language that has been met. Opening its speller takes milliseconds, so it is kept. */
typedef struct {
    char *tag;
    tp_speller *speller; /* NULL if ICU lacks the language */
} opened_language;

struct tp_expand_work {
    opened_language *languages;
    size_t n_languages, capacity;
    tp_buf words;
};

/* The first that fits is taken. */
static tp_form *const NUMBER_FORMS[] = {
    tp_read_numeric_date,   tp_read_verse,  tp_read_time,       tp_read_money,    tp_read_suffixed_ordinal,
    tp_read_decade,         tp_read_height, tp_read_measure,    tp_read_fraction, tp_read_digit_groups,
    tp_read_dotted_ordinal, tp_read_day,    tp_read_multiplier, tp_read_code,     tp_read_number};

bool tp_can_expand(const char *language) {
    tp_error err;
    bool exists;
    return tp_speller_exists(language, &exists, &err) == TP_OK && exists;
}

static tp_status find_speller(struct tp_expand_work *work, const char *tag, tp_speller **speller, tp_error *err) {
    for (size_t i = 0; i < work->n_languages; i++) {
        if (strcmp(work->languages[i].tag, tag) != 0) continue;
        *speller = work->languages[i].speller;
        return TP_OK;
    }
    if (!tp_grow(&work->languages, &work->capacity, work->n_languages + 1, sizeof *work->languages))
        return tp_fail_memory(err);
    bool exists;
    opened_language opened = {0};
    TP_TRY(tp_speller_exists(tag, &exists, err));
    if (exists) TP_TRY(tp_speller_create(tag, &opened.speller, err));
    if (!(opened.tag = strdup(tag))) {
        tp_speller_destroy(opened.speller);
        return tp_fail_memory(err);
    }
    work->languages[work->n_languages++] = opened;
    *speller = opened.speller;
    return TP_OK;
}

static void close_languages(struct tp_expand_work *work) {
    for (size_t i = 0; i < work->n_languages; i++) {
        free(work->languages[i].tag);
        tp_speller_destroy(work->languages[i].speller);
    }
    work->n_languages = 0;
}

/* A sign that belongs to the number beside it, which is then not read without it. */
static bool is_number_sign(int32_t c) {
    return c == '%' || c == DEGREE_SIGN || c == '^' || (c >= PER_MILLE_SIGN && c <= 0x2033) || c == 0x66A ||
           c == 0xFF05 || c == MINUS_SIGN || tp_is_currency_sign(c);
}

/* Whether the character at `at` joins what is before it to a number, as in "1.2.3". */
static bool joins_number(const char *at) {
    int32_t c = tp_peek(at);
    bool is_joiner = (c && c < 0x80 && strchr(".,:/'", c)) || tp_is_dash(c) || c == 0x66B || c == 0x66C ||
                     c == 0x2044 || c == 0x2019 || c == 0xFF0C || c == 0xFF0E || c == 0xFF1A;
    return is_joiner && tp_at_digit(tp_step(at));
}

/* The end of a word or number with all that clings to it. It is read whole or not at all. */
static const char *skip_token(const char *at) {
    for (bool has_digit = false;; at = tp_step(at)) {
        int32_t c = tp_peek(at);
        has_digit |= tp_digit_value(c) >= 0;
        if (!tp_is_word_part(c) && !is_number_sign(c) && !(has_digit && joins_number(at))) return at;
    }
}

/* A sign that is not the next number's. */
static bool at_trailing_sign(const char *at) {
    return is_number_sign(tp_peek(at)) && !tp_at_digit(tp_skip_space(tp_step(at)));
}

static bool is_complete(const tp_reader *reader, const char *end) {
    int32_t last = tp_peek_back(reader->text, end), next = tp_peek(end);
    if (last == '.' && !tp_at_digit(end)) return true;
    if (tp_is_word_part(next) || is_number_sign(next) || joins_number(end)) return false;
    if (next == ':' && tp_is_small_letter(tp_peek(end + 1))) return false; /* Swedish "1:a" */
    if (next == ',' && reader->speller->decimal_separator == ',' && tp_is_dash(tp_peek(end + 1)))
        return false; /* "5,- €" */
    return !at_trailing_sign(tp_skip_space(end));
}

static const char *read_form(tp_reader *reader, const char *at, tp_readings *readings) {
    for (size_t i = 0; i < TP_COUNT(NUMBER_FORMS); i++) {
        readings->count = 0;
        const char *end = NUMBER_FORMS[i](reader, at, readings);
        if (end) return end;
    }
    readings->count = 0;
    return at;
}

static bool at_amount(const char *at) {
    if (tp_is_currency_sign(tp_peek(at))) at = tp_skip_space(tp_step(at));
    return tp_at_digit(at + (*at == '.')) || tp_at_fraction_sign(at);
}

/* After anything else, a hyphen joins two things and a full stop ends one. */
static bool can_precede_number(int32_t c) {
    return !c || tp_is_space(c) || (c < 0x80 && strchr("([=<>\"", c)) || c == 0x2018 || c == 0x201C;
}

static bool at_sign(const char *text, const char *at) {
    int32_t c = tp_peek(at);
    if (c != '-' && c != '+' && c != MINUS_SIGN) return false;
    return can_precede_number(tp_peek_back(text, at)) && at_amount(tp_step(at));
}

/* One number with its sign, or a range of two. */
static const char *read_numbers(tp_reader *reader, const char *at, tp_readings *readings) {
    bool is_signed = at_sign(reader->text, at);
    const char *end = read_form(reader, is_signed ? tp_step(at) : at, readings);
    if (is_signed && *at == '+')
        tp_readings_prepend(reader, reader->conventions->plus, readings);
    else if (is_signed && reader->speller->minus[0])
        tp_readings_wrap(reader, reader->speller->minus, readings, "");
    else if (is_signed)
        readings->count = 0;
    if (readings->count && tp_is_dash(tp_peek(end)) && at_amount(tp_step(end))) {
        const tp_conventions *conventions = reader->conventions;
        bool subtracts = tp_in_equation(tp_step(end));
        tp_readings high, link = tp_readings_of(reader, subtracts ? conventions->minus : conventions->range);
        if (subtracts && link.count) tp_readings_add(reader, &link, conventions->range, TP_COMMON);
        end = read_form(reader, tp_step(end), &high);
        if (link.count) tp_readings_add(reader, &link, "", TP_UNCOMMON);
        tp_readings_join(reader, readings, " ", &link);
        tp_readings_join(reader, readings, " ", &high);
    }
    if (!is_complete(reader, end)) readings->count = 0;
    if (readings->count) return end;
    while (joins_number(end)) end = skip_token(tp_step(end));
    return end;
}

static bool starts_number(const tp_reader *reader, const char *at, const char *token_end) {
    if (*at == '.' && !can_precede_number(tp_peek_back(reader->text, at))) return false;
    if (at_sign(reader->text, at) || at_amount(at)) return true;
    for (const char *c = at; c < token_end; c = tp_step(c))
        if (tp_at_digit(c)) return true;
    if (token_end == at) return false;
    int32_t last = tp_peek_back(at, token_end);
    if (tp_is_currency_sign(last)) return tp_at_digit(tp_skip_space(token_end));
    return reader->conventions->has_codes && last >= 'A' && last <= 'Z' && *token_end == '-' &&
           tp_at_digit(token_end + 1);
}

static tp_status store(tp_reader *reader, const char *at, const char *end, tp_readings *readings,
                       tp_expansions *expansions, tp_error *err) {
    /* "AT&T" needs spaces that the text lacks. Where two expansions touch, the first has the space. */
    bool touches = expansions->count && reader->text + expansions->items[expansions->count - 1].end == at;
    bool space_before = !touches && tp_is_word_part(tp_peek_back(reader->text, at));
    tp_readings symbol = {0};
    bool space_after = tp_is_word_part(tp_peek(end)) || at_amount(end) || tp_read_symbol(reader, end, &symbol);
    if (!tp_grow(&expansions->items, &expansions->capacity, expansions->count + 1, sizeof *expansions->items) ||
        !tp_grow(&expansions->readings, &expansions->readings_capacity, expansions->n_readings + readings->count,
                 sizeof *expansions->readings))
        return tp_fail_memory(err);
    expansions->items[expansions->count++] =
        (tp_expansion){(uint32_t)(at - reader->text), (uint32_t)(end - reader->text), (uint32_t)expansions->n_readings,
                       (uint32_t)readings->count};
    for (size_t i = 0; i < readings->count; i++) {
        expansions->readings[expansions->n_readings++] = (tp_verbalization){
            (uint32_t)expansions->words.size, readings->items[i].log_prior - readings->items[0].log_prior};
        if (space_before) tp_buf_putc(&expansions->words, ' ');
        tp_buf_puts(&expansions->words, tp_reading_words(reader, readings, i));
        if (space_after) tp_buf_putc(&expansions->words, ' ');
        tp_buf_putc(&expansions->words, '\0');
    }
    return tp_buf_status(&expansions->words, err);
}

/* What goes with a number that cannot be read stays too, also beyond the space in "₿ 5" or "1.2.3 %". */
static const char *skip_unread_number(const char *start, const char *end) {
    if (tp_is_currency_sign(tp_peek_back(start, end)) && at_amount(tp_skip_space(end))) end = tp_skip_space(end);
    end = skip_token(end);
    return at_trailing_sign(tp_skip_space(end)) ? skip_token(tp_skip_space(end)) : end;
}

/* Leaves the reader without a speller if ICU lacks the language. */
static tp_status need_speller(tp_reader *reader, struct tp_expand_work *work, tp_error *err) {
    return reader->speller ? TP_OK : find_speller(work, reader->language, &reader->speller, err);
}

static const char *read_word(tp_reader *reader, const char *at, tp_readings *readings) {
    const char *end = tp_read_abbreviation(reader, at, readings);
    return end ? end : tp_read_symbol(reader, at, readings);
}

/* Reads what starts at *at, and steps over it whether or not it can be read. */
static tp_status read_token(tp_reader *reader, const char **at, tp_expansions *expansions, tp_error *err) {
    const char *start = *at, *token_end = skip_token(start);
    bool is_number = starts_number(reader, start, token_end);
    tp_form *form = is_number ? read_numbers : tp_at_roman_numeral(reader, start) ? tp_read_roman_numeral : read_word;
    if (form != read_word) TP_TRY(need_speller(reader, expansions->work, err));
    tp_readings readings;
    readings.count = 0;
    tp_buf_clear(reader->words);
    errno = 0;
    const char *end = reader->speller || form == read_word ? form(reader, start, &readings) : NULL;
    if (reader->words->failed || errno == ENOMEM) {
        close_languages(expansions->work);
        return tp_fail_memory(err);
    }
    if (end && readings.count && end >= token_end) {
        *at = end;
        TP_TRY(need_speller(reader, expansions->work, err));
        return reader->speller ? store(reader, start, end, &readings, expansions, err) : TP_OK;
    }
    *at = token_end > start ? token_end : tp_step(start);
    if (is_number) *at = skip_unread_number(start, end && end > *at ? end : *at);
    return TP_OK;
}

tp_status tp_expand(const char *text, const char *language, tp_expansions *expansions, tp_error *err) {
    expansions->count = expansions->n_readings = 0;
    tp_buf_clear(&expansions->words);
    tp_language code = tp_language_of(language);
    if (!code.code[0]) return TP_OK;
    if (!expansions->work && !(expansions->work = calloc(1, sizeof *expansions->work))) return tp_fail_memory(err);
    tp_reader reader = {text, language, tp_conventions_of(code), NULL, &expansions->work->words};
    for (const char *at = text; *at;) {
        if (*at == ' ')
            at++;
        else
            TP_TRY(read_token(&reader, &at, expansions, err));
        if (at - text > INT32_MAX || expansions->words.size > INT32_MAX)
            return tp_fail(err, TP_ERR_DATA, "text_too_long", "the text or its spoken form is over 2 GB; divide it");
    }
    return TP_OK;
}

void tp_expansions_put(const char *text, const tp_expansions *expansions, const uint8_t *choices, tp_buf *spoken) {
    size_t done = 0;
    for (size_t i = 0; i < expansions->count; i++) {
        tp_buf_append(spoken, text + done, expansions->items[i].start - done);
        tp_buf_puts(spoken, tp_expansion_words(expansions, i, choices ? choices[i] : 0));
        done = expansions->items[i].end;
    }
    tp_buf_puts(spoken, text + done);
}

void tp_expansions_free(tp_expansions *expansions) {
    struct tp_expand_work *work = expansions->work;
    if (work) {
        close_languages(work);
        free(work->languages);
        tp_buf_free(&work->words);
    }
    free(work);
    free(expansions->items);
    free(expansions->readings);
    tp_buf_free(&expansions->words);
    *expansions = (tp_expansions){0};
}
