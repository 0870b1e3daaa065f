#include "base/hash.h"

#include "base/cpu.h"
#include "base/hash_bulk.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t tp_hash_bytes(uint64_t key, const void *data, size_t size) {
    return XXH3_64bits_withSeed(size > 0 ? data : "", size, key);
}

uint64_t tp_hash_text(uint64_t key, const char *text) {
    return tp_hash_bytes(key, text, strlen(text));
}

uint64_t tp_hash_int(uint64_t key, int64_t value) {
    return tp_hash_bytes(key, &value, sizeof value);
}

uint64_t tp_hash_double(uint64_t key, double value) {
    return tp_hash_bytes(key, &value, sizeof value);
}

static const tp_bulk_hash *best_bulk_hash(void) {
#if defined TP_HAVE_AVX2 && defined __x86_64__
    if (tp_cpu_has_fast_avx512()) return &tp_bulk_hash_avx512f;
    if (tp_cpu_has_avx2()) return &tp_bulk_hash_avx2;
#endif
    return &tp_bulk_hash_portable;
}

uint64_t tp_hash_contents(const tp_bytes *pieces, size_t n_pieces) {
    return best_bulk_hash()->of_pieces(pieces, n_pieces);
}

tp_status tp_hash_file(const char *path, uint64_t *hash, tp_error *err) {
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) return tp_fail_errno(err, "read", path);
    tp_status status = best_bulk_hash()->of_descriptor(fd, hash) ? TP_OK : tp_fail_errno(err, "read", path);
    close(fd);
    return status;
}

tp_status tp_hash_file_middle(const char *path, uint64_t *hash, tp_error *err) {
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) return tp_fail_errno(err, "read", path);
    char block[1 << 14];
    off_t size = lseek(fd, 0, SEEK_END);
    ssize_t got = size < 0 ? -1 : pread(fd, block, sizeof block, size / 2);
    tp_status status = got < 0 ? tp_fail_errno(err, "read", path) : TP_OK;
    if (got >= 0) *hash = tp_hash_bytes(0, block, (size_t)got);
    close(fd);
    return status;
}
