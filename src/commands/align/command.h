/* `ttsprep align`: the aligner's stage alone, with TextGrids for output. */
#ifndef TP_COMMANDS_ALIGN_COMMAND_H
#define TP_COMMANDS_ALIGN_COMMAND_H

#include "commands/request.h"

/* Fills `report` as tp_build_run does. */
tp_status tp_align_run(const tp_request *request, tp_report *report, tp_error *err);

#endif
