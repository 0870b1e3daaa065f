/* --shard and merge. */
#include "build/corpus.h"

#define SPOKEN(audio, text, speaker) ENTRY(audio, text, ", 'speaker': '" speaker "'")
#define LINES                                                                                                          \
    SPOKEN("a.wav", "one", "zoe")                                                                                      \
    SPOKEN("b.wav", "two *", "amy")                                                                                    \
    "not json\n" SPOKEN("c.wav", "three", "kim") SPOKEN("gone.wav", "four", "amy") SPOKEN("a.wav", "again", "zoe")

static const cJSON *shard(corpus c, const char *which, const char *setting) {
    return test_parse_json(
        run_ttsprep(0, "build", c.manifest, "-o", c.dir, "max_rejected=1", setting, "--json", "--shard", which).out);
}

static const cJSON *merge(corpus c) {
    return test_parse_json(run_ttsprep(0, "merge", c.dir, "--json").out);
}

static void test_shards_merge_to_the_bytes_of_one_run(void **state) {
    (void)state;
    corpus c = make_corpus(LINES);
    expect_counts(shard(c, "2/4", "trim=true"), 0, 0, 0, 1);
    expect_counts(shard(c, "0/4", "trim=true"), 1, 0, 0, 1);
    expect_counts(shard(c, "3/4", "trim=true"), 1, 0, 0, 0);
    expect_counts(shard(c, "1/4", "trim=true"), 2, 0, 0, 0);
    assert_false(test_exists(c.dir, "build.json") || test_exists(c.dir, "train.jsonl"));
    expect_counts(merge(c), 0, 4, 0, 2);
    expect_counts(merge(c), 0, 4, 0, 2);
    run_ttsprep(0, "verify", c.dir, "--deep");
    expect_fresh_bytes(c, "max_rejected=1", "trim=true");
}

static void test_shards_at_once_with_labels_from_another_folder(void **state) {
    (void)state;
    corpus c = corpus_at(test_source_path("data-samples/manifest.jsonl"));
    const char *samples = test_source_path("data-samples");
    test_process running[3];
    for (int i = 0; i < 3; i++)
        running[i] = test_start((test_command){
            WORDS("build", "manifest.jsonl", "--val", "val.jsonl", "-o", c.dir, "--shard", test_format("%d/3", i)),
            .cwd = samples});
    for (int i = 0; i < 3; i++) expect_exit(0, test_wait(running[i]));
    expect_counts(merge(c), 0, 12, 0, 0);
    expect_fresh_bytes(c, "--val", test_source_path("data-samples/val.jsonl"));
}

static void test_merge_names_what_is_missing_or_different(void **state) {
    (void)state;
    corpus c = make_corpus(LINES);
    assert_contains(run_ttsprep(1, "merge", c.in).err, "no shard has been built");
    shard(c, "0/6", "trim=false");
    shard(c, "2/6", "trim=false");
    assert_contains(run_ttsprep(1, "merge", c.dir).err, "shards 1,3-5 of 6 have not finished");
    assert_contains(run_ttsprep(1, "verify", c.dir).out, "build_unfinished");
    for (int i = 3; i < 6; i++) shard(c, test_format("%d/6", i), "trim=false");
    shard(c, "1/6", "hop_length=128");
    assert_contains(run_ttsprep(1, "merge", c.dir).err, "shard 1 of 6 was made with hop_length 128 rather than 256");
    assert_false(test_exists(c.dir, "build.json"));
    expect_counts(shard(c, "1/6", "trim=false"), 1, 0, 0, 0);
    set_manifest(c, LINES THREE_ENTRIES);
    assert_contains(run_ttsprep(1, "merge", c.dir).err, "a manifest has changed");
    set_manifest(c, LINES);
    expect_counts(merge(c), 0, 4, 0, 2);
    expect_fresh_bytes(c, "max_rejected=1");
}

static void test_a_shard_that_fails_is_no_longer_finished(void **state) {
    (void)state;
    corpus c = make_corpus(THREE_ENTRIES);
    shard(c, "0/2", "trim=false");
    shard(c, "1/2", "trim=false");
    expect_exit(3, test_run((test_command){WORDS("build", c.manifest, "-o", c.dir, "n_mels=64", "--shard", "1/2"),
                                           .max_file_bytes = 4096}));
    assert_contains(run_ttsprep(1, "merge", c.dir).err, "shard 1 of 2 has not finished");
}

static void test_a_second_round_reuses_the_first_however_it_is_divided(void **state) {
    (void)state;
    corpus c = make_corpus(THREE_ENTRIES);
    shard(c, "0/2", "trim=false");
    shard(c, "1/2", "trim=false");
    merge(c);
    test_write_speech(c.in, "a.wav", (test_speech){.seconds = 0.7});
    set_manifest(c, ENTRY("a.wav", "one", "") ENTRY("c.wav", "three", ""));
    expect_counts(shard(c, "0/3", "trim=false"), 1, 0, 0, 0);
    expect_counts(shard(c, "1/3", "trim=false"), 0, 1, 0, 0);
    expect_counts(shard(c, "2/3", "trim=false"), 0, 0, 0, 0);
    expect_counts(merge(c), 0, 2, 0, 0);
    expect_fresh_bytes(c, "trim=false");
}

static void test_merge_judges_the_rejections(void **state) {
    (void)state;
    corpus c = make_corpus(LINES);
    run_ttsprep(0, "build", c.manifest, "-o", c.dir, "--shard", "0/1");
    assert_contains(run_ttsprep(1, "merge", c.dir).err, "2 of 6 training entries");
}

static void test_bad_shard_arguments(void **state) {
    (void)state;
    corpus c = make_corpus(THREE_ENTRIES);
    static const char *const values[] = {"2/2", "-1/2", "1", "/2", "0/0", "0/2x"};
    for (size_t i = 0; i < TP_COUNT(values); i++)
        assert_contains(run_ttsprep(2, "build", c.manifest, "-o", c.dir, "--shard", values[i]).err, "I/N");
    run_ttsprep(2, "merge", c.dir);
    run_ttsprep(2, "merge", c.in, "trim=true");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_shards_merge_to_the_bytes_of_one_run),
        cmocka_unit_test(test_shards_at_once_with_labels_from_another_folder),
        cmocka_unit_test(test_merge_names_what_is_missing_or_different),
        cmocka_unit_test(test_a_shard_that_fails_is_no_longer_finished),
        cmocka_unit_test(test_a_second_round_reuses_the_first_however_it_is_divided),
        cmocka_unit_test(test_merge_judges_the_rejections),
        cmocka_unit_test(test_bad_shard_arguments),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
