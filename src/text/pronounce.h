/* From a text, or from a list of tokens, to its pronunciation. */
#ifndef TP_TEXT_PRONOUNCE_H
#define TP_TEXT_PRONOUNCE_H

#include "text/lexicon.h"
#include "text/pronunciation.h"

/* Starts as {0} and is reused. */
typedef struct {
    tp_buf text, word;
} tp_pronounce_work;

void tp_pronounce_work_free(tp_pronounce_work *work);

/* Replaces `pronunciation`. With no lexicon each letter is a phone. A word that the lexicon lacks is looked up in parts
 * (between hyphens, and either side of an apostrophe); failing that it gets TP_UNKNOWN_PHONE, as does a word with
 * digits when there is no lexicon. */
tp_status tp_pronounce_text(const char *utf8, const tp_lexicon *lexicon, tp_pronounce_work *work,
                            tp_pronunciation *pronunciation, tp_error *err);

/* Replaces `pronunciation` with one whose phones are the tokens that have a sound. `tokens` holds each with its NUL.
 * Spaces, punctuation and names of pauses divide the words, which take their names from `text` if it has as many.
 * If there is no space among the tokens, a pause may follow any of them. `text` may be NULL. */
tp_status tp_pronounce_tokens(const tp_buf *tokens, const char *text, tp_pronounce_work *work,
                              tp_pronunciation *pronunciation, tp_error *err);

#endif
