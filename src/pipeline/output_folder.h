/* Looking after the output folder: one build at a time, and nothing stale left behind.
 * Only files that the ledger lists are ever removed. */
#ifndef TP_PIPELINE_OUTPUT_FOLDER_H
#define TP_PIPELINE_OUTPUT_FOLDER_H

#include "pipeline/state.h"

/* Creates the folder, locks it and reads its ledger. Changes no output. */
tp_status tp_output_open(tp_build *build, tp_error *err);

/* Makes the folder ready for the workers. Changes no output either. */
tp_status tp_output_begin(tp_build *build, tp_error *err);

/* Comes before any change to an output, from any thread. The first call marks the folder as unfinished by removing
 * build.json, and records the ids. */
tp_status tp_output_will_change(tp_build *build, tp_error *err);

/* Rewrites the ledger: a shard's with its own entries alone, and a whole build's in place of all shards' too. */
tp_status tp_output_save_ledger(tp_build *build, tp_error *err);

/* Before the item's files that `mask` names are written again: renames any that has been edited, with a warning. */
tp_status tp_output_set_aside(tp_build *build, const tp_item *item, uint32_t mask, tp_buf *path_scratch,
                              tp_buf *scratch, tp_error *err);

/* Removes those of a record's files that `mask` names; one that has been replaced is only forgotten. Threads may do so
 * at once, each for its own records. */
tp_status tp_output_remove(tp_build *build, size_t record, uint32_t mask, tp_buf *path_scratch, tp_error *err);

#endif
