/* How NeMo's datasets name what they read: layout=nemo is for TTSDataset, and layout=nemo_features for
 * TextToSpeechDataset. */
#ifndef TP_TRAINERS_NEMO_NAMES_H
#define TP_TRAINERS_NEMO_NAMES_H

#include "store/scheme.h"

#define TP_NEMO_LAYOUT "nemo"
#define TP_NEMO_FEATURES_LAYOUT "nemo_features"

#define TP_NEMO_VOCODER_LAYOUT "nemo_vocoder" /* for VocoderDataset */

#define TP_DURATIONS_PT "durations.pt"
#define TP_FEATURE_STATS_JSON "feature_stats.json"
#define TP_FINETUNE_YAML "finetune.yaml"
#define TP_NEMO_ARGS "nemo.args"
#define TP_FEATURES_FOLDER "features"
#define TP_SUP_DATA_FOLDER "sup_data"

/* The key of a training command that names a checkpoint to start from. */
#define TP_INIT_KEY "init_from_nemo_model"
#define TP_TRAIN_LOADER_KEY "train_ds.dataloader_params" /* within the model */

/* The entries of sup_data_types, in the order in which FastPitch unpacks a batch whatever the list says. */
typedef enum {
    TP_TYPE_LOG_MEL,
    TP_TYPE_DURATIONS,
    TP_TYPE_PRIOR,
    TP_TYPE_PITCH,
    TP_TYPE_ENERGY,
    TP_TYPE_SPEAKER_ID,
    TP_TYPE_LM_TOKENS,
    TP_TYPE_VOICED_MASK,
    TP_TYPE_P_VOICED,
    TP_TYPE_REFERENCE_AUDIO,
    TP_N_TYPES
} tp_sup_data_type;

/* TP_N_TYPES for a name that NeMo does not know. */
tp_sup_data_type tp_sup_data_type_of(const char *name);

/* Appends "[a,b]" with a name for each TP_BIT, in the right order. */
void tp_put_sup_data_types(tp_buf *out, unsigned types);

/* Appends a path as Python's pathlib spells it: no doubled slash, no "." and no final slash. */
void tp_nemo_clean_path(const char *path, tp_buf *out);

/* Narrows `base` to the deepest folder common to it and to `clean_path`, as TTSDataset does over all its entries to
 * name their cache files. Start with the first path, and `is_first`. */
void tp_nemo_narrow_base(tp_buf *base, const char *clean_path, bool is_first);

/* Appends TTSDataset's name for the cache files of `clean_path`: what lies below `base`, less its extension, with "_"
 * for each "/". */
void tp_nemo_cache_name(const char *base, const char *clean_path, tp_buf *out);

#endif
