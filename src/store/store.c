#include "store/store.h"

#include "base/hash.h"
#include "base/path.h"
#include "base/utf8.h"

#include <assert.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { ROOM_FOR_FOLDER_FILES = 64, MAX_BOOT_ID_BYTES = 64 };

/* Asks Linux 6.8 and later for a mount's id that is never given again; earlier ones pass over it. */
#define UNIQUE_MOUNT_ID 0x4000U

tp_status tp_check_folder_path(const char *dir, const char *option, tp_error *err) {
    bool is_plain = tp_utf8_valid_bytes(dir, strlen(dir)) == strlen(dir);
    for (const char *at = dir; *at; at++) is_plain &= (unsigned char)*at >= ' ';
    if (is_plain) return TP_OK;
    return tp_fail(err, TP_ERR_USAGE, "bad_output_path",
                   "%s: the output path has a control character or is not UTF-8; give %s another folder", dir, option);
}

tp_status tp_store_create(tp_store *store, tp_error *err) {
    TP_TRY(tp_make_folders(store->given_dir, err));
    return tp_path_real(store->given_dir, &store->dir, err);
}

/* Where the system does not say which boot this is, no two runs count as sharing one. */
static uint64_t hash_mount(const char *dir, tp_buf *scratch) {
    struct statx info = {0};
    tp_error ignored;
    if (tp_file_read("/proc/sys/kernel/random/boot_id", MAX_BOOT_ID_BYTES, scratch, &ignored) != TP_OK)
        return tp_hash_double(0, tp_clock_s());
    (void)statx(AT_FDCWD, dir, 0, STATX_MNT_ID | UNIQUE_MOUNT_ID, &info);
    return tp_hash_text(info.stx_mnt_id, tp_buf_text(scratch));
}

/* A shard's ledger is later than the folder's, and wins. */
static tp_status read_shard_ledgers(tp_store *store, tp_buf *path, tp_error *err) {
    if (store->shard.count > 0) {
        TP_TRY(tp_shard_path(store->dir.data, store->shard, ".ledger", path, err));
        return tp_ledger_read(path->data, &store->ledger, err);
    }
    TP_TRY(tp_shard_files(store->dir.data, ".ledger", &store->shard_ledgers, err));
    for (size_t i = 0; i < store->shard_ledgers.count; i++)
        TP_TRY(tp_ledger_read(store->shard_ledgers.items[i], &store->ledger, err));
    return tp_path_join(store->dir.data, TP_STATE_LEDGER, &store->ledger.path, err);
}

static void break_seals(tp_ledger *ledger) {
    for (tp_record *record = ledger->records; record < ledger->records + ledger->ids.count; record++) {
        record->source.seal = 0;
        for (tp_kind kind = 0; kind < TP_N_KINDS; kind++)
            if (record->mask & TP_BIT(kind)) tp_record_file(ledger, record, kind)->seal = 0;
    }
}

static tp_status open_ledger(tp_store *store, const char *name, size_t n_records, tp_buf *path, tp_error *err) {
    TP_TRY(tp_lock_take(&store->lock, store->dir.data, store->given_dir, store->shard, err));
    tp_file_facts folder;
    TP_TRY(tp_file_look(store->dir.data, true, &folder, err));
    store->device = folder.device;
    store->mount_hash = hash_mount(store->dir.data, path);
    if (store->shard.count == 0) TP_TRY(tp_ledger_reserve(&store->ledger, n_records + ROOM_FOR_FOLDER_FILES, err));
    TP_TRY(tp_path_join(store->dir.data, name, path, err));
    return tp_ledger_read(path->data, &store->ledger, err);
}

tp_status tp_store_open(tp_store *store, const char *ledger_name, size_t n_records, tp_error *err) {
    tp_buf path = {0};
    tp_status status = open_ledger(store, ledger_name, n_records, &path, err);
    tp_buf_free(&path);
    return status;
}

static tp_status write_durably(const char *path, const void *bytes, size_t size, tp_error *err) {
    tp_buf earlier = {0};
    tp_stamp stamp;
    bool is_same = tp_file_try_read(path, size, &earlier, &stamp) && earlier.size == size &&
                   memcmp(tp_buf_text(&earlier), bytes, size) == 0;
    tp_buf_free(&earlier);
    if (is_same) return TP_OK;
    tp_writer writer = {0};
    tp_status status = tp_writer_open(&writer, path, err);
    writer.is_durable = writer.keep_unchanged = true;
    tp_buf_append(&writer.pending, bytes, size);
    return tp_writer_close(&writer, status, err);
}

/* The ledger does not say which layout its files are in, so another one's could not be cleared away. */
static tp_status check_layout(const tp_store *store, const char *layout, tp_buf *path, tp_error *err) {
    tp_buf mark = {0};
    bool is_marked;
    TP_TRY(tp_path_join(store->dir.data, TP_STATE_LAYOUT, path, err));
    TP_TRY(tp_file_exists(path->data, &is_marked, err));
    tp_status status = is_marked ? tp_file_read(path->data, SIZE_MAX, &mark, err) : TP_OK;
    bool is_same = strcmp(tp_buf_text(&mark), layout) == 0;
    tp_buf_free(&mark);
    if (status != TP_OK || is_same) return status;
    if (store->ledger.ids.count == 0)
        return *layout ? write_durably(path->data, layout, strlen(layout), err) : tp_file_remove(path->data, err);
    return tp_fail(err, TP_ERR_USAGE, "other_layout",
                   "%s: this folder was built with another layout than %s; give -o another folder, or delete this one",
                   store->given_dir, *layout ? layout : "the default");
}

tp_status tp_store_open_build(tp_store *store, const char *layout, size_t n_records, tp_error *err) {
    tp_buf path = {0};
    tp_status status = open_ledger(store, TP_STATE_LEDGER, n_records, &path, err);
    if (status == TP_OK) status = read_shard_ledgers(store, &path, err);
    if (status == TP_OK) status = check_layout(store, layout, &path, err);
    if (store->rechecks) break_seals(&store->ledger);
    tp_buf_free(&path);
    return status;
}

static int compare_sources(const void *a, const void *b, void *records) {
    int64_t i = *(const int64_t *)a, j = *(const int64_t *)b;
    uint64_t x = ((const tp_record *)records)[i].source.key, y = ((const tp_record *)records)[j].source.key;
    return x != y ? (x > y) - (x < y) : (i > j) - (i < j);
}

/* A shard cannot tell them from the other shards' records. */
static tp_status index_unlisted(tp_store *store, tp_error *err) {
    tp_record *records = store->ledger.records;
    for (size_t i = 0; i < store->ledger.ids.count && store->shard.count == 0; i++)
        if (!records[i].is_listed && records[i].mask && records[i].source.key)
            TP_TRY(tp_ints_push(&store->unlisted, (int64_t)i, err));
    if (store->unlisted.count > 0)
        qsort_r(store->unlisted.data, store->unlisted.count, sizeof *store->unlisted.data, compare_sources, records);
    return TP_OK;
}

static tp_status make_folders(const tp_store *store, tp_kind_set kinds, tp_buf *path, tp_error *err) {
    static const char *const folders[] = {"", TP_STATE_FOLDER, TP_STATE_SHARDS};
    bool is_whole = store->shard.count == 0; /* to a shard, another's file in the making looks abandoned */
    TP_TRY(tp_path_join(store->dir.data, TP_BUILD_JSON, path, err));
    bool was_finished = tp_file_stamp(path->data, &(tp_stamp){0});
    for (size_t i = 0; i < TP_COUNT(folders) && is_whole; i++) {
        TP_TRY(tp_path_join(store->dir.data, folders[i], path, err));
        TP_TRY(tp_remove_temporaries(path->data, err));
    }
    for (tp_kind kind = 0; kind <= TP_KIND_WAV; kind++) {
        TP_TRY(tp_store_path(store, kind, NULL, path, err));
        if (is_whole && !was_finished) TP_TRY(tp_remove_temporaries(path->data, err));
        if (kind == TP_KIND_WAV || (kinds & TP_BIT(kind))) TP_TRY(tp_make_folders(path->data, err));
    }
    return TP_OK;
}

tp_status tp_store_begin(tp_store *store, tp_kind_set kinds, tp_error *err) {
    tp_buf path = {0};
    tp_status status = make_folders(store, kinds, &path, err);
    tp_buf_free(&path);
    TP_TRY(status);
    TP_TRY(index_unlisted(store, err));
    return tp_store_commit(store, err);
}

static tp_status mark_unfinished(const tp_store *store, tp_buf *path, tp_error *err) {
    TP_TRY(tp_path_join(store->dir.data, TP_BUILD_JSON, path, err));
    TP_TRY(tp_file_remove(path->data, err));
    TP_TRY(tp_path_join(store->dir.data, TP_STATE_FAILED_BUILD, path, err));
    TP_TRY(tp_file_remove(path->data, err));
    for (size_t i = 0; i < store->n_deferred && store->shard.count == 0; i++)
        TP_TRY(tp_store_save_state(store, store->deferred[i].name, &store->deferred[i].contents, err));
    return TP_OK;
}

tp_status tp_store_will_change(tp_store *store, tp_error *err) {
    tp_buf path = {0};
    pthread_mutex_lock(&store->mutex);
    tp_status status = store->is_changing ? TP_OK : mark_unfinished(store, &path, err);
    store->is_changing = status == TP_OK;
    pthread_mutex_unlock(&store->mutex);
    tp_buf_free(&path);
    return status;
}

tp_status tp_store_commit(tp_store *store, tp_error *err) {
    tp_ledger *ledger = &store->ledger;
    /* A shard read the rest from the folder's ledger, and they would outvote what their own shards are writing. */
    for (size_t i = 0; i < ledger->ids.count && store->shard.count > 0; i++)
        if (!ledger->records[i].is_listed) ledger->records[i].mask = 0;
    TP_TRY(tp_ledger_save(ledger, err));
    for (size_t i = 0; i < store->shard_ledgers.count; i++) TP_TRY(tp_file_remove(store->shard_ledgers.items[i], err));
    tp_strings_free(&store->shard_ledgers);
    return TP_OK;
}

void tp_store_close(tp_store *store) {
    tp_buf_free(&store->dir);
    tp_ledger_free(&store->ledger);
    tp_strings_free(&store->shard_ledgers);
    tp_ints_free(&store->unlisted);
    for (size_t i = 0; i < store->n_deferred; i++) tp_buf_free(&store->deferred[i].contents);
    tp_names_free(&store->source_seals);
    tp_ints_free(&store->source_hashes);
    tp_lock_release(&store->lock);
}

tp_status tp_store_find_state(const tp_store *store, const char *name, tp_buf *path, bool *exists, tp_error *err) {
    *exists = false;
    TP_TRY(tp_path_join(store->dir.data, name, path, err));
    return store->refits ? TP_OK : tp_file_exists(path->data, exists, err);
}

tp_status tp_store_save_state(const tp_store *store, const char *name, const tp_buf *contents, tp_error *err) {
    tp_buf path = {0};
    TP_TRY(tp_buf_status(contents, err));
    tp_status status = tp_path_join(store->dir.data, name, &path, err);
    if (status == TP_OK && contents->size > 0) status = write_durably(path.data, contents->data, contents->size, err);
    if (status == TP_OK && contents->size == 0 && store->refits) status = tp_file_remove(path.data, err);
    tp_buf_free(&path);
    return status;
}

tp_status tp_store_defer_state(tp_store *store, const char *name, tp_buf *contents, tp_error *err) {
    assert(store->n_deferred < TP_MAX_DEFERRED_STATES);
    tp_buf *kept = &store->deferred[store->n_deferred].contents;
    store->deferred[store->n_deferred++].name = name;
    *kept = *contents;
    *contents = (tp_buf){0};
    return tp_buf_status(kept, err);
}
