#include "dsp/pyin_candidates.h"

#include "base/buffer.h"
#include "dsp/aligned.h"
#include "dsp/frames.h"

#include <float.h>

/* The lattice grows between runs of this many frames, a multiple of every lane count. */
enum { RUN_FRAMES = 1024 };

struct tp_yin_trough {
    int lag;
    int level; /* how many thresholds it is not under */
    int bin;
    double probability;
};

tp_status tp_yin_plan_init(tp_yin_plan *plan, const tp_pyin_spec *spec, const tp_kernels *kernels, tp_error *err) {
    plan->kernels = *kernels;
    plan->grid = spec->grid;
    double fmin_lag = spec->grid.rate_hz / spec->fmin_hz;
    plan->min_lag = (int)floor(spec->grid.rate_hz / spec->fmax_hz);
    plan->max_lag = (int)ceil(fmin_lag);
    plan->n_bins = tp_pyin_bins(spec);
    for (int i = 1; i <= TP_THRESHOLDS; i++) {
        double threshold = (double)i / TP_THRESHOLDS;
        plan->mass_below[i] = 1 - pow(1 - threshold, 18) * (1 + 18 * threshold);
        if (plan->mass_below[i] > plan->mass_below[i - 1]) plan->n_levels = i;
    }
    for (int k = 1; k <= TP_SHARE_COUNTS; k++) plan->first_share[k] = (1 - TP_RANK_DECAY) / (1 - pow(TP_RANK_DECAY, k));
    plan->gain = calloc((size_t)spec->grid.win_samples, sizeof *plan->gain);
    plan->lag_bins = calloc((size_t)plan->max_lag + 1, sizeof *plan->lag_bins);
    if (!plan->gain || !plan->lag_bins) return tp_fail_memory(err);
    for (int lag = 1; lag <= plan->max_lag; lag++) plan->lag_bins[lag] = TP_BINS_PER_OCTAVE * log2(fmin_lag / lag);
    for (int i = 0; i < spec->grid.win_samples; i++) plan->gain[i] = TP_YIN_GAIN;
    /* Enough zeros that the circular correlation does not wrap round at the lags in use. */
    return tp_lane_fft_init(&plan->fft, tp_lane_fft_size(spec->grid.win_samples + plan->max_lag), err);
}

void tp_yin_plan_free(tp_yin_plan *plan) {
    free(plan->gain);
    free(plan->lag_bins);
    tp_lane_fft_free(&plan->fft);
}

static size_t max_troughs(const tp_yin_plan *plan) {
    return (size_t)(plan->max_lag - plan->min_lag) / 2 + 1;
}

tp_status tp_yin_work_init(tp_yin_work *work, const tp_yin_plan *plan, tp_error *err) {
    size_t row_bytes = (size_t)plan->kernels.lanes * sizeof(float);
    work->spare = tp_aligned_zeros((size_t)plan->grid.win_samples, row_bytes);
    work->rows = tp_aligned_zeros((size_t)plan->fft.n_samples, row_bytes);
    work->list = calloc(max_troughs(plan), sizeof *work->list);
    work->troughs = (tp_troughs){
        .min_lag = plan->min_lag,
        .max_lag = plan->max_lag,
        .max_height = (float)plan->n_levels / TP_THRESHOLDS,
        .heights = tp_aligned_zeros((size_t)plan->max_lag + 2, row_bytes),
        .marks = tp_aligned_zeros((size_t)plan->max_lag / 32 + 1, row_bytes),
        .deepest = tp_aligned_zeros(1, row_bytes),
    };
    const tp_troughs *troughs = &work->troughs;
    bool ok = work->spare && work->rows && work->list && troughs->heights && troughs->marks && troughs->deepest;
    return ok ? TP_OK : tp_fail_memory(err);
}

void tp_yin_work_free(tp_yin_work *work) {
    free(work->spare);
    free(work->rows);
    free(work->list);
    free(work->troughs.heights);
    free(work->troughs.marks);
    free(work->troughs.deepest);
}

static void find_troughs(const tp_yin_plan *plan, tp_yin_work *work, const float *const *batch) {
    const tp_kernels *kernels = &plan->kernels;
    int n_samples = plan->grid.win_samples, n_fft = plan->fft.n_samples;
    size_t lanes = (size_t)kernels->lanes, row_bytes = lanes * sizeof(float);
    kernels->gather(batch, plan->gain, n_samples, TP_YIN_LEAST_SAMPLE, work->rows);
    memset(work->rows + (size_t)n_samples * lanes, 0, (size_t)(n_fft - n_samples) * row_bytes);
    memcpy(work->troughs.heights + lanes, work->rows, (size_t)plan->max_lag * row_bytes);
    kernels->autocorrelate(&plan->fft, work->rows);
    kernels->find_troughs(work->rows, 0.25f / (float)n_fft, &work->troughs);
}

/* Moves the lag to the vertex of the parabola through its neighbours, and rounds that to a bin. As in librosa, a
 * pitch below the range joins bin 0, and one above it is lost: it gets a bin of n_bins or more. */
static tp_yin_trough describe_trough(const tp_yin_plan *plan, const float *heights, int lag) {
    int lanes = plan->kernels.lanes;
    double left = heights[(lag - 1) * lanes], height = heights[lag * lanes], right = heights[(lag + 1) * lanes];
    double curvature = left + right - 2 * height, slope = (right - left) / 2;
    /* ln(period / lag) = 2 atanh(u). A trough moves half a sample at most, so |u| <= 1/7, and 1/39 from lag 10 on. */
    double u = fabs(slope) < fabs(curvature) ? slope / (slope - 2 * lag * curvature) : 0, u2 = u * u;
    double log_ratio = u * (2 + u2 * (2.0 / 3 + u2 * (2.0 / 5 + u2 * (2.0 / 7))));
    int bin = (int)lrint(plan->lag_bins[lag] - TP_BINS_PER_OCTAVE / M_LN2 * log_ratio);
    int level = height <= 0 ? 0 : height >= 1 ? TP_THRESHOLDS : (int)(height * TP_THRESHOLDS);
    return (tp_yin_trough){lag, level, bin < 0 ? 0 : bin, 0};
}

/* Lists the troughs of one lane that will get a probability, by rising lag. */
static int list_troughs(const tp_yin_plan *plan, tp_yin_work *work, int lane) {
    const tp_troughs *troughs = &work->troughs;
    const float *heights = troughs->heights + lane;
    int count = 0;
    for (int word = 0; word <= plan->max_lag / 32; word++)
        for (uint32_t marks = troughs->marks[word * plan->kernels.lanes + lane]; marks; marks &= marks - 1)
            work->list[count++] = describe_trough(plan, heights, word * 32 + __builtin_ctz(marks));
    if (count == 0 && troughs->deepest[lane])
        work->list[count++] = describe_trough(plan, heights, troughs->deepest[lane]);
    return count;
}

/* Thresholds that have the same troughs under them form a group, and share out their mass together. */
static void weigh_troughs(const tp_yin_plan *plan, tp_yin_trough *list, int count, int deepest_lag) {
    int entering[TP_THRESHOLDS + 1], group_of[TP_THRESHOLDS + 1], levels[TP_THRESHOLDS + 2], n_groups = 0;
    uint64_t present[2] = {0};
    for (int i = 0; i < count; i++) entering[list[i].level] = 0; /* no others are read */
    for (int i = 0; i < count; i++) {
        entering[list[i].level]++;
        present[list[i].level / 64] |= 1ULL << list[i].level % 64;
    }
    for (int word = 0; word < 2; word++)
        for (uint64_t bits = present[word]; bits; bits &= bits - 1)
            levels[n_groups++] = word * 64 + __builtin_ctzll(bits);
    levels[n_groups] = TP_THRESHOLDS;

    double next_share[TP_THRESHOLDS + 1];
    for (int g = 0, n_under = 0; g < n_groups; g++) {
        group_of[levels[g]] = g;
        n_under += entering[levels[g]];
        next_share[g] = (plan->mass_below[levels[g + 1]] - plan->mass_below[levels[g]]) *
                        plan->first_share[n_under < TP_SHARE_COUNTS ? n_under : TP_SHARE_COUNTS];
    }
    for (int i = 0; i < count; i++) {
        double probability = list[i].lag == deepest_lag ? TP_NO_TROUGH_SHARE * plan->mass_below[list[i].level] : 0;
        for (int g = group_of[list[i].level]; g < n_groups; g++) {
            probability += next_share[g];
            next_share[g] *= TP_RANK_DECAY;
        }
        list[i].probability = probability;
    }
}

/* Leaves one trough in each bin: in librosa the longer lag replaces the shorter, whose probability is lost. */
static int drop_lost_troughs(const tp_yin_plan *plan, tp_yin_trough *list, int count) {
    int kept = 0;
    for (int i = 0; i < count; i++) {
        if (list[i].bin >= plan->n_bins || !(list[i].probability > 0)) continue;
        if (kept > 0 && list[kept - 1].bin == list[i].bin) kept--;
        list[kept++] = list[i];
    }
    return kept;
}

/* Appends frame t to the lattice and returns its probability of being voiced. */
static double add_frame(const tp_yin_plan *plan, tp_yin_work *work, int lane, tp_lattice *lattice, int64_t t) {
    tp_yin_trough *list = work->list;
    int count = list_troughs(plan, work, lane);
    weigh_troughs(plan, list, count, work->troughs.deepest[lane]);
    count = drop_lost_troughs(plan, list, count);
    double voiced = 0;
    for (int i = 0; i < count; i++) voiced += list[i].probability;
    if (voiced > 1) voiced = 1;

    /* A path can avoid a candidate by way of the unvoiced state in its bin, at the cost of two switches at most.
     * A candidate weaker than that is on no best path. */
    const double switch_odds = TP_SWITCH_PROBABILITY / (1 - TP_SWITCH_PROBABILITY);
    double unvoiced = (1 - voiced) / plan->n_bins + DBL_MIN, least = unvoiced * switch_odds * switch_odds;
    size_t end = lattice->starts[t];
    for (int i = 0; i < count; i++)
        if (list[i].probability >= least)
            lattice->items[end++] = (tp_candidate){list[i].bin, tp_log_score(list[i].probability / unvoiced), 0};
    lattice->starts[t + 1] = end;
    return voiced;
}

static void add_run(const tp_yin_plan *plan, tp_yin_work *work, const tp_yin_signal *signal, int64_t first, int64_t end,
                    tp_lattice *lattice, float *p_voiced) {
    tp_frames frames = {signal->samples,        signal->n_samples,      signal->n_frames, signal->first_start,
                        plan->grid.win_samples, plan->grid.hop_samples, TP_EDGE_ZEROS,    work->spare};
    for (int64_t t = first; t < end; t += plan->kernels.lanes) {
        const float *batch[TP_MAX_LANES];
        int count = tp_frames_batch(&frames, t, plan->kernels.lanes, batch);
        find_troughs(plan, work, batch);
        for (int lane = 0; lane < count; lane++) {
            double voiced = add_frame(plan, work, lane, lattice, t + lane);
            if (p_voiced) p_voiced[t + lane] = (float)voiced;
        }
    }
}

tp_status tp_yin_candidates(const tp_yin_plan *plan, tp_yin_work *work, const tp_yin_signal *signal,
                            tp_lattice *lattice, float *p_voiced, tp_error *err) {
    int64_t n_frames = signal->n_frames;
    if (!tp_grow(&lattice->starts, &lattice->start_capacity, (size_t)n_frames + 1, sizeof *lattice->starts))
        return tp_fail_memory(err);
    lattice->starts[0] = 0;
    size_t per_frame = max_troughs(plan) < (size_t)plan->n_bins ? max_troughs(plan) : (size_t)plan->n_bins;
    for (int64_t first = 0; first < n_frames; first += RUN_FRAMES) {
        int64_t end = first + RUN_FRAMES < n_frames ? first + RUN_FRAMES : n_frames;
        size_t most = lattice->starts[first] + (size_t)(end - first) * per_frame;
        if (!tp_grow(&lattice->items, &lattice->item_capacity, most, sizeof *lattice->items))
            return tp_fail_memory(err);
        add_run(plan, work, signal, first, end, lattice, p_voiced);
    }
    return TP_OK;
}
