#include "corpus/sources/output_record.h"

#include "base/file.h"
#include "base/path.h"
#include "corpus/sources/subsets.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_RECORD_BYTES = 1 << 20 };

static tp_status add_partner(tp_output_record *record, const char *name, tp_error *err) {
    tp_buf path = {0};
    tp_status status = tp_path_join(record->folder.data, name, &path, err);
    if (status == TP_OK) status = tp_names_add(&record->partners, path.data, NULL, err);
    tp_buf_free(&path);
    return status;
}

static tp_status add_if_validation(void *record, const char *folder, const char *name, tp_error *err) {
    (void)folder;
    bool is_manifest = strncmp(tp_path_extension(name), ".json", 5) == 0 && !strstr(name, ".edited");
    return is_manifest && tp_subset_mentions_dev(name) ? add_partner(record, name, err) : TP_OK;
}

static tp_status parse(tp_output_record *record, tp_buf *text, tp_error *err) {
    TP_TRY(tp_file_read(record->path.data, MAX_RECORD_BYTES, text, err));
    char *rest;
    record->hash = strtoull(text->data, &rest, 16);
    record->has_hash = *rest == '\n';
    for (const char *line; record->has_hash && (line = strsep(&rest, "\n"));)
        if (line[0]) TP_TRY(add_partner(record, line, err));
    return TP_OK;
}

tp_status tp_output_record_read(const char *manifest, tp_output_record *record, tp_error *err) {
    TP_TRY(tp_path_folder(manifest, &record->folder, err));
    tp_buf_printf(&record->path, "%s/.%s.ttsprep", record->folder.data, tp_path_name(manifest));
    TP_TRY(tp_buf_status(&record->path, err));
    bool has_record, has_manifest;
    TP_TRY(tp_file_exists(record->path.data, &has_record, err));
    TP_TRY(tp_file_exists(manifest, &has_manifest, err));
    if (!has_record)
        return has_manifest && !tp_subset_mentions_dev(tp_path_name(manifest))
                   ? tp_folder_visit(record->folder.data, add_if_validation, record, err)
                   : TP_OK;
    tp_buf text = {0};
    tp_status status = parse(record, &text, err);
    tp_buf_free(&text);
    return status;
}

tp_status tp_output_record_write(tp_output_record *record, uint64_t hash, const char *partner, tp_error *err) {
    if (partner) TP_TRY(tp_names_add(&record->partners, partner, NULL, err));
    tp_writer writer;
    tp_status status = tp_writer_open(&writer, record->path.data, err);
    writer.keep_unchanged = true;
    tp_buf_printf(&writer.pending, "%016" PRIx64 "\n", hash);
    for (size_t i = 0; i < record->partners.count; i++) {
        const char *path = tp_names_at(&record->partners, i);
        /* One below the same folder is named from there, so that the folder may be moved. */
        size_t size = record->folder.size;
        bool is_below = strncmp(path, record->folder.data, size) == 0 && path[size] == '/';
        if ((partner && strcmp(path, partner) == 0) || (record->has_hash && tp_file_stamp(path, &(tp_stamp){0})))
            tp_buf_printf(&writer.pending, "%s\n", is_below ? path + size + 1 : path);
    }
    return tp_writer_close(&writer, status, err);
}

void tp_output_record_free(tp_output_record *record) {
    tp_buf_free(&record->folder);
    tp_buf_free(&record->path);
    tp_names_free(&record->partners);
}
