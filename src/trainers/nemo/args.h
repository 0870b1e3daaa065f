/* nemo.args: the Hydra overrides that make NeMo's FastPitch train on an output folder. */
#ifndef TP_TRAINERS_NEMO_ARGS_H
#define TP_TRAINERS_NEMO_ARGS_H

#include "base/names.h"
#include "config/settings.h"
#include "text/language.h"

typedef struct {
    const char *dir;                                        /* absolute */
    const tp_names *train_manifests, *validation_manifests; /* names within dir */
    const tp_settings *settings;
    const tp_tokenizer *tokenizer; /* NULL leaves the configuration's own */
    const tp_settings *tokenizer_settings;
    tp_language language; /* of the text, if it is known */
    int64_t n_speakers, n_training_clips;
    bool has_speakers; /* the manifests have speaker ids */
    bool is_for_featurizers, is_for_vocoder, has_durations_file;
    double pitch_mean_hz, pitch_std_hz;
} tp_nemo_folder;

/* Appends one override per line. They are for the training YAML file that the settings came from, and then begin with
 * that command's own overrides; otherwise they are for fastpitch_align_v1.05.yaml or, with layout=nemo_features,
 * fastpitch/fastpitch_22050.yaml. They work whether they replace the
 * command's overrides or follow them. */
tp_status tp_nemo_args(const tp_nemo_folder *folder, tp_buf *out, tp_error *err);

#endif
