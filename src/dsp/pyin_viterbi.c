#include "dsp/pyin_viterbi.h"

#include "base/buffer.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

/* A state trails its frame's best by at most a jump and the greatest evidence, each about 708. */
enum { UNREACHABLE = -2048 * TP_SCORE_ONE };

/* 18 seconds at the default settings. */
enum { SEGMENT_BYTES = 4 << 20 };

typedef struct {
    int bin;
    bool is_voiced;
    tp_score score;
} state;

typedef struct {
    tp_score *row;
    tp_candidate *begin, *end;
} frame;

static int round_up(int value, int multiple) {
    return (value + multiple - 1) / multiple * multiple;
}

static tp_score larger(tp_score a, tp_score b) {
    return a > b ? a : b;
}

static size_t row_stride(const tp_viterbi_plan *plan) {
    return (size_t)plan->width + 2 * (size_t)plan->margin;
}

static double move_weight(const tp_viterbi_plan *plan, int distance) {
    return 1 - abs(distance) / (plan->reach + 1.0);
}

void tp_band_init(tp_band *band, const int32_t *weights, int reach) {
    *band = (tp_band){.reach = reach, .weights = weights};
    for (int i = 0, m = -reach; i <= 2 * TP_SLOPE_STEPS; i++) {
        while (m < reach && weights[m] - weights[m + 1] < (i - TP_SLOPE_STEPS) * (1 << TP_SLOPE_SHIFT)) m++;
        band->best_moves[i] = m;
    }
}

tp_status tp_viterbi_plan_init(tp_viterbi_plan *plan, const tp_pyin_spec *spec, const tp_kernels *kernels,
                               tp_error *err) {
    plan->kernels = *kernels;
    plan->n_bins = tp_pyin_bins(spec);
    plan->reach = tp_pyin_reach_bins(spec);
    plan->width = round_up(plan->n_bins, TP_BAND_VECTORS * kernels->lanes);
    plan->margin = round_up(plan->reach, kernels->lanes);
    plan->segment_frames = (int)(SEGMENT_BYTES / (row_stride(plan) * sizeof(tp_score)));
    plan->to_switch = tp_log_score(TP_SWITCH_PROBABILITY / (1 - TP_SWITCH_PROBABILITY));
    plan->jump = tp_log_score(DBL_MIN);
    plan->weights = calloc(2 * (size_t)plan->reach + 1, sizeof *plan->weights);
    plan->leave = calloc((size_t)plan->width, sizeof *plan->leave);
    plan->bin_hz = calloc((size_t)plan->n_bins, sizeof *plan->bin_hz);
    if (!plan->weights || !plan->leave || !plan->bin_hz) return tp_fail_memory(err);
    plan->moves = plan->weights + plan->reach;
    for (int m = -plan->reach; m <= plan->reach; m++) plan->moves[m] = tp_log_score(move_weight(plan, m));
    tp_band_init(&plan->band, plan->moves, plan->reach);
    for (int bin = 0; bin < plan->n_bins; bin++) {
        double total = 0;
        for (int m = -plan->reach; m <= plan->reach; m++)
            if (bin + m >= 0 && bin + m < plan->n_bins) total += move_weight(plan, m);
        plan->leave[bin] = tp_log_score((1 - TP_SWITCH_PROBABILITY) / total);
        plan->bin_hz[bin] = (float)(spec->fmin_hz * exp2((double)bin / TP_BINS_PER_OCTAVE));
    }
    return TP_OK;
}

void tp_viterbi_plan_free(tp_viterbi_plan *plan) {
    free(plan->weights);
    free(plan->leave);
    free(plan->bin_hz);
}

tp_status tp_viterbi_work_init(tp_viterbi_work *work, const tp_viterbi_plan *plan, tp_error *err) {
    /* Left untouched, so that short clips use only the pages they need. */
    size_t bytes = ((size_t)plan->segment_frames + 1) * row_stride(plan) * sizeof *work->rows;
    work->rows = aligned_alloc(64, (bytes + 63) / 64 * 64);
    return work->rows ? TP_OK : tp_fail_memory(err);
}

void tp_viterbi_work_free(tp_viterbi_work *work) {
    free(work->rows);
    free(work->checkpoints);
}

/* Frame t, which lies in the segment that starts at `first` or just before it. */
static frame frame_at(const tp_viterbi_plan *plan, const tp_viterbi_work *work, const tp_lattice *lattice,
                      int64_t first, int64_t t) {
    tp_score *row = work->rows + (size_t)(t - first + 1) * row_stride(plan) + plan->margin;
    return (frame){row, lattice->items + lattice->starts[t], lattice->items + lattice->starts[t + 1]};
}

/* The best way into `bin` from a candidate of the frame before, without the cost of a switch. */
static state from_voiced(const tp_viterbi_plan *plan, const frame *before, int bin) {
    state best = {0, true, UNREACHABLE};
    for (const tp_candidate *c = before->begin; c < before->end; c++) {
        int distance = abs(c->bin - bin);
        if (distance > plan->reach) continue;
        tp_score score = c->path + plan->leave[c->bin] + plan->moves[distance];
        if (score >= best.score) best = (state){c->bin, true, score};
    }
    return best;
}

/* Turns the scores of arriving in each state into the frame's row, with its best state at 0. */
static void settle(const tp_viterbi_plan *plan, const frame *now, tp_score best) {
    for (const tp_candidate *c = now->begin; c < now->end; c++) best = larger(best, c->path);
    plan->kernels.shift_scores(now->row, plan->leave, -best, plan->width);

    for (tp_candidate *c = now->begin; c < now->end; c++) {
        c->path -= best;
        now->row[c->bin] = larger(now->row[c->bin], c->path + plan->leave[c->bin] + plan->to_switch);
    }
    /* A copy of the end bin always loses to it, being further away, and unlike a cliff does not widen the band's
     * search. */
    tp_score *row = now->row, lowest = row[0], highest = row[plan->n_bins - 1];
    for (int j = -plan->margin; j < 0; j++) row[j] = lowest;
    for (int j = plan->n_bins, end = plan->width + plan->margin; j < end; j++) row[j] = highest;
}

static void start(const tp_viterbi_plan *plan, const frame *now) {
    memset(now->row, 0, (size_t)plan->width * sizeof *now->row);
    for (tp_candidate *c = now->begin; c < now->end; c++) c->path = c->evidence;
    settle(plan, now, 0);
}

static void advance(const tp_viterbi_plan *plan, const frame *before, const frame *now) {
    tp_score best = plan->kernels.band_max(before->row, plan->width, &plan->band, plan->jump, now->row);
    for (tp_candidate *c = now->begin; c < now->end; c++) {
        /* The band includes voiced sources, which here pay for two switches and so lose to from_voiced. */
        tp_score arrival = larger(now->row[c->bin] + plan->to_switch, from_voiced(plan, before, c->bin).score);
        c->path = larger(arrival, plan->jump) + c->evidence;
    }
    settle(plan, now, best);
}

static void run_segment(const tp_viterbi_plan *plan, tp_viterbi_work *work, tp_lattice *lattice, int64_t first,
                        int64_t end) {
    for (int64_t t = first; t < end; t++) {
        frame now = frame_at(plan, work, lattice, first, t);
        if (t == 0) {
            start(plan, &now);
        } else {
            frame before = frame_at(plan, work, lattice, first, t - 1);
            advance(plan, &before, &now);
        }
    }
}

/* Here and below, ties go to voiced states and then to lower bins, as in librosa. */
static state best_state(const tp_viterbi_plan *plan, const frame *now) {
    state best = {0, false, UNREACHABLE};
    for (int bin = 0; bin < plan->n_bins; bin++)
        if (now->row[bin] - plan->leave[bin] > best.score) best = (state){bin, false, now->row[bin] - plan->leave[bin]};
    for (const tp_candidate *c = now->begin; c < now->end; c++)
        if (c->path >= best.score) best = (state){c->bin, true, c->path};
    return best;
}

static state predecessor(const tp_viterbi_plan *plan, const frame *before, state next) {
    state unvoiced = {0, false, UNREACHABLE}, voiced = from_voiced(plan, before, next.bin);
    for (int m = -plan->reach; m <= plan->reach; m++) {
        tp_score score = before->row[next.bin + m] + plan->moves[m];
        if (score > unvoiced.score) unvoiced = (state){next.bin + m, false, score};
    }
    /* Where the row's best entry came from a candidate, `voiced` at least equals it. */
    (next.is_voiced ? &unvoiced : &voiced)->score += plan->to_switch;
    state best = voiced.score >= unvoiced.score ? voiced : unvoiced;
    return best.score >= plan->jump ? best : best_state(plan, before);
}

tp_status tp_viterbi_decode(const tp_viterbi_plan *plan, tp_viterbi_work *work, tp_lattice *lattice, int64_t n_frames,
                            tp_viterbi_path path, tp_error *err) {
    int64_t length = plan->segment_frames, last = (n_frames - 1) / length;
    size_t stride = row_stride(plan), row_bytes = stride * sizeof(tp_score);
    if (!tp_grow(&work->checkpoints, &work->checkpoint_capacity, (size_t)last, row_bytes)) return tp_fail_memory(err);
    for (int64_t s = 0; s < last; s++) {
        run_segment(plan, work, lattice, s * length, (s + 1) * length);
        memcpy(work->rows, work->rows + (size_t)length * stride, row_bytes);
        memcpy(work->checkpoints + (size_t)s * stride, work->rows, row_bytes);
    }
    state current = {0};
    for (int64_t s = last; s >= 0; s--) {
        int64_t first = s * length, end = s == last ? n_frames : first + length;
        if (s > 0) memcpy(work->rows, work->checkpoints + (size_t)(s - 1) * stride, row_bytes);
        run_segment(plan, work, lattice, first, end);
        for (int64_t t = end - 1; t >= first; t--) {
            frame now = frame_at(plan, work, lattice, first, t);
            current = t == n_frames - 1 ? best_state(plan, &now) : predecessor(plan, &now, current);
            if (path.f0_hz) path.f0_hz[t] = current.is_voiced ? plan->bin_hz[current.bin] : 0;
            if (path.voiced_mask) path.voiced_mask[t] = current.is_voiced ? 1 : 0;
            if (path.states) path.states[t] = current.is_voiced ? current.bin : -1 - current.bin;
        }
    }
    return TP_OK;
}
