/* The inner loops of the features. The files in this folder are written once, over vector.h, and compiled once for
 * each SIMD level.
 *
 * Most kernels work on a batch of frames, one in each lane. A "row" is `lanes` values, one for each frame, and arrays
 * of rows come from tp_aligned_zeros. No lane's result depends on another lane. */
#ifndef TP_DSP_KERNELS_H
#define TP_DSP_KERNELS_H

#include "dsp/lane_fft.h"
#include "dsp/simd.h"

#include <stdint.h>

enum {
    TP_MAX_LANES = 16,
    TP_PEAKS = 6,       /* how many best_peaks keeps */
    TP_BAND_VECTORS = 4 /* the band kernels take a multiple of this many vectors of bins */
};

typedef struct {
    int first_bin, n_bins;
    const float *weights; /* [n_bins] */
} tp_mel_filter;

/* Slopes in steps of 2^10, up to ln 2 in the decoder's fixed point, which is the most that a move's last bin costs. */
enum { TP_SLOPE_SHIFT = 10, TP_SLOPE_STEPS = 360 };

/* The scores of moving between pitch bins. They are concave in the move, but for rounding. */
typedef struct {
    int reach;
    const int32_t *weights; /* [-reach .. reach] */
    /* Entry i is the best move across scores that rise by (i - TP_SLOPE_STEPS) << TP_SLOPE_SHIFT in each bin. */
    int32_t best_moves[2 * TP_SLOPE_STEPS + 1];
} tp_band;

/* Keeps the pointer. */
void tp_band_init(tp_band *band, const int32_t *weights, int reach);

/* YIN's normalised difference q of a batch, and its troughs. */
typedef struct {
    int min_lag, max_lag; /* 2 <= min_lag < max_lag */
    float max_height;
    float *heights;   /* [max_lag + 2] rows. In: sample k - 1 in row k. Out: q(k) for min_lag..max_lag, and one row
                         beyond each end that mirrors the row inside it */
    uint32_t *marks;  /* [max_lag / 32 + 1] rows; bit k % 32 of row k / 32 marks a trough under max_height at lag k */
    int32_t *deepest; /* one row: the lag of the first deepest trough of any height, or 0 if there is none */
} tp_troughs;

/* The window over which one lag is correlated. Its weight is 1 at the centre, and weights[j] at j + 1 strides to
 * either side. */
typedef struct {
    const float *weights;
    int n_weights;
    float bias; /* added to the height of a peak at this lag */
} tp_lag;

/* Of a block before and after resampling. The margin at each end is spoilt by the filter, and is dropped. */
typedef struct {
    int n_in, n_out, margin_in, margin_out;
} tp_block_sizes;

typedef struct {
    int position; /* in the forward transform */
    float gain;
} tp_weighted_bin;

typedef struct {
    tp_block_sizes sizes;
    tp_lane_fft forward, inverse; /* of n_in and of n_out complex points */
    tp_weighted_bin *bins;        /* [n_out] in the order that the inverse takes */
} tp_block_filter;

enum { TP_SCANNED_STRETCHES = 4, TP_PARTIAL_SUMS = 4 };

/* For each stretch, over every fourth of its samples x[i]: the sums of x[i] - x[0], of its square and of
 * (x[i] - x[i ^ 1])^2, and the greatest magnitude. */
typedef struct {
    float sums[TP_SCANNED_STRETCHES][TP_PARTIAL_SUMS], squares[TP_SCANNED_STRETCHES][TP_PARTIAL_SUMS];
    float changes[TP_SCANNED_STRETCHES][TP_PARTIAL_SUMS], peaks[TP_SCANNED_STRETCHES][TP_PARTIAL_SUMS];
} tp_partial_sums;

typedef struct {
    int lanes;

    /* rows[i][lane] = frames[lane][i] * window[i] for i < n; samples smaller than `least` count as 0, which keeps
     * subnormal numbers out of later steps. */
    void (*gather)(const float *const *frames, const float *window, int n, float least, float *rows);

    /* Replaces row i by x[i] - (1 - leak) x[i - 1], the last row coming before the first. */
    void (*emphasise)(float *rows, int n, float leak);

    /* power [n/2 + 1] rows: the squared magnitudes of the unscaled DFT of n rows, which are overwritten. */
    void (*power_spectrum)(const tp_lane_fft *fft, float *rows, float *power);

    /* Replaces n rows by 4 n times their circular autocorrelation. */
    void (*autocorrelate)(const tp_lane_fft *fft, float *rows);

    /* Resamples 2 * lanes blocks into as many results, without their margins. `scratch` is 2 (n_in + n_out) rows. */
    void (*resample_blocks)(const tp_block_filter *filter, const float *const *blocks, float *scratch,
                            float *const *results);

    /* Each of the TP_SCANNED_STRETCHES has n finite samples, a multiple of TP_PARTIAL_SUMS. */
    void (*scan_stretches)(const float *const *stretches, int n, tp_partial_sums *out);

    /* As tp_quantise_pcm16. */
    int32_t (*quantise)(float *samples, int32_t n, int16_t *pcm);

    /* Replaces row k by sqrt(x[k] gains[k] + epsilon). `norm`, one row, receives the Euclidean norm of the results. */
    void (*magnitudes)(float *rows, const float *gains, int n, float epsilon, float *norm);

    /* out [n_filters] rows: the logarithm of the filter's weighted sum of the rows of `magnitudes`, or `least_log` if
     * that is more. least_log >= ln FLT_MIN. */
    void (*log_filter)(const tp_mel_filter *filters, int n_filters, const float *magnitudes, float least_log,
                       float *out);

    /* `correlation` [max_lag + 1] rows, times `scale`, is the frames' linear autocorrelation. */
    void (*find_troughs)(const float *correlation, float scale, const tp_troughs *troughs);

    /* out[j] = max(least, max over |m| <= reach of in[j + m] + weights[m]) for j < n; returns the largest.
     * Reads in[-reach .. n + reach), which lie within 2^30 of each other. */
    int32_t (*band_max)(const int32_t *in, int n, const tp_band *band, int32_t least, int32_t *out);

    /* scores[j] += offsets[j] + shift for j < n. */
    void (*shift_scores)(int32_t *scores, const int32_t *offsets, int32_t shift, int n);

    /* out[i] = the sum of taps[j] in[i * factor + j] for i < n. Both n and n_taps are multiples of TP_MAX_LANES. */
    void (*filter)(const float *in, const float *taps, int n_taps, int factor, int n, float *out);

    /* One row: 1e-16 plus the weighted sum of the squares of the rows around `centre`. */
    void (*weighted_energy)(const float *centre, const tp_lag *window, int stride, float *out);

    /* Row k of `out`, for k in first..last: the weighted sum of a b over the root of their weighted energies, where a
     * lies around k / 2 rows before `centre` and b lies k rows after a. */
    void (*cross_correlate)(const float *centre, const tp_lag *lags, int first, int last, int stride, float *out);

    /* The best local maxima above `least` among rows first..last, each at the vertex of the parabola through its
     * neighbours. `peaks` gets TP_PEAKS rows of falling scores, min(height, 1) + bias or else -INFINITY, and then as
     * many of their lags. */
    void (*best_peaks)(const float *correlation, const tp_lag *lags, int first, int last, float least, float *peaks);
} tp_kernels;

/* A level that this processor or build lacks gives the portable table. */
void tp_kernels_init(tp_kernels *kernels, tp_simd simd);

void tp_install_kernels_portable(tp_kernels *kernels);
void tp_install_kernels_avx2(tp_kernels *kernels);
void tp_install_kernels_avx512(tp_kernels *kernels); /* all but the speech tracker's */

#endif
