/* 64-bit XXH3 hashes: of file contents, and of everything that an output depends on. */
#ifndef TP_BASE_HASH_H
#define TP_BASE_HASH_H

#include "base/file.h"

/* Each folds more into `key`; a chain starts from any constant. */
uint64_t tp_hash_bytes(uint64_t key, const void *data, size_t size);
uint64_t tp_hash_text(uint64_t key, const char *text);
uint64_t tp_hash_int(uint64_t key, int64_t value);
uint64_t tp_hash_double(uint64_t key, double value);

/* The hash of a file that holds the pieces one after another, however it is divided. */
uint64_t tp_hash_contents(const tp_bytes *pieces, size_t n_pieces);

/* The same for a file on disk, read a block at a time. */
tp_status tp_hash_file(const char *path, uint64_t *hash, tp_error *err);
/* Of a few kilobytes from its middle, which tells most files of one size apart. */
tp_status tp_hash_file_middle(const char *path, uint64_t *hash, tp_error *err);

#endif
