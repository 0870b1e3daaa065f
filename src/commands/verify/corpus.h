/* Faults that show only across samples, once all have been scanned. */
#ifndef TP_COMMANDS_VERIFY_CORPUS_H
#define TP_COMMANDS_VERIFY_CORPUS_H

#include "commands/verify/state.h"

tp_status tp_corpus_check(tp_verify *verify, tp_error *err);

/* Whether the statistics that normalise pitch are usable, and fit the training set. */
tp_status tp_statistics_check(tp_verify *verify, tp_error *err);

#endif
