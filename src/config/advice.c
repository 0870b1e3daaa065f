#include "config/advice.h"

#include "base/utf8.h"
#include "config/config_file.h"
#include "dsp/loudness.h"

#include <math.h>

enum { USUAL_RATE_HZ = 22050, USUAL_WINDOW_SAMPLES = 1024 };

static double samples_to_ms(const tp_grid *grid, int n_samples) {
    return 1000 * tp_grid_samples_to_seconds(grid, n_samples);
}

static tp_status check_pyin(const tp_settings *settings, tp_error *err) {
    tp_pyin_spec pyin = tp_settings_pyin(settings);
    if (pyin.fmin_hz == 0 || pyin.fmax_hz == 0)
        return tp_fail(
            err, TP_ERR_USAGE, "pitch_range",
            "pYIN cannot find a range by itself; give pitch_fmin and pitch_fmax, or set pitch_method=speech");
    if (settings->pitch_frame_samples == 0 || !tp_pyin_window_is_too_short(&pyin)) return tp_pyin_check(&pyin, err);
    return tp_fail(err, TP_ERR_USAGE, "window_too_short",
                   "pitch_frame_length=%d does not hold one period of pitch_fmin=%g Hz; set pitch_frame_length=%d",
                   settings->pitch_frame_samples, pyin.fmin_hz,
                   tp_pyin_window_samples(settings->rate_hz, pyin.fmin_hz));
}

static tp_status check_signal(const tp_settings *settings, tp_error *err) {
    tp_mel_spec mel = tp_settings_mel(settings);
    tp_speech_spec speech = tp_settings_speech(settings);
    if (settings->features & TP_PITCH_KINDS)
        TP_TRY(settings->pitch_method == TP_PITCH_SPEECH ? tp_speech_check(&speech, err) : check_pyin(settings, err));
    return tp_mel_check(&mel, err); /* the trainer computes a mel even if we store none */
}

tp_settings tp_settings_with_suitable_grid(const tp_settings *settings) {
    tp_settings suited = *settings;
    int window = 1 << lrint(log2((double)USUAL_WINDOW_SAMPLES * settings->rate_hz / USUAL_RATE_HZ));
    bool serves_pitch =
        settings->pitch_method == TP_PITCH_PYIN && settings->pitch_frame_samples == 0 && settings->pitch_min_hz > 0;
    while (serves_pitch && window < tp_pyin_window_samples(settings->rate_hz, settings->pitch_min_hz) &&
           window < 1 << 16)
        window *= 2;
    suited.n_fft = suited.win_samples = window;
    suited.hop_samples = window / 4;
    if (suited.high_hz > suited.rate_hz / 2.0) suited.high_hz = floor(suited.rate_hz / 2.0);
    return suited;
}

void tp_settings_suggest_grid(const tp_settings *settings, tp_buf *assignments) {
    tp_settings suited = tp_settings_with_suitable_grid(settings);
    tp_buf_printf(assignments, "n_fft=%d win_length=%d hop_length=%d", suited.n_fft, suited.win_samples,
                  suited.hop_samples);
    if (suited.high_hz != settings->high_hz) tp_buf_printf(assignments, " highfreq=%.0f", suited.high_hz);
}

/* The usual cause of an unworkable grid is a rate that was raised while the window stayed. Both ways out are offered
 * only when they have been tried and pass. */
static void offer_ways_out(const tp_settings *settings, tp_error *err) {
    tp_error ignored;
    tp_settings suited = tp_settings_with_suitable_grid(settings), resampled = *settings;
    resampled.rate_hz = USUAL_RATE_HZ;
    if (settings->rate_hz <= USUAL_RATE_HZ || check_signal(&suited, &ignored) != TP_OK ||
        check_signal(&resampled, &ignored) != TP_OK)
        return;
    tp_grid grid = tp_settings_grid(settings);
    tp_buf ways = {0};
    tp_buf_printf(&ways, "At %d Hz a window of %d samples lasts only %.1f ms; speech needs about 46 ms. Either\n",
                  grid.rate_hz, grid.win_samples, samples_to_ms(&grid, grid.win_samples));
    tp_buf_printf(&ways, "  keep the rate:  sample_rate=%d ", grid.rate_hz);
    tp_settings_suggest_grid(settings, &ways);
    const char *preset = tp_preset_for_rate(grid.rate_hz);
    if (preset) tp_buf_printf(&ways, "  (or the preset, -c %s)", preset);
    tp_buf_printf(&ways, "\n  or resample:    sample_rate=%d  (build resamples the audio)", USUAL_RATE_HZ);
    tp_split_fix(err->message); /* its own offers mend one check, and may fail the next */
    tp_error_set(err, err->status, err->code, "%s.\n%s", err->message, tp_buf_text(&ways));
    tp_buf_free(&ways);
}

static tp_status check_combinations(const tp_settings *settings, tp_error *err) {
    tp_grid grid = tp_settings_grid(settings);
    if (grid.win_samples > grid.n_fft)
        return tp_fail(err, TP_ERR_USAGE, "bad_setting",
                       "win_length=%d is longer than n_fft=%d; set win_length=%d or n_fft=%d", grid.win_samples,
                       grid.n_fft, grid.n_fft, grid.win_samples);
    if (grid.hop_samples > grid.win_samples)
        return tp_fail(err, TP_ERR_USAGE, "bad_setting",
                       "hop_length=%d is longer than win_length=%d, so some audio would be in no frame; set "
                       "hop_length=%d",
                       grid.hop_samples, grid.win_samples, grid.win_samples / 4);
    if (settings->max_duration_s > 0 && settings->min_duration_s > settings->max_duration_s)
        return tp_fail(err, TP_ERR_USAGE, "bad_setting",
                       "min_duration=%g is above max_duration=%g, so no clip could be kept; swap them",
                       settings->min_duration_s, settings->max_duration_s);
    if (settings->loudness_lufs != 0 && settings->peak_level > 0)
        return tp_fail(err, TP_ERR_USAGE, "bad_setting",
                       "loudness and volume_level both set the level; drop one of them");
    if (settings->loudness_lufs != 0 && settings->rate_hz < TP_LOUDNESS_MIN_RATE_HZ)
        return tp_fail(err, TP_ERR_USAGE, "bad_setting",
                       "loudness cannot be measured under %d Hz; raise sample_rate, or use volume_level=0.95",
                       TP_LOUDNESS_MIN_RATE_HZ);
    if ((settings->features & TP_PITCH_KINDS) && !(settings->features & TP_BIT(TP_KIND_PITCH)))
        return tp_fail(err, TP_ERR_USAGE, "bad_setting",
                       "voiced_mask and p_voiced are read only together with pitch; add pitch to features");
    if (settings->alignments && settings->durations == TP_DURATIONS_NONE)
        return tp_fail(err, TP_ERR_USAGE, "bad_setting",
                       "alignments=%s would not be read with durations=none; drop one of them", settings->alignments);
    return TP_OK;
}

tp_status tp_settings_check(const tp_settings *settings, tp_error *err) {
    TP_TRY(tp_hydra_command_status(settings->command, err));
    TP_TRY(tp_encoding_check(settings->encoding, err));
    TP_TRY(check_combinations(settings, err));
    if (settings->layout->check) TP_TRY(settings->layout->check(settings, err));
    tp_status status = check_signal(settings, err);
    if (status == TP_ERR_USAGE) offer_ways_out(settings, err);
    return status;
}

void tp_settings_describe(const tp_settings *settings, tp_buf *line) {
    tp_mel_spec mel = tp_settings_mel(settings);
    const tp_grid *grid = &mel.grid;
    tp_buf_printf(
        line, "At %d Hz: a %.1f ms window every %.1f ms, %d mel bands from %g to %g Hz, pitch from %.0f to %.0f Hz\n",
        grid->rate_hz, samples_to_ms(grid, grid->win_samples), samples_to_ms(grid, grid->hop_samples), mel.n_mels,
        mel.low_hz, mel.high_hz, tp_settings_pyin(settings).fmin_hz, tp_settings_pyin(settings).fmax_hz);
}

void tp_settings_advise(const tp_settings *settings, tp_buf *lines) {
    tp_pyin_spec pyin = tp_settings_pyin(settings);
    const tp_grid *grid = &pyin.grid;
    bool is_marginal = (settings->features & TP_BIT(TP_KIND_PITCH)) && settings->pitch_method == TP_PITCH_PYIN &&
                       tp_pyin_window_is_marginal(&pyin);
    if (is_marginal && settings->pitch_frame_samples > 0) {
        tp_buf_printf(lines,
                      "pitch_frame_length=%d holds less than two periods of pitch_fmin=%g Hz, so low pitch will be "
                      "unreliable; use pitch_frame_length=%d\n",
                      grid->win_samples, pyin.fmin_hz, tp_pyin_window_samples(grid->rate_hz, pyin.fmin_hz));
    } else if (is_marginal) {
        tp_buf_printf(lines,
                      "win_length=%d (%.1f ms) holds less than two periods of pitch_fmin=%g Hz, so low pitch will be "
                      "unreliable; use ",
                      grid->win_samples, samples_to_ms(grid, grid->win_samples), pyin.fmin_hz);
        tp_settings_suggest_grid(settings, lines);
        tp_buf_putc(lines, '\n');
    }
    if (settings->layout->advise) settings->layout->advise(settings, lines);
}
