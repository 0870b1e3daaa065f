#include "base/json.h"
#include "support/support.h"

#include <math.h>
#include <string.h>

static tp_buf out;

static tp_json new_writer(int indent) {
    tp_buf_clear(&out);
    return (tp_json){.out = &out, .indent = indent};
}

static void write_sample(tp_json json) {
    tp_json_open(&json, NULL, '{');
    tp_json_int(&json, "i", INT64_MIN);
    tp_json_open(&json, "a", '[');
    tp_json_double(&json, NULL, NAN);
    tp_json_bool(&json, NULL, true);
    tp_json_close(&json, ']');
    tp_json_open(&json, "o", '{');
    tp_json_close(&json, '}');
    tp_json_close(&json, '}');
}

static void test_layout(void **state) {
    (void)state;
    write_sample(new_writer(0));
    assert_string_equal(out.data, "{\"i\": -9223372036854775808, \"a\": [null, true], \"o\": {}}\n");
    write_sample(new_writer(1));
    assert_string_equal(out.data, "{\n \"i\": -9223372036854775808,\n \"a\": [\n  null,\n  true\n ],\n \"o\": {}\n}\n");
}

static void test_strings(void **state) {
    (void)state;
    tp_json json = new_writer(0);
    tp_json_string(&json, NULL, "\"\\\n\t\r é\xFF.\xC3");
    assert_string_equal(out.data, "\"\\\"\\\\\\n\\t\\u000d é\xEF\xBF\xBD.\xEF\xBF\xBD\"");
}

static void test_copies_keep_digits_on_one_line(void **state) {
    (void)state;
    const char *text =
        "[18446744073709551615, 1.05, -0, 1E+04, 2e-07, 1e00, 100, NaN, -Infinity,\n\"01.\\\"\\u00e9\\\\u\"]";
    tp_json json = new_writer(0);
    assert_false(tp_json_copy(&json, NULL, text, strlen(text)));
    assert_string_equal(
        out.data, "[18446744073709551615, 1.05, -0, 1E+04, 2e-07, 1e00, 100, NaN, -Infinity, \"01.\\\"\\u00e9\\\\u\"]");
}

static void test_what_python_refuses_is_found(void **state) {
    (void)state;
    static const char *const text_and_rest[][2] = {
        {"01", "01"},     {"-01", "01"},      {"[true,-00.5]", "00.5]"}, {"1.", "."},
        {"[-.5]", ".5]"}, {"[2.e1]", ".e1]"}, {"\"a\tb\"", "\tb\""},     {"\"c:\\users\"", "\\users\""}};
    for (size_t i = 0; i < TP_COUNT(text_and_rest); i++) {
        const char *text = text_and_rest[i][0];
        tp_json json = new_writer(0);
        assert_true(tp_json_copy(&json, NULL, text, strlen(text)));
        assert_string_equal(tp_json_find_nonstandard(text, strlen(text)), text_and_rest[i][1]);
    }
}

static const char *scanned(const char *text) {
    const char *values = "";
    tp_json_scan scan = {.next = text, .end = text + strlen(text)};
    while (tp_json_scan_next(&scan)) values = test_format("%s%.*s|", values, (int)scan.value_size, scan.value);
    return test_format("%s%s", values, scan.failed ? "failed" : "");
}

static void test_scanning(void **state) {
    (void)state;
    assert_string_equal(scanned(" { \"a,\" : [1, {}] , \"b\":\"}\" } "), "[1, {}]|\"}\"|");
    assert_string_equal(scanned("{ }"), "");
}

static void test_parsing_takes_exactly_one_value(void **state) {
    (void)state;
    size_t offset = 0;
    assert_null(tp_json_parse("{} {}", 5, &offset));
    assert_int_equal(offset, 3);
    const char *text = "[3.0, 3.5, 1e300, \"3\"] \nignored";
    cJSON *root = tp_json_parse(text, strcspn(text, "i"), &offset);
    assert_int_equal(cJSON_GetArraySize(root), 4);
    for (int i = 0; i < 4; i++) assert_int_equal(tp_json_is_whole(cJSON_GetArrayItem(root, i)), i == 0);
    cJSON_Delete(root);
    tp_error err;
    assert_fails(tp_json_read(test_write(test_folder(), "x.json", "{\r\n\"a\": 1\r\n\"b\": 2}"), &root, &err),
                 TP_ERR_DATA, "bad_json", "x.json:3:");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_layout),
        cmocka_unit_test(test_strings),
        cmocka_unit_test(test_copies_keep_digits_on_one_line),
        cmocka_unit_test(test_what_python_refuses_is_found),
        cmocka_unit_test(test_scanning),
        cmocka_unit_test(test_parsing_takes_exactly_one_value),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
