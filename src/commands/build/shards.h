/* One build shared among processes. Shard I of N plans the whole corpus, so that all give the same ids, and prepares
 * every Nth entry. store/shards.h names its files. */
#ifndef TP_COMMANDS_BUILD_SHARDS_H
#define TP_COMMANDS_BUILD_SHARDS_H

#include "commands/build/stages.h"

/* Of the manifests' text, for telling whether they have changed. */
uint64_t tp_manifests_hash(const tp_corpus *corpus);

/* Writes the record that says this shard is done, and how it was made: see merge.c. */
tp_status tp_shard_write_record(const tp_build *build, tp_error *err);

#endif
