#include "dsp/mel_bank.h"

#include "base/buffer.h"
#include "dsp/frames.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { USUAL_MELS = 80, MAX_MELS = 4096 };

typedef struct {
    double low_hz, peak_hz, high_hz;
    int first_bin, n_bins; /* the FFT bins strictly inside it */
} triangle;

static double hz_to_mel(double hz) {
    return hz < 1000 ? hz / (200.0 / 3) : 15 + 27 * log(hz / 1000) / log(6.4);
}

static double mel_to_hz(double mel) {
    return mel < 15 ? mel * (200.0 / 3) : 1000 * exp((mel - 15) * log(6.4) / 27);
}

static double bin_spacing_hz(const tp_mel_spec *spec) {
    return (double)spec->grid.rate_hz / spec->grid.n_fft;
}

static triangle filter_triangle(const tp_mel_spec *spec, int m) {
    double low = hz_to_mel(spec->low_hz), step = (hz_to_mel(spec->high_hz) - low) / (spec->n_mels + 1);
    double low_hz = mel_to_hz(low + m * step), high_hz = mel_to_hz(low + (m + 2) * step);
    int first = (int)floor(low_hz / bin_spacing_hz(spec)) + 1, last = (int)ceil(high_hz / bin_spacing_hz(spec)) - 1;
    if (last > spec->grid.n_fft / 2) last = spec->grid.n_fft / 2;
    return (triangle){low_hz, mel_to_hz(low + (m + 1) * step), high_hz, first, last < first ? 0 : last - first + 1};
}

tp_status tp_mel_bank_init(tp_mel_bank *bank, const tp_mel_spec *spec, tp_error *err) {
    bank->filters = calloc((size_t)spec->n_mels, sizeof *bank->filters);
    bank->weights = calloc((size_t)spec->grid.n_fft + 2, sizeof *bank->weights); /* a bin is in two filters at most */
    if (!bank->filters || !bank->weights) return tp_fail_memory(err);
    float *weight = bank->weights;
    for (int m = 0; m < spec->n_mels; m++) {
        triangle t = filter_triangle(spec, m);
        bank->filters[m] = (tp_mel_filter){t.first_bin, t.n_bins, weight};
        for (int k = t.first_bin; k < t.first_bin + t.n_bins; k++) {
            double hz = k * bin_spacing_hz(spec);
            double height = fmin((hz - t.low_hz) / (t.peak_hz - t.low_hz), (t.high_hz - hz) / (t.high_hz - t.peak_hz));
            *weight++ = (float)(fmax(0, height) * 2 / (t.high_hz - t.low_hz));
        }
    }
    return TP_OK;
}

void tp_mel_bank_free(tp_mel_bank *bank) {
    free(bank->filters);
    free(bank->weights);
    *bank = (tp_mel_bank){0};
}

float tp_mel_filter_scale(const tp_mel_spec *spec, int m) {
    triangle filter = filter_triangle(spec, m);
    return spec->has_unit_height_bank ? (float)((filter.high_hz - filter.low_hz) / 2) : 1;
}

static int count_empty_filters(const tp_mel_spec *spec) {
    int count = 0;
    for (int m = 0; m < spec->n_mels; m++) count += filter_triangle(spec, m).n_bins == 0;
    return count;
}

/* These two return 0 when no value works. */
static int working_n_fft(tp_mel_spec spec) {
    int given = spec.grid.n_fft;
    for (spec.grid.n_fft = 2; spec.grid.n_fft <= TP_MAX_FFT; spec.grid.n_fft *= 2)
        if (spec.grid.n_fft > given && count_empty_filters(&spec) == 0) return spec.grid.n_fft;
    return 0;
}

static int working_n_mels(tp_mel_spec spec) {
    while (spec.n_mels > 0 && count_empty_filters(&spec) > 0) spec.n_mels--;
    return spec.n_mels;
}

static tp_status fail_empty_filters(const tp_mel_spec *spec, tp_error *err) {
    int n_fft = working_n_fft(*spec), n_mels = working_n_mels(*spec);
    char fix[64] = "move lowfreq and highfreq further apart";
    if (n_fft && n_mels)
        snprintf(fix, sizeof fix, "use n_fft=%d, or n_mels=%d", n_fft, n_mels);
    else if (n_fft || n_mels)
        snprintf(fix, sizeof fix, "use %s=%d", n_fft ? "n_fft" : "n_mels", n_fft ? n_fft : n_mels);
    return tp_fail(err, TP_ERR_USAGE, "empty_mel_filters",
                   "%d of the %d mel filters from %g to %g Hz would be empty, because n_fft %d at sample_rate %d puts "
                   "the FFT bins %.1f Hz apart; %s",
                   count_empty_filters(spec), spec->n_mels, spec->low_hz, spec->high_hz, spec->grid.n_fft,
                   spec->grid.rate_hz, bin_spacing_hz(spec), fix);
}

/* Replaces the values that are out of range, and only those. */
static tp_mel_spec within_range(tp_mel_spec spec) {
    double nyquist_hz = spec.grid.rate_hz / 2.0;
    if (spec.n_mels < 1 || spec.n_mels > MAX_MELS) spec.n_mels = USUAL_MELS;
    if (!(spec.high_hz > 0 && spec.high_hz <= nyquist_hz)) spec.high_hz = nyquist_hz;
    if (!(spec.low_hz >= 0 && spec.low_hz < spec.high_hz)) spec.low_hz = 0;
    return spec;
}

static tp_status fail_range(const tp_mel_spec *spec, const tp_mel_spec *fixed, tp_error *err) {
    tp_buf text = {0};
    if (fixed->high_hz != spec->high_hz)
        tp_buf_printf(&text, "highfreq is %g Hz but must be above 0 and at most half of sample_rate %d", spec->high_hz,
                      spec->grid.rate_hz);
    else if (fixed->low_hz != spec->low_hz)
        tp_buf_printf(&text, "lowfreq is %g Hz but must be at least 0 and below highfreq, which is %g Hz", spec->low_hz,
                      spec->high_hz);
    else
        tp_buf_printf(&text, "n_mels is %d but must be 1 to %d", spec->n_mels, MAX_MELS);
    tp_buf_puts(&text, "; use");
    if (fixed->low_hz != spec->low_hz) tp_buf_printf(&text, " lowfreq=%.11g", fixed->low_hz);
    if (fixed->high_hz != spec->high_hz) tp_buf_printf(&text, " highfreq=%.11g", fixed->high_hz);
    if (fixed->n_mels != spec->n_mels) tp_buf_printf(&text, " n_mels=%d", fixed->n_mels);
    int n_fft = count_empty_filters(fixed) > 0 ? working_n_fft(*fixed) : 0;
    if (n_fft) tp_buf_printf(&text, " n_fft=%d", n_fft);
    tp_error_set(err, TP_ERR_USAGE, "mel_range", "%s", tp_buf_text(&text));
    tp_buf_free(&text);
    return TP_ERR_USAGE;
}

tp_status tp_mel_check(const tp_mel_spec *spec, tp_error *err) {
    TP_TRY(tp_frames_check(&spec->grid, err));
    tp_mel_spec fixed = within_range(*spec);
    if (fixed.n_mels != spec->n_mels || fixed.low_hz != spec->low_hz || fixed.high_hz != spec->high_hz)
        return fail_range(spec, &fixed, err);
    return count_empty_filters(spec) == 0 ? TP_OK : fail_empty_filters(spec, err);
}
