#include "pipeline/read_ahead.h"

enum {
    CLIPS_AHEAD = 16,   /* beyond those in hand: on two threads some 40 ms of sentences, or a few seeks of a disk */
    MAX_BYTES = 4 << 20 /* 40 s at 48 kHz; the system reads ahead by itself in a file that is longer */
};

void tp_read_ahead_of(const tp_build *build, const tp_item *current, tp_read_ahead *ahead) {
    const tp_build_request *request = build->request;
    size_t n_in_hand = request->pool.n_threads > 1 ? (size_t)request->pool.n_threads : 1;
    size_t stride = request->n_shards > 0 ? (size_t)request->n_shards : 1; /* between the items of one shard */
    size_t index = (size_t)(current - build->items) + (n_in_hand + CLIPS_AHEAD) * stride;
    if (index >= build->n_items) return;
    /* Another thread may have reached that item, so its outcome and its record are not ours to look at. */
    const tp_item *item = &build->items[index];
    tp_error ignored;
    /* Which bytes an offset stands for is not known before the file is opened. */
    if (tp_item_parse(build, item, &ahead->entry, &ignored) == TP_OK && !ahead->entry.has_offset &&
        tp_item_locate(build, item, ahead->entry.audio_filepath, &ahead->path, &ignored) == TP_OK)
        tp_file_prefetch(ahead->path.data, MAX_BYTES);
}

void tp_read_ahead_free(tp_read_ahead *ahead) {
    tp_entry_free(&ahead->entry);
    tp_buf_free(&ahead->path);
}
