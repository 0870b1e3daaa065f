/* The transform that lane_fft.h describes. */
#include "dsp/kernels/butterflies.h"

INLINE void run_pass(const tp_fft_pass *pass, point *points, int n_points, bool inverse) {
    switch (pass->radix) {
    case 2: sweep(pass, 2, points, n_points, inverse); break;
    case 3: sweep(pass, 3, points, n_points, inverse); break;
    default: sweep(pass, 4, points, n_points, inverse); break;
    }
}

/* Each block of the first pass is finished before the next, while it is still in the first-level cache. */
static void forward(const tp_lane_fft *fft, point *points) {
    int n_points = fft->n_samples / 2, block = fft->passes[0].stride;
    run_pass(&fft->passes[0], points, n_points, false);
    for (int start = 0; start < n_points; start += block)
        for (int p = 1; p < fft->n_passes; p++) run_pass(&fft->passes[p], points + start, block, false);
}

static void backward(const tp_lane_fft *fft, point *points) {
    int n_points = fft->n_samples / 2, block = fft->passes[0].stride;
    for (int start = 0; start < n_points; start += block)
        for (int p = fft->n_passes - 1; p >= 1; p--) run_pass(&fft->passes[p], points + start, block, true);
    run_pass(&fft->passes[0], points, n_points, true);
}

/* 4 |X(k)|^2 and 4 |X(n/2 - k)|^2 of the real signal, from the transforms of its even and its odd samples. */
INLINE void pair_powers(const point *points, const tp_fft_pair *pair, vfloat *low, vfloat *high) {
    const point *a = &points[pair->low], *b = &points[pair->high];
    point even = {a->re + b->re, a->im - b->im};
    point odd = rotate((point){a->im + b->im, b->re - a->re}, pair->twiddle);
    point sum = add(even, odd), difference = subtract(even, odd);
    *low = sum.re * sum.re + sum.im * sum.im;
    *high = difference.re * difference.re + difference.im * difference.im;
}

static void power_spectrum(const tp_lane_fft *fft, float *rows, float *power) {
    point *points = (point *)rows;
    vfloat *out = (vfloat *)power;
    int n_points = fft->n_samples / 2;
    forward(fft, points);
    for (int k = 0; k <= n_points / 2; k++) {
        vfloat low, high;
        pair_powers(points, &fft->pairs[k], &low, &high);
        out[k] = 0.25f * low;
        out[n_points - k] = 0.25f * high;
    }
}

/* The inverse transform of the power spectrum, packed so that even lags come out real and odd lags imaginary. */
static void autocorrelate(const tp_lane_fft *fft, float *rows) {
    point *points = (point *)rows;
    forward(fft, points);
    for (int k = 0; k <= fft->n_samples / 4; k++) {
        tp_fft_pair pair = fft->pairs[k];
        vfloat low, high;
        pair_powers(points, &pair, &low, &high);
        vfloat sum = low + high, difference = low - high;
        points[pair.low].re = sum + difference * pair.twiddle.im;
        points[pair.high].re = sum - difference * pair.twiddle.im;
        points[pair.low].im = points[pair.high].im = difference * pair.twiddle.re;
    }
    backward(fft, points);
}

void AT_LEVEL(tp_install_fft)(tp_kernels *kernels) {
    kernels->power_spectrum = power_spectrum;
    kernels->autocorrelate = autocorrelate;
}
