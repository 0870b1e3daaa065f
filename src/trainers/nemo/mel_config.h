/* The mel that a model's preprocessor computes, as values that can be compared with another model's. */
#ifndef TP_TRAINERS_NEMO_MEL_CONFIG_H
#define TP_TRAINERS_NEMO_MEL_CONFIG_H

#include "hydra/yaml_reader.h"

typedef enum {
    TP_MEL_RATE,
    TP_MEL_HOP,
    TP_MEL_WINDOW_LENGTH,
    TP_MEL_FFT,
    TP_MEL_BANDS,
    TP_MEL_LOW,
    TP_MEL_HIGH,
    TP_MEL_WINDOW,
    TP_MEL_BANK_NORM,
    TP_MEL_PREEMPHASIS,
    TP_MEL_POWER,
    TP_MEL_LOG,
    TP_MEL_NORMALIZATION,
    TP_MEL_GUARD,
    TP_MEL_GUARD_KIND, /* NeMo's own FastPitch adds its guard, and its HiFi-GAN clamps at it */
    TP_N_MEL_VALUES
} tp_mel_value;

/* The strings are the tp_yaml's. */
typedef struct {
    bool is_known;                       /* it is AudioToMelSpectrogramPreprocessor or FilterbankFeatures */
    const char *keys[TP_N_MEL_VALUES];   /* that a user would override */
    const char *values[TP_N_MEL_VALUES]; /* in Hydra's syntax, with defaults filled in; equal values are equal text */
} tp_mel_config;

tp_mel_config tp_mel_config_read(tp_yaml *yaml, const char *model);

/* Appends "KEY is OURS here and THEIRS there" for each of the first `count` values that differ, with commas between.
 * Returns whether any does. */
bool tp_mel_config_compare(const tp_mel_config *ours, const tp_mel_config *theirs, int count, tp_buf *text);

#endif
