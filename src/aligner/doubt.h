/* Where a transcript and its speech part: the word that fits worst, and speech that no word accounts for.
 * All read the path that the last search left in `work`. */
#ifndef TP_ALIGNER_DOUBT_H
#define TP_ALIGNER_DOUBT_H

#include "aligner/align.h"
#include "dsp/sound.h"

/* ln p(frame | its state) - ln p(frame | any sound), as tp_fit averages it. */
float tp_frame_score(const tp_align_work *work, const tp_cepstra *cepstra, size_t frame);

/* After tp_find_path: sets the word's index and its doubt, in nats. */
tp_status tp_doubtful_word_find(tp_align_work *work, const tp_acoustic_model *model, const tp_cepstra *cepstra,
                                tp_doubtful_word *worst, tp_error *err);
/* From nats to the scale of TP_MAX_WORD_DOUBT. */
float tp_doubt_scale(const tp_acoustic_model *model, const tp_cepstra *cepstra);
/* Sets the label and the times of aligned->worst_word. */
void tp_doubtful_word_describe(const tp_align_work *work, const tp_pronunciation *transcript, tp_aligned *aligned);

/* After tp_align_clip has found a path: sets aligned->loudest_pause. `loud` is from tp_sound_mark_loud, which measures
 * as the check of imported labels does, so no pause passes here that would be refused there. */
void tp_loudest_pause_find(const tp_align_work *work, const char *loud, tp_aligned *aligned);

#endif
