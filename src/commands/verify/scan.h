/* The main stage: workers load samples in batches and put them through the same verifier as a build does. */
#ifndef TP_COMMANDS_VERIFY_SCAN_H
#define TP_COMMANDS_VERIFY_SCAN_H

#include "trainers/verification.h"

tp_status tp_scan_run(tp_verify *verify, tp_error *err);

#endif
