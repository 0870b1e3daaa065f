#include "base/names.h"
#include "support/support.h"

static void test_names_keep_their_numbers_as_the_set_grows(void **state) {
    (void)state;
    tp_error err;
    tp_names names = {0};
    assert_true(tp_names_find(&names, "") == TP_NO_INDEX);
    for (size_t i = 0, index; i < 2000; i++) {
        assert_ok(tp_names_add(&names, test_format("n%zu", i % 1000), &index, &err));
        assert_int_equal(index, i % 1000);
    }
    assert_int_equal(names.count, 1000);
    for (size_t i = 0; i < 1000; i++) {
        assert_string_equal(tp_names_at(&names, i), test_format("n%zu", i));
        assert_int_equal(tp_names_find(&names, test_format("n%zu", i)), i);
    }
    assert_true(tp_names_find(&names, "n1000") == TP_NO_INDEX);
    tp_names_free(&names);
}

static void test_sorted_by_code_point(void **state) {
    (void)state;
    static const char *const words[] = {"é", "b", "", "Z", "ba"};
    tp_error err;
    tp_names names = {0};
    tp_ints order = {0};
    assert_ok(tp_names_sorted(&names, &order, &err));
    assert_int_equal(order.count, 0);
    for (size_t i = 0; i < TP_COUNT(words); i++) assert_ok(tp_names_add(&names, words[i], NULL, &err));
    assert_ok(tp_names_sorted(&names, &order, &err));
    assert_memory_equal(order.data, ((int64_t[]){2, 3, 1, 4, 0}), 5 * sizeof(int64_t));
    tp_ints_free(&order);
    tp_names_free(&names);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_names_keep_their_numbers_as_the_set_grows),
        cmocka_unit_test(test_sorted_by_code_point),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
