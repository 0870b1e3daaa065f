/* What a NeMo training run will read, and what it will do with it. */
#ifndef TP_TRAINERS_NEMO_TRAINING_H
#define TP_TRAINERS_NEMO_TRAINING_H

#include "trainers/nemo/names.h"
#include "trainers/nemo/yaml.h"

typedef struct {
    const char *manifest;
    const char *audio_dir, *feature_dir; /* TextToSpeechDataset only */
} tp_source;

/* How pitch is normalised when it is loaded. */
typedef struct {
    bool is_on;
    bool is_unset;          /* some of it is still ??? */
    double mean_hz, std_hz; /* NAN when not given */
    const char *stats_path; /* by speaker */
    bool needs_stats_path, needs_speaker, has_default;
} tp_pitch_norm;

/* One dataset object. Strings belong to the tp_training. */
typedef struct {
    const char *key; /* its section in the YAML file, or NULL */
    bool is_validation;
    tp_dataset_class dataset_class;
    tp_source *sources;
    size_t n_sources;
    bool needs_only_audio; /* it stands for a preparation script, which asks no other field of an entry */
    size_t max_entries;    /* of each manifest; 0 for all */

    tp_settings signal; /* the grid, mel, pitch range, trimming and filters */
    int rate_hz;        /* at which it loads audio; a featurizer may have another */
    int pad_multiple;
    int prior_hop_samples;  /* 0 if it builds no prior */
    bool is_batched;        /* a batch has more than one utterance */
    bool has_trim_function; /* trim_ref is Python code, so the trimmed lengths cannot be predicted */
    double segment_s;       /* segment_max_duration, or 0 */
    bool needs_speaker_id;  /* to choose its reference audio */

    unsigned types; /* a TP_BIT for each tp_sup_data_type */
    bool types_are_misordered;
    bool loads_mel; /* VocoderDataset's load_precomputed_mel */
    const char *unknown_type;

    /* By tp_kind: the folder of each file that is read, or NULL. For TextToSpeechDataset it lies below each
     * source's feature_dir, and the file was meant to be made with `made_with`. */
    const char *folders[TP_N_TENSORS];
    tp_grid made_with[TP_N_TENSORS];
    bool scales_peak;
    int segment_samples; /* VocoderDataset's n_segments, or 0 */
    const char *sup_data_path;

    const char *durs_file, *durs_type;
    const char *speaker_path; /* TextToSpeechDataset's table from names to ids */
    tp_pitch_norm pitch_norm;

    const char *fix_if_empty; /* or NULL */
} tp_dataset;

/* TTSDataset and VocoderDataset parse their manifests themselves, and take each file whole. */
static inline bool tp_dataset_reads_whole_files(const tp_dataset *dataset) {
    return dataset->dataset_class == TP_DATASET_CACHED || dataset->dataset_class == TP_DATASET_VOCODER;
}

/* The model's own mel, from which FastPitch derives its durations. */
typedef struct {
    const char *key; /* NULL if there is no model, or its preprocessor is of another class */
    tp_mel_spec mel;
    bool exact_pad;
    int pad_to;
    int n_mel_channels; /* that the model expects; 0 if it does not say */
} tp_preprocessor;

/* Starts as {0}. */
typedef struct {
    tp_yaml yaml; /* with no config for a folder, but it still owns the strings */
    tp_nemo_sections sections;
    tp_dataset *datasets;
    size_t n_datasets, capacity;
    bool validation_is_unset;

    tp_preprocessor preprocessor;
    bool is_fastpitch, learns_alignment, has_normalizer;
    const char *n_speakers_key; /* NULL if the model has no such setting */
    int64_t n_speakers;         /* rows of the speaker embedding; 0 if it has none, -1 if that is not known */
} tp_training;

/* Failures are TP_ERR_USAGE: the file has no dataset, or a value that is needed is ??? or of the wrong type.
 * `is_lenient` is as in tp_yaml. */
tp_status tp_training_read(const tp_hydra_command *command, bool is_lenient, tp_training *training, tp_error *err);

/* Adds an empty dataset with room for its sources. It may move the others. */
tp_status tp_training_add(tp_training *training, size_t n_sources, tp_dataset **dataset, tp_error *err);

/* Gives the dataset the files of the featurizer at `key`. Returns the key of the featurizer that holds its signal
 * settings, or NULL if its class is not known. */
const char *tp_dataset_add_featurizer(tp_yaml *yaml, const char *key, tp_dataset *dataset);

/* The frames that a featurizer loads for an entry with an `offset`, from a file of n_frames: a count, and *first. */
int64_t tp_featurizer_slice(const tp_grid *grid, double offset_s, double duration_s, int64_t n_frames, int64_t *first);

/* The grid on which the trainer counts this dataset's frames: the model's, at the rate of the audio it is given. */
tp_grid tp_training_grid(const tp_training *training, const tp_dataset *dataset);

/* Whether the file is one of a training dataset's manifests. */
bool tp_training_trains_on(const tp_training *training, const char *manifest);

void tp_training_free(tp_training *training);

#endif
