/* Following a reader through a long text. This is the forward algorithm over the chain and one more state, off the
 * text, which has the babble's likelihood. A path may leave the text at any junction and come back at any other, so it
 * passes over unscripted speech, music, skips and repeats. Only blocks of states within a beam are kept, and their
 * number is capped, so time is linear in the recording's length and memory does not grow with it. */
#ifndef TP_ALIGNER_LONG_TRACK_H
#define TP_ALIGNER_LONG_TRACK_H

#include "aligner/long/sounds.h"

typedef struct {
    size_t first, end; /* frames */
    size_t junction;   /* where the reader is expected at the first */
    /* 0 gives the middle path. Any other draws one by its chance, and so does not mislead training where it is unsure.
     */
    uint64_t draw;
    float toll; /* taken from the log-likelihood of each frame of speech off the text */
    tp_watch *watch;
} tp_track_span;

/* Fills the span's part of `path`. */
tp_status tp_track(const tp_letter_chain *chain, const tp_sound_model *model, const tp_coarse_frames *frames,
                   tp_track_span span, tp_tracked_frame *path, tp_error *err);

#endif
