/* Why files have the wrong length. Each guess at how the cache was made predicts a length for every file, and the one
 * that is exactly right for the most files explains them; then the rest are tried again. */
#ifndef TP_COMMANDS_VERIFY_DIAGNOSE_H
#define TP_COMMANDS_VERIFY_DIAGNOSE_H

#include "trainers/verification.h"

/* Makes a finding, with its cause, of each of verify->mismatches. */
tp_status tp_diagnose(tp_verify *verify, tp_error *err);

#endif
