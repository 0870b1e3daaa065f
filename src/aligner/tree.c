#include "aligner/tree.h"

#include <math.h>
#include <stdlib.h>

#define MIN_LEAF_FRAMES 100
#define MIN_GAIN 400 /* in log-likelihood */
#define VARIANCE_FLOOR 0.02F

enum { CLUSTER_ROUNDS = 4 };

typedef struct {
    uint32_t low, high;
} range;

typedef struct {
    tp_tree_node *nodes; /* the root first; `next` counts from it */
    range *frames;       /* [count] */
    size_t count;
} subtree;

typedef struct {
    tp_acoustic_model *model;
    const tp_spread *spread;
    tp_sorted_frames *sorted;
    range *questions[TP_LEAF];
    size_t n_questions[TP_LEAF];
    subtree *subtrees; /* one for each root */
} grower;

static size_t first_mixture_of(size_t unit) {
    return unit < TP_FIRST_PHONE_UNIT ? unit : TP_FIRST_PHONE_UNIT + (unit - TP_FIRST_PHONE_UNIT) * TP_N_POSITIONS;
}

static size_t mixture_of_root(size_t root) {
    size_t unit = root / TP_N_POSITIONS;
    return first_mixture_of(unit) + (unit < TP_FIRST_PHONE_UNIT ? 0 : root % TP_N_POSITIONS);
}

/* Keeps the Gaussians of the pause and of TP_UNIT_ANY, which have no trees. */
static tp_status replace_trees(tp_acoustic_model *model, tp_tree_node *nodes, size_t n_nodes, size_t n_mixtures,
                               tp_error *err) {
    free(model->nodes);
    model->nodes = nodes;
    model->n_nodes = n_nodes;
    uint32_t *starts = calloc(n_mixtures + 1, sizeof *starts);
    if (!starts) return tp_fail_memory(err);
    for (size_t i = 0; i <= n_mixtures && model->starts; i++)
        starts[i] = model->starts[i < TP_FIRST_PHONE_UNIT ? i : TP_FIRST_PHONE_UNIT];
    free(model->starts);
    model->starts = starts;
    model->n_mixtures = n_mixtures;
    return TP_OK;
}

tp_status tp_trees_reset(tp_acoustic_model *model, tp_error *err) {
    size_t n_roots = model->n_units * TP_N_POSITIONS;
    tp_tree_node *nodes = calloc(n_roots, sizeof *nodes);
    if (!nodes) return tp_fail_memory(err);
    for (size_t i = 0; i < n_roots; i++) nodes[i] = (tp_tree_node){TP_LEAF, .next = (uint32_t)mixture_of_root(i)};
    return replace_trees(model, nodes, n_roots, first_mixture_of(model->n_units), err);
}

/* ---- Questions */

typedef struct {
    float at[TP_N_FEATURES];
    uint32_t unit;
} point;

static float distance(const point *a, const point *b) {
    float sum = 0;
    for (int d = 0; d < TP_N_FEATURES; d++) sum += (a->at[d] - b->at[d]) * (a->at[d] - b->at[d]);
    return sum;
}

static point centre_of(const point *points, size_t count) {
    point centre = {0};
    for (size_t i = 0; i < count; i++)
        for (int d = 0; d < TP_N_FEATURES; d++) centre.at[d] += points[i].at[d] / (float)count;
    return centre;
}

static point farthest(const point *points, size_t count, const point *from) {
    const point *found = points;
    for (size_t i = 1; i < count; i++)
        if (distance(&points[i], from) > distance(found, from)) found = &points[i];
    return *found;
}

/* Two-means. Moves one cluster to the front and gives its size, from 1 to count - 1. */
static size_t bisect(point *points, size_t count) {
    point centre = centre_of(points, count), a = farthest(points, count, &centre), b = farthest(points, count, &a);
    size_t n_front = 0;
    for (int round = 0; round < CLUSTER_ROUNDS; round++) {
        n_front = 0;
        for (size_t i = 0; i < count; i++) {
            if (distance(&points[i], &a) >= distance(&points[i], &b)) continue;
            point moved = points[i];
            points[i] = points[n_front];
            points[n_front++] = moved;
        }
        if (n_front == 0 || n_front == count) return count / 2;
        a = centre_of(points, n_front);
        b = centre_of(points + n_front, count - n_front);
    }
    return n_front;
}

/* The mean of the unit's middle state and of the one that faces its neighbour, in standard deviations. */
static point point_of(const grower *g, size_t unit, tp_question side) {
    tp_moments moments = {0};
    for (size_t position = side == TP_ASK_LEFT, end = position + 2; position < end; position++) {
        tp_frame_list list = tp_frames_of(g->sorted, mixture_of_root(unit * TP_N_POSITIONS + position));
        for (size_t i = 0; i < list.count; i++) {
            if (i + TP_FRAMES_AHEAD < list.count) tp_frame_fetch(list.frames[i + TP_FRAMES_AHEAD]);
            tp_moments_add(&moments, list.frames[i], 1);
        }
    }
    point p = {.unit = (uint32_t)unit};
    for (int d = 0; d < TP_N_FEATURES; d++)
        p.at[d] = moments.sum[d] / (moments.sum[TP_N_FEATURES] + 1) / sqrtf(g->spread->variance[d]);
    return p;
}

/* Bisects the units again and again. In the order that results, every cluster is a range of ranks. */
static tp_status make_questions(grower *g, tp_question side, tp_error *err) {
    size_t n_units = g->model->n_units, count = 1;
    point *points = calloc(n_units, sizeof *points);
    if (!points) return tp_fail_memory(err);
    for (size_t unit = 0; unit < n_units; unit++) points[unit] = point_of(g, unit, side);
    range *questions = g->questions[side];
    questions[0] = (range){0, (uint32_t)n_units};
    for (size_t i = 0; i < count; i++) {
        range r = questions[i];
        if (r.high - r.low < 2) continue;
        uint32_t middle = r.low + (uint32_t)bisect(points + r.low, r.high - r.low);
        questions[count++] = (range){r.low, middle};
        questions[count++] = (range){middle, r.high};
    }
    g->n_questions[side] = count;
    for (uint32_t rank = 0; rank < n_units; rank++) g->model->units[points[rank].unit].rank[side] = rank;
    free(points);
    return TP_OK;
}

/* ---- Splits */

static tp_moments difference(const tp_moments *a, const tp_moments *b) {
    tp_moments m;
    for (int d = 0; d < TP_FEATURE_STRIDE; d++) {
        m.sum[d] = a->sum[d] - b->sum[d];
        m.squares[d] = a->squares[d] - b->squares[d];
    }
    return m;
}

/* Of the frames under their own Gaussian, but for a constant per frame. */
static double log_likelihood(const tp_moments *m, const tp_spread *spread) {
    double count = m->sum[TP_N_FEATURES], product = 1;
    for (int d = 0; d < TP_N_FEATURES; d++) {
        double share = (m->squares[d] - m->sum[d] * (m->sum[d] / count)) / (count * spread->variance[d]);
        product *= share > VARIANCE_FLOOR ? share : VARIANCE_FLOOR;
    }
    return -count / 2 * log(product);
}

/* below[a] becomes the moments of the frames whose answer is less than a. */
static void sum_by_answer(const grower *g, range frames, tp_question question, size_t n_answers, tp_moments *below) {
    for (size_t a = 0; a <= n_answers; a++) below[a] = (tp_moments){0};
    for (size_t i = frames.low; i < frames.high; i++) {
        if (i + TP_FRAMES_AHEAD < frames.high) tp_frame_fetch(g->sorted->frames[i + TP_FRAMES_AHEAD]);
        tp_moments_add(&below[1 + tp_model_answer(g->model, g->sorted->contexts[i], question)], g->sorted->frames[i],
                       1);
    }
    for (size_t a = 1; a <= n_answers; a++)
        for (int d = 0; d < TP_FEATURE_STRIDE; d++) {
            below[a].sum[d] += below[a - 1].sum[d];
            below[a].squares[d] += below[a - 1].squares[d];
        }
}

static tp_tree_node best_split(const grower *g, range frames, tp_moments *below) {
    tp_tree_node best = {TP_LEAF};
    double best_gain = MIN_GAIN;
    for (tp_question q = 0; q < TP_LEAF && frames.high - frames.low >= 2 * MIN_LEAF_FRAMES; q++) {
        size_t n_answers = q == TP_ASK_TONE ? TP_N_TONES : g->model->n_units;
        sum_by_answer(g, frames, q, n_answers, below);
        double together = log_likelihood(&below[n_answers], g->spread);
        for (const range *r = g->questions[q]; r < g->questions[q] + g->n_questions[q]; r++) {
            float n_yes = below[r->high].sum[TP_N_FEATURES] - below[r->low].sum[TP_N_FEATURES];
            if (n_yes < MIN_LEAF_FRAMES || (float)(frames.high - frames.low) - n_yes < MIN_LEAF_FRAMES) continue;
            tp_moments yes = difference(&below[r->high], &below[r->low]), no = difference(&below[n_answers], &yes);
            double gain = log_likelihood(&yes, g->spread) + log_likelihood(&no, g->spread) - together;
            if (gain <= best_gain) continue;
            best_gain = gain;
            best = (tp_tree_node){q, r->low, r->high};
        }
    }
    return best;
}

/* Moves the frames that answer yes to the front, and gives where the others start. */
static uint32_t partition(const grower *g, range frames, const tp_tree_node *node) {
    tp_sorted_frames *s = g->sorted;
    uint32_t middle = frames.low;
    for (uint32_t i = frames.low; i < frames.high; i++) {
        tp_context context = s->contexts[i];
        const float *frame = s->frames[i];
        uint32_t answer = tp_model_answer(g->model, context, (tp_question)node->question);
        if (answer < node->low || answer >= node->high) continue;
        s->contexts[i] = s->contexts[middle];
        s->frames[i] = s->frames[middle];
        s->contexts[middle] = context;
        s->frames[middle++] = frame;
    }
    return middle;
}

typedef struct {
    tp_moments *below;
} splitter;

static tp_status start_splitter(void *shared, void *worker, tp_error *err) {
    splitter *s = worker;
    s->below = calloc(((grower *)shared)->model->n_units + TP_N_TONES, sizeof *s->below);
    return s->below ? TP_OK : tp_fail_memory(err);
}

static void stop_splitter(void *worker) {
    free(((splitter *)worker)->below);
}

static tp_status grow_subtree(void *shared, void *worker, size_t root, tp_error *err) {
    const grower *g = shared;
    subtree *t = &g->subtrees[root];
    const size_t *start = &g->sorted->starts[mixture_of_root(root)];
    size_t max_nodes = 1 + 2 * (start[1] - start[0]) / MIN_LEAF_FRAMES;
    t->nodes = calloc(max_nodes, sizeof *t->nodes);
    t->frames = calloc(max_nodes, sizeof *t->frames);
    if (!t->nodes || !t->frames) return tp_fail_memory(err);
    t->frames[t->count++] =
        root / TP_N_POSITIONS < TP_FIRST_PHONE_UNIT ? (range){0} : (range){(uint32_t)start[0], (uint32_t)start[1]};
    for (size_t i = 0; i < t->count; i++) {
        range frames = t->frames[i];
        t->nodes[i] = best_split(g, frames, ((splitter *)worker)->below);
        if (t->nodes[i].question == TP_LEAF) continue;
        uint32_t middle = partition(g, frames, &t->nodes[i]);
        t->nodes[i].next = (uint32_t)t->count;
        t->frames[t->count++] = (range){frames.low, middle};
        t->frames[t->count++] = (range){middle, frames.high};
    }
    return TP_OK;
}

/* The roots go first, then the rest of each tree in turn. */
static tp_status join_subtrees(const grower *g, size_t n_roots, tp_error *err) {
    size_t n_nodes = n_roots, n_mixtures = TP_FIRST_PHONE_UNIT;
    for (size_t root = 0; root < n_roots; root++) n_nodes += g->subtrees[root].count - 1;
    tp_tree_node *nodes = calloc(n_nodes + 1, sizeof *nodes);
    if (!nodes) return tp_fail_memory(err);
    for (size_t root = 0, base = n_roots - 1; root < n_roots; base += g->subtrees[root++].count - 1)
        for (size_t i = 0; i < g->subtrees[root].count; i++) {
            tp_tree_node *node = &nodes[i == 0 ? root : base + i];
            *node = g->subtrees[root].nodes[i];
            if (node->question != TP_LEAF)
                node->next += (uint32_t)base;
            else
                node->next =
                    (uint32_t)(root / TP_N_POSITIONS < TP_FIRST_PHONE_UNIT ? mixture_of_root(root) : n_mixtures++);
        }
    return replace_trees(g->model, nodes, n_nodes, n_mixtures, err);
}

static tp_status grow(grower *g, size_t n_roots, const tp_pool *pool, tp_error *err) {
    for (tp_question q = 0; q < TP_LEAF; q++)
        if (!(g->questions[q] = calloc(2 * g->model->n_units + (size_t)TP_N_TONES * TP_N_TONES, sizeof(range))))
            return tp_fail_memory(err);
    TP_TRY(make_questions(g, TP_ASK_LEFT, err));
    TP_TRY(make_questions(g, TP_ASK_RIGHT, err));
    for (uint32_t tone = 0; tone < TP_N_TONES; tone++)
        for (uint32_t end = tone + 1; end <= (g->model->kind == TP_MODEL_OF_LETTERS ? TP_N_TONES : tone + 1); end++)
            g->questions[TP_ASK_TONE][g->n_questions[TP_ASK_TONE]++] = (range){tone, end};
    tp_task task = {"", n_roots, g, sizeof(splitter), start_splitter, grow_subtree, NULL, stop_splitter};
    TP_TRY(tp_pool_run(pool, &task, err));
    return join_subtrees(g, n_roots, err);
}

tp_status tp_trees_grow(tp_acoustic_model *model, const tp_spread *spread, tp_sorted_frames *sorted,
                        const tp_pool *pool, tp_error *err) {
    size_t n_roots = model->n_units * TP_N_POSITIONS;
    grower g = {model, spread, sorted, .subtrees = calloc(n_roots, sizeof(subtree))};
    tp_status status = g.subtrees ? grow(&g, n_roots, pool, err) : tp_fail_memory(err);
    for (size_t root = 0; root < n_roots && g.subtrees; root++) {
        free(g.subtrees[root].nodes);
        free(g.subtrees[root].frames);
    }
    free(g.subtrees);
    for (tp_question q = 0; q < TP_LEAF; q++) free(g.questions[q]);
    return status;
}
