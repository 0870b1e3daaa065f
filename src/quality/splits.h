/* Training against validation: no audio is in both, and neither may lose too much. */
#ifndef TP_QUALITY_SPLITS_H
#define TP_QUALITY_SPLITS_H

#include "corpus/corpus.h"

/* After the workers of a whole build. Filters out each training entry whose audio is validated on. */
tp_status tp_splits_separate(const tp_corpus *corpus, tp_error *err);

/* Warns of each speaker who has no training entry left. */
tp_status tp_splits_warn_of_speakers(const tp_corpus *corpus, tp_error *err);

/* Fails with TP_ERR_DATA "nothing_kept" or "too_many_rejected" if either split is empty or past max_rejected. */
tp_status tp_splits_judge(const tp_corpus *corpus, tp_error *err);

/* Whether a training entry is kept, and a validation entry too if there is such a manifest. */
bool tp_splits_are_filled(const tp_corpus *corpus);

#endif
