#include "base/hash_bulk.h"

#include <errno.h>
#include <unistd.h>

#define XXH_INLINE_ALL /* the only supported way to keep a hash state on the stack */
#include <xxhash.h>

#ifndef TP_BULK_HASH
#define TP_BULK_HASH tp_bulk_hash_portable
#endif

static uint64_t of_pieces(const tp_bytes *pieces, size_t n_pieces) {
    if (n_pieces == 1 && pieces->size > 0) return XXH3_64bits(pieces->data, pieces->size);
    XXH3_state_t state;
    XXH3_64bits_reset(&state);
    for (size_t i = 0; i < n_pieces; i++) XXH3_64bits_update(&state, pieces[i].data, pieces[i].size);
    return XXH3_64bits_digest(&state);
}

static bool of_descriptor(int fd, uint64_t *hash) {
    XXH3_state_t state;
    XXH3_64bits_reset(&state);
    _Alignas(64) char block[1 << 16];
    ssize_t got;
    while ((got = read(fd, block, sizeof block)) > 0 || (got < 0 && errno == EINTR))
        if (got > 0) XXH3_64bits_update(&state, block, (size_t)got);
    *hash = XXH3_64bits_digest(&state);
    return got == 0;
}

const tp_bulk_hash TP_BULK_HASH = {of_pieces, of_descriptor};
