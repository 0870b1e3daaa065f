/* What a folder records so that later builds keep its ids: the two id tables, and the choice of tokenizer. */
#ifndef TP_CORPUS_RECORDS_H
#define TP_CORPUS_RECORDS_H

#include "corpus/corpus.h"

/* After the folder is locked. Makes the records that it lacks from its build.json and its own tables, as when it was
 * copied without its hidden folder. */
tp_status tp_records_recover(const tp_corpus *corpus, tp_error *err);

/* These find nothing with --refit. `name` is relative to the folder. */
tp_status tp_records_read_table(const tp_corpus *corpus, const char *name, tp_id_table *table, tp_error *err);
tp_status tp_records_read_tokenizer(const tp_corpus *corpus, tp_tokenizer_choice *choice, tp_language *language,
                                    tp_error *err);

#endif
