/* A folder in which a build has begun and not ended. */
#ifndef TP_COMMANDS_VERIFY_UNFINISHED_H
#define TP_COMMANDS_VERIFY_UNFINISHED_H

#include "trainers/verification.h"

/* Adds the finding, whose fix depends on whether there are shards and on how far they are. */
tp_status tp_report_unfinished(tp_verify *verify, tp_error *err);

#endif
