#include "aligner/posterior.h"

#include "aligner/search.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define NEGLIGIBLE 1e-120 /* dropped, before products of such become subnormal and slow */
#define LEAST_SHARE 1e-9
#define MAX_EXPONENT 100.0F
#define PAUSE_STAY 0.9F
#define PAUSE_END 0.3F

enum { N_SUMS = 4 };

typedef struct tp_far_arc {
    uint32_t from, to;
    double probability;
} far_arc;

typedef struct {
    tp_posterior *p;
    const tp_acoustic_model *model;
    tp_mixture_kernel *kernel;
    const tp_graph *graph;
    tp_guide guide;
    /* By state, with TP_SHORT_ARCS zeros at each end. */
    double *near[TP_SHORT_ARCS]; /* the probability of moving on by so many states */
    double *held;                /* the row that the next is made from, and 0 outside it */
    size_t held_low;
} pass;

/* 2^x to a thousandth, in a form that the compiler vectorises. */
static inline float power_of_two(float x) {
    x = x < -MAX_EXPONENT ? -MAX_EXPONENT : x;
    x = x > MAX_EXPONENT ? MAX_EXPONENT : x;
    int32_t biased = (int32_t)(x + 127), bits = biased << 23;
    float whole, rest = x + 127 - (float)biased;
    memcpy(&whole, &bits, sizeof whole);
    return whole * (1 + rest * (0.6951F + rest * (0.2262F + rest * 0.0787F)));
}

static inline double unless_under(double value, double least) {
    return value > least ? value : 0;
}

/* For all the states that the block of frames from `first` has in its rows. */
static void score_block(const pass *w, const tp_cepstra *cepstra, int64_t first) {
    tp_posterior *p = w->p;
    tp_frame_block block;
    tp_block_fill(&block, cepstra, first);
    float scale = w->guide.weight * (float)M_LOG2E;
    int64_t low = p->lows.data[first], high = low;
    for (int64_t t = first; t < first + TP_BLOCK_FRAMES && t < cepstra->n_frames; t++) {
        low = p->lows.data[t] < low ? p->lows.data[t] : low;
        high = p->lows.data[t] > high ? p->lows.data[t] : high;
    }
    for (int64_t state = low; state < high + (int64_t)p->width; state++) {
        uint32_t mixture = w->graph->states[state].mixture;
        if (p->known_block.data[mixture] == first) continue;
        float *row = p->likelihoods.data + (size_t)mixture * TP_BLOCK_FRAMES;
        tp_score_block(w->model, w->kernel, mixture, &block, row);
        for (int lane = 0; lane < TP_BLOCK_FRAMES; lane++) row[lane] = power_of_two(scale * row[lane]);
        p->known_block.data[mixture] = first;
    }
}

/* The states of a pause only set its least length, so all but the last take one frame each. */
static void weigh_arcs(const pass *w) {
    const tp_graph *g = w->graph;
    int64_t n_far = 0;
    for (size_t i = 0; i < g->n_states; i++) {
        const tp_state *state = &g->states[i];
        float stay = tp_model_stay(w->model, state->mixture), move = 1 - stay;
        if (state->phone == TP_NO_PHONE) {
            bool is_last = i + 1 == g->n_states || state[1].phone != TP_NO_PHONE;
            stay = is_last && i > 0 ? PAUSE_STAY : 0;
            move = is_last ? PAUSE_END : PAUSE_STAY;
        }
        w->near[0][i] = stay;
        w->p->first_far.data[i] = n_far;
        for (const tp_arc *arc = g->arcs + state->first_arc; arc < g->arcs + state->first_arc + state->n_arcs; arc++) {
            float probability = move * power_of_two(arc->log_weight * (float)(M_LOG2E / TP_PRIOR_WEIGHT));
            if (arc->to - i < TP_SHORT_ARCS)
                w->near[arc->to - i][i] += probability;
            else
                w->p->far[n_far++] = (far_arc){(uint32_t)i, arc->to, probability};
        }
    }
    w->p->first_far.data[g->n_states] = n_far;
}

static const far_arc *far_from(const pass *w, size_t state) {
    return w->p->far + w->p->first_far.data[state];
}

/* Gives the room for the row that starts at this state. */
static double *hold(pass *w, size_t low) {
    size_t width = w->p->width;
    for (size_t i = w->held_low; i < w->held_low + width && i < low; i++) w->held[i] = 0;
    for (size_t i = w->held_low + width; i > w->held_low && i > low + width; i--) w->held[i - 1] = 0;
    w->held_low = low;
    return w->held + low;
}

static double sum_of(const double *row, size_t width) {
    double sums[N_SUMS] = {0};
    size_t i = 0;
    for (; i + N_SUMS <= width; i += N_SUMS)
        for (int lane = 0; lane < N_SUMS; lane++) sums[lane] += row[i + lane];
    for (; i < width; i++) sums[0] += row[i];
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

/* The paths that come from the held row to each state of the next. */
static void spread(const pass *w, size_t low, double *restrict row) {
    size_t width = w->p->width;
    const double *held = w->held + low, *by0 = w->near[0] + low, *by1 = w->near[1] + low, *by2 = w->near[2] + low,
                 *by3 = w->near[3] + low;
    for (ptrdiff_t i = 0; i < (ptrdiff_t)width; i++)
        row[i] = held[i - 3] * by3[i - 3] + held[i - 2] * by2[i - 2] + held[i - 1] * by1[i - 1] + held[i] * by0[i];
    for (const far_arc *arc = far_from(w, w->held_low), *end = far_from(w, w->held_low + width); arc < end; arc++)
        if (arc->to - low < width) row[arc->to - low] += w->held[arc->from] * arc->probability;
}

/* Leaves each frame's likelihoods in `shares`. A path that can no longer reach the end is dropped. */
static bool go_forwards(pass *w, const tp_cepstra *cepstra) {
    tp_posterior *p = w->p;
    size_t width = p->width;
    *hold(w, 0) = 1;
    for (int64_t t = 0; t < cepstra->n_frames; t++) {
        if (t % TP_BLOCK_FRAMES == 0) score_block(w, cepstra, t);
        size_t low = (size_t)p->lows.data[t];
        const tp_state *states = w->graph->states + low;
        const float *likelihoods = p->likelihoods.data + t % TP_BLOCK_FRAMES;
        double *restrict row = p->forward + t * width;
        float *shares = p->shares.data + t * width;
        spread(w, low, row);
        for (size_t i = 0; i < width; i++) {
            bool is_alive = states[i].frames_to_end < cepstra->n_frames - t;
            row[i] *= shares[i] = is_alive ? likelihoods[(size_t)states[i].mixture * TP_BLOCK_FRAMES] : 0;
        }
        double sum = sum_of(row, width), scale = 1 / sum, *held = hold(w, low);
        if (!(sum > 0)) return false;
        for (size_t i = 0; i < width; i++) held[i] = unless_under(row[i] * scale, NEGLIGIBLE);
    }
    return true;
}

/* The probability of all that follows a frame in each state, from the next frame's row, which is held. */
static void gather(const pass *w, size_t low, double *restrict row) {
    size_t width = w->p->width;
    const double *held = w->held + low, *by0 = w->near[0] + low, *by1 = w->near[1] + low, *by2 = w->near[2] + low,
                 *by3 = w->near[3] + low;
    for (size_t i = 0; i < width; i++)
        row[i] = held[i] * by0[i] + held[i + 1] * by1[i] + held[i + 2] * by2[i] + held[i + 3] * by3[i];
    for (const far_arc *arc = far_from(w, low), *end = far_from(w, low + width); arc < end; arc++)
        row[arc->from - low] += w->held[arc->to] * arc->probability;
}

static bool go_back(pass *w, int64_t n_frames) {
    tp_posterior *p = w->p;
    size_t width = p->width;
    double scale = 1, *restrict rests = p->forward + n_frames * width;
    for (size_t i = 0; i < width; i++) rests[i] = 1;
    for (int64_t t = n_frames; t-- > 0;) {
        if (t + 1 < n_frames) gather(w, (size_t)p->lows.data[t], rests);
        double *restrict joint = p->forward + t * width, *restrict held = hold(w, (size_t)p->lows.data[t]);
        float *shares = p->shares.data + t * width;
        for (size_t i = 0; i < width; i++) {
            double rest = unless_under(rests[i] * (joint[i] > 0 ? scale : 0), NEGLIGIBLE);
            joint[i] *= rest;
            held[i] = rest * shares[i];
        }
        double total = sum_of(joint, width);
        if (!(total > 0)) return false;
        scale = 1 / sum_of(held, width);
        total = 1 / total;
        for (size_t i = 0; i < width; i++) shares[i] = (float)unless_under(joint[i] * total, LEAST_SHARE);
    }
    return true;
}

static void take_medians(const tp_posterior *p, int64_t n_frames, int64_t *states) {
    for (int64_t t = 0; t < n_frames; t++) {
        const float *shares = p->shares.data + t * p->width;
        size_t i = 0;
        for (float below = shares[0]; below < 0.5F && i + 1 < p->width;) below += shares[++i];
        states[t] = p->lows.data[t] + (int64_t)i;
        if (t > 0 && states[t] < states[t - 1]) states[t] = states[t - 1]; /* only by rounding */
    }
}

tp_status tp_posterior_run(tp_posterior *p, const tp_acoustic_model *model, tp_mixture_kernel *kernel,
                           const tp_graph *graph, const tp_cepstra *cepstra, tp_guide guide, tp_error *err) {
    size_t n_frames = (size_t)cepstra->n_frames;
    p->width = 2 * guide.reach + 1 < graph->n_states ? 2 * guide.reach + 1 : graph->n_states;
    TP_TRY(tp_ints_resize(&p->lows, n_frames, err));
    TP_TRY(tp_floats_resize(&p->shares, n_frames * p->width, err));
    TP_TRY(tp_ints_resize(&p->first_far, graph->n_states + 1, err));
    TP_TRY(tp_floats_resize(&p->likelihoods, model->n_mixtures * TP_BLOCK_FRAMES, err));
    TP_TRY(tp_ints_resize(&p->known_block, model->n_mixtures, err));
    size_t n_in_rows = (n_frames + 1) * p->width, stride = graph->n_states + 2 * (size_t)TP_SHORT_ARCS;
    if (!tp_grow(&p->forward, &p->forward_capacity, n_in_rows + (TP_SHORT_ARCS + 1) * stride, sizeof *p->forward) ||
        !tp_grow(&p->far, &p->far_capacity, graph->n_arcs + 1, sizeof *p->far))
        return tp_fail_memory(err);
    for (size_t i = 0; i < model->n_mixtures; i++) p->known_block.data[i] = -1;
    for (size_t t = 0; t < n_frames; t++) {
        int64_t low = guide.states[t] - (int64_t)guide.reach, last = (int64_t)(graph->n_states - p->width);
        p->lows.data[t] = low < 0 ? 0 : low > last ? last : low;
    }
    pass w = {p, model, kernel, graph, guide};
    double *by_state = memset(p->forward + n_in_rows, 0, (TP_SHORT_ARCS + 1) * stride * sizeof *by_state);
    w.held = by_state + TP_SHORT_ARCS;
    for (size_t i = 0; i < TP_SHORT_ARCS; i++) w.near[i] = w.held + (i + 1) * stride;
    weigh_arcs(&w);
    p->is_found = go_forwards(&w, cepstra) && go_back(&w, cepstra->n_frames);
    if (p->is_found) take_medians(p, cepstra->n_frames, guide.states);
    return TP_OK;
}

void tp_posterior_free(tp_posterior *p) {
    tp_ints_free(&p->lows);
    tp_floats_free(&p->shares);
    free(p->forward);
    free(p->far);
    tp_ints_free(&p->first_far);
    tp_floats_free(&p->likelihoods);
    tp_ints_free(&p->known_block);
    *p = (tp_posterior){0};
}
