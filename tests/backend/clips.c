#include "clips.h"

#include "compute/invariant_cpu.h"

#include <math.h>
#include <string.h>

tp_feature_spec spec_for(int rate_hz, int n_fft, int win_samples, int hop_samples) {
    tp_grid grid = {rate_hz, n_fft, win_samples, hop_samples};
    return (tp_feature_spec){.mel = {grid, TP_WINDOW_HANN, 80, 0, rate_hz / 2.0, 1e-9F},
                             .pyin = {grid, 65.40639132514966, fmin(2093.004522404789, rate_hz / 2.0)},
                             .features = ALL_FEATURES};
}

clip babble_clip(const tp_feature_spec *spec, int64_t n_frames, int64_t n_tokens) {
    const tp_grid *grid = &spec->mel.grid;
    int64_t n_samples = n_frames * grid->hop_samples - 1;
    assert_int_equal(tp_grid_frames(grid, n_samples), n_frames);
    assert_true(n_samples >= tp_grid_min_samples(grid));
    return (clip){babble((uint64_t)(n_frames + n_tokens), grid->rate_hz, n_samples), n_samples, n_tokens};
}

static void make_job(const tp_feature_spec *spec, clip *c) {
    int64_t n_frames = tp_grid_frames(&spec->mel.grid, c->n_samples), n_tokens = c->n_tokens;
    int64_t *tokens = block(n_tokens, sizeof *tokens), *durations = block(n_tokens, sizeof *durations);
    for (int64_t i = 0; i < n_tokens; i++) {
        tokens[i] = i % 3;
        durations[i] = n_frames * (i + 1) / n_tokens - n_frames * i / n_tokens;
    }
    c->job = (tp_job){c->features ? c->features : spec->features, c->tracks,
                      .item = {.n_frames = n_frames,
                               .has_tokens = true,
                               .tokens = tokens,
                               .n_tokens = n_tokens,
                               .n_symbols = 3,
                               .has_durations = true,
                               .durations = durations,
                               .n_durations = n_tokens,
                               .token_pitch = block(n_tokens, sizeof(float)),
                               .token_energy = block(n_tokens, sizeof(float))},
                      .result = {.n_faults = -1}};
    for (int track = 0; track < TP_N_TRACKS; track++) {
        int64_t width = track == TP_KIND_LOG_MEL ? spec->mel.n_mels : track == TP_KIND_PRIOR ? n_tokens : 1;
        size_t count = c->job.to_make >> track & 1 ? (size_t)(n_frames * width) : 0;
        c->tracks[track] = (tp_floats){count ? block((int64_t)count, sizeof(float)) : NULL, count, count};
        c->job.item.tracks[track] = (tp_track){true, n_frames, width, c->tracks[track].data};
    }
}

clip *make_jobs(const tp_feature_spec *spec, const clip *clips, size_t count) {
    clip *copies = memcpy(block((int64_t)count, sizeof *clips), clips, count * sizeof *clips);
    for (size_t i = 0; i < count; i++) make_job(spec, &copies[i]);
    return copies;
}

static tp_status run_in_turn(tp_batch *const *batches, size_t n_batches, clip *clips, size_t count, tp_error *err) {
    for (size_t i = 0, turn = 0, n_empty = 0; n_empty < n_batches; turn++) {
        tp_batch *batch = batches[turn % n_batches];
        TP_TRY(tp_batch_finish(batch, err));
        n_empty += i == count;
        for (bool is_full = false; i < count && !is_full; i++) {
            TP_TRY(tp_batch_add(batch, &clips[i].job, clips[i].samples, clips[i].n_samples, err));
            is_full = tp_batch_is_full(batch);
        }
        TP_TRY(tp_batch_start(batch, err));
    }
    return TP_OK;
}

tp_status run_jobs(const tp_backend *backend, clip *clips, size_t count, tp_error *err) {
    tp_batch *batches[TP_MAX_BATCHES_IN_TURN] = {0};
    size_t n_batches = tp_backend_batches_in_turn(backend);
    tp_status status = TP_OK;
    for (size_t i = 0; i < n_batches && status == TP_OK; i++) status = tp_batch_create(backend, &batches[i], err);
    if (status == TP_OK) status = run_in_turn(batches, n_batches, clips, count, err);
    for (size_t i = 0; i < n_batches; i++) tp_batch_destroy(batches[i]);
    return status;
}

clip *run_clips(tp_device *device, const tp_feature_spec *spec, const clip *clips, size_t count) {
    tp_error err;
    tp_backend *backend;
    clip *copies = make_jobs(spec, clips, count);
    assert_ok(tp_backend_open(device, spec, tp_simd_best(), &backend, &err));
    assert_ok(run_jobs(backend, copies, count, &err));
    tp_backend_close(backend);
    return copies;
}

static void expect_sound(const clip *c) {
    assert_int_equal(c->job.result.n_faults, 0);
    tp_check_item item = c->job.item;
    item.token_pitch = block(c->n_tokens, sizeof(float));
    item.token_energy = block(c->n_tokens, sizeof(float));
    tp_check_result result;
    tp_check_on_cpu(&item, &result);
    assert_int_equal(result.n_faults, 0);
    assert_memory_equal(c->job.item.token_pitch, item.token_pitch, (size_t)c->n_tokens * sizeof(float));
    assert_memory_equal(c->job.item.token_energy, item.token_energy, (size_t)c->n_tokens * sizeof(float));
}

void expect_parity(const char *name, const clip *gpu, const clip *cpu, size_t count) {
    static const struct {
        double absolute, relative, share;
    } bounds[TP_N_TRACKS] = {
        [TP_KIND_LOG_MEL] = {1e-3, 0, 0.999},  [TP_KIND_PITCH] = {0, 1e-6, 0.999},
        [TP_KIND_ENERGY] = {0, 1e-4, 1},       [TP_KIND_PRIOR] = {1e-6, 0, 1},
        [TP_KIND_VOICED_MASK] = {0, 0, 0.999}, [TP_KIND_P_VOICED] = {1e-5, 0, 0.999},
    };
    for (int track = 0; track < TP_N_TRACKS; track++) {
        size_t n_values = 0, n_close = 0;
        for (size_t c = 0; c < count; c++) {
            const tp_floats *found = &gpu[c].tracks[track], *expected = &cpu[c].tracks[track];
            n_values += expected->count;
            for (size_t i = 0; i < expected->count; i++)
                n_close += fabsf(found->data[i] - expected->data[i]) <=
                           bounds[track].absolute + bounds[track].relative * fabsf(expected->data[i]);
        }
        check((double)n_close >= bounds[track].share * (double)n_values, "%s, track %d: %zu of %zu values agree", name,
              track, n_close, n_values);
    }
    for (size_t c = 0; c < count; c++) expect_sound(&gpu[c]);
}

void expect_same_bits(const clip *found, const clip *expected, size_t count) {
    for (size_t c = 0; c < count; c++) {
        expect_sound(&found[c]);
        for (int track = 0; track < TP_N_TRACKS; track++) {
            const tp_floats *a = &found[c].tracks[track], *b = &expected[c].tracks[track];
            check(!a->count || memcmp((const void *)a->data, (const void *)b->data, a->count * sizeof(float)) == 0,
                  "clip %zu differs in track %d", c, track);
        }
    }
}
