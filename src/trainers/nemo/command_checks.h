/* Faults of the training command itself, which need no file to show. */
#ifndef TP_TRAINERS_NEMO_COMMAND_CHECKS_H
#define TP_TRAINERS_NEMO_COMMAND_CHECKS_H

#include "trainers/nemo/reading.h"

/* A tokenizer that cannot be followed leaves the text unchecked; one that NeMo would refuse is a finding too. */
tp_status tp_command_open_tokenizer(tp_verify *verify, const tp_settings *settings, tp_error *err);

/* After the scan, since whether some settings matter depends on which files NeMo still has to compute. */
tp_status tp_command_check(tp_verify *verify, tp_error *err);

/* The part of that which holds for any model: the file's encoding, its values and its classes. */
tp_status tp_command_check_file(tp_verify *verify, tp_error *err);

#endif
