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

static void test_copies_keep_digits_and_mend_what_python_refuses(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"[18446744073709551615, 1.50, -0, 1E+400, true, \"01\\\"\"]", NULL},
        {"[01, 1., -.5, 2.e1]", "[1, 1, -0.5, 20]"},
        {"[-.4e400, 01e400]", "[-1e999, 1e999]"},
        {"{\"a\tb\":\n1}", "{\"a\\tb\": 1}"},
    };
    for (size_t i = 0; i < TP_COUNT(cases); i++) {
        tp_json json = new_writer(0);
        assert_int_equal(tp_json_copy(&json, NULL, cases[i][0], strlen(cases[i][0])), cases[i][1] != NULL);
        assert_string_equal(out.data, cases[i][1] ? cases[i][1] : cases[i][0]);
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
    assert_string_equal(scanned("[]"), "");
    assert_string_equal(scanned("[1 2]"), "1|failed");
    assert_string_equal(scanned("[1,"), "1|failed");
    assert_string_equal(scanned("7"), "failed");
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
        cmocka_unit_test(test_copies_keep_digits_and_mend_what_python_refuses),
        cmocka_unit_test(test_scanning),
        cmocka_unit_test(test_parsing_takes_exactly_one_value),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
