/* Id tables, lists of paths, settings in JSON, and the ledger. */
#include "base/byte_order.h"
#include "base/hash.h"
#include "base/words.h"
#include "config/config_file.h"
#include "corpus/id_table.h"
#include "corpus/manifest.h"
#include "corpus/path_list.h"
#include "fuzz/fuzz.h"
#include "store/ledger.h"
#include "trainers/registry.h"

/* What is read can be written, and read back the same. */
static void try_id_table(const char *path) {
    tp_error err;
    tp_id_table table = {0}, again = {0};
    tp_buf file = {0};
    if (fuzz_accepts(tp_id_table_read(path, NULL, &table, &err))) {
        fuzz_check(table.size <= TP_MAX_ID + 1 && tp_id_table_encode(&table, &file, &err) == TP_OK);
        fuzz_check(tp_id_table_read(fuzz_write("again.json", file.data, file.size), NULL, &again, &err) == TP_OK);
        for (size_t i = 0; i < table.names.count; i++)
            fuzz_check(tp_id_table_find(&again, tp_names_at(&table.names, i)) == table.ids.data[i]);
    }
    tp_id_table_free(&table);
    tp_id_table_free(&again);
    tp_buf_free(&file);
}

static void try_path_list(const char *path) {
    tp_error err;
    tp_names paths = {0};
    (void)fuzz_accepts(tp_path_list_read(path, &paths, &err));
    tp_names_free(&paths);
}

static void try_settings(const char *path) {
    tp_error err;
    tp_settings settings;
    tp_buf text = {0};
    fuzz_check(tp_settings_init(&settings, tp_layouts, &err) == TP_OK);
    if (fuzz_accepts(tp_config_apply(path, &settings, &err))) {
        size_t fault_offset;
        tp_settings_write(&settings, &(tp_json){.out = &text}, NULL);
        cJSON *written = tp_json_parse(text.data, text.size, &fault_offset);
        fuzz_check(written && tp_settings_set_json(&settings, written, &err) == TP_OK);
        cJSON_Delete(written);
    }
    tp_settings_free(&settings);
    tp_buf_free(&text);
}

/* Gives each record its right hash, without which no mutated one would be read. The seeds of format 2 have facts of
 * this size, as format 1 has, and two more lines that every hash covers. */
static void seal_records(tp_buf *file) {
    enum { FACTS_BYTES = 216 };
    bool is_format_1 = tp_starts_with(tp_buf_text(file), "ttsprep ledger 1");
    const char *first_end = strchr(tp_buf_text(file), '\n'), *end = first_end;
    for (int line = 0; line < 2 && end && !is_format_1; line++) end = strchr(end + 1, '\n');
    if (!end) return;
    uint64_t seed = is_format_1 ? 0 : tp_hash_bytes(0, first_end + 1, (size_t)(end - first_end));
    size_t file_bytes = is_format_1 ? offsetof(tp_stored_file, seal) : sizeof(tp_stored_file);
    for (size_t at = (size_t)(end + 1 - file->data); at + 16 <= file->size;) {
        const uint8_t *record = (const uint8_t *)file->data + at;
        size_t size = 16 + (tp_load_le(record, 2) / 8 + 1) * 8 + FACTS_BYTES +
                      (size_t)__builtin_popcountll(tp_load_le(record + 8, 8)) * file_bytes;
        if (at + size + 8 > file->size) return;
        uint64_t hash = tp_hash_bytes(seed, record, size);
        memcpy(file->data + at + size, &hash, sizeof hash);
        at += size + sizeof hash;
    }
}

static void try_ledger(const uint8_t *data, size_t size) {
    tp_error err;
    tp_ledger ledger = {0};
    tp_buf file = {0};
    tp_buf_append(&file, data, size);
    seal_records(&file);
    if (fuzz_accepts(tp_ledger_read(fuzz_write("ledger", tp_buf_text(&file), size), &ledger, &err)))
        for (size_t i = 0; i < ledger.ids.count; i++) {
            const char *id = tp_names_at(&ledger.ids, i);
            fuzz_check((id[0] == '/' ? !strstr(id, "/../") : id[0] && !strchr(id, '/')) &&
                       !(ledger.records[i].mask >> TP_N_KINDS));
        }
    tp_ledger_free(&ledger);
    tp_buf_free(&file);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *path = fuzz_write("table", data, size);
    try_id_table(path);
    try_path_list(path);
    try_settings(path);
    try_ledger(data, size);
    return 0;
}
