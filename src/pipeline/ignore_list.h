/* The setting ignore_file: entries to leave out, named by path, name or id. */
#ifndef TP_PIPELINE_IGNORE_LIST_H
#define TP_PIPELINE_IGNORE_LIST_H

#include "pipeline/state.h"

/* Before the plan looks at the entries: sets is_ignored, and warns of each line that matches none. */
tp_status tp_ignore_list_apply(tp_build *build, tp_error *err);

#endif
