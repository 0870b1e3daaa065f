#include "base/spill.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum { BLOCK_BYTES = 4096, FREE_BYTES_PER_BYTE = 4 };

/* Only whole blocks can be given back. */
static int64_t room_for(int64_t size_bytes) {
    return (size_bytes + BLOCK_BYTES - 1) / BLOCK_BYTES * BLOCK_BYTES;
}

void tp_spill_open(tp_spill *spill, const char *folder, int64_t max_bytes) {
    struct statvfs disk;
    struct rlimit file_limit;
    if (statvfs(folder, &disk) != 0 || getrlimit(RLIMIT_FSIZE, &file_limit) != 0) return;
    if (file_limit.rlim_cur < (rlim_t)max_bytes) max_bytes = (int64_t)file_limit.rlim_cur;
    int64_t share_bytes = (int64_t)(disk.f_bavail * disk.f_frsize / FREE_BYTES_PER_BYTE);
    if (share_bytes < max_bytes) max_bytes = share_bytes;
    if (max_bytes > 0 && (spill->fd = open(folder, O_TMPFILE | O_EXCL | O_RDWR | O_CLOEXEC, 0600)) >= 0)
        spill->max_bytes = max_bytes;
}

void tp_spill_close(tp_spill *spill) {
    if (spill->max_bytes > 0) close(spill->fd);
    spill->max_bytes = 0;
}

bool tp_spill_has_room(const tp_spill *spill) {
    return spill->n_bytes < spill->max_bytes;
}

tp_spilled tp_spill_put(tp_spill *spill, const tp_bytes *pieces, size_t n_pieces) {
    tp_spilled record = {0};
    for (size_t i = 0; i < n_pieces; i++) record.size_bytes += (int64_t)pieces[i].size;
    int64_t at = record.offset = atomic_fetch_add(&spill->n_bytes, room_for(record.size_bytes));
    if (at + record.size_bytes > spill->max_bytes) return (tp_spilled){0};
    for (const tp_bytes *piece = pieces; piece < pieces + n_pieces; at += (int64_t)piece++->size) {
        if (piece->size == 0 || pwrite(spill->fd, piece->data, piece->size, at) == (ssize_t)piece->size) continue;
        spill->n_bytes += spill->max_bytes; /* what is left of the disk is for the outputs */
        tp_spill_drop(spill, &record);
        break;
    }
    return record;
}

bool tp_spill_read(const tp_spill *spill, tp_spilled *rest, void *into, size_t size) {
    if ((int64_t)size > rest->size_bytes || (size > 0 && pread(spill->fd, into, size, rest->offset) != (ssize_t)size))
        return false;
    rest->offset += (int64_t)size;
    rest->size_bytes -= (int64_t)size;
    return true;
}

void tp_spill_drop(const tp_spill *spill, tp_spilled *record) {
    if (record->size_bytes > 0)
        fallocate(spill->fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, record->offset, room_for(record->size_bytes));
    *record = (tp_spilled){0};
}
