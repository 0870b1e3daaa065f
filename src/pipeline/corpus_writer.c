#include "pipeline/corpus_writer.h"

#include "core/hash.h"
#include "core/path.h"
#include "pipeline/output_folder.h"

#include <string.h>

/* In the ledger such a file has the id "/NAME" and this slot. */
enum { SLOT = 0 };

/* Leaves out->aside empty unless the file at out->path holds something other than the ledger says. A key of 0 marks a
 * write that was cut short, and an empty file a power cut. Those in subfolders are arrays, which nobody edits. */
static tp_status set_aside_if_edited(tp_corpus_writer *out, const tp_record *record, uint64_t *hash, tp_error *err) {
    const tp_ledger_file *written = record->mask ? tp_record_file(&out->build->ledger, record, SLOT) : NULL;
    tp_file_facts file;
    tp_buf_clear(&out->aside);
    if (strchr(out->id.data + 1, '/') || (written && written->key == 0)) return TP_OK;
    TP_TRY(tp_file_look(out->path.data, false, &file, err));
    if (!file.is_file || file.stamp.size_bytes == 0) return TP_OK;
    TP_TRY(tp_hash_file(out->path.data, hash, err));
    return written && written->hash == *hash ? TP_OK : tp_file_set_aside(out->path.data, &out->aside, err);
}

static tp_status write_recorded(tp_corpus_writer *out, size_t index, tp_corpus_fill *fill, tp_error *err) {
    tp_ledger *ledger = &out->build->ledger;
    ledger->records[index] = (tp_record){.mask = TP_BIT(SLOT)};
    tp_ledger_file *written = tp_record_file(ledger, &ledger->records[index], SLOT);
    *written = (tp_ledger_file){0};
    TP_TRY(tp_ledger_append(ledger, index, &out->bytes, err));
    tp_status status = tp_writer_open(&out->writer, out->path.data, err);
    out->writer.keep_unchanged = true;
    if (status == TP_OK) status = fill(out, err);
    TP_TRY(tp_writer_close(&out->writer, status, err));
    written->key = 1;
    if (!tp_file_stamp(out->path.data, &written->stamp)) return tp_fail_errno(err, "examine", out->path.data);
    TP_TRY(tp_hash_file(out->path.data, &written->hash, err));
    return tp_ledger_append(ledger, index, &out->bytes, err);
}

tp_status tp_corpus_write(tp_corpus_writer *out, const char *name, tp_corpus_fill *fill, const void *topic,
                          tp_error *err) {
    tp_ledger *ledger = &out->build->ledger;
    size_t index;
    uint64_t aside_hash = 0;
    TP_TRY(tp_path_join("/", name, &out->id, err));
    TP_TRY(tp_path_join(out->build->dir.data, name, &out->path, err));
    TP_TRY(tp_names_add(&out->written, out->id.data, NULL, err));
    TP_TRY(tp_ledger_add(ledger, out->id.data, &index, err));
    TP_TRY(set_aside_if_edited(out, &ledger->records[index], &aside_hash, err));
    out->topic = topic;
    TP_TRY(write_recorded(out, index, fill, err));
    if (out->aside.size == 0) return TP_OK;
    if (tp_record_file(ledger, &ledger->records[index], SLOT)->hash == aside_hash)
        return tp_file_remove(out->aside.data, err);
    return tp_findings_note(&out->build->findings, TP_WARNING, "output_edited", (tp_place){0}, err,
                            "%s was not as a build left it, and is now %s; make such changes in the build's inputs or "
                            "settings, as this file is written anew each time",
                            out->path.data, tp_path_name(out->aside.data));
}

tp_status tp_corpus_read_back(tp_corpus_writer *out, const tp_item *item, tp_file_kind file, tp_tensor *tensor,
                              tp_error *err) {
    const tp_build *build = out->build;
    tp_buf *path = &out->id, *bytes = &out->bytes;
    TP_TRY(tp_output_path(build, file, tp_item_id(build, item), path, err));
    TP_TRY(tp_file_read(path->data, SIZE_MAX, bytes, err));
    if (tp_hash_contents(&(tp_bytes){bytes->data, bytes->size}, 1) != tp_item_file(build, item, file)->hash)
        return tp_fail(err, TP_ERR_DATA, "file_changed",
                       "%s: this is not what was written; delete it and run the build again", path->data);
    bool is_npy = tp_layout_is_npy((tp_layout)build->settings->layout);
    TP_TRY((is_npy ? tp_npy_parse : tp_pt_parse)(&out->parsed, path->data, bytes->data, bytes->size, err));
    *tensor = out->parsed.tensors[0];
    return TP_OK;
}

tp_status tp_corpus_remove_outdated(tp_corpus_writer *out, tp_error *err) {
    tp_ledger *ledger = &out->build->ledger;
    for (size_t i = 0; i < ledger->ids.count; i++) {
        const char *id = tp_names_at(&ledger->ids, i);
        if (id[0] != '/' || tp_names_find(&out->written, id) != TP_NO_INDEX) continue;
        TP_TRY(tp_output_remove(out->build, i, TP_BIT(SLOT), &out->path, err));
        ledger->records[i].mask = 0;
    }
    return TP_OK;
}

void tp_corpus_writer_free(tp_corpus_writer *out) {
    tp_entry_free(&out->entry);
    tp_entry_text_free(&out->spoken);
    tp_names_free(&out->written);
    tp_tensor_file_free(&out->parsed);
    tp_buf *buffers[] = {&out->scratch, &out->text, &out->id, &out->path, &out->aside, &out->bytes};
    for (size_t i = 0; i < TP_COUNT(buffers); i++) tp_buf_free(buffers[i]);
}
