/* From a text, or from a list of tokens, to its pronunciation. */
#ifndef TP_TEXT_PRONOUNCE_H
#define TP_TEXT_PRONOUNCE_H

#include "text/headwords.h"
#include "text/phonemizer.h"

/* Starts as {0} and is reused. */
typedef struct {
    tp_buf text, word, phones;
    tp_headwords headwords;
    tp_word_breaker breaker;
} tp_pronounce_work;

void tp_pronounce_work_free(tp_pronounce_work *work);

/* Replaces `pronunciation`. With no lexicon each letter is a phone. A word is looked up as written, then without its
 * punctuation, then in parts (between hyphens, and either side of an apostrophe); failing that it gets
 * TP_UNKNOWN_PHONE, as does a word with digits when there is no lexicon. Text without spaces is divided into the
 * lexicon's words, and the rest of it by ICU. */
tp_status tp_pronounce_text(const char *utf8, const tp_lexicon *lexicon, tp_pronounce_work *work,
                            tp_pronunciation *pronunciation, tp_error *err);

/* The same with the phonemizer's lexicon, if it has one, and its own phones for all other words. `language` is the
 * text's own tag, or NULL. Fails as tp_phonemizer_voice does. */
tp_status tp_pronounce_by_g2p(const char *utf8, tp_phonemizer *phonemizer, const char *language,
                              tp_pronounce_work *work, tp_pronunciation *pronunciation, tp_error *err);

/* Replaces `pronunciation` with one whose phones are the tokens that have a sound. `tokens` holds each with its NUL.
 * Spaces, punctuation and names of pauses divide the words, which take their names from `text` if it has as many.
 * If there is no space among the tokens, a pause may follow any of them. `text` may be NULL. */
tp_status tp_pronounce_tokens(const tp_buf *tokens, const char *text, tp_pronounce_work *work,
                              tp_pronunciation *pronunciation, tp_error *err);

#endif
