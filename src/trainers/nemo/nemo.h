/* layout=nemo, for TTSDataset, and layout=nemo_features, for TextToSpeechDataset. */
#ifndef TP_TRAINERS_NEMO_NEMO_H
#define TP_TRAINERS_NEMO_NEMO_H

#include "trainers/trainer.h"

extern const tp_trainer tp_nemo, tp_nemo_features;

/* What layout=nemo_vocoder shares with them. */
extern const tp_yaml_settings tp_nemo_yaml_settings;
tp_status tp_nemo_warn_of_place(const char *dir, tp_findings *findings, tp_error *err);

bool tp_nemo_starts_from_checkpoint(const tp_settings *settings);

#endif
