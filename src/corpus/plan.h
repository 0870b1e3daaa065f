/* The plan: every input line becomes an item with an id, and the folder gets one source of tokens and durations.
 * Its steps come in this order, and then that of corpus/tables.h. */
#ifndef TP_CORPUS_PLAN_H
#define TP_CORPUS_PLAN_H

#include "corpus/corpus.h"

typedef struct {
    const char *const *items;
    size_t count;
} tp_paths;

/* Reads the manifests and makes the items. Touches nothing in the output folder. */
tp_status tp_plan_read(tp_corpus *corpus, tp_paths train, tp_paths validation, tp_error *err);

/* Gives each item its record in the store's ledger, and settles which files utterances get. */
tp_status tp_plan_make(tp_corpus *corpus, tp_error *err);

void tp_corpus_free(tp_corpus *corpus);

#endif
