/* Id tables, lists of paths, settings in JSON, and the ledger. */
#include "config/config_file.h"
#include "core/hash.h"
#include "formats/byte_order.h"
#include "formats/id_table.h"
#include "formats/ledger.h"
#include "formats/manifest.h"
#include "formats/path_list.h"
#include "fuzz/fuzz.h"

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
    fuzz_check(tp_settings_init(&settings, &err) == TP_OK);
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

/* Gives each record its right hash, without which no mutated one would be read. */
static void seal_records(tp_buf *file) {
    const char *header_end = strchr(tp_buf_text(file), '\n');
    for (size_t at = header_end ? (size_t)(header_end + 1 - file->data) : file->size; at + 16 <= file->size;) {
        const uint8_t *record = (const uint8_t *)file->data + at;
        size_t size = 16 + (tp_load_le(record, 2) / 8 + 1) * 8 + sizeof(tp_clip_facts) +
                      (size_t)__builtin_popcountll(tp_load_le(record + 8, 8)) * sizeof(tp_ledger_file);
        if (at + size + 8 > file->size) return;
        uint64_t hash = tp_hash_bytes(0, record, size);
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
            fuzz_check(id[0] && !strchr(id + 1, '/') && !(ledger.records[i].mask >> TP_LEDGER_FILES));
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
