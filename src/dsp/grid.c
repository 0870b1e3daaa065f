#include "dsp/grid.h"

#include <math.h>

const char *tp_padding_name(tp_padding padding) {
    return padding == TP_PADDING_HALF_OVERLAP ? "half_overlap" : "half_fft";
}

int tp_grid_pad_samples(const tp_grid *grid) {
    return (grid->padding == TP_PADDING_HALF_OVERLAP ? grid->n_fft - grid->hop_samples : grid->n_fft) / 2;
}

int tp_grid_first_centre(const tp_grid *grid) {
    return grid->n_fft / 2 - tp_grid_pad_samples(grid);
}

int tp_grid_first_start(const tp_grid *grid, int frame_samples) {
    return tp_grid_first_centre(grid) - frame_samples / 2;
}

/* Each two samples more of n_fft add one to the padding at each end, which leaves the frames where they were. */
tp_grid tp_grid_with_window(tp_grid grid, int win_samples) {
    grid.win_samples = win_samples;
    if (win_samples > grid.n_fft) grid.n_fft += (win_samples - grid.n_fft + 1) / 2 * 2;
    return grid;
}

int64_t tp_grid_min_samples(const tp_grid *grid) {
    int pad_samples = tp_grid_pad_samples(grid), for_one_frame = grid->n_fft - 2 * pad_samples;
    return pad_samples < for_one_frame ? for_one_frame : pad_samples + 1;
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
