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

typedef struct {
    tp_posterior *p;
    const tp_acoustic_model *model;
    tp_mixture_kernel *kernel;
    const tp_graph *graph;
    tp_guide guide;
    tp_frame_block block;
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

static inline float likelihood(pass *w, uint32_t mixture, int64_t frame) {
    float *row = w->p->likelihoods.data + (size_t)mixture * TP_BLOCK_FRAMES;
    int64_t *known = &w->p->known_block.data[mixture], block = (int64_t)((uint64_t)frame / TP_BLOCK_FRAMES);
    if (*known != block) {
        float scale = w->guide.weight * (float)M_LOG2E;
        tp_score_block(w->model, w->kernel, mixture, &w->block, row);
        for (int lane = 0; lane < TP_BLOCK_FRAMES; lane++) row[lane] = power_of_two(scale * row[lane]);
        *known = block;
    }
    return row[(uint64_t)frame % TP_BLOCK_FRAMES];
}

/* The states of a pause only set its least length, so all but the last take one frame each. */
static void weigh_arcs(const pass *w) {
    const tp_graph *g = w->graph;
    for (size_t i = 0; i < g->n_states; i++) {
        const tp_state *state = &g->states[i];
        float stay = tp_model_stay(w->model, state->mixture), move = 1 - stay;
        if (state->phone == TP_NO_PHONE) {
            bool is_last = i + 1 == g->n_states || state[1].phone != TP_NO_PHONE;
            stay = is_last && i > 0 ? PAUSE_STAY : 0;
            move = is_last ? PAUSE_END : PAUSE_STAY;
        }
        w->p->stays.data[i] = stay;
        for (size_t a = state->first_arc; a < state->first_arc + state->n_arcs; a++)
            w->p->moves.data[a] = move * power_of_two(g->arcs[a].log_weight * (float)(M_LOG2E / TP_PRIOR_WEIGHT));
    }
}

/* Adds the paths that leave this state to the next frame's row. */
static inline void spread(const pass *w, size_t from, double mass, size_t low, double *row) {
    const tp_state *state = &w->graph->states[from];
    size_t width = w->p->width;
    if (from - low < width) row[from - low] += mass * w->p->stays.data[from];
    for (size_t a = state->first_arc; a < state->first_arc + state->n_arcs; a++) {
        size_t to = w->graph->arcs[a].to - low;
        if (to < width) row[to] += mass * w->p->moves.data[a];
    }
}

/* Leaves each frame's likelihoods in `shares`. A path that can no longer reach the end is dropped. */
static bool go_forwards(pass *w, const tp_cepstra *cepstra) {
    tp_posterior *p = w->p;
    size_t width = p->width;
    double scale = 1;
    for (int64_t t = 0; t < cepstra->n_frames; t++) {
        if (t % TP_BLOCK_FRAMES == 0) tp_block_fill(&w->block, cepstra, t);
        size_t low = (size_t)p->lows.data[t];
        double *row = memset(p->forward + t * width, 0, width * sizeof *row), sum = 0;
        if (t == 0) spread(w, 0, 1, low, row);
        for (size_t i = 0; i < width && t > 0; i++) {
            double mass = (row - width)[i] * scale;
            if (mass > NEGLIGIBLE) spread(w, (size_t)p->lows.data[t - 1] + i, mass, low, row);
        }
        for (size_t i = 0; i < width; i++) {
            const tp_state *state = &w->graph->states[low + i];
            bool is_alive = row[i] > 0 && state->frames_to_end < cepstra->n_frames - t;
            sum += row[i] *= p->shares.data[t * width + i] = is_alive ? likelihood(w, state->mixture, t) : 0;
        }
        if (!(sum > 0)) return false;
        scale = 1 / sum;
    }
    return true;
}

/* The probability of all that follows a frame in this state, from the next frame's row. */
static inline double gather(const pass *w, size_t from, size_t low, const double *row) {
    const tp_state *state = &w->graph->states[from];
    size_t width = w->p->width;
    double sum = from - low < width ? row[from - low] * w->p->stays.data[from] : 0;
    for (size_t a = state->first_arc; a < state->first_arc + state->n_arcs; a++) {
        size_t to = w->graph->arcs[a].to - low;
        if (to < width) sum += row[to] * w->p->moves.data[a];
    }
    return sum;
}

static bool go_back(const pass *w, int64_t n_frames) {
    tp_posterior *p = w->p;
    size_t width = p->width;
    double scale = 1;
    for (int64_t t = n_frames; t-- > 0;) {
        double *joint = p->forward + t * width, sum = 0, total = 0;
        double *row = p->forward + (n_frames + t % 2) * width, *next = p->forward + (n_frames + !(t % 2)) * width;
        float *shares = p->shares.data + t * width;
        for (size_t i = 0; i < width; i++) {
            double rest = joint[i] > 0;
            if (rest > 0 && t + 1 < n_frames)
                rest = scale * gather(w, (size_t)p->lows.data[t] + i, (size_t)p->lows.data[t + 1], next);
            rest = rest > NEGLIGIBLE ? rest : 0;
            total += joint[i] *= rest;
            sum += row[i] = rest * shares[i];
        }
        if (!(total > 0)) return false;
        scale = 1 / sum;
        total = 1 / total;
        for (size_t i = 0; i < width; i++) shares[i] = joint[i] * total > LEAST_SHARE ? (float)(joint[i] * total) : 0;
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
    TP_TRY(tp_floats_resize(&p->stays, graph->n_states, err));
    TP_TRY(tp_floats_resize(&p->moves, graph->n_arcs, err));
    TP_TRY(tp_floats_resize(&p->likelihoods, model->n_mixtures * TP_BLOCK_FRAMES, err));
    TP_TRY(tp_ints_resize(&p->known_block, model->n_mixtures, err));
    if (!tp_grow(&p->forward, &p->forward_capacity, (n_frames + 2) * p->width, sizeof *p->forward))
        return tp_fail_memory(err);
    for (size_t i = 0; i < model->n_mixtures; i++) p->known_block.data[i] = -1;
    for (size_t t = 0; t < n_frames; t++) {
        int64_t low = guide.states[t] - (int64_t)guide.reach, last = (int64_t)(graph->n_states - p->width);
        p->lows.data[t] = low < 0 ? 0 : low > last ? last : low;
    }
    pass w = {p, model, kernel, graph, guide};
    weigh_arcs(&w);
    p->is_found = go_forwards(&w, cepstra) && go_back(&w, cepstra->n_frames);
    if (p->is_found) take_medians(p, cepstra->n_frames, guide.states);
    return TP_OK;
}

void tp_posterior_free(tp_posterior *p) {
    tp_ints_free(&p->lows);
    tp_floats_free(&p->shares);
    free(p->forward);
    tp_floats_free(&p->stays);
    tp_floats_free(&p->moves);
    tp_floats_free(&p->likelihoods);
    tp_ints_free(&p->known_block);
    *p = (tp_posterior){0};
}
