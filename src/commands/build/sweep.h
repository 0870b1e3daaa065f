/* Choosing which files of earlier builds stay once this one has finished. */
#ifndef TP_COMMANDS_BUILD_SWEEP_H
#define TP_COMMANDS_BUILD_SWEEP_H

#include "corpus/corpus.h"

/* Has the store remove those of utterances that were not kept. Prepared audio stays while its entry is listed and its
 * source cannot be read, as it may be the only copy; *n_only_copies counts those. */
tp_status tp_sweep(const tp_corpus *corpus, size_t *n_only_copies, tp_error *err);

#endif
