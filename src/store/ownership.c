#include "store/ownership.h"

#include "store/seal.h"

#include <stdio.h>

/* A power cut leaves files that are empty, or all zeros. */
static tp_status find_if_blank(const char *path, bool *is_blank, tp_error *err) {
    FILE *file = fopen(path, "rbe");
    if (!file) return tp_fail_errno(err, "read", path);
    int byte;
    while ((byte = getc_unlocked(file)) == 0) continue;
    *is_blank = byte == EOF;
    tp_status status = ferror(file) ? tp_fail_errno(err, "read", path) : TP_OK;
    fclose(file);
    return status;
}

/* A key of 0 marks a file whose writing was cut short. */
static tp_status find_if_dispensable(tp_store *store, const char *path, const tp_file_facts *file,
                                     tp_stored_file *stored, bool *is_dispensable, tp_error *err) {
    *is_dispensable = stored && stored->key == 0;
    if (stored && !*is_dispensable) TP_TRY(tp_store_is_intact(store, path, file, stored, is_dispensable, err));
    return *is_dispensable ? TP_OK : find_if_blank(path, is_dispensable, err);
}

tp_status tp_store_set_aside_if_edited(tp_store *store, const char *path, tp_stored_file *stored, tp_buf *aside,
                                       tp_error *err) {
    tp_file_facts file;
    bool is_dispensable = true;
    tp_buf_clear(aside);
    TP_TRY(tp_file_look(path, false, &file, err));
    if (file.is_file) TP_TRY(find_if_dispensable(store, path, &file, stored, &is_dispensable, err));
    return is_dispensable ? TP_OK : tp_file_set_aside(path, aside, err);
}

/* Removing a link harms nothing, but a file in a link's place may be the recording itself. */
static tp_status find_if_ours(tp_store *store, const char *path, const tp_record *record, tp_kind kind, bool *is_ours,
                              tp_error *err) {
    tp_stored_file *stored = tp_record_file(&store->ledger, record, kind);
    tp_file_facts file;
    TP_TRY(tp_file_look(path, false, &file, err));
    *is_ours = file.is_link;
    if (!file.is_file || (stored->key != 0 && tp_is_link(&record->facts, kind))) return TP_OK;
    return find_if_dispensable(store, path, &file, stored, is_ours, err);
}

tp_status tp_store_remove(tp_store *store, tp_record *record, tp_kind_set kinds, tp_buf *path_scratch, tp_error *err) {
    for (tp_kind kind = 0; kind < TP_N_KINDS; kind++) {
        if (!(kinds & record->mask & TP_BIT(kind))) continue;
        bool is_ours;
        TP_TRY(tp_store_path(store, kind, tp_record_id(&store->ledger, record), path_scratch, err));
        TP_TRY(find_if_ours(store, path_scratch->data, record, kind, &is_ours, err));
        if (is_ours) TP_TRY(tp_file_remove(path_scratch->data, err));
        record->mask &= ~TP_BIT(kind);
        pthread_mutex_lock(&store->mutex);
        store->n_removed += is_ours;
        pthread_mutex_unlock(&store->mutex);
    }
    return TP_OK;
}
