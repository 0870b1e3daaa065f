/* Having the system fetch recordings before their turn, so that the threads compute while the disk reads. */
#ifndef TP_CORPUS_READ_AHEAD_H
#define TP_CORPUS_READ_AHEAD_H

#include "corpus/corpus.h"

/* A worker's scratch. Starts as {0}. */
typedef struct {
    tp_entry entry;
    tp_buf path;
} tp_read_ahead;

/* Asks for the recording of an item some way after `current`. Call it only when the audio of `current` had to be read,
 * so that a rerun with nothing to do reads nothing. It cannot fail: that item will report its own faults. */
void tp_read_ahead_of(const tp_corpus *corpus, const tp_item *current, tp_read_ahead *ahead);
void tp_read_ahead_free(tp_read_ahead *ahead);

#endif
