#include "dsp/grid.h"

#include <math.h>

int tp_grid_pad_samples(const tp_grid *grid) {
    return grid->n_fft / 2;
}

int64_t tp_grid_min_samples(const tp_grid *grid) {
    return tp_grid_pad_samples(grid) + 1;
}

int64_t tp_grid_frames(const tp_grid *grid, int64_t n_samples) {
    int64_t padded = n_samples + 2 * (int64_t)tp_grid_pad_samples(grid);
    return padded < grid->n_fft ? 0 : 1 + (padded - grid->n_fft) / grid->hop_samples;
}

double tp_grid_samples_to_seconds(const tp_grid *grid, int64_t n_samples) {
    return (double)n_samples / grid->rate_hz;
}

double tp_grid_frames_to_seconds(const tp_grid *grid, int64_t n_frames) {
    return (double)n_frames * grid->hop_samples / grid->rate_hz;
}

int64_t tp_grid_boundary_frame(const tp_grid *grid, double seconds) {
    const double limit = 0x1p62; /* keeps the conversion defined for absurd times */
    return llrint(fmax(-limit, fmin(limit, seconds * grid->rate_hz / grid->hop_samples)));
}
