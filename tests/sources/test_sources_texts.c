/* What is taken for a text: no times, no markup, and no corpus that has lost its accents. */
#include "sources/fixture.h"

#include <string.h>

static const char *const timed[] = {"1\n00:00:00,000 --> 00:00:02,000\nOne two\n",
                                    "WEBVTT\n\n00:01.000 --> 00:02.000\nOne two\n",
                                    "[00:00.000 --> 00:02.000]  One two",
                                    "[0.00s -> 2.00s] One two",
                                    "<|0.00|> One two<|2.00|>",
                                    "start\tend\ttext\n120\t900\tOne two\n",
                                    "0.250000\t0.900000\tOne two\n",
                                    "0,250000\t0,900000\tOne\n\\\t100,0\t200,0\n0,900000\t2,000000\ttwo\n",
                                    "0,3 1,9 One two",
                                    "0.0-2.0: One two",
                                    "0 9000 One two",
                                    "2260 43000 One two",
                                    "0 44100 sil",
                                    "0 100 One\n100 200 two\n",
                                    "#!MLF!#\n\"*/a.lab\"\nOne\n.\n",
                                    "a 1 0.10 0.30 One",
                                    "[00:00.50]One two",
                                    "One [00:01] two",
                                    "One (0:01) two",
                                    "0:00:00.000,0:00:02.000\nOne two",
                                    "Dialogue: 0,0:00:00.00,0:00:02.00,Default,,0,0,0,,One two",
                                    "0:00\nOne two",
                                    "00:01 One two",
                                    "12:01 One\n12:02 two",
                                    "Ann  0:01\nOne two",
                                    "{0}{50}One two",
                                    "{\\rtf1\\ansi One two}",
                                    "<html><body>One two</body></html>",
                                    "One <i>two</i>",
                                    "One<br/>two",
                                    "One <break time='1s'/> two",
                                    "<v Ann>One two",
                                    "One <unk> two",
                                    "One **two**",
                                    "\x1b[32mOne two",
                                    "One &amp; two",
                                    "It&#39;s two",
                                    "One\\ntwo",
                                    "{\"text\": \"One two\"}",
                                    "['One', 'two']",
                                    "[Music] One two",
                                    "SPEAKER_00: One two",
                                    "File type = \"ooTextFile\"\n",
                                    "x^x-sil+hh=iy@x_x/A:0_0_0",
                                    "#NAME?"};

static const char *const spoken[] = {"1455 1460 were the years of printing.",
                                     "20000 90000 people came.",
                                     "1 2 3 go",
                                     "1.5 2.5 and so on",
                                     "10:30 is late, and 00:30 is later.",
                                     "9:00-17:00 are our hours.",
                                     "See John (3:16) at 12:30:15.",
                                     "He ran it in 3:59.40, for 1.25, 1.50 or 2.",
                                     "If a < b and c > d, R&D; AT&T.",
                                     "<<Bonjour>>, dit-il [sic].",
                                     "0.5-1.5% is {a few}.",
                                     "F**k, s**t.",
                                     "Open C:\\new and\\or #1."};

static const char *quoted(const char *text) {
    const char *quote = strchr(text, '"');
    return quote ? test_format("%.*s\"\"%s", (int)(quote - text), text, quoted(quote + 1)) : text;
}

/* Gives what was left out of a transcript, after checking that the same text fares alike in a cell. */
static const char *try_text(const char *dir, const char *text, int status) {
    test_write(dir, "c/a.txt", text);
    test_write(dir, "t.csv", test_format("file,text\nc/a,\"%s\"\n", quoted(text)));
    test_result cell = test_run((test_command){.args = WORDS("manifest", "t.csv", "-o", "t.jsonl"), .cwd = dir});
    test_result file = test_run((test_command){.args = WORDS("manifest", "c", "-o", "m.jsonl"), .cwd = dir});
    check(cell.status == status && file.status == status, "%s\n%s%s", text, cell.err, file.err);
    if (status == 0) assert_string_equal(contents(dir, "t.jsonl"), contents(dir, "m.jsonl"));
    return file.err;
}

static void times_and_markup_are_never_text(void **state) {
    (void)state;
    const char *dir = test_folder();
    test_write_speech(dir, "c/a.wav", (test_speech){.seconds = 2});
    for (size_t i = 0; i < TP_COUNT(timed); i++) assert_contains(try_text(dir, timed[i], 1), "a.txt: it holds ");
    test_write(dir, "c/a.txt", "a|One two");
    assert_contains(manifest(1, dir, "c", "-o", "m.jsonl").err, "it holds its id");
    test_write(dir, "t.csv", "c/a|One two|One <b>two</b>\n");
    assert_contains(manifest(1, dir, "t.csv", "-o", "m.jsonl").err, "t.csv:1: its text holds markup");
}

static void sentences_may_have_numbers_and_signs(void **state) {
    (void)state;
    const char *dir = test_folder();
    test_write_speech(dir, "c/a.wav", (test_speech){.seconds = 2});
    for (size_t i = 0; i < TP_COUNT(spoken); i++) {
        try_text(dir, spoken[i], 0);
        assert_string_equal(column(dir, "m.jsonl", "text"), spoken[i]);
    }
}

static void a_span_of_the_whole_audio_gives_its_words(void **state) {
    (void)state;
    const char *dir = test_folder();
    test_write_speech(dir, "c/a.wav", (test_speech){.seconds = 2});
    for (const char *const *text = WORDS("0 44100 One two.\n", "0 32000 One two."); *text; text++) {
        try_text(dir, *text, 0);
        assert_string_equal(column(dir, "m.jsonl", "text"), "One two.");
    }
}

static void a_code_page_is_read_only_when_it_is_named(void **state) {
    (void)state;
    const char *const pages[][3] = {{"windows-1250", "Dzie\xf1 \xa3\xf3\x64\x9f", "Dzień Łódź"},
                                    {"windows-1254", "d\xfd\xfe\x61r\xfd", "dışarı"},
                                    {"SHIFT_JIS", "\x83\x7c\x93\xfa", "ポ日"}}; /* its second byte is a bar */
    const char *dir = test_folder();
    for (size_t i = 0; i < TP_COUNT(pages); i++) {
        add_clip(dir, "c/a", pages[i][1]);
        test_write(dir, "t.csv", test_format("c/a|%s\n", pages[i][1]));
        for (const char *const *source = WORDS("c", "t.csv"); *source; source++) {
            assert_contains(manifest(1, dir, *source, "-o", "no.jsonl").err, "--encoding");
            manifest(0, dir, *source, "-o", "m.jsonl", "--encoding", pages[i][0]);
            assert_string_equal(column(dir, "m.jsonl", "text"), pages[i][2]);
        }
    }
    assert_false(test_exists(dir, "no.jsonl"));
    assert_contains(manifest(2, dir, "c", "-o", "m.jsonl", "--encoding", "klingon").err, "klingon");
    test_write(dir, "t.csv", "c/a|Łódź\n");
    assert_contains(manifest(1, dir, "t.csv", "-o", "m.jsonl", "--encoding", "windows-1250").err, "it is UTF-8");
}

static void a_corpus_does_not_lose_its_accented_clips(void **state) {
    (void)state;
    const char *dir = test_folder();
    add_clips(dir, "a", 0, 30);
    for (int i = 0; i < 8; i++) add_clip(dir, test_format("a/de%d", i), "sch\xf6n");
    const char *message = manifest(1, dir, ".", "-o", "m.jsonl").err;
    assert_contains(message, "de0.txt: it is not UTF-8 text (transcripts like this: 8)");
    assert_contains(message, "--encoding");
    assert_string_equal(strchr(message, '\n'), "\n");
    assert_false(test_exists(dir, "m.jsonl"));
    assert_string_equal(left_out(manifest(0, dir, ".", "-o", "m.jsonl", "--encoding", "cp1252", "--json")), "");
}

static void a_stray_or_damaged_transcript_goes_alone(void **state) {
    (void)state;
    const char *dir = test_folder();
    add_clips(dir, "a", 0, 2);
    test_write_bytes(dir, "a/00.txt", "\0\0\0", 3);
    assert_string_equal(left_out(manifest(0, dir, ".", "-o", "m.jsonl", "--json")), "0:bad_encoding ");
    test_write(dir, "a/00.txt", "sch\xf6n");
    for (int i = 0; i < 9; i++) add_clip(dir, test_format("a/de%d", i), "schön");
    assert_contains(manifest(1, dir, ".", "-o", "m.jsonl").err, "in the encoding of the others");
    add_clip(dir, "a/de9", "schön");
    assert_string_equal(left_out(manifest(0, dir, ".", "-o", "m.jsonl", "--json")), "0:bad_encoding ");
}

static void a_quoted_row_is_cut_between_characters(void **state) {
    (void)state;
    const char *dir = test_folder(), *text = "";
    for (int i = 0; i < 50; i++) text = test_format("%s한", text);
    for (const char *const *id = WORDS("a", "ab", "abc"); *id; id++) {
        test_write(dir, "t.csv", test_format("%s|%s|x|y\n", *id, text));
        assert_contains(manifest(1, dir, "t.csv", "-o", "m.jsonl").err, "한\" is not id|text");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(times_and_markup_are_never_text),
        cmocka_unit_test(sentences_may_have_numbers_and_signs),
        cmocka_unit_test(a_span_of_the_whole_audio_gives_its_words),
        cmocka_unit_test(a_code_page_is_read_only_when_it_is_named),
        cmocka_unit_test(a_corpus_does_not_lose_its_accented_clips),
        cmocka_unit_test(a_stray_or_damaged_transcript_goes_alone),
        cmocka_unit_test(a_quoted_row_is_cut_between_characters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
