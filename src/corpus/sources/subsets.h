/* A corpus's own split, into folders such as train-clean-100, dev-clean and TEST. */
#ifndef TP_CORPUS_SOURCES_SUBSETS_H
#define TP_CORPUS_SOURCES_SUBSETS_H

#include "corpus/sources/corpus.h"

#define TP_HELD_OUT "held_out"

/* Whether the name, up to a slash, can only be that of a subset: "dev-clean" is, and "dev_patel" is not. */
bool tp_subset_is_named(const char *name);

/* Whether a word of the name, up to a slash, is one for training, or for validation. */
bool tp_subset_mentions_train(const char *name);
bool tp_subset_mentions_dev(const char *name);

/* The length of the folders that every clip's place starts with, and which so divide nothing. */
size_t tp_subset_shared_bytes(const tp_source_corpus *corpus);

/* `option` is the value of --subset, or NULL. */
tp_status tp_subset_check_option(const char *option, tp_error *err);

/* Sets each clip's subset, and leaves out as TP_HELD_OUT those that no manifest is to have. After that, the clips for
 * the first manifest are TP_SUBSET_TRAIN whatever their folder. *is_divided is whether that is a train subset with
 * others beside it. */
tp_status tp_source_hold_out(tp_source_corpus *corpus, bool *is_divided, tp_error *err);

#endif
