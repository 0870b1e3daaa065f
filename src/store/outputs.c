#include "store/outputs.h"

#include "base/hash.h"
#include "base/path.h"
#include "store/ownership.h"
#include "store/seal.h"

#include <errno.h>
#include <stdio.h>

void tp_store_work_free(tp_store_work *work) {
    tp_buf_free(&work->path);
    tp_buf_free(&work->bytes);
    tp_scheme_encoder_free(&work->encoder);
    tp_tensor_file_free(&work->parsed);
}

static tp_status path_of(const tp_store *store, const tp_record *record, tp_kind kind, tp_buf *path, tp_error *err) {
    return tp_store_path(store, kind, tp_record_id(&store->ledger, record), path, err);
}

static tp_record *claim_unlisted(tp_store *store, uint64_t source_key) {
    const tp_ints *unlisted = &store->unlisted;
    tp_record *records = store->ledger.records, *found = NULL;
    size_t low = 0;
    for (size_t high = unlisted->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (records[unlisted->data[middle]].source.key < source_key)
            low = middle + 1;
        else
            high = middle;
    }
    pthread_mutex_lock(&store->mutex);
    for (; !found && low < unlisted->count && records[unlisted->data[low]].source.key == source_key; low++)
        if (!records[unlisted->data[low]].is_adopted) found = &records[unlisted->data[low]];
    if (found) found->is_adopted = true;
    pthread_mutex_unlock(&store->mutex);
    return found;
}

/* Whenever we are killed, the ledger has each file under both ids. */
static tp_status move_files(tp_store *store, tp_record *from, tp_record *to, tp_store_work *work, tp_error *err) {
    const tp_ledger *ledger = &store->ledger;
    to->mask = from->mask;
    to->facts = from->facts;
    for (tp_kind kind = 0; kind < TP_N_KINDS; kind++)
        if (from->mask & TP_BIT(kind)) *tp_record_file(ledger, to, kind) = *tp_record_file(ledger, from, kind);
    TP_TRY(tp_ledger_append(ledger, to, &work->bytes, err));
    for (tp_kind kind = 0; kind < TP_N_KINDS; kind++) {
        if (!(from->mask & TP_BIT(kind))) continue;
        TP_TRY(path_of(store, from, kind, &work->bytes, err));
        TP_TRY(path_of(store, to, kind, &work->path, err));
        if (rename(work->bytes.data, work->path.data) != 0 && errno != ENOENT)
            return tp_fail_errno(err, "rename", work->bytes.data);
    }
    from->mask = 0;
    return tp_ledger_append(ledger, from, &work->bytes, err);
}

tp_status tp_store_adopt(tp_store *store, tp_record *record, tp_store_work *work, tp_error *err) {
    tp_record *earlier = record->mask || store->unlisted.count == 0 ? NULL : claim_unlisted(store, record->source.key);
    if (!earlier) return TP_OK;
    TP_TRY(tp_store_will_change(store, err));
    return move_files(store, earlier, record, work, err);
}

/* A link is as good as the recording that it leads to, whose hash is known. */
static tp_status find_if_current(tp_store *store, const tp_record *record, tp_kind kind, tp_buf *path, bool *is_current,
                                 tp_error *err) {
    tp_stored_file *stored = tp_record_file(&store->ledger, record, kind);
    tp_file_facts file;
    TP_TRY(path_of(store, record, kind, path, err));
    if (tp_file_look(path->data, true, &file, err) != TP_OK) { /* such as a link in a circle, which writing mends */
        *is_current = false;
        return TP_OK;
    }
    *is_current = file.is_file && tp_is_link(&record->facts, kind) && tp_seal_holds(store, &file, &record->source);
    return *is_current ? TP_OK : tp_store_is_intact(store, path->data, &file, stored, is_current, err);
}

tp_status tp_store_find_stale(tp_store *store, const tp_record *record, tp_outputs *outputs, tp_store_work *work,
                              tp_error *err) {
    outputs->stale = outputs->wanted;
    for (tp_kind kind = 0; kind < TP_N_KINDS; kind++) {
        bool is_current = (outputs->wanted & record->mask & TP_BIT(kind)) &&
                          tp_record_file(&store->ledger, record, kind)->key == outputs->keys[kind];
        if (is_current) TP_TRY(find_if_current(store, record, kind, &work->path, &is_current, err));
        if (is_current) outputs->stale &= ~TP_BIT(kind);
    }
    return TP_OK;
}

static tp_status set_edits_aside(tp_store *store, const tp_record *record, tp_kind_set kinds, tp_place place,
                                 tp_store_work *work, tp_error *err) {
    for (tp_kind kind = 0; kind < TP_N_KINDS; kind++) {
        if (!(kinds & record->mask & TP_BIT(kind))) continue;
        TP_TRY(path_of(store, record, kind, &work->path, err));
        TP_TRY(tp_store_set_aside_if_edited(store, work->path.data, tp_record_file(&store->ledger, record, kind),
                                            &work->bytes, err));
        if (work->bytes.size == 0) continue;
        TP_TRY(tp_findings_note(
            store->findings, TP_WARNING, "output_edited", place, err,
            "%s was not as a build left it, and is now %s; %s", work->path.data, tp_path_name(work->bytes.data),
            kind >= TP_N_TENSORS
                ? "to train on edited audio, move it out of this folder and make it the entry's audio_filepath"
                : "to train on an edited feature, copy it back after the last build"));
    }
    return TP_OK;
}

static tp_status write_file(const tp_store *store, const tp_record *record, tp_kind kind, const tp_contents *contents,
                            tp_store_work *work, tp_error *err) {
    tp_stored_file *stored = tp_record_file(&store->ledger, record, kind);
    TP_TRY(path_of(store, record, kind, &work->path, err));
    if (tp_is_link(contents->facts, kind)) {
        stored->hash = record->source.hash;
        TP_TRY(tp_file_link(work->path.data, contents->link_target, err));
    } else {
        bool is_tensor = kind < TP_N_TENSORS;
        if (is_tensor) TP_TRY(tp_scheme_encode(store->scheme, kind, contents->tensors[kind], &work->encoder, err));
        const tp_bytes *pieces = is_tensor ? work->encoder.encoder.pieces : contents->wav;
        size_t n_pieces = is_tensor ? TP_COUNT(work->encoder.encoder.pieces) : TP_COUNT(contents->wav);
        stored->hash = tp_hash_contents(pieces, n_pieces);
        TP_TRY(tp_file_write(work->path.data, pieces, n_pieces, NULL, err));
    }
    return tp_seal_written(store, work->path.data, stored, err);
}

tp_status tp_store_put(tp_store *store, tp_record *record, const tp_outputs *outputs, const tp_contents *contents,
                       tp_store_work *work, tp_error *err) {
    const tp_ledger *ledger = &store->ledger;
    tp_kind_set unwanted = record->mask & ~outputs->wanted;
    if (!outputs->stale && !unwanted) {
        record->facts = *contents->facts;
        return TP_OK;
    }
    TP_TRY(tp_store_will_change(store, err));
    TP_TRY(set_edits_aside(store, record, outputs->stale, contents->place, work, err));
    /* The ledger hears of the files first, so that whenever we are killed it knows all that may be ours. */
    record->mask |= outputs->stale;
    for (tp_kind kind = 0; kind < TP_N_KINDS; kind++)
        if (outputs->stale & TP_BIT(kind)) *tp_record_file(ledger, record, kind) = (tp_stored_file){0};
    TP_TRY(tp_ledger_append(ledger, record, &work->bytes, err));
    TP_TRY(tp_store_remove(store, record, unwanted, &work->path, err));
    for (tp_kind kind = 0; kind < TP_N_KINDS; kind++) {
        if (!(outputs->stale & TP_BIT(kind))) continue;
        TP_TRY(write_file(store, record, kind, contents, work, err));
        tp_record_file(ledger, record, kind)->key = outputs->keys[kind];
    }
    record->facts = *contents->facts;
    return tp_ledger_append(ledger, record, &work->bytes, err);
}

tp_status tp_store_get(const tp_store *store, const tp_record *record, tp_kind kind, tp_store_work *work,
                       tp_tensor *tensor, tp_error *err) {
    tp_buf *bytes = &work->bytes;
    TP_TRY(path_of(store, record, kind, &work->path, err));
    TP_TRY(tp_file_read(work->path.data, SIZE_MAX, bytes, err));
    if (tp_hash_contents(&(tp_bytes){bytes->data, bytes->size}, 1) !=
        tp_record_file(&store->ledger, record, kind)->hash)
        return tp_fail(err, TP_ERR_DATA, "file_changed",
                       "%s: this is not what was written; delete it and run the build again", work->path.data);
    TP_TRY(tp_scheme_parse(store->scheme, &work->parsed, work->path.data, bytes, err));
    *tensor = work->parsed.tensors[0];
    return TP_OK;
}
