/* The features of NeMo's two datasets. */
#ifndef TP_TRAINERS_NEMO_RECIPES_H
#define TP_TRAINERS_NEMO_RECIPES_H

#include "config/settings.h"

#include <float.h>

/* TTSDataset's get_log_mel and get_spec. */
#define TP_NEMO_CACHED_RECIPE                                                                                          \
    { .power_epsilon = 1e-9F, .log_floor = FLT_MIN }

/* The peak to which the featurizers' volume_norm scales the audio. */
#define TP_FEATURIZER_PEAK 0.95F

/* MelSpectrogramFeaturizer, EnergyFeaturizer and PitchFeaturizer, with volume_norm. */
#define TP_NEMO_FEATURIZER_RECIPE                                                                                      \
    {                                                                                                                  \
        .log_offset = 1, .log_floor = FLT_MIN, .has_unit_height_bank = true, .energy_is_mel_norm = true,               \
        .peak_level = TP_FEATURIZER_PEAK                                                                               \
    }

/* Default settings with the first recipe, to describe one dataset or featurizer of a YAML file. */
tp_status tp_nemo_signal_init(tp_settings *settings, tp_error *err);

#endif
