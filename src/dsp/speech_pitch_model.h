/* What the steps of the speech tracker hand to one another. */
#ifndef TP_DSP_SPEECH_PITCH_MODEL_H
#define TP_DSP_SPEECH_PITCH_MODEL_H

#include "base/buffer.h"
#include "dsp/kernels/kernels.h"
#include "dsp/speech_pitch.h"

enum { TP_BAND_TOP_HZ = 1000, TP_LOWEST_PITCH_HZ = 20 };

/* One moment of analysis. Scores are in units of correlation, and the higher is the likelier. */
typedef struct {
    float octaves[TP_PEAKS]; /* log2 of each candidate's F0 in Hz */
    float scores[TP_PEAKS];  /* falling; from the first -INFINITY on there is no candidate */
    float level_db;
    float crest_db; /* the highest level close by, which is steady in a low hum where level_db ripples */
    float loud_db;  /* the level of the vowels around it */
    float unvoiced_score;
    uint8_t came_from[TP_PEAKS + 1];
    uint8_t choice; /* a candidate, or TP_PEAKS for unvoiced */
} tp_moment;

typedef struct {
    tp_moment *items;
    int64_t count;
    double first_seconds, step_seconds; /* the time of the first, and from each to the next */
} tp_moments;

/* ---- speech_pitch_band.c */

typedef struct {
    int factor; /* the band keeps one sample in this many */
    double rate_hz;
    int n_taps, centre_tap; /* of the low-pass filter, which is padded with zeros to a multiple of TP_MAX_LANES */
    float *taps;
    double feedback[2]; /* of the high-pass filter */
} tp_band_plan;

typedef struct {
    tp_floats band; /* sample i lies at sample i * factor of the input */
    tp_floats edge;
} tp_band_work;

/* Free the plan after a failure too. */
tp_status tp_band_plan_init(tp_band_plan *plan, int rate_hz, tp_error *err);
void tp_band_plan_free(tp_band_plan *plan);

/* Fills work->band, at a level that does not depend on the input's. */
tp_status tp_band_extract(const tp_band_plan *plan, const tp_kernels *kernels, tp_band_work *work, const float *samples,
                          int64_t n_samples, tp_error *err);

/* ---- speech_pitch_candidates.c. Lags and lengths count samples of the band. */

typedef struct {
    double rate_hz;
    int stride, last_lag;
    int span;     /* the most that a moment reads */
    tp_lag *lags; /* [last_lag + 1] */
    tp_lag level;
    float *weights, *ones;
} tp_period_plan;

typedef struct {
    float *spare, *rows, *correlation, *peaks, *energy;
} tp_period_work;

/* Free both after a failure too. */
tp_status tp_period_plan_init(tp_period_plan *plan, const tp_speech_spec *spec, double band_rate_hz, tp_error *err);
void tp_period_plan_free(tp_period_plan *plan);
tp_status tp_period_work_init(tp_period_work *work, const tp_period_plan *plan, tp_error *err);
void tp_period_work_free(tp_period_work *work);

/* Sets each moment's candidates and level_db. `range` lies in the widest one. */
void tp_period_candidates(const tp_period_plan *plan, const tp_kernels *kernels, tp_period_work *work,
                          const tp_floats *band, tp_speech_range range, const tp_moments *moments);

/* ---- speech_pitch_voicing.c */

/* Sets crest_db, loud_db and unvoiced_score. */
void tp_voicing_weigh(const tp_moments *moments);
float tp_voicing_probability(const tp_moment *moment);

/* ---- speech_pitch_path.c */

/* Sets came_from and choice. */
void tp_path_choose(const tp_moments *moments);

#endif
