/* One writer at a time in an output folder. */
#ifndef TP_PIPELINE_LOCK_H
#define TP_PIPELINE_LOCK_H

#include "pipeline/state.h"

/* Once build->dir is set: creates its hidden folder, and takes the lock until the build is released. Fails with
 * TP_ERR_SYSTEM "folder_busy". Shards share the lock, which keeps a whole build out, and each has one of its own. */
tp_status tp_folder_lock(tp_build *build, tp_buf *path_scratch, tp_error *err);

#endif
