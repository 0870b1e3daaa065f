/* Faults of a vocoder's training command that need no file to show. */
#ifndef TP_TRAINERS_NEMO_VOCODER_MODEL_H
#define TP_TRAINERS_NEMO_VOCODER_MODEL_H

#include "base/findings.h"
#include "hydra/yaml_reader.h"

/* The configuration's datasets must be VocoderDatasets. */
tp_status tp_vocoder_check_model(tp_yaml *yaml, tp_findings *findings, tp_error *err);

/* "KEY=VALUE" as a user would type it to change that key, quoted for a shell. */
const char *tp_vocoder_override(tp_yaml *yaml, const char *section, const char *name, const char *value);

#endif
