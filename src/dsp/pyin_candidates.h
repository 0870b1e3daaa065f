/* pYIN's first stage: from frames to weighted pitch candidates.
 * Each of the thresholds 0.01, 0.02 ... 1 carries the Beta(2, 18) mass of the step below it, and shares it among the
 * K troughs of YIN's difference function that lie under it: the i-th by lag gets (1 - e^-2) e^-2i / (1 - e^-2K).
 * The deepest trough also gets 0.01 of the mass of the thresholds that it is not under. */
#ifndef TP_DSP_PYIN_CANDIDATES_H
#define TP_DSP_PYIN_CANDIDATES_H

#include "dsp/kernels/kernels.h"
#include "dsp/pyin_model.h"

typedef struct {
    tp_kernels kernels;
    tp_grid grid;
    int min_lag, max_lag, n_bins;
    double *lag_bins; /* [max_lag + 1] the pitch of each whole lag, in bins */
    tp_lane_fft fft;
    float *gain;                             /* [win_samples], all equal */
    double mass_below[TP_THRESHOLDS + 1];    /* the Beta distribution's CDF */
    int n_levels;                            /* thresholds beyond these have no mass in double precision */
    double first_share[TP_SHARE_COUNTS + 1]; /* by K */
} tp_yin_plan;

typedef struct tp_yin_trough tp_yin_trough;

typedef struct {
    float *spare;        /* [lanes, win_samples] */
    float *rows;         /* [fft.n_samples] rows */
    tp_troughs troughs;  /* of one batch */
    tp_yin_trough *list; /* of one frame */
} tp_yin_work;

/* Both start as {0}, and are freed after a failure too. */
tp_status tp_yin_plan_init(tp_yin_plan *plan, const tp_pyin_spec *spec, const tp_kernels *kernels, tp_error *err);
void tp_yin_plan_free(tp_yin_plan *plan);
tp_status tp_yin_work_init(tp_yin_work *work, const tp_yin_plan *plan, tp_error *err);
void tp_yin_work_free(tp_yin_work *work);

typedef struct {
    const float *samples;
    int64_t n_samples, n_frames;
    int first_start; /* the sample at which frame 0 starts */
} tp_yin_signal;

/* Fills the lattice for all the frames, and `p_voiced` unless it is NULL. */
tp_status tp_yin_candidates(const tp_yin_plan *plan, tp_yin_work *work, const tp_yin_signal *signal,
                            tp_lattice *lattice, float *p_voiced, tp_error *err);

#endif
