#include "trainers/nemo/vocoder_args.h"

#include "trainers/nemo/vocoder_config.h"

#define DATASET(manifest, prefix)                                                                                      \
    "{dataset: {_target_: VocoderDataset, manifest_filepath: '${" manifest "}', sample_rate: '${sample_rate}',"        \
    " min_duration: '${" prefix "_min_duration}'}}"

const char tp_usual_vocoder_keys[] =
    "{train_dataset: 0, validation_datasets: 0, sample_rate: 0, n_fft: 0, n_window_size: 0, n_window_stride: 0,"
    " window: 0, n_mel_channels: 0, lowfreq: 0, highfreq: 0, train_n_segments: 0,"
    " train_min_duration: 1, val_min_duration: 1,"
    " model: {preprocessor: {sample_rate: '${sample_rate}', n_fft: '${n_fft}', n_window_size: '${n_window_size}',"
    " n_window_stride: '${n_window_stride}', window: '${window}', nfilt: '${n_mel_channels}', lowfreq: '${lowfreq}',"
    " highfreq: '${highfreq}', exact_pad: true, pad_to: 0},"
    " train_ds: " DATASET("train_dataset", "train") ", validation_ds: " DATASET("validation_datasets", "val") "}}";

/* The audio has been trimmed and the entries filtered. Validation pads a clip that is shorter than its segment. */
static void set_dataset(tp_overrides *w, const char *dataset) {
    tp_override_set_number(w, dataset, "sample_rate", w->folder->settings->rate_hz);
    tp_override_replace_word(w, dataset, "trim", "false");
    tp_override_replace_word(w, dataset, "min_duration", "null");
    tp_override_replace_word(w, dataset, "max_duration", "null");
    tp_override_replace_word(w, dataset, "ignore_file", "null");
    tp_override_replace_word(w, dataset, "load_precomputed_mel", "false");
}

void tp_override_vocoder(tp_overrides *w) {
    const char *preprocessor = tp_yaml_key(&w->yaml, w->sections.model, "preprocessor");
    set_dataset(w, w->sections.train);
    if (w->sections.validation) set_dataset(w, w->sections.validation);
    if (w->is_usual) tp_override_set_number(w, "", "train_n_segments", tp_usual_segment_samples(w->folder->settings));
    /* The generator makes a hop of samples for each frame, so there may be no frame to spare. */
    if (!tp_yaml_truth(&w->yaml, preprocessor, "exact_pad", false))
        tp_override_set_word(w, preprocessor, "exact_pad", "true");
    if (tp_yaml_int(&w->yaml, preprocessor, "pad_to", 2) > 1) tp_override_set_word(w, preprocessor, "pad_to", "0");
}
