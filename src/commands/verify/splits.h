/* Whether any audio that is validated on is trained on too. */
#ifndef TP_COMMANDS_VERIFY_SPLITS_H
#define TP_COMMANDS_VERIFY_SPLITS_H

#include "trainers/verification.h"

/* After the scan, which finds each recording's length. */
tp_status tp_splits_check(tp_verify *verify, tp_error *err);

#endif
