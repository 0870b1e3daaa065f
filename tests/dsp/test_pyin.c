/* pYIN through its interface: known signals, degenerate ones, and refused settings. */
#include "features_support.h"

#include <math.h>
#include <string.h>

#define C2_HZ 65.40639132514966
#define C7_HZ 2093.004522404789

static const tp_pyin_spec DEFAULT = {{22050, 1024, 1024, 256}, C2_HZ, C7_HZ};

static void check_glide(const tp_pyin_spec *spec, tp_simd simd, int n, double from_hz, double to_hz, double amplitude) {
    pyin_result result = run_pyin(spec, simd, glide(spec->grid.rate_hz, n, from_hz, to_hz, amplitude), n);
    for (int64_t t = 3; t < result.n_frames - 3; t++) {
        double expected = from_hz * pow(to_hz / from_hz, (double)t * spec->grid.hop_samples / n);
        check(fabs(1200 * log2(result.f0_hz[t] / expected)) <= 20 && result.voiced_mask[t] == 1,
              "rate %d, frame %d: %g Hz, not %g", spec->grid.rate_hz, (int)t, result.f0_hz[t], expected);
    }
}

static void follows_a_glide_at_any_rate_and_level(void **state) {
    (void)state;
    FOR_EACH_LEVEL(simd) {
        check_glide(&(tp_pyin_spec){{16000, 1024, 800, 200}, C2_HZ, C7_HZ}, simd, 16000, 400, 250, 0.5);
        check_glide(&(tp_pyin_spec){{96000, 4096, 4096, 1024}, 65.4, 204}, simd, 48000, 150, 190, 0.5);
        const double amplitudes[] = {1, 32768, 1e-6, 1e-17};
        for (size_t i = 0; i < TP_COUNT(amplitudes); i++) check_glide(&DEFAULT, simd, 22050, 120, 240, amplitudes[i]);
    }
}

static void follows_a_glide_across_segments(void **state) {
    (void)state;
    check_glide(&DEFAULT, tp_simd_best(), 45 * 22050, 110, 440, 0.5);
}

static void expect_unvoiced(tp_simd simd, const float *samples, int n, double max_probability) {
    pyin_result result = run_pyin(&DEFAULT, simd, samples, n);
    for (int t = 0; t < result.n_frames; t++) {
        check(result.f0_hz[t] == 0 && result.voiced_mask[t] == 0, "frame %d: %g Hz", t, result.f0_hz[t]);
        check(result.p_voiced[t] >= 0 && result.p_voiced[t] <= max_probability, "frame %d: %g", t, result.p_voiced[t]);
    }
}

static void finds_no_voice_in_silence_dc_or_noise(void **state) {
    (void)state;
    enum { N = 8000 };
    uint64_t seed = 6;
    float *dc = block(N, sizeof *dc);
    for (int i = 0; i < N; i++) dc[i] = 0.25f;
    FOR_EACH_LEVEL(simd) {
        expect_unvoiced(simd, noise(&seed, N, 0), N, 0);
        expect_unvoiced(simd, glide(22050, N, 200, 200, 1e-40), N, 0);
        expect_unvoiced(simd, dc, N, 0.0101);
        /* The deepest trough's 0.01 outweighs an unvoiced state, so librosa too decodes some noise as voiced. */
        pyin_result hiss = run_pyin(&DEFAULT, simd, noise(&seed, N, 0.5), N);
        for (int t = 0; t < hiss.n_frames; t++) check(hiss.p_voiced[t] <= 0.0101, "frame %d: %g", t, hiss.p_voiced[t]);
    }
}

static void expect_sound_frames(const tp_pyin_spec *spec, tp_simd simd, const float *samples, int n) {
    pyin_result result = run_pyin(spec, simd, samples, n);
    for (int t = 0; t < result.n_frames; t++) {
        double hz = result.f0_hz[t], p = result.p_voiced[t];
        bool in_range = hz >= (float)spec->fmin_hz && hz <= (float)spec->fmax_hz;
        check(p >= 0 && p <= 1 && result.voiced_mask[t] == (float)in_range && (in_range || hz == 0),
              "%d samples, frame %d: %g Hz, p %g", n, t, hz, p);
    }
}

static void fills_every_frame_of_the_grid(void **state) {
    (void)state;
    const tp_pyin_spec specs[] = {
        {{22050, 1024, 1023, 256}, C2_HZ, C7_HZ},
        {{22050, 1025, 800, 256}, C2_HZ, C7_HZ},
        {{8000, 256, 130, 300}, C2_HZ, 4000},
        {{8000, 8, 5, 7}, 3000, 4000},
    };
    const int lengths[] = {0, 1, 255, 256, 257, 513, 2048, 2100};
    FOR_EACH_LEVEL(simd) {
        for (size_t s = 0; s < TP_COUNT(specs); s++)
            for (size_t i = 0; i < TP_COUNT(lengths); i++)
                expect_sound_frames(&specs[s], simd, babble(i, specs[s].grid.rate_hz, lengths[i]), lengths[i]);
    }
}

static void survives_huge_and_non_finite_samples(void **state) {
    (void)state;
    FOR_EACH_LEVEL(simd) {
        for (int exponent = 6; exponent <= 38; exponent++)
            expect_sound_frames(&DEFAULT, simd, glide(22050, 2000, 100, 300, pow(10, exponent)), 2000);
        float *samples = babble(7, 22050, 6000);
        samples[1000] = NAN;
        samples[4000] = INFINITY;
        expect_sound_frames(&DEFAULT, simd, samples, 6000);
    }
}

static void ignores_history_and_alignment(void **state) {
    (void)state;
    enum { N = 30000 };
    const float *samples = babble(8, 22050, N), *other = babble(9, 22050, 2 * N);
    float *moved = (float *)block(N + 1, sizeof *moved) + 1;
    memcpy(moved, samples, N * sizeof *moved);
    FOR_EACH_LEVEL(simd) {
        tp_error err;
        tp_pyin_plan *plan;
        tp_pyin_work *work;
        pyin_result fresh = run_pyin(&DEFAULT, simd, samples, N), again = run_pyin(&DEFAULT, simd, other, 2 * N);
        assert_ok(tp_pyin_plan_create(&DEFAULT, simd, &plan, &err));
        assert_ok(tp_pyin_work_create(plan, &work, &err));
        assert_ok(tp_pyin_compute(work, other, 2 * N, again.f0_hz, NULL, NULL, &err));
        assert_ok(tp_pyin_compute(work, moved, N, again.f0_hz, NULL, NULL, &err));
        assert_ok(tp_pyin_compute(work, moved, N, NULL, again.voiced_mask, NULL, &err));
        assert_ok(tp_pyin_compute(work, moved, N, NULL, NULL, again.p_voiced, &err));
        tp_pyin_work_destroy(work);
        tp_pyin_plan_destroy(plan);
        size_t bytes = (size_t)fresh.n_frames * sizeof(float);
        assert_memory_equal(fresh.f0_hz, again.f0_hz, bytes);
        assert_memory_equal(fresh.voiced_mask, again.voiced_mask, bytes);
        assert_memory_equal(fresh.p_voiced, again.p_voiced, bytes);
    }
}

static void expect_refusal(tp_pyin_spec spec, const char *code, const char *message_part, int n_fixes) {
    tp_error err, next;
    tp_pyin_plan *plan;
    assert_fails(tp_pyin_plan_create(&spec, TP_SIMD_PORTABLE, &plan, &err), TP_ERR_USAGE, code, message_part);
    assert_null(plan);
    tp_pyin_plan_destroy(plan);
    assert_null(offered_fix(err.message, n_fixes));
    for (int i = 0; i < n_fixes; i++) {
        const char *fix = offered_fix(err.message, i);
        check(fix, "too few fixes in: %s", err.message);
        tp_pyin_spec fixed = spec;
        fixed.grid.n_fft = (int)offered_value(fix, "n_fft", spec.grid.n_fft);
        fixed.grid.win_samples = (int)offered_value(fix, "win_length", spec.grid.win_samples);
        fixed.fmin_hz = offered_value(fix, "pitch_fmin", spec.fmin_hz);
        fixed.fmax_hz = offered_value(fix, "pitch_fmax", spec.fmax_hz);
        check(tp_pyin_check(&fixed, &next) == TP_OK, "%s -> %s", err.message, next.message);
        check(!tp_pyin_window_is_marginal(&fixed), "still marginal: %s", err.message);
    }
}

static void refuses_with_values_that_work(void **state) {
    (void)state;
    const tp_grid grid = DEFAULT.grid, grid96 = {96000, 1024, 1024, 256};
    expect_refusal((tp_pyin_spec){grid96, C2_HZ, C7_HZ}, "window_too_short",
                   "use win_length=4096 n_fft=4096, or pitch_fmin=188", 2);
    expect_refusal((tp_pyin_spec){grid96, 65.4, 195}, "window_too_short", "pitch_fmax=", 2);
    expect_refusal((tp_pyin_spec){grid96, 65.4, 150}, "window_too_short", "win_length=4096", 1);
    expect_refusal((tp_pyin_spec){{22050, 2048, 300, 256}, C2_HZ, C7_HZ}, "window_too_short", "win_length=1024,", 2);
    expect_refusal((tp_pyin_spec){{22050, 1024, 1, 256}, C2_HZ, C7_HZ}, "window_too_short", "win_length=1024", 1);
    expect_refusal((tp_pyin_spec){grid, 1e-300, C7_HZ}, "window_too_short", "use pitch_fmin=44", 1);
    expect_refusal((tp_pyin_spec){grid, C2_HZ, 12000}, "pitch_range", "use pitch_fmax=11025", 1);
    expect_refusal((tp_pyin_spec){grid, 400, 400}, "pitch_range", "pitch_fmin=65", 1);
    expect_refusal((tp_pyin_spec){grid, 0, 50}, "pitch_range", "pitch_fmin is 0", 1);
    expect_refusal((tp_pyin_spec){grid, NAN, NAN}, "pitch_range", "pitch_fmax=", 1);
    expect_refusal((tp_pyin_spec){grid, 100, 130}, "pitch_range", "46 pitch bins", 1);
    expect_refusal((tp_pyin_spec){grid, 11000, 11025}, "pitch_range", "pitch_fmin=", 1);
    expect_refusal((tp_pyin_spec){grid96, C2_HZ, 50000}, "pitch_range", "win_length=4096", 1);
    expect_refusal((tp_pyin_spec){{22050, 1024, 1024, 1 << 30}, C2_HZ, C7_HZ}, "pitch_range", "hop_length", 0);
    tp_error err;
    assert_fails(tp_pyin_check(&(tp_pyin_spec){{22050, 1024, 1024, 0}, C2_HZ, C7_HZ}, &err), TP_ERR_USAGE, "bad_grid",
                 "hop_length is 0");
    tp_pyin_work_destroy(NULL);
}

static void draws_the_window_limits_where_librosa_does(void **state) {
    (void)state;
    tp_error err;
    tp_pyin_spec spec = {{16000, 1024, 161, 64}, 100, 800}; /* a period of exactly 160 samples */
    assert_fails(tp_pyin_check(&spec, &err), TP_ERR_USAGE, "window_too_short", "160 samples");
    assert_false(tp_pyin_window_is_marginal(&spec));
    for (spec.grid.win_samples = 162; spec.grid.win_samples <= 322; spec.grid.win_samples++) {
        assert_ok(tp_pyin_check(&spec, &err));
        assert_int_equal(tp_pyin_window_is_marginal(&spec), spec.grid.win_samples < 322);
    }
    assert_int_equal(tp_pyin_window_samples(22050, C2_HZ), 1024);
    assert_int_equal(tp_pyin_window_samples(48000, C2_HZ), 2048);
    assert_int_equal(tp_pyin_window_samples(16000, 62.5), 1024);
}

/* With half a hop of zeros before it, frame t + 1 of the usual grid holds the very samples of frame t. */
static void centres_its_frames_where_the_mel_does(void **state) {
    (void)state;
    enum { N = 9000, HOP = 256 };
    const int windows[] = {1024, 801, 1501, 2048};
    const float *samples = babble(7, 22050, N);
    float *delayed = memset(block(N + HOP / 2, sizeof *delayed), 0, HOP / 2 * sizeof *delayed);
    memcpy(delayed + HOP / 2, samples, N * sizeof *samples);
    for (size_t i = 0; i < TP_COUNT(windows); i++) {
        tp_pyin_spec usual = {tp_grid_with_window(DEFAULT.grid, windows[i]), C2_HZ, C7_HZ}, spec = usual;
        spec.grid = tp_grid_with_window((tp_grid){22050, 1024, 1024, HOP, TP_PADDING_HALF_OVERLAP}, windows[i]);
        pyin_result found = run_pyin(&spec, tp_simd_best(), samples, N);
        pyin_result expected = run_pyin(&usual, tp_simd_best(), delayed, N + HOP / 2);
        assert_int_equal(found.n_frames, N / HOP);
        assert_memory_equal(found.p_voiced, expected.p_voiced + 1, N / HOP * sizeof(float));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(follows_a_glide_at_any_rate_and_level),
        cmocka_unit_test(follows_a_glide_across_segments),
        cmocka_unit_test(finds_no_voice_in_silence_dc_or_noise),
        cmocka_unit_test(fills_every_frame_of_the_grid),
        cmocka_unit_test(centres_its_frames_where_the_mel_does),
        cmocka_unit_test(survives_huge_and_non_finite_samples),
        cmocka_unit_test(ignores_history_and_alignment),
        cmocka_unit_test(refuses_with_values_that_work),
        cmocka_unit_test(draws_the_window_limits_where_librosa_does),
    };
    return cmocka_run_group_tests(tests, announce_levels, free_blocks);
}
