/* Faults that show only across samples, once all have been scanned. */
#ifndef TP_TRAINERS_NEMO_CORPUS_CHECKS_H
#define TP_TRAINERS_NEMO_CORPUS_CHECKS_H

#include "trainers/nemo/reading.h"

/* Whether a manifest serves for both training and validation. */
tp_status tp_shared_manifests_check(tp_verify *verify, tp_error *err);

/* Whether a command has a batch to train on. Gives the clips in its smallest, or 0 if there is none. */
tp_status tp_batches_check(tp_verify *verify, size_t *n_smallest, tp_error *err);

tp_status tp_corpus_check(tp_verify *verify, tp_error *err);

/* Whether the statistics that normalise pitch are usable, and fit the training set. */
tp_status tp_statistics_check(tp_verify *verify, tp_error *err);

#endif
