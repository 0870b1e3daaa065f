/* What pYIN derives from its settings, and which settings it refuses. */
#include "dsp/pyin_model.h"

#include "base/buffer.h"
#include "dsp/frames.h"

/* librosa's C2 and C7, rounded outwards. */
static const double USUAL_FMIN_HZ = 65, USUAL_FMAX_HZ = 2094;
static const double MAX_OCTAVES_PER_SECOND = 35.92;

int tp_pyin_bins(const tp_pyin_spec *spec) {
    return (int)floor(TP_BINS_PER_OCTAVE * (log2(fmin(spec->fmax_hz / spec->fmin_hz, 0x1p64)))) + 1;
}

int tp_pyin_reach_bins(const tp_pyin_spec *spec) {
    double semitones = rint(MAX_OCTAVES_PER_SECOND * 12 * spec->grid.hop_samples / spec->grid.rate_hz);
    return (int)fmin(semitones, 1e6) * (TP_BINS_PER_OCTAVE / 12) / 2;
}

static double longest_period(const tp_pyin_spec *spec) {
    return spec->grid.rate_hz / spec->fmin_hz;
}

static bool holds_one_period(const tp_pyin_spec *spec) {
    return longest_period(spec) < spec->grid.win_samples - 1;
}

static bool holds_two_periods(const tp_pyin_spec *spec) {
    int half_window = spec->grid.win_samples / 2;
    return longest_period(spec) < half_window;
}

static bool range_is_ordered(const tp_pyin_spec *spec) {
    return spec->fmin_hz > 0 && spec->fmin_hz < spec->fmax_hz && spec->fmax_hz <= spec->grid.rate_hz / 2.0;
}

static bool range_holds_band(const tp_pyin_spec *spec) {
    return tp_pyin_bins(spec) >= 2 && tp_pyin_bins(spec) >= 2 * tp_pyin_reach_bins(spec) + 1;
}

static bool works(const tp_pyin_spec *spec) {
    return range_is_ordered(spec) && range_holds_band(spec) && holds_one_period(spec);
}

bool tp_pyin_window_is_too_short(const tp_pyin_spec *spec) {
    return tp_frames_check(&spec->grid, &(tp_error){0}) == TP_OK && range_is_ordered(spec) && range_holds_band(spec) &&
           !holds_one_period(spec);
}

bool tp_pyin_window_is_marginal(const tp_pyin_spec *spec) {
    return holds_one_period(spec) && !holds_two_periods(spec);
}

int tp_pyin_window_samples(int rate_hz, double fmin_hz) {
    int half_window = 2;
    while (half_window < 1 << 29 && rate_hz / fmin_hz >= half_window) half_window *= 2;
    return 2 * half_window;
}

/* Changes as little of the range as it can to make it ordered and wide enough. */
static void repair_range(tp_pyin_spec *spec) {
    double nyquist_hz = spec->grid.rate_hz / 2.0;
    if (!(spec->fmax_hz > 0)) spec->fmax_hz = USUAL_FMAX_HZ;
    spec->fmax_hz = fmin(spec->fmax_hz, nyquist_hz);
    if (!(spec->fmin_hz > 0 && spec->fmin_hz < spec->fmax_hz)) spec->fmin_hz = USUAL_FMIN_HZ;
    if (range_is_ordered(spec) && range_holds_band(spec)) return;
    double ratio = exp2((2.0 * tp_pyin_reach_bins(spec) + 1.5) / TP_BINS_PER_OCTAVE);
    spec->fmax_hz = fmin(ceil(spec->fmin_hz * ratio), nyquist_hz);
    if (spec->fmin_hz * ratio > nyquist_hz) spec->fmin_hz = floor(nyquist_hz / ratio);
}

static tp_pyin_spec with_longer_window(tp_pyin_spec spec) {
    repair_range(&spec);
    if (holds_one_period(&spec)) return spec;
    spec.grid.win_samples = tp_pyin_window_samples(spec.grid.rate_hz, spec.fmin_hz);
    if (spec.grid.n_fft < spec.grid.win_samples) spec.grid.n_fft = spec.grid.win_samples;
    return spec;
}

static tp_pyin_spec with_higher_fmin(tp_pyin_spec spec) {
    int half_window = spec.grid.win_samples / 2;
    spec.fmin_hz = floor(spec.grid.rate_hz / fmax(1, half_window)) + 1;
    repair_range(&spec);
    return spec;
}

/* Appends the settings in which `fixed` differs from `given`, if it works. */
static void offer(const tp_pyin_spec *given, tp_pyin_spec fixed, tp_buf *text) {
    if (!works(&fixed) || fixed.grid.n_fft > TP_MAX_FFT) return;
    tp_buf_puts(text, text->size ? ", or" : "use");
    if (fixed.grid.win_samples != given->grid.win_samples)
        tp_buf_printf(text, " win_length=%d", fixed.grid.win_samples);
    if (fixed.grid.n_fft != given->grid.n_fft) tp_buf_printf(text, " n_fft=%d", fixed.grid.n_fft);
    if (fixed.fmin_hz != given->fmin_hz) tp_buf_printf(text, " pitch_fmin=%.10g", fixed.fmin_hz);
    if (fixed.fmax_hz != given->fmax_hz) tp_buf_printf(text, " pitch_fmax=%.10g", fixed.fmax_hz);
}

static void describe_fault(const tp_pyin_spec *spec, tp_buf *fix, tp_error *err) {
    const tp_grid *grid = &spec->grid;
    if (!range_is_ordered(spec)) {
        tp_error_set(err, TP_ERR_USAGE, "pitch_range",
                     "pitch_fmin is %g Hz and pitch_fmax is %g Hz, but they must rise from above 0 to at most half of "
                     "sample_rate %d",
                     spec->fmin_hz, spec->fmax_hz, grid->rate_hz);
    } else if (!range_holds_band(spec)) {
        tp_error_set(err, TP_ERR_USAGE, "pitch_range",
                     "pitch_fmin %g Hz to pitch_fmax %g Hz spans %d pitch bins, too few for pYIN's moves of %d bins "
                     "either way at hop_length %d and sample_rate %d",
                     spec->fmin_hz, spec->fmax_hz, tp_pyin_bins(spec), tp_pyin_reach_bins(spec), grid->hop_samples,
                     grid->rate_hz);
    } else {
        tp_error_set(err, TP_ERR_USAGE, "window_too_short",
                     "win_length %d is too short for pitch_fmin %g Hz, whose period is %.0f samples at sample_rate %d",
                     grid->win_samples, spec->fmin_hz, ceil(longest_period(spec)), grid->rate_hz);
        offer(spec, with_longer_window(*spec), fix);
        offer(spec, with_higher_fmin(*spec), fix);
        return;
    }
    offer(spec, with_longer_window(*spec), fix);
}

tp_status tp_pyin_check(const tp_pyin_spec *spec, tp_error *err) {
    TP_TRY(tp_frames_check(&spec->grid, err));
    if (works(spec)) return TP_OK;
    tp_buf fix = {0};
    tp_error fault;
    describe_fault(spec, &fix, &fault);
    tp_error_set(err, TP_ERR_USAGE, fault.code, "%s; %s", fault.message,
                 fix.size ? tp_buf_text(&fix) : "start from a preset, whose grid and pitch range suit speech");
    tp_buf_free(&fix);
    return TP_ERR_USAGE;
}
