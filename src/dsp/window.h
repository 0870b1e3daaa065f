/* Analysis windows. */
#ifndef TP_DSP_WINDOW_H
#define TP_DSP_WINDOW_H

#include "dsp/grid.h"

typedef enum {
    /* TTSDataset's choices. All are symmetric, as torch makes them with periodic=False. */
    TP_WINDOW_HANN,
    TP_WINDOW_HAMMING,
    TP_WINDOW_BLACKMAN,
    TP_WINDOW_BARTLETT,
    TP_WINDOW_NONE,
    TP_WINDOW_PERIODIC_HANN /* SciPy's, which the other trainers use */
} tp_window;

/* out [n_fft]: win_samples of the window from (n_fft - win_samples) / 2 on, between zeros. */
void tp_window_fill(tp_window window, const tp_grid *grid, float *out);

const char *tp_window_name(tp_window window);

#endif
