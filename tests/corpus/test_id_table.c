#include "corpus/id_table.h"
#include "support/support.h"

static tp_id_table table;

static tp_status read_table(const char *name, const char *text, tp_error *err) {
    tp_id_table_free(&table);
    return tp_id_table_read(test_write(test_folder(), name, text), NULL, &table, err);
}

static void test_three_forms(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"t.json", "{\"é\": 2, \" \": 1, \"[x]\": 0}"},
        {"t.json", "[\"[x]\", \" \", \"é\"]"},
        {"t.json", "{\"é\": \"2\", \" \": \"1\", \"[x]\": \"0\"}"},
        {"t.txt", "[x]\n \né"},
        {"t.txt", "\xEF\xBB\xBF[x] \r\n \r\n\té\r\n\r\n"},
    };
    tp_error err;
    for (size_t i = 0; i < TP_COUNT(cases); i++) {
        tp_buf file = {0};
        assert_ok(read_table(cases[i][0], cases[i][1], &err));
        assert_true(table.size == 3 && tp_id_table_find(&table, "é") == 2 && tp_id_table_find(&table, "e") == -1);
        assert_ok(tp_id_table_encode(&table, &file, &err));
        assert_string_equal(test_keep(file.data), "{\n    \"[x]\": 0,\n    \" \": 1,\n    \"é\": 2\n}\n");
    }
}

static void test_size_follows_the_highest_id(void **state) {
    (void)state;
    tp_error err;
    assert_ok(read_table("t.json", "{\"a\": 9, \"b\": 2, \"c\": 2}", &err));
    assert_int_equal(table.size, 10);
    assert_ok(read_table("t.txt", "", &err));
    assert_int_equal(table.size, 0);
}

static void test_faults(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"t.txt", "a\nb\na\n", "\"a\" is listed twice"}, {"t.json", "{\"a\": 0, \"a\": 1}", "listed twice"},
        {"t.json", "{\"a\": 0, \"b\": -1}", "item 2"},   {"t.json", "{\"a\": 0.5}", "item 1"},
        {"t.json", "{\"a\": 4294967296}", "item 1"},     {"t.json", "{\"0\": \"a\"}", "item 1"},
        {"t.json", "{\"0\": \"103\"}", "item 1"},        {"t.json", "[\"a\", 1]", "item 2"},
        {"t.JSON", "{\"a\": 0,}", "not a JSON object"},
    };
    tp_error err;
    for (size_t i = 0; i < TP_COUNT(cases); i++)
        assert_fails(read_table(cases[i][0], cases[i][1], &err), TP_ERR_DATA, "bad_table", cases[i][2]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_three_forms),
        cmocka_unit_test(test_size_follows_the_highest_id),
        cmocka_unit_test(test_faults),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
