/* Recordings as they are made at home: with the room's noise around them, and each at its own level. */
#include "verify/verdict.h"

#include <math.h>
#include <string.h>

#define BY(speaker, audio) ENTRY(audio ".wav", "one", ", 'speaker': '" speaker "'")

static void write_take(corpus c, const char *name, double f0_hz, double silence_s, float gain) {
    const char *path = test_write_speech(c.in, name, (test_speech){1, silence_s, f0_hz});
    test_audio audio = test_read_audio(path);
    float *samples = (float *)audio.samples;
    uint64_t seed = (uint64_t)f0_hz;
    for (int64_t i = 0; i < audio.n_samples; i++)
        samples[i] = gain * (samples[i] + (float)test_uniform(&seed, -3e-3, 3e-3));
    test_write_samples(c.in, name, samples, audio.n_samples, (test_speech){0});
}

/* Zoe waits two seconds before and after she speaks, and sits far from the microphone. */
static corpus two_speakers(void) {
    corpus c = make_corpus(BY("al", "a") BY("al", "b") BY("al", "c") BY("zoe", "d") BY("zoe", "e") BY("zoe", "f"));
    for (int i = 0; i < 6; i++)
        write_take(c, test_format("%c.wav", 'a' + i), 120 + 20 * i, i < 3 ? 0.1 : 2, i < 3 ? 1 : 0.1F);
    return c;
}

static void test_warnings_name_the_settings_that_mend_them(void **state) {
    (void)state;
    corpus c = two_speakers();
    const cJSON *report = build(c, 0, "trim=true");
    assert_contains(test_text_at(finding(report, "long_silences"), "message"), "\"zoe\" have about 2.0 s");
    assert_string_equal(test_text_at(finding(report, "long_silences"), "fix"), "add trim=auto");
    assert_contains(test_text_at(finding(report, "speaker_level"), "message"), "\"al\" are 20 dB louder");
    assert_string_equal(test_text_at(finding(report, "speaker_level"), "fix"), "add loudness=-23");

    report = build(c, 0, "trim=auto", "loudness=-23");
    assert_string_equal(codes_of(report, "warning"), "0:no_validation_set");
    assert_string_equal(test_text_at(report, "settings/trim"), "auto");
    const cJSON *measures = test_read_jsonl(c.dir, "measures.jsonl");
    check(fabs(test_number_at(measures, "3/seconds") - 1.3) < 0.1, "%s", compact(measures));
    check(fabs(test_number_at(measures, "3/level_db") - test_number_at(measures, "0/level_db")) < 1, "%s",
          compact(measures));
    expect_invariant(c.dir);
    verify(0, c.dir, "--deep");
    expect_counts(build(c, 0, "trim=auto", "loudness=-23"), 0, 6, 0, 0);
}

static float peak_of(corpus c, const char *id) {
    test_audio audio = test_read_audio(test_format("%s/audio/%s.wav", c.dir, id));
    float peak = 0;
    for (int64_t i = 0; i < audio.n_samples; i++) peak = fmaxf(peak, fabsf(audio.samples[i]));
    return peak;
}

/* By BS.1770, a sine of 997 Hz at full scale has -3.01 LUFS. The second is shorter than the meter's block, and the
 * third is under its gate. */
static void test_loudness_of_a_sine(void **state) {
    (void)state;
    corpus c = make_corpus(THREE_ENTRIES);
    static float sine[2 * RATE_HZ];
    for (int clip = 0; clip < 3; clip++) {
        for (int i = 0; i < 2 * RATE_HZ; i++)
            sine[i] = (float)((clip == 2 ? 3e-4 : 0.7) * sin(2 * M_PI * 997 * i / RATE_HZ));
        test_write_samples(c.in, test_format("%c.wav", 'a' + clip), sine, clip == 1 ? RATE_HZ / 5 : 2 * RATE_HZ,
                           (test_speech){0});
    }
    build(c, 0, "loudness=-23.01", "link_audio=true", "features=[]");
    check(fabs(20 * log10(peak_of(c, "a") / 0.1)) < 0.1, "%g", peak_of(c, "a"));
    check(fabs(20 * log10(peak_of(c, "b") / 0.1)) < 0.1, "%g", peak_of(c, "b"));
    check(fabs(20 * log10(peak_of(c, "c") / 0.1)) < 0.3, "%g", peak_of(c, "c"));
}

static void test_loudness_never_clips(void **state) {
    (void)state;
    corpus c = make_corpus(THREE_ENTRIES);
    for (int run = 0; run < 2; run++) { /* the warning outlives the work */
        const cJSON *report = build(c, 0, "loudness=-5");
        assert_string_equal(codes_of(report, "warning"), "0:loudness_not_reached 0:no_validation_set");
        assert_contains(test_text_at(finding(report, "loudness_not_reached"), "fix"), "use loudness=-10 ");
    }
    check(peak_of(c, "a") > 0.98 && peak_of(c, "a") < 0.99, "%g", peak_of(c, "a"));
    assert_string_equal(codes_of(build(c, 0, "loudness=-10"), "warning"), "0:no_validation_set");
    assert_contains(run_ttsprep(2, "config", "loudness=-23", "volume_level=0.9").err, "drop one");
    assert_contains(run_ttsprep(2, "config", "loudness=23").err, "from -60 to -5");
}

/* Three seconds of noise, which rumbles as `pole` nears 1. Every other fifth of a second is louder by `gain`. */
static void write_noise(corpus c, const char *name, float pole, float gain) {
    static float samples[3 * RATE_HZ];
    uint64_t seed = (uint64_t)name[0];
    float value = 0;
    for (int i = 0; i < 3 * RATE_HZ; i++) {
        value = pole * value + (float)test_uniform(&seed, -0.01, 0.01);
        samples[i] = value * (i / (RATE_HZ / 5) % 2 ? gain : 1);
    }
    test_write_samples(c.in, name, samples, TP_COUNT(samples), (test_speech){0});
}

/* The third is like a whisper in as much noise. */
static void test_steady_noise_is_no_speech(void **state) {
    (void)state;
    corpus c = make_corpus(THREE_ENTRIES);
    write_noise(c, "a.wav", 0, 1);
    write_noise(c, "b.wav", 0.99F, 1);
    write_noise(c, "c.wav", 0, (float)M_SQRT2);
    build(c, 1, "trim=auto", "loudness=-23", "features=[]");
    assert_string_equal(rejections(c), "1:audio_silent 2:audio_silent");
    assert_contains(test_text_at(test_read_jsonl(c.dir, "rejected.jsonl"), "0/message"), "but for noise");
}

static void test_a_noisy_speaker_gets_one_warning(void **state) {
    (void)state;
    corpus c = two_speakers();
    for (int i = 3; i < 6; i++) write_noise(c, test_format("%c.wav", 'a' + i), 0, 2.5F);
    const cJSON *report = build(c, 0, "trim=auto", "loudness=-23", "features=[]");
    assert_contains(test_text_at(finding(report, "often_noisy"), "message"), "\"zoe\" have noise within 12 dB");
    assert_contains(test_text_at(finding(report, "often_noisy"), "message"), "cannot find the silences");
    assert_null(strstr(strstr(codes_of(report, "warning"), "often_noisy") + 1, "often_noisy"));
    report = build(c, 0, "features=[]");
    assert_null(strstr(test_text_at(finding(report, "often_noisy"), "message"), "trim"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_warnings_name_the_settings_that_mend_them), cmocka_unit_test(test_loudness_of_a_sine),
        cmocka_unit_test(test_loudness_never_clips), cmocka_unit_test(test_steady_noise_is_no_speech),
        cmocka_unit_test(test_a_noisy_speaker_gets_one_warning)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
