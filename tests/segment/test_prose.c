/* Long texts and subtitles, and where a clip may end in them. */
#include "labels/subtitles.h"
#include "support/support.h"
#include "text/chunks.h"

/* The chunks, with | between sentences, / between clauses, and ! after one that cannot be read. */
static const char *divided(const char *text, const char *language) {
    static const char *const marks[] = {
        [TP_BREAK_WORD] = " ", [TP_BREAK_CLAUSE] = " / ", [TP_BREAK_SENTENCE] = " | ", [TP_BREAK_PARAGRAPH] = " | "};
    tp_error err;
    tp_prose prose = {0};
    tp_chunks chunks = {0};
    assert_ok(tp_is_subtitles(text) ? tp_subtitles_read(text, &prose, &err) : tp_prose_add_plain(&prose, text, &err));
    assert_ok(tp_chunks_make(&prose, &(tp_front_end){.units = TP_UNITS_LETTERS}, language, &chunks, &err));
    const char *shown = "";
    for (const tp_chunk *c = chunks.items; c < chunks.items + chunks.count; c++)
        shown = test_format("%s%s%.*s%s", shown, *shown ? marks[c->before] : "", (int)(c->end - c->start),
                            prose.text.data + c->start, c->is_unreadable ? "!" : "");
    tp_chunks_free(&chunks);
    tp_prose_free(&prose);
    return shown;
}

static void test_sentences_and_clauses(void **state) {
    (void)state;
    assert_string_equal(divided("Mr. J. Smith came, saw; and left. \"Why?\" He shrugged.", "en"),
                        "Mr. J. Smith came, / saw; / and left. | \"Why?\" | He shrugged.");
    assert_string_equal(divided("A well-known ship--ours—sank (at last) here.", "en"),
                        "A well-known ship-- / ours— / sank / (at last) / here.");
    assert_string_equal(divided("¿Qué? —Nada, hombre.", "es"), "¿Qué? / —Nada, / hombre.");
    assert_string_equal(divided("你好，世界。再见。", "zh"), "你好， / 世界。 | 再见。");
}

static void test_numbers_need_a_language(void **state) {
    (void)state;
    assert_string_equal(divided("It cost $1,200.50, in 1908.", "en"), "It cost $1,200.50, / in 1908.");
    assert_string_equal(divided("We were 12 men.", NULL), "We were 12! men.");
}

static void test_layout(void **state) {
    (void)state;
    assert_string_equal(
        divided("CHAPTER ONE\n\nThe morning was long and the morn-\ning's light was a very pale sea-\ngreen[3] over "
                "Dover¹.\n\n* * *\n\nThe end",
                "en"),
        "CHAPTER ONE | The morning was long and the morn-ing's light was a very pale sea-green over Dover. | The end");
    assert_string_equal(divided("The morning came, and the morn-\ning went by as it always does.", "en"),
                        "The morning came, / and the morning went by as it always does.");
    assert_string_equal(divided("a page that ends\n\nin the middle", "en"), "a page that ends in the middle");
}

static void test_notes_are_not_read(void **state) {
    (void)state;
    assert_string_equal(
        divided("He [Pg 12] saw {34} it[A] there(1) [Illustration: A [small]\nship].\nIt was [ open.", "en"),
        "He saw it there | It was / [ open.");
    assert_string_equal(divided("He (1) saw a well-\nknown ship in the harbour, far away.", "en"),
                        "He / (1)! / saw a well-known ship in the harbour, / far away.");
    assert_string_equal(divided("1\n00:00:01,000 --> 00:00:02,000\nDR. ÉLAN: Note: (laughs) it is\n", "en"),
                        "Note: / it is");
}

static void test_subtitles(void **state) {
    (void)state;
    assert_string_equal(divided("1\n00:00:01,000 --> 00:00:02,000\n{\\an8}<i>Tom &amp; I</i>\n2\n00:00:02,000 --> "
                                "00:00:03,000\n[door] went\n♪ la la ♪\n\n"
                                "3\n00:00:05,000 --> 00:00:06,000\nhome\n- Why?\n",
                                "en"),
                        "Tom & I went / home / Why?");
    assert_string_equal(divided("WEBVTT\nKind: captions\n\nNOTE aside\n\nintro\n00:01.000 --> 00:02.000 "
                                "align:start\n<v Ann>so<00:01.500><c> here</c>\n\n"
                                "00:02.000 --> 00:03.000\nso here\nwe are\n",
                                "en"),
                        "so here we are");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_sentences_and_clauses),
        cmocka_unit_test(test_numbers_need_a_language),
        cmocka_unit_test(test_layout),
        cmocka_unit_test(test_notes_are_not_read),
        cmocka_unit_test(test_subtitles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
