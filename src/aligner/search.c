#include "aligner/search.h"

#include <math.h>
#include <stdlib.h>

#define DEAD (-INFINITY)

/* The band is as wide as MAX_STEPS allows for the clip, within these limits. */
enum { MAX_STEPS = 1 << 25, MIN_BAND = 512, MAX_BAND = 8192 };

/* Loops take whole runs of states, so that they need no scalar end. Arrays by state have a margin of dead ones. */
enum { RUN_STATES = 8, MARGIN_STATES = RUN_STATES + TP_SHORT_ARCS };

typedef struct tp_long_step {
    uint32_t from, to;
    float log_weight;
} long_step;

typedef struct {
    tp_frame_block block;
    tp_search *search;
    const tp_acoustic_model *model;
    tp_mixture_kernel *kernel;
    const tp_graph *graph;
    float *scores, *next;           /* by state, less the best of the frame before; `next` is all DEAD between frames */
    float *arrivals[TP_SHORT_ARCS]; /* by state: the weight of the arc from so many states back, or DEAD */
    uint32_t low, high;             /* the band: states outside [low, high] are dead */
    uint32_t best, max_band;
    size_t n_steps;
} walk;

void tp_block_fill(tp_frame_block *block, const tp_cepstra *cepstra, int64_t first) {
    for (int lane = 0; lane < TP_BLOCK_FRAMES; lane++)
        tp_block_set(block, lane,
                     tp_frame_at(cepstra, first + lane < cepstra->n_frames ? first + lane : cepstra->n_frames - 1));
}

/* A mixture is scored for a whole block the first time that any state needs it there. */
static inline float likelihood(walk *w, uint32_t mixture, int64_t frame) {
    float *row = w->search->likelihoods.data + (size_t)mixture * TP_BLOCK_FRAMES;
    int64_t *known = &w->search->known_block.data[mixture], block = (int64_t)((uint64_t)frame / TP_BLOCK_FRAMES);
    if (*known != block) tp_score_block(w->model, w->kernel, mixture, &w->block, row);
    *known = block;
    return row[(uint64_t)frame % TP_BLOCK_FRAMES];
}

static size_t in_whole_runs(size_t n_states) {
    return (n_states + RUN_STATES - 1) / RUN_STATES * RUN_STATES;
}

static void sort_arcs(walk *w) {
    const tp_graph *g = w->graph;
    tp_search *s = w->search;
    int64_t n_long = 0;
    for (uint32_t from = 0; from < g->n_states; from++) {
        s->first_long.data[from] = n_long;
        w->arrivals[0][from] = from > 0 ? 0 : DEAD;
        const tp_arc *arc = g->arcs + g->states[from].first_arc;
        for (const tp_arc *end = arc + g->states[from].n_arcs; arc < end; arc++) {
            if (arc->to - from >= TP_SHORT_ARCS)
                s->long_steps[n_long++] = (long_step){from, arc->to, arc->log_weight};
            else if (arc->log_weight > w->arrivals[arc->to - from][arc->to])
                w->arrivals[arc->to - from][arc->to] = arc->log_weight;
        }
    }
    s->first_long.data[g->n_states] = n_long;
}

/* Here and below, of equal paths the one from furthest back is taken. */
static void take_short_arcs(const walk *w, ptrdiff_t count, float *restrict next, uint16_t *restrict steps) {
    const float *scores = w->scores + w->low, *by0 = w->arrivals[0] + w->low, *by1 = w->arrivals[1] + w->low,
                *by2 = w->arrivals[2] + w->low, *by3 = w->arrivals[3] + w->low;
    for (ptrdiff_t i = 0; i < count; i++) {
        float from3 = scores[i - 3] + by3[i], from2 = scores[i - 2] + by2[i], from1 = scores[i - 1] + by1[i],
              from0 = scores[i] + by0[i];
        float up_to2 = from2 > from3 ? from2 : from3, up_to1 = from1 > up_to2 ? from1 : up_to2;
        float best = next[i] = from0 > up_to1 ? from0 : up_to1;
        steps[i] = (uint16_t)((from3 >= best) + (up_to2 >= best) + (up_to1 >= best));
    }
}

/* Moves every path within the beam one frame on. `steps` starts at state w->low. */
static void advance(walk *w, float beam, uint16_t *steps) {
    const tp_search *s = w->search;
    float *scores = w->scores, *next = w->next, best = scores[w->best];
    size_t low = w->low, end = (size_t)w->high + 1, high = end + TP_SHORT_ARCS - 2;
    for (size_t i = low; i < low + in_whole_runs(end - low); i++)
        scores[i] = scores[i] - best < -beam ? DEAD : scores[i] - best;
    take_short_arcs(w, (ptrdiff_t)in_whole_runs(high + 1 - low), next + low, steps);
    if (high >= w->graph->n_states) high = w->graph->n_states - 1;
    for (int64_t i = s->first_long.data[end]; i-- > s->first_long.data[low];) {
        const long_step *step = &s->long_steps[i];
        float arriving = scores[step->from] + step->log_weight;
        if (arriving < next[step->to] || arriving == DEAD) continue;
        next[step->to] = arriving;
        steps[step->to - low] = (uint16_t)(step->to - step->from);
        if (step->to > high) high = step->to;
    }
    for (size_t i = low; i < low + in_whole_runs(end - low); i++) scores[i] = DEAD;
    w->high = (uint32_t)high;
    w->scores = next;
    w->next = scores;
}

/* Adds the frame's likelihoods. A path that can no longer reach the end dies, so the best one always can. */
static void listen(walk *w, int64_t frame, int64_t n_left) {
    const tp_state *states = w->graph->states;
    float *scores = w->scores, best = DEAD;
    for (uint32_t i = w->low; i <= w->high; i++) {
        if (states[i].frames_to_end > n_left) scores[i] = DEAD;
        if (scores[i] == DEAD) continue;
        scores[i] += likelihood(w, states[i].mixture, frame);
        if (scores[i] <= best) continue;
        best = scores[i];
        w->best = i;
    }
}

static void narrow(walk *w, float beam) {
    float least = w->scores[w->best] - beam;
    while (w->scores[w->low] < least || w->best - w->low > w->max_band / 2) w->scores[w->low++] = DEAD;
    while (w->scores[w->high] < least || w->high - w->best > w->max_band / 2) w->scores[w->high--] = DEAD;
}

static tp_status go_forwards(walk *w, const tp_cepstra *cepstra, float beam, tp_error *err) {
    tp_search *s = w->search;
    size_t reach = w->graph->longest_arc + MARGIN_STATES;
    for (int64_t t = 0; t < cepstra->n_frames; t++) {
        if (t % TP_BLOCK_FRAMES == 0) { /* room for the block, however the band moves */
            size_t most = w->n_steps + TP_BLOCK_FRAMES * (w->max_band + reach + 1);
            if (!tp_grow(&s->steps, &s->steps_capacity, most, sizeof *s->steps)) return tp_fail_memory(err);
            tp_block_fill(&w->block, cepstra, t);
        }
        s->rows.data[t] = (int64_t)w->n_steps - w->low;
        advance(w, beam, s->steps + w->n_steps);
        w->n_steps += w->high - w->low + 1;
        listen(w, t, cepstra->n_frames - 1 - t);
        narrow(w, beam);
    }
    return TP_OK;
}

static void go_back(walk *w, const tp_cepstra *cepstra) {
    tp_search *s = w->search;
    int64_t state = w->best;
    for (int64_t t = cepstra->n_frames; t-- > 0;) {
        if (t % TP_BLOCK_FRAMES == TP_BLOCK_FRAMES - 1) tp_block_fill(&w->block, cepstra, t - t % TP_BLOCK_FRAMES);
        s->path.data[t] = state;
        s->fits.data[t] = likelihood(w, w->graph->states[state].mixture, t);
        state -= s->steps[s->rows.data[t] + state];
    }
}

tp_status tp_search_run(tp_search *s, const tp_acoustic_model *model, tp_mixture_kernel *kernel, const tp_graph *graph,
                        const tp_cepstra *cepstra, float beam, tp_error *err) {
    size_t n_frames = (size_t)cepstra->n_frames, band = MAX_STEPS / n_frames;
    TP_TRY(tp_ints_resize(&s->path, n_frames, err));
    TP_TRY(tp_floats_resize(&s->fits, n_frames, err));
    TP_TRY(tp_ints_resize(&s->rows, n_frames, err));
    TP_TRY(tp_floats_resize(&s->likelihoods, model->n_mixtures * TP_BLOCK_FRAMES, err));
    TP_TRY(tp_ints_resize(&s->known_block, model->n_mixtures, err));
    for (size_t i = 0; i < model->n_mixtures; i++) s->known_block.data[i] = -1;
    size_t stride = graph->n_states + 2 * (size_t)MARGIN_STATES;
    TP_TRY(tp_floats_resize(&s->by_state, (2 + TP_SHORT_ARCS) * stride, err));
    TP_TRY(tp_ints_resize(&s->first_long, graph->n_states + 1, err));
    if (!tp_grow(&s->long_steps, &s->long_steps_capacity, graph->n_arcs + 1, sizeof *s->long_steps))
        return tp_fail_memory(err);
    for (size_t i = 0; i < s->by_state.count; i++) s->by_state.data[i] = DEAD;
    walk w = {.search = s, model, kernel, graph, .scores = s->by_state.data + MARGIN_STATES};
    w.next = w.scores + stride;
    for (size_t i = 0; i < TP_SHORT_ARCS; i++) w.arrivals[i] = w.next + (i + 1) * stride;
    sort_arcs(&w);
    w.max_band = band < MIN_BAND ? MIN_BAND : band > MAX_BAND ? MAX_BAND : (uint32_t)band;
    w.scores[0] = 0;
    TP_TRY(go_forwards(&w, cepstra, beam, err));
    go_back(&w, cepstra);
    return TP_OK;
}

void tp_search_free(tp_search *s) {
    tp_ints_free(&s->path);
    tp_floats_free(&s->fits);
    tp_floats_free(&s->by_state);
    free(s->long_steps);
    tp_ints_free(&s->first_long);
    tp_ints_free(&s->rows);
    free(s->steps);
    tp_floats_free(&s->likelihoods);
    tp_ints_free(&s->known_block);
    *s = (tp_search){0};
}
