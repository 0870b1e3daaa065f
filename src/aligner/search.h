/* The likeliest path through a graph: Viterbi's search with a beam. Only a band of states is alive at a time, and its
 * width is capped, so time and memory grow with the clip's length and not with its square. */
#ifndef TP_ALIGNER_SEARCH_H
#define TP_ALIGNER_SEARCH_H

#include "aligner/graph.h"

/* One for each thread. Starts as {0}. */
typedef struct {
    tp_ints path;                    /* [n_frames] the result: a state for each frame */
    tp_floats fits;                  /* [n_frames] the result: the frame's log-likelihood in that state */
    tp_floats by_state;              /* scores, and the weights of the short arcs */
    struct tp_long_step *long_steps; /* the other arcs */
    size_t long_steps_capacity;
    tp_ints first_long; /* [n_states + 1] */
    tp_ints rows;       /* [n_frames] where in `steps` the frame's state 0 would be */
    uint16_t *steps;    /* for each frame and each state of its band: how many states back the path came from */
    size_t steps_capacity;
    tp_floats likelihoods; /* [n_mixtures, TP_BLOCK_FRAMES] for the block in hand */
    tp_ints known_block;   /* [n_mixtures] which block those are of */
} tp_search;

/* Whether the clip has frames enough for the shortest way through the graph, and no arc is too long for a step (as from
 * a word of thousands of phones with several pronunciations). */
static inline bool tp_search_fits(const tp_graph *graph, int64_t n_frames) {
    return n_frames >= graph->states[0].frames_to_end && graph->longest_arc <= UINT16_MAX;
}

/* The clip must fit. Paths that fall `beam` behind the best in log-likelihood are dropped; one always reaches the end.
 */
tp_status tp_search_run(tp_search *search, const tp_acoustic_model *model, tp_mixture_kernel *kernel,
                        const tp_graph *graph, const tp_cepstra *cepstra, float beam, tp_error *err);
void tp_search_free(tp_search *search);

/* Fills the block from `first` on, repeating the clip's last frame if it ends sooner. */
void tp_block_fill(tp_frame_block *block, const tp_cepstra *cepstra, int64_t first);

static inline void tp_score_block(const tp_acoustic_model *model, tp_mixture_kernel *kernel, size_t mixture,
                                  const tp_frame_block *block, float *out) {
    kernel(model->gaussians + model->starts[mixture], model->starts[mixture + 1] - model->starts[mixture], block, out);
}

#endif
