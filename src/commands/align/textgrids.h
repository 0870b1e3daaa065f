/* The TextGrids of `ttsprep align`. People correct them in place, so one is replaced or removed only while it has the
 * very bytes that a run wrote. */
#ifndef TP_COMMANDS_ALIGN_TEXTGRIDS_H
#define TP_COMMANDS_ALIGN_TEXTGRIDS_H

#include "commands/align/stage.h"

#define TP_ALIGNED_JSONL "aligned.jsonl"

/* Starts as {0}, but for the first two. */
typedef struct {
    const tp_corpus *corpus;
    const tp_aligning *aligning;
    tp_buf id_list;  /* the ids whose TextGrids a run has written, or may have, each with a NUL */
    tp_buf hashes;   /* uint64_t, sorted: of each id with contents that a run wrote for it */
    uint64_t *fresh; /* [n_items] the hash of what this run has for the item, or 0 */
    uint64_t *found; /* [n_items] the hash of what was in its place, or 0 */
    tp_buf path;
} tp_textgrids;

/* Refuses, with TP_ERR_USAGE, a folder that has files of these names which no run wrote. */
tp_status tp_textgrids_protect(tp_textgrids *textgrids, tp_error *err);

/* After the aligning stage: writes those of the pending items, and warns of each that a person has edited. */
tp_status tp_textgrids_write(tp_textgrids *textgrids, tp_error *err);

/* Removes those of the items that were left out, unless they were edited. */
tp_status tp_textgrids_sweep(tp_textgrids *textgrids, tp_error *err);

void tp_textgrids_free(tp_textgrids *textgrids);

#endif
