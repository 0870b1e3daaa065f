/* Clearing away the files of utterances that a finished build did not keep. */
#ifndef TP_PIPELINE_SWEEP_H
#define TP_PIPELINE_SWEEP_H

#include "pipeline/state.h"

/* Also removes the folders that this leaves empty. Prepared audio stays while its entry is listed and its source
 * cannot be read, as it may be the only copy. */
tp_status tp_sweep(tp_build *build, tp_error *err);

#endif
