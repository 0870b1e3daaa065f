/* Pitch statistics over voiced frames, as NeMo's scripts define them: pooled, with the n - 1 deviation. */
#ifndef TP_DSP_PITCH_SUMS_H
#define TP_DSP_PITCH_SUMS_H

#include <stdbool.h>
#include <stdint.h>

/* In Hz. Starts as {0}. */
typedef struct {
    int64_t count;
    double sum, sum_squares, min, max;
} tp_pitch_sums;

tp_pitch_sums tp_pitch_sums_of(const float *f0_hz, int64_t n_frames);
void tp_pitch_sums_add(tp_pitch_sums *total, const tp_pitch_sums *part);

typedef struct {
    bool is_measured; /* if not, there was too little to measure, and mean 0 and deviation 1 leave pitch as it is */
    double mean_hz, std_hz, min_hz, max_hz;
} tp_pitch_stats;

tp_pitch_stats tp_pitch_stats_of(const tp_pitch_sums *sums);

#endif
