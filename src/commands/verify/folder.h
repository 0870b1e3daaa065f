/* Opens a folder: from its build.json or, if another tool wrote it, from what it holds and the settings. */
#ifndef TP_COMMANDS_VERIFY_FOLDER_H
#define TP_COMMANDS_VERIFY_FOLDER_H

#include "trainers/verification.h"

/* Fills the folder's fields, checks the files that describe the whole of it, and has its trainer's reader read the
 * index. After a finding that leaves nothing to check, verify->reader stays NULL. */
tp_status tp_folder_read(tp_verify *verify, tp_error *err);

#endif
