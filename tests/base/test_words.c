/* Numbers, names and errors as people read them. */
#include "base/words.h"
#include "support/support.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static tp_buf text;

static const char *written_by(void (*put)(tp_buf *, double), double value) {
    tp_buf_clear(&text);
    put(&text, value);
    return tp_buf_text(&text);
}

static void test_doubles_read_back(void **state) {
    (void)state;
    assert_string_equal(written_by(tp_put_double, 0.1), "0.1");
    assert_string_equal(written_by(tp_put_double, 22050), "22050");
    assert_string_equal(written_by(tp_put_double, 0.1 + 0.2), "0.30000000000000004");
    uint64_t seed = 1;
    for (int i = 0; i < 2000; i++) {
        double value = ldexp(test_uniform(&seed, -1, 1), i - 1000);
        assert_true(strtod(written_by(tp_put_double, value), NULL) == value);
    }
}

static void test_times_carry(void **state) {
    (void)state;
    assert_string_equal(written_by(tp_put_time, 3.24), "3.2 s");
    assert_string_equal(written_by(tp_put_time, 59.97), "1 min 00 s");
    assert_string_equal(written_by(tp_put_time, 245), "4 min 05 s");
    assert_string_equal(written_by(tp_put_time, 7190), "2 h 00 min");
}

static void test_parsing(void **state) {
    (void)state;
    static const char *const refused[] = {"", " ", "1,5", "1.5 s", "nan", "inf", "1e999"};
    double value;
    assert_true(tp_parse_double(" -2.5e1\t", &value) && value == -25);
    for (size_t i = 0; i < TP_COUNT(refused); i++) check(!tp_parse_double(refused[i], &value), "%s", refused[i]);
}

static void test_edit_distance(void **state) {
    (void)state;
    assert_int_equal(tp_edit_distance("kitten", "SITTING"), 3);
    assert_int_equal(tp_edit_distance("", "abc"), 3);
    assert_int_equal(tp_edit_distance(test_format("%0200d", 0), ""), 63);
}

static void test_control_characters_are_hidden(void **state) {
    (void)state;
    tp_buf_clear(&text);
    tp_put_printable(&text, "é\033[2J\n\177");
    assert_string_equal(text.data, "é?[2J??");
}

static void test_long_errors_are_cut_between_characters(void **state) {
    (void)state;
    tp_error err;
    tp_buf_clear(&text);
    while (text.size < 2 * sizeof err.message) tp_buf_puts(&text, "é");
    for (int shift = 1; shift <= 2; shift++) {
        tp_error_set(&err, TP_ERR_DATA, "code", "%s", text.data);
        tp_error_prefix(&err, "%0*d", shift, 0);
        assert_memory_equal(err.message + shift, ": é", 4);
        assert_string_equal(err.message + strlen(err.message) - 5, "é...");
        assert_string_equal(err.code, "code");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_doubles_read_back),
        cmocka_unit_test(test_times_carry),
        cmocka_unit_test(test_parsing),
        cmocka_unit_test(test_edit_distance),
        cmocka_unit_test(test_control_characters_are_hidden),
        cmocka_unit_test(test_long_errors_are_cut_between_characters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
