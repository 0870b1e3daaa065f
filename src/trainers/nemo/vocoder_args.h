/* The part of nemo.args that only a vocoder has. */
#ifndef TP_TRAINERS_NEMO_VOCODER_ARGS_H
#define TP_TRAINERS_NEMO_VOCODER_ARGS_H

#include "trainers/nemo/overrides.h"

/* The keys of hifigan.yaml and hifigan_44100.yaml that we set, as YAML. */
extern const char tp_usual_vocoder_keys[];

/* All but the manifests and the mel. */
void tp_override_vocoder(tp_overrides *w);

#endif
