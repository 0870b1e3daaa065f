/* Whether the trainer's tokens say what is spoken, by the same rules as in a build. */
#ifndef TP_TRAINERS_NEMO_TEXTS_H
#define TP_TRAINERS_NEMO_TEXTS_H

#include "trainers/nemo/reading.h"

/* Before the scan. For a folder that does not say which tokenizer it is for, takes the one that a build would. */
tp_status tp_texts_choose_tokenizer(tp_verify *verify, tp_error *err);

/* After the scan, which marks the samples that lose anything. Whether an accent may go depends on the whole corpus. */
tp_status tp_texts_check(tp_verify *verify, tp_error *err);

#endif
