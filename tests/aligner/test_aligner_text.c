/* Lexicons, and transcripts from texts and tokens. */
#include "support/support.h"
#include "text/pronounce.h"

#include <string.h>

/* "word=phone phone|phone", each word after a sign for its gap: + for nothing, a space, or a comma. */
static const char *shown(tp_pronunciation *t, tp_pronounce_work *work) {
    const char *text = "";
    for (const tp_word *w = t->words; w < t->words + t->n_words; w++) {
        text = test_format("%s%.*s%s", text, w > t->words, &"+ ,"[w->gap], tp_pronunciation_label(t, w->label));
        for (const tp_variant *v = t->variants + w->first_variant; v < t->variants + w->first_variant + w->n_variants;
             v++)
            for (uint32_t i = 0; i < v->n_phones; i++)
                text = test_format("%s%c%s", text, i ? '.' : '=',
                                   tp_pronunciation_label(t, t->phones[v->first_phone + i].label));
    }
    tp_pronunciation_free(t);
    tp_pronounce_work_free(work);
    return text;
}

static const char *spelt(const char *lexicon_text, const char *text) {
    tp_error err;
    tp_lexicon lexicon = {0};
    tp_pronounce_work work = {0};
    tp_pronunciation t = {0};
    if (lexicon_text) assert_ok(tp_lexicon_read(test_write(test_folder(), "dict", lexicon_text), NULL, &lexicon, &err));
    assert_ok(tp_pronounce_text(text, lexicon_text ? &lexicon : NULL, &work, &t, &err));
    tp_lexicon_free(&lexicon);
    return shown(&t, &work);
}

/* `list` has a / after each token. */
static const char *listed(const char *list, const char *text) {
    tp_error err;
    tp_pronounce_work work = {0};
    tp_pronunciation t = {0};
    tp_buf tokens = {0};
    for (; *list; list++) tp_buf_putc(&tokens, (char)(*list == '/' ? '\0' : *list));
    assert_ok(tp_pronounce_tokens(&tokens, text, &work, &t, &err));
    tp_buf_free(&tokens);
    return shown(&t, &work);
}

static void test_letters_in_any_script(void **state) {
    (void)state;
    assert_string_equal(spelt(NULL, " “It’s  e\u0301te\u0301,” re-do--42 "),
                        "it's=i.t.s été=é.t.é,re=r.e+do=d.o,42=spn");
    assert_string_equal(spelt(NULL, "ДА İz 你好。की"), "да=д.а iz=i.z 你=你+好=好,की=क.ी");
    assert_string_equal(spelt(NULL, " ... ' "), "");
}

static void test_cmudict(void **state) {
    (void)state;
    const char *cmudict = ";;; a comment\r\nTHE  DH AH0\r\n\r\nTHE(1)  DH IY0 # a note\r\nthe(2)\tDH AH0\r\n"
                          "ANN  AE1 N\r\n'S  Z\r\n'EM  AH0 M\r\nE.G.  IY2 JH IY1\r\nX-RAY  EH1 K S R EY2\r\n";
    assert_string_equal(spelt(cmudict, "\"The Ann's, 'em\" e.g. x-ray"),
                        "the=DH.AH0=DH.IY0 ann's=AE1.N.Z,'em=AH0.M,e.g.=IY2.JH.IY1 x-ray=EH1.K.S.R.EY2");
    assert_string_equal(spelt(cmudict, "ann-zed 'ann'"), "ann=AE1.N+zed=spn ann=AE1.N");
}

static void test_mfa_and_unspaced_lexicons(void **state) {
    (void)state;
    const char *mfa = "l'\t1.0\tl\neau\t0.99\t0.1\t1.5\t1\to\neau\t0.01\t0.1\t1.0\t1.0\tɔ w\ndeux\t2 d\n[noise]\tspn\n";
    assert_string_equal(spelt(mfa, "L’eau deux"), "l'eau=l.o=l.ɔ.w deux=2.d");
    assert_string_equal(spelt("ABATE  əˈbeɪt\nTEA  ˈtʰiː\n", "abate tea"), "abate=ə.b.e.ɪ.t tea=tʰ.iː");
}

static void test_the_likeliest_pronunciations_are_kept(void **state) {
    (void)state;
    tp_error err;
    tp_lexicon lexicon = {0};
    const char *text = "";
    for (int i = 1; i <= 40; i++) text = test_format("%sa %.2f p%d q\n", text, i / 100.0, i);
    assert_ok(tp_lexicon_read(test_write(test_folder(), "dict", text), NULL, &lexicon, &err));
    int count = 0;
    for (const tp_lexicon_entry *e = tp_lexicon_find(&lexicon, "a"); e; e = tp_lexicon_next(&lexicon, e), count++)
        check(e->probability > 0.245, "%g was kept", e->probability);
    assert_int_equal(count, TP_MAX_PRONUNCIATIONS);
    tp_lexicon_free(&lexicon);
}

static void test_faulty_lexicons(void **state) {
    (void)state;
    const char *cases[][2] = {{"a A\nb\n", "dict:2: \"b\" has no phones"},
                              {"a 0.5 0.1\n", "dict:1: \"a\" has no phones"},
                              {"a 1.5 A\n", "probability 1.5"},
                              {";;; nothing\n", "no words"},
                              {"", "no words"}};
    for (size_t i = 0; i < TP_COUNT(cases); i++) {
        tp_error err;
        tp_lexicon lexicon = {0};
        assert_fails(tp_lexicon_read(test_write(test_folder(), "dict", cases[i][0]), NULL, &lexicon, &err),
                     TP_ERR_USAGE, "bad_lexicon", cases[i][1]);
        tp_lexicon_free(&lexicon);
    }
}

static void test_tokens(void **state) {
    (void)state;
    assert_string_equal(listed(" /ˈ/a/ː/'/s/,/ /B/IY1/ /c/./ /", "Ah's, bee see."), "ah's=a.s,bee=B.IY1 see=c");
    assert_string_equal(listed("a/b/ /c/", "three words here"), "ab=a.b c=c");
    assert_string_equal(listed(" /sil/a/b/sp/c/ /", NULL), "a=a+b=b,c=c");
    assert_string_equal(listed(" /./", "."), "");
    assert_string_equal(listed("", NULL), "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_letters_in_any_script),     cmocka_unit_test(test_cmudict),
        cmocka_unit_test(test_mfa_and_unspaced_lexicons), cmocka_unit_test(test_the_likeliest_pronunciations_are_kept),
        cmocka_unit_test(test_faulty_lexicons),           cmocka_unit_test(test_tokens)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
