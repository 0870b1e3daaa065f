/* `ttsprep relocate`: a folder that was moved or copied names its own place again, or the one that it will have. */
#ifndef TP_COMMANDS_RELOCATE_RELOCATE_H
#define TP_COMMANDS_RELOCATE_RELOCATE_H

#include "base/findings.h"

/* `to` is an absolute path, or NULL for the folder's own. It reads no recording, and keeps people's edits. Fills
 * `report` whenever it ran to its end, which includes failing with "audio_missing". */
tp_status tp_relocate_run(const char *dir, const char *to, tp_report *report, tp_error *err);

#endif
