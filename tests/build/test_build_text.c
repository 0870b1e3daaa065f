/* The tokens are what is spoken: the choice of tokenizer, and the texts that no tokenizer can keep. */
#include "verify/verdict.h"

#include <stdio.h>
#include <string.h>

#define GERMAN ENTRY("a.wav", "Straße", "") ENTRY("b.wav", "schön", "")
#define NO_FEATURES "features=[]"

static const char *nemo_args(corpus c) {
    return test_read(test_format("%s/nemo.args", c.dir), NULL);
}

/* verify -c on the small training file, with the tokenizer of nemo.args or these overrides. */
static const cJSON *verify_training(int status, corpus c, const char *const *overrides) {
    const char *words[24] = {"verify",
                             "--json",
                             "-c",
                             TRAINING_YAML,
                             "train_dataset=train.jsonl",
                             "sup_data_path=none",
                             "pitch_mean=150",
                             "pitch_std=30",
                             "~model.validation_ds"};
    for (size_t n = 9; overrides && *overrides;) words[n++] = *overrides++;
    return test_parse_json(expect_exit(status, test_run((test_command){words, .cwd = c.in})).out);
}

static void test_each_script_keeps_its_letters(void **state) {
    (void)state;
    static const char *const cases[][3] = {{"Straße", "  S t r a ß e  ", "GermanCharsTokenizer"},
                                           {"avô maçã", "  a v ô   m a ç ã  ", "BaseCharsTokenizer"},
                                           {"Да, ёж", "  Д а ,   ё ж  ", "BaseCharsTokenizer"},
                                           {"पानी", "  प ा न ी  ", "BaseCharsTokenizer"},
                                           {"น้ำ", "  น ้ ำ  ", "BaseCharsTokenizer"}};
    for (size_t i = 0; i < TP_COUNT(cases); i++) {
        corpus c = make_corpus(test_format(ENTRY("a.wav", "%s", ""), cases[i][0]));
        assert_contains(run_ttsprep(0, "build", c.manifest, "-o", c.dir).out,
                        test_format("tokenizer  %s", cases[i][2]));
        assert_string_equal(tokens_of(c.dir, "a"), cases[i][1]);
        assert_contains(nemo_args(c), cases[i][2]);
        assert_string_equal(compact(test_at(test_read_json(c.dir, "build.json"), "dropped_characters")), "{}");
        verify(0, c.dir, "--strict", "--deep");
    }
}

static void test_english_folds_a_loan_and_counts_it(void **state) {
    (void)state;
    corpus c =
        make_corpus(ENTRY("a.wav", "at the café", "") ENTRY("b.wav", "it is", "") ENTRY("c.wav", "you and we", ""));
    assert_string_equal(compact(test_at(build(c, 0), "dropped_characters")), "{'é':1}");
    assert_string_equal(ints_of(c.dir, "tokens", "a"), "0 1 20 0 20 8 5 0 3 1 6 5 0");
    verify(0, c.dir, "--strict");
}

static void test_the_entries_language_counts_where_they_agree(void **state) {
    (void)state;
    corpus c = make_corpus(ENTRY("a.wav", "hola", ", 'language': 'es-MX'") ENTRY("b.wav", "si", ", 'language': 'es'"));
    assert_string_equal(test_text_at(build(c, 0, NO_FEATURES), "settings/tokenizer"), "SpanishCharsTokenizer");
    assert_string_equal(test_text_at(build(c, 0, NO_FEATURES, "language=it"), "settings/tokenizer"),
                        "ItalianCharsTokenizer");
    assert_contains(run_ttsprep(2, "config", "language=German").err, "BCP 47");
}

static void test_a_spoken_word_without_tokens_rejects_its_clip(void **state) {
    (void)state;
    corpus c =
        make_corpus(ENTRY("a.wav", "room 12", "") ENTRY("a.wav", "this & that", "") ENTRY("a.wav", "he said да", "")
                        ENTRY("a.wav", "...", "") ENTRY("a.wav", "5%", ", 'normalized_text': 'five percent'")
                            ENTRY("b.wav", "fine", ""));
    const cJSON *report = build(c, 0, NO_FEATURES, "max_rejected=1");
    assert_string_equal(rejections(c), "1:digits_dropped 2:symbols_dropped 3:text_lost 4:no_tokens");
    assert_contains(test_text_at(finding(report, "digits_dropped"), "fix"), c.manifest); /* and not the output's */
    assert_string_equal(codes_of(verify_training(1, c, NULL), "error"),
                        "1:digits_dropped 2:symbols_dropped 3:text_lost 4:no_tokens");
}

static void test_a_dropped_dash_does_not_join_words(void **state) {
    (void)state;
    corpus c = make_corpus(ENTRY("a.wav", "no—we don`t… go", ""));
    build(c, 0, NO_FEATURES);
    assert_string_equal(tokens_of(c.dir, "a"), "  n o   w e   d o n ' t   g o  ");
    assert_string_equal(test_text_at(test_read_jsonl(c.dir, "train.jsonl"), "0/normalized_text"), "no we don't… go");
    verify(0, c.dir, "--strict");
}

static void test_a_named_tokenizer_that_damages_the_corpus_is_refused(void **state) {
    (void)state;
    corpus c = make_corpus(GERMAN ENTRY("c.wav", "gut", ""));
    const char *message = run_ttsprep(2, "build", c.manifest, "-o", c.dir, "tokenizer=EnglishCharsTokenizer").err;
    assert_contains(message, "misspells 2 of the 3 texts");
    assert_contains(message, "ß (1), ö (1); use tokenizer=auto, which takes GermanCharsTokenizer");
    assert_false(test_exists(c.dir, "audio"));
    build(c, 0, NO_FEATURES, "tokenizer=EnglishCharsTokenizer", "max_rejected=1");
    assert_string_equal(rejections(c), "1:text_lost 2:text_lost");
    const cJSON *report = verify_training(
        1, c, WORDS("+model.text_normalizer._target_=nemo_text_processing.text_normalization.normalize.Normalizer"));
    assert_string_equal(codes_of(report, "error"), "1:text_lost 2:text_lost");
    assert_contains(test_text_at(finding(report, "text_lost"), "fix"), "--set tokenizer=auto");
}

static void test_marks_in_chars_are_lost(void **state) {
    (void)state;
    corpus c = make_corpus(ENTRY("a.wav", "पानी", ""));
    assert_contains(run_ttsprep(2, "build", c.manifest, "-o", c.dir, "tokenizer=BaseCharsTokenizer",
                                "tokenizer_options={\"chars\": \"पानी\"}")
                        .err,
                    "U+093E (1), U+0940 (1)");
    assert_contains(run_ttsprep(2, "build", c.manifest, "-o", c.dir, "tokenizer=BaseCharsTokenizer").err,
                    "use tokenizer=auto");
    assert_contains(run_ttsprep(2, "build", c.manifest, "-o", c.dir, "tokenizer_options={\"chars\": \"a\"}").err,
                    "add tokenizer=");
}

static void test_an_alphabet_only_grows(void **state) {
    (void)state;
    corpus c = make_corpus(ENTRY("a.wav", "я, да", ""));
    build(c, 0, NO_FEATURES);
    const char *ids = ints_of(c.dir, "tokens", "a");
    set_manifest(c, ENTRY("a.wav", "я, да", "") ENTRY("b.wav", "бы", ""));
    expect_counts(build(c, 0, NO_FEATURES), 1, 1, 0, 0);
    assert_string_equal(ints_of(c.dir, "tokens", "a"), ids);
    assert_string_equal(tokens_of(c.dir, "b"), "  б ы  ");
    verify(0, c.dir);

    const char *later_ids = ints_of(c.dir, "tokens", "b");
    assert_int_equal(rename(test_format("%s/.ttsprep", c.dir), test_format("%s/hidden", test_folder())), 0);
    build(c, 0, NO_FEATURES);
    assert_string_equal(ints_of(c.dir, "tokens", "b"), later_ids);
    build(c, 0, NO_FEATURES, "--refit");
    assert_string_not_equal(ints_of(c.dir, "tokens", "a"), ids);
}

static void test_a_recorded_tokenizer_is_not_changed_unasked(void **state) {
    (void)state;
    corpus c = make_corpus(ENTRY("c.wav", "gut", ""));
    build(c, 0, NO_FEATURES);
    set_manifest(c, GERMAN);
    assert_contains(run_ttsprep(2, "build", c.manifest, "-o", c.dir).err, "add --refit");
    assert_string_equal(test_text_at(build(c, 0, NO_FEATURES, "--refit"), "settings/tokenizer"),
                        "GermanCharsTokenizer");
}

static void test_without_tokens_nemo_still_gets_a_tokenizer_that_fits(void **state) {
    (void)state;
    corpus c = make_corpus(ENTRY("a.wav", "น้ำ", "") ENTRY("b.wav", "น้ำ 5", ""));
    build(c, 0, "tokenizer=null", "max_rejected=0.5");
    assert_false(test_exists(c.dir, "sup_data/tokens"));
    assert_string_equal(rejections(c), "2:digits_dropped");
    assert_contains(nemo_args(c), "chars='นำ'");
    assert_contains(
        run_ttsprep(2, "build", c.manifest, "-o", test_folder(), "-c", TRAINING_YAML, "--set", "tokenizer=null").err,
        "use --set tokenizer=auto");
    set_manifest(c, THREE_ENTRIES);
    build(c, 0, "tokenizer=null");
    assert_null(strstr(nemo_args(c), "text_tokenizer"));
}

static void test_an_outdated_normalized_text_is_not_trained_on(void **state) {
    (void)state;
    corpus c = make_corpus(ENTRY("a.wav", "brown fox", ", 'normalized_text': 'crown fox'")
                               ENTRY("b.wav", "2 cats", ", 'text_normalized': 'two cats'"));
    build(c, 0, NO_FEATURES, "max_rejected=0.5");
    assert_string_equal(rejections(c), "1:text_differs");
    assert_string_equal(codes_of(verify_training(1, c, NULL), "error"), "1:text_differs");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_each_script_keeps_its_letters),
        cmocka_unit_test(test_english_folds_a_loan_and_counts_it),
        cmocka_unit_test(test_the_entries_language_counts_where_they_agree),
        cmocka_unit_test(test_a_spoken_word_without_tokens_rejects_its_clip),
        cmocka_unit_test(test_a_dropped_dash_does_not_join_words),
        cmocka_unit_test(test_a_named_tokenizer_that_damages_the_corpus_is_refused),
        cmocka_unit_test(test_marks_in_chars_are_lost),
        cmocka_unit_test(test_an_alphabet_only_grows),
        cmocka_unit_test(test_a_recorded_tokenizer_is_not_changed_unasked),
        cmocka_unit_test(test_without_tokens_nemo_still_gets_a_tokenizer_that_fits),
        cmocka_unit_test(test_an_outdated_normalized_text_is_not_trained_on),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
