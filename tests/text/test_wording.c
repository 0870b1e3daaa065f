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
                                           {"мама мыла раму", "мама мыла рану"},
                                           {"今天下雨", "今天下雪"}};
    for (size_t i = 0; i < TP_COUNT(pairs); i++)
        assert_fails(tp_wording_check(&work, pairs[i][0], pairs[i][1], &err), TP_ERR_DATA, "text_differs", pairs[i][1]);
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
    const struct CMUnitTest tests[] = {cmocka_unit_test(spoken_forms_agree),
                                       cmocka_unit_test(a_text_that_was_corrected_does_not),
                                       cmocka_unit_test(ljspeechs_two_columns_agree)};
    int n_failed = cmocka_run_group_tests(tests, NULL, NULL);
    tp_wording_work_free(&work);
    return n_failed;
}
