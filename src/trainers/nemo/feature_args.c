/* The part of nemo.args that is particular to TextToSpeechDataset. */
#include "trainers/nemo/names.h"
#include "trainers/nemo/overrides.h"

#include <string.h>

#define GRID "sample_rate: '${sample_rate}', win_length: '${win_length}', hop_length: '${hop_length}'"
#define DATASET(meta, limits)                                                                                          \
    "{dataset: {_target_: TextToSpeechDataset, dataset_meta: '${" meta "}', sample_rate: '${sample_rate}',"            \
    " speaker_path: '${speaker_path}', align_prior_hop_length: '${hop_length}', featurizers: '${featurizers}',"        \
    " feature_processors: {all: {stats_path: '${feature_stats_path}'}}" limits "}}"
const char tp_usual_feature_keys[] =
    "{n_speakers: 0, speaker_path: null, feature_stats_path: null, train_ds_meta: 0, val_ds_meta: 0, log_ds_meta: 0,"
    " sample_rate: 0, win_length: 0, hop_length: 0,"
    " mel_feature: {_target_: MelSpectrogramFeaturizer, " GRID ", mel_dim: 0, lowfreq: 0, highfreq: 0},"
    " pitch_feature: {_target_: PitchFeaturizer, " GRID ", pitch_fmin: 0, pitch_fmax: 0},"
    " featurizers: {pitch: '${pitch_feature}', energy: {spec_featurizer: '${mel_feature}'}},"
    " model: {n_speakers: '${n_speakers}', speaker_emb_condition_prosody: true, speaker_emb_condition_aligner: true,"
    " text_tokenizer: {}, train_ds: " DATASET(
        "train_ds_meta",
        ", min_duration: 1, max_duration: 1") ","
                                              " validation_ds: " DATASET("val_ds_meta", "") ", log_config: " DATASET(
                                                  "log_ds_meta", "") "}}";

static void set_sources(tp_overrides *w, const char *dataset, const tp_names *manifests) {
    /* Hydra merges a mapping into one that is there, so any earlier datasets are cleared first. */
    tp_buf_printf(w->out, "++%s=0\n", tp_yaml_origin(&w->yaml, dataset, "dataset_meta"));
    tp_buf_putc(&w->value, '{');
    for (size_t i = 0; i < manifests->count; i++) {
        tp_buf_printf(&w->value, "%sset%zu:{manifest_path:", i > 0 ? "," : "", i + 1);
        tp_override_put_path(w, tp_names_at(manifests, i));
        tp_buf_puts(&w->value, ",audio_dir:");
        tp_override_put_path(w, TP_AUDIO_FOLDER);
        tp_buf_puts(&w->value, ",feature_dir:");
        tp_override_put_path(w, TP_FEATURES_FOLDER);
        tp_buf_putc(&w->value, '}');
    }
    tp_buf_printf(w->out, "++%s=%s}\n", tp_yaml_origin(&w->yaml, dataset, "dataset_meta"), tp_buf_text(&w->value));
    w->out->failed |= w->value.failed;
    tp_buf_clear(&w->value);
}

/* Gives the featurizer's key, or NULL if the dataset has none of this class. */
static const char *set_featurizer(tp_overrides *w, const char *dataset, const char *class_name) {
    const char *key = tp_nemo_featurizer(&w->yaml, dataset, class_name);
    if (!key) return NULL;
    tp_grid grid = tp_settings_grid(w->folder->settings);
    tp_override_set_number(w, key, "sample_rate", grid.rate_hz);
    tp_override_set_number(w, key, "win_length", grid.win_samples);
    tp_override_set_number(w, key, "hop_length", grid.hop_samples);
    tp_override_replace_word(w, key, "volume_norm", "true");
    return key;
}

static void set_featurizers(tp_overrides *w, const char *dataset) {
    const tp_settings *settings = w->folder->settings;
    tp_mel_spec spec = tp_settings_mel(settings);
    const char *mel = set_featurizer(w, dataset, "MelSpectrogramFeaturizer"),
               *pitch = set_featurizer(w, dataset, "PitchFeaturizer");
    if (mel) {
        tp_override_set_number(w, mel, "mel_dim", spec.n_mels);
        tp_override_set_number(w, mel, "lowfreq", spec.low_hz);
        tp_override_set_number(w, mel, "highfreq", spec.high_hz);
    }
    if (pitch) {
        tp_override_set_number(w, pitch, "pitch_fmin", tp_settings_pyin(settings).fmin_hz);
        tp_override_set_number(w, pitch, "pitch_fmax", tp_settings_pyin(settings).fmax_hz);
    }
}

void tp_override_feature_dataset(tp_overrides *w, const char *dataset, const tp_names *manifests) {
    tp_grid grid = tp_settings_grid(w->folder->settings);
    set_sources(w, dataset, manifests);
    tp_override_set_path(w, dataset, "speaker_path", TP_SPEAKERS_JSON);
    tp_override_set_number(w, dataset, "sample_rate", grid.rate_hz);
    tp_override_replace_number(w, dataset, "align_prior_hop_length", grid.hop_samples);
    set_featurizers(w, dataset);
    for (size_t i = 0; i < tp_yaml_count(&w->yaml, dataset, "feature_processors"); i++) {
        const char *processor = tp_yaml_item(&w->yaml, dataset, "feature_processors", i);
        if (w->is_usual || strstr(tp_yaml_class(&w->yaml, processor), "MeanVariance"))
            tp_override_set_path(w, processor, "stats_path", TP_FEATURE_STATS_JSON);
    }
    tp_override_replace_word(w, dataset, "volume_norm", "true");
    tp_override_replace_word(w, dataset, "min_duration", "null");
    tp_override_replace_word(w, dataset, "max_duration", "null");
}
