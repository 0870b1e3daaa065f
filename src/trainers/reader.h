/* How a trainer reads its data, as a table of functions. `verify` calls them in this order, and does all the rest.
 * trainers/list_reader.h has most of what a trainer with lists needs. */
#ifndef TP_TRAINERS_READER_H
#define TP_TRAINERS_READER_H

#include "trainers/loaded.h"

/* How a fault is reported. */
typedef struct {
    bool is_harmless; /* and is not reported */
    tp_severity severity;
    const char *where, *cause, *fix; /* each may be NULL; the first is a file */
} tp_advice;

/* read_index, locate and load are needed. Any other member may be 0 or NULL. */
struct tp_reader {
    const char *name; /* in messages, in place of "the trainer" */
    const tp_versions *versions;
    size_t state_bytes;        /* of verify->state, which starts as zeros */
    bool reads_trainer_config; /* and num_symbols and num_speakers; see trainers/trainer_config.h */

    /* Whether verify->dir, which no build wrote, is for this trainer. The default one gets those that none claims. */
    bool (*recognises)(tp_verify *verify);

    /* Adds the sets and their samples: those of the folder or, for a trainer with YAML files, those of the command.
     * A fault of the data is a finding, and no failure. */
    tp_status (*read_index)(tp_verify *verify, tp_error *err);

    /* Before the samples of each set. It may change what --deep computes. */
    tp_status (*begin_scan)(tp_scan *scan, tp_error *err);

    /* For workers. The first gives loaded->sample its place, its audio's path (empty if it has none) and, if it is from
     * a manifest, its entry. The second then loads it, and leaves from_entry.n_frames 0 if it has no length. */
    tp_status (*locate)(const tp_verify *verify, tp_loaded *loaded, tp_error *err);
    tp_status (*load)(const tp_scan *scan, tp_chain *audio, tp_loaded *loaded, tp_error *err);

    /* For workers. Changes the report of a fault of loaded->from_entry or of loaded->from_files. */
    void (*advise)(const tp_scan *scan, const tp_loaded *loaded, const tp_fault *fault, bool is_of_entry,
                   tp_advice *advice);

    /* What shows only across samples or in the configuration. */
    tp_status (*check)(tp_verify *verify, tp_error *err);

    /* Adds what it knows of a wrong length. One that it leaves with no cause is diagnosed from the audio. */
    void (*explain)(tp_verify *verify, tp_mismatch *mismatch);

    /* Holds the mel of request->vocoder to that of the folder or the command. Only the default trainer has it, and it
     * is called for the folders of every trainer, so it may not use verify->state. */
    tp_status (*compare_vocoder)(tp_verify *verify, tp_error *err);

    void (*free_state)(void *state); /* what it holds, but not itself */
};

#endif
