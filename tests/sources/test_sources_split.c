/* Which clips validate. */
#include "sources/fixture.h"

#include <string.h>

/* The expected names are those whose XXH3 of "a/NN", seeded with 7, is under 2^62, by Python's xxhash. */
static void the_split_is_fixed_and_stable(void **state) {
    (void)state;
    const char *dir = test_folder();
    add_clips(dir, "a", 0, 20);
    manifest(0, dir, ".", "-o", "t.jsonl", "--val", "v.jsonl", "--val-size", "0.25", "--seed", "7", "-j", "1");
    assert_string_equal(column(dir, "v.jsonl", "text"), "a05|a07|a09|a10|a15");
    add_clips(dir, "a", 20, 40);
    manifest(0, dir, dir, "-o", "t.jsonl", "--val", "v.jsonl", "--val-size", "25%", "--seed", "7", "-j", "3");
    const char *validation = column(dir, "v.jsonl", "text"), *training = column(dir, "t.jsonl", "text");
    assert_string_equal(validation, "a05|a07|a09|a10|a15|a23|a33|a35");
    for (int i = 0; i < 40; i++)
        assert_true(!strstr(validation, test_format("a%02d", i)) != !strstr(training, test_format("a%02d", i)));
    manifest(0, dir, ".", "-o", "t.jsonl", "--val", "v.jsonl", "--val-size", "0.25", "--seed", "8");
    assert_string_not_equal(column(dir, "v.jsonl", "text"), validation);
}

static void every_speaker_stays_in_training(void **state) {
    (void)state;
    const char *dir = test_folder();
    add_clips(dir, "a", 0, 4);
    add_clips(dir, "b", 0, 1);
    add_clips(dir, "c", 0, 2);
    for (const char *const *size = WORDS("4", "0.9999"); *size; size++) {
        manifest(0, dir, ".", "-o", "t.jsonl", "--val", "v.jsonl", "--val-size", *size);
        assert_string_equal(column(dir, "t.jsonl", "speaker"), "a|b|c");
        assert_string_equal(column(dir, "v.jsonl", "speaker"), "a|a|a|c");
    }
    assert_contains(manifest(2, dir, ".", "-o", "t.jsonl", "--val", "v.jsonl", "--val-size", "5").err, "only 4 clips");
    manifest(0, dir, ".", "-o", "t.jsonl", "--val", "v.jsonl", "--val-size", "0.0001");
    assert_int_equal(cJSON_GetArraySize(test_read_jsonl(dir, "v.jsonl")), 1);
}

static void copy_file(const char *dir, const char *from, const char *to) {
    size_t size;
    const char *bytes = test_read(test_format("%s/%s", dir, from), &size);
    test_write_bytes(dir, to, bytes, size);
}

static void expect_split(const char *dir, const char *training, const char *validation) {
    assert_string_equal(column(dir, "t.jsonl", "text"), training);
    assert_string_equal(column(dir, "v.jsonl", "text"), validation);
}

static void a_corpus_keeps_its_own_split(void **state) {
    (void)state;
    const char *const layouts[][3] = {{"train-clean-100/19", "dev-clean/84", "test-other/7"},
                                      {"TRAIN", "VAL", "TEST"},
                                      {"ann/training", "ann/valid", "ann/eval"},
                                      {"wav/train_set", "wav/eval", "wav/test1"},
                                      {"cv-valid-train", "cv-valid-dev", "cv-valid-test"},
                                      {"wavs", "wavs/validation", "wavs/test"}};
    for (size_t i = 0; i < TP_COUNT(layouts); i++) {
        const char *dir = test_folder(), *const *folders = layouts[i], *relative = "", *absolute = "";
        for (size_t k = 0; k < 3; k++) {
            const char *text = WORDS("One", "Two", "Three")[k], *stem = test_format("%s/x%zu", folders[k], k);
            add_clip(dir, test_format("test/%s", stem), text);
            relative = test_format("%s%s|%s\n", relative, stem, text);
            absolute = test_format("%s%s/test/%s.wav|%s\n", absolute, dir, stem, text);
        }
        test_write(dir, "test/relative.csv", relative);
        test_write(dir, "absolute.csv", absolute);
        for (const char *const *source = WORDS("test", "test/relative.csv", "absolute.csv"); *source; source++) {
            test_result result = manifest(0, dir, *source, "-o", "t.jsonl", "--val", "v.jsonl", "--strict", "--json");
            expect_split(dir, "One", "Two");
            assert_contains(left_out(result), ":held_out ");
            assert_contains(manifest(0, dir, *source, "-o", "m.jsonl").err, "--subset test writes that alone");
            assert_string_equal(column(dir, "m.jsonl", "text"), "One");
            manifest(0, dir, *source, "-o", "m.jsonl", "--subset", "test");
            assert_string_equal(column(dir, "m.jsonl", "text"), "Three");
        }
    }
}

static void a_column_may_name_the_subsets(void **state) {
    (void)state;
    const char *dir = test_folder();
    add_audio(dir, WORDS("a.wav", "b.wav", "c.wav", "d.wav"));
    test_write(dir, "t.csv", "id,text,split\na,One,train\nb,Two,dev\nc,Three,test\nd,Four,dev\n");
    manifest(0, dir, "t.csv", "-o", "t.jsonl", "--val", "v.jsonl");
    expect_split(dir, "One", "Two|Four");
    left_out(manifest(0, dir, "t.csv", "-o", "t.jsonl", "--val", "v.jsonl", "--val-size", "1", "--json"));
    assert_string_equal(column(dir, "t.jsonl", "text"), "One");
    assert_int_equal(cJSON_GetArraySize(test_read_jsonl(dir, "v.jsonl")), 1);
    manifest(0, dir, "t.csv", "-o", "m.jsonl", "--subset", "all");
    assert_string_equal(column(dir, "m.jsonl", "text"), "One|Two|Three|Four");
    manifest(2, dir, "t.csv", "-o", "m.jsonl", "--subset", "tset");
}

static void one_subset_is_a_whole_corpus(void **state) {
    (void)state;
    const char *dir = test_folder();
    add_clip(dir, "c/test/ann/a", "One");
    add_clip(dir, "c/test/testa/b", "Two");
    test_write(dir, "t.csv", test_format("%s/c/test/ann/a|One\n%s/c/test/testa/b|Two\n", dir, dir));
    for (const char *const *source = WORDS("c", "c/test", "t.csv"); *source; source++) {
        assert_string_equal(manifest(0, dir, *source, "-o", "m.jsonl").err, "");
        assert_string_equal(column(dir, "m.jsonl", "text"), "One|Two");
    }
    add_clip(dir, "c/dev/bo/c", "Three");
    assert_contains(manifest(1, dir, "c", "-o", "m.jsonl").err, "no usable clip is in its train subset");
    manifest(0, dir, "c/test", "-o", "m.jsonl");
    assert_string_equal(column(dir, "m.jsonl", "text"), "One|Two");
}

static void without_a_dev_folder_validation_is_drawn_from_train(void **state) {
    (void)state;
    const char *dir = test_folder();
    add_clips(dir, "TRAIN", 0, 2);
    add_clips(dir, "TEST", 0, 9);
    manifest(0, dir, ".", "-o", "t.jsonl", "--val", "v.jsonl");
    for (const char *const *name = WORDS("t.jsonl", "v.jsonl"); *name; name++) {
        assert_contains(column(dir, *name, "text"), "TRAIN0");
        assert_int_equal(cJSON_GetArraySize(test_read_jsonl(dir, *name)), 1);
    }
}

static void a_corpus_s_own_leaks_are_closed(void **state) {
    (void)state;
    const char *dir = test_folder();
    const char *const clips[][2] = {{"train/ann/a", "One"}, {"train/ann/b", "Two"}, {"train/ann/c", "Three"},
                                    {"dev/ann/d", "one!"},  {"dev/ann/e", "Four"},  {"dev/bo/f", "One"},
                                    {"test/bo/g", "Five"}};
    for (size_t i = 0; i < TP_COUNT(clips); i++) add_clip(dir, clips[i][0], clips[i][1]);
    copy_file(dir, "dev/ann/e.wav", "train/ann/b.wav");
    copy_file(dir, "test/bo/g.wav", "train/ann/c.wav");
    assert_string_equal(left_out(manifest(0, dir, ".", "-o", "t.jsonl", "--val", "v.jsonl", "--json")),
                        "0:in_both_splits 0:held_out 0:in_both_splits 0:in_both_splits ");
    expect_split(dir, "One", "Four|One");
}

/* Alone, the first twenty clips send 05, 07, 09, 10 and 15 to validation. */
static void takes_and_copies_follow_the_first_take(void **state) {
    (void)state;
    const char *dir = test_folder(), *expected = "";
    add_clips(dir, "a", 0, 20);
    for (int i = 0; i < 20; i++) {
        add_clip(dir, test_format("a/%02d - Copy", i), test_format("trimmed %d", i));
        add_clip(dir, test_format("a/%02d_again", i), test_format("“A-%02d!”", i));
        add_clip(dir, test_format("a/%02d_same", i), test_format("other words %d", i));
        copy_file(dir, test_format("a/%02d.wav", i), test_format("a/%02d_same.wav", i));
    }
    for (const char *const *n = WORDS("05", "07", "09", "10", "15"); *n; n++)
        expected = test_format("%s|%s - Copy.wav|%s.wav|%s_again.wav|%s_same.wav", expected, *n, *n, *n, *n);
    for (const char *const *size = WORDS("0.25", "20", "23"); *size; size++) {
        manifest(0, dir, ".", "-o", "t.jsonl", "--val", "v.jsonl", "--val-size", *size, "--seed", "7");
        assert_string_equal(column(dir, "v.jsonl", "audio_filepath"), expected + 1);
    }
}

static void two_speakers_of_a_sentence_are_no_takes(void **state) {
    (void)state;
    const char *dir = test_folder();
    for (const char *const *speaker = WORDS("a", "b"); *speaker; speaker++) {
        add_clip(dir, test_format("%s/1", *speaker), "कि");
        add_clip(dir, test_format("%s/2", *speaker), "की"); /* another vowel sign, and so another word */
    }
    manifest(0, dir, ".", "-o", "t.jsonl", "--val", "v.jsonl", "--val-size", "1");
    assert_int_equal(cJSON_GetArraySize(test_read_jsonl(dir, "v.jsonl")), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_split_is_fixed_and_stable),
        cmocka_unit_test(every_speaker_stays_in_training),
        cmocka_unit_test(a_corpus_keeps_its_own_split),
        cmocka_unit_test(a_column_may_name_the_subsets),
        cmocka_unit_test(one_subset_is_a_whole_corpus),
        cmocka_unit_test(without_a_dev_folder_validation_is_drawn_from_train),
        cmocka_unit_test(a_corpus_s_own_leaks_are_closed),
        cmocka_unit_test(takes_and_copies_follow_the_first_take),
        cmocka_unit_test(two_speakers_of_a_sentence_are_no_takes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
