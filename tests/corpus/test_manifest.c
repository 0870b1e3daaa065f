#include "corpus/manifest.h"
#include "support/support.h"

#include <string.h>

static tp_manifest manifest;
static tp_entry entry;

/* With ' for ". */
static void read_manifest(const char *text) {
    tp_error err;
    char *json = test_keep(strdup(text));
    for (char *quote = json; (quote = strchr(quote, '\''));) *quote = '"';
    tp_manifest_free(&manifest);
    assert_ok(tp_manifest_read(test_write(test_folder(), "m.json", json), NULL, &manifest, &err));
}

static tp_status parse_fields(const char *fields, tp_error *err) {
    read_manifest(test_format("{'audio_filepath': 'a.wav', %s}", fields));
    return tp_entry_parse(&manifest, 0, &entry, err);
}

/* "LINE:AUDIO " for each entry, with ? for the audio of a faulty one. */
static const char *entries_in(const char *text) {
    tp_error err;
    const char *listed = "";
    read_manifest(text);
    for (size_t i = 0; i < manifest.n_lines; i++) {
        bool is_sound = tp_entry_parse(&manifest, i, &entry, &err) == TP_OK;
        listed = test_format("%s%u:%s ", listed, manifest.lines[i].number, is_sound ? entry.audio_filepath : "?");
    }
    return listed;
}

static void test_lines_and_arrays(void **state) {
    (void)state;
    assert_string_equal(entries_in(""), "");
    assert_string_equal(entries_in("\xEF\xBB\xBF{'audio_filepath': 'a'}\r\n \t\r\n{'audio_filepath': 'b'}"),
                        "1:a 3:b ");
    assert_string_equal(entries_in("[\n {\n  'audio_filepath': 'a'\n },\n {'audio_filepath': 'b'}, 7\n]\n"),
                        "2:a 5:b 5:? ");
    assert_string_equal(entries_in("['a']\n{'audio_filepath': 'b'}\n"), "1:? 2:b ");
    assert_string_equal(entries_in("{'audio_filepath': 'a'}{'audio_filepath': 'b'}\n"), "1:? ");
    assert_string_equal(entries_in(" [ ]\n"), "");
    assert_string_equal(entries_in("[{'audio_filepath': 'a]', 'x': NaN},\n{'x' 1}, {'audio_filepath': 'b'},]"),
                        "1:a] 2:? 2:b ");
    assert_string_equal(entries_in("{\n 'audio_filepath': 'a'\n}\n{\n 'text': 'open\n}\n{'audio_filepath': 'b'}"),
                        "1:a 4:? 7:b ");
    assert_string_equal(entries_in("{'text': 'x',\n 'audio_filepath': 'a'}\n{'audio_filepath': 'b'}"), "1:a 3:b ");
    assert_string_equal(entries_in("{'audio_filepath': 'a',\n{'audio_filepath': 'b'}"), "1:? 2:b ");
}

static void test_an_open_bracket_fails_the_whole_file(void **state) {
    (void)state;
    static const char *const texts[] = {"[{},\n{\"a\": 1,\n{}]", "[{},\n{},\n", "[{},\n{\"a\": [",
                                        "\n{\n\"a\": 1\n{\n}"};
    for (size_t i = 0; i < TP_COUNT(texts); i++) {
        tp_error err;
        tp_manifest_free(&manifest);
        assert_fails(tp_manifest_read(test_write(test_folder(), "m.json", texts[i]), NULL, &manifest, &err),
                     TP_ERR_DATA, "bad_json", "m.json:2: ");
    }
}

static void test_text_is_chosen_as_nemo_does(void **state) {
    (void)state;
    static const char *const cases[] = {
        "'text': 'right'",
        "'text': 'wrong', 'text': 'right'",
        "'text_normalized': 'right', 'text': 'wrong'",
        "'normalized_text': 'right', 'text_normalized': 'wrong'",
        "'normalized_text': null, 'text_normalized': '', 'text': 'right'",
    };
    tp_error err;
    for (size_t i = 0; i < TP_COUNT(cases); i++) {
        assert_ok(parse_fields(cases[i], &err));
        assert_string_equal(entry.text, "right");
    }
}

static void test_fields_as_spreadsheets_export_them(void **state) {
    (void)state;
    tp_error err;
    assert_ok(parse_fields("'offset': '1.5', 'duration': 0, 'speaker': 3.0, 'text': 'c:\\\\u0000'", &err));
    assert_true(entry.has_offset && entry.offset_s == 1.5 && !entry.has_duration && entry.speaker->valueint == 3);
    assert_ok(
        parse_fields("'offset': '', 'duration': null, 'speaker': '', 'alignment_filepath': '', 'tokens': null", &err));
    assert_false(entry.has_offset || entry.has_duration || entry.speaker || entry.alignment_filepath || entry.tokens);
}

static void test_faults(void **state) {
    (void)state;
    static const char *const fields[][2] = {
        {"text", "1984"},         {"duration", "'1,5'"}, {"duration", "1e999"},   {"offset", "true"},
        {"speaker", "-1"},        {"tokens", "'a'"},     {"speaker", "16777216"}, {"tokens", "['a', null]"},
        {"durations", "['one']"}, {"durations", "[-1]"},
    };
    tp_error err;
    for (size_t i = 0; i < TP_COUNT(fields); i++) {
        assert_fails(parse_fields(test_format("'%s': %s", fields[i][0], fields[i][1]), &err), TP_ERR_DATA, "bad_field",
                     test_format("\"%s\" is not", fields[i][0]));
        assert_string_equal(entry.audio_filepath, "a.wav");
    }
    assert_fails(parse_fields("'text': 'a\\u0000b'", &err), TP_ERR_DATA, "bad_json", "NUL");
    assert_fails(parse_fields("'offset': Infinity", &err), TP_ERR_DATA, "bad_field", "offset");
    assert_fails(parse_fields("'text' 'a'", &err), TP_ERR_DATA, "bad_json", "byte 36");
    assert_fails(parse_fields("'alignment_filepath': 'labels\\a.lab'", &err), TP_ERR_DATA, "bad_json", "backslash");
    assert_fails(parse_fields("'text': 'see c:\\users'", &err), TP_ERR_DATA, "bad_json", "backslash in byte 44");
    assert_fails(parse_fields("'take': 01", &err), TP_ERR_DATA, "bad_json", "byte 37 of the line, in a number");
    assert_fails(parse_fields("'text': 'a\tb'", &err), TP_ERR_DATA, "bad_json", "byte 39 of the line, which is a tab");
    assert_string_equal(entry.audio_filepath, "a.wav");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_lines_and_arrays),
        cmocka_unit_test(test_an_open_bracket_fails_the_whole_file),
        cmocka_unit_test(test_text_is_chosen_as_nemo_does),
        cmocka_unit_test(test_fields_as_spreadsheets_export_them),
        cmocka_unit_test(test_faults),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
