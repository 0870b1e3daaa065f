/* What every layout must do. A trainer joins by its row in src/trainers/registry.c. */
#include "trainers/registry.h"

#include "faults/trial.h"
#include "verify/verdict.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define SPEAKER(name) ", 'speaker': '" name "'"
#define PHONES ", 'tokens': ['S', 'IY1', 'T'], 'durations': [0.1, 0.25, 0.15]"
/* NOLINTBEGIN(bugprone-macro-parentheses): `more` is joined to a string */
#define ENTRIES(more)                                                                                                  \
    ENTRY("a.wav", "one", SPEAKER("ann") more)                                                                         \
    ENTRY("b.wav", "two", SPEAKER("ann") more) ENTRY("c.wav", "six", SPEAKER("ann") more)
/* NOLINTEND(bugprone-macro-parentheses) */

typedef struct {
    const tp_trainer *trainer;
    const char *setting;
    bool needs_labels;
} subject;

/* Text alone, unless the trainer refuses a corpus without durations. */
static subject subject_of(const tp_layout *layout) {
    subject s = {(const tp_trainer *)layout, test_format("layout=%s", layout->name)};
    corpus c = make_corpus(ENTRIES(""));
    s.needs_labels =
        test_run((test_command){WORDS("build", c.manifest, "-o", c.dir, s.setting, "language=en")}).status == 2;
    return s;
}

static corpus inputs_for(const subject *s) {
    corpus c = make_corpus(s->needs_labels ? ENTRIES(PHONES) : ENTRIES(""));
    test_write_speech(c.in, "d.wav", (test_speech){.f0_hz = 300, .seconds = 0.5});
    test_write_json(c.in, "val.jsonl",
                    s->needs_labels ? ENTRY("d.wav", "ten", SPEAKER("ann") PHONES)
                                    : ENTRY("d.wav", "ten", SPEAKER("ann")));
    return c;
}

#define WITH(s, c) (s)->setting, "language=en", "--val", test_format("%s/val.jsonl", (c).in)

static corpus built(const subject *s) {
    corpus c = inputs_for(s);
    expect_counts(build(c, 0, WITH(s, c)), 4, 0, 0, 0);
    return c;
}

static const char *path_of(const subject *s, corpus c, tp_kind kind, int line) {
    tp_error err;
    tp_buf path = {0};
    const char *id = id_of(cJSON_GetArrayItem(test_read_jsonl(c.dir, "train.jsonl"), line));
    assert_ok(tp_scheme_path(&s->trainer->scheme, c.dir, kind, id, &path, &err));
    return test_keep(path.data);
}

static void swap(const char *a, const char *b) {
    assert_int_equal(rename(a, test_format("%s~", a)) | rename(b, a) | rename(test_format("%s~", a), b), 0);
}

static void test_builds_and_verifies(void **state) {
    const subject *s = *state;
    corpus c = built(s);
    assert_int_equal(test_number_at(verify(0, c.dir, "--strict"), "utterances"), 4);
    swap(path_of(s, c, TP_KIND_WAV, 0), path_of(s, c, TP_KIND_WAV, 2));
    assert_contains(codes_of(verify(1, c.dir), "error"), "file_modified");
}

/* Without the ledger's hashes, only computing a mel again shows that it is another clip's. */
static void test_verifies_deeply(void **state) {
    const subject *s = *state;
    corpus c = inputs_for(s);
    build(c, 0, WITH(s, c), "features=[log_mel,pitch,energy]");
    verify(0, c.dir, "--deep", "--strict");
    swap(path_of(s, c, TP_KIND_LOG_MEL, 0), path_of(s, c, TP_KIND_LOG_MEL, 2));
    assert_int_equal(unlink(test_format("%s/.ttsprep/ledger", c.dir)), 0);
    verify(0, c.dir);
    assert_contains(codes_of(verify(1, c.dir, "--deep"), "error"), "wrong_content");
}

static void test_reruns(void **state) {
    const subject *s = *state;
    corpus c = built(s);
    const snapshot *before = take_snapshot(c.dir);
    int watch = watch_recordings(c.in);
    expect_counts(build(c, 0, WITH(s, c)), 0, 4, 0, 0);
    assert_int_equal(count_opened_recordings(watch), 0);
    assert_string_equal(changed_files(before, take_snapshot(c.dir)), "");
    swap(test_format("%s/a.wav", c.in), test_format("%s/b.wav", c.in));
    expect_counts(build(c, 0, WITH(s, c)), 2, 2, 0, 0);
    expect_fresh_bytes(c, WITH(s, c));
}

static void test_shards(void **state) {
    const subject *s = *state;
    corpus c = inputs_for(s);
    for (int shard = 0; shard < 3; shard++)
        run_ttsprep(0, "build", c.manifest, "-o", c.dir, WITH(s, c), "--shard", test_format("%d/3", shard));
    expect_counts(test_parse_json(run_ttsprep(0, "merge", c.dir, "--json").out), 0, 4, 0, 0);
    expect_fresh_bytes(c, WITH(s, c));
}

static void expect_no_mention(const char *dir, const char *text) {
    tree files = tree_read(dir);
    for (const tree_file *file = files.files; file < files.files + files.count; file++)
        check(!strstr(tp_buf_text(&file->contents), text), "%s still names %s", file->name, text);
    tree_free(&files);
}

static void test_relocates(void **state) {
    const subject *s = *state;
    corpus c = built(s);
    const char *old_dir = c.dir, *hidden = test_format("%s.gone", c.in);
    c.dir = copy_of_folder(old_dir);
    assert_int_equal(rename(old_dir, test_format("%s.gone", old_dir)) | rename(c.in, hidden), 0);
    test_result moved = test_run((test_command){WORDS("verify", "--json", c.dir)});
    assert_contains(test_text_at(finding(test_parse_json(moved.out), "folder_moved"), "fix"), "ttsprep relocate");
    run_ttsprep(0, "relocate", c.dir);
    verify(0, c.dir, "--deep", "--strict");
    expect_no_mention(c.dir, old_dir);

    assert_int_equal(rename(hidden, c.in), 0);
    const cJSON *report = build(c, 0, WITH(s, c));
    expect_counts(report, 0, 4, 0, 0);
    assert_null(test_with_code(test_at(report, "findings"), "output_edited"));
    expect_fresh_bytes(c, WITH(s, c));
}

static void test_survives_kills(void **state) {
    enum { N_SAMPLED = 12 };
    const subject *s = *state;
    const char *command = test_format("build %%s.jsonl -o out -j1 min_duration=0.1 language=en %s", s->setting);
    scenario rerun = {s->setting,
                      {test_format(command, s->needs_labels ? "old" : "text")},
                      test_format(command, s->needs_labels ? "new" : "more")};
    fault kill = {"killed", CALL_IS_IO, BLOW_KILL};
    trial t = trial_open(&rerun);
    long n_calls = trial_count(&t, &kill), n_wrong = 0;
    for (long target = n_calls; target > 0; target -= is_exhaustive() ? 1 : 1 + n_calls / N_SAMPLED)
        n_wrong += !trial_passes(&t, &kill, target, test_wait(trial_disturb(&t, &kill, target)));
    trial_close(&t);
    assert_int_equal(n_wrong, 0);
}

int main(void) {
    int n_failed = 0;
    for (const tp_layout *const *layout = tp_layouts; *layout; layout++) {
        subject s = subject_of(*layout);
        const struct CMUnitTest tests[] = {
            cmocka_unit_test_prestate(test_builds_and_verifies, &s),
            cmocka_unit_test_prestate(test_verifies_deeply, &s),
            cmocka_unit_test_prestate(test_reruns, &s),
            cmocka_unit_test_prestate(test_shards, &s),
            cmocka_unit_test_prestate(test_relocates, &s),
            cmocka_unit_test_prestate(test_survives_kills, &s),
        };
        print_message("%s\n", s.setting);
        n_failed += cmocka_run_group_tests_name(s.setting, tests, NULL, NULL);
    }
    return n_failed;
}
