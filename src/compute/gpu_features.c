#include "compute/gpu_features.h"

#include "compute/cuda_module.h"
#include "dsp/mel_bank.h"
#include "dsp/pcm.h"
#include "dsp/pyin_candidates.h"
#include "dsp/pyin_viterbi.h"

#include <assert.h>
#include <stdlib.h>

/* The memory behind a tp_cuda_mel and a tp_cuda_pyin. */
typedef struct {
    tp_mel_bank bank;
    float *window;
    tp_cuda_mel_filter *filters;
    tp_yin_plan yin;
    tp_viterbi_plan viterbi;
} tables;

static tp_status describe_mel(const tp_mel_spec *mel, tables *t, tp_cuda_mel *out, tp_error *err) {
    TP_TRY(tp_mel_bank_init(&t->bank, mel, err));
    t->window = calloc((size_t)mel->grid.n_fft, sizeof *t->window);
    t->filters = calloc((size_t)mel->n_mels, sizeof *t->filters);
    if (!t->window || !t->filters) return tp_fail_memory(err);
    tp_window_fill(mel->window, &mel->grid, t->window);
    int n_weights = 0;
    for (int m = 0; m < mel->n_mels; m++) {
        const tp_mel_filter *filter = &t->bank.filters[m];
        t->filters[m] = (tp_cuda_mel_filter){filter->first_bin, filter->n_bins, n_weights, tp_mel_filter_scale(mel, m)};
        n_weights += filter->n_bins;
    }
    *out = (tp_cuda_mel){.n_fft = mel->grid.n_fft,
                         .hop_samples = mel->grid.hop_samples,
                         .first_start = tp_grid_first_start(&mel->grid, mel->grid.n_fft),
                         .n_mels = mel->n_mels,
                         .n_weights = n_weights,
                         .power_epsilon = mel->power_epsilon,
                         .offset = mel->log_offset,
                         .floor = tp_mel_floor(mel),
                         .energy_is_mel_norm = mel->energy_is_mel_norm,
                         .window = t->window,
                         .filters = t->filters,
                         .weights = t->bank.weights};
    return TP_OK;
}

static tp_status describe_pyin(const tp_pyin_spec *spec, tables *t, tp_cuda_pyin *out, tp_error *err) {
    tp_kernels kernels; /* the plans are wanted only for their tables, which are the same at every level */
    tp_kernels_init(&kernels, TP_SIMD_PORTABLE);
    TP_TRY(tp_yin_plan_init(&t->yin, spec, &kernels, err));
    TP_TRY(tp_viterbi_plan_init(&t->viterbi, spec, &kernels, err));
    *out = (tp_cuda_pyin){.win_samples = spec->grid.win_samples,
                          .hop_samples = spec->grid.hop_samples,
                          .first_start = tp_grid_first_start(&spec->grid, spec->grid.win_samples),
                          .n_fft = t->yin.fft.n_samples,
                          .min_lag = t->yin.min_lag,
                          .max_lag = t->yin.max_lag,
                          .n_levels = t->yin.n_levels,
                          .n_bins = t->viterbi.n_bins,
                          .reach = t->viterbi.reach,
                          .to_switch = t->viterbi.to_switch,
                          .jump = t->viterbi.jump,
                          .lag_bins = t->yin.lag_bins,
                          .mass_below = t->yin.mass_below,
                          .first_share = t->yin.first_share,
                          .moves = t->viterbi.moves,
                          .leave = t->viterbi.leave,
                          .bin_hz = t->viterbi.bin_hz};
    return TP_OK;
}

static tp_status make_plan(tp_gpu_features *gpu, const tp_device *device, const tp_feature_spec *spec, tables *t,
                           tp_error *err) {
    tp_cuda_mel mel;
    tp_cuda_pyin pyin;
    bool has_mel = spec->features & TP_MEL_KINDS;
    bool has_pyin = (spec->features & TP_PITCH_KINDS) && !spec->pyin.reflects; /* the kernel pads with zeros */
    if (has_mel) TP_TRY(describe_mel(&spec->mel, t, &mel, err));
    if (has_pyin) TP_TRY(describe_pyin(&spec->pyin, t, &pyin, err));
    return gpu->calls->plan_create(tp_device_gpu(device), has_mel ? &mel : NULL, has_pyin ? &pyin : NULL, &gpu->plan,
                                   &gpu->features, err);
}

tp_status tp_gpu_features_open(tp_gpu_features *gpu, const tp_device *device, const tp_feature_spec *spec,
                               tp_error *err) {
    tables t = {0};
    gpu->calls = tp_device_feature_calls(device);
    tp_status status = make_plan(gpu, device, spec, &t, err);
    if (spec->prior == TP_PRIOR_TRUNCATED) gpu->features &= ~TP_BIT(TP_KIND_PRIOR); /* it has no kernel */
    tp_mel_bank_free(&t.bank);
    free(t.window);
    free(t.filters);
    tp_yin_plan_free(&t.yin);
    tp_viterbi_plan_free(&t.viterbi);
    return status;
}

void tp_gpu_features_close(tp_gpu_features *gpu) {
    if (gpu->plan) gpu->calls->plan_destroy(gpu->plan);
}

tp_status tp_gpu_features_add(const tp_gpu_features *gpu, tp_cuda_batch *batch, const tp_feature_spec *spec,
                              tp_job *job, const float *samples, int64_t n_samples, tp_floats *scaled, tp_error *err) {
    tp_cuda_job out = {.item = job->item, .result = &job->result};
    for (int track = 0; track < TP_N_TRACKS; track++) {
        const tp_track *shape = &job->item.tracks[track];
        if (!((job->to_make & gpu->features) >> track & 1) || tp_track_count(shape) == 0) continue;
        assert(out.n_frames == 0 || out.n_frames == shape->n_frames);
        out.outputs[track] = job->tracks[track].data;
        out.n_frames = shape->n_frames;
        if (track != TP_KIND_PRIOR) out.n_samples = n_samples;
    }
    assert(out.n_samples == 0 || out.n_frames == tp_grid_frames(&spec->mel.grid, n_samples));
    if (spec->prior == TP_PRIOR_INTERPOLATED)
        tp_prior_bank_size(out.n_frames, job->item.tracks[TP_KIND_PRIOR].width, &out.bank_frames, &out.bank_tokens);
    if (out.n_samples > 0) TP_TRY(tp_at_peak_level(spec->peak_level, &samples, n_samples, scaled, err));
    TP_TRY(gpu->calls->batch_add(batch, &out, samples, err));
    job->keeps_pcm = out.is_pcm16 && spec->peak_level == 0;
    return TP_OK;
}
