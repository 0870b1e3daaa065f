/* A folder as a training run: from its build.json, or, if another tool wrote it, from what it holds and the settings.
 */
#ifndef TP_COMMANDS_VERIFY_FOLDER_H
#define TP_COMMANDS_VERIFY_FOLDER_H

#include "commands/verify/state.h"

/* Fills the training, the folder's fields and the tokenizer, and checks the files that describe the whole folder. */
tp_status tp_folder_describe(tp_verify *verify, tp_error *err);

#endif
