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
    assert_string_equal(spelt(NULL, "ДА İz 你好。की"), "да=д.а iz=i.z 你好=你.好,की=क.ी");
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

static void test_a_headword_ends_at_the_tab(void **state) {
    (void)state;
    const char *lexicon =
        "new\tn u\nnew york \tn u j o k\nyork\tj o k\ncity  s i t i\t# a note\nof  o v\t\n# a\tnote\n";
    assert_string_equal(spelt(lexicon, "New York, new, york city of"),
                        "new york=n.u.j.o.k,new=n.u,york=j.o.k city=s.i.t.i of=o.v");
    assert_string_equal(spelt("a\u00A0b\tx\ty\tz\n", "a b"), "a b=x.y.z");
}

static void test_a_one_is_a_phone_or_a_probability(void **state) {
    (void)state;
    assert_string_equal(spelt("în\t1 n\ncând\tk 1 n d\nî\t1\n", "în când î"), "în=1.n când=k.1.n.d î=1");
    assert_string_equal(spelt("în\t1 n\napa\ta p a\n", "în"), "în=1.n");
    assert_string_equal(spelt("în\t1\t1 n\ncând\t0.5\tk 1 n d\n", "în"), "în=1.n");
    assert_string_equal(spelt("în\t1.0\t1 n\ncând\tk 1 n d\n", "în"), "în=1.n");
    assert_string_equal(spelt("an\t1\ta n\non\t0.5\t0.1\t1\t1\to n\nin\ti n\n", "an on"), "an=a.n on=o.n");
}

static void test_a_word_is_looked_up_as_written(void **state) {
    (void)state;
    const char *lexicon =
        "ka\tk a\nka:\tk a a\n>ab\t? a b\nab\ta b\nno\tn o\nno.\tn a m\n'gain\tg e n\ngain\tg ei n\n&\ta n d\n";
    assert_string_equal(spelt(lexicon, "ka: ka (ka:), >ab & ab"),
                        "ka:=k.a.a ka=k.a,ka:=k.a.a,>ab=?.a.b &=a.n.d ab=a.b");
    assert_string_equal(spelt(lexicon, "no. no 'gain 'gain'"), "no=n.a.m=n.o,no=n.o 'gain=g.e.n gain=g.ei.n");
}

static void test_marks_do_not_split_a_word(void **state) {
    (void)state;
    assert_string_equal(spelt(NULL, "до+м оно+ a~b*c}d>e l·l a/b"),
                        "до+м=д.о.м оно+=о.н.о a~b*c}d>e=a.b.c.d.e l·l=l.l a=a,b=b");
    assert_string_equal(spelt("дом\td o m\nза+мок\tz A m\nзамо+к\tz a M\n", "до+м до\u0301м замо+к"),
                        "до+м=d.o.m до\u0301м=d.o.m замо+к=z.a.M");
    assert_string_equal(listed("д/о/+/м/ /я/", "до+м я"), "до+м=д.о.м я=я");
}

static void test_text_without_spaces_is_divided(void **state) {
    (void)state;
    /* Taking the longest first would leave 命 over. */
    const char *lexicon = "研究\ty j\n研究生\ty j s\n生命\ts m\nt恤\tt x\nแมว\tm w\nกิน\tk n\nก\tk o\n";
    assert_string_equal(spelt(lexicon, "研究生命，研究生T恤"), "研究=y.j+生命=s.m,研究生=y.j.s+t恤=t.x");
    assert_string_equal(spelt(lexicon, "我们喜欢研究"), "我们=spn+喜欢=spn+研究=y.j");
    assert_string_equal(spelt(lexicon, "แมวกินปลา"), "แมว=m.w+กิน=k.n+ปลา=spn");
    assert_string_equal(spelt(NULL, "แมวกิน 天気です"), "แมว=แ.ม.ว+กิน=ก.ิ.น 天気=天.気+です=で.す");
    assert_string_equal(listed("ni3/hao3/", "你好"), "你=ni3+好=hao3");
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
                              {"a\tA B C\tnoun\n", "both tabs and spaces"},
                              {"an,A N\non,O N\n", "CSV"},
                              {"\"an\"\t\"A N\"\n", "CSV"},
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
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_letters_in_any_script),
                                       cmocka_unit_test(test_cmudict),
                                       cmocka_unit_test(test_mfa_and_unspaced_lexicons),
                                       cmocka_unit_test(test_the_likeliest_pronunciations_are_kept),
                                       cmocka_unit_test(test_a_headword_ends_at_the_tab),
                                       cmocka_unit_test(test_a_one_is_a_phone_or_a_probability),
                                       cmocka_unit_test(test_a_word_is_looked_up_as_written),
                                       cmocka_unit_test(test_marks_do_not_split_a_word),
                                       cmocka_unit_test(test_text_without_spaces_is_divided),
                                       cmocka_unit_test(test_faulty_lexicons),
                                       cmocka_unit_test(test_tokens)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
