#include "compute/gpu_trial.h"

#include "compute/invariant_cpu.h"

#include <math.h>
#include <string.h>

enum { N_CLIPS = 2, N_TOKENS = 7 };
static const int CLIP_HOPS[N_CLIPS] = {37, 12};

/* A value agrees within absolute + relative |expected|. The two sides round differently, so a frame that lies on the
 * edge of a pitch bin or a threshold may differ, and so may a band that happens to be almost empty. */
static const struct {
    const char *name;
    float absolute, relative, share_excused;
} BOUNDS[TP_N_TRACKS] = {
    [TP_KIND_LOG_MEL] = {"log-mel", 1e-3F, 0, 0.002F}, [TP_KIND_PITCH] = {"pitch", 0, 0, 0.09F},
    [TP_KIND_ENERGY] = {"energy", 1e-6F, 1e-4F, 0},    [TP_KIND_PRIOR] = {"prior", 1e-6F, 0, 0},
    [TP_KIND_VOICED_MASK] = {"voicing", 0, 0, 0.09F},  [TP_KIND_P_VOICED] = {"voiced probability", 1e-4F, 0, 0.09F},
};

typedef struct {
    tp_floats tracks[TP_N_TRACKS];
    int64_t durations[N_TOKENS];
    float means[2][N_TOKENS];
    tp_job job;
} answer;

typedef struct {
    const tp_feature_plan *plan;
    tp_kind_set features;
    tp_floats samples, scaled;
    tp_feature_work work;
    answer gpu[N_CLIPS], cpu[N_CLIPS];
} trial;

/* A rising buzz that stops for the last quarter, over noise that gives every band something to measure. The second
 * clip has 16-bit samples, which a GPU is sent in a form of their own. */
static tp_status make_clip(const tp_grid *grid, int clip, tp_floats *samples, tp_error *err) {
    int64_t count = (int64_t)CLIP_HOPS[clip] * grid->hop_samples + tp_grid_min_samples(grid);
    TP_TRY(tp_floats_resize(samples, (size_t)count, err));
    uint32_t random = 1 + (uint32_t)clip;
    double phase = 0;
    for (int64_t i = 0; i < count; i++) {
        random = random * 1664525 + 1013904223;
        phase += 2 * M_PI * (170 + 40 * clip + 30 * (double)i / (double)count) / grid->rate_hz;
        double buzz = 4 * i < 3 * count ? 0.3 * sin(phase) + 0.2 * sin(2 * phase) + 0.1 * sin(3 * phase) : 0;
        samples->data[i] = (float)(buzz + 0.04 * (random / 0x1p32 - 0.5));
        if (clip > 0) samples->data[i] = rintf(samples->data[i] * 0x1p15F) * 0x1p-15F;
    }
    return TP_OK;
}

static tp_status make_job(const trial *t, int64_t n_frames, answer *a, tp_error *err) {
    for (int i = 0; i < N_TOKENS; i++) a->durations[i] = n_frames * (i + 1) / N_TOKENS - n_frames * i / N_TOKENS;
    a->job = (tp_job){t->features, a->tracks,
                      .item = {.n_frames = n_frames,
                               .has_durations = true,
                               .durations = a->durations,
                               .n_durations = N_TOKENS,
                               .token_pitch = a->means[0],
                               .token_energy = a->means[1]}};
    for (int track = 0; track < TP_N_TRACKS; track++) {
        if (!(t->features >> track & 1)) continue;
        int64_t width = track == TP_KIND_LOG_MEL ? t->plan->spec.mel.n_mels : track == TP_KIND_PRIOR ? N_TOKENS : 1;
        TP_TRY(tp_floats_resize(&a->tracks[track], (size_t)(n_frames * width), err));
        a->job.item.tracks[track] = (tp_track){true, n_frames, width, a->tracks[track].data};
    }
    return TP_OK;
}

static tp_status run_clips(trial *t, const tp_gpu_features *gpu, tp_cuda_batch *batch, tp_error *err) {
    const tp_feature_spec *spec = &t->plan->spec;
    for (int clip = 0; clip < N_CLIPS; clip++) {
        TP_TRY(make_clip(&spec->mel.grid, clip, &t->samples, err));
        int64_t n_samples = (int64_t)t->samples.count, n_frames = tp_grid_frames(&spec->mel.grid, n_samples);
        TP_TRY(make_job(t, n_frames, &t->cpu[clip], err));
        TP_TRY(tp_job_compute(t->plan, &t->work, &t->cpu[clip].job, t->samples.data, n_samples, t->features, err));
        TP_TRY(make_job(t, n_frames, &t->gpu[clip], err));
        TP_TRY(tp_gpu_features_add(gpu, batch, spec, &t->gpu[clip].job, t->samples.data, n_samples, &t->scaled, err));
    }
    TP_TRY(gpu->calls->batch_start(batch, err));
    return gpu->calls->batch_finish(batch, NULL, err);
}

static bool track_agrees(const tp_floats *found, const tp_floats *expected, int track) {
    size_t n_off = 0;
    for (size_t i = 0; i < expected->count; i++) {
        float bound = BOUNDS[track].absolute + BOUNDS[track].relative * fabsf(expected->data[i]);
        n_off += !(fabsf(found->data[i] - expected->data[i]) <= bound);
    }
    return (float)n_off <= BOUNDS[track].share_excused * (float)expected->count;
}

/* The GPU must report no fault in its own tracks, and its token means must have the same bits as the CPU's. */
static bool checks_agree(const answer *a) {
    float means[2][N_TOKENS] = {{0}};
    tp_check_item item = a->job.item;
    item.token_pitch = means[0];
    item.token_energy = means[1];
    tp_check_result expected;
    tp_check_on_cpu(&item, &expected);
    return a->job.result.n_faults == 0 && expected.n_faults == 0 &&
           memcmp((const void *)means, (const void *)a->means, sizeof means) == 0;
}

static const char *first_disagreement(const trial *t) {
    for (int clip = 0; clip < N_CLIPS; clip++) {
        for (int track = 0; track < TP_N_TRACKS; track++)
            if (!track_agrees(&t->gpu[clip].tracks[track], &t->cpu[clip].tracks[track], track))
                return BOUNDS[track].name;
        if (!checks_agree(&t->gpu[clip])) return "findings or token means";
    }
    return NULL;
}

tp_status tp_gpu_trial(const tp_gpu_features *gpu, const tp_feature_plan *plan, tp_error *err) {
    trial t = {plan, plan->spec.features & gpu->features};
    tp_cuda_batch *batch = NULL;
    tp_status status = gpu->calls->batch_create(gpu->plan, &batch, err);
    if (status == TP_OK) status = run_clips(&t, gpu, batch, err);
    gpu->calls->batch_destroy(batch);
    const char *what = status == TP_OK ? first_disagreement(&t) : NULL;
    if (what)
        status = tp_fail(err, TP_ERR_SYSTEM, "no_device",
                         "the GPU disagrees with the CPU on the %s in the known-answer check; use --device cpu, and "
                         "report this with the settings, the GPU's model and the driver's version",
                         what);
    tp_floats_free(&t.samples);
    tp_floats_free(&t.scaled);
    tp_feature_work_free(&t.work);
    for (int clip = 0; clip < N_CLIPS; clip++)
        for (int track = 0; track < TP_N_TRACKS; track++) {
            tp_floats_free(&t.gpu[clip].tracks[track]);
            tp_floats_free(&t.cpu[clip].tracks[track]);
        }
    return status;
}
