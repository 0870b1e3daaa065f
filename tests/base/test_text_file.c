#include "base/text_file.h"
#include "support/support.h"

#include <string.h>
#include <utf8proc.h>

static tp_error err;
static tp_buf text;
static const char *encoding;

static tp_status decode(const char *bytes, size_t size) {
    tp_buf_clear(&text);
    tp_buf_append(&text, bytes, size);
    return tp_text_decode("list.txt", encoding, &text, &err);
}

#define DECODE(literal) decode(literal, sizeof(literal) - 1)
#define assert_decodes(literal, expected)                                                                              \
    do {                                                                                                               \
        assert_ok(DECODE(literal));                                                                                    \
        assert_string_equal(tp_buf_text(&text), expected);                                                             \
        assert_int_equal(text.size, strlen(expected));                                                                 \
    } while (0)
#define assert_refused(literal, part) assert_fails(DECODE(literal), TP_ERR_DATA, "bad_encoding", part)

static void marks_go_and_lines_end_in_lf(void **state) {
    (void)state;
    assert_decodes("", "");
    assert_decodes("\xEF\xBB\xBF", "");
    assert_decodes("né\nlà", "né\nlà");
    assert_decodes("\xEF\xBB\xBFné\r\n\r\nx\ry\r\r\nz\r", "né\n\nx\ny\nz\n");
    assert_decodes("x\n\xEF\xBB\xBFy\xEF\xBB\xBF", "x\ny\xEF\xBB\xBF");
}

static void utf16_needs_its_mark_or_its_name(void **state) {
    (void)state;
    assert_decodes("\xFF\xFEn\0\xE9\0\r\0\n\0\x3D\xD8\x00\xDE", "né\n\U0001F600");
    assert_decodes("\xFE\xFF\0n\0\xE9\0\r\0\n\xD8\x3D\xDE\x00", "né\n\U0001F600");
    assert_decodes("\xFF\xFE", "");
    assert_refused("\xFF\xFEx\0\n\0y", "list.txt: line 2: the byte 0x79 is not valid UTF-16");
    assert_refused("\xFF\xFE\x3D\xD8x\0", "not valid UTF-16");
    assert_refused("\xFF\xFE\x00\xDE\x00\xDE", "not valid UTF-16");
    assert_refused("n\0\xE9\0\n\0", "UTF-16 without a byte-order mark");
    encoding = "utf-16le";
    assert_decodes("n\0\xE9\0\n\0", "né\n");
    encoding = NULL;
}

static void a_code_page_is_refused_until_it_is_named(void **state) {
    (void)state;
    static const char *const cases[][3] = {{"windows-1252", "\x93s\xED\x94\r\n\x80 \x9C\xFF", "“sí”\n€ œÿ"},
                                           {"cp1250",
                                            "w\xB3"
                                            "a\x9Cnie \xA3\xF3"
                                            "d\x9F",
                                            "właśnie Łódź"},
                                           {"cp1250",
                                            "ve\xE8"
                                            "er p\xF8\xE1n\xED",
                                            "večer přání"},
                                           {"cp1254",
                                            "d\xFD\xFE"
                                            "ar\xFD",
                                            "dışarı"},
                                           {"cp1251", "\xEC\xE8\xF0", "мир"},
                                           {"gbk", "\xD6\xD0\xCE\xC4", "中文"},
                                           {"cp1258", "Vi\xEA\xF2t", "Việt"}};
    for (size_t i = 0; i < TP_COUNT(cases); i++) {
        encoding = "UTF-8";
        assert_fails(decode(cases[i][1], strlen(cases[i][1])), TP_ERR_DATA, "bad_encoding", "encoding=NAME");
        encoding = cases[i][0];
        assert_ok(decode(cases[i][1], strlen(cases[i][1])));
        assert_string_equal(text.data, cases[i][2]);
    }
    encoding = NULL;
}

static void a_named_encoding_garbles_no_unicode_file(void **state) {
    (void)state;
    encoding = "windows-1252";
    assert_decodes("plain", "plain");
    assert_decodes("\xEF\xBB\xBFné", "né");
    assert_decodes("\xFF\xFEn\0\xE9\0", "né");
    assert_refused("né", "it is UTF-8");
    assert_refused("x\ny\x81", "line 2: the byte 0x81 is not valid windows-1252");
    static const char *const unknown[] = {"klingon", "", "latin1//IGNORE"};
    for (size_t i = 0; i < TP_COUNT(unknown); i++) {
        encoding = unknown[i];
        assert_fails(DECODE("x"), TP_ERR_USAGE, "unknown_encoding", "iconv -l");
    }
    encoding = NULL;
}

static void mixtures_and_nuls_name_their_line(void **state) {
    (void)state;
    assert_refused("sí\r\nno\rs\xED\n", "list.txt: line 3");
    assert_refused("s\xED\nsí\n", "line 1");
    assert_refused("\xEF\xBB\xBFx\ns\xED", "line 2");
    assert_refused("é \xED\xA0\x80", "line 1"); /* a surrogate */
    assert_refused("one\ntwo\0\n", "line 2: there is a NUL");
    assert_refused("one\n\0\0\0\0\0\0\0\0", "line 2: there is a NUL");
    assert_refused("\xFF\xFE\0\0x\0\0\0", "NUL"); /* UTF-32 */
}

static void any_bytes_give_clean_utf8_or_an_error(void **state) {
    (void)state;
    static const char pool[] = "\0\0\r\n\nab\xFF\xFE\xEF\xBB\xBF\xC3\xA9\xD8\xDC\x81\xF0\x9F";
    uint64_t seed = 1;
    int n_accepted = 0;
    for (int round = 0; round < 20000; round++) {
        char bytes[24];
        size_t size = test_random(&seed) % sizeof bytes;
        for (size_t i = 0; i < size; i++) bytes[i] = pool[test_random(&seed) % (sizeof pool - 1)];
        if (decode(bytes, size) != TP_OK) {
            assert_string_equal(err.code, "bad_encoding");
            continue;
        }
        n_accepted++;
        assert_int_equal(strcspn(tp_buf_text(&text), "\r"), text.size);
        check(utf8proc_decompose((const uint8_t *)text.data, (utf8proc_ssize_t)text.size, NULL, 0, 0) >= 0, "round %d",
              round);
    }
    assert_in_range(n_accepted, 1000, 19000);
}

static void files_are_read_up_to_a_limit(void **state) {
    (void)state;
    const char *path = test_write(test_folder(), "a.txt", "s\xED\r\n");
    assert_ok(tp_text_file_read(path, "latin1", 100, &text, &err));
    assert_string_equal(text.data, "sí\n");
    assert_fails(tp_text_file_read(path, NULL, 2, &text, &err), TP_ERR_DATA, "file_too_large", path);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(marks_go_and_lines_end_in_lf),
        cmocka_unit_test(utf16_needs_its_mark_or_its_name),
        cmocka_unit_test(a_code_page_is_refused_until_it_is_named),
        cmocka_unit_test(a_named_encoding_garbles_no_unicode_file),
        cmocka_unit_test(mixtures_and_nuls_name_their_line),
        cmocka_unit_test(any_bytes_give_clean_utf8_or_an_error),
        cmocka_unit_test(files_are_read_up_to_a_limit),
    };
    int n_failed = cmocka_run_group_tests(tests, NULL, NULL);
    tp_buf_free(&text);
    return n_failed;
}
