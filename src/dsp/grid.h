/* The frame grid: the one place that converts between samples, seconds and frames.
 * The signal is padded by n_fft/2 at each end, so frame t is centred on sample t * hop_samples. */
#ifndef TP_DSP_GRID_H
#define TP_DSP_GRID_H

#include <stdint.h>

typedef struct {
    int rate_hz;
    int n_fft;
    int win_samples; /* at most n_fft; also the frame length for pitch */
    int hop_samples;
} tp_grid;

/* Samples of padding at each end. */
int tp_grid_pad_samples(const tp_grid *grid);

/* The shortest signal that can be padded by reflection. */
int64_t tp_grid_min_samples(const tp_grid *grid);

/* 1 + n_samples / hop for an even n_fft, 1 + (n_samples - 1) / hop for an odd one, as torch.stft gives. */
int64_t tp_grid_frames(const tp_grid *grid, int64_t n_samples);

double tp_grid_samples_to_seconds(const tp_grid *grid, int64_t n_samples);
double tp_grid_frames_to_seconds(const tp_grid *grid, int64_t n_frames);

/* The number of frames before a boundary at `seconds`: seconds * rate / hop to the nearest whole number, ties to
 * even. Not clamped to the utterance. */
int64_t tp_grid_boundary_frame(const tp_grid *grid, double seconds);

#endif
