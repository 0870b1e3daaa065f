#include "commands/align/stage.h"

#include "aligner/doubt.h"
#include "base/hash.h"
#include "commands/align/long.h"
#include "commands/align/readings.h"
#include "corpus/entry_text.h"
#include "corpus/read_ahead.h"
#include "store/sources.h"

#include <stdlib.h>
#include <string.h>

#define SHARD_EXTENSION ".aligned"

/* Raise this when the same model and clip come to give another alignment, so that reruns redo it. */
enum { ALGORITHM_VERSION = 6 };

void tp_aligning_free(tp_aligning *a) {
    tp_decoded_close(&a->decoded);
    tp_model_free(&a->model);
    tp_buf_free(&a->model_path);
    tp_buf_free(&a->trained);
    tp_aligned_cache_free(&a->results);
    free(a->result_offsets);
    tp_names_free(&a->unknown_words);
    tp_ints_free(&a->unknown_counts);
}

typedef struct {
    tp_aligning *aligning;
    bool is_in_build;
    tp_aligned_cache cache;
    tp_strings shard_caches; /* those that have been read into it */
    tp_buf path;
} stage;

typedef struct {
    tp_aligner_input input;
    tp_read_ahead ahead;
    tp_cepstra cepstra;
    tp_align_work align;
    tp_buf segments;
} worker;

static tp_status take_cepstra(tp_aligning *a, worker *w, bool is_needed_again, tp_error *err) {
    TP_TRY(tp_aligner_input_analyse(a->corpus, &a->decoded, is_needed_again, &w->input, a->simd, &w->cepstra, err));
    tp_model_normalise(&a->model, w->input.speaker.data, &w->cepstra);
    w->align.kernel = tp_mixture_kernel_for(a->simd);
    return TP_OK;
}

static tp_status align_afresh(tp_aligning *a, worker *w, tp_aligned_record *record, tp_error *err) {
    TP_TRY(take_cepstra(a, w, false, err));
    TP_TRY(tp_align_clip(&w->align, &a->model, &w->input.transcript.pronunciation, &w->cepstra, &record->aligned,
                         &w->segments, err));
    record->segments = (const uint8_t *)tp_buf_text(&w->segments);
    record->size = w->segments.size;
    if (record->size > 0) tp_loudest_pause_find(&w->align, w->input.loud.data, &record->aligned);
    return TP_OK;
}

static uint64_t key_of(const tp_aligning *a, const tp_aligner_input *input, const tp_record *record) {
    uint64_t inputs[] = {ALGORITHM_VERSION, a->simd, a->model_hash ^ tp_phonemizer_key(a->corpus->text.phonemizer),
                         record->source.key};
    uint64_t key = tp_hash_bytes(tp_hash_text(0, tp_buf_text(&input->speaker)), inputs, sizeof inputs);
    return tp_pronunciation_hash(key, &input->transcript.pronunciation);
}

static tp_status keep(tp_aligning *a, const tp_aligned_record *record, bool is_new, int64_t *offset, tp_error *err) {
    pthread_mutex_lock(&a->mutex);
    tp_status status = tp_aligned_cache_add(&a->results, record, offset, err);
    a->n_computed += is_new;
    pthread_mutex_unlock(&a->mutex);
    return status;
}

/* The choices are cached as a record of their own, in the place of its segments. Leaves the transcript as chosen. */
static tp_status choose_readings(stage *s, worker *w, size_t index, tp_error *err) {
    tp_aligning *a = s->aligning;
    const tp_corpus *corpus = a->corpus;
    tp_aligner_input *input = &w->input;
    uint64_t key = key_of(a, input, tp_item_record(corpus, &corpus->items[index]));
    tp_aligned_record record = {.key = tp_readings_hash(key, &input->transcript.expansions)};
    bool is_new = !tp_aligned_cache_find(&s->cache, record.key, &record);
    if (is_new) {
        TP_TRY(take_cepstra(a, w, true, err));
        TP_TRY(tp_align_adapt(&w->align, &a->model, &input->transcript.pronunciation, &w->cepstra, err));
        TP_TRY(tp_readings_choose(corpus, &a->model, input, &w->cepstra, &w->align, &w->segments, err));
        record.segments = (const uint8_t *)w->segments.data;
        record.size = w->segments.size;
    }
    uint8_t *choices = corpus->text.choices[index] = malloc(record.size);
    if (!choices) return tp_fail_memory(err);
    input->entry.choices = memcpy(choices, record.segments, record.size);
    TP_TRY(keep(a, &record, is_new, &(int64_t){0}, err));
    return tp_entry_transcribe(corpus, &input->entry, TP_WITH_PHONES, &input->transcript, err);
}

/* Leaves the record as it is if the entry is to be aligned whole. A build into the same folder has another key. */
static tp_status align_if_long(const stage *s, worker *w, uint64_t key, tp_aligned_record *record, bool *is_new,
                               tp_error *err) {
    const tp_aligning *a = s->aligning;
    *is_new = !tp_aligned_cache_find(&s->cache, tp_hash_text(key, "in pieces"), record);
    if (!*is_new) return TP_OK;
    tp_aligned_record made;
    if (tp_aligned_cache_find(&s->cache, key, &made) && made.aligned.span_s <= TP_MAX_TRAINING_CLIP_S) return TP_OK;
    TP_TRY(tp_long_entry_align(a->corpus, &a->model, a->simd, &w->input, &w->align, &made.aligned, &w->segments, err));
    if (w->segments.size > 0)
        *record = (tp_aligned_record){tp_hash_text(key, "in pieces"), made.aligned, w->segments.size,
                                      (const uint8_t *)w->segments.data};
    return TP_OK;
}

static tp_status align_or_reuse(stage *s, worker *w, size_t index, tp_error *err) {
    tp_aligning *a = s->aligning;
    const tp_corpus *corpus = a->corpus;
    const tp_item *item = &corpus->items[index];
    bool was_read;
    TP_TRY(tp_aligner_input_read(corpus, item, &w->input, err));
    TP_TRY(tp_store_identify_source(corpus->store, tp_item_record(corpus, item), w->input.path.data,
                                    tp_entry_part(&w->input.entry), &was_read, err));
    tp_aligned_record record = {0};
    bool is_new;
    if (a->takes_long_entries)
        TP_TRY(align_if_long(s, w, key_of(a, &w->input, tp_item_record(corpus, item)), &record, &is_new, err));
    if (record.size > 0) return keep(a, &record, is_new, &a->result_offsets[index], err);
    if (tp_has_several_readings(corpus, &w->input.transcript)) TP_TRY(choose_readings(s, w, index, err));
    record.key = key_of(a, &w->input, tp_item_record(corpus, item));
    is_new = !tp_aligned_cache_find(&s->cache, record.key, &record);
    if (is_new) TP_TRY(align_afresh(a, w, &record, err));
    if (is_new || was_read) tp_read_ahead_of(corpus, item, &w->ahead);
    return keep(a, &record, is_new, &a->result_offsets[index], err);
}

static tp_status take_item(void *shared, void *state, size_t index, tp_error *err) {
    stage *s = shared;
    worker *w = state;
    const tp_corpus *corpus = s->aligning->corpus;
    tp_item *item = &corpus->items[index];
    if (item->outcome != TP_PENDING || !tp_item_is_ours(corpus, item)) return TP_OK;
    tp_status status = align_or_reuse(s, w, index, err);
    if (s->is_in_build) return status == TP_ERR_DATA ? TP_OK : status;
    return tp_item_reject(corpus, item, w->input.entry.audio_filepath, status, err);
}

static void stop_worker(void *state) {
    worker *w = state;
    tp_aligner_input_free(&w->input);
    tp_read_ahead_free(&w->ahead);
    tp_floats_free(&w->cepstra.values);
    tp_align_work_free(&w->align);
    tp_buf_free(&w->segments);
}

/* As with the ledger, a shard keeps a cache of its own and a whole build takes them all in. Leaves ours in s->path. */
static tp_status read_caches(stage *s, tp_error *err) {
    const tp_store *store = s->aligning->corpus->store;
    TP_TRY(tp_path_join(store->dir.data, TP_STATE_ALIGNED, &s->path, err));
    TP_TRY(tp_aligned_cache_read(&s->cache, s->path.data, err));
    if (store->shard.count > 0) {
        TP_TRY(tp_shard_path(store->dir.data, store->shard, SHARD_EXTENSION, &s->path, err));
        return tp_aligned_cache_read(&s->cache, s->path.data, err);
    }
    TP_TRY(tp_shard_files(store->dir.data, SHARD_EXTENSION, &s->shard_caches, err));
    for (size_t i = 0; i < s->shard_caches.count; i++)
        TP_TRY(tp_aligned_cache_read(&s->cache, s->shard_caches.items[i], err));
    return TP_OK;
}

static bool has_aligned_training(const tp_aligning *a) {
    for (size_t i = 0; i < a->corpus->n_items; i++)
        if (a->result_offsets[i] >= 0 && tp_item_is_training(a->corpus, &a->corpus->items[i])) return true;
    return false;
}

/* A run that was cut short, or that found no audio, keeps the earlier records too: the next one will want them. */
static tp_status save_cache(stage *s, bool is_complete, tp_error *err) {
    tp_aligning *a = s->aligning;
    tp_store *store = a->corpus->store;
    bool keeps_all = !is_complete || !has_aligned_training(a);
    bool is_same = a->n_computed == 0 && (keeps_all || a->results.offsets.count == s->cache.offsets.count);
    if (is_same && s->shard_caches.count == 0 && store->shard.count == 0) return TP_OK;
    if (s->is_in_build) TP_TRY(tp_store_will_change(store, err));
    TP_TRY(tp_aligned_cache_write(&a->results, keeps_all ? &s->cache : NULL, s->path.data, err));
    for (size_t i = 0; i < s->shard_caches.count; i++) TP_TRY(tp_file_remove(s->shard_caches.items[i], err));
    return TP_OK;
}

static tp_status run(stage *s, tp_error *err) {
    tp_aligning *a = s->aligning;
    size_t n_items = a->corpus->n_items;
    if (!(a->result_offsets = calloc(n_items, sizeof *a->result_offsets))) return tp_fail_memory(err);
    for (size_t i = 0; i < n_items; i++) a->result_offsets[i] = -1;
    TP_TRY(read_caches(s, err));
    tp_aligned_cache_index(&s->cache);
    tp_task task = {"Aligning", n_items, s, sizeof(worker), NULL, take_item, NULL, stop_worker};
    tp_status status = tp_pool_run(a->corpus->pool, &task, err);
    if (status == TP_OK) return save_cache(s, true, err);
    tp_error ignored;
    save_cache(s, false, &ignored);
    return status;
}

tp_status tp_aligning_run(tp_aligning *aligning, bool is_in_build, tp_error *err) {
    if (!tp_corpus_aligns(aligning->corpus)) return TP_OK;
    stage s = {aligning, is_in_build};
    tp_status status = run(&s, err);
    tp_aligned_cache_free(&s.cache);
    tp_strings_free(&s.shard_caches);
    tp_buf_free(&s.path);
    return status;
}

static bool find_record(const tp_aligning *a, const tp_item *item, tp_aligned_record *record) {
    int64_t offset = a->result_offsets ? a->result_offsets[item - a->corpus->items] : -1;
    if (offset >= 0) *record = tp_aligned_cache_at(&a->results, offset);
    return offset >= 0;
}

bool tp_item_aligned(const tp_aligning *aligning, const tp_item *item, tp_aligned_record *record) {
    return find_record(aligning, item, record) && record->size > 0;
}

tp_status tp_item_timeline(const tp_aligning *aligning, const tp_item *item, const tp_entry *entry,
                           const tp_transcript *transcript, tp_timeline *timeline, tp_error *err) {
    const char *audio = entry->audio_filepath;
    tp_aligned_record record;
    if (!find_record(aligning, item, &record))
        return tp_fail(err, TP_ERR_DATA, "alignment_missing",
                       "%s: the aligner could not read it, though it can be read now; run the build again", audio);
    if (record.size == 0)
        return tp_fail(err, TP_ERR_DATA, "too_many_tokens",
                       "%s: its %zu words cannot be aligned with %.2f s of audio; check that the transcript belongs to "
                       "this clip, and has spaces between its words",
                       audio, transcript->pronunciation.n_words, record.aligned.span_s);
    if (2 * (size_t)record.aligned.n_unheard > transcript->pronunciation.n_phones)
        return tp_fail(err, TP_ERR_DATA, "unheard_phones",
                       "%s: most of its phones or letters are not in %s; train a model on this corpus (add --refit, "
                       "and leave out aligner_model)",
                       audio, aligning->model_path.data);
    tp_status status =
        tp_timeline_make(&transcript->pronunciation, &record.aligned, record.segments, record.size, timeline, err);
    if (status == TP_ERR_DATA) tp_error_prefix(err, "%s", audio);
    return status;
}
