#include "corpus/index_writer.h"

#include "corpus/entry_text.h"

static tp_status call_filler(void *user, tp_writer *writer, tp_error *err) {
    (void)writer;
    return ((tp_index_writer *)user)->fill(user, err);
}

tp_status tp_index_write(tp_index_writer *out, const char *name, tp_index_filler *fill, const void *topic,
                         tp_error *err) {
    out->fill = fill;
    out->topic = topic;
    return tp_store_put_file(out->corpus->store, name, call_filler, out, &out->file, err);
}

typedef struct {
    bool is_training;
    tp_index_filler *put_line;
} list;

static tp_status fill_list(tp_index_writer *out, tp_error *err) {
    const tp_corpus *corpus = out->corpus;
    const list *wanted = out->topic;
    for (const tp_item *item = corpus->items; item < corpus->items + corpus->n_items; item++) {
        if (!tp_item_is_kept(item) || tp_item_is_training(corpus, item) != wanted->is_training) continue;
        out->topic = item;
        TP_TRY(wanted->put_line(out, err));
        TP_TRY(tp_index_drain(out, err));
    }
    return TP_OK;
}

tp_status tp_index_write_list(tp_index_writer *out, const char *name, bool is_training, tp_index_filler *put_line,
                              tp_error *err) {
    return tp_index_write(out, name, fill_list, &(list){is_training, put_line}, err);
}

tp_status tp_index_read_entry(tp_index_writer *out, const tp_item *item, tp_error *err) {
    TP_TRY(tp_item_parse(out->corpus, item, &out->entry, err));
    return tp_entry_transcribe(out->corpus, &out->entry, 0, &out->transcript, err);
}

tp_status tp_index_read_back(tp_index_writer *out, const tp_item *item, tp_kind kind, tp_tensor *tensor,
                             tp_error *err) {
    return tp_store_get(out->corpus->store, tp_item_record(out->corpus, item), kind, &out->tensors, tensor, err);
}

tp_status tp_index_make_folder(tp_index_writer *out, const char *name, tp_error *err) {
    TP_TRY(tp_path_join(out->corpus->store->dir.data, name, &out->scratch, err));
    TP_TRY(tp_make_folders(out->scratch.data, err));
    return tp_remove_temporaries(out->scratch.data, err);
}

void tp_index_writer_free(tp_index_writer *out) {
    tp_entry_free(&out->entry);
    tp_transcript_free(&out->transcript);
    tp_buf_free(&out->scratch);
    tp_buf_free(&out->text);
    tp_file_work_free(&out->file);
    tp_store_work_free(&out->tensors);
}
