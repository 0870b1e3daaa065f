#include "store/sweep.h"

#include "base/path.h"
#include "store/ownership.h"

#include <unistd.h>

typedef struct {
    tp_store *store;
    const tp_kind_set *staying;
    tp_names folded_ids; /* of the kept utterances; filled when it is first needed */
    tp_ints folded_records;
    tp_buf path, other;
} sweeper;

static tp_status fold_id(sweeper *s, size_t record, tp_error *err) {
    TP_TRY(tp_path_join("", tp_names_at(&s->store->ledger.ids, record), &s->path, err));
    tp_path_fold(&s->path);
    return tp_buf_status(&s->path, err);
}

static tp_status fold_kept_ids(sweeper *s, tp_error *err) {
    for (size_t record = 0; record < s->store->ledger.ids.count; record++) {
        if (s->staying[record] != TP_ALL_STAY) continue;
        TP_TRY(fold_id(s, record, err));
        TP_TRY(tp_names_add(&s->folded_ids, s->path.data, NULL, err));
        if (s->folded_records.count < s->folded_ids.count)
            TP_TRY(tp_ints_push(&s->folded_records, (int64_t)record, err));
    }
    return TP_OK;
}

/* Where the file system ignores case, the files of a recording that was renamed from Take1 to take1 are the new ones.
 */
static tp_status forget_if_renamed(sweeper *s, size_t record, tp_error *err) {
    tp_ledger *ledger = &s->store->ledger;
    if (s->folded_ids.count == 0) TP_TRY(fold_kept_ids(s, err));
    TP_TRY(fold_id(s, record, err));
    size_t twin = tp_names_find(&s->folded_ids, s->path.data);
    for (tp_kind kind = 0; kind < TP_N_KINDS && twin != TP_NO_INDEX; kind++) {
        tp_file_facts old, new;
        TP_TRY(tp_store_path(s->store, kind, tp_names_at(&ledger->ids, record), &s->path, err));
        TP_TRY(tp_store_path(s->store, kind, tp_names_at(&ledger->ids, (size_t)s->folded_records.data[twin]), &s->other,
                             err));
        TP_TRY(tp_file_look(s->path.data, false, &old, err));
        TP_TRY(tp_file_look(s->other.data, false, &new, err));
        if (old.inode == new.inode && old.device == new.device) ledger->records[record].mask &= ~TP_BIT(kind);
    }
    return TP_OK;
}

static tp_status sweep(sweeper *s, tp_kind_set kinds, tp_error *err) {
    tp_ledger *ledger = &s->store->ledger;
    for (size_t i = 0; i < ledger->ids.count; i++) {
        if (!(ledger->records[i].mask & ~s->staying[i]) || tp_names_at(&ledger->ids, i)[0] == '/') continue;
        TP_TRY(forget_if_renamed(s, i, err));
        TP_TRY(tp_store_remove(s->store, &ledger->records[i], ~s->staying[i], &s->path, err));
    }
    for (tp_kind kind = 0; kind < TP_N_TENSORS; kind++) {
        TP_TRY(tp_store_path(s->store, kind, NULL, &s->path, err));
        if (!(kinds & TP_BIT(kind))) rmdir(s->path.data); /* fails, as it should, if anything is left in it */
    }
    return TP_OK;
}

tp_status tp_store_sweep(tp_store *store, const tp_kind_set *staying, tp_kind_set kinds, tp_error *err) {
    sweeper s = {store, staying};
    tp_status status = sweep(&s, kinds, err);
    tp_names_free(&s.folded_ids);
    tp_ints_free(&s.folded_records);
    tp_buf_free(&s.path);
    tp_buf_free(&s.other);
    return status;
}
