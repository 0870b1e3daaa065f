#include "dsp/block_resample.h"

#include "dsp/aligned.h"
#include "dsp/frames.h"

#include <math.h>

enum { MAX_POINTS = 8192, MARGINS_PER_BLOCK = 8 /* at least, so that two of them waste at most a quarter */ };

static bool has_small_factors(int n) {
    for (int factor = 2; factor <= 7; factor++)
        while (n % factor == 0) n /= factor;
    return n == 1;
}

static int common_divisor(int a, int b) {
    while (b > 0) {
        int rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/* A period is the shortest time that is a whole number of samples at both rates. */
bool tp_block_sizes_find(int from_hz, int to_hz, double reach_s, tp_block_sizes *sizes) {
    int periods_per_s = common_divisor(from_hz, to_hz), in = from_hz / periods_per_s, out = to_hz / periods_per_s;
    int margin = (int)ceil(reach_s * periods_per_s), n_periods = 1;
    while (n_periods < MARGINS_PER_BLOCK * margin) n_periods *= 2;
    if ((in > out ? in : out) > MAX_POINTS / n_periods || !has_small_factors(in) || !has_small_factors(out))
        return false;
    *sizes = (tp_block_sizes){in * n_periods, out * n_periods, in * margin, out * margin};
    return true;
}

/* The gain of bin k is the cosine transform of the response, with the inverse transform's scale. */
static void weigh_bins(tp_block_filter *f, const float *response, const double *cosines) {
    int n_in = f->sizes.n_in, n_out = f->sizes.n_out;
    const float *centre = response + n_out / 2;
    for (int k = 0; 2 * k < n_in && 2 * k < n_out; k++) {
        double sum = centre[0];
        for (int j = 1, turn = k; j <= f->sizes.margin_out; j++, turn += turn + k < n_out ? k : k - n_out)
            sum += ((double)centre[j] + centre[-j]) * cosines[turn];
        for (int sign = -1; sign <= 1; sign += 2)
            f->bins[tp_lane_fft_position(&f->inverse, (n_out + sign * k) % n_out)] =
                (tp_weighted_bin){tp_lane_fft_position(&f->forward, (n_in + sign * k) % n_in), (float)(sum / n_out)};
    }
}

tp_status tp_block_resampler_init(tp_block_resampler *r, tp_block_sizes sizes, const float *response, tp_simd simd,
                                  tp_error *err) {
    tp_block_filter *f = &r->filter;
    *r = (tp_block_resampler){.filter.sizes = sizes};
    tp_kernels_init(&r->kernels, simd);
    size_t n_in = (size_t)sizes.n_in, n_out = (size_t)sizes.n_out, point_bytes = 2 * sizeof(float) * r->kernels.lanes;
    TP_TRY(tp_lane_fft_init(&f->forward, 2 * sizes.n_in, err));
    TP_TRY(tp_lane_fft_init(&f->inverse, 2 * sizes.n_out, err));
    if (!(f->bins = calloc(n_out, sizeof *f->bins)) || !(r->points = tp_aligned_zeros(n_in + n_out, point_bytes)) ||
        !(r->spare = calloc(n_in, point_bytes)))
        return tp_fail_memory(err);
    double *cosines = calloc(n_out, sizeof *cosines);
    if (!cosines) return tp_fail_memory(err);
    for (int i = 0; i < sizes.n_out; i++) cosines[i] = cos(2 * M_PI * i / sizes.n_out);
    weigh_bins(f, response, cosines);
    free(cosines);
    return TP_OK;
}

void tp_block_resampler_free(tp_block_resampler *r) {
    tp_lane_fft_free(&r->filter.forward);
    tp_lane_fft_free(&r->filter.inverse);
    free(r->filter.bins);
    free(r->points);
    free(r->spare);
    *r = (tp_block_resampler){0};
}

/* A block's rounding depends on its partner, so blocks 2 p and 2 p + 1 pair up however many lanes there are. */
tp_status tp_block_resample(tp_block_resampler *r, const float *in, int64_t n, tp_floats *out, tp_error *err) {
    tp_block_sizes s = r->filter.sizes;
    int lanes = r->kernels.lanes, step_in = s.n_in - 2 * s.margin_in;
    int64_t step_out = s.n_out - 2 * s.margin_out, count = (int64_t)out->count;
    int64_t n_pairs = (count + 2 * step_out - 1) / (2 * step_out);
    TP_TRY(tp_floats_resize(out, (size_t)(n_pairs * 2 * step_out), err));
    for (int64_t first = 0; first < n_pairs; first += lanes) {
        const float *blocks[2 * TP_MAX_LANES];
        float *results[2 * TP_MAX_LANES];
        for (int part = 0; part < 2; part++) {
            tp_frames frames = {in,     n,           n_pairs,       part * step_in - s.margin_in,
                                s.n_in, 2 * step_in, TP_EDGE_ZEROS, r->spare + (size_t)part * lanes * s.n_in};
            int n_used = tp_frames_batch(&frames, first, lanes, blocks + part * lanes);
            for (int lane = 0; lane < lanes; lane++)
                results[part * lanes + lane] =
                    out->data + (2 * (first + (lane < n_used ? lane : n_used - 1)) + part) * step_out;
        }
        r->kernels.resample_blocks(&r->filter, blocks, r->points, results);
    }
    out->count = (size_t)count;
    return TP_OK;
}
