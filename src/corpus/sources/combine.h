/* Making one corpus of the parts that have been read. */
#ifndef TP_CORPUS_SOURCES_COMBINE_H
#define TP_CORPUS_SOURCES_COMBINE_H

#include "corpus/sources/forms.h"

/* Moves the parts' clips and warnings into `corpus`. The clips' strings stay with the parts. */
tp_status tp_source_combine(tp_source_parts *parts, tp_source_corpus *corpus, tp_error *err);

/* Leaves out a clip whose audio an earlier one has. Audio that one list lacks and another names is counted once. */
tp_status tp_source_drop_repeats(tp_source_corpus *corpus, tp_error *err);

#endif
