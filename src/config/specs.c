/* The specifications that the settings give to each stage of signal processing. */
#include "config/settings.h"

tp_grid tp_settings_grid(const tp_settings *settings) {
    return (tp_grid){.rate_hz = settings->rate_hz,
                     .n_fft = settings->n_fft,
                     .win_samples = settings->win_samples ? settings->win_samples : settings->n_fft,
                     .hop_samples = settings->hop_samples ? settings->hop_samples : settings->n_fft / 4,
                     .padding = settings->layout->recipe.padding};
}

tp_mel_spec tp_settings_mel(const tp_settings *settings) {
    tp_mel_spec mel = {.grid = tp_settings_grid(settings),
                       .window = (tp_window)settings->window,
                       .n_mels = settings->n_mels,
                       .low_hz = settings->low_hz,
                       .high_hz = settings->high_hz > 0 ? settings->high_hz : settings->rate_hz / 2.0};
    tp_recipe_apply(&settings->layout->recipe, &mel);
    return mel;
}

tp_speech_spec tp_settings_speech(const tp_settings *settings) {
    return (tp_speech_spec){tp_settings_grid(settings), settings->pitch_frame_samples, settings->pitch_min_hz,
                            settings->pitch_max_hz};
}

tp_pyin_spec tp_settings_pyin(const tp_settings *settings) {
    tp_speech_spec given = tp_settings_speech(settings);
    tp_speech_range range = settings->pitch_method == TP_PITCH_SPEECH ? tp_speech_widest_range(&given)
                                                                      : (tp_speech_range){given.fmin_hz, given.fmax_hz};
    tp_grid grid = given.frame_samples > 0 ? tp_grid_with_window(given.grid, given.frame_samples) : given.grid;
    return (tp_pyin_spec){grid, range.fmin_hz, range.fmax_hz, settings->layout->recipe.pitch_reflects};
}

bool tp_settings_trim_alike(const tp_settings *a, const tp_settings *b) {
    const tp_trim_spec *x = &a->trim_spec, *y = &b->trim_spec;
    return a->trim == b->trim &&
           (a->trim != TP_TRIMMING_FIXED || (x->top_db == y->top_db && x->frame_samples == y->frame_samples &&
                                             x->hop_samples == y->hop_samples && x->reference == y->reference));
}

tp_feature_spec tp_settings_features(const tp_settings *settings, tp_kind_set kinds) {
    const tp_recipe *recipe = &settings->layout->recipe;
    return (tp_feature_spec){tp_settings_mel(settings), tp_settings_pyin(settings), kinds,
                             .peak_level = recipe->peak_level,
                             .prior = settings->interpolate_prior ? TP_PRIOR_INTERPOLATED : recipe->prior};
}
