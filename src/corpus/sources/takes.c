#include "corpus/sources/takes.h"

#include "base/hash.h"
#include "base/path.h"
#include "text/unicode.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

/* Union-find: groups[i] leads from clip to clip, and ends at the one that stands for the group. */
typedef struct {
    const tp_source_corpus *corpus;
    size_t *groups;
    tp_names traits; /* clips that share one belong together */
    tp_ints owners;  /* [traits.count] the first clip with each */
    tp_buf trait;
} grouper;

static size_t root_of(size_t *groups, size_t clip) {
    while (groups[clip] != clip) clip = groups[clip] = groups[groups[clip]];
    return clip;
}

static bool comes_first(const tp_source_clip *a, const tp_source_clip *b) {
    return strlen(a->key) != strlen(b->key) ? strlen(a->key) < strlen(b->key) : strcmp(a->key, b->key) < 0;
}

/* Gives the clip the trait in g->trait, and empties that. */
static tp_status join(grouper *g, size_t clip, tp_error *err) {
    size_t index;
    TP_TRY(tp_buf_status(&g->trait, err));
    TP_TRY(tp_names_add(&g->traits, tp_buf_text(&g->trait), &index, err));
    tp_buf_clear(&g->trait);
    if (index == g->owners.count) return tp_ints_push(&g->owners, (int64_t)clip, err);
    size_t a = root_of(g->groups, clip), b = root_of(g->groups, (size_t)g->owners.data[index]);
    g->groups[a] = g->groups[b] = comes_first(&g->corpus->clips[a], &g->corpus->clips[b]) ? a : b;
    return TP_OK;
}

static tp_status finish(grouper *g, tp_status status) {
    for (size_t i = 0; i < g->corpus->n_clips; i++) g->groups[i] = root_of(g->groups, i);
    tp_names_free(&g->traits);
    tp_ints_free(&g->owners);
    tp_buf_free(&g->trait);
    return status;
}

typedef struct {
    const char *path;
    size_t clip;
    int64_t size_bytes;
    uint64_t hash;
    bool needs_hash;
} recording;

typedef struct {
    recording *items; /* one for each clip, by size and then by path */
    size_t count;
} recordings;

static int compare_sizes(const void *a, const void *b) {
    const recording *x = a, *y = b;
    if (x->size_bytes != y->size_bytes) return x->size_bytes < y->size_bytes ? -1 : 1;
    int order = strcmp(x->path, y->path);
    return order ? order : (x->clip > y->clip) - (x->clip < y->clip);
}

static tp_status hash_recording(void *shared, void *worker, size_t index, tp_error *err) {
    (void)worker;
    recording *r = &((recordings *)shared)->items[index];
    return r->needs_hash ? tp_hash_file(r->path, &r->hash, err) : TP_OK;
}

/* A file is read only if another has its size, and then once, however many clips are cut from it. */
static void choose_files_to_hash(recordings *all) {
    recording *first_of_file = all->items;
    for (recording *r = all->items; r < all->items + all->count; r++) {
        if (strcmp(r->path, first_of_file->path) == 0) continue;
        if (r->size_bytes == first_of_file->size_bytes) r->needs_hash = first_of_file->needs_hash = true;
        first_of_file = r;
    }
}

static tp_status join_copies(grouper *g, recordings *all, tp_error *err) {
    for (size_t i = 0; i < g->corpus->n_clips; i++) {
        const tp_source_clip *clip = &g->corpus->clips[i];
        tp_file_facts facts;
        if (clip->duration_s == 0) continue;
        TP_TRY(tp_file_look(clip->audio, true, &facts, err));
        all->items[all->count++] = (recording){clip->audio, i, facts.stamp.size_bytes};
    }
    qsort(all->items, all->count, sizeof *all->items, compare_sizes);
    choose_files_to_hash(all);
    TP_TRY(tp_source_for_each(g->corpus, "comparing", all->count, hash_recording, all, err));
    for (recording *r = all->items; r < all->items + all->count; r++) {
        if (r > all->items && strcmp(r->path, r[-1].path) == 0) r->hash = r[-1].hash;
        tp_buf_printf(&g->trait, "%" PRId64 " %" PRIx64 " %a", r->size_bytes, r->hash,
                      g->corpus->clips[r->clip].offset_s);
        TP_TRY(join(g, r->clip, err));
    }
    return TP_OK;
}

tp_status tp_source_group_copies(const tp_source_corpus *corpus, size_t *groups, tp_error *err) {
    grouper g = {corpus, groups};
    for (size_t i = 0; i < corpus->n_clips; i++) groups[i] = i;
    recordings all = {calloc(corpus->n_clips + 1, sizeof *all.items)};
    tp_status status = all.items ? join_copies(&g, &all, err) : tp_fail_memory(err);
    free(all.items);
    return finish(&g, status);
}

/* The sentence is the text's letters, marks and numerals, in one case and one form of accents. */
static tp_status join_sentence(grouper *g, size_t clip, const char *text, tp_error *err) {
    const char *speaker = g->corpus->clips[clip].speaker;
    char *folded = (char *)utf8proc_NFKC_Casefold((const utf8proc_uint8_t *)text);
    if (!folded) return tp_fail_memory(err);
    tp_buf_printf(&g->trait, "%s\n", speaker ? speaker : "");
    for (const char *rest = folded; *rest;) {
        int32_t c = tp_utf8_next(&rest);
        utf8proc_category_t category = utf8proc_category(c);
        if (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_NO) tp_put_code_point(&g->trait, c);
    }
    free(folded);
    return join(g, clip, err);
}

/* Windows calls a copy "x - Copy" or "x - Copy (2)". It may have been trimmed since, and its text corrected. */
static tp_status join_original(grouper *g, size_t clip, tp_error *err) {
    const char *path = g->corpus->clips[clip].audio, *copy = strstr(tp_path_name(path), " - Copy");
    tp_buf_append(&g->trait, path, (size_t)((copy ? copy : tp_path_extension(path)) - path));
    tp_buf_printf(&g->trait, " %a", g->corpus->clips[clip].offset_s);
    return join(g, clip, err);
}

static tp_status join_takes(grouper *g, tp_error *err) {
    for (size_t i = 0; i < g->corpus->n_clips; i++) {
        const tp_source_clip *clip = &g->corpus->clips[i];
        if (clip->code) continue;
        if (clip->text) TP_TRY(join_sentence(g, i, clip->text, err));
        if (clip->text && clip->normalized_text && strcmp(clip->normalized_text, clip->text) != 0)
            TP_TRY(join_sentence(g, i, clip->normalized_text, err));
        TP_TRY(join_original(g, i, err));
    }
    return TP_OK;
}

tp_status tp_source_group_takes(const tp_source_corpus *corpus, size_t *groups, tp_error *err) {
    grouper g = {corpus};
    g.groups = groups;
    return finish(&g, join_takes(&g, err));
}
