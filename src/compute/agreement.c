#include "compute/agreement.h"

#include <math.h>

/* The same arithmetic everywhere; the slack is for float16 and other resamplers. */
#define MIN_SHARE 0.95
#define RELATIVE_TOLERANCE 0.03F
#define ENERGY_FLOOR 2e-3F
#define LOG_MEL_FLOOR (-9.0F) /* below it lie the noise of 16-bit samples and other definitions' guards */
#define PRIOR_FLOOR 1e-4F

int tp_edge_frames(const tp_grid *grid) {
    int overhang_samples = (grid->win_samples + 1) / 2 - tp_grid_first_centre(grid);
    return (overhang_samples + grid->hop_samples - 1) / grid->hop_samples;
}

static tp_agreement verdict(int64_t n_agreeing, int64_t n_compared) {
    double share = n_compared > 0 ? (double)n_agreeing / (double)n_compared : 1;
    return (tp_agreement){.agrees = share >= MIN_SHARE, .share = share};
}

static tp_agreement compare_magnitudes(const float *stored, const float *fresh, int64_t first, int64_t end,
                                       float floor_value) {
    int64_t n_compared = 0, n_agreeing = 0;
    for (int64_t i = first; i < end; i++) {
        if (fmaxf(fabsf(stored[i]), fresh[i]) < floor_value) continue;
        n_compared++;
        n_agreeing += fabsf(stored[i] - fresh[i]) <= RELATIVE_TOLERANCE * fresh[i] + floor_value;
    }
    return verdict(n_agreeing, n_compared);
}

tp_agreement tp_energy_agreement(const tp_grid *grid, const float *stored, const float *fresh, int64_t n_frames) {
    return compare_magnitudes(stored, fresh, tp_edge_frames(grid), n_frames - tp_edge_frames(grid), ENERGY_FLOOR);
}

tp_agreement tp_prior_agreement(const float *stored, const float *fresh, int64_t n_values) {
    return compare_magnitudes(stored, fresh, 0, n_values, PRIOR_FLOOR);
}

tp_agreement tp_log_mel_agreement(const tp_grid *grid, const float *stored, const float *fresh, int64_t n_mels,
                                  int64_t n_frames) {
    int64_t n_compared = 0, n_agreeing = 0, n_edge = tp_edge_frames(grid);
    for (int64_t band = 0; band < n_mels; band++)
        for (int64_t i = band * n_frames + n_edge; i < (band + 1) * n_frames - n_edge; i++) {
            if (fmaxf(stored[i], fresh[i]) < LOG_MEL_FLOOR) continue;
            n_compared++;
            n_agreeing += fabsf(stored[i] - fresh[i]) <= 3 * RELATIVE_TOLERANCE;
        }
    return verdict(n_agreeing, n_compared);
}
