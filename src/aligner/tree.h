/* Tying the states of phones in context by decision trees (Young, Odell and Woodland, 1994). The questions come from
 * clustering the units by their sound, so no table of phonetic classes is needed. */
#ifndef TP_ALIGNER_TREE_H
#define TP_ALIGNER_TREE_H

#include "aligner/mixture.h"
#include "aligner/model.h"
#include "base/pool.h"

/* The training frames, sorted by the mixture that they were aligned to. */
typedef struct {
    const float **frames;
    tp_context *contexts;
    size_t *starts; /* [n_mixtures + 1] */
} tp_sorted_frames;

static inline tp_frame_list tp_frames_of(const tp_sorted_frames *sorted, size_t mixture) {
    return (tp_frame_list){sorted->frames + sorted->starts[mixture],
                           sorted->starts[mixture + 1] - sorted->starts[mixture]};
}

/* Gives the model one mixture for each state of each unit, whatever its context. They have no Gaussians yet. */
tp_status tp_trees_reset(tp_acoustic_model *model, tp_error *err);

/* From a model as tp_trees_reset leaves it and its frames, which this reorders. A state is split for as long as that
 * gains enough and leaves both halves enough frames, so the trees grow with the corpus. */
tp_status tp_trees_grow(tp_acoustic_model *model, const tp_spread *spread, tp_sorted_frames *sorted,
                        const tp_pool *pool, tp_error *err);

#endif
