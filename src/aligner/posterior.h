/* The probability of each state at each frame, over all the paths through a graph that keep near a given one: the
 * forward-backward algorithm (Rabiner, 1989). The likeliest path knows nothing of how long phones last, and jumps on
 * small differences. The sum over paths does neither, since there are few ways to be very short or very long. */
#ifndef TP_ALIGNER_POSTERIOR_H
#define TP_ALIGNER_POSTERIOR_H

#include "aligner/graph.h"

/* One for each thread. Starts as {0}. */
typedef struct {
    bool is_found;    /* false if no path keeps near the guide; the results are then not set */
    size_t width;     /* in states */
    tp_ints lows;     /* [n_frames] the first state of each row */
    tp_floats shares; /* [n_frames, width] the result; a row sums to 1 */
    double *forward;  /* [n_frames, width], and then scratch */
    size_t forward_capacity;
    struct tp_far_arc *far; /* the arcs that pass over several states */
    size_t far_capacity;
    tp_ints first_far;     /* [n_states + 1] */
    tp_floats likelihoods; /* [n_mixtures, TP_BLOCK_FRAMES] for the block in hand */
    tp_ints known_block;   /* [n_mixtures] which block those are of */
} tp_posterior;

typedef struct {
    int64_t *states; /* [n_frames], never falling. Each is replaced with the frame's median state */
    size_t reach;    /* a path stays within this many states of them */
    float weight;    /* the power to which the frames' likelihoods are raised */
} tp_guide;

tp_status tp_posterior_run(tp_posterior *posterior, const tp_acoustic_model *model, tp_mixture_kernel *kernel,
                           const tp_graph *graph, const tp_cepstra *cepstra, tp_guide guide, tp_error *err);
void tp_posterior_free(tp_posterior *posterior);

#endif
