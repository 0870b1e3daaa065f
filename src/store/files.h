/* Files that describe the whole folder. Each build writes them anew, and the ledger keeps their hashes. */
#ifndef TP_STORE_FILES_H
#define TP_STORE_FILES_H

#include "store/store.h"

/* Starts as {0}. */
typedef struct {
    tp_writer writer; /* of the file being filled */
    tp_buf id, path, aside, scratch;
} tp_file_work;

/* Appends the file to writer->pending, draining it as it goes. */
typedef tp_status tp_file_filler(void *user, tp_writer *writer, tp_error *err);

/* `name` is relative to the output folder. A file that comes out as it was keeps its time, and one that a person has
 * edited is set aside, with a warning. It may move the ledger's records. */
tp_status tp_store_put_file(tp_store *store, const char *name, tp_file_filler *fill, void *user, tp_file_work *work,
                            tp_error *err);

/* For a file that this build has no use for, but that the trainer would read if it were there. One that was edited, or
 * that the ledger does not know, is set aside, with a warning. */
tp_status tp_store_withdraw_file(tp_store *store, const char *name, tp_file_work *work, tp_error *err);

/* Removes those of an earlier build that this one did not put. One that was edited has become the user's, and stays. */
tp_status tp_store_remove_other_files(tp_store *store, tp_file_work *work, tp_error *err);

void tp_file_work_free(tp_file_work *work);

/* Gives such a file other contents, which are on the disk when it returns. One that a person had edited still counts as
 * edited. The store need not have a ledger. */
tp_status tp_store_amend_file(tp_store *store, const char *name, const tp_buf *contents, tp_file_work *work,
                              tp_error *err);

#endif
