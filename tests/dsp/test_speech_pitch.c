/* The speech tracker on signals whose pitch is known. tests/nemo/test_speech_pitch.py sets it beside Praat. */
#include "dsp/speech_pitch.h"
#include "features_support.h"

#include <math.h>

enum { RATE_HZ = 22050, HOP = 256 };
static const tp_speech_spec USUAL = {{RATE_HZ, 1024, 1024, HOP}};

typedef struct {
    tp_speech_spec spec;
    tp_speech_plan *plan;
    tp_speech_work *work;
} tracker;

static tracker open_tracker(tp_speech_spec spec, tp_simd simd) {
    tp_error err;
    tracker opened = {spec};
    assert_ok(tp_speech_plan_create(&spec, simd, &opened.plan, &err));
    assert_ok(tp_speech_work_create(opened.plan, &opened.work, &err));
    return opened;
}

static void close_tracker(tracker opened) {
    tp_speech_work_destroy(opened.work);
    tp_speech_plan_destroy(opened.plan);
}

/* Within the clip's own range. Checks what holds for any signal. */
static pyin_result track_with(tracker with, const float *samples, int64_t n_samples) {
    tp_error err;
    tp_speech_histogram histogram = {0};
    assert_ok(tp_speech_survey(with.work, samples, n_samples, &histogram, &err));
    tp_speech_range range = tp_speech_find_range(&with.spec, &histogram);
    int64_t n = tp_grid_frames(&with.spec.grid, n_samples);
    pyin_result out = {n, block(n, sizeof(float)), block(n, sizeof(float)), block(n, sizeof(float))};
    assert_ok(tp_speech_compute(with.work, range, samples, n_samples, out.f0_hz, out.voiced_mask, out.p_voiced, &err));
    for (int t = 0; t < n; t++) {
        bool is_in_range = out.f0_hz[t] >= range.fmin_hz && out.f0_hz[t] <= range.fmax_hz;
        check(out.f0_hz[t] == 0 || is_in_range, "frame %d has %g Hz", t, out.f0_hz[t]);
        check(out.voiced_mask[t] == is_in_range && out.p_voiced[t] >= 0 && out.p_voiced[t] <= 1, "frame %d", t);
    }
    return out;
}

static pyin_result track(tp_speech_spec spec, tp_simd simd, const float *samples, int64_t n_samples) {
    tracker with = open_tracker(spec, simd);
    pyin_result out = track_with(with, samples, n_samples);
    close_tracker(with);
    return out;
}

static double cents(double hz, double true_hz) {
    return fabs(1200 * log2(hz / true_hz));
}

/* Over one second. At an octave a second, a frame that is 3 ms out of place is off by 3.6 cents. */
static void expect_glide(tp_speech_spec spec, double from_hz, double to_hz) {
    int n = spec.grid.rate_hz;
    const float *samples = glide(n, n, from_hz, to_hz, 0.3);
    FOR_EACH_LEVEL(simd) {
        pyin_result out = track(spec, simd, samples, n);
        for (int t = 0; t < out.n_frames; t++) {
            double seconds = tp_grid_frames_to_seconds(&spec.grid, t), hz = from_hz * pow(to_hz / from_hz, seconds);
            if (seconds < 0.05 || seconds > 0.95) continue;
            check(cents(out.f0_hz[t], hz) <= 3.5 && out.p_voiced[t] > 0.5, "%d Hz, hop %d, frame %d: %g Hz for %g", n,
                  spec.grid.hop_samples, t, out.f0_hz[t], hz);
        }
    }
}

static void follows_glides_on_any_grid(void **state) {
    (void)state;
    const tp_grid grids[] = {{8000, 256, 256, 80},      {11025, 511, 64, 17},     {16000, 1024, 800, 200}, USUAL.grid,
                             {24000, 2048, 2048, 1999}, {44100, 2048, 2048, 512}, {96000, 256, 256, 1024}};
    for (size_t i = 0; i < TP_COUNT(grids); i++) {
        expect_glide((tp_speech_spec){grids[i]}, 55, 110);
        expect_glide((tp_speech_spec){grids[i]}, 300, 150);
        expect_glide((tp_speech_spec){grids[i]}, 350, 700);
    }
    expect_glide((tp_speech_spec){{4000, 64, 64, 40}}, 100, 200);
    expect_glide((tp_speech_spec){USUAL.grid, 0, 30, 2093}, 35, 45);
    expect_glide((tp_speech_spec){USUAL.grid, 1024}, 100, 200);
}

/* A vibrato of 20 Hz is followed by a short frame, and averaged out by a long one. */
static double vibrato_cents(int frame_samples) {
    float *samples = block(RATE_HZ, sizeof *samples);
    for (int i = 0; i < RATE_HZ; i++)
        samples[i] = (float)sin(2 * M_PI * 300 * i / RATE_HZ + 0.5 * sin(2 * M_PI * 20 * i / RATE_HZ));
    pyin_result out = track((tp_speech_spec){USUAL.grid, frame_samples}, tp_simd_best(), samples, RATE_HZ);
    double most = 0;
    for (int t = 10; t < out.n_frames - 10; t++) most = fmax(most, cents(out.f0_hz[t], 300));
    return most;
}

static void the_frame_length_sets_the_resolution(void **state) {
    (void)state;
    double whole = cents(290, 300);
    check(fabs(vibrato_cents(0) - whole) < 0.1 * whole, "%g cents", vibrato_cents(0));
    check(vibrato_cents(2205) < 0.1 * whole, "%g cents", vibrato_cents(2205));
}

static void mix(float *into, const float *from, int64_t count) {
    for (int64_t i = 0; i < count; i++) into[i] += from[i];
}

/* Two seconds, with voice from 0.5 to 1 s and hiss from 1.2 to 1.5 s. */
enum { PHRASE = 2 * RATE_HZ };
static float *phrase(void) {
    uint64_t seed = 7;
    float *samples = noise(&seed, PHRASE, 1e-4);
    mix(samples + RATE_HZ / 2, glide(RATE_HZ, RATE_HZ / 2, 140, 140, 0.02), RATE_HZ / 2);
    mix(samples + RATE_HZ * 12 / 10, noise(&seed, RATE_HZ * 3 / 10, 0.02), RATE_HZ * 3 / 10);
    return samples;
}

static void expect_phrase(pyin_result out, int64_t first_sample, const char *what) {
    for (int64_t t = (first_sample + HOP - 1) / HOP; t * HOP < first_sample + PHRASE; t++) {
        double seconds = (double)(t * HOP - first_sample) / RATE_HZ, inside = 0.25 - fabs(seconds - 0.75);
        if (fabs(inside) < 0.015) continue;
        bool is_right = inside > 0 ? cents(out.f0_hz[t], 140) < 40 && out.p_voiced[t] > 0.5 : out.f0_hz[t] == 0;
        check(is_right, "%s: %g Hz at %.3f s", what, out.f0_hz[t], seconds);
    }
}

static void expect_phrase_in(const float *samples, const char *what) {
    FOR_EACH_LEVEL(simd) expect_phrase(track(USUAL, simd, samples, PHRASE), 0, what);
}

static void voicing_withstands_the_faults_of_recordings(void **state) {
    (void)state;
    expect_phrase_in(phrase(), "clean");
    const struct {
        const char *what;
        double hz, amplitude;
    } drones[] = {{"50 Hz hum", 50, 0.003}, {"60 Hz hum", 60, 0.003}, {"buzz", 120, 0.002}};
    for (size_t i = 0; i < TP_COUNT(drones); i++) {
        float *samples = phrase();
        mix(samples, glide(RATE_HZ, PHRASE, drones[i].hz, drones[i].hz, drones[i].amplitude), PHRASE);
        expect_phrase_in(samples, drones[i].what);
    }
    float *offset = phrase(), *rumble = phrase(), *click = phrase(), *noisy = phrase();
    for (int i = 0; i < PHRASE; i++) {
        offset[i] += 0.9f;
        rumble[i] += (float)(0.1 * sin(2 * M_PI * 12 * i / RATE_HZ));
    }
    for (int i = 0; i < 20; i++) click[RATE_HZ / 5 + i] = 1;
    mix(noisy, noise(&(uint64_t){3}, PHRASE, 0.015), PHRASE);
    expect_phrase_in(offset, "offset");
    expect_phrase_in(rumble, "rumble");
    expect_phrase_in(click, "click");
    expect_phrase_in(noisy, "noise");
}

static void silence_and_noise_are_unvoiced(void **state) {
    (void)state;
    uint64_t seed = 5;
    float *steady = noise(&seed, PHRASE, 0);
    for (int i = 0; i < PHRASE; i++) steady[i] = 0.37f;
    const float *signals[] = {noise(&seed, PHRASE, 0), steady, noise(&seed, PHRASE, 1), noise(&seed, PHRASE, 1e-42)};
    for (size_t i = 0; i < TP_COUNT(signals); i++) {
        pyin_result out = track(USUAL, tp_simd_best(), signals[i], PHRASE);
        for (int t = 0; t < out.n_frames; t++) check(out.f0_hz[t] == 0, "signal %zu, frame %d", i, t);
    }
}

static void a_soft_passage_of_a_long_clip_is_voiced(void **state) {
    (void)state;
    enum { N_PHRASES = 16 };
    float *samples = block(N_PHRASES * PHRASE, sizeof *samples), *one = phrase();
    for (int i = 0; i < N_PHRASES * PHRASE; i++) samples[i] = one[i % PHRASE] * (i < PHRASE ? 40.0f : 1.0f);
    pyin_result out = track(USUAL, tp_simd_best(), samples, N_PHRASES * PHRASE);
    expect_phrase(out, (N_PHRASES - 1) * PHRASE, "32 dB softer");
}

static void expect_alike(pyin_result a, pyin_result b, double most_cents, const char *what) {
    int n_voiced = 0;
    for (int t = 0; t < a.n_frames; t++) {
        n_voiced += a.f0_hz[t] > 0;
        check(a.f0_hz[t] == b.f0_hz[t] || cents(a.f0_hz[t], b.f0_hz[t]) <= most_cents, "%s: frame %d", what, t);
        check(fabsf(a.p_voiced[t] - b.p_voiced[t]) <= most_cents / 100, "%s: probability of frame %d", what, t);
    }
    assert_in_range(n_voiced, a.n_frames / 3, a.n_frames - 10);
}

static void simd_level_gain_and_history_do_not_matter(void **state) {
    (void)state;
    enum { N = 5 * RATE_HZ };
    const float *samples = babble(11, RATE_HZ, N), gains[] = {-1, 1e-20f, 0.003f, 32768};
    tracker with = open_tracker(USUAL, tp_simd_best());
    pyin_result first = track_with(with, samples, N);
    expect_alike(first, track(USUAL, TP_SIMD_PORTABLE, samples, N), 0.1, "portable");
    float *scaled = block(N, sizeof *scaled);
    for (size_t g = 0; g < TP_COUNT(gains); g++) {
        for (int i = 0; i < N; i++) scaled[i] = gains[g] * samples[i];
        expect_alike(first, track_with(with, scaled, N), 0.1, test_format("gain %g", gains[g]));
    }
    track_with(with, babble(12, RATE_HZ, N + 999), N + 999);
    expect_alike(first, track_with(with, samples, N), 0, "a used workspace");
    close_tracker(with);
}

static void takes_any_length(void **state) {
    (void)state;
    const tp_speech_spec specs[] = {
        USUAL, {{RATE_HZ, 511, 511, 1000}, 60}, {{8000, 2, 2, 1}}, {{8000, 2, 2, INT32_MAX}}};
    for (size_t i = 0; i < TP_COUNT(specs); i++) {
        tracker with = open_tracker(specs[i], tp_simd_best());
        for (int n = 0; n <= 2000; n += 1 + n / 3) track_with(with, glide(RATE_HZ, n, 200, 220, 0.5), n);
        close_tracker(with);
    }
}

static void surveys_merge_in_any_order(void **state) {
    (void)state;
    tp_error err;
    tracker with = open_tracker(USUAL, tp_simd_best());
    tp_speech_histogram low = {0}, both = {0}, merged = {0};
    const float *clips[] = {glide(RATE_HZ, RATE_HZ, 82, 82, 0.5), glide(RATE_HZ, PHRASE, 330, 330, 0.5)};
    assert_ok(tp_speech_survey(with.work, clips[0], RATE_HZ, &low, &err));
    assert_ok(tp_speech_survey(with.work, clips[1], PHRASE, &merged, &err));
    assert_ok(tp_speech_survey(with.work, clips[0], RATE_HZ, &both, &err));
    assert_ok(tp_speech_survey(with.work, clips[1], PHRASE, &both, &err));
    tp_speech_histogram_add(&merged, &low);
    assert_memory_equal(&merged, &both, sizeof both);
    assert_in_range(both.voiced_ms[24], 960, 1020);
    assert_in_range(both.voiced_ms[48], 1960, 2020);
    close_tracker(with);
}

static void searches_only_the_range(void **state) {
    (void)state;
    tp_error err;
    tracker with = open_tracker(USUAL, tp_simd_best());
    const float *samples = glide(RATE_HZ, RATE_HZ, 300, 300, 0.5);
    float *f0_hz = block(1 + RATE_HZ / HOP, sizeof *f0_hz);
    assert_ok(tp_speech_compute(with.work, (tp_speech_range){1, 200}, samples, RATE_HZ, f0_hz, NULL, NULL, &err));
    check(cents(f0_hz[40], 150) < 1, "%g Hz", f0_hz[40]);
    assert_ok(tp_speech_compute(with.work, (tp_speech_range){70, 299}, samples, RATE_HZ, f0_hz, NULL, NULL, &err));
    check(f0_hz[40] == 299, "%g Hz", f0_hz[40]);
    const tp_speech_range empty[] = {{0, 0}, {300, 200}, {900, 950}, {NAN, 200}};
    for (size_t i = 0; i < TP_COUNT(empty); i++)
        assert_fails(tp_speech_compute(with.work, empty[i], samples, RATE_HZ, f0_hz, NULL, NULL, &err), TP_ERR_USAGE,
                     "pitch_range", "within 50 to 800 Hz");
    close_tracker(with);
}

/* Half a hop is 14 cents of this glide at the shorter hop, and 56 at the longer, which is divided into steps. */
static void centres_its_frames_where_the_mel_does(void **state) {
    (void)state;
    enum { N = RATE_HZ / 2 };
    const float *samples = glide(RATE_HZ, N, 150, 300, 0.5);
    for (int hop = HOP; hop <= 4 * HOP; hop *= 4) {
        tracker with =
            open_tracker((tp_speech_spec){{RATE_HZ, 1024, 1024, hop, TP_PADDING_HALF_OVERLAP}}, tp_simd_best());
        pyin_result result = track_with(with, samples, N);
        assert_int_equal(result.n_frames, N / hop);
        for (int t = 2; t < result.n_frames - 2; t++) {
            double cents = 1200 * (log2(result.f0_hz[t] / 150.0) - (t + 0.5) * hop / N);
            check(fabs(cents) <= 5, "hop %d, frame %d is %g cents off", hop, t, cents);
        }
        for (int n = 1; n < 2 * hop; n += hop / 4) assert_int_equal(track_with(with, samples, n).n_frames, n / hop);
        close_tracker(with);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(follows_glides_on_any_grid),
        cmocka_unit_test(centres_its_frames_where_the_mel_does),
        cmocka_unit_test(the_frame_length_sets_the_resolution),
        cmocka_unit_test(voicing_withstands_the_faults_of_recordings),
        cmocka_unit_test(silence_and_noise_are_unvoiced),
        cmocka_unit_test(a_soft_passage_of_a_long_clip_is_voiced),
        cmocka_unit_test(simd_level_gain_and_history_do_not_matter),
        cmocka_unit_test(takes_any_length),
        cmocka_unit_test(surveys_merge_in_any_order),
        cmocka_unit_test(searches_only_the_range),
    };
    return cmocka_run_group_tests(tests, announce_levels, free_blocks);
}
