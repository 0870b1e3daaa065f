#include "dsp/mel.h"

#include "dsp/aligned.h"
#include "dsp/fftw_plan.h"
#include "dsp/frames.h"
#include "dsp/mel_bank.h"

#include <assert.h>
#include <float.h>
#include <math.h>

/* 280 dB under full scale. Smaller samples count as 0, since subnormal numbers would slow the transform. */
static const float LEAST_SAMPLE = 1e-14f;
/* An FFT spreads rounding noise from its loudest bins over all of them, and in upsampled speech that noise is a
 * thousandth of the empty upper bands. So the windowed frame goes through a circular high-pass filter first, whose
 * response is divided out afterwards. A power of two, so that the filter's product is exact. */
static const float EMPHASIS_LEAK = 0.125f;

struct tp_mel_plan {
    tp_mel_spec spec;
    tp_kernels kernels;
    tp_mel_bank bank;
    float *window;   /* [n_fft] */
    float *gains;    /* [n_fft / 2 + 1] undo the emphasis */
    float *scales;   /* [n_mels] from tp_mel_filter_scale */
    int n_used_bins; /* up to the last that a filter takes */
    float least_log; /* ln of the floor */
    fftwf_plan fftw; /* for the sizes that `fft` does not support; otherwise NULL */
    tp_lane_fft fft;
};

struct tp_mel_work {
    const tp_mel_plan *plan;
    float *spare;            /* [lanes, n_fft] */
    float *windowed;         /* [n_fft] rows */
    float *frame;            /* [n_fft], for FFTW */
    fftwf_complex *spectrum; /* [n_fft / 2 + 1], for FFTW */
    float *bins;             /* [n_fft / 2 + 1] rows: power, then magnitude */
    float *mels;             /* [n_mels] rows */
    float *energy;           /* one row */
};

float tp_mel_floor(const tp_mel_spec *spec) {
    return fmaxf(spec->log_floor, FLT_MIN);
}

static tp_status fill_plan(tp_mel_plan *plan, tp_error *err) {
    int n_fft = plan->spec.grid.n_fft;
    TP_TRY(tp_mel_bank_init(&plan->bank, &plan->spec, err));
    plan->window = calloc((size_t)n_fft, sizeof *plan->window);
    plan->gains = calloc((size_t)n_fft / 2 + 1, sizeof *plan->gains);
    plan->scales = calloc((size_t)plan->spec.n_mels, sizeof *plan->scales);
    if (!plan->window || !plan->gains || !plan->scales) return tp_fail_memory(err);
    for (int m = 0; m < plan->spec.n_mels; m++) plan->scales[m] = tp_mel_filter_scale(&plan->spec, m);
    for (const tp_mel_filter *f = plan->bank.filters; f < plan->bank.filters + plan->spec.n_mels; f++)
        if (f->first_bin + f->n_bins > plan->n_used_bins) plan->n_used_bins = f->first_bin + f->n_bins;
    plan->least_log = logf(tp_mel_floor(&plan->spec));
    const double a = 1.0 - EMPHASIS_LEAK;
    for (int k = 0; k <= n_fft / 2; k++) plan->gains[k] = (float)(1 / (1 + a * a - 2 * a * cos(2 * M_PI * k / n_fft)));
    tp_window_fill(plan->spec.window, &plan->spec.grid, plan->window);
    if (tp_lane_fft_size(n_fft) == n_fft) return tp_lane_fft_init(&plan->fft, n_fft, err);
    plan->fftw = tp_fftw_plan_create(n_fft);
    return plan->fftw ? TP_OK : tp_fail_memory(err);
}

tp_status tp_mel_plan_create(const tp_mel_spec *spec, tp_simd simd, tp_mel_plan **out, tp_error *err) {
    *out = NULL;
    TP_TRY(tp_mel_check(spec, err));
    tp_mel_plan *plan = calloc(1, sizeof *plan);
    if (!plan) return tp_fail_memory(err);
    plan->spec = *spec;
    tp_kernels_init(&plan->kernels, simd);
    tp_status status = fill_plan(plan, err);
    if (status == TP_OK)
        *out = plan;
    else
        tp_mel_plan_destroy(plan);
    return status;
}

void tp_mel_plan_destroy(tp_mel_plan *plan) {
    if (!plan) return;
    tp_mel_bank_free(&plan->bank);
    free(plan->window);
    free(plan->gains);
    free(plan->scales);
    tp_fftw_plan_destroy(plan->fftw);
    tp_lane_fft_free(&plan->fft);
    free(plan);
}

tp_status tp_mel_work_create(const tp_mel_plan *plan, tp_mel_work **out, tp_error *err) {
    *out = NULL;
    tp_mel_work *work = calloc(1, sizeof *work);
    if (!work) return tp_fail_memory(err);
    size_t n_fft = (size_t)plan->spec.grid.n_fft, row_bytes = (size_t)plan->kernels.lanes * sizeof(float);
    work->plan = plan;
    work->spare = tp_aligned_zeros(n_fft, row_bytes);
    work->windowed = tp_aligned_zeros(n_fft, row_bytes);
    work->frame = tp_aligned_zeros(n_fft, sizeof *work->frame);
    work->spectrum = tp_aligned_zeros(n_fft / 2 + 1, sizeof *work->spectrum);
    work->bins = tp_aligned_zeros(n_fft / 2 + 1, row_bytes);
    work->mels = tp_aligned_zeros((size_t)plan->spec.n_mels, row_bytes);
    work->energy = tp_aligned_zeros(1, row_bytes);
    if (!work->spare || !work->windowed || !work->frame || !work->spectrum || !work->bins || !work->mels ||
        !work->energy) {
        tp_mel_work_destroy(work);
        return tp_fail_memory(err);
    }
    *out = work;
    return TP_OK;
}

void tp_mel_work_destroy(tp_mel_work *work) {
    if (!work) return;
    free(work->spare);
    free(work->windowed);
    free(work->frame);
    free(work->spectrum);
    free(work->bins);
    free(work->mels);
    free(work->energy);
    free(work);
}

static void power_by_fftw(tp_mel_work *work, int lane) {
    const tp_mel_plan *plan = work->plan;
    int n_fft = plan->spec.grid.n_fft, lanes = plan->kernels.lanes;
    for (int i = 0; i < n_fft; i++) work->frame[i] = work->windowed[i * lanes + lane];
    fftwf_execute_dft_r2c(plan->fftw, work->frame, work->spectrum);
    for (int k = 0; k <= n_fft / 2; k++) {
        const float *x = work->spectrum[k];
        work->bins[k * lanes + lane] = x[0] * x[0] + x[1] * x[1];
    }
}

static void power_spectra(tp_mel_work *work, const float *const *batch) {
    const tp_mel_plan *plan = work->plan;
    plan->kernels.gather(batch, plan->window, plan->spec.grid.n_fft, LEAST_SAMPLE, work->windowed);
    plan->kernels.emphasise(work->windowed, plan->spec.grid.n_fft, EMPHASIS_LEAK);
    if (plan->fftw) {
        for (int lane = 0; lane < plan->kernels.lanes; lane++) power_by_fftw(work, lane);
    } else {
        plan->kernels.power_spectrum(&plan->fft, work->windowed, work->bins);
    }
}

/* Fills the first `count` lanes of work->mels. The kernel has no scale or offset, so these are applied to the
 * exponential of its result. That costs about 1e-6 of precision, but stored features depend on its exact bits. */
static void log_mels(tp_mel_work *work, int count) {
    const tp_mel_plan *plan = work->plan;
    const tp_mel_spec *spec = &plan->spec;
    bool is_plain = spec->log_offset == 0 && !spec->has_unit_height_bank;
    plan->kernels.log_filter(plan->bank.filters, spec->n_mels, work->bins, is_plain ? plan->least_log : logf(FLT_MIN),
                             work->mels);
    if (is_plain) return;
    for (int m = 0; m < spec->n_mels; m++) {
        float *row = work->mels + m * plan->kernels.lanes;
        for (int lane = 0; lane < count; lane++) {
            float value = logf(spec->log_offset + plan->scales[m] * expf(row[lane]));
            row[lane] = value < plan->least_log ? plan->least_log : value; /* NaN passes through */
        }
    }
}

/* Replaces work->energy by each frame's Euclidean norm over the bands. */
static void mel_norms(tp_mel_work *work) {
    int lanes = work->plan->kernels.lanes;
    float sums[TP_MAX_LANES] = {0};
    for (int m = 0; m < work->plan->spec.n_mels; m++) {
        const float *row = work->mels + m * lanes;
        for (int lane = 0; lane < lanes; lane++) sums[lane] += row[lane] * row[lane];
    }
    for (int lane = 0; lane < lanes; lane++) work->energy[lane] = sqrtf(sums[lane]);
}

void tp_mel_compute(tp_mel_work *work, const float *samples, int64_t n_samples, float *log_mel, float *energy) {
    const tp_mel_plan *plan = work->plan;
    const tp_mel_spec *spec = &plan->spec;
    const tp_kernels *kernels = &plan->kernels;
    const tp_grid *grid = &spec->grid;
    assert(n_samples >= tp_grid_min_samples(grid));
    int64_t n_frames = tp_grid_frames(grid, n_samples);
    bool needs_norms = energy && spec->energy_is_mel_norm;
    int n_bins = energy && !needs_norms ? grid->n_fft / 2 + 1 : plan->n_used_bins;
    tp_frames frames = {samples,     n_samples,         n_frames,        tp_grid_first_start(grid, grid->n_fft),
                        grid->n_fft, grid->hop_samples, TP_EDGE_REFLECT, work->spare};
    for (int64_t t = 0; t < n_frames; t += kernels->lanes) {
        const float *batch[TP_MAX_LANES];
        int count = tp_frames_batch(&frames, t, kernels->lanes, batch);
        size_t bytes = (size_t)count * sizeof(float);
        power_spectra(work, batch);
        kernels->magnitudes(work->bins, plan->gains, n_bins, spec->power_epsilon, work->energy);
        if (log_mel || needs_norms) log_mels(work, count);
        if (needs_norms) mel_norms(work);
        if (energy) memcpy(energy + t, work->energy, bytes);
        if (!log_mel) continue;
        for (int m = 0; m < spec->n_mels; m++)
            memcpy(log_mel + m * n_frames + t, work->mels + m * kernels->lanes, bytes);
    }
}
