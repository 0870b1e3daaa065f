/* `ttsprep manifest` with several sources, and --speaker. */
#include "sources/fixture.h"

static const char *add_corpora(void) {
    const char *dir = test_folder();
    add_audio(dir, WORDS("lj/wavs/1.wav", "lj/wavs/2.wav"));
    test_write(dir, "lj/metadata.csv", "1|One\n2|Two\n");
    add_clip(dir, "mine/1", "Three");
    add_clip(dir, "many/cy/1", "Four");
    add_clip(dir, "many/di/1", "Five");
    return dir;
}

static void corpora_without_speakers_are_not_merged_unasked(void **state) {
    (void)state;
    const char *dir = add_corpora();
    assert_contains(manifest(2, dir, "lj", "mine", "-o", "m.jsonl").err, "lj: it names no speaker");
    assert_contains(manifest(2, dir, "many", "mine", "-o", "m.jsonl").err, "mine: it names no speaker");
    assert_false(test_exists(dir, "m.jsonl"));
    manifest(0, dir, "lj", "many", "mine", "-o", "m.jsonl", "--speaker", "ann", "--speaker", "bo", "--strict");
    assert_string_equal(column(dir, "m.jsonl", "text"), "One|Two|Four|Five|Three");
    assert_string_equal(column(dir, "m.jsonl", "speaker"), "ann|ann|cy|di|bo");
    manifest(0, dir, "lj", "mine", "-o", "m.jsonl", "--speaker", "ann");
    assert_string_equal(column(dir, "m.jsonl", "speaker"), "ann|ann|ann");
    manifest(0, dir, "lj", "many", "-o", "m.jsonl", "--speaker-level", "0");
    assert_string_equal(column(dir, "m.jsonl", "speaker"), "-|-|-|-");
}

static void a_name_never_replaces_a_sources_own_unasked(void **state) {
    (void)state;
    const char *dir = add_corpora();
    assert_contains(manifest(2, dir, "many", "-o", "m.jsonl", "--speaker", "cy").err, "speakers of its own");
    assert_contains(manifest(2, dir, "many", "lj", "-o", "m.jsonl", "--speaker", "a", "--speaker", "b").err,
                    "given 2 times");
    manifest(2, dir, "lj", "-o", "m.jsonl", "--speaker", "");
    manifest(0, dir, "many", "-o", "m.jsonl", "--speaker", "ann", "--speaker-level", "0");
    assert_string_equal(column(dir, "m.jsonl", "speaker"), "ann|ann");
    add_clip(dir, "more/cy/1", "Six");
    assert_contains(manifest(0, dir, "many", "more", "-o", "m.jsonl").err, "both have a speaker \"cy\"");
}

static void audio_is_counted_once(void **state) {
    (void)state;
    const char *dir = add_corpora();
    add_audio(dir, WORDS("lj/wavs/3.wav", "lj/wavs/4.wav", "lj/wavs/5.wav"));
    test_write(dir, "lj/extra.csv", "3|Three\n1|One\n2|Too\n");
    test_result result = manifest(0, dir, "lj", "lj/extra.csv", "-o", "m.jsonl", "--speaker", "lj", "--json");
    assert_string_equal(left_out(result),
                        "2:conflicting_rows 0:audio_not_listed 0:audio_not_listed 2:duplicate_row 3:conflicting_rows ");
    assert_string_equal(test_text_at(test_parse_json(result.out), "left_out/3/metadata"), "lj/extra.csv");
    assert_string_equal(column(dir, "m.jsonl", "text"), "One|Three");
    assert_contains(manifest(2, dir, "mine", "lj/extra.csv", "-o", "lj/extra.csv").err, "one of the inputs");
}

static void a_sources_name_may_be_a_subset(void **state) {
    (void)state;
    const char *dir = test_folder();
    add_audio(dir, WORDS("wavs/1.wav", "wavs/2.wav", "wavs/3.wav"));
    test_write(dir, "ljs_train_filelist.txt", "DUMMY1/1.wav|One\n");
    test_write(dir, "ljs_val_filelist.txt", "DUMMY1/2.wav|Two\n");
    test_write(dir, "ljs_test_filelist.txt", "DUMMY1/3.wav|Three\n");
    assert_string_equal(
        left_out(manifest(0, dir, "ljs_test_filelist.txt", "ljs_train_filelist.txt", "ljs_val_filelist.txt",
                          "--speaker-level", "0", "-o", "t.jsonl", "--val", "v.jsonl", "--json")),
        "1:held_out ");
    assert_string_equal(column(dir, "t.jsonl", "text"), "One");
    assert_string_equal(column(dir, "v.jsonl", "text"), "Two");
}

static void a_source_that_gives_nothing_stops_the_command(void **state) {
    (void)state;
    const char *dir = add_corpora();
    test_write(dir, "empty/.keep", "");
    assert_contains(manifest(1, dir, "many", "empty", "-o", "m.jsonl").err, "empty: it has no usable clip");
    assert_contains(manifest(1, dir, "many", "absent", "-o", "m.jsonl").err, "absent");
    assert_false(test_exists(dir, "m.jsonl"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(corpora_without_speakers_are_not_merged_unasked),
        cmocka_unit_test(a_name_never_replaces_a_sources_own_unasked),
        cmocka_unit_test(audio_is_counted_once),
        cmocka_unit_test(a_sources_name_may_be_a_subset),
        cmocka_unit_test(a_source_that_gives_nothing_stops_the_command),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
