/* Frames per token from an alignment's times. Boundaries are rounded, not lengths, so errors do not add up: every
 * boundary inside the kept audio is within half a hop of its label, and the sum is exactly tp_grid_frames. Where the
 * grid gives no frame to the last part of a hop, a boundary in that part moves to the end of the last frame. */
#ifndef TP_LABELS_DURATIONS_H
#define TP_LABELS_DURATIONS_H

#include "dsp/grid.h"
#include "labels/alignment.h"
#include "text/pause.h"

/* How far the ends of the alignment and the audio may differ and still be taken to agree. */
#define TP_END_TOLERANCE_S 0.05

/* The part of the aligned recording that the trainer will read. */
typedef struct {
    double start_s;     /* where the kept samples begin on the alignment's clock, after trimming and cutting */
    int64_t n_samples;  /* kept, at the grid's rate */
    double audio_end_s; /* where the untrimmed audio ends on that clock */
    bool keep_all;      /* never add or drop a token: token i is interval i, blank or not, and takes the gap after it */
} tp_clip_window;

/* Starts as {0} and is reused. */
typedef struct {
    tp_ints intervals;      /* per token: index into the alignment, or -1 for a pause made from blanks and gaps */
    tp_ints frames;         /* per token */
    double tail_s;          /* > 0 if audio that goes on this long past the alignment's end_s became a pause */
    size_t n_cut_tokens;    /* labels other than pauses that trimming removed wholly */
    int64_t n_frames_added; /* to a manifest's durations, or taken from them, to fit the audio */
} tp_durations;

/* - Each run of blank intervals and gaps, at the head too, becomes one pause, unless it rounds to no frame.
 * - Labels stay even with 0 frames, except pauses that lie wholly outside the kept audio.
 * - The last token absorbs a difference at the end within TP_END_TOLERANCE_S; a longer tail becomes a pause.
 * Fails with TP_ERR_DATA "alignment_overrun" (it ends later than that), "alignment_too_short" (a longer tail with
 * keep_all) or "alignment_invalid" (no label at all). `path` is for messages. */
tp_status tp_durations_from_alignment(const tp_grid *grid, const char *path, const tp_alignment *alignment,
                                      const tp_clip_window *window, tp_durations *durations, tp_error *err);
void tp_durations_free(tp_durations *durations);

#endif
