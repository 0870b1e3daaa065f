/* Pitch for speech, from the periodicity and the level of the band below 1 kHz. docs/pitch.md describes the method.
 * speech_pitch_band.c filters, speech_pitch_candidates.c finds each moment's likely periods, speech_pitch_voicing.c
 * weighs its level, and speech_pitch_path.c picks the path. speech_pitch_spec.c has the checks and the ranges.
 *
 * For each speaker: tp_speech_survey some clips into one histogram, take tp_speech_find_range of it, and give that
 * range to tp_speech_compute for every clip. One plan serves all speakers. */
#ifndef TP_DSP_SPEECH_PITCH_H
#define TP_DSP_SPEECH_PITCH_H

#include "base/error.h"
#include "dsp/grid.h"
#include "dsp/simd.h"

#include <stdbool.h>

typedef struct {
    tp_grid grid;      /* gives the frames' centres and count; its window is not used */
    int frame_samples; /* the audio that one estimate rests on, or 0 for 10 ms and 2.5 of the period in question */
    double fmin_hz, fmax_hz; /* each may be 0: to be found. Nothing above 1000 Hz is searched */
} tp_speech_spec;

/* Refuses settings that cannot work: TP_ERR_USAGE with the code "bad_grid", "pitch_range" or "window_too_short".
 * The last two offer values that work, as key=value. */
tp_status tp_speech_check(const tp_speech_spec *spec, tp_error *err);

/* ---- A speaker's range */

typedef struct {
    double fmin_hz, fmax_hz;
} tp_speech_range;

enum { TP_SPEECH_BINS = 68 };

/* Milliseconds of voiced speech; bin b is the semitone from 20 * 2^(b / 12) Hz up. Starts as {0}. */
typedef struct {
    int64_t voiced_ms[TP_SPEECH_BINS];
} tp_speech_histogram;

/* Integer sums, so the order does not matter. */
void tp_speech_histogram_add(tp_speech_histogram *sum, const tp_speech_histogram *part);

/* Whether the spec leaves a bound to be found. If not, a survey changes nothing. */
bool tp_speech_needs_survey(const tp_speech_spec *spec);

/* All that a checked spec can search: its own bounds, or else 50 and 800 Hz. */
tp_speech_range tp_speech_widest_range(const tp_speech_spec *spec);

/* A part of the widest range, which keeps the bounds that the spec gives. Found bounds are whole numbers. The less
 * speech the histogram holds, the wider the margins, and an empty one gives the widest range. */
tp_speech_range tp_speech_find_range(const tp_speech_spec *spec, const tp_speech_histogram *histogram);

/* ---- Tracking. Samples are finite, at any level. */

typedef struct tp_speech_plan tp_speech_plan; /* constant; threads may share one */
typedef struct tp_speech_work tp_speech_work; /* one for each thread; its plan must outlive it */

/* Runs tp_speech_check first. Creation leaves NULL on failure, and destruction accepts NULL. */
tp_status tp_speech_plan_create(const tp_speech_spec *spec, tp_simd simd, tp_speech_plan **out, tp_error *err);
void tp_speech_plan_destroy(tp_speech_plan *plan);
tp_status tp_speech_work_create(const tp_speech_plan *plan, tp_speech_work **out, tp_error *err);
void tp_speech_work_destroy(tp_speech_work *work);

/* Tracks a clip over the widest range and adds its voiced time to `histogram`. Fails only for lack of memory. */
tp_status tp_speech_survey(tp_speech_work *work, const float *samples, int64_t n_samples,
                           tp_speech_histogram *histogram, tp_error *err);

/* Searches as much of `range` as lies in the widest one. Each output is [tp_grid_frames(n_samples)] or NULL.
 *   f0_hz        within the range, or 0 when unvoiced
 *   voiced_mask  1 or 0
 *   p_voiced     the frame's own probability of being voiced, before decoding
 * Fails for a range that leaves nothing to search (TP_ERR_USAGE, "pitch_range"), or for lack of memory: the workspace
 * grows by about 40 KB for each second of the longest clip. */
tp_status tp_speech_compute(tp_speech_work *work, tp_speech_range range, const float *samples, int64_t n_samples,
                            float *f0_hz, float *voiced_mask, float *p_voiced, tp_error *err);

#endif
