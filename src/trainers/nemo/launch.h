/* The command that trains on an output folder. */
#ifndef TP_TRAINERS_NEMO_LAUNCH_H
#define TP_TRAINERS_NEMO_LAUNCH_H

#include "corpus/corpus.h"

/* Appends one line for a shell in a NeMo checkout; nothing if the YAML file is of a model whose script is not known. */
tp_status tp_nemo_put_command(const tp_corpus *corpus, tp_buf *command, tp_error *err);

#endif
