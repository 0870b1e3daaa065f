/* Looking at the characters and words around a place in valid UTF-8. Lists have "|" between their items. */
#ifndef TP_TEXT_SPOKEN_SCAN_H
#define TP_TEXT_SPOKEN_SCAN_H

#include "base/utf8.h"

static inline int32_t tp_peek(const char *at) {
    return tp_utf8_next(&at);
}
static inline const char *tp_step(const char *at) {
    return at + tp_utf8_length(at);
}
/* The character before `at`, or 0 at the start of `text`. */
int32_t tp_peek_back(const char *text, const char *at);

/* The start of the word that ends one space before `at`, or NULL if there is none or it is too long for a name. */
const char *tp_word_before(const char *text, const char *at);

/* From 0 to 9 for a decimal digit of any script, and otherwise -1. */
int tp_digit_value(int32_t c);
static inline bool tp_at_digit(const char *at) {
    return tp_digit_value(tp_peek(at)) >= 0;
}

/* Whether it would make one word with a number beside it: a digit, a mark, or a letter of a script that has spaces. */
bool tp_is_word_part(int32_t c);
bool tp_is_capital(int32_t c);
bool tp_is_small_letter(int32_t c);
bool tp_is_currency_sign(int32_t c);
/* A hyphen or an en dash. */
bool tp_is_dash(int32_t c);

/* Steps over one space of any width, if there is one. */
const char *tp_skip_space(const char *at);
const char *tp_skip_word(const char *at);

/* Takes the next item of a list, and is false after the last. */
bool tp_list_next(const char **list, const char **item, size_t *size);

/* The end of the first item that stands at `at` and does not stop inside a word, or NULL. `list` may be NULL. */
const char *tp_match(const char *list, const char *at);
/* The same, whatever the case of ASCII letters. `index` may be NULL. */
const char *tp_match_any_case(const char *list, const char *at, size_t *index);
/* Whether an item in any case, and at most one space, come just before `at`. */
bool tp_follows(const char *list, const char *text, const char *at);

/* Given the end of an abbreviation, steps over its full stop unless that also ends the sentence. */
const char *tp_skip_inner_stop(const char *at);

#endif
