/* One writer at a time in an output folder, whether it builds, aligns or relocates. */
#ifndef TP_STORE_LOCK_H
#define TP_STORE_LOCK_H

#include "store/shards.h"

/* Starts as {0}. */
typedef struct {
    int fds[2];
    int n_open;
} tp_lock;

/* Creates the hidden folder in `dir`. Fails with TP_ERR_SYSTEM "folder_busy", which calls the folder `name`. Shards
 * share the lock, which keeps a whole build out, and each has one of its own. Release it after a failure too. */
tp_status tp_lock_take(tp_lock *lock, const char *dir, const char *name, tp_shard shard, tp_error *err);
void tp_lock_release(tp_lock *lock);

#endif
