/* Every way to say a transcript, as states in an order in which arcs lead only forwards.
 * A phone has three states and may end after any of them. A pause may stand before, between and after the words. */
#ifndef TP_ALIGNER_GRAPH_H
#define TP_ALIGNER_GRAPH_H

#include "aligner/model.h"
#include "text/pronunciation.h"

#define TP_NO_PHONE UINT32_MAX

/* Neighbouring frames are far from independent, so their likelihoods overstate the evidence about this many times. */
#define TP_PRIOR_WEIGHT 5

/* For each state that a phone leaves out. Letters are often silent, or share a sound. */
static inline float tp_log_prior_of_skip(const tp_acoustic_model *model) {
    return model->kind == TP_MODEL_OF_LETTERS ? -2 : -4;
}

typedef struct {
    uint32_t to;
    float log_weight;
} tp_arc;

/* Nearly all arcs lead on by fewer states than this. Loops over a row of states take those, and the rest are listed. */
enum { TP_SHORT_ARCS = 4 };

/* Each may also follow itself, at no cost. State 0 is the start and takes no frame. */
typedef struct {
    uint32_t mixture;
    uint32_t first_arc, n_arcs;
    uint32_t frames_to_end; /* the fewest that must follow a frame in this state */
    uint32_t phone;         /* in the transcript, or TP_NO_PHONE in a pause */
    uint32_t word;          /* a pause has the one that follows it */
    tp_context context;
} tp_state;

/* Starts as {0} and is reused. */
typedef struct {
    tp_state *states;
    tp_arc *arcs;
    size_t n_states, n_arcs, states_capacity, arcs_capacity;
    size_t longest_arc; /* in states */
    size_t n_unheard;   /* phones that the model lacks */
    struct tp_graph_node *nodes;
    size_t n_nodes, nodes_capacity;
    tp_buf name;
    bool failed;
} tp_graph;

/* The transcript has at least one word. */
tp_status tp_graph_build(const tp_acoustic_model *model, const tp_pronunciation *transcript, tp_graph *graph,
                         tp_error *err);
void tp_graph_free(tp_graph *graph);

/* The unit and tone of a phone. `name` is scratch, whose status the caller checks. */
tp_context tp_phone_context(const tp_acoustic_model *model, const char *phone, tp_buf *name);

#endif
