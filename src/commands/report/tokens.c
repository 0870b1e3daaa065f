/* How often each symbol occurs in the stored tokens of the clips that were kept. */
#include "commands/report/page.h"

#include <stdlib.h>

typedef struct {
    const tp_page *page;
    pthread_mutex_t lock;
    int64_t *counts; /* [symbols.size] */
    size_t n_unread;
} tally;

typedef struct {
    tp_tensor_reader reader;
    tp_ints ids;
} counter;

static tp_status count_clip(void *shared, void *worker, size_t index, tp_error *err) {
    tally *t = shared;
    counter *c = worker;
    const tp_page_clip *clip = &t->page->clips[index];
    tp_tensor tensor;
    if (!clip->is_kept) return TP_OK;
    tp_status status =
        tp_page_read_tensor(t->page, &c->reader, TP_KIND_TOKENS, t->page->ids.data + clip->id, &tensor, err);
    if (status == TP_OK) status = tp_tensor_to_ints(&tensor, &c->ids, err);
    if (status != TP_ERR_DATA) TP_TRY(status);
    pthread_mutex_lock(&t->lock);
    t->n_unread += status != TP_OK;
    for (size_t i = 0; i < c->ids.count && status == TP_OK; i++)
        if (c->ids.data[i] >= 0 && c->ids.data[i] < t->page->symbols.size) t->counts[c->ids.data[i]]++;
    pthread_mutex_unlock(&t->lock);
    return TP_OK;
}

static void stop_counter(void *worker) {
    counter *c = worker;
    tp_tensor_reader_free(&c->reader);
    tp_ints_free(&c->ids);
}

static int compare_counts(const void *a, const void *b, void *shared) {
    const tally *t = shared;
    int64_t i = *(const int64_t *)a, j = *(const int64_t *)b;
    const int64_t *ids = t->page->symbols.ids.data;
    int64_t more = t->counts[ids[i]] - t->counts[ids[j]];
    return more ? (more > 0 ? 1 : -1) : (i > j) - (i < j);
}

/* The rarest first, since those matter most if not all fit. */
static tp_status put_counts(tp_page *page, tally *t, tp_ints *order, tp_error *err) {
    const tp_id_table *symbols = &page->symbols;
    tp_task task = {"Counting tokens", page->n_clips, t, sizeof(counter), NULL, count_clip, NULL, stop_counter};
    TP_TRY(tp_pool_run(&page->request->pool, &task, err));
    TP_TRY(tp_names_sorted(&symbols->names, order, err));
    qsort_r(order->data, order->count, sizeof *order->data, compare_counts, t);
    size_t end_bytes = page->html.size + TP_TOKENS_BYTES;
    tp_json_int(&page->json, "n_symbols", (int64_t)order->count);
    tp_json_open(&page->json, "tokens", '[');
    for (size_t i = 0; i < order->count && page->html.size < end_bytes; i++) {
        tp_json_open(&page->json, NULL, '[');
        tp_page_text(page, NULL, tp_names_at(&symbols->names, (size_t)order->data[i]), TP_NAME_BYTES);
        tp_json_int(&page->json, NULL, t->counts[symbols->ids.data[order->data[i]]]);
        tp_json_close(&page->json, ']');
    }
    tp_json_close(&page->json, ']');
    if (t->n_unread == 0) return TP_OK;
    return tp_findings_note(&page->findings, TP_WARNING, "tokens_uncounted", (tp_place){0}, err,
                            "the tokens of %zu clips could not be read, and are not counted; run `ttsprep verify`",
                            t->n_unread);
}

tp_status tp_page_put_tokens(tp_page *page, tp_error *err) {
    if (page->symbols.size == 0) return TP_OK;
    tally t = {page, PTHREAD_MUTEX_INITIALIZER, calloc((size_t)page->symbols.size, sizeof *t.counts)};
    tp_ints order = {0};
    tp_status status = t.counts ? put_counts(page, &t, &order, err) : tp_fail_memory(err);
    free(t.counts);
    tp_ints_free(&order);
    return status;
}
