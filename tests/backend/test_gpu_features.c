/* The GPU's features against NeMo's and librosa's stored numbers and against the CPU's. With no argument the GPU is
 * the emulator; `cuda` takes a real one, and `cuda short` leaves out the long clips, for compute-sanitizer. */
#include "audio/audio.h"
#include "clips.h"
#include "compute/recipe.h"
#include "verify/absent_gpu.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_SKIPPED = 77 };

static tp_device *gpu, *cpu;

static void compare(const char *name, const tp_feature_spec *spec, const clip *clips, size_t count) {
    const clip *found = run_clips(gpu, spec, clips, count);
    assert_string_equal(tp_device_features(gpu), tp_device_kind(gpu)); /* no stage was left to the CPU */
    expect_parity(name, found, run_clips(cpu, spec, clips, count), count);
}

static void *take(const char **bytes, int64_t count, size_t item_bytes) {
    void *items = memcpy(block(count, item_bytes), *bytes, (size_t)count * item_bytes);
    *bytes += (size_t)count * item_bytes;
    return items;
}

/* tests/vectors/make_vectors.py describes the file. A bundle names its copy of the folder in TTSPREP_VECTORS. */
static clip read_vector(const char *name, tp_feature_spec *spec) {
    const char *folder = getenv("TTSPREP_VECTORS");
    const char *bytes =
        test_read(test_format("%s/%s.bin", folder ? folder : test_source_path("tests/vectors"), name), NULL);
    const int32_t *sizes = take(&bytes, 8, sizeof *sizes);
    const double *hz = take(&bytes, 4, sizeof *hz);
    tp_grid grid = {sizes[0], sizes[1], sizes[2], sizes[3]};
    *spec = (tp_feature_spec){{grid, (tp_window)sizes[4], sizes[5], hz[0], hz[1], 1e-9F},
                              {grid, hz[2], hz[3]},
                              ALL_FEATURES & ~(TP_BIT(TP_KIND_PRIOR) | TP_BIT(TP_KIND_VOICED_MASK))};
    const int16_t *pcm = take(&bytes, sizes[6], sizeof *pcm);
    float *samples = block(sizes[6], sizeof *samples);
    for (int32_t i = 0; i < sizes[6]; i++) samples[i] = (float)pcm[i] / 32768;
    clip c = {samples, sizes[6], 5};
    const int tracks[] = {TP_KIND_LOG_MEL, TP_KIND_ENERGY, TP_KIND_PITCH, TP_KIND_P_VOICED};
    for (size_t i = 0; i < TP_COUNT(tracks); i++) {
        int64_t count = (int64_t)sizes[7] * (tracks[i] == TP_KIND_LOG_MEL ? sizes[5] : 1);
        c.tracks[tracks[i]] = (tp_floats){take(&bytes, count, sizeof(float)), (size_t)count};
    }
    return c;
}

static void test_numbers_of_nemo_and_librosa(void **state) {
    (void)state;
    const char *names[] = {"22050_default", "16000_narrow",   "24000_odd",
                           "44100_fftw",    "48000_blackman", "96000_upsampled"};
    for (size_t i = 0; i < TP_COUNT(names); i++) {
        tp_feature_spec spec;
        clip expected = read_vector(names[i], &spec);
        expect_parity(names[i], run_clips(gpu, &spec, &expected, 1), &expected, 1);
    }
}

static void test_recorded_speech(void **state) {
    (void)state;
    enum { N_CLIPS = 4 };
    clip clips[N_CLIPS];
    for (int i = 0; i < N_CLIPS; i++) {
        tp_error err;
        tp_floats audio = {0};
        tp_audio_info info;
        assert_ok(tp_audio_read(test_data_path(test_format("ljspeech/audio/LJ001-%04d.flac", 2 * i + 2)), NULL, &audio,
                                &info, &err));
        clips[i] = (clip){test_keep(audio.data), (int64_t)audio.count, (int64_t)audio.count / 1400};
    }
    tp_feature_spec spec = spec_for(22050, 1024, 1024, 256);
    spec.mel.high_hz = 8000;
    compare("LJSpeech", &spec, clips, N_CLIPS);
}

/* Presets; then sizes with factors of 3, 5, 7 and 29, an odd size, a prime, and a window shorter than the FFT. */
static void test_sizes(void **state) {
    (void)state;
    static const tp_grid grids[] = {
        {16000, 1024, 1024, 256}, {44100, 2048, 2048, 512}, {96000, 4096, 4096, 1024},
        {24000, 1200, 1200, 300}, {16000, 800, 800, 200},   {22050, 1102, 1102, 275},
        {22050, 945, 945, 220},   {16000, 521, 521, 160},   {22050, 1536, 601, 441},
    };
    for (const tp_grid *g = grids; g < grids + TP_COUNT(grids); g++) {
        tp_feature_spec spec = spec_for(g->rate_hz, g->n_fft, g->win_samples, g->hop_samples);
        clip c = babble_clip(&spec, 24, 9);
        compare(test_format("n_fft %d", g->n_fft), &spec, &c, 1);
    }
}

static void test_tiny_sizes(void **state) {
    (void)state;
    for (int n_fft = 4; n_fft <= 36; n_fft++) {
        tp_feature_spec spec = spec_for(8000, n_fft, n_fft, 7);
        spec.mel.n_mels = 1;
        spec.mel.window = TP_WINDOW_HAMMING;
        spec.pyin.fmin_hz = 8000 / (n_fft - 1.25);
        spec.pyin.fmax_hz = 4000;
        clip c = {noise(&(uint64_t){(uint64_t)n_fft}, 50, 0.5), 50, 2};
        compare(test_format("n_fft %d", n_fft), &spec, &c, 1);
    }
}

/* With so wide a range a thread has several turns of bins, and noise leaves it several turns of troughs. */
static void test_more_bins_and_troughs_than_threads(void **state) {
    (void)state;
    tp_feature_spec spec = spec_for(16000, 2048, 2048, 32);
    spec.features = TP_PITCH_KINDS;
    spec.pyin = (tp_pyin_spec){spec.mel.grid, 16, 8000};
    clip clips[] = {{glide(16000, 1500, 6000, 6000, 0.5), 1500, 3}, {glide(16000, 1500, 900, 1100, 0.5), 1500, 3}};
    compare("wide range", &spec, clips, TP_COUNT(clips));
}

static void test_definitions(void **state) {
    (void)state;
    static const tp_recipe recipes[] = {
        {.log_offset = 1, .has_unit_height_bank = true, .energy_is_mel_norm = true},
        {.log_offset = 1, .has_unit_height_bank = true, .energy_is_mel_norm = true, .peak_level = 0.95F},
        {.log_floor = 1e-5F},
        {.log_floor = 1e-5F, .energy_is_mel_norm = true},
        {.power_epsilon = 1e-6F, .log_offset = 1e-3F, .log_floor = 2e-3F, .peak_level = 0.5F},
    };
    for (int variant = 0; variant < (int)TP_COUNT(recipes); variant++) {
        tp_feature_spec spec = spec_for(22050, 1024, 1024, 256);
        spec.features = TP_MEL_KINDS;
        spec.peak_level = recipes[variant].peak_level;
        tp_recipe_apply(&recipes[variant], &spec.mel);
        clip clips[] = {babble_clip(&spec, 70, 9), babble_clip(&spec, 9, 2)};
        clips[1].features = TP_BIT(TP_KIND_ENERGY);
        compare(test_format("variant %d", variant), &spec, clips, TP_COUNT(clips));
    }
}

static void test_priors(void **state) {
    (void)state;
    static const int shapes[][2] = {{1, 1},   {2, 1},   {2, 2},    {31, 31},  {33, 32},   {74, 14},
                                    {64, 63}, {65, 64}, {124, 65}, {127, 24}, {129, 129}, {900, 257}};
    tp_feature_spec spec = spec_for(8000, 2, 2, 4);
    spec.features = TP_BIT(TP_KIND_PRIOR);
    clip clips[TP_COUNT(shapes)];
    for (size_t i = 0; i < TP_COUNT(shapes); i++) clips[i] = (clip){NULL, 4 * shapes[i][0] - 1, shapes[i][1]};
    for (spec.prior = TP_PRIOR_EXACT; spec.prior <= TP_PRIOR_INTERPOLATED; spec.prior++)
        compare(test_format("prior %d", spec.prior), &spec, clips, TP_COUNT(clips));
}

/* A hop of most of a window allows a clip of one frame. */
static tp_feature_spec small_spec(void) {
    tp_feature_spec spec = spec_for(8000, 128, 128, 100);
    spec.mel.n_mels = 12;
    spec.pyin = (tp_pyin_spec){spec.mel.grid, 130, 400};
    return spec;
}

static void test_lengths_around_warps_and_blocks(void **state) {
    (void)state;
    static const int lengths[] = {1, 2, 3, 31, 32, 33, 63, 64, 65, 127, 128, 129, 255, 256, 257};
    tp_feature_spec spec = small_spec();
    clip clips[TP_COUNT(lengths)];
    for (size_t i = 0; i < TP_COUNT(lengths); i++) clips[i] = babble_clip(&spec, lengths[i], i % 2 ? 1 : lengths[i]);
    compare("lengths", &spec, clips, TP_COUNT(clips));
    compare("one frame alone", &spec, clips, 1);
    compare("nothing", &spec, clips, 0);
}

static void test_silence_and_leaps(void **state) {
    (void)state;
    enum { COUNT = 9000 };
    tp_feature_spec spec = spec_for(22050, 1024, 1024, 256);
    float *leaps = glide(22050, COUNT, 110, 110, 0.9);
    memcpy(leaps + COUNT / 2, glide(22050, COUNT / 2, 1575, 1575, 0.9), COUNT / 2 * sizeof *leaps);
    clip clips[] = {
        {noise(&(uint64_t){1}, 600, 0), 600, 1}, {noise(&(uint64_t){2}, 2000, 1e-16), 2000, 1}, {leaps, COUNT, 4}};
    spec.features = TP_BIT(TP_KIND_PITCH) | TP_BIT(TP_KIND_ENERGY);
    compare("silence and leaps", &spec, clips, TP_COUNT(clips));
}

/* More clips than a batch holds, each wanting its own features, give the bits that each gives alone. */
/* A clip of 16-bit samples is sent as integers. One sample that is too small to count sends its twin as floats, and so
 * must one at full scale or between two steps, in the middle or at the end. */
static void test_both_forms_of_samples(void **state) {
    (void)state;
    tp_feature_spec spec = spec_for(8000, 256, 256, 100);
    static const float odd_ones[] = {0, 1e-30F, 1, 3, 0.3F};
    clip clips[2 * TP_COUNT(odd_ones)], source = babble_clip(&spec, 12, 3);
    for (size_t c = 0; c < TP_COUNT(clips); c++) {
        float *samples = block(source.n_samples, sizeof *samples);
        for (int64_t i = 0; i < source.n_samples; i++) samples[i] = rintf(source.samples[i] * 8192) / 32768;
        samples[100] = -1;
        samples[101] = 32767.0F / 32768;
        samples[c % 2 ? source.n_samples - 1 : 605] = odd_ones[c / 2];
        clips[c] = (clip){samples, source.n_samples, source.n_tokens};
    }
    const clip *found = run_clips(gpu, &spec, clips, TP_COUNT(clips));
    expect_same_bits(found, found + 2, 2);
    expect_parity("both forms", found, run_clips(cpu, &spec, clips, TP_COUNT(clips)), TP_COUNT(clips));
}

static void test_company_changes_nothing(void **state) {
    (void)state;
    enum { COUNT = 70 };
    tp_error err;
    tp_backend *backend;
    tp_feature_spec spec = small_spec();
    clip clips[COUNT];
    for (int i = 0; i < COUNT; i++) {
        clips[i] = babble_clip(&spec, 3 + i * 7 % 11, 1 + i % 3);
        clips[i].features = (unsigned)i & ALL_FEATURES;
    }
    clip *together = make_jobs(&spec, clips, COUNT), *alone = make_jobs(&spec, clips, COUNT);
    assert_ok(tp_backend_open(gpu, &spec, tp_simd_best(), &backend, &err));
    assert_ok(run_jobs(backend, together, COUNT, &err));
    for (int i = 0; i < COUNT; i++) assert_ok(run_jobs(backend, &alone[i], 1, &err));
    tp_backend_close(backend);
    expect_same_bits(together, alone, COUNT);
    expect_parity("subsets", together, run_clips(cpu, &spec, clips, COUNT), COUNT);
}

/* Pitch that the caller made is kept, averaged and checked; so is a job that has nothing to make. */
static void test_supplied_tracks_and_faults(void **state) {
    (void)state;
    tp_error err;
    tp_backend *backend;
    tp_feature_spec spec = small_spec();
    clip source = babble_clip(&spec, 20, 2), *clips = make_jobs(&spec, (clip[]){source, source, source, source}, 4);
    for (int i = 0; i < 3; i++) {
        clips[i].job.to_make = i == 1 ? 0 : ALL_FEATURES & ~TP_BIT(TP_KIND_PITCH);
        for (int t = 0; t < 20; t++) clips[i].tracks[TP_KIND_PITCH].data[t] = t < 10 ? 100 : 300;
    }
    for (int track = 0; track < TP_N_TRACKS; track++) clips[1].job.item.tracks[track].present = track == TP_KIND_PITCH;
    clips[1].tracks[TP_KIND_PITCH].data[13] = NAN;
    float *samples =
        memcpy(block(source.n_samples, sizeof(float)), source.samples, (size_t)source.n_samples * sizeof(float));
    samples[700] = NAN; /* only frame 7 holds it */
    clips[3].samples = samples;
    assert_ok(tp_backend_open(gpu, &spec, tp_simd_best(), &backend, &err));
    assert_ok(run_jobs(backend, clips, 4, &err));
    tp_backend_close(backend);
    for (int i = 0; i < 3; i += 2) {
        assert_int_equal(clips[i].job.result.n_faults, 0);
        assert_true(clips[i].job.item.token_pitch[0] == 100 && clips[i].job.item.token_pitch[1] == 300);
    }
    assert_int_equal(clips[1].job.result.n_faults, 1);
    assert_int_equal(clips[1].job.result.faults[0].index, 13);
    assert_int_equal(clips[3].job.result.n_faults, 2);
    assert_int_equal(clips[3].job.result.faults[0].kind, TP_FAULT_NOT_FINITE);
    assert_int_equal(clips[3].job.result.faults[0].index, 7);
}

/* The emulator gets a coarse grid, to be done in seconds. */
static void test_ten_minute_clip_among_short_ones(void **state) {
    (void)state;
    bool is_real = strcmp(tp_device_kind(gpu), "cuda") == 0;
    tp_feature_spec spec = is_real ? spec_for(22050, 1024, 1024, 256) : spec_for(4000, 128, 128, 256);
    if (!is_real) {
        spec.mel.n_mels = 12;
        spec.pyin.fmax_hz = 400;
    }
    const tp_grid *grid = &spec.mel.grid;
    clip clips[] = {babble_clip(&spec, 5, 2), babble_clip(&spec, 600 * grid->rate_hz / grid->hop_samples, 70),
                    babble_clip(&spec, 40, 9)};
    compare("ten minutes", &spec, clips, TP_COUNT(clips));
}

/* n_fft - hop is even or odd, and the pitch has a window of the same length, a longer one or a shorter one. */
static void test_half_overlap_padding(void **state) {
    (void)state;
    static const int sizes[][3] = {{1024, 256, 1024}, {1024, 275, 1501}, {945, 220, 800}};
    for (size_t i = 0; i < TP_COUNT(sizes); i++) {
        int hop = sizes[i][1];
        tp_feature_spec spec = spec_for(22050, sizes[i][0], sizes[i][0], hop);
        tp_recipe_apply(&(tp_recipe){TP_PADDING_HALF_OVERLAP, true, .power_epsilon = 1e-9F, .log_floor = 1e-5F},
                        &spec.mel);
        spec.pyin.grid = tp_grid_with_window(spec.mel.grid, sizes[i][2]);
        const int lengths[] = {(int)tp_grid_min_samples(&spec.mel.grid), 7 * hop - 1, 7 * hop, 20 * hop + 1};
        clip clips[TP_COUNT(lengths)];
        for (size_t j = 0; j < TP_COUNT(lengths); j++)
            clips[j] = (clip){babble(j + 1, 22050, lengths[j]), lengths[j], 1};
        compare(test_format("hop %d", hop), &spec, clips, TP_COUNT(clips));
    }
}

static int run_groups(bool is_short) {
    const struct CMUnitTest short_tests[] = {
        cmocka_unit_test(test_numbers_of_nemo_and_librosa),
        cmocka_unit_test(test_sizes),
        cmocka_unit_test(test_tiny_sizes),
        cmocka_unit_test(test_more_bins_and_troughs_than_threads),
        cmocka_unit_test(test_definitions),
        cmocka_unit_test(test_half_overlap_padding),
        cmocka_unit_test(test_priors),
        cmocka_unit_test(test_lengths_around_warps_and_blocks),
        cmocka_unit_test(test_silence_and_leaps),
        cmocka_unit_test(test_both_forms_of_samples),
        cmocka_unit_test(test_company_changes_nothing),
        cmocka_unit_test(test_supplied_tracks_and_faults),
    };
    const struct CMUnitTest long_tests[] = {
        cmocka_unit_test(test_recorded_speech),
        cmocka_unit_test(test_ten_minute_clip_among_short_ones),
    };
    int n_failed = cmocka_run_group_tests(short_tests, NULL, free_blocks);
    return n_failed + (is_short ? 0 : cmocka_run_group_tests(long_tests, NULL, free_blocks));
}

int main(int argc, char **argv) {
    const char *kind = argc > 1 ? argv[1] : "cuda-emulated";
    if (argc == 1) setenv("TTSPREP_CUDA_MODULE", EMULATED_MODULE, 1);
    tp_error err;
    if (tp_device_open(TP_DEVICE_CUDA, &gpu, &err) != TP_OK || tp_device_open(TP_DEVICE_CPU, &cpu, &err) != TP_OK) {
        bool skipped = strcmp(kind, "cuda") == 0 && gpu_may_be_skipped(&err);
        printf("%s on %s: %s\n", skipped ? "SKIPPED" : "FAILED", kind, err.message);
        return skipped ? EXIT_SKIPPED : EXIT_FAILURE;
    }
    printf("Device: %s %s\n", tp_device_kind(gpu), tp_device_detail(gpu));
    bool right_device = strcmp(tp_device_kind(gpu), kind) == 0;
    if (!right_device) printf("FAILED: that is not %s; check TTSPREP_CUDA_MODULE\n", kind);
    bool passed = right_device && run_groups(argc > 2) == 0;
    tp_device_close(gpu);
    tp_device_close(cpu);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
