/* Clips that hold the same recording: sample for sample, or at another level, rate or coding. */
#ifndef TP_QUALITY_DUPLICATES_H
#define TP_QUALITY_DUPLICATES_H

#include "quality/baselines.h"

/* Sets twins[i], which starts as 0, to 1 + the index of a kept item with the same audio as item i, if i is to be
 * doubted. Of clips with the same words the first is trusted. If the words differ, one transcript is wrong: the clip
 * that aligns best is trusted; without the aligner, one whose speaking rate is clearly the more usual, or neither. */
tp_status tp_find_duplicates(const tp_corpus *corpus, const tp_baselines *baselines, uint32_t *twins, tp_error *err);

#endif
