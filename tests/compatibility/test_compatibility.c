/* Folders that releases wrote must still verify, and resume from their recorded state. make_folder made them from
 * data-samples. */
#include "verify/verdict.h"

#include <string.h>

#define SETTINGS "-c", test_source_path("tests/compatibility/settings.json")

/* The third differs from the second in its aligner's model. */
static const char *const formats[] = {"format_1", "format_2", "format_3"};

static corpus copy_of(const char *format) {
    corpus c = corpus_at(test_source_path("data-samples/val.jsonl"));
    c.dir = copy_of_folder(test_source_path(test_format("tests/compatibility/%s", format)));
    return c;
}

/* It was built elsewhere, which is all that may be wrong with it. */
static void test_verifies(void **state) {
    (void)state;
    for (size_t i = 0; i < TP_COUNT(formats); i++) {
        corpus c = copy_of(formats[i]);
        const cJSON *report = verify(1, c.dir, "--deep");
        assert_int_equal(test_number_at(report, "utterances"), 2);
        assert_string_equal(codes_of(report, "error"), "0:folder_moved");
        overwrite(c.dir, "energy", "lj_06", 3, 1);
        assert_contains(codes_of(verify(1, c.dir), "error"), "1:file_modified"); /* so its ledger was read */
    }
}

/* One clip is too little to train an aligner on, and alone its speaker would be number 0. */
static void test_resumes(void **state) {
    (void)state;
    for (size_t i = 0; i < TP_COUNT(formats); i++) {
        corpus c = copy_of(formats[i]);
        const char *ranges = compact(test_read_json(c.dir, ".ttsprep/pitch_ranges.json"));
        c.manifest =
            test_write_json(test_folder(), "val.jsonl",
                            test_format(ENTRY("%s", "Heavy rain drummed against our tin roof.", ", 'speaker': 'lj'"),
                                        test_source_path("data-samples/audio/lj_06.flac")));
        build(c, 0, SETTINGS);
        assert_int_equal(test_number_at(test_read_jsonl(c.dir, "val.jsonl"), "0/speaker"), 1);
        assert_string_equal(compact(test_read_json(c.dir, ".ttsprep/pitch_ranges.json")), ranges);
        assert_true(test_exists(c.dir, "sup_data/durations/lj_06.pt"));
        assert_false(test_exists(c.dir, "sup_data/durations/john_06.pt"));
        verify(0, c.dir, "--deep");
    }
}

/* No ledger's hash is lost on the way, and nothing counts as a person's edit. */
static void test_reports_relocates_and_rebuilds(void **state) {
    (void)state;
    for (size_t i = 0; i < TP_COUNT(formats); i++) {
        corpus c = copy_of(formats[i]);
        run_ttsprep(0, "report", c.dir, "-o", test_format("%s/report.html", test_folder()));
        run_ttsprep(0, "relocate", c.dir);
        const cJSON *report = verify(0, c.dir, "--deep", "--strict");
        assert_int_equal(cJSON_GetArraySize(test_at(report, "unchecked")), 0);
        const snapshot *before = take_snapshot(c.dir);
        report = build(c, 0, SETTINGS);
        assert_null(test_with_code(test_at(report, "findings"), "output_edited"));
        const char *changes = changed_bytes(before, take_snapshot(c.dir));
        for (const char *const *kept =
                 WORDS("-", "aligner.model", "speakers.json", "symbols.json", "tokens/", "audio/");
             *kept; kept++)
            check(!strstr(changes, *kept), "%s: %s", formats[i], changes);
        expect_counts(build(c, 0, SETTINGS), 0, 2, 0, 0);
    }
}

/* Its checkpoints have the ids of the tokenizer that was then the default. */
static void test_keeps_its_tokenizer(void **state) {
    (void)state;
    corpus c = copy_of("format_1");
    c.manifest =
        test_write_json(test_folder(), "val.jsonl",
                        test_format(ENTRY("%s", "Die Straße", ""), test_source_path("data-samples/audio/lj_06.flac")));
    assert_contains(run_ttsprep(2, "build", c.manifest, "-o", c.dir).err,
                    "EnglishCharsTokenizer, which an earlier build");
    assert_string_equal(test_text_at(build(c, 0, "--refit"), "settings/tokenizer"), "GermanCharsTokenizer");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_verifies), cmocka_unit_test(test_resumes),
                                       cmocka_unit_test(test_reports_relocates_and_rebuilds),
                                       cmocka_unit_test(test_keeps_its_tokenizer)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
