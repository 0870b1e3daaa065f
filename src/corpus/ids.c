#include "corpus/ids.h"

#include "base/hash.h"
#include "base/utf8.h"
#include "corpus/hashed_id.h"
#include "corpus/table_label.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct tp_stem_use {
    uint64_t first_path_hash;
    const tp_item *first;
    bool is_shared; /* by another line, or with a stem that differs only in case or in the form of its accents */
    bool has_several_paths;
} stem_use;

tp_status tp_ids_note(tp_ids *ids, tp_item *item, const tp_entry *entry, tp_error *err) {
    size_t index, n_stems = ids->stems.count;
    uint64_t path_hash = tp_hash_text(0, entry->audio_filepath);
    if (!tp_grow(&ids->uses, &ids->uses_capacity, n_stems + 1, sizeof *ids->uses)) return tp_fail_memory(err);
    TP_TRY(tp_path_stem(entry->audio_filepath, &ids->text, err));
    TP_TRY(tp_names_add(&ids->stems, ids->text.data, &index, err));
    stem_use *use = &ids->uses[index];
    if (index == n_stems) *use = (stem_use){.first_path_hash = path_hash, .first = item};
    use->is_shared = index < n_stems;
    item->record = (uint32_t)index;
    item->has_stem = true;
    /* Two corpora may both have wavs/1.wav, and one file may be written in two ways. */
    bool is_same = path_hash == use->first_path_hash && item->manifest == use->first->manifest;
    if (use->has_several_paths || is_same) return TP_OK;
    TP_TRY(tp_repeats_same_file(&ids->repeats, ids->corpus, item, entry, use->first, &is_same, err));
    use->has_several_paths = !is_same;
    return TP_OK;
}

typedef struct {
    uint64_t hash;
    size_t stem;
} folded_stem;

static int compare_folded(const void *a, const void *b) {
    uint64_t x = ((const folded_stem *)a)->hash, y = ((const folded_stem *)b)->hash;
    return (x > y) - (x < y);
}

/* Take1.wav and take1.wav would be one file on the disks of Windows and macOS, where the folder may be or go. */
static tp_status find_case_twins(tp_ids *ids, tp_error *err) {
    size_t count = ids->stems.count;
    folded_stem *sorted = calloc(count + 1, sizeof *sorted);
    if (!sorted) return tp_fail_memory(err);
    for (size_t i = 0; i < count && !ids->text.failed; i++) {
        tp_buf_truncate(&ids->text, 0);
        tp_buf_puts(&ids->text, tp_names_at(&ids->stems, i));
        tp_path_fold(&ids->text);
        sorted[i] = (folded_stem){tp_hash_text(0, tp_buf_text(&ids->text)), i};
    }
    qsort(sorted, count, sizeof *sorted, compare_folded);
    for (size_t i = 1; i < count; i++)
        if (sorted[i].hash == sorted[i - 1].hash)
            ids->uses[sorted[i].stem].is_shared = ids->uses[sorted[i - 1].stem].is_shared = true;
    free(sorted);
    return tp_buf_status(&ids->text, err);
}

static bool serves_as_id(const tp_ids *ids, size_t stem) {
    size_t size = strlen(tp_names_at(&ids->stems, stem));
    return !ids->uses[stem].is_shared && size > 0 && size <= TP_MAX_STEM_BYTES;
}

static bool is_taken(const tp_ids *ids, const char *id) {
    size_t stem = tp_names_find(&ids->stems, id);
    return tp_names_find(&ids->taken, id) != TP_NO_INDEX || (stem != TP_NO_INDEX && serves_as_id(ids, stem));
}

/* Leaves the hashed id in ids->text, with a number if that is still not enough. */
static tp_status make_hashed_id(tp_ids *ids, const tp_item *item, const char *stem, tp_error *err) {
    if (tp_item_parse(ids->corpus, item, &ids->entry, err) == TP_ERR_SYSTEM) return TP_ERR_SYSTEM;
    tp_hashed_id(&ids->entry, stem, &ids->text);
    size_t hashed_bytes = ids->text.size;
    for (size_t copy = 2; !ids->text.failed && is_taken(ids, ids->text.data); copy++) {
        tp_buf_truncate(&ids->text, hashed_bytes);
        tp_buf_printf(&ids->text, "-%zu", copy);
    }
    TP_TRY(tp_buf_status(&ids->text, err));
    TP_TRY(tp_names_add(&ids->taken, ids->text.data, NULL, err));
    return item->outcome == TP_PENDING ? tp_repeats_note(&ids->repeats, ids->corpus, item, &ids->entry, err) : TP_OK;
}

static tp_status give_id(tp_ids *ids, tp_item *item, tp_error *err) {
    tp_corpus *corpus = ids->corpus;
    const char *id = tp_names_at(&ids->stems, item->record);
    item->shares_stem = ids->uses[item->record].has_several_paths;
    if (!serves_as_id(ids, item->record)) {
        TP_TRY(make_hashed_id(ids, item, id, err));
        id = ids->text.data;
    }
    if (corpus->rules->make_id) {
        const char *speaker = item->speaker < 0
                                  ? TP_UNNAMED_SPEAKER
                                  : tp_label_text(tp_names_at(&corpus->speaker_labels, (size_t)item->speaker));
        tp_status status = corpus->rules->make_id(speaker, id, &ids->layout_id, err);
        if (status == TP_ERR_DATA && item->outcome != TP_PENDING) return TP_OK;
        if (status != TP_OK) return tp_item_reject(corpus, item, NULL, status, err);
        id = ids->layout_id.data;
    }
    if (!tp_item_is_ours(corpus, item)) return TP_OK;
    size_t index;
    TP_TRY(tp_ledger_add(&corpus->store->ledger, id, &index, err));
    corpus->store->ledger.records[index].is_listed = item->has_record = true;
    item->record = (uint32_t)index;
    return TP_OK;
}

tp_status tp_ids_give(tp_ids *ids, tp_error *err) {
    TP_TRY(find_case_twins(ids, err));
    for (tp_item *item = ids->corpus->items; item < ids->corpus->items + ids->corpus->n_items; item++)
        if (item->has_stem) TP_TRY(give_id(ids, item, err));
    return TP_OK;
}

void tp_ids_free(tp_ids *ids) {
    tp_names_free(&ids->stems);
    free(ids->uses);
    tp_names_free(&ids->taken);
    tp_repeats_free(&ids->repeats);
    tp_entry_free(&ids->entry);
    tp_buf_free(&ids->text);
    tp_buf_free(&ids->layout_id);
}
