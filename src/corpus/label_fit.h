/* Whether imported labels cover their clip's speech, and in which unit their times would. */
#ifndef TP_CORPUS_LABEL_FIT_H
#define TP_CORPUS_LABEL_FIT_H

#include "corpus/corpus.h"
#include "labels/durations.h"

typedef struct {
    const tp_corpus *corpus;
    const tp_item *item;
    const tp_entry *entry;
    const tp_clip_facts *facts;
} tp_known_clip;

/* For an alignment on whose clock the untrimmed clip starts at `offset_s`. */
static inline tp_clip_window tp_known_clip_window(const tp_known_clip *clip, double offset_s) {
    const tp_clip_facts *facts = clip->facts;
    return (tp_clip_window){.start_s =
                                offset_s + tp_grid_samples_to_seconds(&clip->corpus->grid, facts->n_trimmed_before),
                            .n_samples = facts->n_samples,
                            .audio_end_s = offset_s + facts->span_s};
}

/* A worker's scratch. Starts as {0}. */
typedef struct {
    tp_buf path;
    tp_chain chain;
} tp_label_fit_work;

/* Fails with TP_ERR_DATA "alignment_too_short" if the labels cover almost none of the speech, and "unlabelled_speech"
 * if a blank or a gap holds some. The clip is decoded only if its facts leave that in doubt. `path` is for messages. */
tp_status tp_labels_check_cover(const tp_known_clip *clip, const char *path, const tp_alignment *alignment,
                                const tp_clip_window *window, tp_label_fit_work *work, tp_error *err);

/* After the alignment or its times have been refused: if they would fit the clip in another unit, makes that the fix.
 */
void tp_labels_suggest_unit(const tp_known_clip *clip, const tp_alignment *alignment, tp_error *err);

void tp_label_fit_work_free(tp_label_fit_work *work);

#endif
