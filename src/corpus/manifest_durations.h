/* The `durations` that an entry lists, in frames or in seconds, as frames of the audio that is kept. */
#ifndef TP_CORPUS_MANIFEST_DURATIONS_H
#define TP_CORPUS_MANIFEST_DURATIONS_H

#include "corpus/label_fit.h"

/* Frames must add up to those of the audio, before or after trimming, or to one fewer, as trainers count that have no
 * frame at the very end. Otherwise this fails with TP_ERR_DATA "duration_sum". Seconds are taken as any alignment is.
 */
tp_status tp_manifest_durations_time(const tp_known_clip *clip, tp_alignment *scratch, tp_label_fit_work *fit,
                                     tp_durations *timing, tp_error *err);

#endif
