/* A trainer: all that is special to one value of `layout`, as a table of values and functions. Whatever is 0 or NULL
 * gives the plain behaviour. trainers/registry.h lists them. */
#ifndef TP_TRAINERS_TRAINER_H
#define TP_TRAINERS_TRAINER_H

#include "corpus/index_writer.h"
#include "corpus/utterance.h"

/* A file of the index that names the folder's own path, which `relocate` changes. */
typedef struct {
    const char *name;
    void (*quote)(tp_buf *out, const char *text); /* appends a string between single characters; NULL if it is bare */
    bool is_optional;
} tp_placed_file;

enum { TP_MAX_PLACED_FILES = 3 };

/* For a trainer whose YAML files and checkpoints can stand in for our settings. */
typedef struct {
    bool (*reads)(const char *path); /* by its extension */
    /* The settings, which have the defaults, keep a pointer to the command. They may be NULL. */
    tp_status (*read)(const char *path, const char *const *overrides, size_t n_overrides, tp_hydra_command *command,
                      tp_settings *settings, tp_error *err);
    /* Refuses settings from a file whose trainer would not read what `build` writes. */
    tp_status (*check_buildable)(const tp_settings *settings, tp_error *err);
    const char *kinds; /* of the files that it reads, to end a list in a message */
} tp_yaml_settings;

typedef struct tp_reader tp_reader;

typedef struct {
    tp_layout layout; /* its name, its defaults, its recipe, and the settings that it refuses */
    tp_scheme scheme; /* where its files lie, and their shapes */
    tp_corpus_rules rules;
    bool sums_voiced_energy; /* for its statistics, so pitch and energy are always computed together */
    bool sums_mel;           /* for its statistics, so the mel is computed even if it is not stored */

    /* ---- Its limits. TP_ERR_DATA from the last two rejects the utterance. */

    /* Once the id tables are made. */
    tp_status (*check_corpus)(const tp_corpus *corpus, tp_error *err);
    /* Once the tokens are made. With cuts_outer_pauses it shortens them, and says in the facts what audio goes. */
    tp_status (*take_tokens)(const tp_corpus *corpus, tp_utterance *utterance, tp_error *err);
    /* Once the features are made, which it may change. */
    tp_status (*take_features)(tp_utterance *utterance, tp_floats *scratch, tp_error *err);

    /* ---- Its index, beside the manifests and tables that every layout has */

    tp_status (*write_index)(tp_index_writer *out, tp_error *err); /* needed; each split has a kept entry */
    tp_index_filler *fill_speakers;                                /* for speakers.json */
    tp_placed_file placed_files[TP_MAX_PLACED_FILES];

    /* ---- What the user is told */

    tp_status (*warn)(const tp_corpus *corpus, tp_error *err); /* after the workers */
    tp_status (*warn_of_place)(const char *dir, tp_findings *findings, tp_error *err);
    const char *(*remark_on_durations)(const tp_corpus *corpus); /* follows "none stored", "aligned" or "imported" */
    tp_status (*put_command)(const tp_corpus *corpus, tp_buf *command, tp_error *err); /* that trains on the folder */
    const char *without_validation; /* follows the warning "there is no validation set, " */

    const tp_yaml_settings *yaml;

    /* ---- How it reads a folder (trainers/reader.h). Without one, `verify` reads a build's manifests. */

    const tp_reader *reader;
} tp_trainer;

static inline const tp_trainer *tp_trainer_of(const tp_settings *settings) {
    return (const tp_trainer *)settings->layout;
}

#endif
