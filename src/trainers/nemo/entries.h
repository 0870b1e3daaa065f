/* The manifests as NeMo reads them, which is less forgiving than `build`: which entries it keeps, and what it calls
 * their files. */
#ifndef TP_TRAINERS_NEMO_ENTRIES_H
#define TP_TRAINERS_NEMO_ENTRIES_H

#include "trainers/nemo/reading.h"

/* Makes the samples of every dataset, and finds those whose files would collide. */
tp_status tp_entries_read(tp_verify *verify, tp_error *err);

/* The field that NeMo tokenizes, and whether a normalizer would see it first. */
const cJSON *tp_entry_nemo_text(const tp_entry *entry, tp_dataset_class dataset_class, bool *is_raw);

#endif
