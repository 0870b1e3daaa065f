/* The specifications that the settings give to each stage of signal processing. */
#include "config/settings.h"

#include <float.h>

tp_grid tp_settings_grid(const tp_settings *settings) {
    return (tp_grid){.rate_hz = settings->rate_hz,
                     .n_fft = settings->n_fft,
                     .win_samples = settings->win_samples ? settings->win_samples : settings->n_fft,
                     .hop_samples = settings->hop_samples ? settings->hop_samples : settings->n_fft / 4};
}

tp_mel_spec tp_settings_mel(const tp_settings *settings) {
    const tp_recipe *recipe = &settings->layout->recipe;
    return (tp_mel_spec){.grid = tp_settings_grid(settings),
                         .window = recipe->has_periodic_hann ? TP_WINDOW_PERIODIC_HANN : (tp_window)settings->window,
                         .is_unguarded = recipe->power_epsilon == 0,
                         .n_mels = settings->n_mels,
                         .low_hz = settings->low_hz,
                         .high_hz = settings->high_hz > 0 ? settings->high_hz : settings->rate_hz / 2.0};
}

tp_speech_spec tp_settings_speech(const tp_settings *settings) {
    return (tp_speech_spec){tp_settings_grid(settings), settings->pitch_frame_samples, settings->pitch_min_hz,
                            settings->pitch_max_hz};
}

tp_pyin_spec tp_settings_pyin(const tp_settings *settings) {
    tp_speech_spec given = tp_settings_speech(settings);
    tp_speech_range range = settings->pitch_method == TP_PITCH_SPEECH ? tp_speech_widest_range(&given)
                                                                      : (tp_speech_range){given.fmin_hz, given.fmax_hz};
    tp_grid grid = given.grid;
    if (given.frame_samples > 0) grid.win_samples = given.frame_samples;
    /* pYIN uses n_fft only to count frames, for which only its parity matters. */
    if (given.frame_samples > grid.n_fft) grid.n_fft += (grid.win_samples - grid.n_fft + 1) / 2 * 2;
    return (tp_pyin_spec){grid, range.fmin_hz, range.fmax_hz};
}

bool tp_settings_trim_alike(const tp_settings *a, const tp_settings *b) {
    const tp_trim_spec *x = &a->trim_spec, *y = &b->trim_spec;
    return a->trim == b->trim && (!a->trim || (x->top_db == y->top_db && x->frame_samples == y->frame_samples &&
                                               x->hop_samples == y->hop_samples && x->reference == y->reference));
}

tp_feature_spec tp_settings_features(const tp_settings *settings, tp_kind_set kinds) {
    const tp_recipe *recipe = &settings->layout->recipe;
    return (tp_feature_spec){tp_settings_mel(settings),
                             tp_settings_pyin(settings),
                             kinds,
                             .as_featurizers = recipe->has_unit_height_bank,
                             .scales_peak = recipe->peak_level > 0,
                             .mel_floor = recipe->log_floor > FLT_MIN ? recipe->log_floor : 0,
                             .energy_is_mel_norm = recipe->energy_is_mel_norm,
                             .prior = settings->interpolate_prior ? TP_PRIOR_INTERPOLATED : recipe->prior};
}
