/* Where a transcript and its speech part: the word that fits worst, and speech that no word accounts for.
 * Both read the path that the last search left in `work`. */
#ifndef TP_ALIGNER_DOUBT_H
#define TP_ALIGNER_DOUBT_H

#include "aligner/align.h"
#include "dsp/sound.h"

/* ln p(frame | its state) - ln p(frame | any sound), as tp_fit averages it. */
float tp_frame_score(const tp_align_work *work, const tp_cepstra *cepstra, size_t frame);

tp_doubtful_word tp_doubtful_word_find(const tp_align_work *work, const tp_pronunciation *transcript,
                                       const tp_cepstra *cepstra);

/* After tp_align_clip has found a path: sets aligned->loudest_pause. It measures the samples as the check of imported
 * labels does, so no pause passes here that would be refused there. */
tp_status tp_loudest_pause_find(const tp_align_work *work, tp_sound_work *sound_work, const tp_floats *samples,
                                int rate_hz, tp_aligned *aligned, tp_error *err);

#endif
