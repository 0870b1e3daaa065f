/* Sample-rate conversion of whole clips, with no delay and one length rule for every method. */
#ifndef TP_DSP_RESAMPLE_H
#define TP_DSP_RESAMPLE_H

#include "base/buffer.h"

typedef enum {
    TP_RESAMPLER_SOXR_HQ,   /* libsoxr, as librosa and NeMo use it */
    TP_RESAMPLER_SINC_BEST, /* this and the next two: libsamplerate */
    TP_RESAMPLER_SINC_MEDIUM,
    TP_RESAMPLER_SINC_FASTEST,
    /* libsoxr's own filter, applied by dsp/block_resample.h where the ratio allows. It agrees with libsoxr to rounding,
     * and is several times as fast. */
    TP_RESAMPLER_SOXR_FFT,
} tp_resampler_kind;

/* One for each thread. */
typedef struct tp_resampler tp_resampler;

/* librosa's rule: ceil(n * r), with r = to_hz / from_hz rounded to a double first. */
int64_t tp_resampled_length(int64_t n, int from_hz, int to_hz);

tp_status tp_resampler_create(tp_resampler_kind kind, tp_resampler **resampler, tp_error *err);
/* Accepts NULL. */
void tp_resampler_destroy(tp_resampler *resampler);

/* Replaces `out` with tp_resampled_length samples, which never depend on earlier clips. Equal rates give a copy.
 * `in` may not lie in `out`. Rates that the method cannot join are TP_ERR_DATA, "resample_ratio". */
tp_status tp_resample(tp_resampler *resampler, const float *in, int64_t n, int from_hz, int to_hz, tp_floats *out,
                      tp_error *err);

#endif
