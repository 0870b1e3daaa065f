/* `ttsprep align`, on speech whose timing is known. */
#include "aligner/toy_speech.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define align(c, status, ...) run_ttsprep(status, "align", (c).manifest, "-o", (c).dir, __VA_ARGS__)
#define aligned(c, ...) test_parse_json(align(c, 0, "--json", __VA_ARGS__).out)

static toy_corpus trained; /* on letters, with one thread */
static const char *saved_model;

static int train_once(void **state) {
    (void)state;
    trained = toy_corpus_get();
    align(trained.c, 0, "-j1");
    saved_model = test_format("aligner_model=%s/aligner.model", trained.c.dir);
    return 0;
}

static void expect_accurate(const char *dir, const toy_clip *clips, size_t count) {
    toy_errors errors = toy_errors_of(dir, clips, count);
    print_message("median error %.1f ms, mean absolute error %.1f ms\n", errors.median_ms, errors.mean_absolute_ms);
    check(fabs(errors.median_ms) < 8 && errors.mean_absolute_ms < 10, "the boundaries are too far off");
}

static const char *codes_of(corpus c, int line) {
    const cJSON *findings = test_at(test_read_jsonl(c.dir, "aligned.jsonl"), test_format("%d/findings", line - 1));
    const char *codes = "";
    for (const cJSON *f = findings->child; f; f = f->next)
        codes = test_format("%s%s%s", codes, *codes ? " " : "", test_text_at(f, "code"));
    return codes;
}

static void test_letters_get_their_true_boundaries_and_pauses(void **state) {
    (void)state;
    expect_accurate(trained.c.dir, trained.clips, TOY_CLIPS);
    for (int i = 0; i < TOY_CLIPS; i++) {
        const char *t = trained.clips[i].text;
        tp_alignment words = toy_read_tier(trained.c.dir, trained.clips[i].id, "words");
        assert_string_equal(toy_labels(words), test_format("_ %.9s _ %.9s _", t, t + 11));
        check(fabs(words.end_s - trained.clips[i].phones.end_s - 0.3) < 1e-4, "the tier ends at %g s", words.end_s);
        for (size_t k = 0; k < words.count; k++)
            check(words.intervals[k].start_s == (k ? words.intervals[k - 1].end_s : 0), "a gap before interval %zu", k);
        assert_string_equal(codes_of(trained.c, i + 1), "");
    }
}

static void test_threads_change_no_byte_and_a_rerun_does_nothing(void **state) {
    (void)state;
    corpus c = corpus_at(trained.c.manifest);
    const cJSON *report = aligned(c, "-j5");
    assert_true(cJSON_IsTrue(test_at(report, "aligner/trained")) &&
                test_number_at(report, "aligner/aligned") == TOY_CLIPS);
    assert_contains(test_text_at(finding(report, "little_training_audio"), "fix"), "10 minutes");
    const snapshot *first = take_snapshot(c.dir);
    assert_string_equal(changed_bytes(take_snapshot(trained.c.dir), first), "");
    report = aligned(c, "-j2");
    assert_true(cJSON_IsFalse(test_at(report, "aligner/trained")) && test_number_at(report, "aligner/aligned") == 0);
    assert_string_equal(changed_files(first, take_snapshot(c.dir)), "");
    test_write(
        c.dir, ".ttsprep/aligned",
        "ttsprep aligned 2\nnothing like a record, though it is quite as long as one is, and so has to go on for "
        "a good deal longer than anyone would care to read");
    assert_true(test_number_at(aligned(c, "-j2"), "aligner/aligned") == TOY_CLIPS);
    assert_string_equal(changed_bytes(first, take_snapshot(c.dir)), "");
}

static void test_a_lexicon_gives_the_pronunciation_that_was_said(void **state) {
    (void)state;
    toy_corpus toy = toy_corpus_get();
    toy_say(toy.c.in, "odd", "mala silo, sofam lumi", (toy_voice){1});
    set_manifest(toy.c, test_format("%s" ENTRY("odd.wav", "Mala silo, Sofam lumi!", ""), toy.lines));
    assert_true(test_number_at(aligned(toy.c, toy.lexicon), "aligner/unknown_words") == 1);
    expect_accurate(toy.c.dir, toy.clips, TOY_CLIPS);
    assert_string_equal(toy_labels(toy_read_tier(toy.c.dir, "odd", "phones")),
                        "_ M A1 L A0 S I1 L O0 _ spn L U1 M I0 _");
    assert_string_equal(toy_labels(toy_read_tier(toy.c.dir, "odd", "words")), "_ mala silo _ sofam lumi _");
    assert_contains(test_read(test_format("%s/unknown_words.txt", toy.c.dir), NULL), "\nsofam\t1\n");
    assert_string_equal(codes_of(toy.c, TOY_CLIPS + 1), "unknown_words");

    assert_contains(align(toy.c, 2, "-q").err, "trained on phones, and these settings align letters; add --refit");
    align(toy.c, 0, "--refit");
    assert_false(test_exists(toy.c.dir, "unknown_words.txt"));
}

static void test_a_saved_model_aligns_other_voices_rates_and_spans(void **state) {
    (void)state;
    corpus c = make_corpus("");
    uint64_t seed = 99;
    const toy_voice voices[] = {{1, 44100}, {2, 22050, 1.12}, {3, 192000}, {4, 16000, 0.9}};
    toy_clip clips[TP_COUNT(voices)];
    const char *lines = "";
    for (int i = 0; i < (int)TP_COUNT(voices); i++) {
        clips[i] = toy_say(c.in, test_format("v%d", i), toy_sentence(&seed, 6), voices[i]);
        lines = test_format("%s" ENTRY("v%d.wav", "%s", ", 'speaker': %d"), lines, i, clips[i].text, i);
    }
    toy_clip whole = toy_say(c.in, "cut", "mila, sofu", (toy_voice){5});
    double offset_s = whole.phones.intervals[4].start_s - 0.2;
    set_manifest(c, test_format("%s" ENTRY("cut.wav", "sofu", ", 'offset': %f"), lines, offset_s));
    align(c, 0, saved_model);
    assert_false(test_exists(c.dir, "aligner.model"));
    expect_accurate(c.dir, clips, TP_COUNT(clips));
    double start_s = toy_read_tier(c.dir, "cut", "words").intervals[1].start_s;
    check(fabs(start_s - 0.2) < 0.025, "the word starts at %g s on the span's clock", start_s);
}

static void test_build_finds_textgrids_by_id(void **state) {
    (void)state;
    corpus c = make_corpus(ENTRY("two.wav", "mila", ", 'offset': 0, 'duration': 0.8")
                               ENTRY("two.wav", "mila sofu", ", 'offset': 0"));
    toy_say(c.in, "two", "mila, sofu", (toy_voice){1});
    align(c, 0, saved_model);
    corpus built = corpus_at(c.manifest);
    expect_counts(build(built, 0, test_format("alignments=%s", c.dir)), 2, 0, 0, 0);
    const cJSON *entries = test_read_jsonl(built.dir, "train.jsonl");
    assert_null(strchr(tokens_of(built.dir, id_of(test_at(entries, "0"))), 'f'));
    assert_non_null(strchr(tokens_of(built.dir, id_of(test_at(entries, "1"))), 'f'));
}

static void test_textgrids_outlast_a_failed_run_and_others_files_stay(void **state) {
    (void)state;
    corpus c = make_corpus(ENTRY("one.wav", "mila", "") ENTRY("two.wav", "sofu", ""));
    toy_say(c.in, "one", "mila", (toy_voice){1});
    toy_say(c.in, "two", "sofu", (toy_voice){1});
    align(c, 0, saved_model);
    assert_int_equal(remove(test_format("%s/two.wav", c.in)), 0);
    align(c, 1, saved_model);
    assert_true(test_exists(c.dir, "two.TextGrid"));
    align(c, 0, saved_model, "max_rejected=0.5");
    assert_false(test_exists(c.dir, "two.TextGrid"));
    test_write(c.dir, "a.TextGrid", "mine");
    set_manifest(c, ENTRY("one.wav", "mila", "") ENTRY("a.wav", "sofu", ""));
    assert_contains(align(c, 2, saved_model).err, "did not write");
}

static void test_doubted_clips_are_suspects_however_many(void **state) {
    (void)state;
    corpus c = make_corpus(ENTRY("one.wav", "sofu lamo fisi", "") ENTRY("two.wav", "mila sofu lamo", "")
                               ENTRY("three.wav", "mila sofu", ""));
    toy_say(c.in, "one", "mila sofu lamo", (toy_voice){1});
    toy_say(c.in, "two", "sofu lamo fisi", (toy_voice){1});
    toy_say(c.in, "three", "mila sofu", (toy_voice){1});
    build(c, 0, "durations=align", saved_model, "drop_suspects=true");
    assert_string_equal(rejections(c), "1:suspect 2:suspect");
}

static void test_a_clip_of_minutes(void **state) {
    (void)state;
    corpus c = make_corpus("");
    uint64_t seed = 7;
    toy_clip clip = toy_say(c.in, "long", toy_sentence(&seed, 400), (toy_voice){1});
    set_manifest(c, test_format(ENTRY("long.wav", "%s", ""), clip.text));
    corpus built = corpus_at(c.manifest);
    assert_contains(run_ttsprep(1, "build", built.manifest, "-o", built.dir, "durations=align").err,
                    "learns from clips of up to 60 s");
    align(c, 0, saved_model);
    expect_accurate(c.dir, &clip, 1);
}

static void test_doubtful_and_impossible_alignments_are_named(void **state) {
    (void)state;
    corpus c =
        make_corpus(ENTRY("right.wav", "mila sofu lamo", "") ENTRY("wrong.wav", "sofu lamo fisi", "")
                        ENTRY("drawn.wav", "mila sofu", "") ENTRY("more.wav", "mila sofu lamo fisi mulo sala", "")
                            ENTRY("a.wav", "mila sofu lamo fisi mulo sala mila sofu lamo fisi mulo sala mila sofu", "")
                                ENTRY("b.wav", "...", "") ENTRY("c.wav", "\\u0434\\u0430", "")
                                    ENTRY("gone.wav", "mila", "") "not json\n");
    toy_say(c.in, "right", "mila sofu lamo", (toy_voice){1});
    toy_say(c.in, "wrong", "mila sofu lamo", (toy_voice){1});
    toy_say(c.in, "drawn", "milA sofu", (toy_voice){1});
    toy_say(c.in, "more", "mila sofu lamo, sifa lumo fasi, fisi mulo sala", (toy_voice){1});
    assert_contains(align(c, 1, saved_model).err, "5 of 9 entries could not be aligned");
    const char *expected[] = {"",          "poor_alignment", "word_too_long", "poor_",   "too_many_tokens",
                              "no_tokens", "unheard_phones", "audio_missing", "bad_json"};
    assert_string_equal(codes_of(c, 1), "");
    for (int i = 1; i < (int)TP_COUNT(expected); i++) assert_contains(codes_of(c, i + 1), expected[i]);
    const cJSON *lines = test_read_jsonl(c.dir, "aligned.jsonl");
    assert_true(test_number_at(lines, "0/score") > 0 && test_number_at(lines, "1/score") < 0);
    assert_true(test_exists(c.dir, "wrong.TextGrid") && !test_exists(c.dir, "a.TextGrid"));

    set_manifest(c, ENTRY("right.wav", "!", "") ENTRY("wrong.wav", "mila sofu lamo", ""));
    assert_true(test_number_at(aligned(c, saved_model, "max_rejected=1"), "aligner/doubtful") == 0);
    assert_false(test_exists(c.dir, "right.TextGrid"));
    set_manifest(c, ENTRY("right.wav", "mila zofu lamo", ""));
    align(c, 0, saved_model);
    assert_string_equal(codes_of(c, 1), "untrained_phones");
}

static void test_one_wrong_word_is_named_with_its_time(void **state) {
    (void)state;
    corpus c = make_corpus(ENTRY("a.wav", "mila sofu lamo fisi mulo sala lumi fosa", "")
                               ENTRY("b.wav", "mila sofu lamo fisi mafi sala lumi fosa", ""));
    toy_clip said = toy_say(c.in, "b", "mila sofu lamo fisi mulo sala lumi fosa", (toy_voice){1});
    toy_say(c.in, "a", said.text, (toy_voice){2});
    align(c, 0, saved_model);
    assert_string_equal(codes_of(c, 1), "");
    assert_contains(codes_of(c, 2), "doubtful_word");
    const cJSON *line = test_at(test_read_jsonl(c.dir, "aligned.jsonl"), "1");
    double start_s = test_number_at(line, "worst_word/start"), end_s = test_number_at(line, "worst_word/end");
    assert_string_equal(test_text_at(line, "worst_word/word"), "mafi");
    check(start_s < said.phones.intervals[18].start_s && end_s > said.phones.intervals[18].start_s &&
              end_s - start_s < 0.6,
          "the word lies from %g s to %g s", start_s, end_s);
    assert_contains(test_text_at(test_with_code(test_at(line, "findings"), "doubtful_word"), "message"),
                    test_format("\"mafi\", from %.2f s", (float)start_s));

    corpus built = corpus_at(c.manifest);
    assert_int_equal(test_number_at(build(built, 0, "durations=align", saved_model), "counts/suspects"), 1);
    const char *reason = test_format("the word \"mafi\" at %.2f s", (float)start_s);
    assert_contains(test_text_at(test_read_jsonl(built.dir, "suspects.jsonl"), "0/reasons/0/message"), reason);
    run_ttsprep(0, "report", built.dir);
    assert_contains(test_read(test_format("%s/report.html", built.dir), NULL), strstr(reason, " at "));
}

static void test_a_dropped_and_an_added_word_are_found(void **state) {
    (void)state;
    corpus c = make_corpus(ENTRY("a.wav", "mila sofu lamo fisi sala lumi fosa", "")
                               ENTRY("a.wav", "mila sofu lamo fisi mulo fafo sala lumi fosa", ", 'offset': 0"));
    toy_clip said = toy_say(c.in, "a", "mila sofu lamo fisi mulo sala lumi fosa", (toy_voice){1});
    align(c, 0, saved_model);
    for (int i = 0; i < 2; i++) {
        const cJSON *word = test_at(test_read_jsonl(c.dir, "aligned.jsonl"), test_format("%d/worst_word", i));
        assert_string_not_equal(codes_of(c, i + 1), "");
        assert_contains(i == 0 ? "fisi sala" : "fafo", test_text_at(word, "word"));
        check(test_number_at(word, "doubt") > 30 && test_number_at(word, "start") < said.phones.intervals[20].end_s &&
                  test_number_at(word, "end") > said.phones.intervals[15].start_s,
              "line %d: %s", i + 1, compact(word));
    }
}

static void test_ten_clips_are_enough_and_nine_short_ones_are_not(void **state) {
    (void)state;
    corpus c = make_corpus("");
    toy_clip clips[10];
    const char *lines = "";
    uint64_t seed = 5;
    for (int i = 0; i < 10; i++) {
        if (i == 9) assert_contains(align(c, 1, "-q").err, "It needs 30 s, or 10 clips");
        clips[i] = toy_say(c.in, test_format("f%d", i), toy_sentence(&seed, 4), (toy_voice){(uint64_t)i});
        set_manifest(c, lines = test_format("%s" ENTRY("f%d.wav", "%s", ""), lines, i, clips[i].text));
    }
    assert_true(test_number_at(aligned(c, "-j2"), "aligner/training_seconds") < 30);
    expect_accurate(c.dir, clips, TP_COUNT(clips));
}

static void test_speech_that_became_a_pause_is_named(void **state) {
    (void)state;
    corpus c = make_corpus(ENTRY("a.wav", "mila sofu lamo fisi, mulo sala lumi fosa", ""));
    toy_clip said = toy_say(c.in, "a", "mila sofu lamo fisi, aioa, mulo sala lumi fosa", (toy_voice){1});
    align(c, 0, saved_model);
    const cJSON *finding = test_at(test_read_jsonl(c.dir, "aligned.jsonl"), "0/findings/0");
    assert_string_equal(test_text_at(finding, "code"), "speech_in_pause");
    double from_s = strtod(strstr(test_text_at(finding, "message"), " from ") + 6, NULL);
    check(fabs(from_s - said.phones.intervals[15].end_s) < 0.03, "the pause starts at %g s", from_s);
    corpus built = corpus_at(c.manifest), imported = corpus_at(c.manifest);
    build(built, 0, "durations=align", saved_model);
    assert_contains(test_read(test_format("%s/suspects.jsonl", built.dir), NULL), "speech_in_pause");
    build(imported, 1, test_format("alignments=%s", c.dir));
    assert_contains(test_read(test_format("%s/rejected.jsonl", imported.dir), NULL), "words that the transcript lacks");
}

static void test_refusals_say_what_to_do(void **state) {
    (void)state;
    corpus c = make_corpus(THREE_ENTRIES);
    assert_contains(align(c, 1, "-q").err, "found 1.5 s of usable audio. It needs 30 s, or 10 clips");
    assert_contains(align(c, 2, test_format("aligner_model=%s", c.manifest)).err, "not a model of ttsprep's aligner");
    assert_contains(align(c, 2, "aligner_model=gone.model").err, "gone.model");
    assert_contains(align(c, 2, "lexicon=gone.dict").err, "gone.dict");
    assert_contains(align(c, 2, "--shard", "0/2").err, "belong to build");
    assert_contains(align(c, 2, test_format("alignments=%s", c.in)).err, "would be ignored");
    const char *theirs = test_write(c.dir, "b.TextGrid", "corrected by someone");
    assert_contains(align(c, 2, saved_model).err, "b.TextGrid: ttsprep did not write this file");
    assert_string_equal(test_read(theirs, NULL), "corrected by someone");
}

static void test_digital_silence_is_refused_and_with_a_click_trains_without_fault(void **state) {
    (void)state;
    static float zeros[8000 * 31];
    corpus c = make_corpus(ENTRY("y.wav", "one two", "") ENTRY("z.wav", "three", ""));
    for (const char *const *name = WORDS("y.wav", "z.wav"); *name; name++)
        test_write_samples(c.in, *name, zeros, TP_COUNT(zeros), (test_speech){.rate_hz = 8000});
    assert_contains(align(c, 1, "-j2").err, "the recording is silent");
    zeros[0] = 0.001F;
    for (const char *const *name = WORDS("y.wav", "z.wav"); *name; name++)
        test_write_samples(c.in, *name, zeros, TP_COUNT(zeros), (test_speech){.rate_hz = 8000});
    assert_true(test_number_at(aligned(c, "-j2"), "kept") == 2);
    assert_true(test_number_at(aligned(c, "-j2"), "kept") == 2); /* the model reads back, so it is finite */
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_letters_get_their_true_boundaries_and_pauses),
        cmocka_unit_test(test_threads_change_no_byte_and_a_rerun_does_nothing),
        cmocka_unit_test(test_a_lexicon_gives_the_pronunciation_that_was_said),
        cmocka_unit_test(test_a_saved_model_aligns_other_voices_rates_and_spans),
        cmocka_unit_test(test_build_finds_textgrids_by_id),
        cmocka_unit_test(test_textgrids_outlast_a_failed_run_and_others_files_stay),
        cmocka_unit_test(test_doubted_clips_are_suspects_however_many),
        cmocka_unit_test(test_a_clip_of_minutes),
        cmocka_unit_test(test_doubtful_and_impossible_alignments_are_named),
        cmocka_unit_test(test_one_wrong_word_is_named_with_its_time),
        cmocka_unit_test(test_a_dropped_and_an_added_word_are_found),
        cmocka_unit_test(test_ten_clips_are_enough_and_nine_short_ones_are_not),
        cmocka_unit_test(test_speech_that_became_a_pause_is_named),
        cmocka_unit_test(test_refusals_say_what_to_do),
        cmocka_unit_test(test_digital_silence_is_refused_and_with_a_click_trains_without_fault)};
    return cmocka_run_group_tests(tests, train_once, NULL);
}
