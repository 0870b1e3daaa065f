/* Nothing that a person made, and no only copy, is lost. */
#include "verify/verdict.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static void move_away(const char *folder, const char *name) {
    assert_int_equal(rename(test_format("%s/%s", folder, name), test_format("%s/moved", test_folder())), 0);
}

static const char *text_of(const char *folder, const char *name) {
    return test_read(test_format("%s/%s", folder, name), NULL);
}

static void test_an_edited_output_is_set_aside(void **state) {
    (void)state;
    corpus c = make_corpus(THREE_ENTRIES);
    build(c, 0);
    const snapshot *first = take_snapshot(c.dir);
    test_write(c.dir, "train.jsonl", "mine\n");
    test_write(c.dir, "nemo.args", "my arguments\n");
    assert_contains(test_text_at(finding(build(c, 0), "output_edited"), "message"), ".edited.");
    assert_string_equal(changed_bytes(first, take_snapshot(c.dir)), "+nemo.edited.args +train.edited.jsonl");
    test_write(c.dir, "train.jsonl", "mine again\n");
    build(c, 0);
    assert_string_equal(text_of(c.dir, "train.edited.jsonl"), "mine\n");
    assert_string_equal(text_of(c.dir, "train.edited-2.jsonl"), "mine again\n");
    set_manifest(c, ENTRY("a.wav", "one", ""));
    assert_null(test_with_code(test_at(build(c, 0), "findings"), "output_edited"));
}

static void test_a_users_file_under_a_new_manifests_name_is_set_aside(void **state) {
    (void)state;
    corpus c = make_corpus(ENTRY("a.wav", "one", ""));
    build(c, 0);
    test_write(c.dir, "val.jsonl", "mine\n");
    build(c, 0, "--val", test_write_json(c.in, "val.jsonl", ENTRY("b.wav", "two", "")));
    assert_string_equal(text_of(c.dir, "val.edited.jsonl"), "mine\n");
}

static void test_a_build_that_keeps_nothing_changes_nothing(void **state) {
    (void)state;
    corpus c = make_corpus(ENTRY("a.wav", "one", ", 'speaker': 'ann'") ENTRY("b.wav", "two", ", 'speaker': 'bob'"));
    build(c, 0);
    const snapshot *built = take_snapshot(c.dir);
    const char *record = text_of(c.dir, "build.json");
    move_away(c.in, "a.wav");
    move_away(c.in, "b.wav");
    build(c, 1);
    set_manifest(c, ENTRY("a.wav", "ä", ", 'speaker': 'zoe'"));
    build(c, 1, "--refit");
    assert_string_equal(changed_files(built, take_snapshot(c.dir)), "~rejected.jsonl");
    assert_string_equal(text_of(c.dir, "build.json"), record);
    verify(0, c.dir, "--strict");
}

static void test_prepared_audio_outlives_its_source(void **state) {
    (void)state;
    corpus c = make_corpus(THREE_ENTRIES);
    build(c, 0);
    move_away(c.in, "a.wav");
    test_write(c.in, "b.wav", "damaged");
    assert_contains(run_ttsprep(0, "build", c.manifest, "-o", c.dir, "max_rejected=1").out, "spared     2");
    assert_string_equal(rejections(c), "1:audio_missing 2:audio_undecodable");
    assert_true(test_exists(c.dir, "audio/a.wav") && test_exists(c.dir, "audio/b.wav"));
    assert_false(test_exists(c.dir, "sup_data/pitch/a.pt"));
    verify(0, c.dir, "--strict");

    set_manifest(c, ENTRY("a.wav", "one", ", 'duration': 'soon'") ENTRY("c.wav", "three", ""));
    build(c, 0, "max_rejected=1");
    assert_true(test_exists(c.dir, "audio/a.wav"));
    assert_false(test_exists(c.dir, "audio/b.wav"));
}

static void test_prepared_audio_outlives_a_change_of_its_id(void **state) {
    (void)state;
    corpus c = make_corpus(THREE_ENTRIES);
    build(c, 0);
    move_away(c.in, "a.wav");
    test_write_speech(c.in, "more/a.wav", (test_speech){.f0_hz = 220});
    set_manifest(c, THREE_ENTRIES ENTRY("more/a.wav", "four", ""));
    for (int round = 0; round < 2; round++)
        assert_contains(run_ttsprep(0, "build", c.manifest, "-o", c.dir, "max_rejected=1").out, "spared     1");
    assert_true(test_exists(c.dir, "audio/a.wav"));
    set_manifest(c, ENTRY("b.wav", "two", ""));
    build(c, 0);
    assert_false(test_exists(c.dir, "audio/a.wav"));
}

static void test_edited_audio_and_features_are_set_aside(void **state) {
    (void)state;
    corpus c = make_corpus(THREE_ENTRIES);
    build(c, 0);
    const snapshot *first = take_snapshot(c.dir);
    for (int rechecks = 0; rechecks <= 1; rechecks++) {
        test_write(c.dir, rechecks ? "audio/b.wav" : "sup_data/pitch/a.pt", "mine");
        const cJSON *report = rechecks ? build(c, 0, "--recheck") : build(c, 0);
        assert_int_equal(test_number_at(finding(report, "output_edited"), "line"), 1 + rechecks);
    }
    assert_string_equal(changed_bytes(first, take_snapshot(c.dir)), "+audio/b.edited.wav +sup_data/pitch/a.edited.pt");
    assert_string_equal(text_of(c.dir, "audio/b.edited.wav"), "mine");
    verify(0, c.dir, "--strict");
}

static void test_prepared_audio_outlives_a_source_that_was_silenced(void **state) {
    (void)state;
    static float zeros[8000];
    corpus c = make_corpus(THREE_ENTRIES);
    build(c, 0);
    test_write_samples(c.in, "a.wav", zeros, TP_COUNT(zeros), (test_speech){0});
    const snapshot *built = take_snapshot(test_format("%s/audio", c.dir));
    build(c, 0, "max_rejected=1");
    assert_string_equal(rejections(c), "1:audio_silent");
    assert_string_equal(changed_files(built, take_snapshot(test_format("%s/audio", c.dir))), "");
}

static void test_a_copy_without_the_hidden_folder_keeps_its_ids(void **state) {
    (void)state;
#define ZOE ENTRY("a.wav", "one", ", 'speaker': 'zoe', 'tokens': ['z']")
#define ANN ENTRY("b.wav", "two", ", 'speaker': 'ann', 'tokens': ['a']")
    corpus c = make_corpus(ZOE);
    build(c, 0);
    set_manifest(c, ZOE ANN);
    build(c, 0);
    const snapshot *built = take_snapshot(c.dir);
    move_away(c.dir, ".ttsprep");
    build(c, 0);
    assert_string_equal(compact(test_read_json(c.dir, "speakers.json")), "{'zoe':0,'ann':1}");
    assert_string_equal(compact(test_read_json(c.dir, "symbols.json")), "{'z':0,'a':1}");
    assert_string_equal(changed_bytes(built, take_snapshot(c.dir)), "");
}

static void test_priors_are_copied_where_a_link_will_not_do(void **state) {
    (void)state;
    corpus c = make_corpus(THREE_ENTRIES);
    build(c, 0, "layout=fastpitch_dle");
    const char *cache = test_format("%s/prior_cache/mels", c.dir);
    assert_int_equal(unlink(cache), 0);
    assert_int_equal(mkdir(cache, 0777), 0);
    build(c, 0, "layout=fastpitch_dle");
    assert_int_equal(test_read_pt(test_format("%s/c.pt", cache))->tensors->shape[1], 5);
    set_manifest(c, ENTRY("a.wav", "four", ""));
    build(c, 0, "layout=fastpitch_dle");
    assert_int_equal(test_read_pt(test_format("%s/a.pt", cache))->tensors->shape[1], 4);
    assert_false(test_exists(cache, "c.pt"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_an_edited_output_is_set_aside),
        cmocka_unit_test(test_a_users_file_under_a_new_manifests_name_is_set_aside),
        cmocka_unit_test(test_a_build_that_keeps_nothing_changes_nothing),
        cmocka_unit_test(test_prepared_audio_outlives_its_source),
        cmocka_unit_test(test_prepared_audio_outlives_a_change_of_its_id),
        cmocka_unit_test(test_edited_audio_and_features_are_set_aside),
        cmocka_unit_test(test_prepared_audio_outlives_a_source_that_was_silenced),
        cmocka_unit_test(test_a_copy_without_the_hidden_folder_keeps_its_ids),
        cmocka_unit_test(test_priors_are_copied_where_a_link_will_not_do),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
