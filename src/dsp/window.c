#include "dsp/window.h"

#include <math.h>
#include <string.h>

/* Single precision, in torch's order of operations: the window's rounding errors leak loud bands into nearly empty
 * ones, so an exact window would be further from NeMo's numbers. */
static float window_value(tp_window window, int index, int length) {
    if (length == 1) return 1;
    float i = (float)index;
    double step = M_PI / (length - 1);
    switch (window) {
    case TP_WINDOW_HANN: return cosf(i * (float)(2 * step)) * -0.5f + 0.5f;
    case TP_WINDOW_HAMMING: return cosf(i * (float)(2 * step)) * -0.46f + 0.54f;
    case TP_WINDOW_BLACKMAN: return cosf(i * (float)step * 4) * 0.08f - cosf(i * (float)step * 2) * 0.5f + 0.42f;
    case TP_WINDOW_BARTLETT: {
        float ramp = i * (float)(2.0 / (length - 1));
        return index <= (length - 1) / 2 ? ramp : 2 - ramp;
    }
    case TP_WINDOW_PERIODIC_HANN: return (float)(0.5 - 0.5 * cos(2 * M_PI * index / length));
    case TP_WINDOW_NONE: break;
    }
    return 1;
}

void tp_window_fill(tp_window window, const tp_grid *grid, float *out) {
    memset(out, 0, (size_t)grid->n_fft * sizeof *out);
    out += (grid->n_fft - grid->win_samples) / 2;
    for (int i = 0; i < grid->win_samples; i++) out[i] = window_value(window, i, grid->win_samples);
}

const char *tp_window_name(tp_window window) {
    static const char *const names[] = {[TP_WINDOW_HANN] = "hann",         [TP_WINDOW_HAMMING] = "hamming",
                                        [TP_WINDOW_BLACKMAN] = "blackman", [TP_WINDOW_BARTLETT] = "bartlett",
                                        [TP_WINDOW_NONE] = "none",         [TP_WINDOW_PERIODIC_HANN] = "periodic_hann"};
    return names[window];
}
