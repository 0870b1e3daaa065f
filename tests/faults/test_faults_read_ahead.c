/* Which recordings a build asks the system to fetch before their turn. The shim sees the requests, and refuses them. */
#include "build/corpus.h"
#include "faults/trial.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#define BUILD "build queue.jsonl -o out"

enum { N_CLIPS = 40, FIRST_FETCHED = 17 /* with one thread: the clip in hand, and 16 more */ };

static const fault refusal = {"a refused request", CALL_PREFETCHES, BLOW_FAIL_ONCE, EINVAL};

/* Clips 0.wav to 39.wav, which are enough for the aligner. */
static trial write_queue(const char *more_fields) {
    trial t = {.inputs = test_folder()};
    const char *lines = "";
    for (int i = 0; i < N_CLIPS; i++) {
        test_write_speech(t.inputs, test_format("%d.wav", i), (test_speech){1.6, .rate_hz = 8000, .f0_hz = 100 + i});
        lines = test_format("%s" ENTRY("%d.wav", "a b", "%s"), lines, i, more_fields);
    }
    test_write_json(t.inputs, "queue.jsonl", lines);
    return t;
}

static const char *run_refusing(const trial *t, const char *command, long request) {
    return expect_exit(0, test_wait(trial_start(t, command, &refusal, request))).err;
}

static void expect_requests(const char *err, long n_expected) {
    check(calls_counted(err) == n_expected, "not %ld requests: %s", n_expected, err);
}

static void expect_refused(const char *err, int clip) {
    check(strstr(err, test_format("/%d.wav, 0, %d) in ", clip, 4 << 20)), "not the first 4 MB of clip %d: %s", clip,
          err);
}

static void test_each_later_clip_is_asked_for_once_and_none_in_a_rerun(void **state) {
    (void)state;
    trial t = write_queue("");
    const char *err = run_refusing(&t, BUILD " -j1", 1);
    expect_refused(err, FIRST_FETCHED);
    expect_requests(err, N_CLIPS - FIRST_FETCHED);
    expect_requests(run_refusing(&t, BUILD " -j1", 0), 0);
    expect_refused(run_refusing(&t, BUILD " -j1 n_mels=20", N_CLIPS - FIRST_FETCHED), N_CLIPS - 1);
    expect_requests(run_refusing(&t, BUILD " -j4 n_mels=40", 0), N_CLIPS - FIRST_FETCHED - 3);
}

static void test_a_rerun_asks_for_nothing_where_clips_were_too_long(void **state) {
    (void)state;
    trial t = write_queue("");
    test_write_speech(t.inputs, "0.wav", (test_speech){3.0});
    run_refusing(&t, BUILD " -j1 max_duration=2", 0);
    expect_requests(run_refusing(&t, BUILD " -j1 max_duration=2", 0), 0);
}

static void test_a_shard_asks_for_its_own_clips(void **state) {
    (void)state;
    trial t = write_queue("");
    const char *err = run_refusing(&t, BUILD " -j1 --shard 1/2", 1);
    expect_refused(err, 1 + 2 * FIRST_FETCHED);
    expect_requests(err, N_CLIPS / 2 - FIRST_FETCHED);
}

static void test_a_file_is_not_fetched_for_a_part_of_it(void **state) {
    (void)state;
    trial t = write_queue(", 'offset': 0.5");
    expect_requests(run_refusing(&t, BUILD " -j1", 0), 0);
}

static void test_bad_entries_are_rejected_in_their_turn(void **state) {
    (void)state;
    trial t = write_queue("");
    assert_int_equal(mkfifo(test_format("%s/pipe.wav", t.inputs), 0600), 0);
    test_write_json(t.inputs, "bad.jsonl", ENTRY("gone.wav", "a", "") "{'text': oops}\n" ENTRY("pipe.wav", "a", ""));
    expect_requests(run_refusing(&t, BUILD " bad.jsonl -j1 max_rejected=1", 0), N_CLIPS - FIRST_FETCHED);
    assert_int_equal(cJSON_GetArraySize(test_read_jsonl(t.inputs, "out/rejected.jsonl")), 3);
}

static void test_a_path_starts_from_its_own_manifest(void **state) {
    (void)state;
    trial t = write_queue("");
    const char *elsewhere = test_folder();
    test_write_speech(elsewhere, "99.wav", (test_speech){0.5});
    test_write_json(elsewhere, "more.jsonl", ENTRY("99.wav", "a", ""));
    const char *command = test_format(BUILD " %s/more.jsonl -j1", elsewhere);
    expect_refused(run_refusing(&t, command, N_CLIPS - FIRST_FETCHED + 1), 99);
}

/* Or the sweep would stop trying this code, unnoticed, if the distance grew. */
static void test_the_sweep_has_enough_entries_to_read_ahead(void **state) {
    (void)state;
    scenario s = {"reading ahead", {0}, BUILD " -j1 features=[]"};
    trial t = trial_open(&s);
    expect_requests(expect_exit(0, test_wait(trial_disturb(&t, &refusal, 0))).err, 1);
    trial_close(&t);
}

static void test_the_aligner_reads_ahead_too(void **state) {
    (void)state;
    trial t = write_queue("");
    expect_requests(run_refusing(&t, BUILD " -j1" ALIGNING, 0), 2L * (N_CLIPS - FIRST_FETCHED));
    expect_requests(run_refusing(&t, BUILD " -j1" ALIGNING, 0), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_each_later_clip_is_asked_for_once_and_none_in_a_rerun),
        cmocka_unit_test(test_a_rerun_asks_for_nothing_where_clips_were_too_long),
        cmocka_unit_test(test_a_shard_asks_for_its_own_clips),
        cmocka_unit_test(test_a_file_is_not_fetched_for_a_part_of_it),
        cmocka_unit_test(test_bad_entries_are_rejected_in_their_turn),
        cmocka_unit_test(test_a_path_starts_from_its_own_manifest),
        cmocka_unit_test(test_the_sweep_has_enough_entries_to_read_ahead),
        cmocka_unit_test(test_the_aligner_reads_ahead_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
