/* The audio that a build writes: channels, rates, resamplers, cuts and links. */
#include "build/corpus.h"

#include <math.h>
#include <sndfile.h>
#include <stdlib.h>
#include <string.h>

#define STEP (1.0 / 32768) /* of 16-bit audio */

static test_audio audio_in(const char *folder, const char *name) {
    return test_read_audio(test_format("%s/%s", folder, name));
}

static void expect_samples(test_audio written, const float *expected, int64_t count, double gain, double bound) {
    assert_int_equal(written.n_samples, count);
    for (int64_t i = 0; i < count; i++)
        check(fabs(written.samples[i] - gain * expected[i]) <= bound, "sample %d is %g, not %g", (int)i,
              written.samples[i], gain * expected[i]);
}

/* Against the pitch that test_write_speech gives at each frame's centre. */
static void expect_pitch(const char *dir, const char *id, double f0_hz, double hop_s) {
    tp_tensor pitch = test_read_tensor(dir, "pitch", id);
    for (int64_t t = 3; t < pitch.shape[0] - 3; t++) {
        double hz = ((const float *)pitch.data)[t],
               true_hz = f0_hz * (1 + 0.05 * sin(2 * M_PI * 3 * (double)t * hop_s));
        check(fabs(hz / true_hz - 1) <= 0.025, "frame %d: %g Hz, not %g", (int)t, hz, true_hz);
    }
}

static void test_mono_is_kept_and_stereo_averaged(void **state) {
    (void)state;
    corpus c = make_corpus(ENTRY("a.wav", "one", "") ENTRY("stereo.wav", "two", ""));
    test_write_speech(c.in, "stereo.wav", (test_speech){.f0_hz = 120, .n_channels = 2});
    build(c, 0, "features=[]");
    const float *mono = audio_in(c.in, "a.wav").samples;
    expect_samples(audio_in(c.dir, "audio/a.wav"), mono, CLIP_SAMPLES, 1, 0);
    expect_samples(audio_in(c.dir, "audio/stereo.wav"), mono, CLIP_SAMPLES, 0.75, STEP);
    expect_invariant(c.dir);
}

static const test_speech floats = {.format = SF_FORMAT_WAV | SF_FORMAT_FLOAT};

/* The speech of a.wav, times a gain for each channel. */
static float *copies_of(corpus c, int n_channels, const float *gains) {
    static float values[2 * CLIP_SAMPLES];
    const float *speech = audio_in(c.in, "a.wav").samples;
    for (int i = 0; i < n_channels * CLIP_SAMPLES; i++) values[i] = speech[i / n_channels] * gains[i % n_channels];
    return values;
}

static void test_a_click_past_full_scale_saturates(void **state) {
    (void)state;
    corpus c = make_corpus(ENTRY("loud.wav", "one", ""));
    float *loud = copies_of(c, 1, (float[]){0.1F});
    memcpy(loud, (float[]){1.5F, -7, 0.5F}, 3 * sizeof *loud);
    test_write_samples(c.in, "loud.wav", loud, CLIP_SAMPLES, floats);
    for (int run = 0; run < 2; run++) /* the warning outlives the work */
        assert_contains(test_text_at(finding(build(c, 0), "clipped"), "message"), "2 of its samples");
    const float *written = audio_in(c.dir, "audio/loud.wav").samples;
    assert_true(written[0] == 1 - STEP && written[1] == -1 && written[2] == 0.5);
}

static void test_cancelling_channels_and_loud_floats_keep_their_speech(void **state) {
    (void)state;
    corpus c = make_corpus(ENTRY("opposed.wav", "one", "") ENTRY("scaled.wav", "one", "") ENTRY("hot.wav", "one", ""));
    test_write_samples(c.in, "opposed.wav", copies_of(c, 2, (float[]){1, -1}), CLIP_SAMPLES,
                       (test_speech){.n_channels = 2, .format = floats.format});
    test_write_samples(c.in, "scaled.wav", copies_of(c, 1, (float[]){32768}), CLIP_SAMPLES, floats);
    test_write_samples(c.in, "hot.wav", copies_of(c, 1, (float[]){6}), CLIP_SAMPLES, floats);
    assert_null(test_with_code(test_at(build(c, 0, "features=[]"), "findings"), "clipped"));
    const float *speech = audio_in(c.in, "a.wav").samples;
    float peak = 0;
    for (int i = 0; i < CLIP_SAMPLES; i++) peak = fmaxf(peak, fabsf(speech[i]));
    expect_samples(audio_in(c.dir, "audio/opposed.wav"), speech, CLIP_SAMPLES, 1, 0);
    expect_samples(audio_in(c.dir, "audio/scaled.wav"), speech, CLIP_SAMPLES, 1, 0);
    expect_samples(audio_in(c.dir, "audio/hot.wav"), speech, CLIP_SAMPLES, 0.95 / peak, STEP);
}

static void test_silence_with_a_transcript_is_rejected(void **state) {
    (void)state;
    static float zeros[CLIP_SAMPLES], click[CLIP_SAMPLES] = {[500] = 0.5F}, dither[CLIP_SAMPLES];
    uint64_t seed = 1;
    for (int i = 0; i < CLIP_SAMPLES; i++) dither[i] = (float)(0.25 + STEP * round(test_uniform(&seed, -1, 1)));
    corpus c = make_corpus(ENTRY("a.wav", "a", "") ENTRY("zeros.wav", "a", "") ENTRY("click.wav", "a", "") ENTRY(
        "dither.wav", "a", "") ENTRY("padded.wav", "a", ", 'offset': 1") ENTRY("faint.wav", "a", ""));
    test_write_samples(c.in, "zeros.wav", zeros, CLIP_SAMPLES, (test_speech){0});
    test_write_samples(c.in, "click.wav", click, CLIP_SAMPLES, (test_speech){0});
    test_write_samples(c.in, "dither.wav", dither, CLIP_SAMPLES, floats);
    test_write_speech(c.in, "padded.wav", (test_speech){.silence_s = 0.5});
    test_write_samples(c.in, "faint.wav", copies_of(c, 1, (float[]){1e-4F}), CLIP_SAMPLES, floats);
    build(c, 0, "features=[]", "max_rejected=1");
    assert_string_equal(rejections(c), "2:audio_silent 3:audio_silent 4:audio_silent 5:audio_silent 6:audio_silent");
    build(c, 0, "features=[]", "max_rejected=1", "volume_level=0.9");
    assert_string_equal(rejections(c), "2:audio_silent 3:audio_silent 4:audio_silent 5:audio_silent");
}

static void test_every_preset(void **state) {
    (void)state;
    static const int rates_hz[] = {16000, 22050, 24000, 44100, 48000, 96000};
    corpus c = make_corpus(ENTRY("high.wav", "one", ""));
    test_write_speech(c.in, "high.wav", (test_speech){.rate_hz = 96000});
    for (size_t i = 0; i < TP_COUNT(rates_hz); i++) {
        const cJSON *report = build(c, 0, "-c", test_format("%d", rates_hz[i]));
        test_audio written = audio_in(c.dir, "audio/high.wav");
        assert_int_equal(written.rate_hz, rates_hz[i]);
        assert_int_equal(written.n_samples, rates_hz[i] / 2);
        assert_null(test_with_code(test_at(report, "findings"), "settings_advice"));
        expect_pitch(c.dir, "high", 150, test_number_at(report, "settings/hop_length") / rates_hz[i]);
        expect_invariant(c.dir);
    }
}

static void test_hop_that_is_no_quarter_of_the_window(void **state) {
    (void)state;
    corpus c = make_corpus(THREE_ENTRIES);
    build(c, 0, "n_fft=2048", "win_length=1100", "hop_length=275", "n_mels=64");
    expect_invariant(c.dir);
    build(c, 0, "hop_length=200");
    expect_pitch(c.dir, "b", 180, 200.0 / RATE_HZ);
    expect_invariant(c.dir);
}

/* A tone of 440 Hz must keep its level and phase, and one above the new Nyquist frequency must go. */
static void test_each_resampler_from_48_khz(void **state) {
    (void)state;
    static const char *const resamplers[] = {"soxr_fft", "soxr_hq", "sinc_best", "sinc_medium", "sinc_fastest"};
    static float tones[24000];
    for (int i = 0; i < 24000; i++)
        tones[i] = (float)(0.4 * sin(2 * M_PI * 440 * i / 48000) + 0.4 * sin(2 * M_PI * 15000 * i / 48000));
    corpus c = make_corpus(ENTRY("tones.wav", "one", "") ENTRY("a.wav", "two", ""));
    test_write_samples(c.in, "tones.wav", tones, 24000,
                       (test_speech){.rate_hz = 48000, .format = SF_FORMAT_WAV | SF_FORMAT_FLOAT});
    const snapshot *before = NULL;
    for (size_t r = 0; r < TP_COUNT(resamplers); r++) {
        const cJSON *report = build(c, 0, test_format("resampler=%s", resamplers[r]));
        test_audio written = audio_in(c.dir, "audio/tones.wav");
        assert_int_equal(written.n_samples, CLIP_SAMPLES);
        for (int i = 500; i < CLIP_SAMPLES - 500; i++) /* a delay of one sample would be off by 0.05 */
            check(fabs(written.samples[i] - 0.4 * sin(2 * M_PI * 440 * i / RATE_HZ)) <= 1e-3, "%s: sample %d",
                  resamplers[r], i);
        expect_invariant(c.dir);
        const snapshot *now = take_snapshot(c.dir);
        if (before) expect_counts(report, 1, 1, 0, 0); /* a.wav needs no resampler */
        if (before) assert_contains(changed_bytes(before, now), "~audio/tones.wav");
        before = now;
    }
}

static void test_spanish_at_96_khz(void **state) {
    (void)state;
    corpus c = corpus_at(test_source_path("data-samples/spanish.jsonl"));
    const cJSON *report = build(c, 0, "-c", "96000", "tokenizer=SpanishCharsTokenizer");
    assert_string_equal(compact(test_at(report, "dropped_characters")), "{}");
    assert_contains(tokens_of(c.dir, "espeak_01"), "¿ d ó n d e   e s t á   e l   n i ñ o");
    test_audio source = audio_in(c.in, "audio/espeak_01.flac");
    expect_samples(audio_in(c.dir, "audio/espeak_01.wav"), source.samples, source.n_samples, 1, 0);
    expect_invariant(c.dir);
}

static void test_offsets_cut_and_durations_alone_do_not(void **state) {
    (void)state;
    corpus c = make_corpus(ENTRY("a.wav", "one", ", 'offset': 0.1, 'duration': 0.2")
                               ENTRY("a.wav", "two", ", 'offset': 0.3") ENTRY("b.wav", "three", ", 'duration': 0.2"));
    const cJSON *report = build(c, 0), *entries = test_read_jsonl(c.dir, "train.jsonl");
    const float *whole = audio_in(c.in, "a.wav").samples;
    expect_samples(test_read_audio(test_text_at(entries, "0/audio_filepath")), whole + 2205, 4410, 1, 0);
    expect_samples(test_read_audio(test_text_at(entries, "1/audio_filepath")), whole + 6615, 4410, 1, 0);
    assert_null(test_find(entries, "0/offset"));
    assert_null(test_with_code(test_at(report, "findings"), "duplicate_entry"));
    assert_true(test_number_at(entries, "2/duration") == 0.5);
    assert_int_equal(test_number_at(finding(report, "duration_differs"), "line"), 3);
    expect_invariant(c.dir);
}

static bool links_to_source(corpus c, const char *name) {
    const char *target = test_keep(realpath(test_format("%s/audio/%s", c.dir, name), NULL));
    return strcmp(target, test_format("%s/%s", c.in, name)) == 0;
}

static void test_links_only_what_needs_no_change(void **state) {
    (void)state;
    corpus c = make_corpus(ENTRY("a.wav", "one", "") ENTRY("deep.flac", "two", "") ENTRY("stereo.wav", "three", "")
                               ENTRY("slow.wav", "four", "") ENTRY("b.wav", "five", ", 'offset': 0.1")
                                   ENTRY("padded.wav", "six", ""));
    test_write_speech(c.in, "deep.flac", (test_speech){.format = SF_FORMAT_FLAC | SF_FORMAT_PCM_24});
    test_write_speech(c.in, "stereo.wav", (test_speech){.n_channels = 2});
    test_write_speech(c.in, "slow.wav", (test_speech){.rate_hz = 16000});
    test_write_speech(c.in, "padded.wav", (test_speech){.silence_s = 0.3});
    const snapshot *inputs = take_snapshot(c.in);
    build(c, 0, "link_audio=true", "trim=true");
    assert_true(links_to_source(c, "a.wav") && links_to_source(c, "deep.flac"));
    assert_false(links_to_source(c, "stereo.wav") || links_to_source(c, "slow.wav") || links_to_source(c, "b.wav") ||
                 links_to_source(c, "padded.wav"));
    expect_invariant(c.dir);
    expect_counts(build(c, 0, "link_audio=true", "trim=true"), 0, 6, 0, 0);

    build(c, 0, "-c", "16000"); /* must replace the links, and not write through them */
    assert_string_equal(changed_files(inputs, take_snapshot(c.in)), "");
    expect_fresh_bytes(c, "-c", "16000");
}

static void test_duration_limits_filter_after_trimming(void **state) {
    (void)state;
    corpus c = make_corpus(ENTRY("short.wav", "a", "") ENTRY("padded.wav", "two", "") ENTRY("long.wav", "three", ""));
    test_write_speech(c.in, "short.wav", (test_speech){.seconds = 0.2});
    test_write_speech(c.in, "padded.wav", (test_speech){.silence_s = 0.5});
    test_write_speech(c.in, "long.wav", (test_speech){.seconds = 1});
    expect_counts(build(c, 0, "min_duration=0.3", "max_duration=0.9", "trim=true", "max_rejected=0"), 1, 0, 2, 0);
    assert_string_equal(rejections(c), "1:below_min_duration 3:above_max_duration");
    expect_counts(build(c, 0, "min_duration=0.2", "max_duration=1", "trim=true"), 2, 1, 0, 0); /* both are inclusive */
}

static void test_peak_normalisation(void **state) {
    (void)state;
    corpus c = make_corpus(ENTRY("a.wav", "one", ""));
    static const double levels[] = {0.25, 0.95, 1};
    for (size_t i = 0; i < TP_COUNT(levels); i++) {
        const cJSON *report = build(c, 0, test_format("volume_level=%g", levels[i]), "link_audio=true");
        expect_counts(report, 1, 0, 0, 0);
        assert_null(test_with_code(test_at(report, "findings"), "clipped"));
        test_audio audio = test_read_audio(test_format("%s/audio/a.wav", c.dir));
        float peak = 0;
        for (int64_t n = 0; n < audio.n_samples; n++) peak = fmaxf(peak, fabsf(audio.samples[n]));
        check(fabs(peak - levels[i]) <= 1.0 / 32768, "the peak is %g, not %g", peak, levels[i]);
        run_ttsprep(0, "verify", c.dir, "--deep"); /* the features are those of the scaled audio */
    }
}

static void test_duration_of_zero_reads_to_the_end(void **state) {
    (void)state;
    corpus c = make_corpus(ENTRY("a.wav", "one", ", 'offset': 0, 'duration': 0")
                               ENTRY("b.wav", "two", ", 'offset': 0.2, 'duration': 0"));
    assert_float_equal(test_number_at(test_at(build(c, 0), "counts"), "audio_seconds"), 0.8, 1e-4);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_peak_normalisation),
        cmocka_unit_test(test_mono_is_kept_and_stereo_averaged),
        cmocka_unit_test(test_a_click_past_full_scale_saturates),
        cmocka_unit_test(test_cancelling_channels_and_loud_floats_keep_their_speech),
        cmocka_unit_test(test_silence_with_a_transcript_is_rejected),
        cmocka_unit_test(test_every_preset),
        cmocka_unit_test(test_hop_that_is_no_quarter_of_the_window),
        cmocka_unit_test(test_each_resampler_from_48_khz),
        cmocka_unit_test(test_spanish_at_96_khz),
        cmocka_unit_test(test_offsets_cut_and_durations_alone_do_not),
        cmocka_unit_test(test_links_only_what_needs_no_change),
        cmocka_unit_test(test_duration_limits_filter_after_trimming),
        cmocka_unit_test(test_duration_of_zero_reads_to_the_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
