#include "labels/label_text.h"
#include "support/support.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static tp_error err;
static tp_alignment alignment;
static tp_alignment_query query;

static tp_status parse(const char *text) {
    tp_buf_clear(&alignment.source);
    tp_buf_puts(&alignment.source, text);
    return tp_alignment_parse("clip", &query, &alignment, &err);
}

/* "start-end:label " for each interval. */
static const char *described(void) {
    const char *text = "";
    for (size_t i = 0; i < alignment.count; i++)
        text = test_format("%s%g-%g:%s ", text, alignment.intervals[i].start_s, alignment.intervals[i].end_s,
                           tp_alignment_label(&alignment, i));
    return text;
}

#define assert_reads(text, expected)                                                                                   \
    do {                                                                                                               \
        assert_ok(parse(text));                                                                                        \
        assert_string_equal(described(), expected);                                                                    \
    } while (0)
#define assert_invalid(text, part) assert_fails(parse(text), TP_ERR_DATA, "alignment_invalid", part)

static int reset_query(void **state) {
    (void)state;
    query = (tp_alignment_query){0};
    return 0;
}

#define HEADER "File type = \"ooTextFile\"\nObject class = \"TextGrid\"\n\n"

/* A short TextGrid whose one tier has its first interval on line 5. */
static const char *textgrid(int n_intervals, const char *intervals) {
    return test_format(HEADER "0 2 <exists> 1 \"IntervalTier\" \"x\" 0 2 %d\n%s", n_intervals, intervals);
}

/* Tiers with these names, separated by "|", each with one interval that is labelled with the tier's place. */
static const char *textgrid_with_tiers(const char *names) {
    const char *tiers = "";
    int count = 0;
    for (size_t size; (size = strcspn(names, "|")) > 0; names += size + (names[size] == '|'))
        tiers = test_format("%s\"IntervalTier\" \"%.*s\" 0 1 1 0 1 \"%d\"\n", tiers, (int)size, names, count++);
    return test_format(HEADER "0 1 <exists> %d\n%s", count, tiers);
}

static void numbers_equal_strtods(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (int round = 0; round < 20000; round++) {
        char text[64];
        double value, drawn = test_uniform(&seed, -1, 1) * pow(10, test_uniform(&seed, -8, 12));
        snprintf(text, sizeof text, round % 2 ? "%.*f" : "%.*e", (int)(test_random(&seed) % 20), drawn);
        check(tp_span_number(tp_span_of(text), &value) && value == strtod(text, NULL), "%s", text);
    }
    static const char *const refused[] = {"", "-", ".", "1.2.3", "1,000,000", "2,", "1e", "1e999", "nan", "0x10", "1s"};
    for (size_t i = 0; i < TP_COUNT(refused); i++) check(!tp_span_is_number(tp_span_of(refused[i])), "%s", refused[i]);
}

static void long_and_short_textgrids_agree(void **state) {
    (void)state;
    const char *expected = "0-0.25: 0.25-0.254:say \"a\"\n= 3 [!] 1-1.5:ə ";
    assert_reads(HEADER "xmin = -0\nxmax = 2 ! 7 \"comment\"\ntiers? <exists>\nsize = 2\nitem []:\n"
                        " item [1]:\n class = \"TextTier\"\n name = \"phones\"\n xmin = 0\n xmax = 2\n"
                        " points: size = 1\n points [1]:\n  number = 0.5\n  mark = \"H*\"\n"
                        " item[2]:\n class = \"IntervalTier\"\n name = \"x\"\n xmin = 0\n xmax = 2\n"
                        " intervals: size = 3\n intervals [1]\n  xmin = -0\n  xmax = 0.25\n  text = \" \"\n"
                        " intervals [2]:\n\txmin=2.5e-1\n\txmax=0,254\n\ttext=\"say \"\"a\"\"\n= 3 [!]\"\n"
                        " intervals [3]:\n  xmin = 1\n  xmax = 1.5\n  text = \"\u00A0ə\t\"",
                 expected);
    assert_true(alignment.end_s == 2);
    assert_reads(textgrid(3, "-0\n0.25\n\"\"\n0.25\n0.254\n\"say \"\"a\"\"\n= 3 [!]\"\n1\n1.5\n\"ə\"\n"), expected);
    assert_reads(textgrid(1, "0 2 \"\"a:\""), "0-2:\"a: "); /* a stress mark that was not doubled */
}

static void the_phone_tier_is_chosen(void **state) {
    (void)state;
    static const struct {
        const char *names, *tier, *speaker, *chosen;
    } cases[] = {
        {"words|phones", NULL, NULL, "1"},
        {"ORT-MAU|KAN-MAU|MAU", NULL, NULL, "2"},
        {"Text|Phoneme|Phonetic", NULL, NULL, "2"},
        {"headphones|PHONE", NULL, NULL, "1"},
        {"ann - words|ann - phones", NULL, "7", "1"},
        {"joann - phones|ann - phones|phones", NULL, "ann", "1"},
        {"phones@ann|phones@bo", NULL, "bo", "1"},
        {"words|phones", "Words", NULL, "0"},
        {"Words|words", "words", NULL, "1"},
        {"ann - words|bo - words", "words", "bo", "1"},
    };
    for (size_t i = 0; i < TP_COUNT(cases); i++) {
        query = (tp_alignment_query){.tier = cases[i].tier, .speaker = cases[i].speaker};
        assert_ok(parse(textgrid_with_tiers(cases[i].names)));
        check(strcmp(tp_alignment_label(&alignment, 0), cases[i].chosen) == 0, "%s", cases[i].names);
    }
}

static void an_unclear_tier_is_not_guessed(void **state) {
    (void)state;
    assert_invalid(textgrid_with_tiers("words|notes"), "the tiers are \"words\", \"notes\"; set alignment_tier=");
    assert_invalid(textgrid_with_tiers("phones|phones"), "cannot tell");
    assert_invalid(HEADER "0 1 <exists> 1 \"TextTier\" \"phones\" 0 1 0", "no interval tier");
    query.speaker = "cy";
    assert_invalid(textgrid_with_tiers("ann - phones|bo - phones"), "for the speaker \"cy\"");
    query.tier = "syllables";
    assert_invalid(textgrid_with_tiers("phones"), "no interval tier is named \"syllables\"");
}

static void damaged_textgrids_name_line_and_cause(void **state) {
    (void)state;
    assert_invalid(textgrid(2, "0 1 \"a\nb\"\n0.9 2 \"c\"\n"), "clip: line 7: \"c\" starts at 0.9 s and so overlaps");
    assert_invalid(textgrid(1, "1 0.5 \"a\"\n"), "line 5: \"a\" ends at 0.5 s, before it starts");
    assert_invalid(textgrid(1, "-1 0.5 \"a\"\n"), "must lie between");
    assert_invalid(textgrid(1, "0 nan \"a\"\n"), "line 5: expected a finite time in seconds but found nan");
    assert_invalid(textgrid(1, "0 --undefined-- \"a\"\n"), "finite time");
    assert_invalid(textgrid(200000000, "0 1 \"a\"\n"), "cut off");
    assert_invalid(textgrid(1, "0 1 \"a"), "line 5: a quote is never closed");
    assert_invalid(textgrid(1, "0 1 \"a\"\n1 2 \"b\"\n"), "line 6: expected the end of the file");
    assert_invalid(HEADER "0 1 <absent>", "no tiers");
    assert_invalid("File type = \"ooTextFile\"\nObject class = \"PitchTier\"\n", "holds a \"PitchTier\"");
    assert_invalid("ooBinaryFile\bTextGrid", "binary");
    assert_invalid("\"Praat chronological TextGrid text file\"\n0 1\n", "chronological");
}

static void rounded_times_meet(void **state) {
    (void)state;
    assert_reads(textgrid(3, "0 0.3334 \"a\" 0.333 0.666 \"b\" 0.667 1 \"c\""), "0-0.333:a 0.333-0.667:b 0.667-1:c ");
    assert_reads("u 1 0.10 0.13 a\nu 1 0.22 0.10 b\n", "0.1-0.22:a 0.22-0.32:b ");
    assert_invalid("u 1 0.10 0.14 a\nu 1 0.22 0.10 b\n", "line 2: \"b\" starts at 0.22 s and so overlaps");
    assert_invalid("u 1 0.101 0.129 a\nu 1 0.220 0.100 b\n", "overlaps");
}

static void label_files_of_each_dialect_agree(void **state) {
    (void)state;
    static const char *const files[] = {
        "0 1000000 sil\n1000000 2500000 a\n2500000 3000000 a\n",
        "#\n  0\t1000000 \"sil\" -3.5\n\n1e6 2500000.0 a -80.1 WORD\r\n2500000 3000000 a -7\n.",
        "0 1000000 x^x-sil+a=a@x/A:0-1+2\n1000000 2500000 x^sil-a+a=x@1\n2500000 3000000 sil^a-a+x=x@2\n",
        "0 1000000 sil+a\n1000000 2500000 sil-a+a\n2500000 3000000 a-a\n",
        ("0 400000 x-sil+a[2]\n400000 1000000 x-sil+a[3]\n1000000 2000000 a-a+a[2] a\n2000000 2500000 a-a+a[4]\n"
         "2500000 2600000 a-a+a[2]\n2600000 3000000 a-a+a[3]\n"),
        "0 400000 s2 -1.5 sil -9\n400000 1000000 s4 -2\n1000000 2500000 s2 -3 a -3 WORD\n2500000 3000000 s2 a\n",
        "0.000000\t0.100000\tsil\n\\\t100.0\t900.0\n0.100000\t0.250000\ta\n0,250000\t0,300000\ta\n",
        "0 0.1 sil 0.9\n0.1 0.25 a\n0.25 0.3 a -12\n",
        "signal clip\nseparator ;\nnfields 2\n#\n\t0.1\t125\tsil\n 0.25 125 a; *\n0.3 26 a\n",
        ";; comment\nu A 0.25 0.05 a 0.9\nu A 0 0.1 sil 1\nu A 0.1 0.15 a NA lex NA\n",
        "17 1 0.0 0.1 sil\n17 1 0.1 0.15 a\n17 1 0.25 0.05 a\n",
    };
    for (size_t i = 0; i < TP_COUNT(files); i++) assert_reads(files[i], "0-0.1:sil 0.1-0.25:a 0.25-0.3:a ");
    assert_reads("0.0\t1.0\troom 12\n1.0\t2.0\t\n2.0\t3.0\twell-known\n", "0-1:room 12 1-2: 2-3:well-known ");
    assert_reads("0 1000000 17 -250.3 word\n", "0-0.1:17 ");
}

static void damaged_label_files_name_line_and_cause(void **state) {
    (void)state;
    assert_invalid(" \n", "empty");
    assert_invalid("THE BOAT LEFT AT DAWN\n", "plain transcript");
    assert_invalid("turn to 12 30 now\n", "plain transcript");
    assert_invalid("#!MLF!#\n\"*/a.lab\"\n0 1000000 a\n.\n", "master label file");
    assert_invalid("0 3050 h#\n3050 4559 sh\n", "samples");
    assert_invalid("0 1000000 a\n1000000 20", "line 2");
    assert_invalid("0 50000 x-a+b[2]\n50000 100000 x-a+b[3]\n100000 150000 x-a", "line 3: the label has no state");
    assert_invalid("#REF!\t0.1\ta\n0.1\t0.2\tb\n", "line 1: expected");
    assert_invalid("0 1000000 a\n1000000 inf b\n", "line 2: expected \"start end label\" with finite times");
    assert_invalid("0 1000000 a\n500000 2000000 b\n", "line 2: \"b\" starts at 0.05 s and so overlaps");
    assert_invalid("#\n0.2 125 a\n0.1 125 b\n", "line 3: \"b\" ends at 0.1 s");
    assert_invalid("#\n0.2 125 a\n0.3", "line 3: expected \"end colour label\"");
    assert_invalid("u 1 0 -0.1 a\n", "line 1: the start \"0\" and the duration \"-0.1\"");
    assert_invalid("u 1 nan 0.1 a\nu 1 0.1 0.1 b\n", "line 1: the start \"nan\"");
    assert_invalid("u 1 0 0.1 a\nu 1 0.1 0.", "line 2: expected \"utterance channel");
    assert_invalid("0 1000000 é\n1000000 2000000 \xE9\n", "line 2: the byte 0xE9 is not valid UTF-8");
    const char *absent = test_format("%s/absent.lab", test_folder());
    assert_fails(tp_alignment_read(absent, NULL, &alignment, &err), TP_ERR_DATA, "alignment_missing", absent);
}

static void a_corpus_ctm_is_split_by_utterance(void **state) {
    (void)state;
    const char *text = "b 1 0.5 0.5 y\na.1 1 0 1 x\nb 1 0.5 0 z\nc 1 0 1 x\nb 1 0 0.25 x\nc 1 0.5 1 y\n";
    tp_ctm *ctm;
    assert_ok(tp_ctm_read(test_write(test_folder(), "all.ctm", text), NULL, &ctm, &err));
    assert_ok(tp_ctm_get(ctm, "a.1", &alignment, &err));
    assert_fails(tp_ctm_get(ctm, "a", &alignment, &err), TP_ERR_DATA, "alignment_missing", "utterance \"a\"");
    assert_ok(tp_ctm_get(ctm, "b", &alignment, &err));
    assert_string_equal(described(), "0-0.25:x 0.5-0.5:z 0.5-1:y ");
    assert_fails(tp_ctm_get(ctm, "c", &alignment, &err), TP_ERR_DATA, "alignment_invalid", "all.ctm: line 6");
    assert_fails(tp_ctm_get(ctm, "d", &alignment, &err), TP_ERR_DATA, "alignment_missing", "utterance \"d\"");
    tp_ctm_destroy(ctm);
    assert_fails(tp_ctm_read(test_write(test_folder(), "none.ctm", ";;\n"), NULL, &ctm, &err), TP_ERR_DATA,
                 "alignment_invalid", "no CTM lines");

    assert_invalid(text, "3 utterances");
    query.utterance = "a.1";
    assert_reads(text, "0-1:x ");
}

/* Files of several megabytes are read in pieces unless they need decoding, which here shows only in the last line. */
static void a_large_ctm_is_read_alike_in_any_encoding(void **state) {
    (void)state;
    static const char *const last_lines[] = {"last 1 0 1 é", "last 1 0 1 \xE9\n", "last 1 0 1 é\r\n", "last 1 0 1"};
    enum { N_UTTERANCES = 100, N_ROWS = 800 };
    for (size_t variant = 0; variant < TP_COUNT(last_lines); variant++) {
        tp_buf text = {0};
        for (int row = N_ROWS; row-- > 0;)
            for (int u = 0; u < N_UTTERANCES; u++) tp_buf_printf(&text, "utterance%d 1 %d.125 0.5 p%d\n", u, row, row);
        tp_buf_puts(&text, last_lines[variant]);
        const char *path = test_write(test_folder(), "large.ctm", text.data);
        tp_buf_free(&text);
        tp_ctm *ctm;
        if (variant == TP_COUNT(last_lines) - 1) {
            assert_fails(tp_ctm_read(path, NULL, &ctm, &err), TP_ERR_DATA, "alignment_invalid", "line 80001:");
            continue;
        }
        assert_ok(tp_ctm_read(path, variant == 1 ? "latin1" : NULL, &ctm, &err));
        for (int u = 0; u < N_UTTERANCES; u++) {
            assert_ok(tp_ctm_get(ctm, test_format("utterance%d", u), &alignment, &err));
            assert_int_equal(alignment.count, N_ROWS);
            for (int row = 0; row < N_ROWS; row++) assert_true(alignment.intervals[row].end_s == row + 0.625);
            assert_string_equal(tp_alignment_label(&alignment, N_ROWS - 1), "p799");
        }
        assert_ok(tp_ctm_get(ctm, "last", &alignment, &err));
        assert_string_equal(described(), "0-1:é ");
        tp_ctm_destroy(ctm);
    }
}

static void cropping_keeps_the_clock(void **state) {
    (void)state;
    const char *text = "0.0 1.0 a\n1.0 2.0 b\n2.0 2.0 c\n2.0 3.0 d\n3.0 4.0 e\n";
    assert_ok(parse(text));
    tp_alignment_crop(&alignment, 1.5, 2.5);
    assert_string_equal(described(), "1.5-2:b 2-2:c 2-2.5:d ");
    assert_true(alignment.end_s == 2.5);
    assert_ok(parse(text));
    tp_alignment_crop(&alignment, 0.9996, 3.0004);
    assert_string_equal(described(), "1-2:b 2-2:c 2-3:d ");
    tp_alignment_crop(&alignment, 5, 6);
    assert_int_equal(alignment.count, 0);
}

static void adding_refuses_times_that_are_not_finite(void **state) {
    (void)state;
    static const double times[][2] = {{NAN, 1}, {0, NAN}, {0, INFINITY}, {-INFINITY, 1}, {0, -INFINITY}};
    tp_alignment_clear(&alignment);
    for (size_t i = 0; i < TP_COUNT(times); i++)
        assert_fails(tp_alignment_add(&alignment, times[i][0], times[i][1], "a", &err), TP_ERR_DATA,
                     "alignment_invalid", "\"a\"");
    assert_int_equal(alignment.count, 0);
}

#define TEST(function) cmocka_unit_test_setup(function, reset_query)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(numbers_equal_strtods),
        TEST(long_and_short_textgrids_agree),
        TEST(the_phone_tier_is_chosen),
        TEST(an_unclear_tier_is_not_guessed),
        TEST(damaged_textgrids_name_line_and_cause),
        TEST(rounded_times_meet),
        TEST(label_files_of_each_dialect_agree),
        TEST(damaged_label_files_name_line_and_cause),
        TEST(a_corpus_ctm_is_split_by_utterance),
        TEST(a_large_ctm_is_read_alike_in_any_encoding),
        TEST(cropping_keeps_the_clock),
        TEST(adding_refuses_times_that_are_not_finite),
    };
    int n_failed = cmocka_run_group_tests(tests, NULL, NULL);
    tp_alignment_free(&alignment);
    return n_failed;
}
