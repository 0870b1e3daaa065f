/* Times the back end at the default settings, from samples in host memory to checked features in host memory, on the
 * CPU and on the GPU with the same threads. Prints a row for each set of features.
 * Usage: ttsprep_bench_backend HOURS FILE...   The files, at 22,050 Hz, are taken in turn until HOURS have passed. */
#include "compute/backend.h"

#include "audio/audio.h"
#include "base/pool.h"

#include <stdio.h>
#include <stdlib.h>

static const tp_grid GRID = {.rate_hz = 22050, .n_fft = 1024, .win_samples = 1024, .hop_samples = 256};
enum { N_MELS = 80, FRAMES_PER_TOKEN = 6 };

typedef struct {
    tp_floats *clips;
    size_t n_clips, n_items;
    double audio_s;
    unsigned features;
    tp_backend *backend;
} run;

typedef struct {
    tp_job job;
    tp_floats tracks[TP_N_TRACKS], token_pitch, token_energy;
    tp_ints tokens, durations;
} slot;

typedef struct {
    tp_batch *batch;
    slot slots[TP_MAX_BATCH_JOBS];
    size_t count;
} load;

typedef struct {
    load loads[TP_MAX_BATCHES_IN_TURN];
    size_t n_loads, filling;
} worker;

static tp_status make_tokens(slot *s, int64_t n_frames, int64_t n_tokens, tp_error *err) {
    TP_TRY(tp_ints_resize(&s->tokens, (size_t)n_tokens, err));
    TP_TRY(tp_ints_resize(&s->durations, (size_t)n_tokens, err));
    for (int64_t i = 0; i < n_tokens; i++) {
        s->tokens.data[i] = 0;
        s->durations.data[i] = n_frames * (i + 1) / n_tokens - n_frames * i / n_tokens;
    }
    TP_TRY(tp_floats_resize(&s->token_pitch, (size_t)n_tokens, err));
    return tp_floats_resize(&s->token_energy, (size_t)n_tokens, err);
}

static tp_status make_job(slot *s, unsigned features, int64_t n_frames, tp_error *err) {
    int64_t n_tokens = 1 + n_frames / FRAMES_PER_TOKEN;
    TP_TRY(make_tokens(s, n_frames, n_tokens, err));
    s->job = (tp_job){features, s->tracks,
                      .item = {.n_frames = n_frames,
                               .has_tokens = true,
                               .tokens = s->tokens.data,
                               .n_tokens = n_tokens,
                               .n_symbols = 1,
                               .has_durations = true,
                               .durations = s->durations.data,
                               .n_durations = n_tokens,
                               .token_pitch = s->token_pitch.data,
                               .token_energy = s->token_energy.data}};
    for (int track = 0; track < TP_N_TRACKS; track++) {
        if (!(features >> track & 1)) continue;
        int64_t width = track == TP_KIND_LOG_MEL ? N_MELS : track == TP_KIND_PRIOR ? n_tokens : 1;
        TP_TRY(tp_floats_resize(&s->tracks[track], (size_t)(n_frames * width), err));
        s->job.item.tracks[track] = (tp_track){true, n_frames, width, s->tracks[track].data};
    }
    return TP_OK;
}

static tp_status turn_over(worker *w, tp_error *err) {
    TP_TRY(tp_batch_start(w->loads[w->filling].batch, err));
    if (++w->filling == w->n_loads) w->filling = 0;
    load *oldest = &w->loads[w->filling];
    TP_TRY(tp_batch_finish(oldest->batch, err));
    for (; oldest->count > 0; oldest->count--)
        if (oldest->slots[oldest->count - 1].job.result.n_faults != 0)
            return tp_fail(err, TP_ERR_DATA, "fault", "a clip's features failed their checks; run the tests");
    return TP_OK;
}

static tp_status take_clip(void *shared, void *state, size_t index, tp_error *err) {
    const run *r = shared;
    worker *w = state;
    const tp_floats *clip = &r->clips[index % r->n_clips];
    load *filling = &w->loads[w->filling];
    slot *s = &filling->slots[filling->count++];
    TP_TRY(make_job(s, r->features, tp_grid_frames(&GRID, (int64_t)clip->count), err));
    TP_TRY(tp_batch_add(filling->batch, &s->job, clip->data, (int64_t)clip->count, err));
    return tp_batch_is_full(filling->batch) ? turn_over(w, err) : TP_OK;
}

static tp_status flush(void *shared, void *state, tp_error *err) {
    (void)shared;
    worker *w = state;
    for (size_t i = 0; i < w->n_loads; i++) TP_TRY(turn_over(w, err));
    return TP_OK;
}

static tp_status start_worker(void *shared, void *state, tp_error *err) {
    const run *r = shared;
    worker *w = state;
    w->n_loads = tp_backend_batches_in_turn(r->backend);
    for (size_t i = 0; i < w->n_loads; i++) TP_TRY(tp_batch_create(r->backend, &w->loads[i].batch, err));
    return TP_OK;
}

static void stop_worker(void *state) {
    worker *w = state;
    for (load *l = w->loads; l < w->loads + w->n_loads; l++) {
        tp_batch_destroy(l->batch);
        for (slot *s = l->slots; s < l->slots + TP_MAX_BATCH_JOBS; s++) {
            for (int track = 0; track < TP_N_TRACKS; track++) tp_floats_free(&s->tracks[track]);
            tp_floats_free(&s->token_pitch);
            tp_floats_free(&s->token_energy);
            tp_ints_free(&s->tokens);
            tp_ints_free(&s->durations);
        }
    }
}

/* The time includes pinning and freeing memory, but not opening the device. */
static tp_status measure(run *r, tp_device_choice choice, double *times_real_time, tp_error *err) {
    tp_feature_spec spec = {
        {GRID, TP_WINDOW_HANN, N_MELS, 0, 8000, 1e-9F}, {GRID, 65.40639132514966, 2093.004522404789}, r->features};
    tp_task task = {"Timing", r->n_items, r, sizeof(worker), start_worker, take_clip, flush, stop_worker};
    tp_device *device;
    TP_TRY(tp_device_open(choice, &device, err));
    tp_status status = tp_backend_open(device, &spec, tp_simd_best(), &r->backend, err);
    double start_s = tp_clock_s();
    if (status == TP_OK) status = tp_pool_run(&(tp_pool){.n_threads = tp_usable_cpus()}, &task, err);
    *times_real_time = r->audio_s / (tp_clock_s() - start_s);
    tp_backend_close(r->backend);
    tp_device_close(device);
    return status;
}

static tp_status compare(run *r, const char *name, unsigned features, tp_error *err) {
    double cpu, gpu;
    r->features = features;
    TP_TRY(measure(r, TP_DEVICE_CPU, &cpu, err));
    TP_TRY(measure(r, TP_DEVICE_CUDA, &gpu, err));
    printf("%-32s %.0fx real time; %d CPU threads alone %.0fx; ratio %.2f\n", name, gpu, tp_usable_cpus(), cpu,
           gpu / cpu);
    return TP_OK;
}

static tp_status bench(run *r, char **paths, double hours, tp_error *err) {
    for (size_t i = 0; i < r->n_clips; i++) {
        tp_audio_info info;
        TP_TRY(tp_audio_read(paths[i], NULL, &r->clips[i], &info, err));
        if (info.rate_hz != GRID.rate_hz || info.n_samples < tp_grid_min_samples(&GRID))
            return tp_fail(err, TP_ERR_DATA, "unfit", "%s: it is too short or not at 22,050 Hz; leave it out",
                           paths[i]);
    }
    while (r->n_clips > 0 && r->audio_s < 3600 * hours)
        r->audio_s += tp_grid_samples_to_seconds(&GRID, (int64_t)r->clips[r->n_items++ % r->n_clips].count);
    TP_TRY(compare(r, "mel, energy, pitch and prior",
                   TP_BIT(TP_KIND_LOG_MEL) | TP_BIT(TP_KIND_ENERGY) | TP_BIT(TP_KIND_PITCH) | TP_BIT(TP_KIND_PRIOR),
                   err));
    return compare(r, "mel alone", TP_BIT(TP_KIND_LOG_MEL), err);
}

int main(int argc, char **argv) {
    double hours = argc > 2 ? strtod(argv[1], NULL) : 0;
    if (!(hours > 0 && hours <= 1e5)) {
        fprintf(stderr, "usage: %s HOURS FILE...\n", argv[0]);
        return TP_ERR_USAGE;
    }
    tp_error err;
    run r = {calloc((size_t)argc - 2, sizeof *r.clips), (size_t)argc - 2};
    tp_status status = r.clips ? bench(&r, argv + 2, hours, &err) : tp_fail_memory(&err);
    if (status != TP_OK) fprintf(stderr, "%s\n", err.message);
    for (size_t i = 0; r.clips && i < r.n_clips; i++) tp_floats_free(&r.clips[i]);
    free(r.clips);
    return (int)status;
}
