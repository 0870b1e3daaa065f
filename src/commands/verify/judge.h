/* From the invariant's results for one loaded sample to findings, and the checks of values that go with them. */
#ifndef TP_COMMANDS_VERIFY_JUDGE_H
#define TP_COMMANDS_VERIFY_JUDGE_H

#include "trainers/loaded.h"

/* Files of the wrong length are not reported here, but kept in verify->mismatches for the diagnosis. */
tp_status tp_judge(const tp_scan *scan, const tp_loaded *loaded, const tp_check_result *from_entry,
                   const tp_check_result *from_files, tp_error *err);

#endif
