#include "store/files.h"

#include "base/hash.h"
#include "base/path.h"
#include "store/ownership.h"
#include "store/seal.h"

#include <string.h>

/* The ledger hears of the file first, so that whenever we are killed it counts as ours. */
static tp_status write_recorded(tp_store *store, tp_record *record, tp_file_filler *fill, void *user,
                                tp_file_work *work, tp_error *err) {
    tp_stored_file *stored = tp_record_file(&store->ledger, record, TP_SOLE_FILE);
    tp_stored_file earlier = record->mask ? *stored : (tp_stored_file){0};
    *record = (tp_record){.mask = TP_BIT(TP_SOLE_FILE), .is_listed = true};
    *stored = (tp_stored_file){0};
    TP_TRY(tp_ledger_append(&store->ledger, record, &work->scratch, err));
    tp_status status = tp_writer_open(&work->writer, work->path.data, err);
    work->writer.keep_unchanged = true;
    if (status == TP_OK) status = fill(user, &work->writer, err);
    TP_TRY(tp_writer_close(&work->writer, status, err));
    tp_file_facts file;
    TP_TRY(tp_file_look(work->path.data, true, &file, err));
    /* Where times are coarse, the file that took the earlier one's place could have its very seal. */
    if (work->writer.was_unchanged && tp_seal_holds(store, &file, &earlier)) {
        *stored = earlier;
    } else {
        TP_TRY(tp_seal_written(store, work->path.data, stored, err));
        TP_TRY(tp_hash_file(work->path.data, &stored->hash, err));
    }
    stored->key = TP_KEY_NONE;
    return tp_ledger_append(&store->ledger, record, &work->scratch, err);
}

/* A file that came out the same was no edit, though the ledger did not know it. */
static tp_status settle_aside(tp_store *store, uint64_t new_hash, bool was_recorded, const tp_file_work *work,
                              tp_error *err) {
    uint64_t hash;
    TP_TRY(tp_hash_file(work->aside.data, &hash, err));
    if (hash == new_hash) return tp_file_remove(work->aside.data, err);
    if (!was_recorded)
        return tp_findings_note(store->findings, TP_WARNING, "output_edited", (tp_place){0}, err,
                                "no ledger in " TP_STATE_FOLDER
                                " says whether %s was edited, so it is kept as %s; delete that if it was not",
                                work->path.data, tp_path_name(work->aside.data));
    return tp_findings_note(store->findings, TP_WARNING, "output_edited", (tp_place){0}, err,
                            "%s was not as a build left it, and is now %s; make such changes in the build's inputs or "
                            "settings, as this file is written anew each time",
                            work->path.data, tp_path_name(work->aside.data));
}

tp_status tp_store_put_file(tp_store *store, const char *name, tp_file_filler *fill, void *user, tp_file_work *work,
                            tp_error *err) {
    size_t index;
    TP_TRY(tp_path_join("/", name, &work->id, err));
    TP_TRY(tp_path_join(store->dir.data, name, &work->path, err));
    TP_TRY(tp_ledger_add(&store->ledger, work->id.data, &index, err));
    tp_record *record = &store->ledger.records[index];
    tp_stored_file *stored = tp_record_file(&store->ledger, record, TP_SOLE_FILE);
    /* Without a ledger, every array in a subfolder would count as edited once the corpus had changed. */
    bool was_recorded = record->mask != 0, may_be_edit = was_recorded || !strchr(work->id.data + 1, '/');
    tp_buf_clear(&work->aside);
    if (may_be_edit)
        TP_TRY(tp_store_set_aside_if_edited(store, work->path.data, record->mask ? stored : NULL, &work->aside, err));
    TP_TRY(write_recorded(store, record, fill, user, work, err));
    return work->aside.size > 0 ? settle_aside(store, stored->hash, was_recorded, work, err) : TP_OK;
}

tp_status tp_store_withdraw_file(tp_store *store, const char *name, tp_file_work *work, tp_error *err) {
    TP_TRY(tp_path_join("/", name, &work->id, err));
    TP_TRY(tp_path_join(store->dir.data, name, &work->path, err));
    const tp_record *record = tp_ledger_find(&store->ledger, work->id.data);
    tp_stored_file *stored = record && record->mask ? tp_record_file(&store->ledger, record, TP_SOLE_FILE) : NULL;
    TP_TRY(tp_store_set_aside_if_edited(store, work->path.data, stored, &work->aside, err));
    if (work->aside.size == 0) return TP_OK;
    return tp_findings_note(store->findings, TP_WARNING, "output_edited", (tp_place){0}, err,
                            "%s is no part of this build, and is now %s; delete it if you have no use for it",
                            work->path.data, tp_path_name(work->aside.data));
}

tp_status tp_store_remove_other_files(tp_store *store, tp_file_work *work, tp_error *err) {
    const tp_ledger *ledger = &store->ledger;
    for (tp_record *record = ledger->records; record < ledger->records + ledger->ids.count; record++)
        if (tp_record_id(ledger, record)[0] == '/' && !record->is_listed)
            TP_TRY(tp_store_remove(store, record, TP_BIT(TP_SOLE_FILE), &work->path, err));
    return TP_OK;
}

void tp_file_work_free(tp_file_work *work) {
    tp_buf *buffers[] = {&work->id, &work->path, &work->aside, &work->scratch};
    for (size_t i = 0; i < TP_COUNT(buffers); i++) tp_buf_free(buffers[i]);
}

static tp_status find_if_unedited(tp_store *store, const tp_record *record, const char *path, bool *is_unedited,
                                  tp_error *err) {
    tp_file_facts file;
    tp_stored_file *stored = tp_record_file(&store->ledger, record, TP_SOLE_FILE);
    TP_TRY(tp_file_look(path, true, &file, err));
    *is_unedited = stored->key == 0;
    return *is_unedited ? TP_OK : tp_store_is_intact(store, path, &file, stored, is_unedited, err);
}

tp_status tp_store_amend_file(tp_store *store, const char *name, const tp_buf *contents, tp_file_work *work,
                              tp_error *err) {
    TP_TRY(tp_path_join("/", name, &work->id, err));
    TP_TRY(tp_path_join(store->dir.data, name, &work->path, err));
    const tp_record *record = tp_ledger_find(&store->ledger, work->id.data);
    bool is_unedited = false;
    if (record && record->mask) TP_TRY(find_if_unedited(store, record, work->path.data, &is_unedited, err));
    if (!is_unedited) return tp_store_save_state(store, name, contents, err);
    tp_stored_file *stored = tp_record_file(&store->ledger, record, TP_SOLE_FILE);
    *stored = (tp_stored_file){0};
    TP_TRY(tp_ledger_append(&store->ledger, record, &work->scratch, err));
    TP_TRY(tp_store_save_state(store, name, contents, err));
    *stored = (tp_stored_file){TP_KEY_NONE, .hash = tp_hash_contents(&(tp_bytes){contents->data, contents->size}, 1)};
    TP_TRY(tp_seal_written(store, work->path.data, stored, err));
    return tp_ledger_append(&store->ledger, record, &work->scratch, err);
}
