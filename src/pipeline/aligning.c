#include "pipeline/aligning.h"

#include "core/hash.h"
#include "core/path.h"
#include "pipeline/aligner_model.h"
#include "pipeline/output_folder.h"
#include "pipeline/plan.h"
#include "pipeline/read_ahead.h"
#include "pipeline/shards.h"

#include <math.h>
#include <stdlib.h>

#define SHARD_EXTENSION ".aligned"

/* Raise this when the same model and clip come to give another alignment, so that reruns redo it. */
enum { ALGORITHM_VERSION = 3 };

tp_status tp_aligning_open(tp_build *build, tp_error *err) {
    if (build->aligner_units == TP_UNITS_NONE) return TP_OK;
    tp_aligning *a = build->aligning = calloc(1, sizeof *a);
    if (!a || !(a->result_offsets = calloc(build->n_items, sizeof *a->result_offsets))) return tp_fail_memory(err);
    for (size_t i = 0; i < build->n_items; i++) a->result_offsets[i] = -1;
    if (build->aligner_units != TP_UNITS_LEXICON) return TP_OK;
    return tp_lexicon_read(build->settings->lexicon, build->settings->encoding, &a->lexicon, err);
}

void tp_aligning_destroy(tp_aligning *a) {
    if (!a) return;
    tp_lexicon_free(&a->lexicon);
    tp_model_free(&a->model);
    tp_buf_free(&a->model_path);
    tp_buf_free(&a->trained);
    tp_aligned_store_free(&a->results);
    free(a->result_offsets);
    tp_names_free(&a->unknown_words);
    tp_ints_free(&a->unknown_counts);
    free(a);
}

typedef struct {
    tp_build *build;
    bool rejects;
    tp_aligned_store cache;
    tp_strings shard_caches; /* those that have been read into it */
    tp_buf path;
} stage;

typedef struct {
    tp_listener listener;
    tp_read_ahead ahead;
    tp_cepstra cepstra;
    tp_align_work align;
    tp_buf segments;
} worker;

static tp_status align_afresh(const tp_build *build, worker *w, tp_aligned_record *record, tp_error *err) {
    const tp_acoustic_model *model = &build->aligning->model;
    TP_TRY(tp_listener_hear(build, &w->listener, &w->cepstra, err));
    tp_model_normalise(model, w->listener.speaker.data, &w->cepstra);
    w->align.kernel = tp_mixture_kernel_for(build->simd);
    tp_status status = tp_align_clip(&w->align, model, &w->listener.spelt.transcript, &w->cepstra, &record->aligned,
                                     &w->segments, err);
    record->segments = (const uint8_t *)tp_buf_text(&w->segments);
    record->size = w->segments.size;
    return status;
}

static tp_status align_or_reuse(stage *s, worker *w, size_t index, tp_error *err) {
    tp_build *build = s->build;
    tp_aligning *a = build->aligning;
    TP_TRY(tp_listener_read(build, &build->items[index], &w->listener, err));
    uint64_t inputs[] = {ALGORITHM_VERSION, build->simd, a->model_hash};
    tp_aligned_record record = {.key = tp_hash_bytes(w->listener.key, inputs, sizeof inputs)};
    bool is_new = !tp_aligned_store_find(&s->cache, record.key, &record);
    if (is_new) {
        TP_TRY(align_afresh(build, w, &record, err));
        tp_read_ahead_of(build, &build->items[index], &w->ahead);
    }
    pthread_mutex_lock(&build->lock);
    tp_status status = tp_aligned_store_add(&a->results, &record, &a->result_offsets[index], err);
    a->n_computed += is_new;
    pthread_mutex_unlock(&build->lock);
    return status;
}

static tp_status take_item(void *shared, void *state, size_t index, tp_error *err) {
    stage *s = shared;
    worker *w = state;
    tp_item *item = &s->build->items[index];
    if (item->outcome != TP_PENDING || !tp_item_is_ours(s->build, item)) return TP_OK;
    tp_status status = align_or_reuse(s, w, index, err);
    if (s->rejects) return tp_item_reject(s->build, item, w->listener.entry.audio_filepath, status, err);
    return status == TP_ERR_DATA ? TP_OK : status;
}

static void stop_worker(void *state) {
    worker *w = state;
    tp_listener_free(&w->listener);
    tp_read_ahead_free(&w->ahead);
    tp_floats_free(&w->cepstra.values);
    tp_align_work_free(&w->align);
    tp_buf_free(&w->segments);
}

/* As with the ledger, a shard keeps a cache of its own and a whole build takes them all in. Leaves ours in s->path. */
static tp_status read_caches(stage *s, tp_error *err) {
    const tp_build *build = s->build;
    TP_TRY(tp_path_join(build->dir.data, TP_STATE_ALIGNED, &s->path, err));
    TP_TRY(tp_aligned_store_read(&s->cache, s->path.data, err));
    if (build->request->n_shards > 0) {
        TP_TRY(tp_shard_path(build, SHARD_EXTENSION, &s->path, err));
        return tp_aligned_store_read(&s->cache, s->path.data, err);
    }
    TP_TRY(tp_shard_files(build->dir.data, SHARD_EXTENSION, &s->shard_caches, err));
    for (size_t i = 0; i < s->shard_caches.count; i++)
        TP_TRY(tp_aligned_store_read(&s->cache, s->shard_caches.items[i], err));
    return TP_OK;
}

static bool has_aligned_training(const tp_build *build) {
    for (size_t i = 0; i < build->n_items; i++)
        if (build->aligning->result_offsets[i] >= 0 && tp_item_is_training(build, &build->items[i])) return true;
    return false;
}

/* A run that was cut short, or that found no audio, keeps the earlier records too: the next one will want them. */
static tp_status save_cache(stage *s, bool is_complete, tp_error *err) {
    tp_build *build = s->build;
    tp_aligned_store *results = &build->aligning->results;
    bool keeps_all = !is_complete || !has_aligned_training(build);
    bool is_same = build->aligning->n_computed == 0 && (keeps_all || results->offsets.count == s->cache.offsets.count);
    if (is_same && s->shard_caches.count == 0 && build->request->n_shards == 0) return TP_OK;
    if (!build->request->aligns_only) TP_TRY(tp_output_will_change(build, err));
    TP_TRY(tp_aligned_store_write(results, keeps_all ? &s->cache : NULL, s->path.data, err));
    for (size_t i = 0; i < s->shard_caches.count; i++) TP_TRY(tp_file_remove(s->shard_caches.items[i], err));
    return TP_OK;
}

static tp_status run(stage *s, tp_error *err) {
    TP_TRY(tp_aligner_model_save(s->build, err));
    TP_TRY(read_caches(s, err));
    tp_aligned_store_index(&s->cache);
    tp_task task = {"Aligning", s->build->n_items, s, sizeof(worker), NULL, take_item, NULL, stop_worker};
    tp_status status = tp_pool_run(&s->build->request->pool, &task, err);
    if (status == TP_OK) return save_cache(s, true, err);
    tp_error ignored;
    save_cache(s, false, &ignored);
    return status;
}

tp_status tp_aligning_run(tp_build *build, bool rejects, tp_error *err) {
    if (!build->aligning) return TP_OK;
    stage s = {.build = build, .rejects = rejects};
    tp_status status = run(&s, err);
    tp_aligned_store_free(&s.cache);
    tp_strings_free(&s.shard_caches);
    tp_buf_free(&s.path);
    return status;
}

static bool find_record(const tp_build *build, const tp_item *item, tp_aligned_record *record) {
    int64_t offset = build->aligning ? build->aligning->result_offsets[item - build->items] : -1;
    if (offset >= 0) *record = tp_aligned_store_at(&build->aligning->results, offset);
    return offset >= 0;
}

bool tp_item_aligned(const tp_build *build, const tp_item *item, tp_aligned_record *record) {
    return find_record(build, item, record) && record->size > 0;
}

tp_status tp_item_timeline(const tp_build *build, const tp_item *item, const tp_entry *entry, tp_spelt *spelt,
                           tp_error *err) {
    const char *audio = entry->audio_filepath;
    tp_aligned_record record;
    if (!find_record(build, item, &record))
        return tp_fail(err, TP_ERR_DATA, "alignment_missing",
                       "%s: the aligner could not read it, though it can be read now; run the build again", audio);
    if (record.size == 0)
        return tp_fail(err, TP_ERR_DATA, "too_many_tokens",
                       "%s: its %zu words cannot be aligned with %.2f s of audio; check that the transcript belongs to "
                       "this clip, and has spaces between its words",
                       audio, spelt->transcript.n_words, record.aligned.span_s);
    if (2 * (size_t)record.aligned.n_unheard > spelt->transcript.n_phones)
        return tp_fail(err, TP_ERR_DATA, "unheard_phones",
                       "%s: most of its phones or letters are not in %s; train a model on this corpus (add --refit, "
                       "and leave out aligner_model)",
                       audio, build->aligning->model_path.data);
    tp_status status =
        tp_timeline_make(&spelt->transcript, &record.aligned, record.segments, record.size, &spelt->timeline, err);
    if (status == TP_ERR_DATA) tp_error_prefix(err, "%s", audio);
    return status;
}
