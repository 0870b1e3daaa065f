/* The measures, on signals whose answers are known. */
#include "dsp/melody.h"
#include "dsp/resample.h"
#include "dsp/sound.h"
#include "support/support.h"

#include <math.h>
#include <stdlib.h>

#define expect_near(value, expected, bound)                                                                            \
    check(fabs((double)(value) - (expected)) <= (bound), "%s is %g, not %g", #value, (double)(value),                  \
          (double)(expected))

static tp_error err;

static tp_recording silence(double seconds, int rate_hz) {
    int64_t n = llround(seconds * rate_hz);
    return (tp_recording){test_keep(calloc((size_t)n + 1, sizeof(float))), n, rate_hz, 0, seconds};
}

static float *samples_of(tp_recording r) {
    return (float *)r.samples;
}

static void add_noise(tp_recording r, double level_db) {
    uint64_t seed = 1;
    double most = sqrt(3) * pow(10, level_db / 20);
    for (int64_t i = 0; i < r.n_samples; i++) samples_of(r)[i] += (float)test_uniform(&seed, -most, most);
}

static void add_tone(tp_recording r, double from_s, double to_s, double amplitude) {
    for (int64_t i = llround(from_s * r.rate_hz); i < llround(to_s * r.rate_hz); i++)
        samples_of(r)[i] += (float)(amplitude * sin(2 * M_PI * 301 * (double)i / r.rate_hz));
}

static tp_sound measure(tp_recording r) {
    tp_sound_work work = {0};
    tp_sound sound;
    assert_ok(tp_sound_measure(&work, &r, &sound, &err));
    tp_sound_work_free(&work);
    return sound;
}

static void test_levels_and_silences(void **state) {
    (void)state;
    static const int rates[] = {8000, 22050, 44100, 96000};
    for (size_t i = 0; i < TP_COUNT(rates); i++) {
        tp_recording r = silence(3, rates[i]);
        add_noise(r, -70);
        add_tone(r, 0.1, 0.11, 0.1); /* a click */
        add_tone(r, 0.5, 1.2, 0.1);
        add_tone(r, 1.8, 2.2, 0.1);
        for (int64_t t = 0; t < r.n_samples; t++) samples_of(r)[t] -= 0.25F;
        tp_sound s = measure(r);
        expect_near(s.level_db, 10 * log10(0.005), 0.3);
        expect_near(s.noise_db, -70.5, 0.8); /* a low quantile of a wavering level */
        expect_near(s.peak_db, 20 * log10(0.35), 0.1);
        expect_near(s.dc_offset, -0.25, 1e-3);
        expect_near(s.leading_s, 0.5, 0.011);
        expect_near(s.trailing_s, 0.8, 0.011);
        expect_near(s.pause_s, 0.6, 0.021);
        expect_near(s.speech_s, 0.7 + 0.12 + 0.4, 0.045);
        expect_near(s.end_db, -47, 1);
        r.kept_from_s = 0.4;
        r.kept_to_s = 2.1;
        expect_near(measure(r).leading_s, 0.1, 0.011);
        expect_near(measure(r).trailing_s, 0, 0);
        r.n_samples = r.rate_hz;
        expect_near(measure(r).end_db, 0, 0.5);
    }
}

static void test_noise_beside_digital_silence(void **state) {
    (void)state;
    tp_recording r = silence(3, 16000), spoken = r;
    for (int i = 0; i < 100; i++) add_tone(r, 0.01 * i, 0.01 * (i + 1), 0.002 * (i + 1));
    expect_near(measure(r).noise_db, TP_SILENCE_DB, 0);
    spoken.n_samples = 24000;
    add_noise(spoken, -50);
    expect_near(measure(r).noise_db, -50.5, 0.8);
}

static void test_clipping_at_any_level(void **state) {
    (void)state;
    tp_recording r = silence(1, 48000);
    add_tone(r, 0, 1, 0.2);
    expect_near(measure(r).clipped_share, 0, 0);
    expect_near(measure(r).crowded_share, 2 * acos(0.9) / M_PI, 0.01);
    for (int64_t i = 0; i < r.n_samples; i++) samples_of(r)[i] = fmaxf(-0.1F, fminf(0.1F, r.samples[i]));
    /* Two thirds of a sine lie beyond half its peak; the first two samples of each flat top are not counted. */
    expect_near(measure(r).clipped_share, 2.0 / 3 - 4 * 301 / 48000.0, 0.01);
}

static tp_recording resampled(tp_recording r, int rate_hz) {
    tp_resampler *resampler;
    tp_floats out = {0};
    assert_ok(tp_resampler_create(TP_RESAMPLER_SOXR_HQ, &resampler, &err));
    assert_ok(tp_resample(resampler, r.samples, r.n_samples, r.rate_hz, rate_hz, &out, &err));
    tp_resampler_destroy(resampler);
    return (tp_recording){test_keep(out.data), (int64_t)out.count, rate_hz, 0, r.kept_to_s};
}

static void test_bandwidth_of_upsampled_noise(void **state) {
    (void)state;
    static const int rates[][2] = {{8000, 16000}, {16000, 22050}, {22050, 48000}, {16000, 96000}};
    for (size_t i = 0; i < TP_COUNT(rates); i++) {
        tp_recording r = silence(1, rates[i][0]);
        add_noise(r, -20);
        expect_near(measure(r).bandwidth_hz, rates[i][0] / 2.0, 0);
        r = resampled(r, rates[i][1]);
        add_noise(r, -80);
        expect_near(measure(r).bandwidth_hz, rates[i][0] / 2.0, 0.06 * rates[i][0] / 2);
    }
}

static void test_nothing_gives_a_number_that_is_not_finite(void **state) {
    (void)state;
    static const float sizes[] = {0, 1e-40F, 1, 3e38F};
    for (size_t i = 0; i < TP_COUNT(sizes); i++) {
        for (int n = 0; n < 1200; n += n < 170 ? 1 : 97) {
            tp_recording r = silence(n / 8000.0, 8000);
            for (int t = 0; t < n; t++) samples_of(r)[t] = t % 3 ? sizes[i] : -sizes[i];
            tp_sound s = measure(r);
            check(isfinite(s.level_db + s.noise_db + s.peak_db + s.dc_offset + s.clipped_share + s.crowded_share +
                           s.start_db + s.end_db + s.leading_s + s.trailing_s + s.speech_s + s.bandwidth_hz),
                  "%d samples of %g", n, (double)sizes[i]);
            check(sizes[i] >= 1 || s.speech_s == 0, "speech in silence");
        }
    }
}

static void test_melody(void **state) {
    (void)state;
    static const float f0_hz[] = {0, 100, 101, 210, 0, 0, 99, 0, 0, 0, 200, 150, 1e9F};
    tp_melody melody = tp_melody_of(f0_hz, TP_COUNT(f0_hz), 2);
    expect_near(melody.median_hz, 150, 0.6);
    assert_int_equal(melody.n_octave_jumps, 3); /* 99 and 200 are too far apart in time */
    expect_near(tp_melody_of(f0_hz, 1, 2).median_hz, 0, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_levels_and_silences),
        cmocka_unit_test(test_noise_beside_digital_silence),
        cmocka_unit_test(test_clipping_at_any_level),
        cmocka_unit_test(test_bandwidth_of_upsampled_noise),
        cmocka_unit_test(test_nothing_gives_a_number_that_is_not_finite),
        cmocka_unit_test(test_melody),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
