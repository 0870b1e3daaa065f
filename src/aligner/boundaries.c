#include "aligner/boundaries.h"

enum { REACH = 6 }; /* in states */

/* The less audio a model has heard, the less its likelihoods count against the usual lengths of phones. */
#define ROUGH_WEIGHT 0.1F
#define FINE_WEIGHT 0.2F
#define ROUGH_SKIP_FACTOR 1.5F /* of the search's prior */
#define FINE_SKIP_FACTOR 0.75F

/* A phone or pause has the states from `first` on that carry its index. */
static size_t count_states(const tp_graph *graph, size_t first) {
    const tp_state *state = &graph->states[first];
    if (state->context.unit >= TP_FIRST_PHONE_UNIT) return TP_N_POSITIONS;
    size_t count = 1;
    while (first + count < graph->n_states && state[count].phone == state->phone && state[count].word == state->word)
        count++;
    return count;
}

static tp_status list_states(tp_boundary_work *work, const tp_graph *graph, const tp_ints *path, tp_error *err) {
    TP_TRY(tp_ints_resize(&work->guide, path->count, err));
    work->origins.count = 0;
    TP_TRY(tp_ints_push(&work->origins, 0, err));
    int64_t end = 0; /* of the last phone or pause, in the graph */
    for (size_t t = 0; t < path->count; t++) {
        if (path->data[t] >= end) {
            end = path->data[t] + (int64_t)count_states(graph, (size_t)path->data[t]);
            for (int64_t state = path->data[t]; state < end; state++) TP_TRY(tp_ints_push(&work->origins, state, err));
        }
        work->guide.data[t] = (int64_t)work->origins.count - (end - path->data[t]);
    }
    return TP_OK;
}

static void add_arc(tp_graph *chain, size_t to, float log_prior) {
    if (to < chain->n_states) chain->arcs[chain->n_arcs++] = (tp_arc){(uint32_t)to, TP_PRIOR_WEIGHT * log_prior};
}

static tp_status link_states(tp_boundary_work *work, const tp_graph *graph, float log_prior_of_skip, tp_error *err) {
    tp_graph *chain = &work->chain;
    size_t count = work->origins.count;
    if (!tp_grow(&chain->states, &chain->states_capacity, count, sizeof *chain->states) ||
        !tp_grow(&chain->arcs, &chain->arcs_capacity, 2 * count, sizeof *chain->arcs))
        return tp_fail_memory(err);
    chain->n_states = count;
    chain->n_arcs = 0;
    for (size_t i = 0; i < count; i++) {
        tp_state *state = &chain->states[i];
        *state = graph->states[work->origins.data[i]];
        size_t n_left = state->context.unit >= TP_FIRST_PHONE_UNIT ? TP_N_POSITIONS - 1 - state->context.position : 0;
        state->first_arc = (uint32_t)chain->n_arcs;
        state->frames_to_end = i + 1 + n_left < count;
        add_arc(chain, i + 1, 0);
        if (n_left > 0) add_arc(chain, i + 1 + n_left, log_prior_of_skip * (float)n_left);
        /* After a pause a phone may start in its second state, since the closure of a stop is then only more silence.
         */
        if (state->phone == TP_NO_PHONE && i + 1 < count &&
            graph->states[work->origins.data[i + 1]].context.unit >= TP_FIRST_PHONE_UNIT)
            add_arc(chain, i + 2, 0);
        state->n_arcs = (uint32_t)chain->n_arcs - state->first_arc;
    }
    return TP_OK;
}

/* Only rounding can make the medians no path, where two boundaries are each as likely before a frame as after it. */
static bool is_path(const tp_graph *chain, const tp_ints *states) {
    const tp_state *from = chain->states;
    for (size_t t = 0; t < states->count; t++) {
        const tp_state *to = &chain->states[states->data[t]];
        for (const tp_state *passed = from + 1; passed < to; passed++)
            if (passed->phone != from->phone && passed->phone != to->phone) return false;
        from = to;
    }
    return from->frames_to_end == 0;
}

tp_status tp_boundaries_place(tp_boundary_work *work, const tp_acoustic_model *model, tp_mixture_kernel *kernel,
                              const tp_graph *graph, const tp_cepstra *cepstra, tp_ints *path, tp_error *err) {
    TP_TRY(list_states(work, graph, path, err));
    float skip_factor = tp_by_experience(model, ROUGH_SKIP_FACTOR, FINE_SKIP_FACTOR);
    TP_TRY(link_states(work, graph, skip_factor * tp_log_prior_of_skip(model), err));
    tp_guide guide = {work->guide.data, REACH, tp_by_experience(model, ROUGH_WEIGHT, FINE_WEIGHT)};
    TP_TRY(tp_posterior_run(&work->posterior, model, kernel, &work->chain, cepstra, guide, err));
    if (!work->posterior.is_found || !is_path(&work->chain, &work->guide)) return TP_OK;
    for (size_t t = 0; t < path->count; t++) path->data[t] = work->origins.data[work->guide.data[t]];
    return TP_OK;
}

void tp_boundary_work_free(tp_boundary_work *work) {
    tp_graph_free(&work->chain);
    tp_ints_free(&work->origins);
    tp_ints_free(&work->guide);
    tp_posterior_free(&work->posterior);
}
