/* The kernel of dsp/block_resample.h. This file is compiled without fused multiplication, so that the audio that a
 * build writes does not depend on the processor. */
#include "dsp/kernels/butterflies.h"

#define LEAST_SAMPLE 1e-20F   /* smaller ones count as 0, which keeps subnormal numbers out */
enum { CACHED_POINTS = 128 }; /* fit the first-level cache with room to spare */
/* The processor does not follow so many blocks at once by itself. */
enum { LINE_SAMPLES = 16, AHEAD_SAMPLES = 3 * LINE_SAMPLES };

static void run_pass(const tp_fft_pass *pass, point *points, int n_points, bool inverse) {
    switch (inverse ? -pass->radix : pass->radix) {
    case 2: sweep(pass, 2, points, n_points, false); break;
    case 3: sweep(pass, 3, points, n_points, false); break;
    case 4: sweep(pass, 4, points, n_points, false); break;
    case 5: sweep(pass, 5, points, n_points, false); break;
    case 7: sweep(pass, 7, points, n_points, false); break;
    case -2: sweep(pass, 2, points, n_points, true); break;
    case -3: sweep(pass, 3, points, n_points, true); break;
    case -4: sweep(pass, 4, points, n_points, true); break;
    case -5: sweep(pass, 5, points, n_points, true); break;
    default: sweep(pass, 7, points, n_points, true); break;
    }
}

/* Both go depth first, so that a block has all its passes while it is in the cache. */
static void forward(const tp_lane_fft *fft, point *points) {
    for (int start = 0, done = 0; start < fft->n_samples / 2; start += done) {
        done = 0;
        for (const tp_fft_pass *pass = fft->passes; pass < fft->passes + fft->n_passes; pass++) {
            int size = pass->radix * pass->stride;
            if (done == 0 && size <= CACHED_POINTS) done = size;
            if (start % size == 0) run_pass(pass, points + start, done > 0 ? done : size, false);
        }
    }
}

static void backward(const tp_block_filter *filter, const point *spectrum, point *points) {
    const tp_lane_fft *fft = &filter->inverse;
    int leaf = fft->n_samples / 2;
    for (const tp_fft_pass *pass = fft->passes; leaf > CACHED_POINTS; pass++) leaf = pass->stride;
    for (int end = leaf; end <= fft->n_samples / 2; end += leaf) {
        for (int i = end - leaf; i < end; i++) {
            tp_weighted_bin bin = filter->bins[i];
            points[i].re = spectrum[bin.position].re * bin.gain;
            points[i].im = spectrum[bin.position].im * bin.gain;
        }
        for (int p = fft->n_passes - 1; p >= 0; p--) {
            int size = fft->passes[p].radix * fft->passes[p].stride, n_points = size > leaf ? size : leaf;
            if (end % size == 0) run_pass(&fft->passes[p], points + end - n_points, n_points, true);
        }
    }
}

/* In both of these, the last group is moved back to end with the block. */
static void gather_blocks(const float *const *blocks, int n, point *points) {
    for (int next = 0; next < n; next += ROWS_AT_ONCE) {
        int at = next < n - ROWS_AT_ONCE ? next : n - ROWS_AT_ONCE;
        vfloat rows[ROWS_AT_ONCE];
        if (next % LINE_SAMPLES == 0 && at + AHEAD_SAMPLES < n)
            for (int block = 0; block < 2 * LANES; block++) __builtin_prefetch(blocks[block] + at + AHEAD_SAMPLES);
        load_rows(blocks, at, rows);
        UNROLLED for (int r = 0; r < ROWS_AT_ONCE; r++) points[at + r].re = flush(rows[r], LEAST_SAMPLE);
        load_rows(blocks + LANES, at, rows);
        UNROLLED for (int r = 0; r < ROWS_AT_ONCE; r++) points[at + r].im = flush(rows[r], LEAST_SAMPLE);
    }
}

static void scatter_blocks(const point *points, int n, float *const *results) {
    for (int next = 0; next < n; next += LANES) {
        int at = next < n - LANES ? next : n - LANES;
        const float *rows[LANES];
        UNROLLED for (int i = 0; i < LANES; i++) rows[i] = (const float *)&points[at + i];
        for (int block = 0; block < 2 * LANES; block += ROWS_AT_ONCE) {
            vfloat runs[ROWS_AT_ONCE];
            load_rows(rows, block, runs);
            UNROLLED for (int r = 0; r < ROWS_AT_ONCE; r++) memcpy(results[block + r] + at, &runs[r], sizeof *runs);
        }
    }
}

static void resample_blocks(const tp_block_filter *filter, const float *const *blocks, float *scratch,
                            float *const *results) {
    tp_block_sizes sizes = filter->sizes;
    point *spectrum = (point *)scratch, *points = spectrum + sizes.n_in;
    gather_blocks(blocks, sizes.n_in, spectrum);
    forward(&filter->forward, spectrum);
    backward(filter, spectrum, points);
    scatter_blocks(points + sizes.margin_out, sizes.n_out - 2 * sizes.margin_out, results);
}

void AT_LEVEL(tp_install_blocks)(tp_kernels *kernels) {
    kernels->resample_blocks = resample_blocks;
}
