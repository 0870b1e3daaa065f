/* Every setting: its name, its type, its default and how it is read and printed. docs/settings.md describes them. */
#ifndef TP_CONFIG_SETTINGS_H
#define TP_CONFIG_SETTINGS_H

#include "base/json.h"
#include "compute/features.h"
#include "compute/kind.h"
#include "compute/recipe.h"
#include "dsp/mel.h"
#include "dsp/prior.h"
#include "dsp/pyin.h"
#include "dsp/resample.h"
#include "dsp/speech_pitch.h"
#include "dsp/trim.h"
#include "hydra/yaml_reader.h"
#include "text/tokenizer.h"

enum { TP_DURATIONS_AUTO, TP_DURATIONS_NONE, TP_DURATIONS_IMPORT, TP_DURATIONS_ALIGN };

enum { TP_G2P_NONE, TP_G2P_ESPEAK };

enum { TP_PITCH_PYIN, TP_PITCH_SPEECH };

typedef struct tp_settings tp_settings;

typedef struct {
    const char *key, *value;
} tp_default;

/* A value of the setting `layout`. It is the first part of a tp_trainer. */
typedef struct {
    const char *name;
    const tp_default *defaults; /* of other settings, where they differ; ends with {0}. May be NULL */
    tp_recipe recipe;
    /* Both may be NULL. They add to tp_settings_check and tp_settings_advise. */
    tp_status (*check)(const tp_settings *settings, tp_error *err);
    void (*advise)(const tp_settings *settings, tp_buf *lines);
    bool wants_arpabet;      /* its trainer has those symbols for English, and not IPA */
    const char *pause_token; /* what its trainer's lists have for TP_PAUSE_LABEL, or NULL for the same */
    bool wants_running_ipa;  /* from g2p=espeak: a token for each character of text/ipa.h, and not for each phone */
    const char *blank_token; /* that its trainer puts before, between and after the tokens, or NULL */
} tp_layout;

/* A null is 0 in a number and NULL in a string. The strings are owned. */
struct tp_settings {
    int rate_hz, n_fft, win_samples, hop_samples; /* read these through tp_settings_grid */
    int window;                                   /* tp_window */
    int n_mels;
    double low_hz, high_hz;

    int pitch_method, pitch_frame_samples;
    double pitch_min_hz, pitch_max_hz; /* read these through tp_settings_pyin or tp_settings_speech */

    int resampler; /* tp_resampler_kind */
    int trim;      /* tp_trimming */
    bool link_audio;
    tp_trim_spec trim_spec;
    double peak_level; /* of full scale */
    double loudness_lufs;
    double min_duration_s, max_duration_s;
    char *ignore_file;
    char *encoding; /* of the text files that the user gives, by iconv's name */

    tp_kind_set features; /* of the tracks */
    bool interpolate_prior;

    int durations;
    char *alignments, *alignment_tier;
    char *aligner_model;

    char *language;
    char *tokenizer; /* a class, "auto", or NULL to store no tokens of the text */
    bool punct, apostrophe, pad_with_space;
    bool has_yaml_options; /* tokenizer_options came with a YAML file's tokenizer, and go if it is replaced */
    char *add_blank_at, *punct_list;
    char *lexicon, *tokenizer_options; /* an absolute path, and the text of a JSON object */
    int g2p;

    char *symbols, *speakers;

    /* For `verify`: the trainer's own file of settings, and the rows of its two embeddings. */
    char *trainer_config;
    int n_symbols, n_speakers;

    const tp_layout *layout;
    const tp_layout *const *layouts; /* all that there are, the default first; ends with NULL */
    bool drop_suspects;
    double max_rejected;
    double suspect_score;

    uint64_t given;                  /* a bit for each setting that was set since the defaults */
    const tp_hydra_command *command; /* the NeMo YAML file that they came from, or NULL; not owned */
};

/* In tokenizer_options, a value that the YAML file left for the command line. */
#define TP_UNSET_OPTION                                                                                                \
    "?"                                                                                                                \
    "??"

#define TP_PUNCT_LIST "non_default_punct_list"

/* Whether an item of such a list is one code point, and so can be part of `punct_list`. */
bool tp_is_one_mark(const char *item);

/* Gives the defaults. Free the settings even if it fails. */
tp_status tp_settings_init(tp_settings *settings, const tp_layout *const *layouts, tp_error *err);
tp_status tp_settings_copy(tp_settings *copy, const tp_settings *original, tp_error *err);
void tp_settings_free(tp_settings *settings);

/* Failures are TP_ERR_USAGE "unknown_setting" (suggesting the nearest) or "bad_setting". */
tp_status tp_settings_set(tp_settings *settings, const char *key, const char *value, tp_error *err);
/* The same from "key=value". */
tp_status tp_settings_assign(tp_settings *settings, const char *assignment, tp_error *err);
/* The same for each member of a JSON object. */
tp_status tp_settings_set_json(tp_settings *settings, const cJSON *object, tp_error *err);

bool tp_is_setting(const char *key);

/* Whether two class names, each with or without its module or NULL, are the same. */
bool tp_is_same_class(const char *a, const char *b);

/* Whether it was set since the defaults. `key` must be a setting. */
bool tp_settings_is_given(const tp_settings *settings, const char *key);

/* Copies into `settings` those of `over` that were given. */
tp_status tp_settings_overlay(tp_settings *settings, const tp_settings *over, tp_error *err);

/* Writes an object that tp_settings_set_json reads back. */
void tp_settings_write(const tp_settings *settings, tp_json *json, const char *key);

/* With NeMo's meanings of null: the window is n_fft, the hop n_fft/4, and highfreq half the rate. */
tp_grid tp_settings_grid(const tp_settings *settings);
tp_mel_spec tp_settings_mel(const tp_settings *settings);
/* These kinds as the layout's recipe defines them. */
tp_feature_spec tp_settings_features(const tp_settings *settings, tp_kind_set kinds);
/* For the other method, its range is all that may be searched. */
tp_pyin_spec tp_settings_pyin(const tp_settings *settings);
tp_speech_spec tp_settings_speech(const tp_settings *settings);
bool tp_settings_trim_alike(const tp_settings *a, const tp_settings *b);
const char *tp_settings_window_name(const tp_settings *settings);
/* NULL if there is none of that name. */
const tp_layout *tp_settings_find_layout(const tp_settings *settings, const char *name);

/* What the user types before one of our settings. */
static inline const char *tp_setting_prefix(const tp_settings *settings) {
    return settings->command && !settings->command->archive ? "--set " : "";
}

/* The name of a setting that is given and that only a trainer with a configuration of its own reads, or NULL. */
static inline const char *tp_settings_for_trainer_config(const tp_settings *settings) {
    return settings->trainer_config ? "trainer_config"
           : settings->n_symbols    ? "num_symbols"
           : settings->n_speakers   ? "num_speakers"
                                    : NULL;
}

static inline bool tp_settings_have_default_layout(const tp_settings *settings) {
    return settings->layout == settings->layouts[0];
}

#endif
