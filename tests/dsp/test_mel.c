#include "features_support.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const tp_mel_spec DEFAULT = {{22050, 1024, 1024, 256}, TP_WINDOW_HANN, 80, 0, 8000, 1e-9F};

static double window_at(const tp_mel_spec *spec, int index) {
    int i = index - (spec->grid.n_fft - spec->grid.win_samples) / 2;
    if (i < 0 || i >= spec->grid.win_samples) return 0;
    if (spec->window == TP_WINDOW_PERIODIC_HANN) return 0.5 - 0.5 * cos(2 * M_PI * i / spec->grid.win_samples);
    double x = (double)i / (spec->grid.win_samples - 1), c = cos(2 * M_PI * x);
    const double values[] = {0.5 - 0.5 * c, 0.54 - 0.46 * c, 0.42 - 0.5 * c + 0.08 * cos(4 * M_PI * x),
                             1 - fabs(2 * x - 1), 1};
    return values[spec->window];
}

static double edge_hz(const tp_mel_spec *spec, int edge) {
    double ends[] = {spec->low_hz, spec->high_hz};
    for (int i = 0; i < 2; i++) ends[i] = ends[i] < 1000 ? 3 * ends[i] / 200 : 15 + 27 * log(ends[i] / 1000) / log(6.4);
    double mel = ends[0] + (ends[1] - ends[0]) * edge / (spec->n_mels + 1);
    return mel < 15 ? 200 * mel / 3 : 1000 * pow(6.4, (mel - 15) / 27);
}

static int pad_samples(const tp_grid *grid) {
    return grid->padding == TP_PADDING_HALF_OVERLAP ? (grid->n_fft - grid->hop_samples) / 2 : grid->n_fft / 2;
}

static double *direct_magnitudes(const tp_mel_spec *spec, const float *samples, int n_samples, int t) {
    int n = spec->grid.n_fft;
    double *frame = block(n, sizeof *frame), *magnitudes = block(n / 2 + 1, sizeof *magnitudes);
    for (int i = 0; i < n; i++) {
        int at = abs(t * spec->grid.hop_samples - pad_samples(&spec->grid) + i);
        frame[i] = samples[at < n_samples ? at : 2 * (n_samples - 1) - at] * window_at(spec, i);
    }
    for (int k = 0; k <= n / 2; k++) {
        double re = 0, im = 0;
        for (int i = 0; i < n; i++) {
            re += frame[i] * cos(2 * M_PI * i * k / n);
            im += frame[i] * sin(2 * M_PI * i * k / n);
        }
        magnitudes[k] = sqrt(re * re + im * im + spec->power_epsilon);
    }
    return magnitudes;
}

static void check_frame(const tp_mel_spec *spec, const mel_result *result, int t, const double *magnitudes) {
    int n = spec->grid.n_fft;
    double power = 0, mel_power = 0;
    for (int k = 0; k <= n / 2; k++) power += magnitudes[k] * magnitudes[k];
    for (int m = 0; m < spec->n_mels; m++) {
        double low = edge_hz(spec, m), peak = edge_hz(spec, m + 1), high = edge_hz(spec, m + 2), sum = 0;
        for (int k = 0; k <= n / 2; k++) {
            double hz = (double)k * spec->grid.rate_hz / n;
            sum += fmax(0, fmin((hz - low) / (peak - low), (high - hz) / (high - peak))) * magnitudes[k];
        }
        if (!spec->has_unit_height_bank) sum *= 2 / (high - low);
        double found = result->log_mel[m * result->n_frames + t],
               expected = log(fmax(spec->log_floor, spec->log_offset + sum));
        mel_power += expected * expected;
        check(fabs(found - expected) <= 1e-4, "n_fft %d, frame %d, mel %d: %g, not %g", n, t, m, found, expected);
    }
    double energy = sqrt(spec->energy_is_mel_norm ? mel_power : power);
    check(fabs(result->energy[t] / energy - 1) <= 1e-5, "n_fft %d, energy of frame %d", n, t);
}

static void check_clip(const tp_mel_spec *spec, const float *samples, int n_samples) {
    const tp_grid *grid = &spec->grid;
    int n_frames = 1 + (n_samples + 2 * pad_samples(grid) - grid->n_fft) / grid->hop_samples;
    FOR_EACH_LEVEL(simd) {
        mel_result result = run_mel(spec, simd, samples, n_samples);
        assert_int_equal(result.n_frames, n_frames);
        for (int t = 0; t < n_frames; t++)
            check_frame(spec, &result, t, direct_magnitudes(spec, samples, n_samples, t));
    }
}

static void matches_the_formulas(void **state) {
    (void)state;
    const struct {
        tp_mel_spec spec;
        int n_samples;
    } cases[] = {
        {{{22050, 1024, 1024, 256}, TP_WINDOW_HANN, 80, 0, 8000}, 513}, /* the shortest */
        {{{16000, 384, 301, 100}, TP_WINDOW_HAMMING, 20, 55, 8000}, 1700},
        {{{16000, 400, 400, 160}, TP_WINDOW_BLACKMAN, 23, 1200, 7600}, 1600},
        {{{8000, 251, 200, 50}, TP_WINDOW_BARTLETT, 10, 0, 4000}, 500}, /* a prime size, and a whole number of hops */
        {{{8000, 251, 251, 125}, TP_WINDOW_HANN, 10, 0, 4000}, 126},
        {{{8000, 64, 33, 150}, TP_WINDOW_NONE, 4, 0, 900}, 1501}, /* gaps between frames */
        {{{8000, 16, 16, 1}, TP_WINDOW_HAMMING, 1, 0, 4000}, 30},
    };
    uint64_t seed = 2;
    for (size_t i = 0; i < TP_COUNT(cases); i++) {
        tp_mel_spec spec = cases[i].spec;
        spec.power_epsilon = 1e-9F;
        check_clip(&spec, noise(&seed, cases[i].n_samples, 0.5), cases[i].n_samples);
    }
}

/* n_fft - hop is even, odd, odd with an odd n_fft, 1 and 0. The lengths are the shortest and those about whole hops. */
static void half_overlap_padding_matches_the_formulas(void **state) {
    (void)state;
    const int sizes[][3] = {{128, 128, 32}, {128, 100, 37}, {101, 101, 24}, {64, 64, 63}, {64, 64, 64}};
    uint64_t seed = 5;
    for (size_t i = 0; i < TP_COUNT(sizes); i++) {
        tp_grid grid = {8000, sizes[i][0], sizes[i][1], sizes[i][2], TP_PADDING_HALF_OVERLAP};
        tp_mel_spec spec = {grid, TP_WINDOW_PERIODIC_HANN, 8, 0, 4000, .power_epsilon = 1e-9F, .log_floor = 1e-5F};
        int hop = grid.hop_samples;
        const int lengths[] = {(int)tp_grid_min_samples(&grid), 3 * hop - 1, 3 * hop, 3 * hop + 1, 18 * hop + 5};
        for (size_t j = 0; j < TP_COUNT(lengths); j++) check_clip(&spec, noise(&seed, lengths[j], 0.5), lengths[j]);
    }
}

/* The clip fades from 0.5 to 1e-8, so that each epsilon, offset and floor comes to decide the result. */
static void any_recipe_matches_the_formulas(void **state) {
    (void)state;
    enum { N = 2400 };
    const float recipes[][3] = {{0, 0, 0},         {1e-6F, 0, 1e-5F}, {0, 0, 1e-5F},
                                {1e-9F, 0, 3e-3F}, {0, 1, 0},         {1e-12F, 1e-4F, 5e-4F}};
    float *samples = noise(&(uint64_t){6}, N, 0.5);
    for (int i = 0; i < N; i++) samples[i] *= powf(2e-8F, (float)i / N);
    for (size_t i = 0; i < TP_COUNT(recipes); i++)
        for (int variant = 0; variant < 4; variant++) {
            tp_mel_spec spec = {{8000, 64, 64, 60},
                                TP_WINDOW_HANN,
                                6,
                                0,
                                4000,
                                recipes[i][0],
                                recipes[i][1],
                                recipes[i][2],
                                .has_unit_height_bank = variant % 2,
                                .energy_is_mel_norm = variant / 2};
            /* ln(1 + x) has no relative precision for a tiny x, so the norm of it is checked on the loud part. */
            check_clip(&spec, samples, spec.log_offset == 1 && spec.energy_is_mel_norm ? N / 16 : N);
        }
}

static void silence_and_tiny_samples_give_the_floor(void **state) {
    (void)state;
    const double amplitudes[] = {0, 1e-12, 1e-20, 1e-42};
    double floors[513];
    for (size_t k = 0; k < TP_COUNT(floors); k++) floors[k] = sqrt(1e-9);
    uint64_t seed = 3;
    FOR_EACH_LEVEL(simd) {
        for (size_t i = 0; i < TP_COUNT(amplitudes); i++) {
            mel_result result = run_mel(&DEFAULT, simd, noise(&seed, 2000, amplitudes[i]), 2000);
            for (int t = 0; t < result.n_frames; t++) check_frame(&DEFAULT, &result, t, floors);
        }
    }
}

/* The verifier must be able to see it. */
static void overflow_is_not_disguised(void **state) {
    (void)state;
    uint64_t seed = 4;
    FOR_EACH_LEVEL(simd) {
        mel_result result = run_mel(&DEFAULT, simd, noise(&seed, 600, 1e30), 600);
        assert_false(isfinite(result.energy[0]) || isfinite(result.log_mel[0]));
    }
}

static void check_independence(const tp_mel_spec *spec, tp_simd simd) {
    enum { N = 5000 };
    tp_error err;
    tp_mel_plan *plan;
    tp_mel_work *work;
    uint64_t seed = 5;
    const float *samples = babble(5, spec->grid.rate_hz, N);
    float *moved = (float *)block(N + 1, sizeof *moved) + 1;
    memcpy(moved, samples, N * sizeof *moved);
    mel_result fresh = run_mel(spec, simd, samples, N), again = run_mel(spec, simd, noise(&seed, N, 1), N);
    assert_ok(tp_mel_plan_create(spec, simd, &plan, &err));
    assert_ok(tp_mel_work_create(plan, &work, &err));
    tp_mel_compute(work, noise(&seed, 2 * N, 1e30), 2 * N, NULL, NULL);
    tp_mel_compute(work, moved, N, again.log_mel, NULL);
    tp_mel_compute(work, moved, N, NULL, again.energy);
    tp_mel_work_destroy(work);
    tp_mel_plan_destroy(plan);
    assert_memory_equal(fresh.log_mel, again.log_mel, (size_t)fresh.n_frames * (size_t)spec->n_mels * sizeof(float));
    assert_memory_equal(fresh.energy, again.energy, (size_t)fresh.n_frames * sizeof(float));
}

static void ignores_history_and_alignment(void **state) {
    (void)state;
    FOR_EACH_LEVEL(simd) {
        check_independence(&DEFAULT, simd);
        check_independence(&(tp_mel_spec){{22050, 1100, 1000, 275}, TP_WINDOW_HANN, 80, 0, 8000, 1e-9F}, simd);
        check_independence(&(tp_mel_spec){DEFAULT.grid, TP_WINDOW_HANN, 80, 0, 8000, .log_offset = 1,
                                          .has_unit_height_bank = true, .energy_is_mel_norm = true},
                           simd);
    }
}

static void expect_refusal(tp_mel_spec spec, const char *code, const char *message_part, int n_fixes) {
    tp_error err, next;
    tp_mel_plan *plan;
    assert_fails(tp_mel_plan_create(&spec, TP_SIMD_PORTABLE, &plan, &err), TP_ERR_USAGE, code, message_part);
    assert_null(plan);
    tp_mel_plan_destroy(plan);
    for (int i = 0; i < n_fixes; i++) {
        const char *fix = offered_fix(err.message, i);
        check(fix, "too few fixes in: %s", err.message);
        tp_mel_spec fixed = spec;
        fixed.grid.n_fft = (int)offered_value(fix, "n_fft", spec.grid.n_fft);
        fixed.n_mels = (int)offered_value(fix, "n_mels", spec.n_mels);
        fixed.low_hz = offered_value(fix, "lowfreq", spec.low_hz);
        fixed.high_hz = offered_value(fix, "highfreq", spec.high_hz);
        check(tp_mel_check(&fixed, &next) == TP_OK, "%s -> %s", err.message, next.message);
    }
}

static void refuses_with_values_that_work(void **state) {
    (void)state;
    const tp_window hann = TP_WINDOW_HANN;
    const tp_grid grid = DEFAULT.grid, grid96 = {96000, 1024, 1024, 256};
    expect_refusal((tp_mel_spec){grid96, hann, 80, 0, 8000}, "empty_mel_filters", "7 of the 80", 2);
    expect_refusal((tp_mel_spec){grid, hann, 4096, 0, 100}, "empty_mel_filters", "use n_mels=", 1);
    expect_refusal((tp_mel_spec){grid, hann, 2, 1, 20}, "empty_mel_filters", "use n_fft=", 1);
    expect_refusal((tp_mel_spec){grid, hann, 80, 1, 1.001}, "empty_mel_filters", "further apart", 0);
    expect_refusal((tp_mel_spec){grid, hann, 80, 0, 12000}, "mel_range", "use highfreq=11025", 1);
    expect_refusal((tp_mel_spec){grid, hann, 80, 11500, 12000}, "mel_range", "highfreq", 1);
    expect_refusal((tp_mel_spec){grid, hann, 80, -1, NAN}, "mel_range", "highfreq", 1);
    expect_refusal((tp_mel_spec){grid, hann, 80, 8000, 8000}, "mel_range", "lowfreq is 8000", 1);
    expect_refusal((tp_mel_spec){grid, hann, 0, 0, 8000}, "mel_range", "n_mels is 0", 1);
    /* Repairing the range is not enough here. */
    expect_refusal((tp_mel_spec){grid96, hann, 80, 9000, 8000}, "mel_range", "lowfreq is 9000", 1);
    expect_refusal((tp_mel_spec){{22050, 256, 256, 64}, hann, 128, 0, 12000}, "mel_range", "highfreq", 1);
    expect_refusal((tp_mel_spec){{22050, 512, 1024, 256}, hann, 80, 0, 8000}, "bad_grid", "win_length", 0);
    expect_refusal((tp_mel_spec){{22050, 1024, 1024, 0}, hann, 80, 0, 8000}, "bad_grid", "hop_length", 0);
    expect_refusal((tp_mel_spec){{22050, 1 << 30, 1024, 256}, hann, 80, 0, 8000}, "bad_grid", "n_fft", 0);
    expect_refusal((tp_mel_spec){{0, 1024, 1024, 256}, hann, 80, 0, 8000}, "bad_grid", "sample_rate", 0);
    expect_refusal((tp_mel_spec){{22050, 1024, 1024, 1025, TP_PADDING_HALF_OVERLAP}, hann, 80, 0, 8000}, "bad_grid",
                   "hop_length is 1025", 0);
    tp_mel_work_destroy(NULL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(matches_the_formulas),
        cmocka_unit_test(silence_and_tiny_samples_give_the_floor),
        cmocka_unit_test(overflow_is_not_disguised),
        cmocka_unit_test(ignores_history_and_alignment),
        cmocka_unit_test(refuses_with_values_that_work),
        cmocka_unit_test(half_overlap_padding_matches_the_formulas),
        cmocka_unit_test(any_recipe_matches_the_formulas),
    };
    return cmocka_run_group_tests(tests, announce_levels, free_blocks);
}
