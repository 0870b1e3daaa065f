/* Candidates are peaks of the normalised cross-correlation (Talkin, 1995) of two stretches one lag apart, which lie
 * evenly about the moment. Their window grows with the lag, so a high voice is judged on less audio than a low one,
 * whatever the range. */
#include "dsp/speech_pitch_model.h"

#include "dsp/aligned.h"

#include <math.h>

/* The Hann window of a lag lasts this long, plus so many times the lag. */
static const double WINDOW_SECONDS = 0.01, WINDOW_LAGS = 1.5;
static const double LEVEL_SECONDS = 0.02;
/* What repeats after one period repeats after two, so the shorter lag is favoured (Boersma, 1993). */
static const double BIAS_PER_OCTAVE = 0.04, UNBIASED_HZ = 160;
static const float LEAST_PEAK = 0.15f;
/* 180 dB under the band's peak. Products of larger samples are not subnormal. */
static const float LEAST_SAMPLE = 1e-9f;

static int longest_lag(const tp_period_plan *plan, tp_speech_range range) {
    return (int)ceil(plan->rate_hz / range.fmin_hz);
}

static double window_length(const tp_period_plan *plan, const tp_speech_spec *spec, int lag) {
    if (spec->frame_samples == 0) return WINDOW_SECONDS * plan->rate_hz + WINDOW_LAGS * lag;
    return fmax(0, spec->frame_samples * plan->rate_hz / spec->grid.rate_hz - lag);
}

static int weight_count(const tp_period_plan *plan, double length) {
    return (int)(length / 2 / plan->stride);
}

/* Takes its weights from `*free_weights`. */
static tp_lag hann_window(const tp_period_plan *plan, double length, float **free_weights) {
    tp_lag window = {*free_weights, weight_count(plan, length), 0};
    for (int j = 1; j <= window.n_weights; j++)
        *(*free_weights)++ = (float)(0.5 + 0.5 * cos(2 * M_PI * j * plan->stride / length));
    return window;
}

/* How far to either side of a moment the lags up to `last` read. */
static int reach_of(const tp_period_plan *plan, int last) {
    int reach = plan->level.n_weights * plan->stride;
    for (int k = 1; k <= last; k++) {
        int own = (k + 1) / 2 + plan->lags[k].n_weights * plan->stride;
        if (own > reach) reach = own;
    }
    return reach;
}

tp_status tp_period_plan_init(tp_period_plan *plan, const tp_speech_spec *spec, double band_rate_hz, tp_error *err) {
    plan->rate_hz = band_rate_hz;
    /* A product of two signals in the band has nothing near this stride's rate, so its sum loses nothing. */
    plan->stride = (int)fmax(1, band_rate_hz / (2.3 * TP_BAND_TOP_HZ));
    plan->last_lag = longest_lag(plan, tp_speech_widest_range(spec)) + 1;
    size_t n_weights = (size_t)weight_count(plan, LEVEL_SECONDS * band_rate_hz);
    for (int k = 1; k <= plan->last_lag; k++) n_weights += (size_t)weight_count(plan, window_length(plan, spec, k));
    plan->lags = calloc((size_t)plan->last_lag + 1, sizeof *plan->lags);
    plan->weights = calloc(n_weights, sizeof *plan->weights);
    if (!plan->lags || !plan->weights) return tp_fail_memory(err);

    float *free_weights = plan->weights;
    plan->level = hann_window(plan, LEVEL_SECONDS * band_rate_hz, &free_weights);
    for (int k = 1; k <= plan->last_lag; k++) {
        plan->lags[k] = hann_window(plan, window_length(plan, spec, k), &free_weights);
        plan->lags[k].bias = (float)(BIAS_PER_OCTAVE * log2(band_rate_hz / k / UNBIASED_HZ));
    }
    plan->span = 2 * reach_of(plan, plan->last_lag) + 1;
    plan->ones = calloc((size_t)plan->span, sizeof *plan->ones);
    if (!plan->ones) return tp_fail_memory(err);
    for (int i = 0; i < plan->span; i++) plan->ones[i] = 1;
    return TP_OK;
}

void tp_period_plan_free(tp_period_plan *plan) {
    free(plan->lags);
    free(plan->weights);
    free(plan->ones);
}

tp_status tp_period_work_init(tp_period_work *work, const tp_period_plan *plan, tp_error *err) {
    const size_t row_bytes = TP_MAX_LANES * sizeof(float);
    work->spare = tp_aligned_zeros((size_t)plan->span, row_bytes);
    work->rows = tp_aligned_zeros((size_t)plan->span, row_bytes);
    work->correlation = tp_aligned_zeros((size_t)plan->last_lag + 1, row_bytes);
    work->peaks = tp_aligned_zeros(2 * (size_t)TP_PEAKS, row_bytes);
    work->energy = tp_aligned_zeros(1, row_bytes);
    return work->spare && work->rows && work->correlation && work->peaks && work->energy ? TP_OK : tp_fail_memory(err);
}

void tp_period_work_free(tp_period_work *work) {
    free(work->spare);
    free(work->rows);
    free(work->correlation);
    free(work->peaks);
    free(work->energy);
}

/* The band from `reach` before `centre` to as far after it; copied between zeros if that crosses an end. */
static const float *stretch_about(const tp_floats *band, int64_t centre, int reach, float *spare) {
    int64_t start = centre - reach, count = (int64_t)band->count;
    if (start >= 0 && centre + reach < count) return band->data + start;
    for (int64_t at = start; at <= centre + reach; at++) spare[at - start] = at >= 0 && at < count ? band->data[at] : 0;
    return spare;
}

static void read_lane(const tp_period_plan *plan, const tp_period_work *work, int lanes, int lane, tp_moment *moment) {
    moment->level_db = 10 * log10f(work->energy[lane]);
    for (int i = 0; i < TP_PEAKS; i++) {
        moment->scores[i] = work->peaks[i * lanes + lane];
        moment->octaves[i] = log2f((float)plan->rate_hz / work->peaks[(TP_PEAKS + i) * lanes + lane]);
    }
}

void tp_period_candidates(const tp_period_plan *plan, const tp_kernels *kernels, tp_period_work *work,
                          const tp_floats *band, tp_speech_range range, const tp_moments *moments) {
    int first = (int)(plan->rate_hz / range.fmax_hz), last = longest_lag(plan, range), lanes = kernels->lanes;
    int reach = reach_of(plan, last + 1);
    const float *centre_row = work->rows + (size_t)reach * (size_t)lanes;
    for (int64_t t = 0; t < moments->count; t += lanes) {
        const float *batch[TP_MAX_LANES];
        for (int lane = 0; lane < lanes; lane++) {
            double seconds = moments->first_seconds + (double)(t + lane) * moments->step_seconds;
            int64_t centre = llrint(seconds * plan->rate_hz);
            batch[lane] = stretch_about(band, centre, reach, work->spare + (size_t)lane * (size_t)plan->span);
        }
        kernels->gather(batch, plan->ones, 2 * reach + 1, LEAST_SAMPLE, work->rows);
        kernels->weighted_energy(centre_row, &plan->level, plan->stride, work->energy);
        kernels->cross_correlate(centre_row, plan->lags, first - 1, last + 1, plan->stride, work->correlation);
        kernels->best_peaks(work->correlation, plan->lags, first, last, LEAST_PEAK, work->peaks);
        for (int lane = 0; lane < lanes && t + lane < moments->count; lane++)
            read_lane(plan, work, lanes, lane, &moments->items[t + lane]);
    }
}
