/* Rows of a metadata file that could give half a text. */
#include "sources/fixture.h"

#include <string.h>
#include <unistd.h>

/* A metadata file, and the texts that its manifest should have. */
typedef struct {
    const char *rows, *texts;
} example;

static void expect_texts(const example *examples, size_t count) {
    const char *dir = test_folder();
    add_audio(dir, WORDS("a.wav", "b.wav", "c.wav", "1.wav", "2.wav", "20.wav", "LJ-01.wav", "LJ-02.wav"));
    for (const example *e = examples; e < examples + count; e++) {
        test_write(dir, "metadata.csv", e->rows);
        left_out(manifest(0, dir, ".", "-o", "m.jsonl", "--json"));
        const char *texts = column(dir, "m.jsonl", "text");
        check(strcmp(texts, e->texts) == 0, "%s\ngave %s", e->rows, texts);
    }
}

static void a_quoted_cell_may_have_line_breaks(void **state) {
    (void)state;
    const example examples[] = {{"file_name,text\na,\"One\ntwo.\"\nb,Three.\n", "One two.|Three."},
                                {"file_name\ttext\r\na\t\"One \r\n\r\n two.\r\n\"\r\nb\tThree.", "One two.|Three."},
                                {"a;\"One\ntwo; a;2x \"\"no\"\"\"\nb;Three.\n", "One two; a;2x \"no\"|Three."},
                                {"a|\"One\ntwo.\"|\"One\ntwo.\"\nb|Three.|Three.\n", "One two.|Three."},
                                {"a\t\"One\ntwo, and\nso, on\nand, on\"\n", "One two, and so, on and, on"},
                                {"a\t\"One\ntwo\tmore.\"\nb\tThree.\n", "One two\tmore.|Three."},
                                {"1,\"One\n20, or\n3,000.\"\n20,Three.\n", "One 20, or 3,000.|Three."},
                                {"text,file\n\"One\ntwo.\",a.wav\nThree.,b.wav\n", "One two.|Three."},
                                {"a|\"One\"\nb|\"Say \"\"two\"\"\"\n", "\"One\"|Say \"two\""}};
    expect_texts(examples, TP_COUNT(examples));
}

static void a_quotation_may_span_rows(void **state) {
    (void)state;
    const example examples[] = {{"a|\"One\nb|two.\"\n", "\"One|two.\""},
                                {"a\t\"One\nb\ttwo\nc\tthree.\"\n", "\"One|two|three.\""},
                                {"LJ-01\t\"One\nLJ-03\ttwo.\"\n", "\"One"},
                                {"text\tfile\n\"One\ta\ntwo.\"\tb\n", "\"One|two.\""},
                                {"a,\"One\nb,two.\"\n", "two.\""}};
    expect_texts(examples, TP_COUNT(examples));
}

static void a_wrapped_row_is_left_out(void **state) {
    (void)state;
    const example examples[] = {{"a|in being\ncomparatively modern.\nb|Whole.\n", "Whole."},
                                {"b|Whole.\na|One.\n\nTwo.", "Whole."},
                                {"b|Whole.\na|One.\n---\nTwo.", "Whole."},
                                {"a|in being\nold, or\nnew; or, modern.\nb|Whole.\n", "Whole."},
                                {"a,in being\ncomparatively, modern.\nb,Whole.\n", "Whole."},
                                {"a;One.\nThen; Ann left.\nb;Whole.\n", "Whole."},
                                {"a|in being\ncomparatively|modern.\nb|Whole.\n", "Whole."},
                                {"a|In being\nmodern|In being modern\nb|Whole.|Whole.\nc|All.|All.\n", "Whole.|All."},
                                {"a|In being modern|In being\nmodern\nb|Whole.|Whole.\n", "Whole."},
                                {"LJ-01|In the\n19th|In the nineteenth\nLJ-02|Whole.\n", "Whole."},
                                {"LJ-01\tOne.\nAnd so\tOn.\nLJ-02\tWhole.\n", "Whole."},
                                {"LJ-01,One.\n,Two.\nLJ-02,Whole.\n", "Whole."},
                                {"1,He was\n20, she said.\n20,Whole.\n", "Whole."},
                                {"1|It was in\n1455\n2|Whole.\n", "Whole."},
                                {"id|text|speaker\na|One.\nso|Ann\nb|Whole.|Ann\n", "Whole."},
                                {"text,file\nin being\nmodern.,a.wav\nWhole.,b.wav\n", "Whole."}};
    expect_texts(examples, TP_COUNT(examples));
    const char *dir = test_folder();
    add_audio(dir, WORDS("a.wav", "b.wav", "c.wav"));
    test_write(dir, "metadata.csv", "c|\"One\ntwo\"\na|in being\nmodern.\nb|Whole.\n");
    test_result result = manifest(0, dir, ".", "-o", "m.jsonl", "--json");
    assert_string_equal(left_out(result), "3:bad_row 4:bad_row ");
    assert_contains(result.out, "line 4 seems to be a part of this row");
}

static void a_row_without_audio_spares_the_row_above(void **state) {
    (void)state;
    const example examples[] = {{"LJ-01|in being\nLJ-07|modern\nLJ-02|Two\n", "in being|Two"},
                                {"LJ-01|in being\nLJ-07\n# Chapter two\n---\nLJ-02|Two\n", "in being|Two"},
                                {"LJ-01|One.\nmissing|two.\n", "One."},
                                {"a|in being\ngone_2|modern\nb|one\nmy take.wav|two\n", "in being|one"},
                                {"1, in being\n7, modern\n2, Two\n", "in being|Two"},
                                {"id,text\na,in being\nid,text\nb,Two\n", "in being|Two"}};
    expect_texts(examples, TP_COUNT(examples));
}

static void a_separator_in_a_text_makes_no_column(void **state) {
    (void)state;
    const example examples[] = {
        {"a|He came|and left\nb|Whole.|Whole.\nc|All.|All.\n", "Whole.|All."},
        {"a|In 1455 he came|and left\nb|Whole.|Whole.\nc|All.|All.\n", "Whole.|All."},
        {"a|5 km|five kilometres\n1|Dr.|Doctor\nb|Whole.|Whole.\nc|All.|All.\n2|All.|All.\n",
         "5 km|Dr.|Whole.|All.|All."},
        {"a|It was the best of times|it was the worst of times\nb|Whole.\nc|All.\n", "Whole.|All."},
        {"a,Never again, never again\nb,Whole.\nc,All.\n", "Never again, never again|Whole.|All."},
        {"id,text,speaker\na,Hello, world\nb,Whole.,ann\n", "Whole."},
        {"id|text|notes\na|Hello|world|\nb|Whole.|\n", "Whole."},
        {"id|text|notes\na|Whole.|good|\nb|All.|bad|\n", "Whole.|All."}};
    expect_texts(examples, TP_COUNT(examples));
}

static void the_text_of_a_part_is_not_the_clips(void **state) {
    (void)state;
    const char *dir = test_folder();
    for (const char *const *name = WORDS("a.wav", "b.wav", "c.wav"); *name; name++)
        test_write_speech(dir, *name, (test_speech){.seconds = 4, .rate_hz = 8000});
    test_write(dir, "metadata.csv", "file,start,end,text\na,0,1.5,Part\nb,0.4,3.5,Whole\nc,60,64,Cut out\n");
    assert_string_equal(left_out(manifest(0, dir, ".", "-o", "m.jsonl", "--json")), "2:bad_row ");
    assert_string_equal(column(dir, "m.jsonl", "text"), "Whole|Cut out");
}

static void every_ljspeech_row_is_kept_as_written(void **state) {
    (void)state;
    const char *table = test_data_path("text/ljspeech_odd_chapters.csv"), *dir = test_folder();
    const char *wav = test_write_speech(test_folder(), "a.wav", (test_speech){.seconds = 0.02});
    const char *rows = test_read(table, NULL);
    for (const char *row = rows; *row; row = strchr(row, '\n') + 1)
        assert_int_equal(symlink(wav, test_format("%s/%.*s.wav", dir, (int)strcspn(row, "|"), row)), 0);
    assert_string_equal(manifest(0, dir, table, "--audio-dir", dir, "-o", "m.jsonl", "--strict").err, "");
    const cJSON *entry, *entries = test_read_jsonl(dir, "m.jsonl");
    cJSON_ArrayForEach(entry, entries) {
        const char *cells =
            test_format("|%s|%s\n", test_text_at(entry, "text"), test_text_at(entry, "normalized_text"));
        rows = strchr(rows, '|');
        check(strncmp(rows, cells, strlen(cells)) == 0, "%s", cells);
        rows += strlen(cells);
    }
    assert_string_equal(rows, "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_quoted_cell_may_have_line_breaks),
        cmocka_unit_test(a_quotation_may_span_rows),
        cmocka_unit_test(a_wrapped_row_is_left_out),
        cmocka_unit_test(a_row_without_audio_spares_the_row_above),
        cmocka_unit_test(a_separator_in_a_text_makes_no_column),
        cmocka_unit_test(the_text_of_a_part_is_not_the_clips),
        cmocka_unit_test(every_ljspeech_row_is_kept_as_written),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
