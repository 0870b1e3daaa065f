/* A folder that a build has finished, as its build.json describes it. */
#ifndef TP_COMMANDS_BUILT_H
#define TP_COMMANDS_BUILT_H

#include "config/settings.h"
#include "store/scheme.h"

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

#endif
