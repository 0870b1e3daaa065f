/* Integrated loudness by ITU-R BS.1770, through libebur128. */
#ifndef TP_DSP_LOUDNESS_H
#define TP_DSP_LOUDNESS_H

#include "base/error.h"

#include <stdint.h>

/* Its weighting filter turns at 1.7 kHz. */
#define TP_LOUDNESS_MIN_RATE_HZ 8000

typedef struct {
    float gain_db;
    float shortfall_lu; /* by which the samples stay under the target, since more gain would clip them */
} tp_loudness_change;

/* Scales the samples to that loudness, or as near as leaves their peak 0.1 dB under full scale. Silence stays. */
tp_status tp_set_loudness(float *samples, int64_t n, int rate_hz, double target_lufs, tp_loudness_change *change,
                          tp_error *err);

#endif
