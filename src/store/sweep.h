/* Clearing away the files of utterances that a finished build did not keep. */
#ifndef TP_STORE_SWEEP_H
#define TP_STORE_SWEEP_H

#include "store/store.h"

#define TP_ALL_STAY (~(tp_kind_set)0)

/* `staying` gives for each of the ledger's records the files that stay. The folder of a kind that is not among `kinds`
 * goes too, if that leaves it empty. */
tp_status tp_store_sweep(tp_store *store, const tp_kind_set *staying, tp_kind_set kinds, tp_error *err);

#endif
