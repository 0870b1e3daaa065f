/* g2p=espeak in the commands, and the language that FastSpeech 2 is told. */
#include "aligner/toy_speech.h"
#include "text/needs_espeak.h"

#include <string.h>

static void test_phones_are_stored_without_durations(void **state) {
    (void)state;
    const char *version = test_needs_espeak();
    corpus c = make_corpus(ENTRY("a.wav", "A cat, sleeping.", ", 'language': 'en'")
                               ENTRY("b.wav", "Haus", ", 'language': 'de'") ENTRY("c.wav", "three", ""));
    const cJSON *report = build(c, 0, "g2p=espeak", "max_rejected=0.5");
    assert_string_equal(tokens_of(c.dir, "a"), "ɐ k ˈæ t sil s l ˈiː p ɪ ŋ");
    assert_string_equal(tokens_of(c.dir, "b"), "h ˈaʊ s");
    assert_string_equal(rejections(c), "3:g2p_language");
    assert_string_equal(test_text_at(report, "espeak_version"), version);
    assert_string_equal(test_text_at(test_read_json(c.dir, "build.json"), "espeak_version"), version);
    expect_invariant(c.dir);
    run_ttsprep(0, "verify", c.dir);
    expect_counts(build(c, 0, "g2p=espeak", "language=en"), 1, 2, 0, 0);
}

static void test_a_change_of_g2p_remakes_the_tokens(void **state) {
    (void)state;
    test_needs_espeak();
    corpus c = make_corpus(THREE_ENTRIES);
    build(c, 0, "language=en");
    const char *letters = tokens_of(c.dir, "b");
    build(c, 0, "language=en", "g2p=espeak");
    assert_string_equal(tokens_of(c.dir, "b"), "t ˈuː");
    build(c, 0, "language=en");
    assert_string_equal(tokens_of(c.dir, "b"), letters);
}

static void test_a_lexicon_comes_first(void **state) {
    (void)state;
    test_needs_espeak();
    corpus c = make_corpus(THREE_ENTRIES);
    build(c, 0, "g2p=espeak", "language=en", test_format("lexicon=%s", test_write(c.in, "dict", "ONE  HH W AH1 N\n")));
    assert_string_equal(tokens_of(c.dir, "a"), "HH W AH1 N");
    assert_string_equal(tokens_of(c.dir, "c"), "TH R IY1");
    run_ttsprep(0, "verify", c.dir);
}

static void test_an_unreadable_word_is_rejected_without_durations(void **state) {
    (void)state;
    test_needs_espeak();
    corpus c = make_corpus(ENTRY("a.wav", "ねこ", "") ENTRY("b.wav", "天気", ""));
    build(c, 0, "g2p=espeak", "language=ja", "max_rejected=0.5");
    assert_string_equal(rejections(c), "2:unknown_words");
}

static void test_refusals(void **state) {
    (void)state;
    test_needs_espeak();
    corpus c = make_corpus(THREE_ENTRIES);
    assert_contains(run_ttsprep(2, "build", c.manifest, "-o", c.dir, "g2p=espeak").err, "add language=TAG");
    assert_contains(run_ttsprep(2, "align", c.manifest, "-o", c.dir, "g2p=espeak", "language=zu").err, "no voice");
    assert_contains(run_ttsprep(2, "build", c.manifest, "-o", c.dir, "g2p=festival").err, "one of null, espeak");
    const char *const *args = WORDS("build", c.manifest, "-o", c.dir, "g2p=espeak", "language=en");
    const char *no_data = test_format("ESPEAK_DATA_PATH=%s", test_folder());
    assert_contains(expect_exit(3, test_run((test_command){args, WORDS(no_data)})).err, "install espeak-ng-data");
    set_manifest(c, ENTRY("a.wav", "one", ", 'tokens': ['w']"));
    assert_contains(expect_exit(2, test_run((test_command){args})).err, "g2p=espeak would be ignored");
}

static void test_the_library_is_needed_only_when_asked_for(void **state) {
    (void)state;
    corpus c = make_corpus(THREE_ENTRIES);
    test_write(c.in, "lib/libespeak-ng.so.1", "not a library");
    const char *const *env = WORDS(test_format("LD_LIBRARY_PATH=%s/lib", c.in));
    test_command command = {WORDS("build", c.manifest, "-o", c.dir, "language=en", "g2p=espeak"), env};
    assert_contains(expect_exit(3, test_run(command)).err, "apt-get install libespeak-ng1");
    expect_exit(0, test_run((test_command){WORDS("build", c.manifest, "-o", c.dir, "language=en", "g2p=null"), env}));
}

static void test_shards_record_the_version(void **state) {
    (void)state;
    const char *version = test_needs_espeak();
    corpus c = make_corpus(THREE_ENTRIES);
    run_ttsprep(0, "build", c.manifest, "-o", c.dir, "g2p=espeak", "language=en", "--shard", "0/2");
    run_ttsprep(0, "build", c.manifest, "-o", c.dir, "g2p=espeak", "language=en", "--shard", "1/2");
    assert_string_equal(test_text_at(test_read_json(c.dir, ".ttsprep/shards/0-of-2.json"), "made_with/espeak_version"),
                        version);
    run_ttsprep(0, "merge", c.dir);
    assert_string_equal(tokens_of(c.dir, "b"), "t ˈuː");
}

static void test_textgrids_keep_the_words(void **state) {
    (void)state;
    test_needs_espeak();
    toy_corpus toy = toy_corpus_get();
    run_ttsprep(0, "align", toy.c.manifest, "-o", toy.c.dir, "g2p=espeak", "language=fi");
    const toy_clip *clip = &toy.clips[0];
    tp_alignment words = toy_read_tier(toy.c.dir, clip->id, "words");
    const char *rest = clip->text;
    for (size_t i = 0; i < words.count; i++) {
        const char *word = tp_alignment_label(&words, i);
        assert_int_equal(strncmp(rest, word, strlen(word)), 0);
        rest += strlen(word) + strspn(rest + strlen(word), ",. ");
    }
    assert_string_equal(rest, "");
    assert_contains(toy_labels(toy_read_tier(toy.c.dir, clip->id, "phones")), "ˈ");
}

static void test_fastspeech2_gets_arpabet_without_a_lexicon(void **state) {
    (void)state;
    test_needs_espeak();
    corpus c = toy_corpus_get().c;
    run_ttsprep(0, "build", c.manifest, "-o", c.dir, "layout=fastspeech2", "durations=align", "g2p=espeak",
                "language=en");
    assert_null(strstr(test_read(test_format("%s/train.txt", c.dir), NULL), "spn"));
    assert_contains(test_read(test_format("%s/preprocess.yaml", c.dir), NULL), "[english_cleaners], language: en}");
}

static void test_fastspeech2_is_told_of_pinyin(void **state) {
    (void)state;
    corpus c = make_corpus(ENTRY("a.wav", "ma", ", 'tokens': ['m', 'a1'], 'durations': [20, 24]"));
    run_ttsprep(0, "build", c.manifest, "-o", c.dir, "layout=fastspeech2");
    const char *config = test_read(test_format("%s/preprocess.yaml", c.dir), NULL);
    assert_contains(config, "text: {text_cleaners: [], language: zh}");
    assert_contains(config, "pinyin-lexicon-r.txt");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_phones_are_stored_without_durations),
                                       cmocka_unit_test(test_a_change_of_g2p_remakes_the_tokens),
                                       cmocka_unit_test(test_a_lexicon_comes_first),
                                       cmocka_unit_test(test_an_unreadable_word_is_rejected_without_durations),
                                       cmocka_unit_test(test_refusals),
                                       cmocka_unit_test(test_the_library_is_needed_only_when_asked_for),
                                       cmocka_unit_test(test_shards_record_the_version),
                                       cmocka_unit_test(test_textgrids_keep_the_words),
                                       cmocka_unit_test(test_fastspeech2_gets_arpabet_without_a_lexicon),
                                       cmocka_unit_test(test_fastspeech2_is_told_of_pinyin)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
