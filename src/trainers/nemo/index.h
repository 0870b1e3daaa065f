/* The index of NeMo's two layouts: nemo.args, the statistics and durations.pt. */
#ifndef TP_TRAINERS_NEMO_INDEX_H
#define TP_TRAINERS_NEMO_INDEX_H

#include "corpus/index_writer.h"

tp_status tp_nemo_write_cached_index(tp_index_writer *out, tp_error *err);
tp_status tp_nemo_write_feature_index(tp_index_writer *out, tp_error *err);
/* Only nemo.args, and what fine-tuning a checkpoint needs beside it. */
tp_status tp_nemo_write_command(tp_index_writer *out, tp_error *err);

/* Whether every kept entry has one duration for each of NeMo's tokens. TTSDataset can then be given durations.pt. */
bool tp_nemo_can_use_durations(const tp_corpus *corpus);

/* Refuses settings or speakers with which the command's checkpoint would not load, or would load wrongly. */
tp_status tp_nemo_check_checkpoint(const tp_corpus *corpus, tp_error *err);

#endif
