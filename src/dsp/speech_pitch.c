#include "dsp/speech_pitch_model.h"

#include <math.h>
#include <stdlib.h>

/* A longer hop is divided, so that the path can follow the pitch from one frame to the next. */
static const double LONGEST_STEP_SECONDS = 0.017;

struct tp_speech_plan {
    tp_grid grid;
    tp_speech_range widest;
    int64_t steps_per_frame;
    tp_kernels kernels;
    tp_band_plan band;
    tp_period_plan period;
};

struct tp_speech_work {
    const tp_speech_plan *plan;
    tp_band_work band;
    tp_period_work period;
    tp_moments moments;
    size_t moment_capacity;
};

tp_status tp_speech_plan_create(const tp_speech_spec *spec, tp_simd simd, tp_speech_plan **out, tp_error *err) {
    *out = NULL;
    TP_TRY(tp_speech_check(spec, err));
    tp_speech_plan *plan = calloc(1, sizeof *plan);
    if (!plan) return tp_fail_memory(err);
    plan->grid = spec->grid;
    plan->widest = tp_speech_widest_range(spec);
    plan->steps_per_frame = (int64_t)ceil(tp_grid_frames_to_seconds(&spec->grid, 1) / LONGEST_STEP_SECONDS);
    tp_kernels_init(&plan->kernels, simd < TP_SIMD_AVX2 ? simd : TP_SIMD_AVX2); /* the widest that has its kernels */
    tp_status status = tp_band_plan_init(&plan->band, spec->grid.rate_hz, err);
    if (status == TP_OK) status = tp_period_plan_init(&plan->period, spec, plan->band.rate_hz, err);
    if (status == TP_OK)
        *out = plan;
    else
        tp_speech_plan_destroy(plan);
    return status;
}

void tp_speech_plan_destroy(tp_speech_plan *plan) {
    if (!plan) return;
    tp_band_plan_free(&plan->band);
    tp_period_plan_free(&plan->period);
    free(plan);
}

tp_status tp_speech_work_create(const tp_speech_plan *plan, tp_speech_work **out, tp_error *err) {
    *out = NULL;
    tp_speech_work *work = calloc(1, sizeof *work);
    if (!work) return tp_fail_memory(err);
    work->plan = plan;
    work->moments.first_seconds = tp_grid_samples_to_seconds(&plan->grid, tp_grid_first_centre(&plan->grid));
    work->moments.step_seconds = tp_grid_frames_to_seconds(&plan->grid, 1) / (double)plan->steps_per_frame;
    tp_status status = tp_period_work_init(&work->period, &plan->period, err);
    if (status == TP_OK)
        *out = work;
    else
        tp_speech_work_destroy(work);
    return status;
}

void tp_speech_work_destroy(tp_speech_work *work) {
    if (!work) return;
    tp_floats_free(&work->band.band);
    tp_floats_free(&work->band.edge);
    tp_period_work_free(&work->period);
    free(work->moments.items);
    free(work);
}

/* The moments run from the first frame to the end of the clip, and so past the last frame if the hop is divided. */
static tp_status track(tp_speech_work *work, tp_speech_range range, const float *samples, int64_t n_samples,
                       tp_error *err) {
    const tp_speech_plan *plan = work->plan;
    tp_moments *moments = &work->moments;
    int64_t span_samples = n_samples - tp_grid_first_centre(&plan->grid);
    moments->count = 1 + (span_samples > 0 ? span_samples : 0) * plan->steps_per_frame / plan->grid.hop_samples;
    if (!tp_grow(&moments->items, &work->moment_capacity, (size_t)moments->count, sizeof *moments->items))
        return tp_fail_memory(err);
    TP_TRY(tp_band_extract(&plan->band, &plan->kernels, &work->band, samples, n_samples, err));
    tp_period_candidates(&plan->period, &plan->kernels, &work->period, &work->band.band, range, moments);
    tp_voicing_weigh(moments);
    tp_path_choose(moments);
    return TP_OK;
}

/* A peak at the first or last lag can lie just outside the range. */
static float chosen_hz(const tp_moment *moment, tp_speech_range range) {
    if (moment->choice == TP_PEAKS) return 0;
    double hz = exp2f(moment->octaves[moment->choice]);
    return (float)(hz < range.fmin_hz ? range.fmin_hz : hz > range.fmax_hz ? range.fmax_hz : hz);
}

tp_status tp_speech_survey(tp_speech_work *work, const float *samples, int64_t n_samples,
                           tp_speech_histogram *histogram, tp_error *err) {
    TP_TRY(track(work, work->plan->widest, samples, n_samples, err));
    int64_t counts[TP_SPEECH_BINS] = {0};
    for (int64_t t = 0; t < work->moments.count; t++) {
        double hz = chosen_hz(&work->moments.items[t], work->plan->widest);
        if (hz > 0) counts[(int)(12 * log2(hz / TP_LOWEST_PITCH_HZ))]++;
    }
    for (int b = 0; b < TP_SPEECH_BINS; b++)
        histogram->voiced_ms[b] += llrint(1000 * work->moments.step_seconds * (double)counts[b]);
    return TP_OK;
}

tp_status tp_speech_compute(tp_speech_work *work, tp_speech_range range, const float *samples, int64_t n_samples,
                            float *f0_hz, float *voiced_mask, float *p_voiced, tp_error *err) {
    const tp_speech_plan *plan = work->plan;
    tp_speech_range searched = {fmax(range.fmin_hz, plan->widest.fmin_hz), fmin(range.fmax_hz, plan->widest.fmax_hz)};
    if (!(range.fmin_hz < range.fmax_hz && searched.fmin_hz < searched.fmax_hz))
        return tp_fail(err, TP_ERR_USAGE, "pitch_range",
                       "the pitch range %g to %g Hz leaves nothing to search; use one within %g to %g Hz",
                       range.fmin_hz, range.fmax_hz, plan->widest.fmin_hz, plan->widest.fmax_hz);
    TP_TRY(track(work, searched, samples, n_samples, err));
    int64_t n_frames = tp_grid_frames(&plan->grid, n_samples);
    for (int64_t t = 0; t < n_frames; t++) {
        const tp_moment *moment = &work->moments.items[t * plan->steps_per_frame];
        if (f0_hz) f0_hz[t] = chosen_hz(moment, searched);
        if (voiced_mask) voiced_mask[t] = moment->choice == TP_PEAKS ? 0 : 1;
        if (p_voiced) p_voiced[t] = tp_voicing_probability(moment);
    }
    return TP_OK;
}
