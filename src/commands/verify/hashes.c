#include "commands/verify/hashes.h"

#include "base/hash.h"

#include <stdlib.h>

/* People edit lists and arguments on purpose, and what those say is checked in any case, so this only warns. */
tp_status tp_hashes_check_index(tp_verify *verify, tp_error *err) {
    const tp_ledger *ledger = &verify->ledger;
    for (size_t i = 0; i < ledger->ids.count; i++) {
        const char *id = tp_names_at(&ledger->ids, i);
        if (id[0] != '/' || !ledger->records[i].mask) continue;
        uint64_t hash = 0;
        if (!tp_verify_holds(verify, id + 1)) {
            TP_TRY(tp_verify_find(verify, TP_ERROR, "file_missing", (tp_place){0}, NULL, NULL, err, "%s is missing",
                                  tp_verify_path(verify, id + 1)));
            continue;
        }
        TP_TRY(tp_hash_file(tp_verify_path(verify, id + 1), &hash, err));
        if (hash != tp_record_file(ledger, &ledger->records[i], 0)->hash)
            TP_TRY(
                tp_verify_find(verify, TP_WARNING, "file_modified", (tp_place){0}, NULL,
                               "make the change in the build's inputs too, as the next build will set this file aside",
                               err, "%s is not what the build wrote", tp_verify_path(verify, id + 1)));
    }
    return TP_OK;
}

typedef struct {
    tp_verify *verify;
    tp_kind_set *hashed; /* by record */
    tp_ints records;     /* that have other files */
} leftovers;

/* A missing file that the trainer reads has been reported with its sample. */
static tp_status check_record(void *shared, void *path_buffer, size_t item, tp_error *err) {
    const leftovers *r = shared;
    tp_verify *verify = r->verify;
    tp_buf *path = path_buffer;
    size_t index = (size_t)r->records.data[item];
    const tp_record *record = &verify->ledger.records[index];
    tp_place place = {.order = SIZE_MAX - verify->ledger.ids.count + index};
    for (tp_kind kind = 0; kind < TP_N_KINDS; kind++) {
        if (!(record->mask & ~r->hashed[index] & TP_BIT(kind))) continue;
        const tp_stored_file *recorded = tp_record_file(&verify->ledger, record, kind);
        TP_TRY(tp_scheme_path(&verify->trainer->scheme, verify->dir, kind, tp_record_id(&verify->ledger, record), path,
                              err));
        if (recorded->key == 0 || !tp_file_stamp(path->data, &(tp_stamp){0})) continue;
        uint64_t hash = recorded->hash;
        TP_TRY(tp_verify_catch(verify, place, tp_hash_file(path->data, &hash, err), err));
        if (hash != recorded->hash)
            TP_TRY(tp_verify_find(verify, TP_ERROR, "file_modified", place, NULL, TP_FIX_MODIFIED, err,
                                  "%s is not what the build wrote", path->data));
    }
    return TP_OK;
}

static void stop_worker(void *path_buffer) {
    tp_buf_free(path_buffer);
}

static tp_status check_rest(leftovers *r, tp_error *err) {
    const tp_verify *verify = r->verify;
    const tp_ledger *ledger = &verify->ledger;
    for (const tp_sample *sample = verify->samples; sample < verify->samples + verify->n_samples; sample++) {
        const tp_record *record = tp_ledger_find(ledger, tp_sample_name(verify, sample));
        if (record) r->hashed[record - ledger->records] |= sample->hashed;
    }
    for (size_t i = 0; i < ledger->ids.count; i++)
        if (tp_names_at(&ledger->ids, i)[0] != '/' && (ledger->records[i].mask & ~r->hashed[i]))
            TP_TRY(tp_ints_push(&r->records, (int64_t)i, err));
    tp_task task = {"Hashing", r->records.count, r, sizeof(tp_buf), NULL, check_record, NULL, stop_worker};
    return r->records.count > 0 ? tp_pool_run(&verify->request->pool, &task, err) : TP_OK;
}

tp_status tp_hashes_check_rest(tp_verify *verify, tp_error *err) {
    leftovers r = {verify, calloc(verify->ledger.ids.count + 1, sizeof *r.hashed)};
    tp_status status = r.hashed ? check_rest(&r, err) : tp_fail_memory(err);
    free(r.hashed);
    tp_ints_free(&r.records);
    return status;
}
