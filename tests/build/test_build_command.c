/* The command line: statuses, streams, the progress bar, threads and devices. */
#include "build/corpus.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define EMULATOR "TTSPREP_CUDA_MODULE=" EMULATED_MODULE

static void test_wrong_command_lines(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"--fast", "no option --fast"},
        {"--ref", "no option --ref"}, /* short for --refit */
        {"--set", "--set needs a value"},
        {"-j0", "-j 0"},
        {"--device=tpu", "auto, cpu or cuda"},
        {"hop_lenght=200", "did you mean hop_length"},
        {"punct=yes", "true or false"},
        {"-cnowhere", "22050"},
        {"nowhere.jsonl", "nowhere.jsonl: no such file"},
        {"alignments=nowhere", "no such folder"},
        {"durations=import", "alignments=FOLDER"},
        {"tokenizer=Klingon", "Klingon"},
    };
    corpus c = make_corpus(THREE_ENTRIES);
    for (size_t i = 0; i < TP_COUNT(cases); i++) {
        test_result result = run_ttsprep(2, "build", c.manifest, "-o", c.dir, cases[i][0]);
        assert_contains(result.err, cases[i][1]);
        assert_string_equal(result.out, "");
        assert_false(test_exists(c.dir, "audio"));
    }
    assert_contains(run_ttsprep(2, "build", c.manifest).err, "-o DIR");
    assert_contains(run_ttsprep(2, "align", c.manifest, "-o", c.dir, "--device=cuda").err, "belongs to build");
    assert_contains(run_ttsprep(3, "build", c.manifest, "-o", test_format("%s/a.wav/out", c.in)).err,
                    "cannot create the folder");
    assert_contains(run_ttsprep(0, "build", "--help").out, "--val");
}

static void test_streams(void **state) {
    (void)state;
    corpus c = make_corpus(THREE_ENTRIES);
    test_result result = run_ttsprep(0, "build", c.manifest, "-o", c.dir, "--device", "cpu");
    assert_contains(result.out, "Prepared 3 of 3 entries");
    assert_contains(result.out, "verified   on cpu");
    assert_contains(result.err, "no_validation_set");
    assert_null(strchr(result.err, '\r'));

    result = run_ttsprep(0, "build", c.manifest, "-o", c.dir, "--json", "--set", "n_mels=40");
    const cJSON *printed = test_parse_json(result.out), *stored = test_read_json(c.dir, "build.json");
    assert_string_equal(compact(test_at(printed, "counts")), compact(test_at(stored, "counts")));
    assert_int_equal(test_number_at(stored, "settings/n_mels"), 40);
    assert_int_equal(test_number_at(stored, "format_version"), 2);

    result = run_ttsprep(0, "build", c.manifest, "-o", c.dir, "--quiet");
    assert_string_equal(test_format("%s%s", result.out, result.err), "");
    set_manifest(c, THREE_ENTRIES ENTRY("gone.wav", "four", ""));
    result = run_ttsprep(1, "build", c.manifest, "-o", c.dir, "--quiet");
    assert_string_equal(result.out, "");
    assert_contains(result.err, "gone.wav");
}

static void test_relative_paths_with_spaces(void **state) {
    (void)state;
    corpus c = make_corpus("");
    test_write_json(c.in, "my lists/all.jsonl", ENTRY("a.wav", "from the working directory", ""));
    expect_exit(0, test_run((test_command){WORDS("build", "my lists/all.jsonl", "-o", "my data/x/"), .cwd = c.in}));
    expect_invariant(test_format("%s/my data/x", c.in));
}

static const char *seen_on_terminal(const char *terminal, const char *option) {
    corpus c = make_corpus(THREE_ENTRIES);
    int master = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    if (master < 0) {
        print_message("skipped: this machine has no pseudo-terminals\n");
        skip();
    }
    assert_true(grantpt(master) == 0 && unlockpt(master) == 0);
    test_process process = test_start((test_command){WORDS("build", c.manifest, "-o", c.dir, option), WORDS(terminal),
                                                     .stderr_path = ptsname(master)});
    const char *seen = "";
    char block[1024];
    for (ssize_t got; (got = read(master, block, sizeof block)) > 0;)
        seen = test_format("%s%.*s", seen, (int)got, block);
    close(master);
    assert_null(strchr(expect_exit(0, test_wait(process)).out, '\r'));
    return seen;
}

static void test_progress_bar(void **state) {
    (void)state;
    const char *seen = seen_on_terminal("TERM=xterm", NULL);
    assert_contains(seen, "\rPreparing [####");
    assert_contains(seen, "#] 3/3 ");
    assert_contains(seen, " clips/s  0:00 left\033[K\r\033[K"); /* erased before the warnings */
    assert_string_equal(seen_on_terminal("TERM=xterm", "--quiet"), "");
    seen = seen_on_terminal("TERM=dumb", NULL);
    assert_contains(seen, "no_validation_set");
    assert_null(strchr(seen, '\033'));
}

/* Enough clips for several batches on a device, of several lengths and speakers, with a fault among them. */
static corpus varied_corpus(void) {
    corpus c = make_corpus("");
    const char *lines = ENTRY("gone.wav", "hi", "");
    for (int i = 0; i < 40; i++) {
        double seconds = 0.15 + 0.01 * (i * 7 % 20);
        test_write_speech(c.in, test_format("%d.wav", i),
                          (test_speech){seconds, .f0_hz = 100 + 5 * i, .rate_hz = i % 4 ? RATE_HZ : 48000});
        lines = test_format(
            "%s" ENTRY("%d.wav", "hi %c", ", 'speaker': 's%d', 'tokens': ['p%d', 'q'], 'durations': [0.1, %f]"), lines,
            i, 'a' + i % 26, i % 3, i % 11, seconds - 0.1);
    }
    set_manifest(c, lines);
    return c;
}

static test_result build_on_emulator(corpus c, const char *jobs, int failing_call) {
    return test_run((test_command){
        WORDS("build", c.manifest, "-o", c.dir, "--device", "auto", jobs),
        WORDS(EMULATOR, "TTSPREP_GPU_MIN_RUN_S=0", test_format("TTSPREP_EMULATOR_FAIL_CALL=%d", failing_call))});
}

static void test_same_bytes_for_any_threads_and_device(void **state) {
    (void)state;
    corpus c = varied_corpus();
    const char *findings = compact(test_at(build(c, 0, "-j1"), "findings"));
    expect_invariant(c.dir);
    const snapshot *first = take_snapshot(set_aside(c));
    for (const char *const *jobs = WORDS("-j2", "-j7"); *jobs; jobs++) {
        assert_string_equal(compact(test_at(build(c, 0, *jobs), "findings")), findings);
        assert_string_equal(changed_bytes(first, take_snapshot(set_aside(c))), "");
    }
    for (const char *const *jobs = WORDS("-j1", "-j7"); *jobs; jobs++) {
        assert_contains(expect_exit(0, build_on_emulator(c, *jobs, 0)).out, "verified   on cuda-emulated");
        assert_string_equal(test_text_at(test_read_json(c.dir, "build.json"), "device"), "cuda-emulated");
        assert_string_equal(changed_bytes(first, take_snapshot(set_aside(c))), "");
    }
}

static void test_without_a_device(void **state) {
    (void)state;
    corpus c = make_corpus(THREE_ENTRIES);
    const char *const *env = WORDS("CUDA_VISIBLE_DEVICES=", "TTSPREP_CUDA_MODULE=");
    test_result result =
        expect_exit(3, test_run((test_command){WORDS("build", c.manifest, "-o", c.dir, "--device=cuda"), env}));
    assert_contains(result.err, "--device cpu");
    assert_false(test_exists(c.dir, "."));
    result = expect_exit(0, test_run((test_command){WORDS("build", c.manifest, "-o", c.dir), env}));
    assert_contains(result.out, "verified   on cpu");
}

/* The first calls open the GPU, and the later ones carry batches. With --device cuda a failure ends the build, which
 * tests/backend covers. */
static void test_the_cpu_takes_over_from_a_failing_gpu(void **state) {
    (void)state;
    corpus c = varied_corpus();
    build(c, 0, "--device=cpu");
    const snapshot *sound = take_snapshot(set_aside(c));
    int n_taken_over = 0;
    for (int call = 15; call <= 45; call += 6) {
        n_taken_over += strstr(expect_exit(0, build_on_emulator(c, "-j1", call)).out, "on cpu (CUDA could not") != NULL;
        assert_string_equal(changed_bytes(sound, take_snapshot(set_aside(c))), "");
    }
    assert_in_range(n_taken_over, 3, 6);
}

static void test_quiet_failure_shows_no_warnings(void **state) {
    (void)state;
    corpus c = make_corpus(ENTRY("a.wav", "room 1", "") ENTRY("gone.wav", "two", ""));
    const char *said = run_ttsprep(1, "build", c.manifest, "-o", c.dir, "--quiet").err;
    assert_contains(said, "left out: audio_missing");
    assert_null(strstr(said, "warning"));
}

static void test_json_of_a_run_with_no_result(void **state) {
    (void)state;
    corpus c = make_corpus(THREE_ENTRIES);
    const struct {
        test_result result;
        const char *code, *message_part;
    } cases[] = {
        {run_ttsprep(2, "build", "--no\"such\n\xC3\xA9\xFF", "--json"), "usage", "--no\"such\n\xC3\xA9\xEF\xBF\xBD;"},
        {run_ttsprep(2, "build", c.manifest, "-o", c.dir, "hop=1", "--json"), "unknown_setting", "hop_length"},
        {run_ttsprep(2, "verify", "nowhere", "--json"), "not_a_dataset", "nowhere"},
        {run_ttsprep(2, "manifest", "--json"), "usage", "manifest --help"},
        {run_ttsprep(3, "build", c.manifest, "-o", test_format("%s/below", c.manifest), "--json"), "",
         "cannot create the folder"},
    };
    for (size_t i = 0; i < TP_COUNT(cases); i++) {
        const cJSON *said = test_parse_json(cases[i].result.out);
        assert_true(cJSON_IsFalse(test_at(said, "ok")));
        assert_contains(test_text_at(test_at(said, "error"), "code"), cases[i].code);
        assert_contains(test_text_at(test_at(said, "error"), "message"), cases[i].message_part);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_wrong_command_lines),
        cmocka_unit_test(test_streams),
        cmocka_unit_test(test_relative_paths_with_spaces),
        cmocka_unit_test(test_progress_bar),
        cmocka_unit_test(test_same_bytes_for_any_threads_and_device),
        cmocka_unit_test(test_without_a_device),
        cmocka_unit_test(test_the_cpu_takes_over_from_a_failing_gpu),
        cmocka_unit_test(test_quiet_failure_shows_no_warnings),
        cmocka_unit_test(test_json_of_a_run_with_no_result),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
