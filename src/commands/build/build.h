/* A build from start to end: plan, id tables, utterances, then the files that describe the whole folder. */
#ifndef TP_COMMANDS_BUILD_BUILD_H
#define TP_COMMANDS_BUILD_BUILD_H

#include "commands/request.h"

/* Fills `report` whenever every entry was dealt with, which includes failing with "too_many_rejected" or
 * "nothing_kept". */
tp_status tp_build_run(const tp_request *request, tp_report *report, tp_error *err);

#endif
