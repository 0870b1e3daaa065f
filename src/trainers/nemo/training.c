#include "trainers/nemo/training.h"

#include "base/file.h"
#include "trainers/nemo/recipes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

tp_status tp_training_add(tp_training *training, size_t n_sources, tp_dataset **dataset, tp_error *err) {
    if (!tp_grow(&training->datasets, &training->capacity, training->n_datasets + 1, sizeof **dataset))
        return tp_fail_memory(err);
    tp_dataset *added = *dataset = &training->datasets[training->n_datasets++];
    *added = (tp_dataset){.sources = calloc(n_sources + 1, sizeof *added->sources),
                          .n_sources = n_sources,
                          .pad_multiple = 1,
                          .pitch_norm = {.mean_hz = NAN, .std_hz = NAN}};
    return added->sources ? tp_nemo_signal_init(&added->signal, err) : tp_fail_memory(err);
}

/* A path that must be there. */
static const char *needed(tp_yaml *yaml, const char *section, const char *name) {
    const char *text = tp_yaml_text(yaml, section, name);
    if (text || yaml->failure.status != TP_OK) return text ? text : "";
    const char *origin = tp_yaml_origin(yaml, section, name);
    tp_error_set(&yaml->failure, TP_ERR_USAGE, "bad_config", "%s: %s has no value; add ++%s=PATH to the command",
                 yaml->path, origin, origin);
    return "";
}

static void read_types(tp_yaml *yaml, tp_dataset *dataset) {
    for (size_t i = 0; i < tp_yaml_count(yaml, dataset->key, "sup_data_types"); i++) {
        const char *name = tp_yaml_text(yaml, tp_yaml_item(yaml, dataset->key, "sup_data_types", i), "");
        tp_sup_data_type type = name ? tp_sup_data_type_of(name) : TP_N_TYPES;
        if (type == TP_N_TYPES) {
            dataset->unknown_type = name ? name : "null";
        } else {
            dataset->types_are_misordered |= dataset->types >= TP_BIT(type);
            dataset->types |= TP_BIT(type);
        }
    }
}

static void read_cache_folders(tp_yaml *yaml, tp_dataset *dataset) {
    for (tp_kind file = 0; file < TP_KIND_TOKENS; file++) {
        const char *name = tp_kind_name(file);
        if (file == TP_KIND_PRIOR || !(dataset->types & TP_BIT(tp_sup_data_type_of(name)))) continue;
        const char *own = tp_yaml_text(yaml, dataset->key, tp_strings_add(&yaml->strings, "%s_folder", name));
        if (!own) dataset->sup_data_path = needed(yaml, dataset->key, "sup_data_path");
        dataset->folders[file] = own ? own : tp_strings_add(&yaml->strings, "%s/%s", dataset->sup_data_path, name);
    }
}

static void read_cached_norm(tp_yaml *yaml, const char *key, tp_pitch_norm *norm) {
    norm->is_on = tp_yaml_truth(yaml, key, "pitch_norm", false);
    norm->is_unset = tp_yaml_is_unset(yaml, key, "pitch_mean") || tp_yaml_is_unset(yaml, key, "pitch_std") ||
                     tp_yaml_is_unset(yaml, key, "pitch_stats_path");
    norm->has_default = true;
    if (!norm->is_on || norm->is_unset) return;
    norm->mean_hz = tp_yaml_number(yaml, key, "pitch_mean", NAN);
    norm->std_hz = tp_yaml_number(yaml, key, "pitch_std", NAN);
    norm->stats_path = tp_yaml_text(yaml, key, "pitch_stats_path");
}

static void read_cached_dataset(tp_yaml *yaml, tp_dataset *dataset) {
    const char *key = dataset->key;
    for (size_t i = 0; i < dataset->n_sources; i++)
        dataset->sources[i].manifest = needed(yaml, tp_yaml_item(yaml, key, "manifest_filepath", i), "");
    read_types(yaml, dataset);
    read_cache_folders(yaml, dataset);
    dataset->rate_hz = dataset->signal.rate_hz;
    if (dataset->types & TP_BIT(TP_TYPE_PRIOR))
        dataset->prior_hop_samples = tp_settings_grid(&dataset->signal).hop_samples;
    dataset->pad_multiple = tp_yaml_int(yaml, key, "pad_multiple", 1);
    dataset->has_trim_function = dataset->signal.trim && tp_nemo_has_trim_function(yaml, key);
    dataset->segment_s = fmax(0, tp_yaml_number(yaml, key, "segment_max_duration", 0));
    dataset->needs_speaker_id = tp_nemo_picks_reference_by_speaker(yaml, key);
    if (dataset->types & TP_BIT(TP_TYPE_DURATIONS)) {
        dataset->durs_file = tp_yaml_text(yaml, key, "durs_file");
        dataset->durs_type = tp_yaml_text(yaml, key, "durs_type");
    }
    if (dataset->types & TP_BIT(TP_TYPE_PITCH)) read_cached_norm(yaml, key, &dataset->pitch_norm);
}

/* A name given as null turns the feature off. */
static void read_feature(tp_yaml *yaml, const char *featurizer, const char *name_key, const char *usual_name,
                         const char *grid_section, tp_kind file, tp_dataset *dataset) {
    const tp_node *named = NULL;
    tp_error ignored; /* tp_yaml_text meets the same fault */
    tp_config_get(yaml->config, tp_yaml_key(yaml, featurizer, name_key), &named, &ignored);
    const char *name = tp_yaml_text(yaml, featurizer, name_key);
    dataset->folders[file] = named ? name : usual_name;
    int window = tp_yaml_int(yaml, grid_section, "win_length", 1024),
        hop = tp_yaml_int(yaml, grid_section, "hop_length", 256);
    dataset->made_with[file] =
        (tp_grid){tp_yaml_int(yaml, grid_section, "sample_rate", 22050), window, window, hop > 0 ? hop : 1};
    dataset->scales_peak = tp_yaml_truth(yaml, grid_section, "volume_norm", true);
    if (dataset->folders[file]) dataset->types |= TP_BIT(tp_sup_data_type_of(tp_kind_name(file)));
}

const char *tp_dataset_add_featurizer(tp_yaml *yaml, const char *key, tp_dataset *dataset) {
    const char *class_name = tp_yaml_class(yaml, key);
    if (strcmp(class_name, "PitchFeaturizer") == 0) {
        read_feature(yaml, key, "pitch_name", "pitch", key, TP_KIND_PITCH, dataset);
        read_feature(yaml, key, "voiced_mask_name", "voiced_mask", key, TP_KIND_VOICED_MASK, dataset);
        read_feature(yaml, key, "voiced_prob_name", NULL, key, TP_KIND_P_VOICED, dataset);
        return key;
    }
    bool is_energy = strcmp(class_name, "EnergyFeaturizer") == 0;
    const char *mel = is_energy ? tp_yaml_key(yaml, key, "spec_featurizer") : key;
    if (strcmp(tp_yaml_class(yaml, mel), "MelSpectrogramFeaturizer") != 0) return NULL;
    read_feature(yaml, key, "feature_name", is_energy ? "energy" : "mel_spec", mel,
                 is_energy ? TP_KIND_ENERGY : TP_KIND_LOG_MEL, dataset);
    return mel;
}

int64_t tp_featurizer_slice(const tp_grid *grid, double offset_s, double duration_s, int64_t n_frames, int64_t *first) {
    *first = (int64_t)fmin(fmax(0, floor(floor(offset_s * grid->rate_hz) / grid->hop_samples)), (double)n_frames);
    return (int64_t)fmax(
        0, fmin(1 + floor(floor(duration_s * grid->rate_hz) / grid->hop_samples), (double)(n_frames - *first)));
}

static void read_feature_norm(tp_yaml *yaml, const char *key, tp_pitch_norm *norm) {
    for (size_t i = 0; i < tp_yaml_count(yaml, key, "feature_processors"); i++) {
        const char *processor = tp_yaml_item(yaml, key, "feature_processors", i),
                   *field = tp_yaml_text(yaml, processor, "field");
        bool by_speaker = strcmp(tp_yaml_class(yaml, processor), "MeanVarianceSpeakerNormalization") == 0;
        if (!field || strcmp(field, "pitch") != 0 ||
            !(by_speaker || strcmp(tp_yaml_class(yaml, processor), "MeanVarianceNormalization") == 0))
            continue;
        norm->is_on = norm->needs_stats_path = true;
        norm->needs_speaker = by_speaker;
        norm->has_default = !by_speaker || tp_yaml_truth(yaml, processor, "fallback_to_default", false);
        norm->is_unset = tp_yaml_is_unset(yaml, processor, "stats_path");
        if (!norm->is_unset) norm->stats_path = tp_yaml_text(yaml, processor, "stats_path");
    }
}

static void read_feature_dataset(tp_yaml *yaml, tp_dataset *dataset) {
    const char *key = dataset->key;
    for (size_t i = 0; i < dataset->n_sources; i++) {
        const char *meta = tp_yaml_item(yaml, key, "dataset_meta", i);
        dataset->sources[i] = (tp_source){needed(yaml, meta, "manifest_path"), needed(yaml, meta, "audio_dir"),
                                          needed(yaml, meta, "feature_dir")};
    }
    dataset->rate_hz = tp_yaml_int(yaml, key, "sample_rate", dataset->signal.rate_hz);
    dataset->prior_hop_samples = tp_yaml_int(yaml, key, "align_prior_hop_length", 0);
    dataset->speaker_path = tp_yaml_text(yaml, key, "speaker_path");
    if (dataset->prior_hop_samples) dataset->types |= TP_BIT(TP_TYPE_PRIOR);
    if (dataset->speaker_path) dataset->types |= TP_BIT(TP_TYPE_SPEAKER_ID);
    const char *pitch = tp_nemo_featurizer(yaml, key, "PitchFeaturizer"),
               *energy = tp_nemo_featurizer(yaml, key, "EnergyFeaturizer");
    if (energy) tp_dataset_add_featurizer(yaml, energy, dataset);
    if (pitch) tp_dataset_add_featurizer(yaml, pitch, dataset);
    read_feature_norm(yaml, key, &dataset->pitch_norm);
}

static const char *sources_key(const tp_training *training) {
    return training->sections.dataset_class == TP_DATASET_FEATURES ? "dataset_meta" : "manifest_filepath";
}

static tp_status read_dataset(tp_training *training, const char *key, bool is_validation, tp_error *err) {
    tp_yaml *yaml = &training->yaml;
    tp_dataset *dataset;
    size_t n_sources = tp_yaml_count(yaml, key, sources_key(training));
    if (n_sources == 0) needed(yaml, key, sources_key(training));
    TP_TRY(tp_training_add(training, n_sources, &dataset, err));
    dataset->key = key;
    dataset->is_validation = is_validation;
    dataset->dataset_class = training->sections.dataset_class;
    TP_TRY(tp_nemo_read_signal(yaml, key, dataset->dataset_class, &dataset->signal, err));
    if (tp_dataset_reads_whole_files(dataset))
        read_cached_dataset(yaml, dataset);
    else
        read_feature_dataset(yaml, dataset);
    const char *loader =
        tp_strings_add(&yaml->strings, "%.*sdataloader_params", (int)(strlen(key) - strlen("dataset")), key);
    const tp_node *batch_size = tp_yaml_peek(yaml, loader, "batch_size");
    dataset->is_batched = batch_size && batch_size->kind == TP_NODE_INT && batch_size->number > 1;
    if (dataset->rate_hz < 1)
        return tp_fail(err, TP_ERR_USAGE, "bad_config", "%s: %s.sample_rate is not positive; correct it", yaml->path,
                       key);
    return tp_yaml_status(yaml, err);
}

/* A length in samples, or else in seconds, with AudioToMelSpectrogramPreprocessor's default. */
static int samples_of(tp_yaml *yaml, const char *key, const char *samples_name, const char *seconds_name,
                      double usual_s, int rate_hz) {
    int n_samples = tp_yaml_int(yaml, key, samples_name, 0);
    return n_samples > 0 ? n_samples
                         : (int)fmax(0, fmin(1 << 30, tp_yaml_number(yaml, key, seconds_name, usual_s) * rate_hz));
}

static void read_preprocessor(tp_yaml *yaml, const char *model, tp_preprocessor *preprocessor) {
    const char *key = tp_yaml_key(yaml, model, "preprocessor");
    if (strcmp(tp_yaml_class(yaml, key), "AudioToMelSpectrogramPreprocessor") != 0) return;
    tp_grid grid = {.rate_hz = tp_yaml_int(yaml, key, "sample_rate", 16000)};
    grid.win_samples = samples_of(yaml, key, "n_window_size", "window_size", 0.02, grid.rate_hz);
    grid.hop_samples = samples_of(yaml, key, "n_window_stride", "window_stride", 0.01, grid.rate_hz);
    grid.n_fft = tp_yaml_int(yaml, key, "n_fft", 0);
    for (int size = 1; grid.n_fft <= 0; size *= 2)
        if (size >= grid.win_samples || size == 1 << 30) grid.n_fft = size;
    double high_hz = tp_yaml_number(yaml, key, "highfreq", 0);
    *preprocessor =
        (tp_preprocessor){.key = key,
                          .mel = {grid, TP_WINDOW_HANN, tp_yaml_int(yaml, key, "features", 64),
                                  tp_yaml_number(yaml, key, "lowfreq", 0), high_hz > 0 ? high_hz : grid.rate_hz / 2.0},
                          .exact_pad = tp_yaml_truth(yaml, key, "exact_pad", false),
                          .pad_to = tp_yaml_int(yaml, key, "pad_to", 16),
                          .n_mel_channels = tp_yaml_int(yaml, model, "n_mel_channels", 0)};
}

static void read_speakers(tp_yaml *yaml, const char *model, tp_training *training) {
    bool has_encoder = tp_yaml_peek(yaml, model, "speaker_encoder") != NULL;
    const char *name = has_encoder ? "speaker_encoder.lookup_module.n_speakers" : "n_speakers";
    if (!tp_yaml_peek(yaml, model, name)) return;
    training->n_speakers_key = tp_yaml_origin(yaml, model, name);
    training->n_speakers = tp_yaml_is_unset(yaml, model, name) ? -1 : tp_yaml_int(yaml, model, name, 0);
    if (!has_encoder && training->n_speakers == 1) training->n_speakers = 0; /* FastPitch then makes no embedding */
}

tp_status tp_training_read(const tp_hydra_command *command, bool is_lenient, tp_training *training, tp_error *err) {
    tp_yaml *yaml = &training->yaml;
    tp_yaml_open(yaml, command);
    yaml->is_lenient = is_lenient;
    tp_nemo_sections sections = training->sections = tp_nemo_sections_of(yaml);
    TP_TRY(tp_yaml_status(yaml, err));
    if (!sections.train) TP_TRY(tp_nemo_check_whole(command, err));
    if (!sections.train)
        return tp_fail(err, TP_ERR_USAGE, "unsupported_config",
                       "%s: it describes no TTSDataset, TextToSpeechDataset or VocoderDataset; give the file of your "
                       "training command",
                       command->path);
    TP_TRY(read_dataset(training, sections.train, false, err));
    training->validation_is_unset =
        sections.validation && tp_yaml_is_unset(yaml, sections.validation, sources_key(training));
    if (sections.validation && !training->validation_is_unset)
        TP_TRY(read_dataset(training, sections.validation, true, err));
    training->has_normalizer = tp_nemo_has_normalizer(yaml, &sections);
    training->n_speakers = sections.model ? 0 : -1;
    if (sections.model) {
        read_preprocessor(yaml, sections.model, &training->preprocessor);
        read_speakers(yaml, sections.model, training);
        training->is_fastpitch = tp_nemo_is_fastpitch(yaml, &sections);
        training->learns_alignment = tp_yaml_truth(yaml, sections.model, "learn_alignment", false);
    }
    return tp_yaml_status(yaml, err);
}

tp_grid tp_training_grid(const tp_training *training, const tp_dataset *dataset) {
    const tp_preprocessor *preprocessor = &training->preprocessor;
    bool is_usable = preprocessor->key && preprocessor->mel.grid.hop_samples > 0;
    tp_grid grid = is_usable ? preprocessor->mel.grid : tp_settings_grid(&dataset->signal);
    grid.rate_hz = dataset->rate_hz;
    return grid;
}

bool tp_training_trains_on(const tp_training *training, const char *manifest) {
    for (const tp_dataset *dataset = training->datasets; dataset < training->datasets + training->n_datasets; dataset++)
        for (size_t i = 0; i < dataset->n_sources && !dataset->is_validation; i++)
            if (tp_same_file(dataset->sources[i].manifest, manifest)) return true;
    return false;
}

void tp_training_free(tp_training *training) {
    for (size_t i = 0; i < training->n_datasets; i++) {
        free(training->datasets[i].sources);
        tp_settings_free(&training->datasets[i].signal);
    }
    free(training->datasets);
    tp_yaml_close(&training->yaml);
    *training = (tp_training){0};
}
