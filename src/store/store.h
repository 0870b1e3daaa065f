/* An output folder: its lock, its ledger, and the rules of which files are ours. Files go by their content, so a
 * moved or copied folder or corpus is as good as the first. Only files that the ledger lists are ever removed.
 *
 *   store/sources.h   the hash of a recording          store/outputs.h   is it current, put, get
 *   store/files.h     files of the whole folder        store/sweep.h     clearing away what is not wanted
 *   store/foreign.h   files that no build wrote */
#ifndef TP_STORE_STORE_H
#define TP_STORE_STORE_H

#include "base/findings.h"
#include "base/pool.h"
#include "base/strings.h"
#include "store/ledger.h"
#include "store/lock.h"
#include "store/scheme.h"

enum { TP_MAX_DEFERRED_STATES = 4 };

/* Starts as TP_STORE_EMPTY, and the caller fills in the first group. */
typedef struct {
    const char *given_dir; /* as the user wrote it, for messages */
    const tp_scheme *scheme;
    tp_shard shard;
    bool refits;   /* nothing that earlier builds decided holds */
    bool rechecks; /* no file is trusted without its hash */
    const tp_pool *pool;
    tp_findings *findings;

    tp_buf dir; /* absolute */
    tp_lock lock;
    tp_ledger ledger;
    tp_strings shard_ledgers;    /* those that have been read into it */
    uint64_t device, mount_hash; /* of the folder; see store/seal.h */
    tp_ints unlisted;            /* records that no entry has, by the keys of their sources */

    pthread_mutex_t mutex; /* for this group */
    bool is_changing;      /* see tp_store_will_change */
    bool has_tried_flush, is_flushed;
    size_t n_removed;
    struct {
        const char *name;
        tp_buf contents;
    } deferred[TP_MAX_DEFERRED_STATES];
    size_t n_deferred;

    pthread_mutex_t sources_mutex; /* for the recordings of which entries take parts */
    tp_names source_seals;
    tp_ints source_hashes;
} tp_store;

#define TP_STORE_EMPTY ((tp_store){.mutex = PTHREAD_MUTEX_INITIALIZER, .sources_mutex = PTHREAD_MUTEX_INITIALIZER})

/* The folder's path goes into JSON manifests and onto lines of arguments. Fails with TP_ERR_USAGE "bad_output_path". */
tp_status tp_check_folder_path(const char *dir, const char *option, tp_error *err);

/* Creates the folder, and fills `dir`. */
tp_status tp_store_create(tp_store *store, tp_error *err);

/* Takes the lock and reads the ledger of that name, with room for `n_records`. */
tp_status tp_store_open(tp_store *store, const char *ledger_name, size_t n_records, tp_error *err);

/* The same for a build, which takes in the ledgers of shards too. `layout` is the name of the build's layout, or "" for
 * the default one; a folder that was built with another is TP_ERR_USAGE "other_layout". */
tp_status tp_store_open_build(tp_store *store, const char *layout, size_t n_records, tp_error *err);

/* Makes the folders for these kinds, and readies the ledger for the workers. Changes no output. */
tp_status tp_store_begin(tp_store *store, tp_kind_set kinds, tp_error *err);

/* Comes before any change to an output, from any thread. The first call marks the folder as unfinished by removing
 * build.json, and saves the deferred states. */
tp_status tp_store_will_change(tp_store *store, tp_error *err);

/* Rewrites the ledger: a shard's with its own entries alone, and a whole build's in place of all shards' too. */
tp_status tp_store_commit(tp_store *store, tp_error *err);

void tp_store_close(tp_store *store);

/* ---- States: small files such as the id tables, by which later builds repeat this one's decisions. `name` is relative
 * to the folder. */

/* Replaces `path` with the state's. With `refits` there is none. */
tp_status tp_store_find_state(const tp_store *store, const char *name, tp_buf *path, bool *exists, tp_error *err);

/* It is on the disk when this returns. Empty `contents` leave an earlier state for the next build that needs one,
 * unless the store refits. */
tp_status tp_store_save_state(const tp_store *store, const char *name, const tp_buf *contents, tp_error *err);

/* Has tp_store_will_change save it, in a whole build. Takes `contents` over. */
tp_status tp_store_defer_state(tp_store *store, const char *name, tp_buf *contents, tp_error *err);

static inline tp_status tp_store_path(const tp_store *store, tp_kind kind, const char *id, tp_buf *path,
                                      tp_error *err) {
    return tp_scheme_path(store->scheme, store->dir.data, kind, id, path, err);
}

#endif
