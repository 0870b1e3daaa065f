/* Durations for a trainer in which every token needs a frame. */
#ifndef TP_LABELS_LEAST_FRAMES_H
#define TP_LABELS_LEAST_FRAMES_H

#include "base/buffer.h"

/* Makes each duration at least 1, and keeps their sum, which must be at least their count. Of all the ways to do so it
 * takes, to within rounding, the one that moves the boundaries least in the sum of squares. */
tp_status tp_durations_give_each_a_frame(tp_ints *durations, tp_error *err);

#endif
