/* Refusing a build that would replace or remove one of its own inputs, with TP_ERR_USAGE "output_replaces_input". */
#ifndef TP_STORE_INPUTS_H
#define TP_STORE_INPUTS_H

#include "store/store.h"

/* For a manifest, a table or the like; `path` may be NULL. `manifests` has the names that the build's manifests keep.
 * It takes account of the ledger once that has been read. */
tp_status tp_store_protect_input(const tp_store *store, const tp_strings *manifests, const char *path, tp_error *err);

/* One thread's scratch for recordings. Starts as {0}. */
typedef struct {
    tp_buf real, scratch;
} tp_input_work;

/* For a recording, once the ids are given. `audio_folder` is the output folder's. */
tp_status tp_store_protect_recording(const tp_store *store, const tp_file_facts *audio_folder, tp_kind_set kinds,
                                     const char *path, tp_input_work *work, tp_error *err);

#endif
