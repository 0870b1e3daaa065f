#include "commands/align/cache.h"

#include "base/hash.h"

#include <stdlib.h>
#include <string.h>

#define HEADER "ttsprep aligned 3\n"

typedef struct {
    uint64_t hash; /* of the rest, and the segments that follow */
    uint64_t key, size;
    tp_aligned aligned;
} stored;

_Static_assert(sizeof(tp_aligned) == 112, "a change needs a new header, and must leave no padding");

static stored stored_at(const char *bytes) {
    stored s;
    memcpy(&s, bytes, sizeof s);
    return s;
}

static uint64_t hash_of(const stored *s, const void *segments) {
    return tp_hash_bytes(tp_hash_bytes(0, (const char *)s + sizeof s->hash, sizeof *s - sizeof s->hash), segments,
                         s->size);
}

static tp_status take_records(tp_aligned_cache *cache, const tp_buf *file, tp_error *err) {
    if (strncmp(tp_buf_text(file), HEADER, strlen(HEADER)) != 0) return TP_OK;
    for (size_t at = strlen(HEADER); file->size - at >= sizeof(stored);) {
        stored s = stored_at(file->data + at);
        if (s.size > file->size - at - sizeof s || s.hash != hash_of(&s, file->data + at + sizeof s)) break;
        TP_TRY(tp_ints_push(&cache->offsets, (int64_t)cache->bytes.size, err));
        tp_buf_append(&cache->bytes, file->data + at, sizeof s + s.size);
        at += sizeof s + s.size;
    }
    return tp_buf_status(&cache->bytes, err);
}

tp_status tp_aligned_cache_read(tp_aligned_cache *cache, const char *path, tp_error *err) {
    tp_buf file = {0};
    tp_status status = tp_file_read(path, SIZE_MAX, &file, err);
    if (status == TP_OK) status = take_records(cache, &file, err);
    tp_buf_free(&file);
    return status == TP_ERR_DATA ? TP_OK : status;
}

static uint64_t key_at(const tp_aligned_cache *cache, int64_t offset) {
    return stored_at(cache->bytes.data + offset).key;
}

static int compare_keys(const void *a, const void *b, void *cache) {
    uint64_t x = key_at(cache, *(const int64_t *)a), y = key_at(cache, *(const int64_t *)b);
    return (x > y) - (x < y);
}

void tp_aligned_cache_index(tp_aligned_cache *cache) {
    if (cache->offsets.count > 0)
        qsort_r(cache->offsets.data, cache->offsets.count, sizeof *cache->offsets.data, compare_keys, cache);
}

bool tp_aligned_cache_find(const tp_aligned_cache *cache, uint64_t key, tp_aligned_record *record) {
    for (size_t low = 0, high = cache->offsets.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        uint64_t found = key_at(cache, cache->offsets.data[middle]);
        if (found == key) {
            *record = tp_aligned_cache_at(cache, cache->offsets.data[middle]);
            return true;
        }
        if (found < key)
            low = middle + 1;
        else
            high = middle;
    }
    return false;
}

tp_status tp_aligned_cache_add(tp_aligned_cache *cache, const tp_aligned_record *record, int64_t *offset,
                               tp_error *err) {
    stored s = {0, record->key, record->size, record->aligned};
    size_t start = cache->bytes.size;
    s.hash = hash_of(&s, record->segments);
    tp_buf_append(&cache->bytes, &s, sizeof s);
    tp_buf_append(&cache->bytes, record->segments, record->size);
    TP_TRY(tp_buf_status(&cache->bytes, err));
    *offset = (int64_t)start;
    return tp_ints_push(&cache->offsets, *offset, err);
}

tp_aligned_record tp_aligned_cache_at(const tp_aligned_cache *cache, int64_t offset) {
    const char *bytes = cache->bytes.data + offset;
    stored s = stored_at(bytes);
    return (tp_aligned_record){s.key, s.aligned, s.size, (const uint8_t *)bytes + sizeof s};
}

static tp_status put_records(const tp_aligned_cache *cache, tp_writer *writer, tp_error *err) {
    for (size_t i = 0; cache && i < cache->offsets.count; i++) {
        const char *bytes = cache->bytes.data + cache->offsets.data[i];
        tp_buf_append(&writer->pending, bytes, sizeof(stored) + stored_at(bytes).size);
        TP_TRY(tp_writer_drain(writer, err));
    }
    return TP_OK;
}

tp_status tp_aligned_cache_write(tp_aligned_cache *cache, const tp_aligned_cache *more, const char *path,
                                 tp_error *err) {
    tp_aligned_cache_index(cache);
    tp_writer writer = {0};
    tp_status status = tp_writer_open(&writer, path, err);
    writer.keep_unchanged = true;
    tp_buf_puts(&writer.pending, HEADER);
    if (status == TP_OK) status = put_records(cache, &writer, err);
    if (status == TP_OK) status = put_records(more, &writer, err);
    return tp_writer_close(&writer, status, err);
}

void tp_aligned_cache_free(tp_aligned_cache *cache) {
    tp_buf_free(&cache->bytes);
    tp_ints_free(&cache->offsets);
}
