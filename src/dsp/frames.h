/* Cutting a signal into overlapping frames without making a padded copy of it. */
#ifndef TP_DSP_FRAMES_H
#define TP_DSP_FRAMES_H

#include "base/error.h"
#include "dsp/grid.h"

enum { TP_MAX_FFT = 65536 };

/* Refuses a grid on which no frame can be cut: TP_ERR_USAGE, "bad_grid". */
tp_status tp_frames_check(const tp_grid *grid, tp_error *err);

/* What lies beyond the ends of the signal. */
typedef enum {
    TP_EDGE_ZEROS,
    TP_EDGE_REFLECT /* about the end samples; the signal must be longer than a frame reaches beyond it */
} tp_edge;

/* Frame t starts at sample first_start + t * hop_samples. */
typedef struct {
    const float *samples;
    int64_t n_samples, n_frames;
    int first_start, frame_samples, hop_samples;
    tp_edge edge;
    float *spare; /* [batch size, frame_samples] holds the frames that cross an end of the signal */
} tp_frames;

/* Points batch[0..size) at the frames from `first` on, and returns how many exist; the rest repeat the last. */
int tp_frames_batch(const tp_frames *frames, int64_t first, int size, const float **batch);

#endif
