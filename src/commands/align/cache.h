/* Alignments, each under a hash of all that it depends on. The file is a header line and then the records as they lie
 * in memory, each with a hash of its own. Reading stops at a damaged one, which costs only work that is done again. */
#ifndef TP_COMMANDS_ALIGN_CACHE_H
#define TP_COMMANDS_ALIGN_CACHE_H

#include "aligner/align.h"

typedef struct {
    uint64_t key;
    tp_aligned aligned;
    size_t size;
    const uint8_t *segments; /* [size] as tp_align_clip gives them; valid until the cache next changes */
} tp_aligned_record;

/* Starts as {0}. */
typedef struct {
    tp_buf bytes;
    tp_ints offsets; /* of the records */
} tp_aligned_cache;

/* Adds a file's records. A missing file has none, and nor has one in another format. */
tp_status tp_aligned_cache_read(tp_aligned_cache *cache, const char *path, tp_error *err);
/* After the last read, for finding. Threads may then find at once. */
void tp_aligned_cache_index(tp_aligned_cache *cache);
bool tp_aligned_cache_find(const tp_aligned_cache *cache, uint64_t key, tp_aligned_record *record);

tp_status tp_aligned_cache_add(tp_aligned_cache *cache, const tp_aligned_record *record, int64_t *offset,
                               tp_error *err);
tp_aligned_record tp_aligned_cache_at(const tp_aligned_cache *cache, int64_t offset);

/* In the order of the keys, so that the threads leave no trace. `more` may be NULL. */
tp_status tp_aligned_cache_write(tp_aligned_cache *cache, const tp_aligned_cache *more, const char *path,
                                 tp_error *err);
void tp_aligned_cache_free(tp_aligned_cache *cache);

#endif
