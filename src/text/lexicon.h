/* A pronouncing dictionary with every pronunciation of each word. Lines are one of:
 *   WORD(2)  W ER1 D # comment       CMUdict
 *   word  0.9 [0.1 1.0 1.0]  w ɝ d    MFA: the pronunciation's probability, and three about pauses, which are unused
 *   WORD  ˈwɝd                       NeMo's IPA, told by no line having two phones; each letter is then a phone
 * In a line that has a tab the headword ends there, and so may hold spaces. */
#ifndef TP_TEXT_LEXICON_H
#define TP_TEXT_LEXICON_H

#include "base/names.h"
#include "text/pronunciation.h"

typedef struct {
    uint32_t phones; /* an offset into the lexicon's `phones`, where they are separated by single spaces */
    uint32_t next;   /* 1 + the index of the word's next pronunciation, or 0 */
    float probability;
} tp_lexicon_entry;

/* Starts as {0}. Threads may share one. */
typedef struct {
    tp_names words; /* in lower case and composed */
    tp_ints firsts; /* [words.count] indices into entries */
    tp_lexicon_entry *entries;
    size_t n_entries, capacity;
    tp_buf phones;
    size_t max_spaces; /* in one headword */
} tp_lexicon;

/* Any fault of the file is TP_ERR_USAGE "bad_lexicon". */
tp_status tp_lexicon_read(const char *path, const char *encoding, tp_lexicon *lexicon, tp_error *err);
void tp_lexicon_free(tp_lexicon *lexicon);

/* The first pronunciation of a word in the form of tp_fold_text, or NULL; and the one after another, or NULL. */
const tp_lexicon_entry *tp_lexicon_find(const tp_lexicon *lexicon, const char *word);
const tp_lexicon_entry *tp_lexicon_next(const tp_lexicon *lexicon, const tp_lexicon_entry *entry);

/* Replaces `folded` with the text composed, in lower case, and with plain apostrophes for curly ones. */
tp_status tp_fold_text(const char *utf8, tp_buf *folded, tp_error *err);

#endif
