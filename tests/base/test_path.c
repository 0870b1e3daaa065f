#include "base/path.h"
#include "support/support.h"

#include <stdlib.h>
#include <unistd.h>

static tp_buf text;

static void test_parts(void **state) {
    (void)state;
    static const char *const cases[][4] = {
        {"a/b/c.d.wav", "a/b", "c.d", ".wav"}, {"c.wav", ".", "c", ".wav"}, {"/c", "/", "c", ""},
        {"a.b/.wav", "a.b", ".wav", ""},       {"c.", ".", "c.", ""},       {"a\\c.wav", ".", "c", ".wav"},
    };
    tp_error err;
    for (size_t i = 0; i < TP_COUNT(cases); i++) {
        assert_ok(tp_path_folder(cases[i][0], &text, &err));
        assert_string_equal(text.data, cases[i][1]);
        assert_ok(tp_path_stem(cases[i][0], &text, &err));
        assert_string_equal(text.data, cases[i][2]);
        assert_string_equal(tp_path_extension(cases[i][0]), cases[i][3]);
    }
}

static void test_join(void **state) {
    (void)state;
    static const char *const cases[][3] = {{"a", "b", "a/b"}, {"a/", "b", "a/b"}, {".", "b", "b"},
                                           {"", "b", "b"},    {"a", "/b", "/b"},  {"/", "b", "/b"}};
    tp_error err;
    for (size_t i = 0; i < TP_COUNT(cases); i++) {
        assert_ok(tp_path_join(cases[i][0], cases[i][1], &text, &err));
        assert_string_equal(text.data, cases[i][2]);
    }
}

static void test_locate(void **state) {
    (void)state;
    tp_error err;
    const char *working = test_folder(), *beside = test_folder(), *there = test_write(beside, "sub/there", "");
    test_write(working, "here", "");
    test_write(working, "both", "");
    test_write(beside, "both", "");
    assert_true(chdir(working) == 0 && setenv("HOME", beside, 1) == 0);
    const char *const cases[][2] = {
        {"here", "here"}, {"sub/there", there}, {"sub\\there", there}, {"~/sub/there", there}, {there, there}};
    for (size_t i = 0; i < TP_COUNT(cases); i++) {
        assert_ok(tp_path_locate(cases[i][0], beside, "lost", &text, &err));
        assert_string_equal(text.data, cases[i][1]);
    }
    assert_ok(tp_path_locate("both", working, "lost", &text, &err)); /* two ways to one file */
    assert_fails(tp_path_locate("both", beside, "lost", &text, &err), TP_ERR_DATA, "ambiguous_path", beside);
    assert_fails(tp_path_locate("gone", beside, "lost", &text, &err), TP_ERR_DATA, "lost",
                 test_format("%s/gone", beside));
    assert_fails(tp_path_locate("sub", beside, "lost", &text, &err), TP_ERR_DATA, "lost", "Is a directory");
}

static void test_shell_words(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"a/b=1.5", "a/b=1.5"}, {"", "''"}, {"$a b", "'$a b'"}, {"it's", "\"it's\""}, {"it's $5", "'it'\\''s $5'"}};
    for (size_t i = 0; i < TP_COUNT(cases); i++) {
        tp_buf_clear(&text);
        tp_shell_word(&text, cases[i][0]);
        assert_string_equal(text.data, cases[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_parts),
        cmocka_unit_test(test_join),
        cmocka_unit_test(test_locate),
        cmocka_unit_test(test_shell_words),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
