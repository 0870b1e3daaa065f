/* Writing a folder's index: the files that depend on the whole corpus, such as manifests, lists and statistics. */
#ifndef TP_CORPUS_INDEX_WRITER_H
#define TP_CORPUS_INDEX_WRITER_H

#include "corpus/corpus.h"
#include "store/files.h"
#include "store/outputs.h"

typedef struct tp_index_writer tp_index_writer;

/* Appends the file to tp_index_text(out). */
typedef tp_status tp_index_filler(tp_index_writer *out, tp_error *err);

/* Starts as {0}, but for the corpus. */
struct tp_index_writer {
    const tp_corpus *corpus;
    const void *topic; /* for the filler */
    tp_entry entry;    /* these four are its scratch */
    tp_transcript transcript;
    tp_buf scratch, text;

    tp_index_filler *fill;
    tp_file_work file;
    tp_store_work tensors;
};

/* As tp_store_put_file. */
tp_status tp_index_write(tp_index_writer *out, const char *name, tp_index_filler *fill, const void *topic,
                         tp_error *err);

static inline tp_buf *tp_index_text(tp_index_writer *out) {
    return &out->file.writer.pending;
}

/* Writes out what has been appended once that is large, and reports a failure to append. */
static inline tp_status tp_index_drain(tp_index_writer *out, tp_error *err) {
    return tp_writer_drain(&out->file.writer, err);
}

/* Writes a file with a line for each kept item of one split. `put_line` finds the item as out->topic. */
tp_status tp_index_write_list(tp_index_writer *out, const char *name, bool is_training, tp_index_filler *put_line,
                              tp_error *err);

/* Fills out->entry, and the written and spoken text of out->transcript. */
tp_status tp_index_read_entry(tp_index_writer *out, const tp_item *item, tp_error *err);

/* One of a kept utterance's tensors, valid until the next call. They are read back rather than held during the build,
 * since most were perhaps not computed in this run. */
tp_status tp_index_read_back(tp_index_writer *out, const tp_item *item, tp_kind kind, tp_tensor *tensor, tp_error *err);

/* Makes a subfolder for files of the index, and leaves its path in out->scratch. */
tp_status tp_index_make_folder(tp_index_writer *out, const char *name, tp_error *err);

void tp_index_writer_free(tp_index_writer *out);

#endif
