/* One utterance in memory, on its way from an entry to its files. */
#ifndef TP_CORPUS_UTTERANCE_H
#define TP_CORPUS_UTTERANCE_H

#include "corpus/corpus.h"

typedef struct {
    tp_item *item;
    tp_entry entry;
    const char *spoken; /* its text, until its tokens have been taken */
    tp_clip_facts facts;
    int64_t n_frames;
    size_t n_text_tokens; /* that the trainer makes of the text; 0 if that is not known */
    tp_ints tokens, durations;
    tp_kind_set computed;           /* in this run */
    tp_floats floats[TP_N_TENSORS]; /* of those; unused for the tokens and durations */
} tp_utterance;

#endif
