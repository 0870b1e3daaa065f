/* Log-mel and energy as NeMo's TTSDataset defines them (get_log_mel and get_spec in tts/data/dataset.py).
 * With X the unscaled DFT of a windowed frame of the signal, padded by reflection:
 *   magnitude(k) = sqrt(|X(k)|^2 + 1e-9)
 *   log_mel(m)   = ln max(FLT_MIN, sum_k w[m][k] magnitude(k)), for Slaney's triangles of unit area
 *   energy       = sqrt(sum_k magnitude(k)^2) */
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
    bool is_unguarded; /* without the 1e-9, as in the featurizers, where it would outweigh a quiet frame */
} tp_mel_spec;

/* Refuses settings that cannot work: TP_ERR_USAGE with the code "bad_grid", "mel_range" or "empty_mel_filters".
 * The last two offer values that work, as key=value. */
tp_status tp_mel_check(const tp_mel_spec *spec, tp_error *err);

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

/* For Tacotron's mel: turns log_mel, in place, into ln max(least, m). */
void tp_mel_raise_to(const tp_mel_spec *spec, float least, float *log_mel, int64_t n_frames);

/* Each frame's Euclidean norm over the bands, which some trainers take for its energy. */
void tp_mel_norms(const tp_mel_spec *spec, const float *log_mel, int64_t n_frames, float *norms);

/* The peak to which NeMo's featurizers scale audio first. */
#define TP_FEATURIZER_PEAK 0.95F

/* Turns an unguarded log_mel, in place, into that of NeMo's MelSpectrogramFeaturizer: ln(1 + m), with m from triangles
 * of height 1 rather than of area 1. `energy`, which may be NULL, gets EnergyFeaturizer's: the Euclidean norm of that
 * over the bands. */
void tp_mel_as_featurizers(const tp_mel_spec *spec, float *log_mel, int64_t n_frames, float *energy);

#endif
