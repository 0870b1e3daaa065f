/* An utterance's files: whether they are current, writing them and reading them back. Threads may call these at once,
 * each for its own records. */
#ifndef TP_STORE_OUTPUTS_H
#define TP_STORE_OUTPUTS_H

#include "store/store.h"

/* One thread's. Starts as {0}. */
typedef struct {
    tp_buf path, bytes;
    tp_scheme_encoder encoder;
    tp_tensor_file parsed;
} tp_store_work;

void tp_store_work_free(tp_store_work *work);

/* After tp_store_identify_source. A record that has no files takes over those that the same audio has under an id which
 * is no longer listed, as when a recording was renamed. */
tp_status tp_store_adopt(tp_store *store, tp_record *record, tp_store_work *work, tp_error *err);

/* What an utterance is to have. */
typedef struct {
    tp_kind_set wanted, stale;
    uint64_t keys[TP_N_KINDS];
} tp_outputs;

/* Sets `stale` to those of the wanted files that are missing, damaged or made from something else. */
tp_status tp_store_find_stale(tp_store *store, const tp_record *record, tp_outputs *outputs, tp_store_work *work,
                              tp_error *err);

/* Only those of the stale files are read. */
typedef struct {
    tp_tensor tensors[TP_N_TENSORS]; /* as tp_scheme_encode takes them */
    tp_bytes wav[2];                 /* one after the other */
    const char *link_target;         /* if the facts say that the audio is linked */
    const tp_clip_facts *facts;
    tp_place place; /* for the warning about a file that was edited, which is set aside */
} tp_contents;

/* Writes the stale files, removes those that are not wanted, and records the facts. */
tp_status tp_store_put(tp_store *store, tp_record *record, const tp_outputs *outputs, const tp_contents *contents,
                       tp_store_work *work, tp_error *err);

/* A tensor as it is stored, valid until the work is next used. work->bytes holds its file. */
tp_status tp_store_get(const tp_store *store, const tp_record *record, tp_kind kind, tp_store_work *work,
                       tp_tensor *tensor, tp_error *err);

#endif
