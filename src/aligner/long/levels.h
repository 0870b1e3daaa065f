/* Which frames hold sound, by their level alone. A learnt model of pauses can come to take in weak speech, and this
 * cannot. */
#ifndef TP_ALIGNER_LONG_LEVELS_H
#define TP_ALIGNER_LONG_LEVELS_H

#include "aligner/cepstra.h"

typedef enum {
    TP_LEVEL_SILENT, /* no more than the room's noise, or far under the speech */
    TP_LEVEL_FAINT,  /* a weak consonant, a breath, an echo */
    TP_LEVEL_LOUD    /* certainly no pause */
} tp_level;

/* Replaces `levels` with one tp_level for each frame of `log_mel`, which is [TP_N_BANDS, n_frames], in nepers, and
 * becomes powers. Noise and speech are measured on these frames. */
tp_status tp_levels_measure(tp_floats *log_mel, tp_floats *scratch, tp_buf *levels, tp_error *err);

#endif
