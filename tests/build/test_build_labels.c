/* Labels and durations that are not their clip's, and finding those that are. */
#include "build/corpus.h"

#include <stdlib.h>
#include <string.h>

#define ALIGNED(audio, text, labels) ENTRY(audio, text, ", 'alignment_filepath': '" labels "'")
#define TEXTGRID(end, n_tiers) "File type = 'ooTextFile'\nObject class = 'TextGrid'\n0 " #end " <exists> " #n_tiers "\n"
#define TIER(name, end, count) "'IntervalTier' '" name "' 0 " #end " " #count "\n"

/* Builds twice, since the second run has only the ledger to go by. */
static const cJSON *expect_rejections(corpus c, const char *expected, const char *setting) {
    const cJSON *report = NULL;
    for (int run = 0; run < 2; run++) {
        report = build(c, 0, "features=[]", "max_rejected=1", setting);
        assert_string_equal(rejections(c), expected);
    }
    return report;
}

static const char *message_of(corpus c, int index) {
    return test_text_at(test_read_jsonl(c.dir, "rejected.jsonl"), test_format("%d/message", index));
}

static void test_the_unit_that_would_fit_is_named(void **state) {
    (void)state;
    static const char *const files[][3] = {
        {"0 40000 x\n40000 88000 y\n", "alignment_too_short", "samples at 44100 Hz"},
        {"0 900 x\n900 1990 y\n", "alignment_invalid", "as milliseconds"},
        {"0 100 x\n100 172 y\n", "alignment_invalid", "frames of hop_length"},
        {"0 1000000 x\n1000000 2000000 y\n", "alignment_too_short", "microseconds"},
        {"long 1 0 90 x\nlong 1 90 110 y\n", "alignment_overrun", "frames of 10 ms"},
        {TEXTGRID(32000, 1) TIER("phones", 32000, 1) "0 32000 'x'\n", "alignment_overrun", "samples at 16000 Hz"},
        {TEXTGRID(2e7, 1) TIER("phones", 2e7, 1) "0 2e7 'x'\n", "alignment_invalid", "units of 100 ns"},
        {TEXTGRID(2, 1) TIER("phones", 2, 2) "0 0.002 'x' 0.002 2 ''\n", "alignment_too_short", "unit of their times"},
    };
    corpus c = make_corpus(ALIGNED("a.wav", "hi", "a.lab") ALIGNED("long.wav", "hi", "labels"));
    test_write(c.in, "a.lab", "0 5000000 x\n");
    test_write_speech(c.in, "long.wav", (test_speech){.seconds = 2, .rate_hz = 44100});
    for (size_t i = 0; i < TP_COUNT(files); i++) {
        test_write_json(c.in, "labels", files[i][0]);
        expect_rejections(c, test_format("2:%s", files[i][1]), NULL);
        assert_contains(message_of(c, 0), files[i][2]);
    }
}

static void test_labels_that_run_early_and_stop_short_are_rejected(void **state) {
    (void)state;
    corpus c = make_corpus(ALIGNED("s.wav", "hi", "right.lab") ALIGNED("s.wav", "hi", "early.lab"));
    test_write_speech(c.in, "s.wav", (test_speech){.seconds = 2, .silence_s = 1});
    test_write(c.in, "right.lab", "0 1.0 sil\n1.0 3.0 x\n3.0 3.5 sil\n");
    test_write(c.in, "early.lab", "0 0.88 sil\n0.88 2.88 x\n2.88 3.88 sil\n");
    expect_rejections(c, "2:unlabelled_speech", NULL);
    assert_contains(message_of(c, 0), "probably shifted");
}

static void test_speech_needs_labels_and_silence_does_not(void **state) {
    (void)state;
    corpus c = make_corpus(
        ALIGNED("s.wav", "hi", "all.lab") ALIGNED("s.wav", "hi", "head.lab") ALIGNED("s.wav", "hi", "tail.TextGrid")
            ALIGNED("s.wav", "hi", "ends.lab") ALIGNED("s.wav", "hi", "noise.lab")
                ENTRY("s.wav", "hi", ", 'tokens': ['x', 'y'], 'durations': [1.0, 0.9]")
                    ENTRY("s.wav", "hi", ", 'offset': 1.5, 'duration': 2, 'alignment_filepath': 'all.lab'")
                        ENTRY("s.wav", "hi", ", 'offset': 1.5, 'duration': 1, 'alignment_filepath': 'head.lab'"));
    test_write_speech(c.in, "s.wav", (test_speech){.seconds = 2, .silence_s = 1});
    test_write(c.in, "all.lab", "1.0 2.0 x\n2.0 3.0 y\n");
    test_write(c.in, "head.lab", "1.0 2.0 x\n");
    test_write_json(c.in, "tail.TextGrid", TEXTGRID(4, 1) TIER("phones", 4, 3) "0 2 '' 2 3 'y' 3 4 ''\n");
    test_write(c.in, "ends.lab", "1.0 1.5 x\n2.5 3.0 y\n");
    test_write(c.in, "noise.lab", "1.0 2.0 x\n2.0 4.0 sil\n");
    const char *expected = "2:unlabelled_speech 3:unlabelled_speech 4:unlabelled_speech 6:unlabelled_speech "
                           "8:unlabelled_speech";
    expect_rejections(c, expected, "trim=true");
    expect_rejections(c, expected, NULL);
    assert_contains(message_of(c, 0), "from 2.00 s to 2.9");
    assert_string_equal(tokens_of(c.dir, id_of(test_at(test_read_jsonl(c.dir, "train.jsonl"), "0"))), "sil x y sil");
}

static void test_a_breath_needs_no_label(void **state) {
    (void)state;
    corpus c = make_corpus(ALIGNED("s.wav", "hi", "s.lab"));
    test_audio speech = test_read_audio(test_write_speech(c.in, "s.wav", (test_speech){.seconds = 1, .silence_s = 1}));
    float *samples = test_keep(malloc((size_t)speech.n_samples * sizeof *samples));
    uint64_t seed = 1;
    for (int i = 0; i < speech.n_samples; i++) { /* the breath lasts 0.6 s, 20 dB under the speech */
        double noise = i > 2 * RATE_HZ && i < 2.6 * RATE_HZ ? 0.02 : 1e-3;
        samples[i] = speech.samples[i] + (float)test_uniform(&seed, -noise, noise);
    }
    test_write_samples(c.in, "s.wav", samples, speech.n_samples, (test_speech){0});
    test_write(c.in, "s.lab", "1.0 2.0 x\n");
    finding(expect_rejections(c, "", NULL), "unlabelled_tail");
    assert_float_equal(test_number_at(test_read_jsonl(c.dir, "measures.jsonl"), "0/trailing_s"), 0.4, 0.02);
}

static void test_the_word_tier_is_the_speakers_own(void **state) {
    (void)state;
#define BY(speaker, text) ENTRY("a.wav", text, ", 'speaker': '" speaker "', 'alignment_filepath': 'two.TextGrid'")
    corpus c = make_corpus(BY("ann", "Good day!") BY("bob", "Good day!") BY("bob", "See you.") ALIGNED(
        "b.wav", "See you.", "emu.TextGrid") ALIGNED("c.wav", "Bye now.", "emu.TextGrid"));
    test_write_json(c.in, "two.TextGrid",
                    TEXTGRID(0.5, 4) TIER("ann - words", 0.5, 2) "0 0.2 'good' 0.2 0.5 'day'\n" /**/
                    TIER("ann - phones", 0.5, 1) "0 0.5 'x'\n"                                  /**/
                    TIER("bob - words", 0.5, 2) "0 0.2 'see' 0.2 0.5 'you'\n"                   /**/
                    TIER("bob - phones", 0.5, 1) "0 0.5 'y'\n");
    test_write_json(c.in, "emu.TextGrid",
                    TEXTGRID(0.5, 3) TIER("Word", 0.5, 2) "0 0.2 'C' 0.2 0.5 'F'\n" /**/
                    TIER("Text", 0.5, 2) "0 0.2 'see' 0.2 0.5 'you'\n"              /**/
                    TIER("Phonetic", 0.5, 1) "0 0.5 'y'\n");
    expect_rejections(c, "2:alignment_other_words 5:alignment_other_words", NULL);
    assert_contains(message_of(c, 0), "its words are \"see you\", but the entry's text is \"Good day!\"");
}

static void test_a_part_has_the_words_of_its_time(void **state) {
    (void)state;
#define PART(text, times) ENTRY("long.wav", text, ", " times)
    corpus c =
        make_corpus(PART("one two three", "'offset': 0, 'duration': 1.05") PART("four five six", "'offset': 0.95")
                        PART("one two three", "'offset': 1, 'duration': 1")
                            PART("four five six", "'offset': 1, 'duration': 0.99") PART("one two three", "'x': 0"));
    test_write_speech(c.in, "long.wav", (test_speech){.seconds = 2});
    test_write_json(c.in, "grids/long.TextGrid",
                    TEXTGRID(2, 2) TIER("phones", 2, 2) "0 1 'x' 1 2 'y'\n" TIER("words", 2, 6) /**/
                    "0 0.3 'one' 0.3 0.6 'two' 0.6 1 'three' 1 1.3 'four' 1.3 1.6 'five' 1.6 2 'six'\n");
    test_write(c.in, "words.ctm",
               "long 1 0 0.3 one\nlong 1 0.3 0.3 two\nlong 1 0.6 0.4 three\n"
               "long 1 1 0.3 four\nlong 1 1.3 0.3 five\nlong 1 1.6 0.4 six\n");
    for (const char *const *source = WORDS("grids", "words.ctm"); *source; source++)
        expect_rejections(c, "3:alignment_other_words 5:alignment_other_words",
                          test_format("alignments=%s/%s", c.in, *source));
}

#define LISTED(audio, durations) ENTRY(audio, "hi", ", 'tokens': ['x', 'y'], 'durations': " durations)

static void test_frames_may_be_one_short_and_no_more(void **state) {
    (void)state;
    corpus c = make_corpus(LISTED("a.wav", "[20, 24]") LISTED("b.wav", "[20, 23]") LISTED("c.wav", "[20, 22]")
                               LISTED("c.wav", "[20, 25]") LISTED("c.wav", "[20, 27]"));
    const cJSON *warning =
        finding(expect_rejections(c, "3:duration_sum 4:duration_sum 5:duration_sum", NULL), "durations_adjusted");
    assert_int_equal(test_number_at(warning, "line"), 2);
    assert_contains(test_text_at(warning, "message"), "1 frame too short");
    assert_string_equal(ints_of(c.dir, "durations", "b"), "20 24");
    assert_contains(message_of(c, 0), "add up to 42 frames but the audio has 44");
}

static void test_frames_before_trimming_are_held_to_the_same(void **state) {
    (void)state;
    corpus c = make_corpus(LISTED("p.wav", "[60, 60]") LISTED("q.wav", "[60, 59]"));
    for (const char *const *name = WORDS("p.wav", "q.wav"); *name; name++) /* 121 frames */
        test_write_speech(c.in, *name, (test_speech){40.0 * HOP_SAMPLES / RATE_HZ, 40.0 * HOP_SAMPLES / RATE_HZ});
    finding(expect_rejections(c, "2:duration_sum", "trim=true"), "durations_adjusted");
    assert_string_equal(ints_of(c.dir, "durations", "p"), "22 25");
}

static void test_seconds_that_miss_by_frames_are_warned_of(void **state) {
    (void)state;
    corpus c = make_corpus(LISTED("a.wav", "[0.2, 0.31]") LISTED("b.wav", "[0.2, 0.265]"));
    const cJSON *warning = finding(expect_rejections(c, "", NULL), "durations_adjusted");
    assert_int_equal(test_number_at(warning, "line"), 2);
    assert_contains(test_text_at(warning, "message"), "3 frames too short");
    assert_string_equal(ints_of(c.dir, "durations", "b"), "17 27");
}

static void test_of_many_with_one_stem_the_nearest_is_taken(void **state) {
    (void)state;
    enum { N_CLIPS = 60 };
    corpus c = make_corpus("");
    const char *lines = ENTRY("u1/a.wav", "hi", ""); /* as near to one set as to another */
    test_write_speech(c.in, "u1/a.wav", (test_speech){0});
    for (int i = 0; i < N_CLIPS; i++) {
        const char *name = test_format("set%d/u%d/a", i % 3, i / 3);
        test_write_speech(c.in, test_format("%s.wav", name), (test_speech){.seconds = 0.2});
        test_write_json(c.in, test_format("labels/%s.TextGrid", name),
                        test_format(TEXTGRID(0.2, 1) TIER("phones", 0.2, 1) "0 0.2 'p%d'\n", i));
        test_write(c.in, test_format("labels/%s.lab", name), "the transcript\n");
        lines = test_format("%s" ENTRY("%s.wav", "hi", ""), lines, name);
    }
    set_manifest(c, lines);
    expect_rejections(c, "1:alignment_ambiguous", test_format("alignments=%s/labels", c.in));
    int i = 0;
    for (const cJSON *entry = test_read_jsonl(c.dir, "train.jsonl")->child; entry; entry = entry->next)
        assert_string_equal(tokens_of(c.dir, id_of(entry)), test_format("p%d", i++));
    assert_int_equal(i, N_CLIPS);
}

static void test_entries_may_name_one_ctm(void **state) {
    (void)state;
    corpus c = make_corpus(ALIGNED("a.wav", "hi", "all.ctm") ALIGNED("b.wav", "hi", "all.ctm")
                               ALIGNED("c.wav", "hi", "all.ctm"));
    test_write(c.in, "all.ctm", "b 1 0 0.5 y\na 1 0 0.5 x\n");
    expect_rejections(c, "3:alignment_missing", "-j1");
    assert_string_equal(tokens_of(c.dir, "a"), "x");
    assert_string_equal(tokens_of(c.dir, "b"), "y");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_unit_that_would_fit_is_named),
        cmocka_unit_test(test_labels_that_run_early_and_stop_short_are_rejected),
        cmocka_unit_test(test_speech_needs_labels_and_silence_does_not),
        cmocka_unit_test(test_a_breath_needs_no_label),
        cmocka_unit_test(test_the_word_tier_is_the_speakers_own),
        cmocka_unit_test(test_a_part_has_the_words_of_its_time),
        cmocka_unit_test(test_frames_may_be_one_short_and_no_more),
        cmocka_unit_test(test_frames_before_trimming_are_held_to_the_same),
        cmocka_unit_test(test_seconds_that_miss_by_frames_are_warned_of),
        cmocka_unit_test(test_of_many_with_one_stem_the_nearest_is_taken),
        cmocka_unit_test(test_entries_may_name_one_ctm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
