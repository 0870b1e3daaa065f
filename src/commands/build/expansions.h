/* expansions.jsonl: every number, symbol and abbreviation that the build put into words, the most doubtful first. */
#ifndef TP_COMMANDS_BUILD_EXPANSIONS_H
#define TP_COMMANDS_BUILD_EXPANSIONS_H

#include "corpus/corpus.h"

typedef struct {
    size_t count, n_texts;
    size_t n_doubtful;
} tp_expansion_counts;

/* Of the kept items. There is no file if there is no expansion. */
tp_status tp_expansions_write(const tp_corpus *corpus, tp_expansion_counts *counts, tp_error *err);

/* Appends the summary's line, if there is any expansion. */
void tp_expansions_describe(const tp_corpus *corpus, tp_expansion_counts counts, tp_buf *text);

#endif
