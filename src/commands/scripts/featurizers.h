/* The `featurizers` of a feature configuration, such as NeMo's feature_22050.yaml. */
#ifndef TP_COMMANDS_SCRIPTS_FEATURIZERS_H
#define TP_COMMANDS_SCRIPTS_FEATURIZERS_H

#include "commands/scripts/script.h"
#include "compute/features.h"

/* Starts as {0}. Free `keys`. */
typedef struct {
    tp_strings keys;
    tp_feature_spec specs[TP_N_TRACKS];
    const char *sections[TP_N_TRACKS]; /* where each spec's settings are in the file */
    size_t n_specs;
} tp_featurizers;

/* Reads the file, and adds the corpus's dataset with the featurizers' folders. Its sources are left to fill in. */
tp_status tp_featurizers_read(tp_script *script, const char *path, size_t n_sources, tp_featurizers *featurizers,
                              tp_error *err);

#endif
