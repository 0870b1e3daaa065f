#include "labels/words.h"
#include "support/support.h"

#include <string.h>

static tp_error err;
static tp_words_work work;
static tp_alignment labels, word_tier;

/* Each label, between spaces, lasts `each_s`. */
static void set_labels(tp_alignment *alignment, const char *text, double each_s) {
    tp_alignment_clear(alignment);
    for (size_t size; *text; text += size + (text[size] == ' ')) {
        size = strcspn(text, " ");
        double start_s = alignment->end_s;
        assert_ok(tp_alignment_add(alignment, start_s, start_s + each_s, test_format("%.*s", (int)size, text), &err));
    }
}

static bool agree(const char *text, const char *words, const char *phones, double label_s) {
    set_labels(&word_tier, words, 0.3);
    set_labels(&labels, phones, label_s);
    tp_status status = tp_words_check(&work, "a", &(tp_transcribed){text, &labels, &word_tier}, &err);
    if (status != TP_OK) assert_string_equal(err.code, "alignment_other_words");
    return status == TP_OK;
}

static void what_aligners_change_is_no_difference(void **state) {
    (void)state;
    static const char *const pairs[][2] = {
        {"\"Well, isn't it?\" -- ÉLAN's", "sil well is n't it sp elan 's"},
        {"forty-two line l’eau", "forty two line l' eau"},
        {"Sweynheim and Pannartz printed", "<unk> and spn printed"},
        {"In 1455, 50% paid $3.", "in fourteen fifty five fifty per cent paid three dollars"},
        {"in fourteen fifty-five and so on", "in 1455 and so on"},
        {"Mr. and Dr. Gray of St. Paul", "mister and doctor grey of saint paul"},
        {"Straße schön über", "strasse schoen ueber"},
        {"silence, then a pause [laughs] here", "silence then a pause [bracketed] here"},
        {"广州市房地产中介协会分析", "广州 市 <unk> 中介 协会 分析"},
        {"广州市房地产", "guang3 zhou1 shi4 fang2 di4 chan3"},
        {"привет как дела", "privet kak dela"},
        {"я купил новый iPhone вчера утром", "я купил новый айфон вчера утром"},
        {"今日はテストです", "きょう は てすと です"},
        {"วันนี้อากาศดีมาก", "วัน นี้ อากาศ ดี มาก"},
        {"həlˈoʊ wˈɜːld əɡˈɛn", "hello world again"},
        {"in being comparatively modern.", "in being completely modern"},
        {"I'm gonna go", "i'm going to go"},
    };
    for (size_t i = 0; i < TP_COUNT(pairs); i++) check(agree(pairs[i][0], pairs[i][1], "x", 1), "%s", err.message);
}

static void another_sentence_or_half_of_one_is(void **state) {
    (void)state;
    static const char *const pairs[][2] = {
        {"has never been surpassed.", "in being comparatively modern"},
        {"in being comparatively modern.", "in being sil"},
        {"comparatively modern.", "in being comparatively modern"},
        {"the cat sat on the mat by the door", "the cat sat on a rug under that table"},
        {"the dog bit a man", "a man bit the dog"},
        {"yes", "no"},
        {"it was 12 feet long and very heavy", "nobody <unk> came to see her that day"},
        {"广州市房地产中介协会分析", "广州 市 房地产"},
        {"ni3 hao3 shi4 jie4", "zai4 jian4 peng2 you3"},
        {"привет как дела", "сегодня хорошая погода"},
        {"วันนี้อากาศดีมาก", "ฉัน ชอบ กิน ข้าว ผัด"},
    };
    for (size_t i = 0; i < TP_COUNT(pairs); i++) check(!agree(pairs[i][0], pairs[i][1], "x", 1), "%s", pairs[i][0]);
    assert_false(agree("Good day.", "sil one two", "x", 1));
    assert_contains(err.message, "a: its words are \"one two\", but the entry's text is \"Good day.\"");
}

static void labels_are_judged_only_if_they_are_words(void **state) {
    (void)state;
    const char *text = "has never been surpassed";
    assert_false(agree(text, "", "in being comparatively modern", 0.3));
    assert_true(agree(text, "", "has never been surpassed", 0.3));
    assert_true(agree(text, "", "hh ae z n eh v er", 0.08));
    assert_true(agree(text, "", "hh ae z n eh v er", 0.4)); /* sung */
    assert_true(agree(text, "", "HH_B AE1_I Z_E N_B EH1_I", 0.2));
    assert_true(agree(text, "", "voiced unvoiced voiced unvoiced voiced", 0.3));
}

static void phones_may_stand_for_the_words_or_the_text(void **state) {
    (void)state;
    assert_true(agree("thought", "TH AO T", "TH AO T", 0.08));
    assert_true(agree("HH AH L OW DH EH R", "hello there", "HH AH L OW DH EH R", 0.08));
    assert_false(agree("good day", "hello there", "h e l l o t h e r e", 0.08));
}

static void a_chapter_is_judged_too(void **state) {
    (void)state;
    tp_buf text = {0};
    uint64_t seed = 1;
    for (int i = 0; i < 6 * 5000; i++) tp_buf_putc(&text, (char)(i % 6 == 5 ? ' ' : 'a' + test_random(&seed) % 26));
    assert_true(agree(text.data, test_format("well %s", text.data), "x", 1));
    assert_false(agree(text.data, test_format("%.*s", 6 * 2500, text.data), "x", 1));
    tp_buf_free(&text);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_aligners_change_is_no_difference),
        cmocka_unit_test(another_sentence_or_half_of_one_is),
        cmocka_unit_test(labels_are_judged_only_if_they_are_words),
        cmocka_unit_test(phones_may_stand_for_the_words_or_the_text),
        cmocka_unit_test(a_chapter_is_judged_too),
    };
    int n_failed = cmocka_run_group_tests(tests, NULL, NULL);
    tp_words_work_free(&work);
    tp_alignment_free(&labels);
    tp_alignment_free(&word_tier);
    return n_failed;
}
