/* The ids that name each entry's files: its audio's stem where that is enough, on any file system. */
#ifndef TP_CORPUS_IDS_H
#define TP_CORPUS_IDS_H

#include "corpus/repeats.h"

/* Starts as {0}, but for the build. */
typedef struct {
    tp_corpus *corpus;
    tp_names stems; /* until ids are given, an item's `record` is an index into these */
    struct tp_stem_use *uses;
    size_t uses_capacity;
    tp_names taken; /* the hashed ids */
    tp_repeats repeats;
    tp_entry entry;
    tp_buf text, layout_id;
} tp_ids;

/* For every line that names audio, faulty or not, so that mending a line renames nothing. */
tp_status tp_ids_note(tp_ids *ids, tp_item *item, const tp_entry *entry, tp_error *err);
/* Gives each of those items its record in the ledger. */
tp_status tp_ids_give(tp_ids *ids, tp_error *err);
void tp_ids_free(tp_ids *ids);

#endif
