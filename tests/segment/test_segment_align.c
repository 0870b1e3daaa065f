/* `align` on a long recording that strays from its text. */
#include "segment/toy_reading.h"

#include <math.h>
#include <string.h>
#include <strings.h>

enum { N_WRITTEN = 20, SKIPPED = 5, REPEATED = 9 };

static const int order[] = {50, 51, 0, 1, 2, 3, 4, 6, 7, 8, 9, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19};

static const char *label_at(tp_alignment tier, double time_s) {
    size_t i = 0;
    while (i + 1 < tier.count && tier.intervals[i].end_s <= time_s) i++;
    return tp_alignment_label(&tier, i);
}

static void test_words_are_placed_and_departures_named(void **state) {
    (void)state;
    toy_reading reading = toy_read(test_folder(), "chapter.wav", order, TP_COUNT(order));
    corpus c = make_corpus(test_format(ENTRY("%s", "%s", ""), reading.path, toy_lines(0, N_WRITTEN, " ")));
    const cJSON *report = test_parse_json(run_ttsprep(0, "align", c.manifest, "-o", c.dir, "--json").out);
    tp_alignment words = toy_read_tier(c.dir, "chapter", "words");
    assert_true(fabs(words.intervals[words.count - 1].end_s - reading.seconds) < 1e-3);
    for (int i = 0; i < N_WRITTEN; i++) {
        if (i == SKIPPED) continue;
        assert_string_equal(label_at(words, reading.starts_s[i] - 0.04), "");
        assert_int_equal(strncasecmp(label_at(words, reading.starts_s[i] + 0.04), toy_line(i), 4), 0);
        assert_int_equal(strncmp(label_at(words, reading.ends_s[i] - 0.04), strrchr(toy_line(i), ' ') + 1, 4), 0);
        assert_string_equal(label_at(words, reading.ends_s[i] + 0.04), "");
    }
    assert_int_equal(strncasecmp(label_at(words, reading.ends_s[REPEATED - 1] + 0.7), toy_line(REPEATED), 4), 0);
    assert_string_equal(label_at(words, reading.starts_s[51] + 0.1), "<unk>");
    assert_contains(test_text_at(finding(report, "unread_text"), "message"), "7 words from");
    finding(report, "unscripted_speech");

    report = test_parse_json(run_ttsprep(0, "align", c.manifest, "-o", c.dir, "--json").out);
    assert_int_equal(test_number_at(report, "aligner/aligned"), 0);
    finding(report, "unread_text");
}

static void test_a_build_points_to_segment(void **state) {
    (void)state;
    toy_reading reading = toy_read(test_folder(), "chapter.wav", order, TP_COUNT(order));
    corpus c = make_corpus(test_format(ENTRY("%s", "%s", ""), reading.path, toy_lines(0, N_WRITTEN, " ")));
    assert_contains(run_ttsprep(1, "build", c.manifest, "-o", c.dir, "durations=align").err, "ttsprep segment");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_words_are_placed_and_departures_named),
        cmocka_unit_test(test_a_build_points_to_segment),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
