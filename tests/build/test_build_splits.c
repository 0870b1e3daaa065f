/* Validation audio is never trained on, and each split is judged by itself. */
#include "verify/verdict.h"

#include <sndfile.h>
#include <string.h>

#define NO_FEATURES "features=[]"
#define PART(audio, offset, duration) ENTRY(audio, "hi", ", 'offset': " #offset ", 'duration': " #duration)

static const char *validation(corpus c, const char *lines) {
    return test_write_json(c.in, "val.jsonl", lines);
}

static const cJSON *verify_both(int status, corpus c, const char *validation_name, const char *option) {
    const char *const *words =
        WORDS("verify", "--json", "-c", TRAINING_YAML, "train_dataset=train.jsonl", "sup_data_path=none",
              "pitch_mean=150", "pitch_std=30", test_format("validation_datasets=%s", validation_name), option);
    return test_parse_json(expect_exit(status, test_run((test_command){words, .cwd = c.in})).out);
}

static void copy_audio(corpus c, const char *from, const char *to, float gain, int format) {
    test_audio audio = test_read_audio(from[0] == '/' ? from : test_format("%s/%s", c.in, from));
    for (int64_t i = 0; i < audio.n_samples; i++) ((float *)audio.samples)[i] *= gain;
    test_write_samples(c.in, to, audio.samples, audio.n_samples,
                       (test_speech){.rate_hz = audio.rate_hz, .n_channels = 1, .format = format});
}

static void test_the_same_file_or_a_copy_leaves_training(void **state) {
    (void)state;
    const char *speech = test_source_path("data-samples/audio/lj_01.flac");
    corpus c = make_corpus(THREE_ENTRIES ENTRY("quiet.wav", "four", ""));
    copy_audio(c, "b.wav", "b - Copy.flac", 1, SF_FORMAT_FLAC | SF_FORMAT_PCM_24);
    copy_audio(c, speech, "quiet.wav", 0.3F, SF_FORMAT_WAV | SF_FORMAT_PCM_16);
    const char *val = validation(
        c, test_format(ENTRY("./a.wav", "one", "") ENTRY("b - Copy.flac", "two", "") ENTRY("%s", "four", ""), speech));
    expect_counts(build(c, 0, "--val", val), 4, 0, 3, 0);
    assert_string_equal(rejections(c), "1:in_both_splits 2:in_both_splits 4:in_both_splits");
    assert_string_equal(id_of(test_read_jsonl(c.dir, "train.jsonl")->child), "c");
    assert_true(test_number_at(test_read_json(c.dir, "pitch_stats.json"), "default/pitch_mean") > 230);
    verify(0, c.dir, "--strict", "--deep");
    expect_counts(build(c, 0, "--val", val), 0, 4, 3, 0);

    validation(c, test_format(ENTRY("%s/a.wav", "one", "") ENTRY("%s/b - Copy.flac", "two", "") ENTRY("%s", "four", ""),
                              c.in, c.in, speech));
    assert_string_equal(codes_of(verify_both(1, c, "val.jsonl", NULL), "error"),
                        "1:in_both_splits 2:in_both_splits 4:in_both_splits");
}

static void test_a_resampled_or_lossy_copy_leaves_training(void **state) {
    (void)state;
    const char *held_out = "", *copies = ENTRY("a.wav", "one", "");
    corpus c = make_corpus(copies);
    for (int i = 1; i <= 4; i++) {
        const char *speech = test_source_path(test_format("data-samples/audio/lj_0%d.flac", i));
        held_out = test_format("%s" ENTRY("%s", "hi", ""), held_out, speech);
        copy_audio(c, speech, test_format("%d.ogg", i), 1, SF_FORMAT_OGG | SF_FORMAT_VORBIS);
        copies = test_format("%s" ENTRY("%d.ogg", "hi", "") ENTRY("16000/audio/lj_0%d.wav", "hi", "")
                                 ENTRY("44100/audio/lj_0%d.wav", "hi", ""),
                             copies, i, i, i);
    }
    const char *val = validation(c, held_out);
    for (const char *const *rate = WORDS("16000", "44100"); *rate; rate++)
        run_ttsprep(0, "build", val, "-o", test_format("%s/%s", c.in, *rate), "-c", *rate, NO_FEATURES);
    set_manifest(c,
                 test_format("%s" ENTRY("%s", "hi", ""), copies, test_source_path("data-samples/audio/john_01.flac")));
    expect_counts(build(c, 0, "--val", val), 6, 0, 12, 0);
    verify(0, c.dir, "--deep");
    int n_leaks = 0;
    for (const char *codes = codes_of(verify_both(1, c, "val.jsonl", NULL), "error");
         (codes = strstr(codes, "in_both")); codes++)
        n_leaks++;
    assert_int_equal(n_leaks, 12);
}

static void test_another_voice_with_the_same_timing_is_no_copy(void **state) {
    (void)state;
    corpus c = make_corpus(ENTRY("low.wav", "hi", ""));
    test_write_speech(c.in, "low.wav", (test_speech){3, .f0_hz = 150});
    test_write_speech(c.in, "high.wav", (test_speech){3, .f0_hz = 170});
    expect_counts(build(c, 0, "--val", validation(c, ENTRY("high.wav", "hi", ""))), 2, 0, 0, 0);
    verify(0, c.dir, "--deep");
}

static void test_overlapping_parts_leave_training(void **state) {
    (void)state;
    corpus c = make_corpus(PART("long.wav", 0, 1) PART("long.wav", 0.8, 0.5) PART("copy.wav", 1.5, 1)
                               PART("long.wav", 1.98, 0.5) PART("long.wav", 0, 3) PART("other.wav", 1, 1));
    test_write_speech(c.in, "long.wav", (test_speech){3});
    test_write_speech(c.in, "copy.wav", (test_speech){3});
    test_write_speech(c.in, "other.wav", (test_speech){3, .f0_hz = 200});
    build(c, 0, "--val", validation(c, PART("long.wav", 1, 1)));
    assert_string_equal(rejections(c), "2:in_both_splits 3:in_both_splits 5:in_both_splits");
}

static void test_overlapping_parts_of_a_converted_recording_leave_training(void **state) {
    (void)state;
    const char *speech = test_source_path("data-samples/audio/lj_02.flac");
    corpus c = make_corpus(PART("talk.ogg", 0.5, 1) PART("talk.ogg", 2, 1) PART("other/talk.wav", 0.5, 1));
    copy_audio(c, speech, "talk.wav", 1, SF_FORMAT_WAV | SF_FORMAT_PCM_16);
    copy_audio(c, speech, "talk.ogg", 1, SF_FORMAT_OGG | SF_FORMAT_VORBIS);
    test_write_speech(c.in, "other/talk.wav", (test_speech){(double)test_read_audio(speech).n_samples / RATE_HZ + 0.1});
    build(c, 0, "--val", validation(c, PART("talk.wav", 1, 1)));
    assert_string_equal(rejections(c), "1:in_both_splits");
}

static void test_verify_finds_a_leak_in_a_folder(void **state) {
    (void)state;
    corpus c = make_corpus(ENTRY("a.wav", "one", "") ENTRY("b.wav", "two", ""));
    build(c, 0, "--val", validation(c, ENTRY("c.wav", "three", "")));
    test_write(c.dir, "train.jsonl",
               test_format("%s%s", test_read(test_format("%s/train.jsonl", c.dir), NULL),
                           test_read(test_format("%s/val.jsonl", c.dir), NULL)));
    assert_string_equal(codes_of(verify(1, c.dir), "error"), "3:in_both_splits");
}

static void test_another_tools_folder_goes_by_its_manifests_names(void **state) {
    (void)state;
    corpus c = make_corpus(THREE_ENTRIES);
    test_write_json(c.in, "dev.json", ENTRY("b.wav", "two", ""));
    assert_string_equal(codes_of(verify(1, c.in), "error"), "2:in_both_splits");
    test_write_json(c.in, "all.json", THREE_ENTRIES);
    verify(0, c.in);
}

static void test_one_manifest_for_both_is_no_validation(void **state) {
    (void)state;
    corpus c = make_corpus(THREE_ENTRIES);
    assert_contains(codes_of(verify_both(1, c, "./train.jsonl", "--strict"), "warning"), "0:no_validation_set");
    build(c, 1, NO_FEATURES, "--val", validation(c, THREE_ENTRIES));
    assert_false(test_exists(c.dir, "nemo.args"));
}

static void test_each_split_has_its_own_limit(void **state) {
    (void)state;
    const char *lines = "";
    for (int i = 0; i < 20; i++) lines = test_format("%s" ENTRY("a.wav", "one", ""), lines);
    corpus c = make_corpus(lines);
    const char *val = validation(c, ENTRY("b.wav", "two", "") ENTRY("gone.wav", "three", ""));
    assert_contains(run_ttsprep(1, "build", c.manifest, "--val", val, "-o", c.dir, NO_FEATURES).err,
                    "1 of 2 validation entries");
    build(c, 0, "--val", val, NO_FEATURES, "max_rejected=0.5");

    c = corpus_at(c.manifest);
    validation(c, ENTRY("gone.wav", "three", ""));
    assert_contains(run_ttsprep(1, "build", c.manifest, "--val", val, "-o", c.dir, NO_FEATURES, "max_rejected=1").err,
                    "no validation entry is left");
    assert_false(test_exists(c.dir, "nemo.args"));
}

static void test_a_speaker_who_loses_every_clip_is_named(void **state) {
    (void)state;
    corpus c = make_corpus(ENTRY("a.wav", "one", ", 'speaker': 'ann'") ENTRY("b.wav", "2", ", 'speaker': 'bob'"));
    const cJSON *report = build(c, 0, NO_FEATURES, "max_rejected=0.5");
    assert_contains(test_text_at(finding(report, "speaker_lost"), "message"), "\"bob\"");
    assert_null(strstr(compact(test_at(report, "findings")), "ann"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_same_file_or_a_copy_leaves_training),
        cmocka_unit_test(test_a_resampled_or_lossy_copy_leaves_training),
        cmocka_unit_test(test_another_voice_with_the_same_timing_is_no_copy),
        cmocka_unit_test(test_overlapping_parts_leave_training),
        cmocka_unit_test(test_overlapping_parts_of_a_converted_recording_leave_training),
        cmocka_unit_test(test_verify_finds_a_leak_in_a_folder),
        cmocka_unit_test(test_another_tools_folder_goes_by_its_manifests_names),
        cmocka_unit_test(test_one_manifest_for_both_is_no_validation),
        cmocka_unit_test(test_each_split_has_its_own_limit),
        cmocka_unit_test(test_a_speaker_who_loses_every_clip_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
