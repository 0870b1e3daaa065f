/* The command that mends a training command's data. */
#ifndef TP_TRAINERS_NEMO_REMEDY_H
#define TP_TRAINERS_NEMO_REMEDY_H

#include "trainers/nemo/reading.h"

/* Sets verify->rebuild to one line that a shell can run: for TTSDataset a build into a new folder, and for
 * TextToSpeechDataset compute_features in place. */
tp_status tp_remedy_make(tp_verify *verify, tp_error *err);

/* That build with more words, such as "--set tokenizer=auto", which must be quoted already. NULL if verify->rebuild is
 * not a build: for a folder, TextToSpeechDataset or a script. Workers may call it. */
const char *tp_remedy_with(tp_verify *verify, const char *words);

/* Whether verify->rebuild also replaces a grid that cannot work with one that does. */
bool tp_remedy_mends_settings(const tp_verify *verify);

#endif
