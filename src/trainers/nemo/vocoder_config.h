/* What a vocoder's YAML file or checkpoint says, and what a build takes from it. */
#ifndef TP_TRAINERS_NEMO_VOCODER_CONFIG_H
#define TP_TRAINERS_NEMO_VOCODER_CONFIG_H

#include "config/settings.h"

/* Both of NeMo's HiFi-GAN files train on segments of this many frames. */
enum { TP_USUAL_SEGMENT_FRAMES = 32 };

/* Whether the section makes tts.data.dataset.VocoderDataset, and not the other class of that name. */
bool tp_is_vocoder_dataset(tp_yaml *yaml, const char *section);
bool tp_is_hifigan(tp_yaml *yaml, const char *model);

/* NeMo's own file whose generator has the settings' hop and bands, or NULL. */
const char *tp_usual_vocoder_yaml(const tp_settings *settings);

/* The training segment for that file: its own, or a shorter one if min_duration keeps shorter clips. */
int tp_usual_segment_samples(const tp_settings *settings);

/* After the signal's settings. Stores no features or tokens, and keeps no training clip shorter than a segment. */
tp_status tp_vocoder_finish_settings(tp_yaml *yaml, const char *train, tp_settings *settings, tp_error *err);

/* If a checkpoint's command is HiFi-GAN's, gives it datasets that today's NeMo has, and a trainer that suits a GAN. */
tp_status tp_vocoder_start_anew(tp_hydra_command *command, tp_error *err);

#endif
