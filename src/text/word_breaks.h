/* Where the words of a text begin and end. All texts must be valid UTF-8. */
#ifndef TP_TEXT_WORD_BREAKS_H
#define TP_TEXT_WORD_BREAKS_H

#include "text/pronunciation.h"

typedef struct {
    const char *start, *end;
} tp_text_span;

static inline size_t tp_text_span_bytes(tp_text_span span) {
    return (size_t)(span.end - span.start);
}

/* The role of the first character. */
tp_token_role tp_role_at(const char *text);

/* Whether it is a sign that is part of a word when it stands between letters, like the ~ and } of Buckwalter Arabic. */
bool tp_joins_letters(int32_t code_point);

/* Whether the first character is of a script that puts no spaces between words. */
bool tp_is_unspaced_at(const char *text);

/* From the first sound in `within` to the last, with the marks that follow it. May be empty. */
tp_text_span tp_text_sounds(tp_text_span within);
/* The same, but it ends before the first space or punctuation that divides words. */
tp_text_span tp_text_first_word(tp_text_span within);

/* ICU's word breaker, which has dictionaries of Chinese, Japanese, Thai, Lao, Khmer and Burmese. Starts as {0}. */
typedef struct {
    struct UBreakIterator *iterator;
    tp_ints ends; /* of the words, in bytes from the start of the text */
} tp_word_breaker;

/* Replaces breaker->ends. */
tp_status tp_word_breaker_run(tp_word_breaker *breaker, tp_text_span text, tp_error *err);
void tp_word_breaker_free(tp_word_breaker *breaker);

#endif
