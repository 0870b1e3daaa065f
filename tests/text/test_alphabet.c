/* tokenizer=auto's choice, and what counts as lost text. */
#include "support/support.h"
#include "text/alphabet.h"
#include "text/losses.h"

#include <string.h>

#define ENGLISH "The kettle is on the stove.|We have not seen him.|It was there that they met.|This is for you.|"

static tp_error err;

/* The texts have bars between them. */
static tp_alphabet alphabet_of(const char *texts, const char *language) {
    tp_alphabet alphabet = {.language = tp_language_of(language)};
    for (char *rest = (char *)test_format("%s", texts), *text; (text = strsep(&rest, "|"));)
        assert_ok(tp_alphabet_add(&alphabet, text, (tp_language){0}, &err));
    return alphabet;
}

/* "CLASS", or "chars + extras" for the corpus's own alphabet. */
static const char *choice_for(const char *texts, const char *language) {
    tp_alphabet alphabet = alphabet_of(texts, language);
    tp_tokenizer_choice choice = {0};
    assert_ok(tp_tokenizer_choose(&alphabet, &choice, &err));
    bool is_own = strcmp(choice.class_name, TP_OWN_ALPHABET_TOKENIZER) == 0;
    const char *words =
        is_own ? test_format("%s + %s", tp_buf_text(&choice.chars), tp_buf_text(&choice.extras)) : choice.class_name;
    tp_tokenizer_choice_free(&choice);
    tp_alphabet_free(&alphabet);
    return words;
}

static void an_alphabet_that_nemo_has_gets_its_tokenizer(void **state) {
    (void)state;
    assert_string_equal(choice_for("one|two 2", NULL), "EnglishCharsTokenizer");
    assert_string_equal(choice_for("Die Straße ist schön.|Guten Tag", NULL), "GermanCharsTokenizer");
    assert_string_equal(choice_for("¿Dónde está el niño?", NULL), "SpanishCharsTokenizer");
    assert_string_equal(choice_for("Perché è così?", NULL), "ItalianCharsTokenizer");
    assert_string_equal(choice_for("Ça a été très sûr, où qu’il naître", NULL), "FrenchCharsTokenizer");
    assert_string_equal(
        choice_for("Hôm nay trời đẹp quá, chúng tôi sẽ đi dạo ở bờ hồ và uống cà phê với những người bạn cũ", NULL),
        "VietnameseCharsTokenizer");
}

static void any_other_alphabet_is_taken_as_it_is(void **state) {
    (void)state;
    assert_string_equal(choice_for("avô|avó", NULL), "aAvVóÓôÔ + ");
    assert_string_equal(choice_for("Łódź – 5%", NULL), "dDóÓŁłźŹ + –");
    assert_string_equal(choice_for("«да»|не\u0301т", NULL), "аАдДеЕнНтТ + «»\u0301");
    assert_string_equal(choice_for("पानी।", NULL), "नप + ाी।");
    assert_string_equal(choice_for("น้ำ", NULL), "นำ + ้");
    assert_string_equal(choice_for("ni3 hao3", NULL), "3aAhHiInNoO + ");
}

static void a_language_decides_unless_its_tokenizer_would_lose_text(void **state) {
    (void)state;
    assert_string_equal(choice_for("Guten Tag", "de-AT"), "GermanCharsTokenizer");
    assert_string_equal(choice_for("hola", "spa"), "SpanishCharsTokenizer");
    assert_string_equal(choice_for("café", "en_GB"), "EnglishCharsTokenizer");
    assert_string_equal(choice_for("é", "de"), "éÉ + ");
    assert_string_equal(choice_for("ä", "fi"), "äÄ + ");
    assert_string_equal(choice_for("я", "en"), "яЯ + ");
    static const char *const not_tags[] = {"German", "d", "de-", "de AT", "de-toolongsubtag", ""};
    for (size_t i = 0; i < TP_COUNT(not_tags); i++) assert_string_equal(tp_language_of(not_tags[i]).code, "");
}

static void only_english_may_lose_its_few_accents(void **state) {
    (void)state;
    assert_string_equal(choice_for(ENGLISH "We met at the café.", NULL), "EnglishCharsTokenizer");
    assert_string_equal(choice_for(ENGLISH "A naïve résumé is of no use.|Café society.", NULL),
                        "EnglishCharsTokenizer");
    assert_string_equal(choice_for(ENGLISH "¿Dónde está el niño?", NULL), "SpanishCharsTokenizer");
    assert_contains(choice_for("Dat is één ding.|We gaan of we blijven.|Hij had het koud.|Het is laat.", NULL), "é");
    assert_contains(choice_for("Het regent vandaag.|Zij woont in België.|Dat weet ik niet.|Kom maar binnen.", NULL),
                    "ë");
}

static void each_language_of_a_corpus_brings_its_script(void **state) {
    (void)state;
    assert_string_equal(choice_for("a|a|a|a|я|я|α|α|न|न|น|น", NULL), "aAαΑяЯनน + ");
    assert_string_equal(choice_for("a|a|a|a|a|a|a|a|a|a|я|я", "en"), "EnglishCharsTokenizer");
    assert_string_equal(choice_for("a|a|a|a|a|a|a|a|a|a|a я|a я", NULL), "EnglishCharsTokenizer");
}

static void a_rare_script_is_foreign_and_a_common_one_is_not(void **state) {
    (void)state;
    assert_string_equal(choice_for(ENGLISH "He said привет.", NULL), "EnglishCharsTokenizer");
    assert_string_equal(choice_for("да|да|да ok", NULL), "аАдД + ");
    assert_string_equal(choice_for("да ok|да|да ok", NULL), "kKoOаАдД + ");
    assert_string_equal(choice_for("雨だ", NULL), "だ雨 + ");
}

static void later_letters_come_after_all_that_has_an_id(void **state) {
    (void)state;
    tp_alphabet first = alphabet_of("я…", NULL), second = alphabet_of("а я", NULL);
    tp_tokenizer_choice choice = {0};
    assert_ok(tp_tokenizer_choose(&first, &choice, &err));
    assert_ok(tp_tokenizer_choice_extend(&second, &choice, &err));
    assert_string_equal(choice.chars.data, "яЯ");
    assert_string_equal(choice.extras.data, "…аА");
    tp_tokenizer_choice_free(&choice);
    tp_alphabet_free(&first);
    tp_alphabet_free(&second);
}

static void losses_are_told_by_what_is_spoken(void **state) {
    (void)state;
    static const struct {
        const char *text;
        tp_loss loss, loss_if_folding;
    } cases[] = {{"a *b* _c_ \U0001F600\uFE0F d\u00ADe “f” — g", TP_LOSS_NONE, TP_LOSS_NONE},
                 {"café", TP_LOSS_LETTERS, TP_LOSS_NONE},
                 {"cafe\u0301", TP_LOSS_LETTERS, TP_LOSS_NONE},
                 {"a very long sentence with one Straße in it", TP_LOSS_LETTERS, TP_LOSS_LETTERS},
                 {"caf\uFFFD", TP_LOSS_LETTERS, TP_LOSS_LETTERS},
                 {"...", TP_LOSS_ALL, TP_LOSS_ALL},
                 {"half is ½", TP_LOSS_NUMERALS, TP_LOSS_NUMERALS},
                 {"this & that", TP_LOSS_SYMBOLS, TP_LOSS_SYMBOLS},
                 {"a + b €", TP_LOSS_SYMBOLS, TP_LOSS_SYMBOLS}};
    tp_tokenizer_spec spec = tp_tokenizer_defaults(TP_ENGLISH_TOKENIZER);
    tp_tokenizer *tokenizer;
    tp_encoded encoded = {0};
    assert_ok(tp_tokenizer_create(&spec, &tokenizer, &err));
    for (size_t i = 0; i < TP_COUNT(cases); i++) {
        assert_ok(tp_tokenizer_encode(tokenizer, cases[i].text, &encoded, &err));
        check(tp_loss_of(&encoded, false) == cases[i].loss && tp_loss_of(&encoded, true) == cases[i].loss_if_folding,
              "%s", cases[i].text);
    }
    tp_encoded_free(&encoded);
    tp_tokenizer_destroy(tokenizer);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(an_alphabet_that_nemo_has_gets_its_tokenizer),
                                       cmocka_unit_test(any_other_alphabet_is_taken_as_it_is),
                                       cmocka_unit_test(a_language_decides_unless_its_tokenizer_would_lose_text),
                                       cmocka_unit_test(only_english_may_lose_its_few_accents),
                                       cmocka_unit_test(each_language_of_a_corpus_brings_its_script),
                                       cmocka_unit_test(a_rare_script_is_foreign_and_a_common_one_is_not),
                                       cmocka_unit_test(later_letters_come_after_all_that_has_an_id),
                                       cmocka_unit_test(losses_are_told_by_what_is_spoken)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
