#include "quality/leaks.h"

#include "base/file.h"
#include "base/hash.h"
#include "dsp/fingerprint.h"
#include "quality/conversions.h"

#include <math.h>
#include <stdlib.h>

/* Times are rounded, and neighbours in a long recording may share the edge of a pause. */
#define MAX_SHARED_S 0.05

typedef struct {
    uint64_t key;
    double start_s;
    size_t clip;
} keyed;

static int compare_keyed(const void *a, const void *b) {
    const keyed *x = a, *y = b;
    if (x->key != y->key) return x->key < y->key ? -1 : 1;
    if (x->start_s != y->start_s) return x->start_s < y->start_s ? -1 : 1;
    return (x->clip > y->clip) - (x->clip < y->clip);
}

static size_t end_of_run(const keyed *sorted, size_t first, size_t count) {
    size_t end = first;
    while (end < count && sorted[end].key == sorted[first].key) end++;
    return end;
}

static tp_status find_copies(tp_split_clip *clips, size_t count, tp_error *err) {
    tp_fingerprint_index held_out = {TP_LIKELY_COPY_BITS};
    tp_status status = TP_OK;
    for (size_t i = 0; i < count && status == TP_OK; i++)
        if (clips[i].is_validation && clips[i].sound)
            status = tp_fingerprint_add(&held_out, clips[i].sound, clips[i].pitch_hz, i, err);
    tp_fingerprint_sort(&held_out);
    for (tp_split_clip *clip = clips; clip < clips + count; clip++) {
        size_t twin;
        if (!clip->is_validation && !clip->twin && clip->sound &&
            tp_fingerprint_search(&held_out, clip->sound, clip->pitch_hz, &twin, 1))
            clip->twin = twin + 1;
    }
    tp_fingerprint_index_free(&held_out);
    return status;
}

static void note_overlap(tp_split_clip *clips, size_t training, size_t validation) {
    const tp_split_clip *a = &clips[training], *b = &clips[validation];
    if (fmin(a->end_s, b->end_s) - fmax(a->start_s, b->start_s) > MAX_SHARED_S) clips[training].twin = validation + 1;
}

/* `run` holds the parts of one recording by their starts. A training part overlaps a validation part only if it
 * overlaps the one that ends last among those before it, or the next one after it. */
static void match_parts(tp_split_clip *clips, const keyed *run, size_t count) {
    size_t other = SIZE_MAX;
    for (size_t i = 0; i < count; i++) {
        size_t clip = run[i].clip;
        if (!clips[clip].is_validation && other != SIZE_MAX) note_overlap(clips, clip, other);
        if (clips[clip].is_validation && (other == SIZE_MAX || clips[clip].end_s > clips[other].end_s)) other = clip;
    }
    other = SIZE_MAX;
    for (size_t i = count; i-- > 0;) {
        size_t clip = run[i].clip;
        if (!clips[clip].is_validation && other != SIZE_MAX) note_overlap(clips, clip, other);
        if (clips[clip].is_validation) other = clip;
    }
}

static tp_status key_by_inode(const char *path, uint64_t *key, tp_error *err) {
    tp_file_facts file;
    TP_TRY(tp_file_look(path, true, &file, err));
    *key = tp_hash_int(file.device, (int64_t)file.inode);
    return TP_OK;
}

/* Each is dearer than the last, and is taken only of the files that the one before left together. */
static tp_status (*const hashers[])(const char *, uint64_t *, tp_error *) = {tp_hash_file_middle, tp_hash_file};

/* `run` is sorted by inode, so each file is hashed once. */
static tp_status key_by_hash(const tp_split_clip *clips, keyed *run, size_t count, size_t hasher, tp_error *err) {
    for (size_t first = 0, end; first < count; first = end) {
        uint64_t hash = 0;
        end = end_of_run(run, first, count);
        TP_TRY(hashers[hasher](clips[run[first].clip].path, &hash, err));
        for (size_t i = first; i < end; i++) run[i].key = hash;
    }
    qsort(run, count, sizeof *run, compare_keyed);
    return TP_OK;
}

/* `run` holds the clips whose files have one size, and agree in the hashes before `hasher`. Parts of two such files are
 * told apart by their contents; whole files that are copies are found by their sound. */
static tp_status match_files(tp_split_clip *clips, keyed *run, size_t count, size_t hasher, tp_error *err) {
    size_t n_validation = 0;
    bool has_parts = false;
    for (size_t i = 0; i < count; i++) {
        n_validation += clips[run[i].clip].is_validation;
        has_parts |= tp_split_clip_is_part(&clips[run[i].clip]);
    }
    if (n_validation == 0 || n_validation == count) return TP_OK;
    for (size_t i = 0; i < count; i++) TP_TRY(key_by_inode(clips[run[i].clip].path, &run[i].key, err));
    qsort(run, count, sizeof *run, compare_keyed);
    bool needs_hash = has_parts && run[0].key != run[count - 1].key;
    if (needs_hash) TP_TRY(key_by_hash(clips, run, count, hasher, err));
    for (size_t first = 0, end; first < count; first = end) {
        end = end_of_run(run, first, count);
        if (needs_hash && hasher + 1 < TP_COUNT(hashers))
            TP_TRY(match_files(clips, run + first, end - first, hasher + 1, err));
        else
            match_parts(clips, run + first, end - first);
    }
    return TP_OK;
}

static tp_status find_overlaps(tp_split_clip *clips, size_t count, keyed *sorted, tp_error *err) {
    size_t n_keyed = 0;
    for (size_t i = 0; i < count; i++) {
        tp_file_facts file = {0};
        if (clips[i].path) TP_TRY(tp_file_look(clips[i].path, true, &file, err));
        if (file.is_file) sorted[n_keyed++] = (keyed){(uint64_t)file.stamp.size_bytes, clips[i].start_s, i};
    }
    qsort(sorted, n_keyed, sizeof *sorted, compare_keyed);
    for (size_t first = 0, end; first < n_keyed; first = end) {
        end = end_of_run(sorted, first, n_keyed);
        TP_TRY(match_files(clips, sorted + first, end - first, 0, err));
    }
    return TP_OK;
}

tp_status tp_find_leaks(tp_split_clip *clips, size_t count, tp_error *err) {
    TP_TRY(tp_join_conversions(clips, count, err));
    keyed *sorted = calloc(count + 1, sizeof *sorted);
    if (!sorted) return tp_fail_memory(err);
    tp_status status = find_overlaps(clips, count, sorted, err);
    free(sorted);
    return status == TP_OK ? find_copies(clips, count, err) : status;
}
