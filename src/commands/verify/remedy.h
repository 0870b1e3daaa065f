/* The command that mends a training command's data. */
#ifndef TP_COMMANDS_VERIFY_REMEDY_H
#define TP_COMMANDS_VERIFY_REMEDY_H

#include "commands/verify/state.h"

/* Sets verify->rebuild to one line that a shell can run: for TTSDataset a build into a new folder, and for
 * TextToSpeechDataset compute_features in place. */
tp_status tp_remedy_make(tp_verify *verify, tp_error *err);

/* That build with more words, such as "--set tokenizer=auto", which must be quoted already. NULL if verify->rebuild is
 * not a build: for a folder, TextToSpeechDataset or a script. Workers may call it. */
const char *tp_remedy_with(tp_verify *verify, const char *words);

/* Appends a space and a path that neither a shell nor a command will take for anything else. */
void tp_remedy_put_path(tp_buf *command, const char *path);

/* Whether verify->rebuild also replaces a grid that cannot work with one that does. */
bool tp_remedy_mends_settings(const tp_verify *verify);

#endif
