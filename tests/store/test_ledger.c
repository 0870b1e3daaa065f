#include "base/hash.h"
#include "store/ledger.h"
#include "support/support.h"

#include <string.h>

static tp_ledger ledger;
static tp_buf scratch;

static tp_status reopen(const char *path, tp_error *err) {
    tp_ledger_free(&ledger);
    return tp_ledger_read(path, &ledger, err);
}

static const char *start_ledger(void) {
    tp_error err;
    const char *path = test_format("%s/ledger", test_folder());
    assert_ok(reopen(path, &err));
    assert_ok(tp_ledger_save(&ledger, &err));
    return path;
}

static void append(const char *id, uint32_t mask, int64_t mark) {
    tp_error err;
    size_t index;
    assert_ok(tp_ledger_add(&ledger, id, &index, &err));
    ledger.records[index] = (tp_record){mask, .facts = {.n_samples = mark, .pitch.max = 0.1}};
    *tp_record_file(&ledger, &ledger.records[index], 11) = (tp_stored_file){7, {8, mark}, 9, 10};
    assert_ok(tp_ledger_append(&ledger, &ledger.records[index], &scratch, &err));
}

static void expect_record(size_t index, const char *id, int64_t mark) {
    assert_true(index < ledger.ids.count);
    const tp_record *record = &ledger.records[index];
    assert_string_equal(tp_names_at(&ledger.ids, index), id);
    assert_true(record->mask == 0x801 && record->facts.n_samples == mark && record->facts.pitch.max == 0.1);
    assert_memory_equal(tp_record_file(&ledger, record, 11), (&(tp_stored_file){7, {8, mark}, 9, 10}),
                        sizeof(tp_stored_file));
}

static void test_last_record_counts_and_saving_drops_the_rest(void **state) {
    (void)state;
    tp_error err;
    const char *path = start_ledger();
    append("8 bytes!", 0x801, 1);
    append("b", 0x801, 2);
    append("removed", 0, 3);
    append("8 bytes!", 0x801, 4);
    for (size_t n_ids = 3; n_ids >= 2; n_ids--) {
        assert_ok(reopen(path, &err));
        assert_int_equal(ledger.ids.count, n_ids);
        expect_record(0, "8 bytes!", 4);
        expect_record(1, "b", 2);
        assert_ok(tp_ledger_save(&ledger, &err));
    }
}

static void test_damage_anywhere_keeps_only_the_records_before_it(void **state) {
    (void)state;
    tp_error err;
    size_t size, first_end;
    const char *path = start_ledger(), *folder = test_folder();
    append("a", 0x801, 1);
    test_read(path, &first_end);
    append("b", 0x801, 2);
    char *bytes = (char *)test_read(path, &size);
    for (size_t i = 0; i < 2 * size; i++) {
        size_t place = i / 2;
        bytes[place] ^= 0x40;
        assert_ok(reopen(test_write_bytes(folder, "damaged", bytes, i % 2 ? size : place), &err));
        bytes[place] ^= 0x40;
        assert_int_equal(ledger.ids.count, place >= first_end);
        if (place >= first_end) expect_record(0, "a", 1);
    }
}

static void test_files_survive_growth(void **state) {
    (void)state;
    start_ledger();
    for (int i = 0; i < 100; i++) append(test_format("%d", i), 0x801, i);
    for (int i = 0; i < 100; i++) expect_record((size_t)i, test_format("%d", i), i);
}

static void test_ids_stay_inside_the_folder(void **state) {
    (void)state;
    tp_error err;
    const char *path = start_ledger();
    append("../other", 0x801, 1);
    assert_ok(reopen(path, &err));
    assert_int_equal(ledger.ids.count, 0);
}

/* One record, "a", of a version with other kinds and facts. Each of its three files has its bit's number for a hash. */
static const char *ledger_with(const char *lines, const void *facts, size_t facts_bytes) {
    tp_buf file = {0};
    tp_buf_printf(&file, "ttsprep ledger 2\n%s", lines);
    size_t start = file.size;
    tp_buf_append(&file, (uint64_t[]){1, 7, 'a'}, 3 * sizeof(uint64_t));
    tp_buf_append(&file, facts, facts_bytes);
    for (uint64_t bit = 0; bit < 3; bit++)
        tp_buf_append(&file, &(tp_stored_file){99, .hash = bit}, sizeof(tp_stored_file));
    uint64_t hash = tp_hash_bytes(tp_hash_text(0, lines), file.data + start, file.size - start);
    tp_buf_append(&file, &hash, sizeof hash);
    const char *path = test_write_bytes(test_folder(), "ledger", file.data, file.size);
    tp_buf_free(&file);
    return path;
}

static void test_kinds_and_facts_go_by_their_names(void **state) {
    (void)state;
    tp_error err;
    const char *lines = "kinds tokens loudness_curve pitch\nfacts loudness_lufs:8 n_samples:8 audio_key:8\n";
    assert_ok(reopen(ledger_with(lines, (int64_t[]){-23, 500, 77}, 3 * sizeof(int64_t)), &err));
    const tp_record *record = tp_ledger_find(&ledger, "a");
    assert_non_null(record);
    assert_int_equal(record->mask, TP_BIT(TP_KIND_TOKENS) | TP_BIT(TP_KIND_PITCH));
    assert_int_equal(tp_record_file(&ledger, record, TP_KIND_TOKENS)->hash, 0);
    assert_int_equal(tp_record_file(&ledger, record, TP_KIND_PITCH)->hash, 2);
    assert_int_equal(record->facts.n_samples, 500);
    /* It lacks measures of the audio and of the pitch, so those two are taken again, and nothing else. */
    assert_int_equal(record->facts.audio_key, 0);
    assert_int_equal(tp_record_file(&ledger, record, TP_KIND_PITCH)->key, TP_KEY_NONE);
    assert_int_equal(tp_record_file(&ledger, record, TP_KIND_TOKENS)->key, 99);
}

/* A fact without a name would be lost between runs. */
static void test_every_fact_has_a_name(void **state) {
    (void)state;
    tp_error err;
    size_t index;
    const char *path = start_ledger();
    assert_ok(tp_ledger_add(&ledger, "a", &index, &err));
    tp_record *record = &ledger.records[index], written;
    memset(&record->facts, 1, sizeof record->facts);
    memset(&record->source, 1, sizeof record->source);
    written = *record;
    assert_ok(tp_ledger_append(&ledger, record, &scratch, &err));
    assert_ok(reopen(path, &err));
    assert_memory_equal(&ledger.records[0].facts, &written.facts, sizeof written.facts);
    assert_memory_equal(&ledger.records[0].source, &written.source, sizeof written.source);
}

static void test_later_format(void **state) {
    (void)state;
    tp_error err;
    assert_fails(reopen(test_write(test_folder(), "ledger", "ttsprep ledger 99\n"), &err), TP_ERR_USAGE, "newer_format",
                 "upgrade");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_last_record_counts_and_saving_drops_the_rest),
        cmocka_unit_test(test_damage_anywhere_keeps_only_the_records_before_it),
        cmocka_unit_test(test_files_survive_growth),
        cmocka_unit_test(test_ids_stay_inside_the_folder),
        cmocka_unit_test(test_kinds_and_facts_go_by_their_names),
        cmocka_unit_test(test_every_fact_has_a_name),
        cmocka_unit_test(test_later_format),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
