#include "store/seal.h"

#include "base/hash.h"

#include <fcntl.h>
#include <unistd.h>

/* The two lowest bits say which sort a seal is. */
enum { LASTING = 1, UNTIL_UNMOUNTED = 2, SORT_BITS = 3 };

uint64_t tp_seal_of(const tp_file_facts *file) {
    return (tp_hash_int(file->inode, file->changed_ns) & ~(uint64_t)SORT_BITS) | LASTING;
}

/* Turns either sort into the other. A seal from another mount becomes one that fits no file. */
static uint64_t other_sort(const tp_store *store, uint64_t seal) {
    return seal ^ (store->mount_hash | SORT_BITS);
}

tp_status tp_seal_written(const tp_store *store, const char *path, tp_stored_file *stored, tp_error *err) {
    tp_file_facts file;
    TP_TRY(tp_file_look(path, true, &file, err));
    stored->stamp = file.stamp;
    stored->seal = other_sort(store, tp_seal_of(&file));
    return TP_OK;
}

bool tp_seal_holds(const tp_store *store, const tp_file_facts *file, const tp_stored_file *stored) {
    uint64_t seal = tp_seal_of(file);
    return tp_stamps_equal(file->stamp, stored->stamp) &&
           (stored->seal == seal || stored->seal == other_sort(store, seal));
}

static bool flush(const tp_store *store) {
    int fd = open(store->dir.data, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    bool is_flushed = fd >= 0 && syncfs(fd) == 0;
    if (fd >= 0) close(fd);
    return is_flushed;
}

/* A file that was copied a moment ago may be only in memory still. */
static bool flush_once(tp_store *store) {
    pthread_mutex_lock(&store->mutex);
    if (!store->has_tried_flush) store->is_flushed = flush(store);
    store->has_tried_flush = true;
    bool is_flushed = store->is_flushed;
    pthread_mutex_unlock(&store->mutex);
    return is_flushed;
}

tp_status tp_store_is_intact(tp_store *store, const char *path, const tp_file_facts *file, tp_stored_file *stored,
                             bool *is_intact, tp_error *err) {
    *is_intact = file->is_file && tp_seal_holds(store, file, stored);
    if (*is_intact || !file->is_file || file->stamp.size_bytes != stored->stamp.size_bytes) return TP_OK;
    uint64_t hash;
    TP_TRY(tp_hash_file(path, &hash, err));
    if (!(*is_intact = hash == stored->hash)) return TP_OK;
    stored->stamp = file->stamp;
    bool is_on_disk = file->device == store->device && flush_once(store);
    stored->seal = is_on_disk ? tp_seal_of(file) : other_sort(store, tp_seal_of(file));
    return TP_OK;
}

void tp_store_make_seals_last(tp_store *store) {
    const tp_ledger *ledger = &store->ledger;
    tp_kind_set flushed = 0;
    tp_buf path = {0};
    tp_error ignored;
    if (!flush(store)) return;
    for (tp_kind kind = 0; kind < TP_N_KINDS; kind++) { /* a folder that is a link may be on another disk */
        tp_file_facts folder;
        if (tp_store_path(store, kind, NULL, &path, &ignored) == TP_OK &&
            tp_file_look(path.data, true, &folder, &ignored) == TP_OK && folder.device == store->device)
            flushed |= TP_BIT(kind);
    }
    tp_buf_free(&path);
    for (const tp_record *record = ledger->records; record < ledger->records + ledger->ids.count; record++)
        for (tp_kind kind = 0; kind < TP_N_KINDS; kind++) {
            tp_stored_file *stored = tp_record_file(ledger, record, kind);
            if ((record->mask & flushed & TP_BIT(kind)) && (stored->seal & SORT_BITS) == UNTIL_UNMOUNTED)
                stored->seal = other_sort(store, stored->seal);
        }
}
