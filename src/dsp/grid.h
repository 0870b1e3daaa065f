/* The frame grid: the one place that knows the padding, and that converts between samples, seconds and frames.
 * The signal is padded equally at both ends, and cut into as many frames of n_fft samples as fit, one every hop. */
#ifndef TP_DSP_GRID_H
#define TP_DSP_GRID_H

#include <stdint.h>

/* For N samples. Divisions round down, and an odd number of samples to share between the two ends loses one. */
typedef enum {
    /* n_fft / 2, as torch.stft with center=True: 1 + N / hop frames, and frame t is centred on sample t * hop. */
    TP_PADDING_HALF_FFT,
    /* (n_fft - hop) / 2, as HiFi-GAN and VITS: N / hop frames, and frame t is centred in the middle of hop t. */
    TP_PADDING_HALF_OVERLAP
} tp_padding;

typedef struct {
    int rate_hz;
    int n_fft;
    int win_samples; /* at most n_fft; also the frame length for pitch */
    int hop_samples; /* at most n_fft with TP_PADDING_HALF_OVERLAP */
    tp_padding padding;
} tp_grid;

/* "half_fft" or "half_overlap". */
const char *tp_padding_name(tp_padding padding);

/* Samples of padding at each end. */
int tp_grid_pad_samples(const tp_grid *grid);

/* The sample on which frame 0 is centred. Each later frame lies one hop further on. */
int tp_grid_first_centre(const tp_grid *grid);

/* The sample at which frame 0 starts, for an analysis whose frames have this length. Below 0 lies padding. */
int tp_grid_first_start(const tp_grid *grid, int frame_samples);

/* The grid with a window of another length, and with the same count and centres of frames. n_fft grows to hold it. */
tp_grid tp_grid_with_window(tp_grid grid, int win_samples);

/* The shortest signal that can be padded by reflection and has a frame. */
int64_t tp_grid_min_samples(const tp_grid *grid);

int64_t tp_grid_frames(const tp_grid *grid, int64_t n_samples);

double tp_grid_samples_to_seconds(const tp_grid *grid, int64_t n_samples);
double tp_grid_frames_to_seconds(const tp_grid *grid, int64_t n_frames);

/* The number of frames before a boundary at `seconds`: seconds * rate / hop to the nearest whole number, ties to
 * even. Not clamped to the utterance. It is the same for either padding, as a vocoder turns frame t into hop t. */
int64_t tp_grid_boundary_frame(const tp_grid *grid, double seconds);

#endif
