/* Each allocation and each I/O call of a build fails in turn, and the build is killed at each. By default a seeded
 * sample of the calls is tried; TTSPREP_EXHAUSTIVE=1 tries them all. A first argument chooses tests, as in "*memory*",
 * and a second the scenarios whose names hold it. */
#include "faults/trial.h"

#include <errno.h>
#include <string.h>

/* One thread, so that the calls come in the same order every time. */
#define BUILD(manifest) "build " manifest ".jsonl -o out -j1"

static const scenario scenarios[] = {
    {"a first build", {0}, BUILD("new")},
    {"a rerun with other entries and settings",
     {BUILD("old")},
     BUILD("new") " n_mels=40 link_audio=true features=[log_mel,pitch,p_voiced]"},
    {"training the aligner", {0}, BUILD("minute") ALIGNING, .is_costly = true},
    {"a recorded aligner", {BUILD("minute") ALIGNING, BUILD("text") ALIGNING}, BUILD("more") ALIGNING},
    {"pitch_method=speech", {0}, BUILD("text") " pitch_method=speech"},
    {"recorded pitch ranges", {BUILD("text") " pitch_method=speech"}, BUILD("more") " pitch_method=speech"},
    {"layout=fastspeech2", {BUILD("old") " layout=fastspeech2"}, BUILD("new") " layout=fastspeech2"},
    {"layout=fastpitch_dle", {0}, BUILD("text") " layout=fastpitch_dle"},
    {"a shard", {BUILD("new") " --shard 0/2"}, BUILD("new") " --shard 1/2", "merge out"},
    {"a merge", {BUILD("new") " --shard 0/2", BUILD("new") " --shard 1/2"}, "merge out -j1"},
    {"a renamed recording", {BUILD("text")}, BUILD("renamed")},
    {"a relocation", {BUILD("text")}, "relocate out --to /elsewhere"},
    {"Vorbis, resampling and FFTW", {0}, BUILD("formats") " n_fft=1120 features=[log_mel]", .is_costly = true},
    {"reading ahead", {0}, BUILD("queue") " features=[]"},
    {"FLAC", {0}, BUILD("flac") " sample_rate=16000 features=[]"},
};

enum { MAX_COSTLY_RUNS = 100 };

#ifdef __SANITIZE_ADDRESS__ /* runs cost several times as much, and a killed one has no error path to check */
enum { N_KILLS_IN_EACH = 1, SAMPLES_COSTLY = false };
#else
enum { N_KILLS_IN_EACH = 10, SAMPLES_COSTLY = true };
#endif

static trial trials[TP_COUNT(scenarios)];
static size_t n_trials;
static const char *wanted_name = "";

static int open_trials(void **state) {
    (void)state;
    for (size_t i = 0; i < TP_COUNT(scenarios); i++)
        if (strstr(scenarios[i].name, wanted_name) && (!scenarios[i].is_costly || SAMPLES_COSTLY || is_exhaustive()))
            trials[n_trials++] = trial_open(&scenarios[i]);
    return 0;
}

static int close_trials(void **state) {
    (void)state;
    for (size_t i = 0; i < n_trials; i++) trial_close(&trials[i]);
    return 0;
}

/* A sample takes one call at random from each of `n_sampled` equal stretches of every scenario. */
static void sweep(fault f, long n_sampled) {
    uint64_t seed = (uint64_t)f.kinds << 8 | f.blow;
    long n_tried = 0, n_wrong = 0, n_by_ending[3] = {0};
    for (trial *t = trials; t < trials + n_trials; t++) {
        long n_calls = trial_count(t, &f), n_parts = t->scenario->is_costly ? 1 : n_sampled;
        if (is_exhaustive()) n_parts = t->scenario->is_costly ? MAX_COSTLY_RUNS : n_calls;
        if (n_parts > n_calls) n_parts = n_calls;
        for (long part = 0; part < n_parts; part++, n_tried++) {
            long first = part * n_calls / n_parts, end = (part + 1) * n_calls / n_parts;
            long target = 1 + first + (long)(test_random(&seed) % (uint64_t)(end - first));
            test_result result = test_wait(trial_disturb(t, &f, target));
            n_by_ending[result.status == 0 ? 0 : result.status < 128 ? 1 : 2]++;
            n_wrong += !trial_passes(t, &f, target, result);
        }
    }
    print_message("%s: %ld runs, of which %ld got over it, %ld stopped with an error and %ld died\n", f.name, n_tried,
                  n_by_ending[0], n_by_ending[1], n_by_ending[2]);
    check(n_wrong == 0, "%ld of %ld runs went wrong", n_wrong, n_tried);
    check(n_by_ending[0] < n_tried, "no run noticed the fault");
}

/* What is on disk changes only at I/O calls, so these are all the moments that differ. */
static void test_killed(void **state) {
    (void)state;
    sweep((fault){"killed", CALL_IS_IO, BLOW_KILL}, N_KILLS_IN_EACH);
}

static void test_full_disk(void **state) {
    (void)state;
    sweep((fault){"full disk", CALL_TAKES_SPACE, BLOW_FAIL_LASTINGLY, ENOSPC}, 2);
}

static void test_write_access_revoked(void **state) {
    (void)state;
    sweep((fault){"no write access", CALL_NEEDS_WRITE_ACCESS, BLOW_FAIL_LASTINGLY, EACCES}, 2);
}

static void test_io_fails_once(void **state) {
    (void)state;
    sweep((fault){"I/O fails once", CALL_IS_IO, BLOW_FAIL_ONCE, EIO}, 4);
}

static void test_io_fails_lastingly(void **state) {
    (void)state;
    sweep((fault){"I/O fails lastingly", CALL_IS_IO, BLOW_FAIL_LASTINGLY, EIO}, 2);
}

static void test_memory_fails_once(void **state) {
    (void)state;
    sweep((fault){"memory fails once", CALL_ALLOCATES, BLOW_FAIL_ONCE, ENOMEM}, 4);
}

static void test_memory_fails_lastingly(void **state) {
    (void)state;
    sweep((fault){"memory fails lastingly", CALL_ALLOCATES, BLOW_FAIL_LASTINGLY, ENOMEM}, 2);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_killed),
        cmocka_unit_test(test_full_disk),
        cmocka_unit_test(test_write_access_revoked),
        cmocka_unit_test(test_io_fails_once),
        cmocka_unit_test(test_io_fails_lastingly),
        cmocka_unit_test(test_memory_fails_once),
        cmocka_unit_test(test_memory_fails_lastingly),
    };
    if (argc > 1) cmocka_set_test_filter(argv[1]);
    if (argc > 2) wanted_name = argv[2];
    return cmocka_run_group_tests(tests, open_trials, close_trials);
}
