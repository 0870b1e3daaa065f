#include "store/sources.h"

#include "base/hash.h"
#include "store/seal.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#define NS_PER_S INT64_C(1000000000)

/* FAT's times go in steps of two seconds. */
enum { COARSEST_TICK_S = 2 };

static tp_status hash_file(const char *path, tp_stored_file *source, tp_error *err) {
    tp_status status = tp_hash_file(path, &source->hash, err);
    if (status == TP_OK || !tp_errno_blames_input(errno)) return status;
    return tp_fail(err, TP_ERR_DATA, "audio_undecodable", "%s: cannot read: %s; check the path and its permissions",
                   path, strerror(errno));
}

static tp_status recall_or_hash(tp_store *store, const char *path, tp_stored_file *source, tp_error *err) {
    char name[64];
    snprintf(name, sizeof name, "%" PRIx64 " %" PRIx64 " %" PRIx64, source->seal, (uint64_t)source->stamp.size_bytes,
             tp_hash_text(0, path));
    size_t index = tp_names_find(&store->source_seals, name);
    if (index != TP_NO_INDEX) {
        source->hash = (uint64_t)store->source_hashes.data[index];
        return TP_OK;
    }
    TP_TRY(hash_file(path, source, err));
    TP_TRY(tp_ints_resize(&store->source_hashes, store->source_seals.count + 1, err));
    store->source_hashes.data[store->source_seals.count] = (int64_t)source->hash;
    return tp_names_add(&store->source_seals, name, NULL, err);
}

/* Thousands of entries may be parts of one recording, and the threads come to it together. */
static tp_status hash_shared_file(tp_store *store, const char *path, tp_stored_file *source, tp_error *err) {
    pthread_mutex_lock(&store->sources_mutex);
    tp_status status = recall_or_hash(store, path, source, err);
    pthread_mutex_unlock(&store->sources_mutex);
    return status;
}

/* Where times are in whole seconds, a file that was just written can be written again without a trace. */
static bool may_change_unseen(const tp_file_facts *file) {
    return file->changed_ns % NS_PER_S == 0 && time(NULL) - file->changed_ns / NS_PER_S <= COARSEST_TICK_S;
}

tp_status tp_store_identify_source(tp_store *store, tp_record *record, const char *path, tp_part part, bool *was_read,
                                   tp_error *err) {
    tp_file_facts file; /* taken before reading, so that a file which changes meanwhile is read again next time */
    TP_TRY(tp_file_look(path, true, &file, err));
    *was_read = !tp_seal_holds(store, &file, &record->source);
    if (*was_read) {
        tp_stored_file source = {.stamp = file.stamp, .seal = tp_seal_of(&file)};
        bool is_unsettled = may_change_unseen(&file);
        TP_TRY(part.is_cut ? hash_shared_file(store, path, &source, err) : hash_file(path, &source, err));
        if (is_unsettled) source.seal = 0;
        record->source = source;
    }
    record->source.key = tp_part_key(part, record->source.hash);
    return TP_OK;
}
