/* Before and after the transform: frames into lanes, and power into magnitudes and log-mel. */
#include "dsp/kernels/vector.h"

#include <float.h>

static void gather(const float *const *frames, const float *window, int n, float least, float *rows) {
    vfloat *out = (vfloat *)rows;
    int i = 0;
    for (; i + ROWS_AT_ONCE <= n; i += ROWS_AT_ONCE) {
        vfloat loaded[ROWS_AT_ONCE];
        load_rows(frames, i, loaded);
        UNROLLED for (int r = 0; r < ROWS_AT_ONCE; r++) out[i + r] = flush(loaded[r], least) * window[i + r];
    }
    for (; i < n; i++) {
        vfloat row = {0};
        for (int lane = 0; lane < LANES; lane++) row[lane] = frames[lane][i];
        out[i] = flush(row, least) * window[i];
    }
}

static void emphasise(float *rows, int n, float leak) {
    vfloat *row = (vfloat *)rows, previous = row[n - 1];
    for (int i = 0; i < n; i++) {
        vfloat current = row[i];
        row[i] = (current - previous) + leak * previous;
        previous = current;
    }
}

static void magnitudes(float *rows, const float *gains, int n, float epsilon, float *norm) {
    enum { RUN = 64 }; /* summing in runs keeps the rounding error of a long spectrum small */
    vfloat *row = (vfloat *)rows, total = {0};
    for (int start = 0; start < n; start += RUN) {
        int end = start + RUN < n ? start + RUN : n;
        vfloat sum = {0};
        for (int k = start; k < end; k++) {
            vfloat power = row[k] * gains[k] + epsilon;
            sum += power;
            row[k] = square_root(power);
        }
        total += sum;
    }
    *(vfloat *)norm = square_root(total);
}

/* ln x for x >= FLT_MIN, and at most ln FLT_MIN for a smaller x; infinity and NaN pass through.
 * With x = 2^e m and m within a factor sqrt(2) of 1,
 * ln m = 2 atanh(s) for s = (m - 1) / (m + 1), and |s| < 0.172 leaves the series below 3e-8 after four terms. */
INLINE vfloat logarithm(vfloat x) {
    const int32_t sqrt_half_bits = 0x3F3504F3, mantissa_mask = 0x7FFFFF;
    vint offset = (vint)absolute(x) - sqrt_half_bits;
    vfloat e = __builtin_convertvector(offset >> 23, vfloat);
    vfloat m = (vfloat)((offset & mantissa_mask) + sqrt_half_bits);
    vfloat s = (m - 1) / (m + 1), s2 = s * s;
    vfloat result = e * (float)M_LN2 + s * (2 + s2 * (2.0f / 3 + s2 * (2.0f / 5 + s2 * (2.0f / 7))));
    return choose(x <= FLT_MAX, result, x);
}

static void log_filter(const tp_mel_filter *filters, int n_filters, const float *magnitude_rows, float least_log,
                       float *out) {
    vfloat *sums = (vfloat *)out;
    for (int m = 0; m < n_filters; m++) {
        const vfloat *bins = (const vfloat *)magnitude_rows + filters[m].first_bin;
        vfloat sum = {0};
        for (int k = 0; k < filters[m].n_bins; k++) sum += bins[k] * filters[m].weights[k];
        sums[m] = sum;
    }
    for (int m = 0; m < n_filters; m++) {
        vfloat value = logarithm(sums[m]);
        sums[m] = choose(value < least_log, splat(least_log), value);
    }
}

void AT_LEVEL(tp_install_spectrum)(tp_kernels *kernels) {
    kernels->gather = gather;
    kernels->emphasise = emphasise;
    kernels->magnitudes = magnitudes;
    kernels->log_filter = log_filter;
}
