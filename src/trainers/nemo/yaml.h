/* Our settings from a NeMo YAML file: a training configuration, a ds_conf file or a feature configuration. */
#ifndef TP_TRAINERS_NEMO_YAML_H
#define TP_TRAINERS_NEMO_YAML_H

#include "config/settings.h"

typedef enum {
    TP_DATASET_NONE,
    TP_DATASET_CACHED,   /* TTSDataset: .pt files, computed when missing */
    TP_DATASET_FEATURES, /* TextToSpeechDataset: .npy files made beforehand */
    TP_DATASET_VOCODER   /* VocoderDataset: random segments of the audio, and no text */
} tp_dataset_class;

/* Where things are in one file. Keys that it lacks are NULL. */
typedef struct {
    const char *model;              /* "model", or "" in a saved model's own configuration */
    const char *train, *validation; /* the datasets; a ds_conf file has only the first, and no model */
    const char *text;               /* the section with text_tokenizer and text_normalizer */
    tp_dataset_class dataset_class;
} tp_nemo_sections;

tp_nemo_sections tp_nemo_sections_of(tp_yaml *yaml);

bool tp_nemo_is_fastpitch(tp_yaml *yaml, const tp_nemo_sections *sections);
bool tp_nemo_has_normalizer(tp_yaml *yaml, const tp_nemo_sections *sections);

/* Whether the dataset's trim_ref is something that Hydra instantiates, rather than a number. */
bool tp_nemo_has_trim_function(tp_yaml *yaml, const char *dataset);

/* Whether the dataset loads reference_audio from another clip of the same speaker, for which it needs speaker_id. */
bool tp_nemo_picks_reference_by_speaker(tp_yaml *yaml, const char *dataset);

/* The rows of the model's speaker table; 0 if it has none, or they are ???. */
int tp_nemo_speaker_rows(tp_yaml *yaml, const char *model);

/* The file, if the command starts from the whole of one checkpoint; otherwise NULL. */
const char *tp_nemo_base_checkpoint(tp_yaml *yaml);
/* The rows that the table must then keep, or 0. */
int tp_nemo_kept_speaker_rows(tp_yaml *yaml, const char *model);

/* Whether the training command, which may be NULL, needs ids even if there is one speaker. */
bool tp_nemo_needs_speaker_ids(const tp_hydra_command *command);

/* The key of the featurizer of this class in a section's `featurizers`, or NULL. An EnergyFeaturizer's own
 * MelSpectrogramFeaturizer counts as one. */
const char *tp_nemo_featurizer(tp_yaml *yaml, const char *section, const char *class_name);

/* Sets the grid, mel, pitch, trimming and duration limits as one dataset, or a feature configuration's root, has them.
 */
tp_status tp_nemo_read_signal(tp_yaml *yaml, const char *section, tp_dataset_class dataset_class, tp_settings *settings,
                              tp_error *err);

/* The same for the one PitchFeaturizer or MelSpectrogramFeaturizer at `key`. */
tp_status tp_nemo_read_featurizer(tp_yaml *yaml, const char *key, tp_settings *settings, tp_error *err);

/* All that the file says of our settings. They keep a pointer to the command. A value that its setting refuses
 * gives way to the default and is noted in command->bad_value, so that the data can still be verified. */
tp_status tp_nemo_read_settings(tp_hydra_command *command, tp_settings *settings, tp_error *err);

/* For a file in which no dataset was found: fails if that may be for want of a file in its defaults list. */
tp_status tp_nemo_check_whole(const tp_hydra_command *command, tp_error *err);

/* Refuses settings from a file whose trainer would not read what `build` writes. */
tp_status tp_nemo_check_buildable(const tp_settings *settings, tp_error *err);

#endif
