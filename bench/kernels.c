/* Times both pitch trackers, and log-mel with energy, at the default settings on one core.
 * Usage: ttsprep_bench_kernels FILE...   Each file holds raw float32 samples at 22,050 Hz.
 * Prints one JSON object; the times are CPU seconds for one pass over the files after a warm-up pass. */
#include "base/file.h"
#include "dsp/mel.h"
#include "dsp/pyin.h"
#include "dsp/speech_pitch.h"

#include <inttypes.h>
#include <stdio.h>
#include <time.h>

static const tp_grid GRID = {.rate_hz = 22050, .n_fft = 1024, .win_samples = 1024, .hop_samples = 256};
enum { N_MELS = 80, MAX_FILE_BYTES = 1 << 30 };

typedef struct {
    tp_mel_plan *mel_plan;
    tp_mel_work *mel;
    tp_pyin_plan *pyin_plan;
    tp_pyin_work *pyin;
    tp_speech_spec speech_spec;
    tp_speech_plan *speech_plan;
    tp_speech_work *speech;
    tp_buf file;
    tp_floats outputs;
} bench;

typedef struct {
    int64_t frames;
    double pyin_seconds, mel_seconds, survey_seconds, speech_seconds;
} totals;

static double cpu_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* The survey of the clip, and then the tracking within the range that it gives. */
static tp_status time_speech(bench *b, const float *samples, int64_t n_samples, totals *sum, tp_error *err) {
    int64_t n_frames = tp_grid_frames(&GRID, n_samples);
    float *out = b->outputs.data;
    tp_speech_histogram histogram = {0};
    double start = cpu_seconds();
    TP_TRY(tp_speech_survey(b->speech, samples, n_samples, &histogram, err));
    tp_speech_range range = tp_speech_find_range(&b->speech_spec, &histogram);
    double middle = cpu_seconds();
    TP_TRY(tp_speech_compute(b->speech, range, samples, n_samples, out, out + n_frames, out + 2 * n_frames, err));
    sum->speech_seconds += cpu_seconds() - middle;
    sum->survey_seconds += middle - start;
    return TP_OK;
}

static tp_status time_file(bench *b, const char *path, totals *sum, tp_error *err) {
    TP_TRY(tp_file_read(path, MAX_FILE_BYTES, &b->file, err));
    const float *samples = (const float *)b->file.data;
    int64_t n_samples = (int64_t)(b->file.size / sizeof *samples), n_frames = tp_grid_frames(&GRID, n_samples);
    if (n_samples < tp_grid_min_samples(&GRID) || b->file.size % sizeof *samples)
        return tp_fail(err, TP_ERR_DATA, "too_short",
                       "%s: has %zu bytes; give at least %" PRId64 " whole float32 samples", path, b->file.size,
                       tp_grid_min_samples(&GRID));
    TP_TRY(tp_floats_resize(&b->outputs, (size_t)n_frames * (N_MELS + 1), err));
    float *out = b->outputs.data;

    double start = cpu_seconds();
    TP_TRY(tp_pyin_compute(b->pyin, samples, n_samples, out, out + n_frames, out + 2 * n_frames, err));
    double middle = cpu_seconds();
    tp_mel_compute(b->mel, samples, n_samples, out + n_frames, out);
    sum->mel_seconds += cpu_seconds() - middle;
    sum->pyin_seconds += middle - start;
    sum->frames += n_frames;
    return time_speech(b, samples, n_samples, sum, err);
}

static tp_status run(bench *b, char **paths, int n_paths, tp_error *err) {
    tp_simd simd = tp_simd_best();
    TP_TRY(tp_mel_plan_create(&(tp_mel_spec){GRID, TP_WINDOW_HANN, N_MELS, 0, 8000, 1e-9F}, simd, &b->mel_plan, err));
    TP_TRY(tp_mel_work_create(b->mel_plan, &b->mel, err));
    TP_TRY(tp_pyin_plan_create(&(tp_pyin_spec){GRID, 65.40639132514966, 2093.004522404789}, simd, &b->pyin_plan, err));
    TP_TRY(tp_pyin_work_create(b->pyin_plan, &b->pyin, err));
    b->speech_spec = (tp_speech_spec){.grid = GRID};
    TP_TRY(tp_speech_plan_create(&b->speech_spec, simd, &b->speech_plan, err));
    TP_TRY(tp_speech_work_create(b->speech_plan, &b->speech, err));
    totals warm_up = {0}, sum = {0};
    for (int i = 0; i < n_paths; i++) TP_TRY(time_file(b, paths[i], &warm_up, err));
    for (int i = 0; i < n_paths; i++) TP_TRY(time_file(b, paths[i], &sum, err));
    printf("{\"frames\": %" PRId64 ", \"pyin_seconds\": %.6f, \"mel_seconds\": %.6f, \"survey_seconds\": %.6f, "
           "\"speech_seconds\": %.6f, \"simd\": \"%s\"}\n",
           sum.frames, sum.pyin_seconds, sum.mel_seconds, sum.survey_seconds, sum.speech_seconds, tp_simd_name(simd));
    return TP_OK;
}

int main(int argc, char **argv) {
    if (argc < 2) {
        fprintf(stderr, "usage: %s FILE...  (raw float32 samples at 22,050 Hz)\n", argv[0]);
        return TP_ERR_USAGE;
    }
    bench b = {0};
    tp_error err;
    tp_status status = run(&b, argv + 1, argc - 1, &err);
    if (status != TP_OK) fprintf(stderr, "%s\n", err.message);
    tp_mel_work_destroy(b.mel);
    tp_mel_plan_destroy(b.mel_plan);
    tp_pyin_work_destroy(b.pyin);
    tp_pyin_plan_destroy(b.pyin_plan);
    tp_speech_work_destroy(b.speech);
    tp_speech_plan_destroy(b.speech_plan);
    tp_buf_free(&b.file);
    tp_floats_free(&b.outputs);
    return (int)status;
}
