/* What a manifest or ignore_file asks for happens, or is refused. */
#include "build/corpus.h"

#include <string.h>
#include <strings.h>
#include <unistd.h>

#define NO_FEATURES "features=[]"

static const cJSON *build_ignoring(corpus c, const char *list) {
    return build(c, 0, NO_FEATURES, test_format("ignore_file=%s", test_write(c.in, "lists/ignore.txt", list)));
}

static void test_an_ignored_clip_may_be_named_in_any_way(void **state) {
    (void)state;
    corpus c = make_corpus(ENTRY("a.wav", "one", "") ENTRY("ann/Tomás.1.wav", "two", ""));
    const char *path = test_write_speech(c.in, "ann/Tomás.1.wav", (test_speech){0});
    build(c, 0, NO_FEATURES);
    const char *const spellings[] = {"ann/Tomás.1.wav",
                                     "Tomás.1",
                                     "Tomás.1.wav",
                                     "ann/Tomás.1",
                                     "toma\u0301s.1.FLAC",
                                     path,
                                     "../ann/Tomás.1.wav",
                                     ".\\ann\\Tomás.1.wav",
                                     test_format("%s/./ann//Tomás.1.wav", c.in),
                                     test_format("%s/audio/Tomás.1.wav", c.dir),
                                     "\uFEFF# bad takes\r\n \"Tomás.1.wav\" \r\n\r\n",
                                     "Tomás.1|two",
                                     "{\"audio_filepath\": \"ann/Tomás.1.wav\"}",
                                     "\uFEFF[\"Tomás.1\"]"};
    for (size_t i = 0; i < TP_COUNT(spellings); i++) {
        const cJSON *report = build_ignoring(c, spellings[i]);
        check(strcmp(rejections(c), "2:ignored") == 0 &&
                  !test_with_code(test_at(report, "findings"), "ignore_unmatched"),
              "%s", spellings[i]);
    }
}

static void test_a_path_means_its_own_file_alone(void **state) {
    (void)state;
    corpus c = make_corpus(ENTRY("a.wav", "one", "") ENTRY("x/a.wav", "two", "") ENTRY("b.wav", "three", ""));
    test_write_speech(c.in, "x/a.wav", (test_speech){0});
    build(c, 0, NO_FEATURES);
    const char *hashed_id = id_of(test_at(test_read_jsonl(c.dir, "train.jsonl"), "1"));
    build_ignoring(c, "a.wav\n");
    assert_string_equal(rejections(c), "1:ignored");
    build_ignoring(c, hashed_id);
    assert_string_equal(rejections(c), "2:ignored");
    const cJSON *report = build_ignoring(c, "a\ny/b.wav\n");
    assert_string_equal(rejections(c), "1:ignored 2:ignored");
    assert_contains(test_text_at(finding(report, "ignore_unmatched"), "message"), "\"y/b.wav\" matches no entry");
}

static void test_other_names_for_the_speaker(void **state) {
    (void)state;
    corpus c = make_corpus(ENTRY("a.wav", "one", ", 'speaker_id': 'bob'") ENTRY(
        "b.wav", "two", ", 'speaker_name': 'ann'") ENTRY("c.wav", "three", ", 'speaker': 'ann', 'speaker_id': 'cy'"));
    assert_null(test_with_code(test_at(build(c, 0, NO_FEATURES), "findings"), "unread_field"));
    assert_string_equal(compact(test_read_json(c.dir, "speakers.json")), "{'ann':0,'bob':1}");
    assert_int_equal(test_number_at(test_read_jsonl(c.dir, "train.jsonl"), "0/speaker"), 1);
    set_manifest(c, ENTRY("a.wav", "one", ", 'normalised_text': 'one', 'gender': 'f'"));
    const char *findings = compact(test_at(build(c, 0, NO_FEATURES), "findings"));
    assert_contains(findings, "unread_field");
    assert_null(strstr(findings, "gender"));
}

static void test_times_that_ask_for_a_part_are_not_passed_over(void **state) {
    (void)state;
    corpus c = make_corpus(
        ENTRY("long.wav", "hi", ", 'start': 0, 'end': 1.5") ENTRY("long.wav", "hi", ", 'start_time': 1, 'duration': 1")
            ENTRY("long.wav", "hi", ", 'offset': 1, 'End': '0:02'") ENTRY("long.wav", "hi", ", 'Offset': 2")
                ENTRY("long.wav", "hi", ", 'start': 61.1, 'end': 64.9")
                    ENTRY("long.wav", "hi", ", 'begin_ms': 5000, 'end_ms': 9000")
                        ENTRY("long.wav", "hi", ", 'start': 7, 'offset': 1, 'duration': 1")
                            ENTRY("long.wav", "hi", ", 'from': 'a book'"));
    test_write_speech(c.in, "long.wav", (test_speech){4});
    build(c, 0, NO_FEATURES, "max_rejected=1");
    assert_string_equal(rejections(c), "1:unread_times 2:unread_times 3:unread_times 4:unread_times");
}

static void test_a_short_duration_with_a_short_text_is_not_passed_over(void **state) {
    (void)state;
    corpus c = make_corpus(ENTRY("long.wav", "the start", ", 'duration': 1")
                               ENTRY("long.wav", "the start and all that is said after it", ", 'duration': 1")
                                   ENTRY("long.wav", "a hum", ", 'duration': 4")
                                       ENTRY("long.wav", "the start", ", 'duration': 1, 'offset': 0"));
    test_write_speech(c.in, "long.wav", (test_speech){4});
    assert_int_equal(test_number_at(finding(build(c, 0, NO_FEATURES, "max_rejected=1"), "duration_differs"), "line"),
                     2);
    assert_string_equal(rejections(c), "1:unread_times");
}

static void test_ids_differ_in_more_than_case(void **state) {
    (void)state;
    corpus c = make_corpus(ENTRY("x/Take1.wav", "one", "") ENTRY("y/take1.wav", "two", "") ENTRY("x/É.wav", "three", "")
                               ENTRY("y/e\u0301.wav", "four", ""));
    static const char *const names[] = {"x/Take1.wav", "y/take1.wav", "x/É.wav", "y/e\u0301.wav"};
    for (size_t i = 0; i < TP_COUNT(names); i++)
        test_write_speech(c.in, names[i], (test_speech){.f0_hz = 100 + 30 * (double)i});
    build(c, 0, NO_FEATURES);
    const cJSON *entry = test_read_jsonl(c.dir, "train.jsonl")->child;
    for (; entry; entry = entry->next->next)
        assert_string_not_equal(strchr(id_of(entry), '-'), strchr(id_of(entry->next), '-'));
    assert_contains(
        run_ttsprep(2, "build", c.manifest, "--val", test_write(c.in, "x/Train.jsonl", ""), "-o", c.dir).err,
        "rename one");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_an_ignored_clip_may_be_named_in_any_way),
        cmocka_unit_test(test_a_path_means_its_own_file_alone),
        cmocka_unit_test(test_other_names_for_the_speaker),
        cmocka_unit_test(test_times_that_ask_for_a_part_are_not_passed_over),
        cmocka_unit_test(test_a_short_duration_with_a_short_text_is_not_passed_over),
        cmocka_unit_test(test_ids_differ_in_more_than_case),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
