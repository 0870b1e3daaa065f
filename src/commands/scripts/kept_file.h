/* A feature file that is there already. It stays, since it may be a person's own, and training will read it. */
#ifndef TP_COMMANDS_SCRIPTS_KEPT_FILE_H
#define TP_COMMANDS_SCRIPTS_KEPT_FILE_H

#include "commands/scripts/script.h"

/* What this audio and these settings give. */
typedef struct {
    const tp_grid *grid;
    const tp_tensor *tensor; /* for its type and shape */
    const tp_floats *tracks; /* [TP_N_TRACKS]; pitch and p_voiced come with any file from pYIN */
} tp_fresh_feature;

/* Reads the file into loaded->files[kind], whose `values` are NULL unless training could use them. One that training
 * cannot use, or that does not fit the audio, is an error; one that fits with other values is a warning. */
tp_status tp_kept_file_judge(tp_script *script, tp_loaded *loaded, tp_kind kind, tp_fresh_feature fresh, tp_error *err);

/* Reads a .pt or .npy file that holds one tensor, and gives its values as floats in file->converted. */
tp_status tp_feature_file_read(const tp_script *script, const tp_sample *sample, tp_kind kind, tp_loaded_file *file,
                               tp_error *err);

#endif
