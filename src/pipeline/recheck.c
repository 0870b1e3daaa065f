#include "pipeline/recheck.h"

#include "core/hash.h"

/* A file that cannot be read counts as damaged; if the disk is at fault, writing it again will say so. */
static bool is_intact(const char *path, const tp_ledger_file *recorded) {
    tp_stamp stamp;
    tp_error ignored;
    uint64_t hash;
    return tp_file_stamp(path, &stamp) && tp_hash_file(path, &hash, &ignored) == TP_OK && hash == recorded->hash;
}

static tp_status recheck_item(void *shared, void *worker, size_t index, tp_error *err) {
    const tp_build *build = shared;
    const tp_item *item = &build->items[index];
    tp_buf *path = worker;
    if (item->outcome != TP_PENDING) return TP_OK;
    tp_record *record = tp_item_record(build, item);
    for (tp_file_kind file = 0; file < TP_N_FILES; file++) {
        if (!(record->mask & TP_BIT(file))) continue;
        TP_TRY(tp_output_path(build, file, tp_item_id(build, item), path, err));
        if (is_intact(path->data, tp_item_file(build, item, file))) continue;
        bool is_source = record->facts.linked_file == 1 + (int)file; /* from which all the others were made */
        for (tp_file_kind other = 0; other < TP_N_FILES; other++)
            if (other == file || is_source) tp_ledger_file_outdate(tp_item_file(build, item, other));
    }
    return TP_OK;
}

static void free_path(void *worker) {
    tp_buf_free(worker);
}

tp_status tp_recheck(tp_build *build, tp_error *err) {
    if (!build->request->recheck) return TP_OK;
    tp_task task = {"Rechecking", build->n_items, build, sizeof(tp_buf), NULL, recheck_item, NULL, free_path};
    return tp_pool_run(&build->request->pool, &task, err);
}
