/* Writes files that depend on the whole corpus, after the workers, and keeps the ledger's account of them. */
#ifndef TP_PIPELINE_CORPUS_WRITER_H
#define TP_PIPELINE_CORPUS_WRITER_H

#include "pipeline/entry_text.h"
#include "pipeline/state.h"

/* Starts as {0}, but for the build. */
typedef struct {
    tp_build *build;
    tp_writer writer;  /* the file being filled */
    const void *topic; /* for the function that fills it */
    tp_entry entry;    /* these four are that function's scratch */
    tp_entry_text spoken;
    tp_buf scratch, text;

    tp_names written; /* ledger ids */
    tp_buf id, path, aside, bytes;
    tp_tensor_file parsed;
} tp_corpus_writer;

typedef tp_status tp_corpus_fill(tp_corpus_writer *out, tp_error *err);

/* `name` is relative to the output folder. A file that comes out as it was keeps its time, and one that a person has
 * edited is set aside, with a warning. */
tp_status tp_corpus_write(tp_corpus_writer *out, const char *name, tp_corpus_fill *fill, const void *topic,
                          tp_error *err);

/* One of a kept utterance's tensors, valid until the next call. They are read back rather than held during the build,
 * since most were perhaps not computed in this run. */
tp_status tp_corpus_read_back(tp_corpus_writer *out, const tp_item *item, tp_file_kind file, tp_tensor *tensor,
                              tp_error *err);

/* Removes those of an earlier build that this one did not write. One that was edited has become the user's, and stays.
 */
tp_status tp_corpus_remove_outdated(tp_corpus_writer *out, tp_error *err);

void tp_corpus_writer_free(tp_corpus_writer *out);

#endif
