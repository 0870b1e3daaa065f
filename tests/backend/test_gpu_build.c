/* `build --device cuda`, on the emulator. */
#include "build/corpus.h"

#include <stdio.h>
#include <string.h>

#define EMULATOR "TTSPREP_CUDA_MODULE=" EMULATED_MODULE
#define AT_ONCE "TTSPREP_GPU_MIN_RUN_S=0"
#define SMALL_GPU "TTSPREP_EMULATOR_GPU_BYTES=500000"

enum { N_CLIPS = 40 }; /* more than a batch holds */

static corpus timed_corpus(void) {
    corpus c = make_corpus("");
    const char *lines = ENTRY("gone.wav", "hi", "");
    for (int i = 0; i < N_CLIPS; i++) {
        double seconds = 0.11 + 0.005 * (i * 7 % 10);
        test_write_speech(c.in, test_format("%d.wav", i), (test_speech){seconds, .f0_hz = 100 + 5 * i});
        lines = test_format("%s" ENTRY("%d.wav", "hi", ", 'tokens': ['p', 'q'], 'durations': [0.05, %f]"), lines, i,
                            seconds - 0.05);
    }
    set_manifest(c, lines);
    return c;
}

static test_result on_gpu(corpus c, const char *option, const char *variable) {
    return test_run((test_command){WORDS("build", c.manifest, "-o", c.dir, "--device", "cuda", "-j1", option),
                                   WORDS(EMULATOR, variable)});
}

static const cJSON *report_of(test_result result) {
    return test_parse_json(expect_exit(0, result).out);
}

static void test_same_bytes_for_any_threads_order_and_memory(void **state) {
    (void)state;
    corpus c = timed_corpus();
    assert_contains(expect_exit(0, on_gpu(c, NULL, NULL)).out, "features   on cuda-emulated");
    assert_string_equal(test_text_at(test_read_json(c.dir, "build.json"), "feature_device"), "cuda-emulated");
    expect_invariant(c.dir);
    const snapshot *first = take_snapshot(set_aside(c));
    expect_exit(0, on_gpu(c, "-j5", "TTSPREP_EMULATOR_SEED=77"));
    assert_string_equal(changed_bytes(first, take_snapshot(set_aside(c))), "");
    expect_exit(0, on_gpu(c, "-j2", SMALL_GPU));
    assert_string_equal(changed_bytes(first, take_snapshot(c.dir)), "");
    set_aside(c);
    build(c, 0, "--device=cpu");
    assert_null(strstr(changed_bytes(first, take_snapshot(c.dir)), ".wav"));
}

static const cJSON *on_auto(corpus c, const char *variable) {
    return report_of(
        test_run((test_command){WORDS("build", c.manifest, "-o", c.dir, "-j1", "--json"), WORDS(EMULATOR, variable)}));
}

static void test_auto_starts_the_gpu_only_for_work(void **state) {
    (void)state;
    corpus c = make_corpus(THREE_ENTRIES);
    const cJSON *report = on_auto(c, "TTSPREP_GPU_MIN_RUN_S=1000");
    assert_string_equal(test_text_at(report, "device"), "cpu");
    assert_contains(test_text_at(report, "device_detail"), "too short");
    report = on_auto(c, AT_ONCE);
    expect_counts(report, 0, 3, 0, 0);
    assert_string_equal(test_text_at(report, "device"), "cpu");
    assert_string_equal(test_text_at(report, "device_detail"), "");
    set_aside(c);
    assert_string_equal(test_text_at(on_auto(c, AT_ONCE), "device"), "cuda-emulated");
}

/* The clip's log-mel alone would not fit in this GPU, which has just the room for its start-up check. */
static void test_checks_need_no_room_for_finite_tracks(void **state) {
    (void)state;
    corpus c = make_corpus(ENTRY("a.wav", "one", ""));
    const char *const *env = WORDS(EMULATOR, AT_ONCE, "TTSPREP_EMULATOR_GPU_BYTES=500000");
    test_write_speech(c.in, "a.wav", (test_speech){.seconds = 24});
    const cJSON *report = report_of(test_run((test_command){WORDS("build", c.manifest, "-o", c.dir, "--json"), env}));
    assert_string_equal(test_text_at(report, "device"), "cuda-emulated");
    report = report_of(test_run((test_command){WORDS("verify", c.dir, "--json"), env}));
    assert_string_equal(test_text_at(report, "device"), "cuda-emulated");
}

static void test_a_merge_keeps_the_gpus_features(void **state) {
    (void)state;
    corpus c = make_corpus(ENTRY("a.wav", "one", ""));
    expect_exit(0, on_gpu(c, "--shard=0/1", NULL));
    assert_contains(run_ttsprep(2, "merge", c.dir, "--device=cpu").err, "made with --device cuda");
    expect_counts(report_of(test_run((test_command){WORDS("merge", c.dir, "--json"), WORDS(EMULATOR)})), 0, 1, 0, 0);
}

static void test_another_device_remakes_the_features_alone(void **state) {
    (void)state;
    corpus c = make_corpus(ENTRY("a.wav", "one", ""));
    assert_string_equal(test_text_at(build(c, 0, "--device=cpu"), "feature_device"), "cpu");
    const snapshot *before = take_snapshot(c.dir);
    expect_counts(report_of(on_gpu(c, "--json", NULL)), 1, 0, 0, 0);
    const char *changed = changed_files(before, take_snapshot(c.dir));
    for (const char *const *kind = WORDS("log_mel", "pitch", "energy", "align_prior_matrix"); *kind; kind++)
        assert_contains(changed, test_format("~sup_data/%s/a.pt", *kind));
    assert_null(strstr(changed, "a.wav"));
    expect_counts(report_of(on_gpu(c, "--json", NULL)), 0, 1, 0, 0);

    before = take_snapshot(c.dir);
    assert_int_equal(remove(test_format("%s/sup_data/align_prior_matrix/a.pt", c.dir)), 0);
    expect_counts(report_of(on_gpu(c, "--json", NULL)), 1, 0, 0, 0);
    assert_string_equal(changed_bytes(before, take_snapshot(c.dir)), "");

    expect_counts(build(c, 0, "--device=cpu"), 1, 0, 0, 0);
    expect_fresh_bytes(c, "--device=cpu");
}

static void test_deep_verification_accepts_each_layout_and_method(void **state) {
    (void)state;
    for (const char *const *setting = WORDS("layout=nemo", "layout=nemo_features", "layout=fastspeech2",
                                            "layout=fastpitch_dle", "pitch_method=speech", "pitch_frame_length=1501");
         *setting; setting++) {
        corpus c = make_corpus(ENTRY("a.wav", "one", ", 'tokens': ['W', 'N'], 'durations': [0.2, 0.3]")
                                   ENTRY("b.wav", "two", ", 'tokens': ['T', 'UW1'], 'durations': [0.1, 0.4]"));
        if (strstr(*setting, "dle")) set_manifest(c, THREE_ENTRIES); /* which takes no tokens */
        expect_exit(0, on_gpu(c, *setting, NULL));
        run_ttsprep(0, "verify", c.dir, "--deep", "--device=cpu");
        build(c, 0, "--device=cpu", *setting); /* keeps the audio, which was written from pinned memory */
        expect_fresh_bytes(c, "--device=cpu", *setting);
    }
}

static int count_done(corpus c) {
    int n_done = 0;
    for (int i = 0; i < N_CLIPS; i++) n_done += test_exists(c.dir, test_format("audio/%d.wav", i));
    return n_done;
}

/* A small GPU makes many batches, so a few tries find a call between two of them. */
static void test_device_failure_loses_nothing_done(void **state) {
    (void)state;
    corpus c = timed_corpus();
    test_result result = {0};
    for (int call = 100; count_done(c) == 0; call += 7) {
        check(call < 200, "no failure came between two batches");
        result =
            test_run((test_command){WORDS("build", c.manifest, "-o", c.dir, "--device", "cuda", "-j1"),
                                    WORDS(EMULATOR, SMALL_GPU, test_format("TTSPREP_EMULATOR_FAIL_CALL=%d", call))});
        if (result.status == 0) set_aside(c); /* a smaller batch got round it */
    }
    assert_contains(expect_exit(3, result).err, "--device cpu");
    assert_false(test_exists(c.dir, "build.json"));
    int n_done = count_done(c);
    assert_in_range(n_done, 1, N_CLIPS - 1);
    assert_int_equal(test_number_at(report_of(on_gpu(c, "--json", NULL)), "counts/reused"), n_done);
    const snapshot *resumed = take_snapshot(set_aside(c));
    expect_exit(0, on_gpu(c, NULL, NULL));
    assert_string_equal(changed_bytes(resumed, take_snapshot(c.dir)), "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_same_bytes_for_any_threads_order_and_memory),
        cmocka_unit_test(test_auto_starts_the_gpu_only_for_work),
        cmocka_unit_test(test_checks_need_no_room_for_finite_tracks),
        cmocka_unit_test(test_a_merge_keeps_the_gpus_features),
        cmocka_unit_test(test_another_device_remakes_the_features_alone),
        cmocka_unit_test(test_deep_verification_accepts_each_layout_and_method),
        cmocka_unit_test(test_device_failure_loses_nothing_done),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
