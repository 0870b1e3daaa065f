/* Joining the shards of a build. */
#ifndef TP_COMMANDS_MERGE_H
#define TP_COMMANDS_MERGE_H

#include "commands/request.h"

/* Checks that every shard has finished and that all were made alike, and then runs their build whole. It must
 * be in their working directory. Only the request's dir, depfile, device and pool are used. */
tp_status tp_merge_run(const tp_request *request, tp_report *report, tp_error *err);

/* Gives that directory, for the caller to free, or NULL if the process is in it. It fails as the merge would. */
tp_status tp_merge_working_dir(const char *dir, char **working_dir, tp_error *err);

#endif
