/* A rerun redoes just what changed, and ends with the bytes of a fresh run, however the one before it ended. */
#include "build/corpus.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define ALIGNED(id) ENTRY(id ".wav", "hi", ", 'alignment_filepath': '" id ".lab'")

static corpus aligned_corpus(void) {
    corpus c = make_corpus(ALIGNED("a") ALIGNED("b"));
    test_write(c.in, "a.lab", "0 2000000 x\n2000000 5000000 y\n");
    test_write(c.in, "b.lab", "0 3000000 y\n3000000 5000000 x\n");
    return c;
}

/* Builds again and gives the files that this touched, without "sup_data/" and ".pt". `setting` may be NULL. */
static const char *rerun(corpus c, const char *setting) {
    const snapshot *before = take_snapshot(c.dir);
    build(c, 0, setting);
    char *changes = (char *)test_format("%s", changed_files(before, take_snapshot(c.dir)));
    expect_fresh_bytes(c, setting);
    for (const char *const *part = WORDS("sup_data/", ".pt"); *part; part++)
        for (char *at; (at = strstr(changes, *part));) memmove(at, at + strlen(*part), strlen(at + strlen(*part)) + 1);
    return changes;
}

static void test_nothing_changed(void **state) {
    (void)state;
    corpus c = aligned_corpus();
    const char *findings = compact(test_at(build(c, 0), "findings"));
    assert_string_equal(rerun(c, NULL), "");
    const cJSON *report = build(c, 0);
    expect_counts(report, 0, 2, 0, 0);
    assert_string_equal(compact(test_at(report, "findings")), findings);
}

static void test_audio_changed(void **state) {
    (void)state;
    corpus c = aligned_corpus();
    build(c, 0);
    assert_int_equal(utimensat(AT_FDCWD, test_format("%s/b.wav", c.in), (struct timespec[]){{1000}, {1000}}, 0), 0);
    assert_string_equal(rerun(c, NULL), "");
    test_write_speech(c.in, "a.wav", (test_speech){.f0_hz = 300});
    assert_string_equal(rerun(c, NULL),
                        "~audio/a.wav ~measures.jsonl ~nemo.args ~pitch_stats.json ~energy/a ~log_mel/a ~pitch/a "
                        "~token_energy/a ~token_pitch/a");
}

static void test_text_changed(void **state) {
    (void)state;
    corpus c = make_corpus(THREE_ENTRIES);
    build(c, 0);
    set_manifest(c, ENTRY("a.wav", "won", "") ENTRY("b.wav", "deux", "") ENTRY("c.wav", "three", ""));
    assert_string_equal(rerun(c, NULL), "~measures.jsonl ~align_prior_matrix/b ~tokens/a ~tokens/b ~train.jsonl");
}

static void test_alignment_changed(void **state) {
    (void)state;
    corpus c = aligned_corpus();
    build(c, 0);
    test_write(c.in, "a.lab", "0 1000000 x\n1000000 5000000 y\n");
    assert_string_equal(rerun(c, NULL), "~measures.jsonl ~durations/a ~token_energy/a ~token_pitch/a");
}

static void test_one_setting_changed(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"n_mels=40", "~nemo.args ~log_mel/a"},
        {"highfreq=7000", "~nemo.args ~log_mel/a"},
        {"lowfreq=50", "~nemo.args ~log_mel/a"},
        {"window=hamming", "~nemo.args ~energy/a ~log_mel/a ~token_energy/a"},
        {"n_fft=2048", "~nemo.args ~energy/a ~log_mel/a ~token_energy/a"},
        {"pitch_fmin=80", "~nemo.args ~pitch_stats.json ~pitch/a ~token_pitch/a"},
        {"use_beta_binomial_interpolator=true", "~nemo.args ~align_prior_matrix/a"},
        {"hop_length=128", "~nemo.args ~pitch_stats.json ~align_prior_matrix/a ~durations/a ~energy/a ~log_mel/a "
                           "~pitch/a ~token_energy/a ~token_pitch/a"},
        {"resampler=sinc_best", ""},
        {"trim_top_db=20", ""},
        {"features=[log_mel,pitch,align_prior_matrix,p_voiced]", "~nemo.args -energy/a +p_voiced/a -token_energy/a"},
        {"features=[log_mel,energy,align_prior_matrix]",
         "~measures.jsonl ~nemo.args -pitch_stats.json -pitch/a -token_pitch/a"},
    };
    corpus c = aligned_corpus();
    set_manifest(c, ALIGNED("a"));
    build(c, 0);
    const snapshot *original = take_snapshot(c.dir);
    for (size_t i = 0; i < TP_COUNT(cases); i++) {
        assert_string_equal(rerun(c, cases[i][0]), cases[i][1]);
        build(c, 0);
        assert_string_equal(changed_bytes(original, take_snapshot(c.dir)), "");
    }
}

static void test_trimming_and_rate_changed(void **state) {
    (void)state;
    corpus c = make_corpus(ENTRY("padded.wav", "hi", ""));
    test_write_speech(c.in, "padded.wav", (test_speech){.silence_s = 0.3});
    build(c, 0);
    assert_contains(rerun(c, "sample_rate=24000"), "~audio/padded.wav");
    assert_contains(rerun(c, "trim=true"), "~audio/padded.wav");
    build(c, 0, "trim=true", "trim_top_db=6");
    expect_fresh_bytes(c, "trim=true", "trim_top_db=6");
}

static void test_outputs_deleted_or_emptied(void **state) {
    (void)state;
    corpus c = aligned_corpus();
    build(c, 0);
    for (const char *const *name = WORDS("audio/a.wav", "sup_data/token_pitch/b.pt", "symbols.json"); *name; name++)
        assert_int_equal(remove(test_format("%s/%s", c.dir, *name)), 0);
    test_write(c.dir, "sup_data/pitch/a.pt", ""); /* anything else might be an edit, and would be set aside */
    test_write(c.dir, "train.jsonl", "");
    assert_string_equal(rerun(c, NULL), "+audio/a.wav ~pitch/a +token_pitch/b +symbols.json ~train.jsonl");
}

static void test_dropped_entries_go_and_foreign_files_stay(void **state) {
    (void)state;
    const char *const *foreign =
        WORDS("notes.txt", "audio/mine.wav", "sup_data/pitch/mine.pt", "sup_data/p_voiced/a.pt");
    corpus c = make_corpus(ENTRY("a.wav", "one", "") ENTRY("b.wav", "two", ""));
    build(c, 0, "--val", test_write_json(c.in, "val.jsonl", ENTRY("c.wav", "three", "")), "features=[pitch]");
    set_manifest(c, ENTRY("a.wav", "one", "") ENTRY("b.wav", "два", ""));
    for (const char *const *name = foreign; *name; name++) test_write(c.dir, *name, "mine");
    const snapshot *before = take_snapshot(c.dir);
    build(c, 0, "features=[]", "max_rejected=0.5");
    assert_string_equal(
        changed_files(before, take_snapshot(c.dir)),
        "-audio/b.wav -audio/c.wav ~measures.jsonl ~nemo.args -pitch_stats.json ~rejected.jsonl -sup_data/pitch/a.pt "
        "-sup_data/pitch/b.pt -sup_data/pitch/c.pt -sup_data/tokens/b.pt -sup_data/tokens/c.pt "
        "~train.jsonl -val.jsonl");
    for (const char *const *name = foreign; *name; name++)
        assert_int_equal(remove(test_format("%s/%s", c.dir, *name)), 0);
    expect_fresh_bytes(c, "features=[]", "max_rejected=0.5");
}

static void test_a_missing_disk_costs_no_work(void **state) {
    (void)state;
    corpus c = make_corpus(ENTRY("disk/a.wav", "one", ""));
    const char *disk = test_format("%s/disk", c.in), *away = test_format("%s/away", c.in);
    test_write_speech(disk, "a.wav", (test_speech){0});
    build(c, 0);
    assert_int_equal(rename(disk, away), 0);
    build(c, 1);
    assert_int_equal(rename(away, disk), 0);
    expect_counts(build(c, 0), 0, 1, 0, 0);
    expect_fresh_bytes(c);
}

static void test_damaged_ledger(void **state) {
    (void)state;
    corpus c = aligned_corpus();
    build(c, 0);
    const snapshot *original = take_snapshot(c.dir);
    size_t ends[2], whole_bytes; /* of the two entries' records, which come first */
    const char *whole = test_read(test_format("%s/.ttsprep/ledger", c.dir), &whole_bytes);
    const char *first = strchr(strstr(whole, "\nfacts ") + 1, '\n') + 1;
    const char *second = memmem(first + 1, whole_bytes - (size_t)(first + 1 - whole), first, 16);
    assert_non_null(second); /* both start with one length of id and one mask */
    ends[0] = (size_t)(second - whole);
    ends[1] = ends[0] + (size_t)(second - first);
    const size_t places[] = {0, 15, 16, 17, 100, ends[0] - 1, ends[0], ends[1] - 1, ends[1]};
    for (size_t i = 0; i < 2 * TP_COUNT(places); i++) {
        size_t size, place = places[i / 2];
        char *ledger = (char *)test_read(test_format("%s/.ttsprep/ledger", c.dir), &size);
        assert_true(place < size);
        ledger[place] ^= 0x40;
        test_write_bytes(c.dir, ".ttsprep/ledger", ledger, i % 2 ? size : place);
        assert_int_equal(test_number_at(build(c, 0), "counts/reused"), (place >= ends[0]) + (place >= ends[1]));
        assert_string_equal(changed_bytes(original, take_snapshot(c.dir)), "");
    }
}

static void test_write_failure(void **state) {
    (void)state;
    corpus c = make_corpus(ENTRY("a.wav", "one", "") ENTRY("long.wav", "two", ""));
    test_write_speech(c.in, "long.wav", (test_speech){.seconds = 2});
    test_result result =
        expect_exit(3, test_run((test_command){WORDS("build", c.manifest, "-o", c.dir, "-j1", "--device=cpu"),
                                               .max_file_bytes = 60000}));
    assert_contains(result.err, "audio/long.wav: cannot write: File too large");
    assert_false(test_exists(c.dir, "build.json") || test_exists(c.dir, "audio/long.wav"));
    const snapshot *left = take_snapshot(c.dir);
    expect_counts(build(c, 0), 1, 1, 0, 0);
    assert_null(strstr(changed_files(left, take_snapshot(c.dir)), "-tmp-"));
    expect_fresh_bytes(c);
}

enum { N_CLIPS = 60 };

static corpus long_corpus(void) {
    const char *lines = "";
    for (int i = 0; i < N_CLIPS; i++) lines = test_format("%s" ENTRY("%d.wav", "hi", ""), lines, i);
    corpus c = make_corpus(lines);
    for (int i = 0; i < N_CLIPS; i++)
        test_write_speech(c.in, test_format("%d.wav", i), (test_speech){0.2, .f0_hz = 100 + i});
    return c;
}

static bool has_ended(test_process process) {
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)process.pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

/* Signals a build `delay_us` after it has written the log-mel of one clip. */
static test_result interrupt(corpus c, const char *setting, int clip, int delay_us, int signal_number) {
    const char *watched = test_format("%s/sup_data/log_mel/%d.pt", c.dir, clip);
    tp_stamp before = {0}, now = {0};
    if (tp_file_stamp(watched, &before)) now = before;
    test_process process =
        test_start((test_command){WORDS("build", c.manifest, "-o", c.dir, "-j2", "--device=cpu", setting)});
    while (tp_stamps_equal(before, now) && !has_ended(process)) {
        usleep(100);
        tp_file_stamp(watched, &now);
    }
    usleep((useconds_t)delay_us);
    assert_int_equal(kill(process.pid, signal_number), 0);
    return test_wait(process);
}

/* Odd rounds kill a first build. Even ones kill a build with other settings, which must not pass for up to date. */
static void test_killed(void **state) {
    (void)state;
    corpus c = long_corpus();
    build(c, 0);
    const snapshot *fresh = take_snapshot(c.dir);
    uint64_t seed = 1;
    int n_killed = 0;
    for (int round = 0; round < 8; round++) {
        if (round % 2) set_aside(c);
        int clip = (int)(test_random(&seed) % N_CLIPS), delay_us = (int)(test_random(&seed) % 1000);
        test_result result = interrupt(c, round % 2 ? NULL : "sample_rate=16000", clip, delay_us, SIGKILL);
        n_killed += result.status == 128 + SIGKILL && !test_exists(c.dir, "build.json");
        build(c, 0);
        assert_string_equal(changed_bytes(fresh, take_snapshot(c.dir)), "");
    }
    assert_true(n_killed > 0);
}

static void test_temporary_files_of_a_killed_run_are_removed(void **state) {
    (void)state;
    corpus c = make_corpus(THREE_ENTRIES);
    for (const char *const *folder = WORDS(".", ".ttsprep", "audio", "sup_data/pitch", "sup_data/p_voiced"); *folder;
         folder++)
        test_write(c.dir, test_format("%s/.ttsprep-tmp-1-2", *folder), "half a file");
    build(c, 0);
    expect_fresh_bytes(c);
}

/* The signal is noticed within a tenth of a second, so the clips left must take much longer than that. */
static void test_interrupted(void **state) {
    (void)state;
    const char *lines = ENTRY("a.wav", "hi", "");
    for (int i = 0; i < 500; i++) lines = test_format("%s" ENTRY("long.wav", "hi", ", 'offset': %d"), lines, i % 2);
    corpus c = make_corpus(test_format(ENTRY("0.wav", "hi", "") "%s", lines));
    test_write_speech(c.in, "0.wav", (test_speech){0});
    test_write_speech(c.in, "long.wav", (test_speech){.seconds = 10});
    const char *said = expect_exit(128 + SIGINT, interrupt(c, NULL, 0, 0, SIGINT)).err;
    assert_contains(said, "run the same command again");
    assert_false(test_exists(c.dir, "build.json"));
    const snapshot *left = take_snapshot(c.dir);

    set_manifest(c, ENTRY("0.wav", "hi", "") ENTRY("b.wav", "hi", ""));
    expect_counts(build(c, 0), 1, 1, 0, 0);
    if (!strstr(said, "without waiting")) assert_null(strstr(changed_files(left, take_snapshot(c.dir)), "-tmp-"));
    expect_fresh_bytes(c);
}

static void test_the_featurizers_layout(void **state) {
    (void)state;
    corpus c = corpus_at(test_source_path("data-samples/val.jsonl"));
    const char *layout = "layout=nemo_features";
    build(c, 0, layout);
    assert_string_equal(test_text_at(test_read_jsonl(c.dir, "val.jsonl"), "0/speaker"), "lj");
    assert_false(test_exists(c.dir, "sup_data"));
    run_ttsprep(0, "verify", c.dir, "--deep");
    /* The statistics of energy are over voiced frames, so they must follow a change to either feature, and outlast a
     * rerun that computes only one. */
    build(c, 0, layout, "pitch_fmin=100");
    expect_fresh_bytes(c, layout, "pitch_fmin=100");
    build(c, 0, layout, "pitch_fmin=100", "n_mels=40");
    assert_int_equal(remove(test_format("%s/features/token_pitch/%s.npy", c.dir,
                                        id_of(test_at(test_read_jsonl(c.dir, "val.jsonl"), "0")))),
                     0);
    expect_counts(build(c, 0, layout, "pitch_fmin=100", "n_mels=40"), 1, 1, 0, 0);
    expect_fresh_bytes(c, layout, "pitch_fmin=100", "n_mels=40");
    assert_contains(run_ttsprep(2, "build", c.manifest, "-o", c.dir).err, "another layout");
    assert_contains(run_ttsprep(2, "config", layout, "win_length=800").err, "n_fft=800");
}

static void test_a_failed_rerun_removes_nothing(void **state) {
    (void)state;
    corpus c = make_corpus(ENTRY("disk/d.wav", "one", "") ENTRY("b.wav", "two", ""));
    const char *disk = test_format("%s/disk", c.in), *away = test_format("%s/away", c.in);
    test_write_speech(disk, "d.wav", (test_speech){0});
    build(c, 0);
    assert_int_equal(rename(disk, away), 0);
    build(c, 1);
    assert_int_equal(rename(away, disk), 0);
    expect_counts(build(c, 0), 0, 2, 0, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_featurizers_layout),
        cmocka_unit_test(test_nothing_changed),
        cmocka_unit_test(test_audio_changed),
        cmocka_unit_test(test_text_changed),
        cmocka_unit_test(test_alignment_changed),
        cmocka_unit_test(test_one_setting_changed),
        cmocka_unit_test(test_trimming_and_rate_changed),
        cmocka_unit_test(test_outputs_deleted_or_emptied),
        cmocka_unit_test(test_dropped_entries_go_and_foreign_files_stay),
        cmocka_unit_test(test_a_missing_disk_costs_no_work),
        cmocka_unit_test(test_damaged_ledger),
        cmocka_unit_test(test_write_failure),
        cmocka_unit_test(test_killed),
        cmocka_unit_test(test_temporary_files_of_a_killed_run_are_removed),
        cmocka_unit_test(test_interrupted),
        cmocka_unit_test(test_a_failed_rerun_removes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
