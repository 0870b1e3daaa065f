/* Moving the ends of words out to where their sound really stops. */
#ifndef TP_ALIGNER_LONG_EDGES_H
#define TP_ALIGNER_LONG_EDGES_H

#include "aligner/long/locate.h"

/* The search leaves the last of a fading vowel, or the burst after a closure, to the pause. Afterwards each pause
 * starts and ends with silence, or else is only the middle half of what it was. */
void tp_edges_widen(const tp_coarse_frames *frames, tp_heard *heard);

#endif
