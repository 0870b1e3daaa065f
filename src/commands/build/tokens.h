/* An utterance's tokens and durations, from its text, its alignment, its own manifest fields or the aligner. */
#ifndef TP_COMMANDS_BUILD_TOKENS_H
#define TP_COMMANDS_BUILD_TOKENS_H

#include "commands/align/stage.h"
#include "corpus/alignment_index.h"
#include "corpus/label_fit.h"
#include "corpus/utterance.h"
#include "labels/words.h"

#include <stdatomic.h>

/* What the workers share, and what they count for the summary. */
typedef struct {
    const tp_corpus *corpus;
    const tp_aligning *aligning;
    pthread_mutex_t mutex;
    tp_dropped_counts dropped;
    atomic_size_t n_words[TP_N_WORD_FATES];
    tp_names unknown_symbols;
} tp_token_stage;

void tp_token_stage_free(tp_token_stage *stage);

/* A worker's scratch. Starts as {0}, but for the stage. */
typedef struct {
    tp_token_stage *stage;
    tp_transcript transcript;
    tp_buf text, label;
    tp_found_alignment found;
    tp_timeline timeline;
    tp_durations timing;
    tp_label_fit_work fit;
    tp_words_work words;
    tp_ints listed; /* the ids of the tokens that the entry lists, or of its text's */
} tp_token_work;

void tp_token_work_free(tp_token_work *work);

/* If the entry has an alignment, makes its transcript again with the readings that the alignment's words show. */
tp_status tp_tokens_take_readings(tp_token_work *work, tp_utterance *u, tp_error *err);

/* Once work->transcript is the entry's and the facts are known: fills the tokens and, if the corpus has them, the
 * durations, and sets the item's fits_text_tokens. */
tp_status tp_tokens_make(tp_token_work *work, tp_utterance *utterance, tp_error *err);

/* After that: counts the characters that got no token, and warns of labels that were cut or added. */
tp_status tp_tokens_report(const tp_token_work *work, tp_place place, tp_error *err);

#endif
