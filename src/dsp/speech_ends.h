/* Finding where speech starts and ends, against the noise that the clip itself has at each end. */
#ifndef TP_DSP_SPEECH_ENDS_H
#define TP_DSP_SPEECH_ENDS_H

#include "base/buffer.h"

/* Gives the samples to keep, [*start, *end): the speech with its weak onset and ending, and a short margin. A clip in
 * which no speech stands out is kept whole. A change to the result needs a new version in audio/clip.c. */
tp_status tp_find_speech_ends(const float *samples, int64_t n, int rate_hz, tp_floats *scratch, int64_t *start,
                              int64_t *end, tp_error *err);

/* Whether the clip is noise from end to end. Speech, even whispered or as weak as the noise, lifts some octave for the
 * length of a syllable. A clip of under a second is never taken for noise. */
tp_status tp_find_steady_noise(const float *samples, int64_t n, int rate_hz, tp_floats *scratch, bool *is_noise,
                               tp_error *err);

#endif
