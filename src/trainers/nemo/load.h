/* The steps by which NeMo's datasets load a sample that has been located. */
#ifndef TP_TRAINERS_NEMO_LOAD_H
#define TP_TRAINERS_NEMO_LOAD_H

#include "trainers/nemo/reading.h"

#define TP_FIX_DURATIONS                                                                                               \
    "make the durations again for this audio, hop and tokenizer, or drop durations from sup_data_types"

/* Works out the lengths, from the header alone unless the dataset trims. They stay 0 if the audio is unusable. */
tp_status tp_load_audio(const tp_scan *scan, tp_chain *audio, tp_loaded *loaded, tp_error *err);
/* The text's tokens, the speaker and the durs_file entry. */
tp_status tp_load_labels(const tp_scan *scan, tp_loaded *loaded, tp_error *err);
/* The cache files; for one that is absent, the length that NeMo would give it. */
tp_status tp_load_files(const tp_scan *scan, tp_loaded *loaded, tp_error *err);

/* Before a dataset's samples: reads its durs_file and speaker_path. */
tp_status tp_load_label_tables(const tp_scan *scan, tp_error *err);

/* Gives an integer tensor's values, reporting any type but int64 and any shape but a list. *count is -1 if it has none
 * to give. */
tp_status tp_load_integers(const tp_scan *scan, const tp_loaded *loaded, const char *path, const tp_tensor *tensor,
                           tp_ints *converted, const int64_t **values, int64_t *count, tp_error *err);

#endif
