/* Two slips of a reader that hardly lower a clip's score: a short word left out, and a false start. Each is tried where
 * the words' lengths hint at it, by scoring the words around it as written and as they would then have been said. */
#ifndef TP_ALIGNER_LONG_SLIPS_H
#define TP_ALIGNER_LONG_SLIPS_H

#include "aligner/align.h"

/* One for each thread. Starts as {0}. */
typedef struct {
    tp_ints frames; /* [n_words, 2] where each word starts and ends */
    tp_pronunciation said;
} tp_slip_work;

/* Comes straight after tp_align_clip has found a path, which it overwrites. *word is SIZE_MAX if there is no slip. */
tp_status tp_slip_find(tp_slip_work *slips, tp_align_work *work, const tp_acoustic_model *model,
                       const tp_pronunciation *text, const tp_cepstra *cepstra, size_t *word, tp_error *err);
void tp_slip_work_free(tp_slip_work *slips);

#endif
