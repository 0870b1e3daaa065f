/* Ctrl-C, and a second build into the same folder. The shim picks the moments, so nothing here depends on speed. */
#include "faults/trial.h"

#include "base/file.h"
#include "build/corpus.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>

static const scenario rebuild = {"a rerun", {"build old.jsonl -o out"}, "build new.jsonl -o out -j1 n_mels=40"};

static long random_call(uint64_t *seed, long n_calls) {
    return 1 + (long)(test_random(seed) % (uint64_t)n_calls);
}

static void test_interrupted_at_any_moment(void **state) {
    (void)state;
    static const fault f = {"Ctrl-C", CALL_IS_IO, BLOW_INTERRUPT};
    trial t = trial_open(&rebuild);
    uint64_t seed = 1;
    long n_calls = trial_count(&t, &f), n_stopped = 0;
    for (long i = 0; i < (is_exhaustive() ? n_calls : 10); i++) {
        long target = is_exhaustive() ? i + 1 : random_call(&seed, n_calls);
        test_result result = test_wait(trial_disturb(&t, &f, target));
        tree left = tree_read(t.dir);
        for (size_t k = 0; k < left.count && !strstr(result.err, "without waiting"); k++)
            assert_null(strstr(left.files[k].name, "-tmp-"));
        tree_free(&left);
        assert_true(trial_passes(&t, &f, target, result));
        n_stopped += result.status != 0;
    }
    assert_true(n_stopped > 0);
    trial_close(&t);
}

/* A call that never returns stands for a clip of any length, a step of training, or a disk that has stopped answering.
 */
static void expect_to_stop_while_stuck(const scenario *s, int kinds, double share_done, const char *unfinished) {
    fault f = {"Ctrl-C while stuck", kinds, BLOW_INTERRUPT_AND_HANG};
    trial t = trial_open(s);
    long target = 1 + (long)(share_done * (double)trial_count(&t, &f));
    test_result result = test_wait(trial_disturb(&t, &f, target));
    assert_contains(result.err, "run the same command again");
    assert_non_null(tree_find(&t.after, unfinished));
    assert_false(test_exists(t.dir, unfinished) || test_exists(t.dir, "build.json"));
    assert_true(trial_passes(&t, &f, target, result));
    trial_close(&t);
}

static void test_interrupted_within_a_clip(void **state) {
    (void)state;
    static const scenario s = {"long clips", {0}, "build long.jsonl -o out -j1"};
    expect_to_stop_while_stuck(&s, CALL_READS_AUDIO, 0.5, "audio/long.wav");
}

static void test_interrupted_in_training(void **state) {
    (void)state;
    static const scenario s = {"training", {0}, "align minute.jsonl -o out -j1 --model-only"};
    expect_to_stop_while_stuck(&s, CALL_ALLOCATES, 0.5, "aligner.model");
}

static bool has_paused(test_process process) {
    siginfo_t info;
    return waitid(P_PID, (id_t)process.pid, &info, WSTOPPED | WEXITED | WNOWAIT) == 0 && info.si_code == CLD_STOPPED;
}

/* The first build is held still at one of its calls, while a second with other settings runs from start to end. Either
 * the second is turned away, or it has the folder to itself before the first gets there. */
static void expect_turns(const scenario *s, const char *rival) {
    static const fault f = {"a second build", CALL_IS_IO, BLOW_PAUSE};
    trial t = trial_open(s);
    uint64_t seed = 2;
    long n_calls = trial_count(&t, &f), n_refused = 0, n_admitted = 0;
    for (long i = 0; i < (is_exhaustive() ? n_calls : 8); i++) {
        long target = is_exhaustive() || i == 0 ? i + 1 : random_call(&seed, n_calls);
        test_process first = trial_disturb(&t, &f, target);
        assert_true(has_paused(first));
        tree before = tree_read(t.dir);
        test_result second = test_wait(trial_start(&t, rival, NULL, 0));
        tree after = tree_read(t.dir);
        if (second.status == 0) remove(test_format("%s/.ttsprep/shards/0-of-2.json", t.dir)); /* only merge reads it */
        assert_int_equal(kill(first.pid, SIGCONT), 0);
        test_result result = test_wait(first);
        if (second.status != 0) {
            assert_contains(expect_exit(3, second).err, "another run is writing");
            assert_null(tree_difference(&before, &after));
        }
        bool came_after =
            second.status == 0 && target > 1 && tree_find(&before, "build.json") && !tree_difference(&before, &t.after);
        if (!came_after) assert_true(trial_passes(&t, &f, target, result));
        *(second.status == 0 ? &n_admitted : &n_refused) += 1;
        tree_free(&before);
        tree_free(&after);
    }
    assert_true(n_refused > 0 && n_admitted > 0);
    trial_close(&t);
}

static void test_two_first_builds(void **state) {
    (void)state;
    static const scenario s = {"a first build", {0}, "build new.jsonl -o out -j1"};
    expect_turns(&s, "build new.jsonl -o out hop_length=128");
}

static void test_a_shard_beside_a_rerun(void **state) {
    (void)state;
    expect_turns(&rebuild, "build new.jsonl -o out hop_length=128 --shard 0/2");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_interrupted_at_any_moment), cmocka_unit_test(test_interrupted_within_a_clip),
        cmocka_unit_test(test_interrupted_in_training),   cmocka_unit_test(test_two_first_builds),
        cmocka_unit_test(test_a_shard_beside_a_rerun),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
