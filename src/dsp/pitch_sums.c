#include "dsp/pitch_sums.h"

#include <math.h>

/* Below this the deviation is rounding error, and dividing by it would ruin the targets. */
#define MIN_STD_HZ 1e-3

void tp_pitch_sums_add(tp_pitch_sums *total, const tp_pitch_sums *part) {
    if (part->count == 0) return;
    if (total->count == 0 || part->min < total->min) total->min = part->min;
    if (part->max > total->max) total->max = part->max;
    total->count += part->count;
    total->sum += part->sum;
    total->sum_squares += part->sum_squares;
}

tp_pitch_sums tp_pitch_sums_of(const float *f0_hz, int64_t n_frames) {
    tp_pitch_sums sums = {0};
    for (int64_t t = 0; t < n_frames; t++) {
        double hz = f0_hz[t];
        if (hz != 0) tp_pitch_sums_add(&sums, &(tp_pitch_sums){1, hz, hz * hz, hz, hz});
    }
    return sums;
}

tp_pitch_stats tp_pitch_stats_of(const tp_pitch_sums *sums) {
    double n = (double)sums->count;
    double variance = n > 1 ? (sums->sum_squares - sums->sum * sums->sum / n) / (n - 1) : 0;
    if (variance < MIN_STD_HZ * MIN_STD_HZ) return (tp_pitch_stats){.std_hz = 1};
    return (tp_pitch_stats){true, sums->sum / n, sqrt(variance), sums->min, sums->max};
}
