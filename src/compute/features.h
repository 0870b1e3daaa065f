/* From samples to frame-level features, on the CPU. */
#ifndef TP_COMPUTE_FEATURES_H
#define TP_COMPUTE_FEATURES_H

#include "compute/invariant.h"
#include "dsp/mel.h"
#include "dsp/prior.h"
#include "dsp/pyin.h"

typedef struct {
    tp_mel_spec mel;
    tp_pyin_spec pyin;
    tp_kind_set features; /* the tracks that can be made */
    float peak_level;     /* to which the audio is scaled for the mel and the pitch; 0 leaves it */
    tp_prior_kind prior;
} tp_feature_spec;

/* One utterance. It, and all that it points to, must stay in place until its batch is finished. */
typedef struct {
    /* The tracks to make. A track that has values and is not named here is the caller's own
     * work, such as pitch by another method; it is checked and averaged like the rest. */
    tp_kind_set to_make;
    tp_floats *tracks;      /* [TP_N_TRACKS], already sized; `item` points into them */
    tp_check_item item;     /* the prior has the shape that this gives it */
    tp_check_result result; /* out */
    bool keeps_pcm;         /* out, once added: the samples are 16-bit ones, and the batch holds them as such */
    const int16_t *pcm;     /* out: those, during a loan; otherwise NULL */
} tp_job;

/* Constant once made, so threads may share one. */
typedef struct {
    tp_feature_spec spec;
    tp_mel_plan *mel;
    tp_pyin_plan *pyin;
} tp_feature_plan;

/* Free it even if this fails. */
tp_status tp_feature_plan_init(tp_feature_plan *plan, const tp_feature_spec *spec, tp_simd simd, tp_error *err);
void tp_feature_plan_free(tp_feature_plan *plan);

/* A worker's scratch, for one plan. Starts as {0}. */
typedef struct {
    tp_mel_work *mel;
    tp_pyin_work *pyin;
    tp_prior_work prior;
    tp_floats scaled;
} tp_feature_work;

/* Sizes and fills tracks[kind] for each kind in `wanted`, a subset of the plan's features, except the prior. The mel
 * needs n_samples >= tp_grid_min_samples. */
tp_status tp_features_compute(const tp_feature_plan *plan, tp_feature_work *work, const float *samples,
                              int64_t n_samples, unsigned wanted, tp_floats tracks[TP_N_TRACKS], tp_error *err);
void tp_feature_work_free(tp_feature_work *work);

/* Makes the job's tracks in `wanted`, the prior included. It does not check them. */
tp_status tp_job_compute(const tp_feature_plan *plan, tp_feature_work *work, const tp_job *job, const float *samples,
                         int64_t n_samples, tp_kind_set wanted, tp_error *err);

#endif
