/* Text decoding, manifests, and the JSON scanner and copier. */
#include "corpus/manifest.h"
#include "fuzz/fuzz.h"

#include <math.h>

/* As the output manifest does: the scanner keeps in step with cJSON, and the copy is one line that parses. */
static void copy_fields(const tp_entry *entry) {
    tp_buf line = {0};
    tp_json json = {.out = &line};
    tp_json_scan scan = tp_entry_scan(entry);
    tp_json_open(&json, NULL, '{');
    for (const cJSON *field = entry->root->child; field; field = field->next) {
        fuzz_check(tp_json_scan_next(&scan));
        const char *value = tp_entry_scanned_value(entry, &scan);
        fuzz_check(value >= entry->line && value + scan.value_size <= entry->line + entry->line_size);
        tp_json_copy(&json, field->string, value, scan.value_size);
    }
    tp_json_close(&json, '}');
    fuzz_check(strchr(line.data, '\n') == line.data + line.size - 1 && fuzz_is_utf8(line.data, line.size));

    tp_error err;
    tp_entry again = {0};
    tp_manifest copy = {.text = line, .lines = &(tp_manifest_line){0, (uint32_t)line.size - 1, 1}, .n_lines = 1};
    fuzz_check(tp_entry_parse_json(&copy, 0, &again, &err) == TP_OK);
    fuzz_check(cJSON_GetArraySize(again.root) == cJSON_GetArraySize(entry->root));
    tp_entry_free(&again);
    tp_buf_free(&line);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    tp_error err;
    tp_manifest manifest = {0};
    tp_entry entry = {0};
    if (fuzz_accepts(tp_manifest_read(fuzz_write("train.jsonl", data, size), NULL, &manifest, &err))) {
        const char *text = tp_buf_text(&manifest.text);
        fuzz_check(strlen(text) == manifest.text.size && !strchr(text, '\r') && fuzz_is_utf8(text, strlen(text)));
        for (size_t i = 0; i < manifest.n_lines; i++) {
            if (fuzz_accepts(tp_entry_parse(&manifest, i, &entry, &err)))
                fuzz_check(entry.audio_filepath[0] && entry.offset_s >= 0 && isfinite(entry.duration_s));
            if (fuzz_accepts(tp_entry_parse_json(&manifest, i, &entry, &err))) copy_fields(&entry);
        }
    }
    tp_entry_free(&entry);
    tp_manifest_free(&manifest);
    return 0;
}
