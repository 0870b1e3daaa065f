/* Holds to the ledger the files of a build's folder that are not loaded with a sample. */
#ifndef TP_COMMANDS_VERIFY_HASHES_H
#define TP_COMMANDS_VERIFY_HASHES_H

#include "trainers/verification.h"

/* The files that describe the whole folder. */
tp_status tp_hashes_check_index(tp_verify *verify, tp_error *err);

/* After the scan: the utterances' files that it has left. */
tp_status tp_hashes_check_rest(tp_verify *verify, tp_error *err);

#endif
