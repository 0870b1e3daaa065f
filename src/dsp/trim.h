/* Finding the silence at the ends of a clip as NeMo does, through librosa.effects.trim. */
#ifndef TP_DSP_TRIM_H
#define TP_DSP_TRIM_H

#include "base/buffer.h"

/* The values of the setting `trim`: false, true, and auto, for which see dsp/speech_ends.h. */
typedef enum { TP_TRIMMING_OFF, TP_TRIMMING_FIXED, TP_TRIMMING_AUTO } tp_trimming;

typedef struct {
    double top_db;                  /* NeMo: 60 */
    int frame_samples, hop_samples; /* NeMo: 2048 and 512; both at least 1 */
    double reference;               /* an RMS, or 0 for the largest */
} tp_trim_spec;

/* Gives the samples to keep, [*start, *end). Frame t is centred on sample t * hop, with zeros beyond the clip. It is
 * sound if its RMS is less than top_db below the reference, both being floored at 1e-5. Kept: from hop * first to
 * min(n, hop * (last + 1)). With no fixed reference, digital silence is kept whole, and with top_db <= 0 nothing is. */
tp_status tp_trim(const tp_trim_spec *spec, const float *samples, int64_t n, tp_floats *scratch, int64_t *start,
                  int64_t *end, tp_error *err);

/* NeMo's EnergyAudioTrimmer. */
typedef struct {
    tp_trim_spec frames; /* top_db counts from `reference` */
    double reference;    /* an RMS */
    int run_frames;      /* at least 1 */
    double pad_s;
} tp_energy_trim_spec;

/* Frames are as above, but their level is held against a fixed reference. Kept: from the first to the last run of
 * run_frames frames of sound, and pad_s more at each end. With no such run nothing is. */
tp_status tp_trim_by_energy(const tp_energy_trim_spec *spec, const float *samples, int64_t n, int rate_hz,
                            tp_floats *scratch, int64_t *start, int64_t *end, tp_error *err);

#endif
