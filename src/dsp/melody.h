/* Measures of a pitch track. */
#ifndef TP_DSP_MELODY_H
#define TP_DSP_MELODY_H

#include "dsp/measures.h"

/* f0_hz [n_frames] is 0 where unvoiced. The median is within 0.4%, from 16 Hz to 8 kHz. An octave jump is a change by a
 * factor of 1.7 or more between voiced frames that have at most max_gap_frames unvoiced ones between them. */
tp_melody tp_melody_of(const float *f0_hz, int64_t n_frames, int64_t max_gap_frames);

#endif
