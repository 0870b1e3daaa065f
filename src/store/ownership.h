/* Which files at our names are still ours: a person may have edited or replaced one. */
#ifndef TP_STORE_OWNERSHIP_H
#define TP_STORE_OWNERSHIP_H

#include "store/store.h"

/* Renames the file at `path` if it holds a person's work rather than what `stored` says, and leaves its new path in
 * `aside`, which is otherwise empty. With `stored` NULL nothing says that it is ours. */
tp_status tp_store_set_aside_if_edited(tp_store *store, const char *path, tp_stored_file *stored, tp_buf *aside,
                                       tp_error *err);

/* Removes those of a record's files that `kinds` names; one that has been replaced is only forgotten. Threads may do
 * so at once, each for its own records. */
tp_status tp_store_remove(tp_store *store, tp_record *record, tp_kind_set kinds, tp_buf *path_scratch, tp_error *err);

#endif
