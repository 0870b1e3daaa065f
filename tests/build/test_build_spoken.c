/* Texts as they are written: what a build makes of their numbers, and `ttsprep text`, which must make the same. */
#include "verify/verdict.h"

#include "text/needs_espeak.h"

#include <string.h>

#define NUMBERS ENTRY("a.wav", "Mr. Li has 2", "") ENTRY("b.wav", "In 1400.", "") ENTRY("c.wav", "no digits", "")

#define text(status, lines, ...)                                                                                       \
    expect_exit(status, test_run((test_command){.args = WORDS("text", __VA_ARGS__), .input = lines}))

static const char *spoken_text(corpus c, int index) {
    return test_text_at(test_read_jsonl(c.dir, "train.jsonl"), test_format("%d/normalized_text", index));
}

static void test_a_language_spells_numbers_and_keeps_the_written_text(void **state) {
    (void)state;
    corpus c = make_corpus(NUMBERS);
    assert_contains(run_ttsprep(0, "build", c.manifest, "-o", c.dir, "language=en").out,
                    "spelled    3 numbers and abbreviations in 2 texts");
    assert_string_equal(spoken_text(c, 0), "mister Li has two");
    assert_string_equal(test_text_at(test_read_jsonl(c.dir, "train.jsonl"), "0/text"), "Mr. Li has 2");
    assert_string_equal(tokens_of(c.dir, "a"), "  m i s t e r   l i   h a s   t w o  ");
    verify(0, c.dir, "--deep");
    const cJSON *rows = test_read_jsonl(c.dir, "expansions.jsonl");
    assert_int_equal(cJSON_GetArraySize(rows), 3);
    assert_string_equal(test_text_at(rows, "0/written"), "1400");
    assert_contains(compact(test_at(rows, "0/others")), "one thousand four hundred");
    assert_true(test_number_at(rows, "0/doubt") > test_number_at(rows, "2/doubt"));
    run_ttsprep(0, "report", c.dir);
    assert_contains(test_read(test_format("%s/report.html", c.dir), NULL), "one thousand four hundred");
    expect_counts(build(c, 0, "language=en"), 0, 3, 0, 0);

    set_manifest(c, THREE_ENTRIES);
    build(c, 0, "language=en");
    assert_false(test_exists(c.dir, "expansions.jsonl"));
}

static void test_each_entry_is_read_in_its_own_language_unless_it_is_normalized(void **state) {
    (void)state;
    corpus c = make_corpus(ENTRY("a.wav", "2", ", 'language': 'de'") ENTRY("b.wav", "2", "")
                               ENTRY("c.wav", "Mr. 2", ", 'normalized_text': 'Mr. too'"));
    build(c, 0, "language=en");
    assert_string_equal(test_format("%s/%s/%s", spoken_text(c, 0), spoken_text(c, 1), spoken_text(c, 2)),
                        "zwei/two/Mr. too");
}

static void test_a_tokenizer_does_not_tell_the_language(void **state) {
    (void)state;
    corpus c = make_corpus(ENTRY("a.wav", "3 gatos", ""));
    build(c, 1, "tokenizer=EnglishCharsTokenizer");
    assert_string_equal(rejections(c), "1:digits_dropped");
    build(c, 0, "tokenizer=EnglishCharsTokenizer", "language=es");
    assert_string_equal(spoken_text(c, 0), "tres gatos");
}

static void test_an_alignments_words_choose_the_reading(void **state) {
    (void)state;
    corpus c = make_corpus(ENTRY("a.wav", "105 or 105", ", 'alignment_filepath': 'a.lab'")
                               ENTRY("b.wav", "in 1400", ", 'alignment_filepath': 'b.lab'"));
    static const char *const words[] = {"a", "hundred", "and", "five", "or", "one", "oh", "five"};
    const char *labels = "";
    for (int i = 0; i < 8; i++) labels = test_format("%s%d %d %s\n", labels, 625000 * i, 625000 * (i + 1), words[i]);
    test_write(c.in, "a.lab", labels);
    test_write(c.in, "b.lab", "0 2500000 in\n2500000 5000000 <unk>\n");
    build(c, 0, "language=en");
    assert_string_equal(spoken_text(c, 0), "a hundred and five or one oh five");
    assert_string_equal(spoken_text(c, 1), "in fourteen hundred");
    const cJSON *rows = test_read_jsonl(c.dir, "expansions.jsonl");
    assert_string_equal(test_text_at(rows, "0/chosen_by"), "text");
    assert_string_equal(test_text_at(rows, "1/chosen_by"), "alignment");
}

static void test_text_takes_only_a_language_that_the_entries_agree_on(void **state) {
    (void)state;
    corpus c = make_corpus(ENTRY("a.wav", "one", ", 'language': 'en-GB'"));
    build(c, 0, "features=[]");
    assert_contains(text(0, "5/11/1990", c.dir).out, "November");
    set_manifest(c, ENTRY("a.wav", "one", ", 'language': 'en'") ENTRY("b.wav", "zwei", ", 'language': 'de'"));
    build(c, 0, "features=[]");
    assert_contains(text(1, "5", c.dir).err, "name the language");
}

static void test_a_sign_that_is_not_read_is_no_pause(void **state) {
    (void)state;
    test_needs_espeak();
    test_result result = text(1, "a < b\nb &\n+он\n", "language=ru", "g2p=espeak", "--phonemes");
    assert_contains(result.err, "line 1: \"<\" has no pronunciation");
    assert_contains(result.err, "line 2: \"&\" has no pronunciation");
    assert_null(strstr(result.err, "line 3"));
}

static void test_what_cannot_be_read_is_rejected(void **state) {
    (void)state;
    corpus c = make_corpus(NUMBERS);
    const cJSON *report = build(c, 1, "features=[]");
    assert_string_equal(rejections(c), "1:digits_dropped 2:digits_dropped");
    assert_contains(compact(finding(report, "digits_dropped")), "language=en");
    c = make_corpus(ENTRY("a.wav", "v 1.2.3", "") ENTRY("b.wav", "5", ""));
    build(c, 0, "language=en", "max_rejected=1");
    assert_string_equal(rejections(c), "1:digits_dropped");
}

static void test_the_digits_of_phonemes_stay(void **state) {
    (void)state;
    assert_string_equal(text(0, "2 |AY1| 3\n", "language=en", "tokenizer=EnglishPhonemesTokenizer",
                             test_format("lexicon=%s", test_write(test_folder(), "d", "TWO  T UW1\n")))
                            .out,
                        "two |AY1| three\n");
    corpus c = make_corpus(ENTRY("a.wav", "ni3 hao3", ""));
    const char *lexicon = test_write(c.in, "pinyin.txt", "ni3\tn i3\nhao3\th ao3\n");
    assert_string_equal(text(0, "ni3 hao3\n", "language=zh", "--phonemes", test_format("lexicon=%s", lexicon)).out,
                        "n i3 h ao3\n");
}

static void test_text_answers_each_line_with_one(void **state) {
    (void)state;
    assert_string_equal(text(0,
                             "\xEF\xBB\xBF$5\r\n\r\na\xC2\xA0"
                             "b 2",
                             "language=en")
                            .out,
                        "five dollars\n\na b two\n");
    test_result result = text(1, "1\nv 1.2.3\ncaf\xE9\n4\n", "language=de");
    assert_string_equal(result.out, "eins\n\n\nvier\n");
    assert_contains(result.err, "line 2: \"1.2.3\" cannot be read");
    assert_contains(result.err, "line 3: the text is not UTF-8");
    assert_contains(text(1, "5\n", "-q").err, "language=en");
    assert_contains(text(2, "a\n", "--ids").err, "the folder that a build wrote");
    assert_contains(text(2, "a\n", "--ids", "--phonemes").err, "not both");
    assert_contains(text(2, "", test_write(test_folder(), "lines.txt", "a")).err, "standard input");
}

static void expect_ids_of_the_build(corpus c, const char *line) {
    assert_string_equal(text(0, line, c.dir, "--ids").out, test_format("%s\n", ints_of(c.dir, "tokens", "a")));
}

static void test_text_gives_the_ids_of_a_folders_tokenizer(void **state) {
    (void)state;
    corpus c = make_corpus(ENTRY("a.wav", "Да, 7", ", 'language': 'ru'"));
    build(c, 0, "features=[]");
    expect_ids_of_the_build(c, "Да, 7");
    assert_string_equal(text(0, "Да, 7", c.dir, "--phonemes").out, "| Д а , | с е м ь |\n");
    assert_contains(text(1, "щи", c.dir, "--ids").err, "щ");
}

static void test_text_gives_the_ids_of_a_folders_phonemes(void **state) {
    (void)state;
    test_needs_espeak();
    corpus c = make_corpus(ENTRY("a.wav", "Hi, 2 cats", ""));
    build(c, 0, "features=[]", "language=en", "g2p=espeak");
    expect_ids_of_the_build(c, "Hi, 2 cats");
    assert_string_equal(text(0, "Hi, 2 cats", c.dir, "--phonemes").out, test_format("%s\n", tokens_of(c.dir, "a")));
    assert_contains(text(1, "zoo", c.dir, "--ids").err, "\"z\" is not in");
    assert_contains(text(2, "zoo", "language=en", "g2p=espeak", "--ids").err, "symbols=FILE");
}

static void test_raw_ljspeech_becomes_fastspeech2s_phones(void **state) {
    (void)state;
    test_needs_espeak();
    tp_buf lines = {0};
    for (const char *at = test_read(test_data_path("text/ljspeech_odd_chapters.csv"), NULL); (at = strchr(at, '|'));
         at = strchr(at, '\n'))
        tp_buf_printf(&lines, "%.*s\n", (int)strcspn(at + 1, "|"), at + 1);
    const char *lexicon =
        test_format("lexicon=%s", test_data_path("nemo/scripts/tts_dataset_files/cmudict-0.7b_nv22.10"));
    const char *phones =
        text(0, lines.data, "--phonemes", "layout=fastspeech2", "language=en", "g2p=espeak", lexicon).out;
    tp_buf_free(&lines);
    assert_contains(phones, "P R IH1 N T IH0 NG sp IH0 N");
    assert_null(strstr(phones, "spn"));
    assert_int_equal(strspn(phones, "ABCDEFGHIJKLMNOPRSTUVWYZ012 sp\n"), strlen(phones));
    assert_null(strstr(phones, "\n\n"));
}

static void test_text_refuses_a_word_that_the_lexicon_lacks(void **state) {
    (void)state;
    const char *lexicon = test_format("lexicon=%s", test_write(test_folder(), "d", "TWO  T UW1\n"));
    test_result result = text(1, "2\n2 cats\n", "language=en", lexicon, "--phonemes");
    assert_string_equal(result.out, "T UW1\n\n");
    assert_contains(result.err, "\"cats\" has no pronunciation");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_language_spells_numbers_and_keeps_the_written_text),
        cmocka_unit_test(test_each_entry_is_read_in_its_own_language_unless_it_is_normalized),
        cmocka_unit_test(test_a_tokenizer_does_not_tell_the_language),
        cmocka_unit_test(test_an_alignments_words_choose_the_reading),
        cmocka_unit_test(test_text_takes_only_a_language_that_the_entries_agree_on),
        cmocka_unit_test(test_a_sign_that_is_not_read_is_no_pause),
        cmocka_unit_test(test_what_cannot_be_read_is_rejected),
        cmocka_unit_test(test_the_digits_of_phonemes_stay),
        cmocka_unit_test(test_text_answers_each_line_with_one),
        cmocka_unit_test(test_text_gives_the_ids_of_a_folders_tokenizer),
        cmocka_unit_test(test_text_gives_the_ids_of_a_folders_phonemes),
        cmocka_unit_test(test_raw_ljspeech_becomes_fastspeech2s_phones),
        cmocka_unit_test(test_text_refuses_a_word_that_the_lexicon_lacks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
