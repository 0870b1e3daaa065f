/* No test can cut the power. What it leaves is a file with its recorded inode and times whose bytes do not have the
 * recorded hash, so these tests change the record instead. */
#include "base/hash.h"
#include "store/seal.h"
#include "support/support.h"

static tp_store store;
static const char *path;
static tp_stored_file stored;

static int write_file(void **state) {
    (void)state;
    static const tp_scheme scheme;
    tp_error err;
    store = TP_STORE_EMPTY;
    store.given_dir = test_folder();
    store.scheme = &scheme;
    assert_ok(tp_store_create(&store, &err));
    assert_ok(tp_store_open(&store, TP_STATE_LEDGER, 0, &err));
    path = test_write(store.given_dir, "pitch/a.pt", "contents");
    stored = (tp_stored_file){.key = 2};
    assert_ok(tp_hash_file(path, &stored.hash, &err));
    assert_ok(tp_seal_written(&store, path, &stored, &err));
    return 0;
}

static int close_store(void **state) {
    (void)state;
    tp_store_close(&store);
    return 0;
}

static bool is_intact(void) {
    tp_error err;
    tp_file_facts file;
    bool answer;
    assert_ok(tp_file_look(path, true, &file, &err));
    assert_ok(tp_store_is_intact(&store, path, &file, &stored, &answer, &err));
    return answer;
}

static void reboot(void) {
    store.mount_hash = tp_hash_int(store.mount_hash, 1);
    store.has_tried_flush = false;
}

static void test_a_new_file_is_not_trusted_after_a_reboot(void **state) {
    (void)state;
    stored.hash++;
    assert_true(is_intact()); /* so it was not read */
    reboot();
    assert_false(is_intact());
}

static void test_a_file_that_outlived_a_reboot_is_not_read_again(void **state) {
    (void)state;
    reboot();
    assert_true(is_intact());
    assert_true(store.is_flushed);
    stored.hash++;
    reboot();
    assert_true(is_intact());
}

static void test_nothing_lasts_unless_the_disk_has_it(void **state) {
    (void)state;
    reboot();
    store.has_tried_flush = true;
    assert_true(is_intact());
    stored.hash++;
    reboot();
    assert_false(is_intact());
}

static void test_a_shard_leaves_seals_that_last(void **state) {
    (void)state;
    tp_error err;
    size_t index;
    assert_ok(tp_ledger_add(&store.ledger, "a", &index, &err));
    store.ledger.records[index].mask = TP_BIT(TP_KIND_PITCH);
    tp_stored_file *recorded = tp_record_file(&store.ledger, &store.ledger.records[index], TP_KIND_PITCH);
    *recorded = stored;
    tp_store_make_seals_last(&store);
    stored = *recorded;
    stored.hash++;
    reboot();
    assert_true(is_intact());
}

static void test_two_runs_agree_on_the_mount(void **state) {
    uint64_t first = store.mount_hash;
    close_store(state);
    write_file(state);
    assert_int_equal(store.mount_hash, first);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, write_file, close_store)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(test_a_new_file_is_not_trusted_after_a_reboot),
        TEST(test_a_file_that_outlived_a_reboot_is_not_read_again),
        TEST(test_nothing_lasts_unless_the_disk_has_it),
        TEST(test_a_shard_leaves_seals_that_last),
        TEST(test_two_runs_agree_on_the_mount),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
