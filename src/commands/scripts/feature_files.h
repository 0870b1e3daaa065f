/* Computes, verifies and writes the feature files of every entry, in place, for either of NeMo's datasets. */
#ifndef TP_COMMANDS_SCRIPTS_FEATURE_FILES_H
#define TP_COMMANDS_SCRIPTS_FEATURE_FILES_H

#include "commands/scripts/script.h"
#include "compute/features.h"

/* The specs have no feature in common, and each loads the audio at the rate of its own grid. A file that is there
 * already is judged and kept, unless `overwrites`. The samples are left with the sums of their pitch files. */
tp_status tp_feature_files_write(tp_script *script, const tp_feature_spec *specs, size_t n_specs, bool overwrites,
                                 tp_error *err);

#endif
