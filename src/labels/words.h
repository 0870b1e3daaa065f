/* Whether an alignment's words are those of a transcript, apart from what aligners change: case, accents, punctuation,
 * how words are divided, abbreviations, and words that one side cannot spell (<unk>, numbers, another script). */
#ifndef TP_LABELS_WORDS_H
#define TP_LABELS_WORDS_H

#include "labels/word_list.h"

/* Starts as {0} and is reused. */
typedef struct {
    tp_word_list said, aligned, labelled;
    tp_ints costs;
} tp_words_work;

typedef struct {
    const char *text;
    const tp_alignment *labels;    /* that become the tokens */
    const tp_alignment *word_tier; /* if it is empty, the labels are judged, provided that they look like words */
    bool has_listed_tokens;        /* after which our aligner may have named the words */
} tp_transcribed;

/* Fails with TP_ERR_DATA "alignment_other_words" if the two differ in more than one word and a sixth of the rest, or
 * in all of the shorter. `path` is for the message. */
tp_status tp_words_check(tp_words_work *work, const char *path, const tp_transcribed *clip, tp_error *err);
void tp_words_work_free(tp_words_work *work);

#endif
