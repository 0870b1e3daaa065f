/* Whether a vocoder takes the mel that an acoustic model makes. If not, both train well and together sound like noise.
 */
#ifndef TP_TRAINERS_NEMO_VOCODER_MEL_H
#define TP_TRAINERS_NEMO_VOCODER_MEL_H

#include "trainers/verification.h"

/* tp_reader's compare_vocoder. A file that is not a vocoder's is TP_ERR_USAGE. */
tp_status tp_vocoder_compare_mel(tp_verify *verify, tp_error *err);

#endif
