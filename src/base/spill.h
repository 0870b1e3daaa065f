/* Room on a disk for what would otherwise be held in memory or made again. The file has no name, so it goes with the
 * process, and a record gives back its room when it is dropped. Nothing here is an error: where a record cannot be kept
 * or read, the caller makes it again. Safe across threads. */
#ifndef TP_BASE_SPILL_H
#define TP_BASE_SPILL_H

#include "base/file.h"

#include <stdatomic.h>

/* Starts as {0}, which keeps nothing. */
typedef struct {
    int fd;
    int64_t max_bytes; /* of all records ever put; 0 unless the file is open */
    atomic_llong n_bytes;
} tp_spill;

typedef struct {
    int64_t offset, size_bytes; /* a size of 0 is no record */
} tp_spilled;

/* Takes at most `max_bytes`, a quarter of the free space, or what `ulimit -f` allows. */
void tp_spill_open(tp_spill *spill, const char *folder, int64_t max_bytes);
void tp_spill_close(tp_spill *spill);

bool tp_spill_has_room(const tp_spill *spill);
tp_spilled tp_spill_put(tp_spill *spill, const tp_bytes *pieces, size_t n_pieces);
/* Reads the record's next `size` bytes, and moves `rest` past them. */
bool tp_spill_read(const tp_spill *spill, tp_spilled *rest, void *into, size_t size);
void tp_spill_drop(const tp_spill *spill, tp_spilled *record);

#endif
