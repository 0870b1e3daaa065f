/* Noticing that two entries name the same audio, however their paths are written. */
#ifndef TP_CORPUS_REPEATS_H
#define TP_CORPUS_REPEATS_H

#include "corpus/corpus.h"

/* Starts as {0}. */
typedef struct {
    tp_names clips; /* the device, inode and span of each that has been noted */
    tp_ints firsts; /* [clips.count] the first item to name it */
    tp_entry entry;
    tp_buf paths[2];
} tp_repeats;

/* Whether the audio of two items is one file. `entry` is that of `item`. */
tp_status tp_repeats_same_file(tp_repeats *repeats, const tp_corpus *corpus, const tp_item *item, const tp_entry *entry,
                               const tp_item *other, bool *is_same, tp_error *err);

/* Warns with "duplicate_entry" if an item of the same split that was noted earlier has the same part of the same file.
 */
tp_status tp_repeats_note(tp_repeats *repeats, const tp_corpus *corpus, const tp_item *item, const tp_entry *entry,
                          tp_error *err);

void tp_repeats_free(tp_repeats *repeats);

#endif
