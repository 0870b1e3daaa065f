/* A folder that a build has finished, as its build.json describes it. */
#ifndef TP_COMMANDS_BUILT_H
#define TP_COMMANDS_BUILT_H

#include "config/settings.h"
#include "store/scheme.h"
#include "trainers/trainer.h"

/* Starts as {0}. */
typedef struct {
    const char *name; /* of the record within the folder: build.json, or that of a build which rejected too much */
    tp_buf path;
    cJSON *record;
    tp_settings settings;
    tp_kind_set kinds; /* of the tensors */
} tp_built;

/* Fails with TP_ERR_USAGE "not_a_dataset" if no build wrote the folder, and TP_ERR_DATA "build_unfinished". */
tp_status tp_built_read(const char *dir, tp_built *built, tp_error *err);
void tp_built_free(tp_built *built);

/* The folder holds no copy of a lexicon or a checkpoint. This warns of one that is gone and that `text`, the content of
 * the trainer's file, still names. `fix` is the way out other than putting it back. */
tp_status tp_built_warn_of_outside_files(const tp_built *built, tp_placed_file file, const char *text, const char *fix,
                                         tp_findings *findings, tp_error *err);

#endif
