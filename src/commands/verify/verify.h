/* Verification from the files on disk, whoever wrote them. It writes nothing. */
#ifndef TP_COMMANDS_VERIFY_VERIFY_H
#define TP_COMMANDS_VERIFY_VERIFY_H

#include "trainers/verification.h"

/* Fills `report` whenever it ran to its end, which includes failing with "verification_failed". */
tp_status tp_verify_run(const tp_verify_request *request, tp_report *report, tp_error *err);

#endif
