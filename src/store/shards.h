/* The names of shards' files. Each has a ledger, a lock and a record of its own, as .ttsprep/shards/I-of-N.*, and
 * changes no file of another's. Any whole build takes their ledgers into its own, and so finds their work done. */
#ifndef TP_STORE_SHARDS_H
#define TP_STORE_SHARDS_H

#include "base/buffer.h"
#include "base/strings.h"

/* A count of 0 stands for a whole build. */
typedef struct {
    int index, count;
} tp_shard;

/* Replaces `path` with that of the shard's file with the given extension. */
tp_status tp_shard_path(const char *dir, tp_shard shard, const char *extension, tp_buf *path, tp_error *err);

/* Adds the paths of all shards' files with the given extension, in a fixed order. */
tp_status tp_shard_files(const char *dir, const char *extension, tp_strings *paths, tp_error *err);

#endif
