/* Every kernel at every level against its definition, on awkward lengths. The levels have different lane counts, so
 * they are held to one truth in double precision rather than to each other. */
#include "dsp/kernels/kernels.h"
#include "dsp/pyin_model.h"
#include "features_support.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static uint64_t seed = 1;

static void for_each_size(void (*test)(const tp_kernels *, int), int first, int last, int (*next)(int)) {
    FOR_EACH_LEVEL(simd) {
        tp_kernels kernels;
        tp_kernels_init(&kernels, simd);
        assert_int_equal(kernels.lanes, 4 << simd);
        for (int n = first; n <= last; n = next ? next(n + 1) : n + 1) test(&kernels, n);
    }
}

static float *copy_of(const float *values, int count) {
    return memcpy(block(count, sizeof *values), values, (size_t)count * sizeof *values);
}

static void check_gather(const tp_kernels *kernels, int n) {
    int lanes = kernels->lanes;
    const float *frames[TP_MAX_LANES], *window = noise(&seed, n, 1);
    for (int lane = 0; lane < lanes; lane++) frames[lane] = noise(&seed, n + lane, 1) + lane;
    float *rows = block(n * lanes, sizeof *rows);
    kernels->gather(frames, window, n, 0.25f, rows);
    for (int i = 0; i < n * lanes; i++) {
        float sample = frames[i % lanes][i / lanes], expected = fabsf(sample) < 0.25f ? 0 : sample * window[i / lanes];
        check(rows[i] == expected, "gather, n=%d, at %d", n, i);
    }
    const float *before = copy_of(rows, n * lanes);
    kernels->emphasise(rows, n, 0.125f);
    for (int i = 0; i < n * lanes; i++) {
        double expected = before[i] - 0.875 * before[(i + (n - 1) * lanes) % (n * lanes)];
        check(fabs(rows[i] - expected) <= 2 * FLT_EPSILON, "emphasise, n=%d, at %d", n, i);
    }
}

static void check_transforms(const tp_kernels *kernels, int n) {
    tp_error err;
    tp_lane_fft fft;
    assert_ok(tp_lane_fft_init(&fft, n, &err));
    int lanes = kernels->lanes;
    const float *x = noise(&seed, n * lanes, 1);
    float *power = block((n / 2 + 1) * lanes, sizeof *power), *correlation = copy_of(x, n * lanes);
    kernels->power_spectrum(&fft, copy_of(x, n * lanes), power);
    kernels->autocorrelate(&fft, correlation);
    tp_lane_fft_free(&fft);
    /* The samples' mean square is 1/3, and rounding errors grow with the number of passes. */
    double bound = 2 * FLT_EPSILON * log2(n);
    for (int k = 0; k <= n / 2; k++) {
        int lane = k % lanes;
        double re = 0, im = 0, product = 0;
        for (int i = 0; i < n; i++) {
            double sample = x[i * lanes + lane], angle = 2 * M_PI * (i * k % n) / n;
            re += sample * cos(angle);
            im += sample * sin(angle);
            product += sample * x[(i + k) % n * lanes + lane];
        }
        check(fabs(sqrtf(power[k * lanes + lane]) - hypot(re, im)) <= bound * sqrt(n / 3.0), "n=%d, bin %d", n, k);
        check(fabs(correlation[k * lanes + lane] / (4.0 * n) - product) <= bound * n / 3, "n=%d, lag %d", n, k);
    }
}

static void check_magnitudes(const tp_kernels *kernels, int n) {
    int lanes = kernels->lanes;
    float *power = noise(&seed, n * lanes, 9), *gains = noise(&seed, n, 2), *norm = block(lanes, sizeof *norm);
    for (int i = 0; i < n * lanes; i++) power[i] = fabsf(power[i]);
    for (int i = 0; i < n; i++) gains[i] = fabsf(gains[i]);
    float *rows = copy_of(power, n * lanes);
    kernels->magnitudes(rows, gains, n, 0.5f, norm);
    for (int lane = 0; lane < lanes; lane++) {
        double total = 0;
        for (int k = 0; k < n; k++) {
            double expected = (double)power[k * lanes + lane] * gains[k] + 0.5;
            check(fabs(rows[k * lanes + lane] / sqrt(expected) - 1) <= 2 * FLT_EPSILON, "n=%d, row %d", n, k);
            total += expected;
        }
        check(fabs(norm[lane] / sqrt(total) - 1) <= (n + 1) * FLT_EPSILON, "norm, n=%d", n);
    }
}

/* The size also sets the magnitude, from below FLT_MIN to near FLT_MAX. */
static void check_log_filter(const tp_kernels *kernels, int n) {
    int lanes = kernels->lanes;
    float *rows = noise(&seed, n * lanes, pow(10, n - 42)), *weights = noise(&seed, n, 1);
    for (int i = 0; i < n * lanes; i++) rows[i] = fabsf(rows[i]);
    for (int i = 0; i < n; i++) weights[i] = fabsf(weights[i]);
    tp_mel_filter filters[] = {{0, n, weights}, {n / 2, n - n / 2, weights}, {0, 0, weights}};
    float *out = block(3 * lanes, sizeof *out);
    float least_log = logf(n % 2 ? FLT_MIN : 1e-5F);
    kernels->log_filter(filters, 3, rows, least_log, out);
    for (int i = 0; i < 3 * lanes; i++) {
        const tp_mel_filter *filter = &filters[i / lanes];
        double sum = 0;
        for (int k = 0; k < filter->n_bins; k++)
            sum += (double)weights[k] * rows[(filter->first_bin + k) * lanes + i % lanes];
        double expected = fmax(least_log, log(fmax(sum, FLT_MIN)));
        check(fabs(out[i] - expected) <= (n + 2 * fabs(expected)) * FLT_EPSILON, "n=%d: %g, not %g", n, out[i],
              expected);
    }
}

static void check_marks(const tp_troughs *troughs, int lanes, int lane) {
    const float *q = troughs->heights + lane;
    int deepest = 0;
    for (int k = 0; k < (troughs->max_lag / 32 + 1) * 32; k++) {
        bool is_trough = false;
        if (k == troughs->min_lag)
            is_trough = q[k * lanes] < q[(k + 1) * lanes];
        else if (k > troughs->min_lag && k <= troughs->max_lag)
            is_trough =
                q[k * lanes] < q[(k - 1) * lanes] && (k == troughs->max_lag || q[k * lanes] <= q[(k + 1) * lanes]);
        bool is_marked = troughs->marks[k / 32 * lanes + lane] >> k % 32 & 1;
        check(is_marked == (is_trough && q[k * lanes] < troughs->max_height), "lag %d of %d", k, troughs->max_lag);
        if (is_trough && (!deepest || q[k * lanes] < q[deepest * lanes])) deepest = k;
    }
    assert_int_equal(troughs->deepest[lane], deepest);
}

static void check_troughs(const tp_kernels *kernels, int max_lag) {
    int lanes = kernels->lanes;
    float *r = noise(&seed, (max_lag + 1) * lanes, 100), *x = noise(&seed, (max_lag + 2) * lanes, 1);
    for (int lane = 0; lane < lanes; lane++) r[lane] = 400;
    tp_troughs troughs = {2 + (int)(test_random(&seed) % (uint64_t)(max_lag - 2)),
                          max_lag,
                          0.9f,
                          copy_of(x, (max_lag + 2) * lanes),
                          block((max_lag / 32 + 1) * lanes, sizeof(uint32_t)),
                          block(lanes, sizeof(int32_t))};
    kernels->find_troughs(r, 0.5f, &troughs);
    for (int lane = 0; lane < lanes; lane++) {
        double energy = 0, total = 0;
        for (int k = 1; k <= max_lag; k++) {
            int at = k * lanes + lane;
            energy += (double)x[at] * x[at];
            double difference = (double)r[lane] - r[at] - (k == 1 ? 0 : energy);
            total += difference;
            if (k >= troughs.min_lag)
                check(fabs(troughs.heights[at] - difference * k / total) <= (k + 4) * FLT_EPSILON, "lag %d", k);
        }
        check_marks(&troughs, lanes, lane);
    }
}

/* Runs of one slope, so that the kernel can narrow its search. Some are ties with a weight's step, or one away. */
static int32_t *random_scores(int count, const int32_t *weights, int reach) {
    int32_t *scores = block(count, sizeof *scores), score = -(1 << 28), slope = 0;
    uint64_t run_bins = 1 + test_random(&seed) % 300;
    for (int i = 0; i < count; i++) {
        int m = (int)(test_random(&seed) % (2 * (uint64_t)reach + 1)) - reach;
        if (test_random(&seed) % run_bins == 0)
            slope = m < reach ? weights[m] - weights[m + 1] + (int)(test_random(&seed) % 3) - 1
                              : (int)test_uniform(&seed, -6e5, 6e5);
        if (score + slope > 0 || score + slope < -(1 << 29)) slope = -slope;
        scores[i] = score += slope;
    }
    return scores;
}

static void check_band(const tp_kernels *kernels, int reach) {
    const int32_t least = -(1 << 28) - (1 << 24);
    int n = TP_BAND_VECTORS * kernels->lanes * (1 + reach % 40);
    int32_t *weights = (int32_t *)block(2 * reach + 1, sizeof *weights) + reach;
    for (int m = -reach; m <= reach; m++) weights[m] = tp_log_score(1 - abs(m) / (reach + 1.0));
    tp_band band;
    tp_band_init(&band, weights, reach);
    const int32_t *in = random_scores(n + 2 * reach, weights, reach) + reach;
    int32_t *out = block(n, sizeof *out), *shifted = block(n, sizeof *shifted), largest = least;
    int32_t returned = kernels->band_max(in, n, &band, least, out);
    memcpy(shifted, out, (size_t)n * sizeof *out);
    kernels->shift_scores(shifted, in, 77, n);
    for (int j = 0; j < n; j++) {
        int32_t best = least;
        for (int m = -reach; m <= reach; m++)
            if (in[j + m] + weights[abs(m)] > best) best = in[j + m] + weights[abs(m)];
        check(out[j] == best && shifted[j] == best + in[j] + 77, "reach %d, bin %d", reach, j);
        if (best > largest) largest = best;
    }
    assert_int_equal(returned, largest);
}

static void gathers_and_emphasises(void **state) {
    (void)state;
    for_each_size(check_gather, 1, 67, NULL);
}

static void transforms_match_the_direct_sums(void **state) {
    (void)state;
    for_each_size(check_transforms, 32, 4096, tp_lane_fft_size);
}

static void takes_magnitudes_and_logarithms(void **state) {
    (void)state;
    for_each_size(check_magnitudes, 1, 131, NULL);
    for_each_size(check_log_filter, 1, 78, NULL);
}

static void finds_troughs(void **state) {
    (void)state;
    for_each_size(check_troughs, 3, 100, NULL);
}

static void maximises_over_the_band(void **state) {
    (void)state;
    for_each_size(check_band, 0, 130, NULL);
    for_each_size(check_band, 1203, 1206, NULL); /* so wide that rounding spoils the weights' concavity */
}

static void the_environment_forces_the_portable_level(void **state) {
    (void)state;
    assert_int_equal(setenv("TTSPREP_SIMD", "portable", 1), 0);
    assert_string_equal(tp_simd_name(tp_simd_best()), "portable");
    assert_string_equal(tp_simd_name(TP_SIMD_AVX2), "avx2");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gathers_and_emphasises),
        cmocka_unit_test(transforms_match_the_direct_sums),
        cmocka_unit_test(takes_magnitudes_and_logarithms),
        cmocka_unit_test(finds_troughs),
        cmocka_unit_test(maximises_over_the_band),
        cmocka_unit_test(the_environment_forces_the_portable_level), /* last: the setting stays */
    };
    return cmocka_run_group_tests(tests, announce_levels, free_blocks);
}
