/* Phones from eSpeak NG, alone and beside a lexicon. */
#include "text/arpabet.h"
#include "text/needs_espeak.h"
#include "text/pronounce.h"

#include <locale.h>
#include <pthread.h>
#include <string.h>

/* eSpeak NG never frees the copy that it makes of a voice at each change of language. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
__attribute__((visibility("default"))) const char *__lsan_default_suppressions(void);
const char *__lsan_default_suppressions(void) {
    return "leak:libespeak-ng";
}

#define SIXTY_LETTERS "babababababababababababababababababababababababababababababa"

typedef struct {
    tp_lexicon lexicon;
    tp_phonemizer *phonemizer;
    tp_pronounce_work work;
    tp_pronunciation pronunciation;
    tp_buf tokens;
} front_end;

static tp_status open_front_end(front_end *f, const char *language, const char *lexicon_path, tp_error *err) {
    test_needs_espeak();
    if (lexicon_path) TP_TRY(tp_lexicon_read(lexicon_path, NULL, &f->lexicon, err));
    return tp_phonemizer_create(language, NULL, (tp_phone_set){lexicon_path ? &f->lexicon : NULL, lexicon_path},
                                &f->phonemizer, err);
}

static void close_front_end(front_end *f) {
    tp_phonemizer_destroy(f->phonemizer);
    tp_lexicon_free(&f->lexicon);
    tp_pronounce_work_free(&f->work);
    tp_pronunciation_free(&f->pronunciation);
    tp_buf_free(&f->tokens);
    *f = (front_end){0};
}

/* Leaves them in f->tokens, with spaces between. */
static tp_status make_tokens(front_end *f, const char *text, const char *own_language, tp_error *err) {
    TP_TRY(tp_pronounce_by_g2p(text, f->phonemizer, own_language, &f->work, &f->pronunciation, err));
    TP_TRY(tp_pronunciation_tokens(&f->pronunciation, &f->tokens, err));
    for (size_t i = 0; i + 1 < f->tokens.size; i++)
        if (!f->tokens.data[i]) f->tokens.data[i] = ' ';
    return TP_OK;
}

static const char *said_with(const char *language, const char *own_language, const char *lexicon, const char *text) {
    tp_error err;
    front_end f = {0};
    assert_ok(open_front_end(&f, language, lexicon ? test_write(test_folder(), "dict", lexicon) : NULL, &err));
    assert_ok(make_tokens(&f, text, own_language, &err));
    const char *tokens = test_format("%s", tp_buf_text(&f.tokens));
    close_front_end(&f);
    return tokens;
}

static const char *said(const char *language, const char *text) {
    return said_with(language, NULL, NULL, text);
}

static void test_words_get_ipa(void **state) {
    (void)state;
    assert_string_equal(said("en", "A cat, sleeping."), "ɐ k ˈæ t sil s l ˈiː p ɪ ŋ");
    assert_string_equal(said("deu", "Haus"), "h ˈaʊ s");
    assert_string_equal(said("es_MX", "cena"), "s ˈe n a");
    assert_string_equal(said("es-ES", "cena"), "θ ˈe n a");
    assert_string_equal(said("tr", "ILIK"), said("tr", "ılık"));
    assert_string_equal(said("rus", "дом"), "d ˈo m");
    assert_string_equal(said("ru", "до+м"), "d ˈo m");
    assert_int_equal(strncmp(said("ru", "в доме"), "v d", 3), 0);
    assert_string_equal(setlocale(LC_CTYPE, NULL), "C");
}

static void test_only_phones_are_kept(void **state) {
    (void)state;
    assert_string_equal(said("de", "Team"), "t ˈiː m");
    assert_null(strpbrk(said("fr", "le weekend de"), "()-"));
    assert_null(strchr(said("de", "durch"), '?'));
}

static void test_tones_are_told_apart(void **state) {
    (void)state;
    assert_string_equal(said("zh-CN", "妈 麻 马 骂"), "m ˈɑ1 m ˈɑ2 m ˈɑ3 m ˈɑ4");
    assert_string_equal(said("vi", "má"), "m ˈaː3");
}

static void test_what_it_cannot_read_is_unknown(void **state) {
    (void)state;
    assert_string_equal(said("en", "привет 天 ʘ 42"), "spn spn spn spn");
    assert_string_equal(said("en", SIXTY_LETTERS SIXTY_LETTERS SIXTY_LETTERS), "spn");
    assert_string_equal(said("my", "ℹℽ"), "spn");
    assert_string_equal(said("de", "ƕŁ˵"), "spn");
    assert_string_equal(said("ja", "天気"), "spn");
}

static void test_the_language_of_a_text(void **state) {
    (void)state;
    assert_string_equal(said_with(NULL, "de", NULL, "Haus"), "h ˈaʊ s");
    assert_string_equal(said_with("en", "de", NULL, "Haus"), "h ˈaʊ s");
    assert_string_equal(said_with("de", "German", NULL, "Haus"), "h ˈaʊ s");
    assert_string_equal(said_with("en-GB", "en", NULL, "car"), "k ˈɑː");
    assert_string_equal(said_with("en", "en-GB", NULL, "car"), "k ˈɑː");
    assert_string_equal(said("en", "car"), "k ˈɑːɹ");
    tp_error err;
    front_end f = {0};
    assert_fails(open_front_end(&f, "zu", NULL, &err), TP_ERR_USAGE, "g2p_language",
                 "no voice for the language \"zu\"");
    close_front_end(&f);
    assert_ok(open_front_end(&f, NULL, NULL, &err));
    assert_fails(make_tokens(&f, "a", NULL, &err), TP_ERR_DATA, "g2p_language", "add language=TAG");
    assert_fails(make_tokens(&f, "a", "zu", &err), TP_ERR_DATA, "g2p_language", "\"zu\"");
    close_front_end(&f);
}

static const char *in_arpabet(const char *ipa) {
    tp_buf phones = {0};
    const char *text = tp_arpabet_put(ipa, TP_ARPABET_STRESSED, &phones) ? test_format("%s", phones.data) : "none";
    tp_buf_free(&phones);
    return text;
}

static void test_ipa_to_arpabet(void **state) {
    (void)state;
    assert_string_equal(in_arpabet("b ˈʌ ʔ n̩ "), "B AH1 T AH0 N ");
    assert_string_equal(in_arpabet("f ˈaɪɚ h ˌɜː ɹ i "), "F AY1 ER0 HH ER2 IY0 ");
    assert_string_equal(in_arpabet("t ʃ tʃ ˈoːɹ "), "T SH CH AO1 R ");
    assert_string_equal(in_arpabet("ʘ "), "none");
}

static void test_gaps_are_filled_in_arpabet(void **state) {
    (void)state;
    assert_string_equal(said_with("en", NULL, "CAT  K AA1 T\n'S  EH1 S\n", "cat sleeping cat's"),
                        "K AA1 T S L IY1 P IH0 NG K AE1 T S");
    assert_string_equal(said_with("en", NULL, "cat\tK AA T\n<unk>\tspn\n", "cat sleeping"), "K AA T S L IY P IH NG");
}

/* Finnish is written as it is said. Each letter's phone is its capital, with a _ after it. */
static const char *finnish_lexicon(int n_words, bool is_sound) {
    const char *text = "";
    uint64_t seed = 1;
    for (int i = 0; i < n_words; i++) {
        const char *word = "", *phones = "";
        for (int j = 0; j < 6; j++) {
            const char *letters = j % 2 ? "aeiou" : "klmst";
            char letter = letters[test_random(&seed) % 5];
            word = test_format("%s%c", word, letter);
            phones = test_format("%s %c_", phones, (is_sound ? letter : letters[test_random(&seed) % 5]) - 'a' + 'A');
        }
        text = test_format("%s%s\t%s\n", text, word, phones);
    }
    return text;
}

static void test_another_lexicons_phones_are_learned(void **state) {
    (void)state;
    assert_string_equal(said_with("fi", NULL, finnish_lexicon(200, true), "talo kisu pyy"),
                        "T_ A_ L_ O_ K_ I_ S_ U_ spn");
    tp_error err;
    front_end f = {0};
    assert_fails(open_front_end(&f, "fi", test_write(test_folder(), "dict", "talo\tT A L O\n"), &err), TP_ERR_USAGE,
                 "g2p_lexicon", "has 1 where it needs 100");
    close_front_end(&f);
    assert_fails(open_front_end(&f, "fi", test_write(test_folder(), "dict", finnish_lexicon(200, false)), &err),
                 TP_ERR_USAGE, "g2p_lexicon", "of the phones of listed words wrong");
    close_front_end(&f);
}

typedef struct {
    front_end f;
    const char *language, *text;
    tp_status status;
} job;

static void *run_job(void *argument) {
    job *j = argument;
    tp_error err;
    j->status = make_tokens(&j->f, j->text, j->language, &err);
    return NULL;
}

static void test_threads_share_it(void **state) {
    (void)state;
    tp_error err;
    front_end shared = {0};
    assert_ok(open_front_end(&shared, NULL, NULL, &err));
    const char *text = "", *languages[] = {"en", "de", "en", "es"};
    for (int i = 0; i < 100; i++) text = test_format("%s %ca%cer", text, "bcdfghjklm"[i / 10], "bcdfghjklm"[i % 10]);
    job jobs[TP_COUNT(languages)];
    pthread_t threads[TP_COUNT(languages)];
    for (size_t i = 0; i < TP_COUNT(jobs); i++) {
        jobs[i] = (job){{.phonemizer = shared.phonemizer}, languages[i], text};
        assert_int_equal(pthread_create(&threads[i], NULL, run_job, &jobs[i]), 0);
    }
    for (size_t i = 0; i < TP_COUNT(jobs); i++) pthread_join(threads[i], NULL);
    for (size_t i = 0; i < TP_COUNT(jobs); i++) {
        assert_int_equal(jobs[i].status, TP_OK);
        assert_string_equal(tp_buf_text(&jobs[i].f.tokens), said(languages[i], text));
        jobs[i].f.phonemizer = NULL;
        close_front_end(&jobs[i].f);
    }
    close_front_end(&shared);
}

static void test_ljspeech_has_no_unknown_word(void **state) {
    (void)state;
    tp_error err;
    front_end f = {0};
    const char *at = test_read(test_data_path("text/ljspeech_odd_chapters.csv"), NULL);
    assert_ok(open_front_end(&f, "en", test_data_path("nemo/scripts/tts_dataset_files/cmudict-0.7b_nv22.10"), &err));
    int n_lines = 0;
    for (const char *end; (end = strchr(at, '\n')); at = end + 1, n_lines++) {
        const char *spoken = strrchr(test_format("%.*s", (int)(end - at), at), '|') + 1;
        assert_ok(make_tokens(&f, spoken, NULL, &err));
        const char *tokens = tp_buf_text(&f.tokens);
        check(!strstr(tokens, "spn") && !tokens[strspn(tokens, "ABCDEFGHIJKLMNOPRSTUVWYZ012 sil")], "%s: %s", spoken,
              tokens);
    }
    assert_true(n_lines > 6000);
    close_front_end(&f);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_words_get_ipa),
                                       cmocka_unit_test(test_only_phones_are_kept),
                                       cmocka_unit_test(test_tones_are_told_apart),
                                       cmocka_unit_test(test_what_it_cannot_read_is_unknown),
                                       cmocka_unit_test(test_the_language_of_a_text),
                                       cmocka_unit_test(test_ipa_to_arpabet),
                                       cmocka_unit_test(test_gaps_are_filled_in_arpabet),
                                       cmocka_unit_test(test_another_lexicons_phones_are_learned),
                                       cmocka_unit_test(test_threads_share_it),
                                       cmocka_unit_test(test_ljspeech_has_no_unknown_word)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
