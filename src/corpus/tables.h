/* The two id tables, for symbols and for speakers. Numbers in the input are ids already and are kept; names are sorted
 * and numbered after them. A table is recorded in the output folder, and later builds only add to it. A file named by
 * the setting `symbols` or `speakers` is used as it is. */
#ifndef TP_CORPUS_TABLES_H
#define TP_CORPUS_TABLES_H

#include "corpus/corpus.h"
#include "corpus/table_label.h"

/* Fills both tables and each item's speaker id, reading every alignment if tokens come from labels. Writes nothing. */
tp_status tp_tables_make(tp_corpus *corpus, tp_error *err);

/* Has the store record the tables for later builds, once this one changes the folder. */
tp_status tp_tables_record(const tp_corpus *corpus, tp_error *err);

#endif
