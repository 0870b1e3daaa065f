/* The files that describe the whole folder: the manifests, rejections and tables that every layout has, and the
 * trainer's own. */
#ifndef TP_COMMANDS_BUILD_INDEX_H
#define TP_COMMANDS_BUILD_INDEX_H

#include "corpus/corpus.h"

/* Writes them, leaving alone those that have not changed, and removes any of an earlier build that this one lacks.
 * The findings must be sorted, and the suspects' files written. */
tp_status tp_index_write_all(const tp_corpus *corpus, tp_error *err);

/* Writes rejected.jsonl alone. */
tp_status tp_index_write_rejected(const tp_corpus *corpus, tp_error *err);

#endif
