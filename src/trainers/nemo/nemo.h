/* layout=nemo, for TTSDataset, and layout=nemo_features, for TextToSpeechDataset. */
#ifndef TP_TRAINERS_NEMO_NEMO_H
#define TP_TRAINERS_NEMO_NEMO_H

#include "trainers/trainer.h"

extern const tp_trainer tp_nemo, tp_nemo_features;

#endif
