/* A folder as the training run that would read it. */
#ifndef TP_TRAINERS_NEMO_FOLDER_H
#define TP_TRAINERS_NEMO_FOLDER_H

#include "trainers/nemo/reading.h"

/* Fills the training and the tokenizer. */
tp_status tp_nemo_describe_folder(tp_verify *verify, tp_error *err);

/* Only the datasets of its manifests. */
tp_status tp_nemo_add_folder_datasets(tp_verify *verify, tp_error *err);

#endif
