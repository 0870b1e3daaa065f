/* What a fault means in NeMo, and how to mend it there. These are members of its tp_reader. */
#ifndef TP_TRAINERS_NEMO_ADVICE_H
#define TP_TRAINERS_NEMO_ADVICE_H

#include "trainers/reader.h"

void tp_nemo_advise(const tp_scan *scan, const tp_loaded *loaded, const tp_fault *fault, bool is_of_entry,
                    tp_advice *advice);
void tp_nemo_explain(tp_verify *verify, tp_mismatch *mismatch);

#endif
