/* Whether a normalized text is the spoken form of its text. */
#include "support/support.h"
#include "text/wording.h"

#include <string.h>

static tp_error err;
static tp_wording_work work;

static void spoken_forms_agree(void **state) {
    (void)state;
    static const char *const pairs[][2] = {
        {"In 1455, Mr. Smith paid $5.", "in fourteen fifty-five, mister Smith paid five dollars."},
        {"It is 5 km to St. Paul's, e.g. on foot", "It is five kilometres to saint Paul's, for example on foot"},
        {"Henry VIII & the BBC", "Henry the eighth and the b b c"},
        {"Mrs Hill [laughs] left to-day", "missus hill left today"},
        {"Müller ging z. B. über die Straße", "Mueller ging zum Beispiel ueber die Strasse"},
        {"Ёж ел в 1990 г.", "еж ел в тысяча девятьсот девяностом году"},
        {"Charles I was approx. ten", "Charles the first was approximately ten"},
        {"Sgt Pepper met Capt Hook etc and left", "sergeant Pepper met captain Hook et cetera and left"},
        {"See www.example.com", "See double u double u double u dot example dot com"},
        {"12 And he went (p. 4) to Acme™", "And he went to Acme"},
        {"NÃO, IRMÃ” ¿Qué? no, château", "não irmã qué no château"},
        {"हँसी ज़रा अन्त", "हंसी जरा अनत"},
        {"你好", "ni hao"},
        {"今日は雨", "きょうはあめ"},
        {"كتب", "كَتَبَ"},
        {"hello there", "həloʊ ðɛɹ"},
        {"hello", "HH AH0 L OW1"}};
    for (size_t i = 0; i < TP_COUNT(pairs); i++) assert_ok(tp_wording_check(&work, pairs[i][0], pairs[i][1], &err));
}

static void a_text_that_was_corrected_does_not(void **state) {
    (void)state;
    static const char *const pairs[][2] = {{"in being comparatively modern.", "wrong words here."},
                                           {"the quick brown fox", "the quick crown fox"},
                                           {"the quick brown fox", "the quick fox"},
                                           {"the quick fox", "the quick fox jumps"},
                                           {"THE QUICK BROWN FOX", "the quick crown fox"},
                                           {"in 1455 he printed a bible", "in fourteen fifty-five he painted a bible"},
                                           {"twenty five dollars", "25 dollars"},
                                           {"He sat in the car.", "He sat in the cat."},
                                           {"He said no. We left", "He said yes. We left"},
                                           {"I do NOT want it", "I do want it"},
                                           {"He was born in 1984 in Rome", "He was born in in Rome"},
                                           {"Salt & pepper", "Salt pepper"},
                                           {"वह दिन था", "वह दान था"},
                                           {"ไม้", "ไม่"},
                                           {"Это мой дом.", "Это мой кот."},
                                           {"мама мыла раму", "мама мыла рану"},
                                           {"今天下雨", "今天下雪"}};
    for (size_t i = 0; i < TP_COUNT(pairs); i++)
        assert_fails(tp_wording_check(&work, pairs[i][0], pairs[i][1], &err), TP_ERR_DATA, "text_differs", pairs[i][1]);
}

static void a_garbled_text_is_refused(void **state) {
    (void)state;
    static const char *const texts[] = {"Dzi?kuj? bardzo", "Die StraÃŸe", "Itâ€™s",
                                        "Ð¿Ñ€Ð¸",          "caf\uFFFD",   "it\xC2\x92s"};
    for (size_t i = 0; i < TP_COUNT(texts); i++)
        assert_fails(tp_wording_check(&work, texts[i], texts[i], &err), TP_ERR_DATA, "bad_encoding", texts[i]);
    assert_ok(tp_wording_check(&work, "IRMÃ” „JÄ“ Wie?Was", "IRMÃ” „JÄ“ Wie?Was", &err));
}

/* One row really has a typing error in its last column. */
static void ljspeechs_two_columns_agree(void **state) {
    (void)state;
    char *rest = (char *)test_read(test_data_path("text/ljspeech_odd_chapters.csv"), NULL);
    size_t n_rows = 0;
    for (char *row; (row = strsep(&rest, "\n")) && *row; n_rows++) {
        strsep(&row, "|");
        const char *written = strsep(&row, "|");
        if (strstr(row, "Mannlicher-Carano"))
            assert_fails(tp_wording_check(&work, written, row, &err), TP_ERR_DATA, "text_differs", "Carcano");
        else
            assert_ok(tp_wording_check(&work, written, row, &err));
    }
    assert_int_equal(n_rows, 6148);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spoken_forms_agree), cmocka_unit_test(a_text_that_was_corrected_does_not),
        cmocka_unit_test(a_garbled_text_is_refused), cmocka_unit_test(ljspeechs_two_columns_agree)};
    int n_failed = cmocka_run_group_tests(tests, NULL, NULL);
    tp_wording_work_free(&work);
    return n_failed;
}
