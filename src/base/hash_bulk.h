/* XXH3 of many bytes. xxHash chooses its vectors when it is compiled, so hash_bulk.c is compiled once for each level.
 * All give the same hash. */
#ifndef TP_BASE_HASH_BULK_H
#define TP_BASE_HASH_BULK_H

#include "base/file.h"

typedef struct {
    uint64_t (*of_pieces)(const tp_bytes *pieces, size_t n_pieces);
    bool (*of_descriptor)(int fd, uint64_t *hash); /* of all that is left to read; false, with errno set, on failure */
} tp_bulk_hash;

extern const tp_bulk_hash tp_bulk_hash_portable, tp_bulk_hash_avx2, tp_bulk_hash_avx512f;

#endif
