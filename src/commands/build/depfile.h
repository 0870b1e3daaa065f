/* Make rules that tie DIR/build.json to every input of the build. */
#ifndef TP_COMMANDS_BUILD_DEPFILE_H
#define TP_COMMANDS_BUILD_DEPFILE_H

#include "commands/build/stages.h"

/* Refuses, before anything is built, to replace a file that is not a depfile of ours. */
tp_status tp_depfile_check(const tp_request *request, tp_error *err);

/* Does nothing unless the request names a depfile. */
tp_status tp_depfile_write(const tp_build *build, tp_error *err);

#endif
