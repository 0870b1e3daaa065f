#include "dsp/lane_fft.h"

#include <math.h>
#include <stdlib.h>

int tp_lane_fft_size(int n_samples) {
    int size = 32;
    while (size + size / 2 < n_samples) size *= 2;
    return size >= n_samples ? size : size + size / 2;
}

static tp_twiddle unit_root(int index, int order) {
    double angle = -2 * M_PI * index / order;
    return (tp_twiddle){(float)cos(angle), (float)sin(angle)};
}

/* Odd factors go first, so that the last pass always has radix 4. */
static int next_radix(int block) {
    for (int radix = 3; radix <= 7; radix += 2)
        if (block % radix == 0) return radix;
    return __builtin_ctz((unsigned)block) % 2 ? 2 : 4;
}

static void plan_passes(tp_lane_fft *fft) {
    tp_twiddle *twiddle = fft->twiddles;
    for (int block = fft->n_samples / 2; block > 1;) {
        int radix = next_radix(block), stride = block / radix;
        fft->passes[fft->n_passes++] = (tp_fft_pass){radix, stride, twiddle};
        for (int j = 0; j < stride; j++)
            for (int r = 1; r < radix; r++) *twiddle++ = unit_root(j * r, block);
        block = stride;
    }
}

int tp_lane_fft_position(const tp_lane_fft *fft, int k) {
    int position = 0;
    for (int p = 0; p < fft->n_passes; p++) {
        position += k % fft->passes[p].radix * fft->passes[p].stride;
        k /= fft->passes[p].radix;
    }
    return position;
}

tp_status tp_lane_fft_init(tp_lane_fft *fft, int n_samples, tp_error *err) {
    int n_points = n_samples / 2;
    *fft = (tp_lane_fft){.n_samples = n_samples};
    fft->twiddles = calloc((size_t)n_points, sizeof *fft->twiddles);
    fft->pairs = calloc((size_t)n_points / 2 + 1, sizeof *fft->pairs);
    if (!fft->twiddles || !fft->pairs) return tp_fail_memory(err);
    plan_passes(fft);
    for (int k = 0; k <= n_points / 2; k++)
        fft->pairs[k] = (tp_fft_pair){tp_lane_fft_position(fft, k), tp_lane_fft_position(fft, n_points - k),
                                      unit_root(k, n_samples)};
    return TP_OK;
}

void tp_lane_fft_free(tp_lane_fft *fft) {
    free(fft->twiddles);
    free(fft->pairs);
    *fft = (tp_lane_fft){0};
}
