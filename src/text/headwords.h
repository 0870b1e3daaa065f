/* Dividing a text that has no spaces into a lexicon's words. */
#ifndef TP_TEXT_HEADWORDS_H
#define TP_TEXT_HEADWORDS_H

#include "text/lexicon.h"
#include "text/word_breaks.h"

/* Starts as {0} and is reused. */
typedef struct {
    tp_ints costs, sizes; /* by byte of the text */
    tp_buf word;
} tp_headwords;

/* Finds the division that leaves the fewest bytes outside headwords, then has the fewest words, then the longest first.
 * Letters of a script that has spaces are never parted. */
tp_status tp_headwords_find(tp_headwords *headwords, const tp_lexicon *lexicon, tp_text_span text, tp_error *err);

/* The bytes of the headword that starts this far into the text, or 0 if the division has none there. */
static inline size_t tp_headword_bytes(const tp_headwords *headwords, size_t offset) {
    return (size_t)headwords->sizes.data[offset];
}

void tp_headwords_free(tp_headwords *headwords);

#endif
