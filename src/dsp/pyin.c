#include "dsp/pyin.h"

#include "base/buffer.h"
#include "dsp/pyin_candidates.h"
#include "dsp/pyin_viterbi.h"

#include <stdlib.h>

struct tp_pyin_plan {
    tp_yin_plan yin;
    tp_viterbi_plan viterbi;
    bool reflects;
};

struct tp_pyin_work {
    const tp_pyin_plan *plan;
    tp_yin_work yin;
    tp_viterbi_work viterbi;
    tp_lattice lattice;
    tp_floats reflected;
};

tp_status tp_pyin_plan_create(const tp_pyin_spec *spec, tp_simd simd, tp_pyin_plan **out, tp_error *err) {
    *out = NULL;
    TP_TRY(tp_pyin_check(spec, err));
    tp_pyin_plan *plan = calloc(1, sizeof *plan);
    if (!plan) return tp_fail_memory(err);
    plan->reflects = spec->reflects;
    tp_kernels kernels;
    tp_kernels_init(&kernels, simd);
    tp_status status = tp_yin_plan_init(&plan->yin, spec, &kernels, err);
    if (status == TP_OK) status = tp_viterbi_plan_init(&plan->viterbi, spec, &kernels, err);
    if (status == TP_OK)
        *out = plan;
    else
        tp_pyin_plan_destroy(plan);
    return status;
}

void tp_pyin_plan_destroy(tp_pyin_plan *plan) {
    if (!plan) return;
    tp_yin_plan_free(&plan->yin);
    tp_viterbi_plan_free(&plan->viterbi);
    free(plan);
}

tp_status tp_pyin_work_create(const tp_pyin_plan *plan, tp_pyin_work **out, tp_error *err) {
    *out = NULL;
    tp_pyin_work *work = calloc(1, sizeof *work);
    if (!work) return tp_fail_memory(err);
    work->plan = plan;
    tp_status status = tp_yin_work_init(&work->yin, &plan->yin, err);
    if (status == TP_OK) status = tp_viterbi_work_init(&work->viterbi, &plan->viterbi, err);
    if (status == TP_OK)
        *out = work;
    else
        tp_pyin_work_destroy(work);
    return status;
}

void tp_pyin_work_destroy(tp_pyin_work *work) {
    if (!work) return;
    tp_yin_work_free(&work->yin);
    tp_viterbi_work_free(&work->viterbi);
    free(work->lattice.items);
    free(work->lattice.starts);
    tp_floats_free(&work->reflected);
    free(work);
}

/* The sample of a signal that lies at `index` once it is reflected, as often as it takes. */
static int64_t fold(int64_t index, int64_t n_samples) {
    int64_t period = 2 * (n_samples - 1), phase = period > 0 ? llabs(index) % period : 0;
    return phase < n_samples ? phase : period - phase;
}

/* Replaces the signal with a copy that holds every frame whole. */
static tp_status reflect(const tp_grid *grid, tp_floats *copy, tp_yin_signal *signal, tp_error *err) {
    int64_t n = signal->n_samples, n_lengthened = n + (n % grid->hop_samples == 0 ? grid->hop_samples / 2 : 0);
    int64_t n_padded = (signal->n_frames - 1) * grid->hop_samples + grid->win_samples;
    TP_TRY(tp_floats_resize(copy, (size_t)n_padded, err));
    for (int64_t i = 0, at = signal->first_start; i < n_padded; i++, at++)
        copy->data[i] = signal->samples[at >= 0 && at < n ? at : fold(fold(at, n_lengthened), n)];
    *signal = (tp_yin_signal){copy->data, n_padded, signal->n_frames, .first_start = 0};
    return TP_OK;
}

tp_status tp_pyin_compute(tp_pyin_work *work, const float *samples, int64_t n_samples, float *f0_hz, float *voiced_mask,
                          float *p_voiced, tp_error *err) {
    const tp_pyin_plan *plan = work->plan;
    const tp_grid *grid = &plan->yin.grid;
    int64_t n_frames = tp_grid_frames(grid, n_samples);
    tp_yin_signal signal = {samples, n_samples, n_frames, tp_grid_first_start(grid, grid->win_samples)};
    if (plan->reflects && n_samples > 0 && n_frames > 0) TP_TRY(reflect(grid, &work->reflected, &signal, err));
    TP_TRY(tp_yin_candidates(&plan->yin, &work->yin, &signal, &work->lattice, p_voiced, err));
    if (n_frames == 0 || (!f0_hz && !voiced_mask)) return TP_OK;
    return tp_viterbi_decode(&plan->viterbi, &work->viterbi, &work->lattice, n_frames,
                             (tp_viterbi_path){.f0_hz = f0_hz, .voiced_mask = voiced_mask}, err);
}

int64_t tp_pyin_unpadded_frames(const tp_grid *grid, int64_t n_samples) {
    return n_samples < grid->win_samples ? 0 : 1 + (n_samples - grid->win_samples) / grid->hop_samples;
}

tp_status tp_pyin_unpadded_states(tp_pyin_work *work, const float *samples, int64_t n_samples, int32_t *states,
                                  float *p_voiced, tp_error *err) {
    const tp_pyin_plan *plan = work->plan;
    tp_yin_signal signal = {samples, n_samples, tp_pyin_unpadded_frames(&plan->yin.grid, n_samples), .first_start = 0};
    if (signal.n_frames == 0) return TP_OK;
    TP_TRY(tp_yin_candidates(&plan->yin, &work->yin, &signal, &work->lattice, p_voiced, err));
    return tp_viterbi_decode(&plan->viterbi, &work->viterbi, &work->lattice, signal.n_frames,
                             (tp_viterbi_path){.states = states}, err);
}
