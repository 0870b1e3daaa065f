/* Pitch by probabilistic YIN (Mauch and Dixon, 2014), with the conventions and defaults of librosa 0.11's pyin.
 * Frames are win_samples long, centred where the grid's are, and padded with zeros.
 * pyin_spec.c checks the settings, pyin_candidates.c weighs each frame's troughs, and pyin_viterbi.c picks the path. */
#ifndef TP_DSP_PYIN_H
#define TP_DSP_PYIN_H

#include "base/error.h"
#include "dsp/grid.h"
#include "dsp/simd.h"

#include <stdbool.h>

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): a plan has one, and every spec has its grid first */
typedef struct {
    tp_grid grid;
    double fmin_hz, fmax_hz;
    /* It is padded by reflection instead, as in Coqui: a whole number of hops is first lengthened by half a hop. */
    bool reflects;
} tp_pyin_spec;

/* Refuses settings that cannot work: TP_ERR_USAGE with the code "bad_grid", "pitch_range" or "window_too_short".
 * The last two offer values that work, as key=value. */
tp_status tp_pyin_check(const tp_pyin_spec *spec, tp_error *err);

/* Whether tp_pyin_check finds the grid and the range sound, and the window shorter than one period of fmin_hz. */
bool tp_pyin_window_is_too_short(const tp_pyin_spec *spec);

/* Whether the window holds one period of fmin_hz but not two, which librosa accepts with a warning. */
bool tp_pyin_window_is_marginal(const tp_pyin_spec *spec);

/* The advised window: the smallest power of two that holds two periods of fmin_hz (at most 2^30). */
int tp_pyin_window_samples(int rate_hz, double fmin_hz);

typedef struct tp_pyin_plan tp_pyin_plan; /* constant; threads may share one */
typedef struct tp_pyin_work tp_pyin_work; /* one for each thread; its plan must outlive it */

/* Runs tp_pyin_check first. Creation leaves NULL on failure, and destruction accepts NULL. */
tp_status tp_pyin_plan_create(const tp_pyin_spec *spec, tp_simd simd, tp_pyin_plan **out, tp_error *err);
void tp_pyin_plan_destroy(tp_pyin_plan *plan);
tp_status tp_pyin_work_create(const tp_pyin_plan *plan, tp_pyin_work **out, tp_error *err);
void tp_pyin_work_destroy(tp_pyin_work *work);

/* Each output is [tp_grid_frames(n_samples)] or NULL; an odd window does not lose the last frame as librosa's does.
 *   f0_hz        fmin_hz * 2^(bin / 120), or 0 when unvoiced
 *   voiced_mask  1 or 0
 *   p_voiced     the frame's own probability of being voiced, before decoding
 * Fails only for lack of memory: the workspace grows by a few MB, and by 12 bytes for each pitch candidate. */
tp_status tp_pyin_compute(tp_pyin_work *work, const float *samples, int64_t n_samples, float *f0_hz, float *voiced_mask,
                          float *p_voiced, tp_error *err);

/* librosa's center=False, for a caller that pads in its own way: frame t starts at sample t * hop_samples, and there
 * are as many as fit whole. `p_voiced` may be NULL.
 *   states  out  [frames]  the decoded bin if voiced, and -1 - bin if not */
int64_t tp_pyin_unpadded_frames(const tp_grid *grid, int64_t n_samples);
tp_status tp_pyin_unpadded_states(tp_pyin_work *work, const float *samples, int64_t n_samples, int32_t *states,
                                  float *p_voiced, tp_error *err);

#endif
