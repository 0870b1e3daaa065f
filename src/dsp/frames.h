/* Cutting a signal into overlapping frames without making a padded copy of it. */
#ifndef TP_DSP_FRAMES_H
#define TP_DSP_FRAMES_H

#include "base/error.h"
#include "dsp/grid.h"

enum { TP_MAX_FFT = 65536 };

/* Refuses a grid on which no frame can be cut: TP_ERR_USAGE, "bad_grid". */
tp_status tp_frames_check(const tp_grid *grid, tp_error *err);

typedef enum {
    TP_PAD_ZEROS,
    TP_PAD_REFLECT /* about the end samples; needs n_samples > frame_samples / 2 */
} tp_padding;

/* Frame t starts at sample t * hop_samples - frame_samples / 2. */
typedef struct {
    const float *samples;
    int64_t n_samples, n_frames;
    int frame_samples, hop_samples;
    tp_padding padding;
    float *spare; /* [batch size, frame_samples] holds the frames that cross an end of the signal */
} tp_frames;

/* Points batch[0..size) at the frames from `first` on, and returns how many exist; the rest repeat the last. */
int tp_frames_batch(const tp_frames *frames, int64_t first, int size, const float **batch);

#endif
