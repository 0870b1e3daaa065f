/* Measures of a recording from one pass over its samples, in blocks of 10 ms, and from a few spectra.
 * They are the same at every SIMD level. The ledger keeps them, so a change to one needs a new version in
 * audio/clip.c. */
#ifndef TP_DSP_SOUND_H
#define TP_DSP_SOUND_H

#include "dsp/bandwidth.h"
#include "dsp/measures.h"

typedef struct {
    const float *samples; /* mono and finite */
    int64_t n_samples;
    int rate_hz;
    double kept_from_s, kept_to_s; /* what trimming leaves */
} tp_recording;

/* One for each thread. Starts as {0}. */
typedef struct {
    tp_floats power, change, peak, level_db; /* of each block */
    tp_floats contour;
    tp_bandwidth_work bandwidth;
} tp_sound_work;

tp_status tp_sound_measure(tp_sound_work *work, const tp_recording *recording, tp_sound *sound, tp_error *err);
/* Only its levels and its offset. */
tp_status tp_sound_measure_levels(tp_sound_work *work, const tp_recording *recording, tp_sound *sound, tp_error *err);
/* How long the kept part is as loud as the vowels of the recording that `sound` describes. Breaths are not. */
double tp_sound_loud_s(const tp_recording *recording, const tp_sound *sound);
/* The same in two steps, for frames of about 10 ms whose stretches are known only later. Frame t is centred on
 * t * frame_s. */
void tp_sound_mark_loud(const tp_recording *recording, const tp_sound *sound, double frame_s, int64_t n_frames,
                        char *marks);
int64_t tp_sound_count_loud(const char *marks, int64_t n_frames);

void tp_sound_work_free(tp_sound_work *work);

#endif
