/* Which clips `segment` cuts from a reading that strays from its text, and how it accounts for the rest. */
#include "segment/toy_reading.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum { N_WRITTEN = 30, SKIPPED = 8, REPEATED = 14, MISREAD = 22 };

/* Music, an opening, and then the text with one sentence skipped, one read twice and one added. */
static const int order[] = {TOY_MUSIC, 50, 51, 52, 0,  1,  2,  3,  4,  5,  6,  7,  9,  10, 11, 12, 13, 14,
                            14,        15, 16, 17, 18, 53, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29};

static const char *folder, *manifest;
static toy_reading reading;
static const cJSON *report;

static int set_up(void **state) {
    (void)state;
    folder = test_folder();
    reading = toy_read(folder, "chapter.wav", order, TP_COUNT(order));
    const char *misread = test_format("%.16ssisufimusi%s", toy_line(MISREAD), toy_line(MISREAD) + 20);
    test_write(folder, "chapter.txt",
               test_format("Mulafa Lisomu Sumi\n\n%s%s\n%s", toy_lines(0, MISREAD, "\n"), misread,
                           toy_lines(MISREAD + 1, N_WRITTEN, " ")));
    manifest = test_format("%s/train.jsonl", test_folder());
    report = test_parse_json(run_ttsprep(0, "segment", folder, "-o", manifest, "--json", "-j", "1").out);
    return 0;
}

static const cJSON *entries_of(const char *path) {
    return test_read_jsonl("", path);
}

static void test_each_sentence_is_a_clip_with_a_margin(void **state) {
    (void)state;
    const cJSON *entry = entries_of(manifest)->child;
    for (int i = 0; i < N_WRITTEN; i++) {
        if (i == SKIPPED || i == MISREAD) continue;
        assert_non_null(entry);
        if (strcmp(test_text_at(entry, "text"), test_format("%.10s", toy_line(MISREAD))) == 0)
            entry = entry->next; /* its first clause is right */
        assert_string_equal(test_text_at(entry, "text"), toy_line(i));
        double before_s = reading.starts_s[i] - test_number_at(entry, "offset");
        double after_s = test_number_at(entry, "offset") + test_number_at(entry, "duration") - reading.ends_s[i];
        check(before_s > 0.1 && before_s < 0.3 && after_s > 0.1 && after_s < 0.3,
              "sentence %d has margins of %g and %g s", i, before_s, after_s);
        entry = entry->next;
    }
    assert_null(entry);
}

static const cJSON *left_out(const char *cause, double at_s) {
    for (const cJSON *gap = test_at(report, "left_out")->child; gap; gap = gap->next)
        if (strcmp(test_text_at(gap, "cause"), cause) == 0 && test_number_at(gap, "start") < at_s + 0.2 &&
            test_number_at(gap, "end") > at_s - 0.2)
            return gap;
    test_fail("nothing is left out as %s at %g s: %s", cause, at_s, compact(test_at(report, "left_out")));
}

static void test_what_is_left_out_has_its_time_and_cause(void **state) {
    (void)state;
    assert_true(test_number_at(left_out("unscripted", 1), "end") > reading.ends_s[52] - 0.1);
    assert_string_equal(test_text_at(left_out("not_read", reading.starts_s[0]), "text"), "Mulafa Lisomu Sumi");
    const cJSON *skipped = left_out("not_read", reading.ends_s[SKIPPED - 1]);
    assert_string_equal(test_text_at(skipped, "text"), toy_line(SKIPPED));
    assert_int_equal(test_number_at(skipped, "line"), 3 + SKIPPED);
    assert_string_equal(test_text_at(left_out("retaken", reading.starts_s[REPEATED] - 2), "text"), toy_line(REPEATED));
    left_out("unscripted", reading.starts_s[53] + 1);
    assert_null(strstr(test_read(manifest, NULL), "sisufimusi"));
}

static void test_all_the_audio_and_text_are_accounted_for(void **state) {
    (void)state;
    const char *const accounts[] = {"seconds", "words"};
    const double totals[] = {reading.seconds, 3 + 7 * N_WRITTEN};
    for (size_t i = 0; i < TP_COUNT(accounts); i++) {
        double sum = 0;
        for (const cJSON *part = test_at(report, accounts[i])->child->next; part; part = part->next)
            sum += part->valuedouble;
        check(fabs(sum - totals[i]) < 0.01, "the %s add up to %g, not %g", accounts[i], sum, totals[i]);
    }
    double kept_s = 0;
    for (const cJSON *entry = entries_of(manifest)->child; entry; entry = entry->next)
        kept_s += test_number_at(entry, "duration");
    assert_true(fabs(kept_s - test_number_at(report, "seconds/kept")) < 0.01);
}

static void test_threads_change_nothing_and_build_takes_the_split(void **state) {
    (void)state;
    const char *out = test_folder(), *again = test_format("%s/again.jsonl", out),
               *val = test_format("%s/val.jsonl", out);
    run_ttsprep(0, "segment", folder, "-o", again, "-j", "3");
    assert_string_equal(test_read(again, NULL), test_read(manifest, NULL));
    run_ttsprep(0, "segment", folder, "-o", again, "--val", val, "--val-size", "3");
    assert_int_equal(cJSON_GetArraySize(entries_of(val)), 3);
    corpus c = corpus_at(again);
    assert_int_equal(test_number_at(build(c, 0, "--val", val), "counts/kept"), test_number_at(report, "clips"));
}

static void test_durations_move_the_cuts_to_clauses_or_join_sentences(void **state) {
    (void)state;
    const char *path = test_format("%s/other.jsonl", test_folder());
    const struct {
        const char *least, *most;
        double least_s, most_s;
        int n_clips;
    } cases[] = {{"min_duration=0.5", "max_duration=3", 0.5, 3, 45}, {"min_duration=6", "max_duration=12", 6, 12, 10}};
    for (size_t i = 0; i < TP_COUNT(cases); i++) {
        run_ttsprep(0, "segment", folder, "-o", path, cases[i].least, cases[i].most);
        const cJSON *entries = entries_of(path);
        assert_true(cJSON_GetArraySize(entries) >= cases[i].n_clips);
        for (const cJSON *entry = entries->child; entry; entry = entry->next) {
            const char *text = test_text_at(entry, "text");
            assert_true(test_number_at(entry, "duration") >= cases[i].least_s &&
                        test_number_at(entry, "duration") <= cases[i].most_s);
            assert_non_null(strchr(".,", text[strlen(text) - 1]));
        }
    }
    assert_contains(run_ttsprep(2, "segment", folder, "-o", path, "max_duration=100").err, "up to 60 s");
    assert_contains(run_ttsprep(2, "segment", folder, "-o", path, "min_duration=20").err, "max_duration=15");
}

/* Sentence 6 has a word that was not said, and the text of sentence 3 lacks its false start. */
static void test_slips_of_the_reader_are_left_out(void **state) {
    (void)state;
    const char *own = test_folder(), *path = test_format("%s/slips.jsonl", own), *spoken = "", *written = "";
    for (int i = 0; i < 16; i++) {
        const char *line = toy_line(i), *said = test_format("%c%s", tolower(*line), line + 1);
        spoken = test_format("%s%.21s%s,", spoken, said, i == 3 ? said + 11 : said + 21);
        written = test_format("%s%.21s%s%s\n", written, line, i == 6 ? "su " : "", line + 21);
    }
    toy_say(own, "a", spoken, (toy_voice){1});
    test_write(own, "a.txt", written);
    run_ttsprep(0, "segment", own, "-o", path);
    const char *kept = test_read(path, NULL);
    for (int i = 0; i < 16; i++)
        check((strstr(kept, toy_line(i) + 21) != NULL) == (i != 3 && i != 6), "sentence %d: %s", i, kept);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_each_sentence_is_a_clip_with_a_margin),
        cmocka_unit_test(test_what_is_left_out_has_its_time_and_cause),
        cmocka_unit_test(test_all_the_audio_and_text_are_accounted_for),
        cmocka_unit_test(test_threads_change_nothing_and_build_takes_the_split),
        cmocka_unit_test(test_durations_move_the_cuts_to_clauses_or_join_sentences),
        cmocka_unit_test(test_slips_of_the_reader_are_left_out),
    };
    return cmocka_run_group_tests(tests, set_up, NULL);
}
