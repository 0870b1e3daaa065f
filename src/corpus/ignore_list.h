/* The setting ignore_file: entries to leave out, named by path, name or id. */
#ifndef TP_CORPUS_IGNORE_LIST_H
#define TP_CORPUS_IGNORE_LIST_H

#include "corpus/corpus.h"

/* Before the plan looks at the entries: sets is_ignored, and warns of each line that matches none. */
tp_status tp_ignore_list_apply(tp_corpus *corpus, tp_error *err);

#endif
