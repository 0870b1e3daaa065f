#include "aligner/cepstra.h"

#include "dsp/lane_fft.h"

#include <math.h>

#define WINDOW_S 0.025
#define LOW_HZ 40
#define HIGH_HZ 7600
/* A floor this far below the loudest band, in nepers, makes digital silence look like any other. */
#define RANGE 9.2F

enum { MIN_RATE_HZ = 16000, MAX_RATE_HZ = 96000, LEVEL_ROUNDS = 8, SLOPE_REACH = 2 /* frames either side */ };

static tp_status prepare(tp_cepstra_work *work, int rate_hz, tp_error *err) {
    if (work->mel && work->grid.rate_hz == rate_hz) return TP_OK;
    tp_mel_work_destroy(work->mel);
    tp_mel_plan_destroy(work->plan);
    work->mel = NULL;
    int win_samples = 2 * (int)lround(WINDOW_S * rate_hz / 2);
    work->grid = (tp_grid){rate_hz, tp_lane_fft_size(win_samples), win_samples, rate_hz / TP_FRAMES_PER_S};
    tp_mel_spec spec = {
        .grid = work->grid, .window = TP_WINDOW_HANN, .n_mels = TP_N_BANDS, .low_hz = LOW_HZ, .high_hz = HIGH_HZ};
    TP_TRY(tp_mel_plan_create(&spec, work->simd, &work->plan, err));
    return tp_mel_work_create(work->plan, &work->mel, err);
}

/* The type II cosine transform of the floored bands. The first cepstrum is their mean. */
static void transform(const tp_floats *log_mel, tp_cepstra *c) {
    float cosines[TP_N_BANDS][TP_N_CEPSTRA], peak = -INFINITY;
    for (int band = 0; band < TP_N_BANDS; band++)
        for (int k = 0; k < TP_N_CEPSTRA; k++)
            cosines[band][k] = (float)cos(M_PI * k * (band + 0.5) / TP_N_BANDS) / TP_N_BANDS;
    for (size_t i = 0; i < log_mel->count; i++)
        if (log_mel->data[i] > peak && isfinite(log_mel->data[i])) peak = log_mel->data[i];
    for (int64_t t = 0; t < c->n_frames; t++) {
        float sums[TP_N_CEPSTRA] = {0};
        for (int band = 0; band < TP_N_BANDS; band++) {
            float value = log_mel->data[band * c->n_frames + t] - peak;
            value = value > -RANGE && value <= 0 ? value : -RANGE;
            for (int k = 0; k < TP_N_CEPSTRA; k++) sums[k] += value * cosines[band][k];
        }
        for (int k = 0; k < TP_N_CEPSTRA; k++) tp_frame_at(c, t)[k] = sums[k];
        tp_frame_at(c, t)[TP_N_FEATURES] = 1;
    }
}

/* Divides the frames into quiet and loud by two-means on their level, so the share of pauses does not move it. */
static void measure_level(tp_cepstra *c) {
    double means[2] = {0}, threshold = -INFINITY;
    for (int round = 0; round < LEVEL_ROUNDS; round++) {
        double sums[2] = {0}, counts[2] = {0};
        for (int64_t t = 0; t < c->n_frames; t++) {
            bool is_loud = tp_frame_at(c, t)[0] >= threshold;
            sums[is_loud] += tp_frame_at(c, t)[0];
            counts[is_loud]++;
        }
        for (int i = 0; i < 2; i++) means[i] = counts[i] > 0 ? sums[i] / counts[i] : sums[!i] / counts[!i];
        threshold = (means[0] + means[1]) / 2;
    }
    c->quiet_level = (float)(means[0] - means[1]);
    for (int64_t t = 0; t < c->n_frames; t++) {
        float *frame = tp_frame_at(c, t);
        frame[0] -= (float)means[1];
        if (frame[0] < c->quiet_level / 2) continue;
        c->n_loud++;
        for (int k = 0; k < TP_N_CEPSTRA; k++) c->loud_sum[k] += frame[k];
    }
}

/* The slope of the TP_N_CEPSTRA values from `first`, into the next as many. */
static void differentiate(tp_cepstra *c, int first) {
    for (int64_t t = 0; t < c->n_frames; t++) {
        float *slope = tp_frame_at(c, t) + first + TP_N_CEPSTRA;
        for (int k = 0; k < TP_N_CEPSTRA; k++) slope[k] = 0;
        for (int step = 1; step <= SLOPE_REACH; step++) {
            const float *before = tp_frame_at(c, t < step ? 0 : t - step) + first,
                        *after = tp_frame_at(c, t + step < c->n_frames ? t + step : c->n_frames - 1) + first;
            for (int k = 0; k < TP_N_CEPSTRA; k++) slope[k] += (float)step * (after[k] - before[k]);
        }
    }
}

tp_status tp_cepstra_compute(tp_cepstra_work *work, const tp_floats *samples, int rate_hz, tp_cepstra *cepstra,
                             tp_error *err) {
    *cepstra = (tp_cepstra){.values = cepstra->values, .span_s = (double)samples->count / rate_hz};
    if (samples->count > 0 && (rate_hz < MIN_RATE_HZ || rate_hz > MAX_RATE_HZ)) {
        if (!work->resampler) TP_TRY(tp_resampler_create(TP_RESAMPLER_SOXR_HQ, &work->resampler, err));
        TP_TRY(tp_resample(work->resampler, samples->data, (int64_t)samples->count, rate_hz, MIN_RATE_HZ,
                           &work->resampled, err));
        samples = &work->resampled;
        rate_hz = MIN_RATE_HZ;
    }
    if (samples->count == 0) return TP_OK;
    TP_TRY(prepare(work, rate_hz, err));
    if ((int64_t)samples->count < tp_grid_min_samples(&work->grid)) return TP_OK;
    int64_t n_frames = tp_grid_frames(&work->grid, (int64_t)samples->count);
    TP_TRY(tp_floats_resize(&work->log_mel, (size_t)n_frames * TP_N_BANDS, err));
    TP_TRY(tp_floats_resize(&cepstra->values, (size_t)n_frames * TP_FEATURE_STRIDE, err));
    cepstra->n_frames = n_frames;
    cepstra->frame_s = tp_grid_frames_to_seconds(&work->grid, 1);
    tp_mel_compute(work->mel, samples->data, (int64_t)samples->count, work->log_mel.data, NULL);
    transform(&work->log_mel, cepstra);
    measure_level(cepstra);
    differentiate(cepstra, 0);
    differentiate(cepstra, TP_N_CEPSTRA);
    return TP_OK;
}

void tp_cepstra_work_free(tp_cepstra_work *work) {
    tp_mel_work_destroy(work->mel);
    tp_mel_plan_destroy(work->plan);
    tp_resampler_destroy(work->resampler);
    tp_floats_free(&work->resampled);
    tp_floats_free(&work->log_mel);
}
