#include "corpus/read_ahead.h"

enum {
    CLIPS_AHEAD = 16,   /* past those that the threads are working on: on two threads some 40 ms of sentences, or a few
                           seeks of a disk */
    MAX_BYTES = 4 << 20 /* 40 s at 48 kHz; the system reads ahead by itself in a file that is longer */
};

void tp_read_ahead_of(const tp_corpus *corpus, const tp_item *current, tp_read_ahead *ahead) {
    size_t n_threads = corpus->pool->n_threads > 1 ? (size_t)corpus->pool->n_threads : 1;
    size_t stride =
        corpus->store->shard.count > 0 ? (size_t)corpus->store->shard.count : 1; /* between a shard's items */
    size_t index = (size_t)(current - corpus->items) + (n_threads + CLIPS_AHEAD) * stride;
    if (index >= corpus->n_items) return;
    /* Another thread may have reached that item, so its outcome and its record are not ours to look at. */
    const tp_item *item = &corpus->items[index];
    tp_error ignored;
    /* Which bytes an offset stands for is not known before the file is opened. */
    if (tp_item_parse(corpus, item, &ahead->entry, &ignored) == TP_OK && !ahead->entry.has_offset &&
        tp_item_locate(corpus, item, ahead->entry.audio_filepath, &ahead->path, &ignored) == TP_OK)
        tp_file_prefetch(ahead->path.data, MAX_BYTES);
}

void tp_read_ahead_free(tp_read_ahead *ahead) {
    tp_entry_free(&ahead->entry);
    tp_buf_free(&ahead->path);
}
