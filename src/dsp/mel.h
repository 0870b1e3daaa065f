/* Log-mel and energy. With X the unscaled DFT of a windowed frame of the signal, padded by reflection:
 *   magnitude(k) = sqrt(|X(k)|^2 + power_epsilon)
 *   log_mel(m)   = ln max(log_floor, log_offset + sum_k w[m][k] magnitude(k)), for Slaney's triangles w
 *   energy       = sqrt(sum_k magnitude(k)^2), or sqrt(sum_m log_mel(m)^2) */
#ifndef TP_DSP_MEL_H
#define TP_DSP_MEL_H

#include "base/error.h"
#include "dsp/grid.h"
#include "dsp/simd.h"
#include "dsp/window.h"

#include <stdbool.h>

typedef struct {
    tp_grid grid;
    tp_window window;
    int n_mels; /* 1 to 4096 */
    double low_hz, high_hz;
    float power_epsilon, log_offset, log_floor; /* none is negative */
    bool has_unit_height_bank;                  /* the triangles have a height of 1, rather than an area of 1 */
    bool energy_is_mel_norm;                    /* the second form of energy */
} tp_mel_spec;

/* Refuses settings that cannot work: TP_ERR_USAGE with the code "bad_grid", "mel_range" or "empty_mel_filters".
 * The last two offer values that work, as key=value. */
tp_status tp_mel_check(const tp_mel_spec *spec, tp_error *err);

/* log_floor, raised to the least normal float so that the logarithm of silence is finite. */
float tp_mel_floor(const tp_mel_spec *spec);

typedef struct tp_mel_plan tp_mel_plan; /* constant; threads may share one */
typedef struct tp_mel_work tp_mel_work; /* one for each thread; its plan must outlive it */

/* Runs tp_mel_check first. Creation leaves NULL on failure, and destruction accepts NULL. */
tp_status tp_mel_plan_create(const tp_mel_spec *spec, tp_simd simd, tp_mel_plan **out, tp_error *err);
void tp_mel_plan_destroy(tp_mel_plan *plan);
tp_status tp_mel_work_create(const tp_mel_plan *plan, tp_mel_work **out, tp_error *err);
void tp_mel_work_destroy(tp_mel_work *work);

/* T = tp_grid_frames(n_samples), and n_samples >= tp_grid_min_samples.
 *   log_mel  out  [n_mels, T] or NULL
 *   energy   out  [T] or NULL */
void tp_mel_compute(tp_mel_work *work, const float *samples, int64_t n_samples, float *log_mel, float *energy);

#endif
