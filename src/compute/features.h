/* From samples to frame-level features, in the definitions of either of NeMo's datasets. */
#ifndef TP_COMPUTE_FEATURES_H
#define TP_COMPUTE_FEATURES_H

#include "compute/invariant.h"
#include "dsp/mel.h"
#include "dsp/prior.h"
#include "dsp/pyin.h"

typedef struct {
    tp_mel_spec mel;
    tp_pyin_spec pyin;
    unsigned features;       /* TP_FEATURE_ bits; the prior is made by the back end */
    bool as_featurizers;     /* mel and energy as NeMo's featurizers define them, not as TTSDataset does */
    bool scales_peak;        /* the featurizers' volume_norm: analyse the audio at a peak of 0.95 */
    float mel_floor;         /* if above 0, the log-mel is ln max(mel_floor, m); not for the featurizers */
    bool energy_is_mel_norm; /* energy is the Euclidean norm of the log-mel, as it always is for the featurizers */
    tp_prior_kind prior;
} tp_feature_spec;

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
    tp_floats scaled, log_mel;
} tp_feature_work;

/* Sizes and fills tracks[kind] for each kind in `wanted`, a subset of the plan's features. The mel needs
 * n_samples >= tp_grid_min_samples. */
tp_status tp_features_compute(const tp_feature_plan *plan, tp_feature_work *work, const float *samples,
                              int64_t n_samples, unsigned wanted, tp_floats tracks[TP_N_TRACKS], tp_error *err);
void tp_feature_work_free(tp_feature_work *work);

#endif
