#include "commands/align/textgrids.h"

#include "base/hash.h"
#include "corpus/entry_text.h"
#include "corpus/fields.h"
#include "labels/textgrid_write.h"

#include <stdlib.h>
#include <string.h>

#define STATE_IDS TP_STATE_FOLDER "/textgrids"
#define STATE_HASHES TP_STATE_FOLDER "/textgrid_hashes"

static tp_status textgrid_path(const tp_corpus *corpus, const tp_item *item, tp_buf *path, tp_error *err) {
    tp_buf_clear(path);
    tp_buf_printf(path, "%s/%s.TextGrid", corpus->store->dir.data, tp_item_id(corpus, item));
    return tp_buf_status(path, err);
}

static tp_status read_state(tp_textgrids *t, const char *name, tp_buf *contents, tp_error *err) {
    TP_TRY(tp_path_join(t->corpus->store->dir.data, name, &t->path, err));
    tp_status status = tp_file_read(t->path.data, SIZE_MAX, contents, err);
    return status == TP_ERR_DATA ? TP_OK : status;
}

static tp_status fail_replacing(const char *path, const char *what, tp_error *err) {
    return tp_fail(err, TP_ERR_USAGE, "output_replaces_input",
                   "%s: %s, and would be replaced; give -o another folder, or move the file", path, what);
}

/* Adds this run's ids to the list. */
static tp_status protect(tp_textgrids *t, tp_names *ours, tp_error *err) {
    static const char foreign[] = "ttsprep did not write this file, going by the folder's " TP_STATE_FOLDER;
    const tp_corpus *corpus = t->corpus;
    tp_buf *list = &t->id_list, *path = &t->path;
    tp_stamp stamp;
    for (size_t at = 0; at < list->size; at += strlen(list->data + at) + 1)
        TP_TRY(tp_names_add(ours, list->data + at, NULL, err));
    TP_TRY(tp_path_join(corpus->store->dir.data, TP_ALIGNED_JSONL, path, err));
    for (size_t i = 0; i < corpus->n_manifests; i++)
        if (tp_same_file(path->data, corpus->manifests[i].path.data))
            return fail_replacing(path->data, "this is an input", err);
    if (ours->count == 0 && tp_file_stamp(path->data, &stamp)) return fail_replacing(path->data, foreign, err);
    if (ours->count == 0) tp_buf_putc(list, '\0'); /* the empty id stands for the listing */
    for (const tp_item *item = corpus->items; item < corpus->items + corpus->n_items; item++) {
        if (item->outcome != TP_PENDING || tp_names_find(ours, tp_item_id(corpus, item)) != TP_NO_INDEX) continue;
        TP_TRY(textgrid_path(corpus, item, path, err));
        if (tp_file_stamp(path->data, &stamp)) return fail_replacing(path->data, foreign, err);
        tp_buf_append(list, tp_item_id(corpus, item), strlen(tp_item_id(corpus, item)) + 1);
    }
    return tp_buf_status(list, err);
}

tp_status tp_textgrids_protect(tp_textgrids *t, tp_error *err) {
    TP_TRY(read_state(t, STATE_IDS, &t->id_list, err));
    TP_TRY(read_state(t, STATE_HASHES, &t->hashes, err));
    tp_buf_truncate(&t->hashes, t->hashes.size / sizeof(uint64_t) * sizeof(uint64_t));
    tp_names ours = {0};
    tp_status status = protect(t, &ours, err);
    tp_names_free(&ours);
    return status;
}

static int compare_hashes(const void *a, const void *b) {
    uint64_t x = *(const uint64_t *)a, y = *(const uint64_t *)b;
    return (x > y) - (x < y);
}

static uint64_t *find_hash(const tp_textgrids *t, uint64_t hash) {
    return t->hashes.size ? bsearch(&hash, t->hashes.data, t->hashes.size / sizeof hash, sizeof hash, compare_hashes)
                          : NULL;
}

static bool is_edited(const tp_textgrids *t, size_t index) {
    return t->found[index] && !find_hash(t, t->found[index]);
}

/* Sorts them, without repeats or zeros. */
static tp_status save_hashes(tp_textgrids *t, tp_error *err) {
    TP_TRY(tp_buf_status(&t->hashes, err));
    uint64_t *hashes = (uint64_t *)t->hashes.data;
    size_t count = t->hashes.size / sizeof *hashes, n_kept = 0;
    if (count > 0) qsort(hashes, count, sizeof *hashes, compare_hashes);
    for (size_t i = 0; i < count; i++)
        if (hashes[i] != (n_kept > 0 ? hashes[n_kept - 1] : 0)) hashes[n_kept++] = hashes[i];
    tp_buf_truncate(&t->hashes, n_kept * sizeof *hashes);
    return tp_store_save_state(t->corpus->store, STATE_HASHES, &t->hashes, err);
}

typedef struct {
    tp_entry entry;
    tp_transcript transcript;
    tp_timeline timeline;
    tp_buf path, text;
} worker;

static void stop_worker(void *state) {
    worker *w = state;
    tp_entry_free(&w->entry);
    tp_transcript_free(&w->transcript);
    tp_timeline_free(&w->timeline);
    tp_buf_free(&w->path);
    tp_buf_free(&w->text);
}

static tp_status encode(const tp_textgrids *t, const tp_item *item, worker *w, tp_error *err) {
    const tp_corpus *corpus = t->corpus;
    tp_aligned_record record;
    TP_TRY(tp_item_parse(corpus, item, &w->entry, err));
    TP_TRY(tp_entry_transcribe(corpus, &w->entry, TP_WITH_PHONES, &w->transcript, err));
    TP_TRY(tp_item_timeline(t->aligning, item, &w->entry, &w->transcript, &w->timeline, err));
    if (tp_item_aligned(t->aligning, item, &record))
        TP_TRY(tp_fields_check_times(&w->entry, &(tp_clip_facts){.source_s = w->entry.offset_s + record.aligned.span_s},
                                     err));
    tp_named_tier tiers[] = {{"words", &w->timeline.words}, {"phones", &w->timeline.phones}};
    return tp_textgrid_encode(tiers, TP_COUNT(tiers), &w->text, err);
}

static uint64_t hash_for(const tp_corpus *corpus, const tp_item *item, uint64_t contents) {
    return tp_hash_text(contents, tp_item_id(corpus, item)) | 1;
}

/* An empty file is what a power cut leaves, and holds nobody's work. */
static tp_status compare_item(void *shared, void *state, size_t index, tp_error *err) {
    tp_textgrids *t = shared;
    const tp_corpus *corpus = t->corpus;
    tp_item *item = &corpus->items[index];
    worker *w = state;
    tp_file_facts file;
    uint64_t contents;
    if (!item->has_record) return TP_OK;
    TP_TRY(textgrid_path(corpus, item, &w->path, err));
    TP_TRY(tp_file_look(w->path.data, true, &file, err));
    if (file.is_file && file.stamp.size_bytes > 0) {
        TP_TRY(tp_hash_file(w->path.data, &contents, err));
        t->found[index] = hash_for(corpus, item, contents);
    }
    if (item->outcome != TP_PENDING) return TP_OK;
    tp_status status = encode(t, item, w, err);
    if (status == TP_OK)
        t->fresh[index] = hash_for(corpus, item, tp_hash_contents(&(tp_bytes){w->text.data, w->text.size}, 1));
    return tp_item_reject(corpus, item, w->entry.audio_filepath, status, err);
}

/* A file that already has these bytes keeps its time, so that what is made from it stays up to date. */
static tp_status write_item(void *shared, void *state, size_t index, tp_error *err) {
    const tp_textgrids *t = shared;
    const tp_corpus *corpus = t->corpus;
    tp_item *item = &corpus->items[index];
    worker *w = state;
    if (!item->has_record) return TP_OK;
    TP_TRY(textgrid_path(corpus, item, &w->path, err));
    bool is_wanted = item->outcome == TP_PENDING, stays = is_edited(t, index) || t->found[index] == t->fresh[index];
    if (is_wanted) item->outcome = stays ? TP_REUSED : TP_COMPUTED;
    if (is_edited(t, index))
        return tp_findings_note(corpus->findings, TP_WARNING, "textgrid_edited", tp_item_place(corpus, item, NULL), err,
                                "%s: it has been edited, and so was left as it is; delete it to have it aligned again",
                                w->path.data);
    if (!is_wanted || stays) return TP_OK;
    TP_TRY(encode(t, item, w, err));
    return tp_file_write_buf(w->path.data, &w->text, err);
}

/* What will be written is recorded first, so that whenever a run is killed, the next one knows its files. */
tp_status tp_textgrids_write(tp_textgrids *t, tp_error *err) {
    const tp_corpus *corpus = t->corpus;
    t->fresh = calloc(corpus->n_items, sizeof *t->fresh);
    t->found = calloc(corpus->n_items, sizeof *t->found);
    if (!t->fresh || !t->found) return tp_fail_memory(err);
    tp_task compare = {
        "Comparing TextGrids", corpus->n_items, t, sizeof(worker), NULL, compare_item, NULL, stop_worker};
    tp_task write = {"Writing TextGrids", corpus->n_items, t, sizeof(worker), NULL, write_item, NULL, stop_worker};
    TP_TRY(tp_remove_temporaries(corpus->store->dir.data, err));
    TP_TRY(tp_path_join(corpus->store->dir.data, TP_STATE_FOLDER, &t->path, err));
    TP_TRY(tp_remove_temporaries(t->path.data, err));
    TP_TRY(tp_pool_run(corpus->pool, &compare, err));
    tp_buf_append(&t->hashes, t->fresh, corpus->n_items * sizeof *t->fresh);
    TP_TRY(tp_store_save_state(corpus->store, STATE_IDS, &t->id_list, err));
    TP_TRY(save_hashes(t, err));
    return tp_pool_run(corpus->pool, &write, err);
}

tp_status tp_textgrids_sweep(tp_textgrids *t, tp_error *err) {
    const tp_corpus *corpus = t->corpus;
    for (size_t i = 0; i < corpus->n_items; i++) {
        if (tp_item_is_kept(&corpus->items[i]) || !t->found[i] || is_edited(t, i)) continue;
        TP_TRY(textgrid_path(corpus, &corpus->items[i], &t->path, err));
        TP_TRY(tp_file_remove(t->path.data, err));
    }
    return TP_OK;
}

void tp_textgrids_free(tp_textgrids *t) {
    tp_buf_free(&t->id_list);
    tp_buf_free(&t->hashes);
    free(t->fresh);
    free(t->found);
    tp_buf_free(&t->path);
}
