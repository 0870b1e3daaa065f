#include "commands/build/expansions.h"

#include "base/words.h"
#include "corpus/index_writer.h"

#include <math.h>
#include <stdlib.h>

enum { DOUBTFUL_PERCENT = 10 };

typedef struct {
    uint32_t item, index; /* of the expansion in its text */
    uint8_t doubt_percent;
} row;

typedef struct {
    row *items;
    size_t count, capacity;
} rows;

static bool was_heard(const tp_index_writer *out, size_t index) {
    const tp_expansions *expansions = &out->transcript.expansions;
    return out->entry.choices && expansions->items[index].n_readings > 1 &&
           out->entry.choices[expansions->count + index] != TP_NOT_HEARD;
}

/* The chance that another reading was spoken: by the audio if that chose, and otherwise by the priors alone. */
static uint8_t doubt_percent(const tp_index_writer *out, size_t index) {
    const tp_expansions *expansions = &out->transcript.expansions;
    if (was_heard(out, index)) return out->entry.choices[expansions->count + index];
    double odds = 0;
    for (size_t i = 0; i < expansions->items[index].n_readings; i++)
        odds += expf(tp_expansion_prior(expansions, index, i));
    return (uint8_t)lround(100 * (1 - 1 / odds));
}

static int compare_rows(const void *a, const void *b) {
    const row *x = a, *y = b;
    if (x->doubt_percent != y->doubt_percent) return y->doubt_percent - x->doubt_percent;
    return x->item != y->item ? (x->item > y->item) - (x->item < y->item)
                              : (x->index > y->index) - (x->index < y->index);
}

static tp_status gather(tp_index_writer *out, rows *all, tp_expansion_counts *counts, tp_error *err) {
    const tp_corpus *corpus = out->corpus;
    for (uint32_t i = 0; i < corpus->n_items; i++) {
        if (!corpus->items[i].has_expansions || !tp_item_is_kept(&corpus->items[i])) continue;
        TP_TRY(tp_index_read_entry(out, &corpus->items[i], err));
        size_t count = out->transcript.expansions.count;
        if (!tp_grow(&all->items, &all->capacity, all->count + count, sizeof *all->items)) return tp_fail_memory(err);
        for (uint32_t index = 0; index < count; index++) {
            all->items[all->count++] = (row){i, index, doubt_percent(out, index)};
            counts->n_doubtful += doubt_percent(out, index) >= DOUBTFUL_PERCENT;
        }
        counts->n_texts++;
    }
    counts->count = all->count;
    return TP_OK;
}

static tp_status put_row(tp_index_writer *out, row r, tp_error *err) {
    const tp_item *item = &out->corpus->items[r.item];
    const tp_expansions *expansions = &out->transcript.expansions;
    TP_TRY(tp_index_read_entry(out, item, err));
    tp_expansion expansion = expansions->items[r.index];
    size_t choice = out->entry.choices ? out->entry.choices[r.index] : 0;
    tp_place place = tp_item_place(out->corpus, item, NULL);
    tp_buf_clear(&out->text);
    tp_buf_append(&out->text, out->transcript.composed.data + expansion.start, expansion.end - expansion.start);
    TP_TRY(tp_buf_status(&out->text, err));
    tp_json json = {.out = tp_index_text(out)};
    tp_json_open(&json, NULL, '{');
    tp_json_string(&json, "written", out->text.data);
    tp_json_string(&json, "spoken", tp_expansion_words(expansions, r.index, choice));
    tp_json_double(&json, "doubt", r.doubt_percent / 100.0);
    tp_json_string(&json, "chosen_by",
                   !was_heard(out, r.index)        ? "text"
                   : tp_corpus_aligns(out->corpus) ? "audio"
                                                   : "alignment");
    tp_json_open(&json, "others", '[');
    for (size_t i = 0; i < expansion.n_readings; i++)
        if (i != choice) tp_json_string(&json, NULL, tp_expansion_words(expansions, r.index, i));
    tp_json_close(&json, ']');
    tp_json_string(&json, "id", tp_item_id(out->corpus, item));
    tp_json_string(&json, "manifest", tp_path_name(place.manifest));
    tp_json_int(&json, "line", (int64_t)place.line);
    tp_json_int(&json, "index", r.index);
    tp_json_close(&json, '}');
    return tp_index_drain(out, err);
}

static tp_status fill(tp_index_writer *out, tp_error *err) {
    const rows *all = out->topic;
    for (size_t i = 0; i < all->count; i++) TP_TRY(put_row(out, all->items[i], err));
    return TP_OK;
}

tp_status tp_expansions_write(const tp_corpus *corpus, tp_expansion_counts *counts, tp_error *err) {
    tp_index_writer out = {corpus};
    rows all = {0};
    tp_status status = gather(&out, &all, counts, err);
    if (status == TP_OK && all.count > 0) {
        qsort(all.items, all.count, sizeof *all.items, compare_rows);
        status = tp_index_write(&out, TP_EXPANSIONS_JSONL, fill, &all, err);
    }
    free(all.items);
    tp_index_writer_free(&out);
    return status;
}

void tp_expansions_describe(const tp_corpus *corpus, tp_expansion_counts counts, tp_buf *text) {
    if (counts.count == 0) return;
    tp_buf_printf(text, "  spelled    %zu %s in %zu %s (see " TP_EXPANSIONS_JSONL ")", counts.count,
                  tp_plural(counts.count, "number or abbreviation", "numbers and abbreviations"), counts.n_texts,
                  tp_plural(counts.n_texts, "text", "texts"));
    if (counts.n_doubtful > 0) tp_buf_printf(text, "; %zu may have been read otherwise", counts.n_doubtful);
    tp_buf_puts(text, counts.n_doubtful > 0 && !corpus->has_durations ? ", which durations=align would hear\n" : "\n");
}
