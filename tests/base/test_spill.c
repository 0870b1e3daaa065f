#include "base/spill.h"
#include "support/support.h"

#include <string.h>
#include <sys/resource.h>

enum { BLOCK_BYTES = 4096, N_BYTES = 5000 };

static char bytes[N_BYTES];

static void open_or_skip(tp_spill *spill, int64_t max_bytes) {
    tp_spill_open(spill, test_folder(), max_bytes);
    if (tp_spill_has_room(spill)) return;
    print_message("skipped: this file system has no files without names\n");
    skip();
}

static tp_spilled put(tp_spill *spill, char value) {
    memset(bytes, value, sizeof bytes);
    return tp_spill_put(spill, (tp_bytes[]){{"head", 4}, {NULL, 0}, {bytes, sizeof bytes}}, 3);
}

static void expect_record(const tp_spill *spill, tp_spilled rest, char value) {
    assert_true(tp_spill_read(spill, &rest, bytes, 4));
    assert_memory_equal(bytes, "head", 4);
    assert_true(tp_spill_read(spill, &rest, bytes, sizeof bytes));
    assert_true(bytes[0] == value && bytes[N_BYTES - 1] == value);
    assert_false(tp_spill_read(spill, &rest, bytes, 1));
}

static void records_come_back_until_it_is_full(void **state) {
    (void)state;
    tp_spill spill = {0};
    open_or_skip(&spill, INT64_C(5) * BLOCK_BYTES);
    tp_spilled first = put(&spill, 'a'), second = put(&spill, 'b');
    assert_int_equal(put(&spill, 'c').size_bytes, 0);
    assert_false(tp_spill_has_room(&spill));
    expect_record(&spill, first, 'a');
    tp_spill_drop(&spill, &first);
    assert_false(tp_spill_read(&spill, &first, bytes, 1));
    expect_record(&spill, second, 'b');
    tp_spill_close(&spill);
}

/* Passing the limit would end the process with a signal. */
static void it_stays_under_the_limit_on_a_file(void **state) {
    (void)state;
    struct rlimit before, limit;
    tp_spill spill = {0};
    open_or_skip(&spill, 1);
    tp_spill_close(&spill);
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &before), 0);
    limit = (struct rlimit){(rlim_t)3 * BLOCK_BYTES, before.rlim_max};
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &limit), 0);
    tp_spill_open(&spill, test_folder(), INT32_MAX);
    tp_spilled first = put(&spill, 'a'), second = put(&spill, 'b');
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &before), 0);
    expect_record(&spill, first, 'a');
    assert_int_equal(second.size_bytes, 0);
    tp_spill_close(&spill);
}

static void without_a_folder_it_keeps_nothing(void **state) {
    (void)state;
    tp_spill spill = {0};
    tp_spill_open(&spill, test_format("%s/missing", test_folder()), INT32_MAX);
    assert_int_equal(put(&spill, 'a').size_bytes, 0);
    tp_spill_close(&spill);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(records_come_back_until_it_is_full),
                                       cmocka_unit_test(it_stays_under_the_limit_on_a_file),
                                       cmocka_unit_test(without_a_folder_it_keeps_nothing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
