/* The passes of the transform that lane_fft.h describes. */
#ifndef TP_DSP_BUTTERFLIES_H
#define TP_DSP_BUTTERFLIES_H

#include "dsp/kernels/vector.h"

typedef struct {
    vfloat re, im;
} point;

INLINE point add(point a, point b) {
    return (point){a.re + b.re, a.im + b.im};
}

INLINE point subtract(point a, point b) {
    return (point){a.re - b.re, a.im - b.im};
}

INLINE point scaled(point a, float factor) {
    return (point){a.re * factor, a.im * factor};
}

INLINE point rotate(point a, tp_twiddle w) {
    return (point){a.re * w.re - a.im * w.im, a.re * w.im + a.im * w.re};
}

INLINE point times_minus_i(point a) {
    return (point){a.im, -a.re};
}

/* Bins k and radix - k share their sums, of the points' even part with cosines and of their odd part with sines. */
INLINE void odd_butterfly(point *x, int radix, const float *cosines, const float *sines) {
    point first = x[0], even[3], odd[3];
    UNROLLED for (int j = 1; 2 * j < radix; j++) {
        even[j - 1] = add(x[j], x[radix - j]);
        odd[j - 1] = times_minus_i(subtract(x[j], x[radix - j]));
        x[0] = add(x[0], even[j - 1]);
    }
    UNROLLED for (int k = 1; 2 * k < radix; k++) {
        point middle = add(first, scaled(even[0], cosines[k])), turn = scaled(odd[0], sines[k]);
        UNROLLED for (int j = 2; 2 * j < radix; j++) {
            int angle = j * k % radix;
            bool is_mirrored = 2 * angle > radix;
            middle = add(middle, scaled(even[j - 1], cosines[is_mirrored ? radix - angle : angle]));
            turn = add(turn, scaled(odd[j - 1], is_mirrored ? -sines[radix - angle] : sines[angle]));
        }
        x[k] = add(middle, turn);
        x[radix - k] = subtract(middle, turn);
    }
}

/* The forward DFT of 2, 3, 4, 5 or 7 points. */
INLINE void butterfly(point *x, int radix) {
    if (radix == 5) {
        static const float cosines[] = {1, 0.30901699437494742f, -0.80901699437494742f};
        static const float sines[] = {0, 0.95105651629515357f, 0.58778525229247313f};
        odd_butterfly(x, radix, cosines, sines);
    } else if (radix == 7) {
        static const float cosines[] = {1, 0.62348980185873353f, -0.22252093395631440f, -0.90096886790241913f};
        static const float sines[] = {0, 0.78183148246802981f, 0.97492791218182361f, 0.43388373911755812f};
        odd_butterfly(x, radix, cosines, sines);
    } else if (radix == 2) {
        point sum = add(x[0], x[1]);
        x[1] = subtract(x[0], x[1]);
        x[0] = sum;
    } else if (radix == 3) {
        const float sin60 = 0.86602540378443865f;
        point sum = add(x[1], x[2]), turn = times_minus_i(subtract(x[1], x[2]));
        point middle = {x[0].re - 0.5f * sum.re, x[0].im - 0.5f * sum.im};
        x[0] = add(x[0], sum);
        x[1] = (point){middle.re + sin60 * turn.re, middle.im + sin60 * turn.im};
        x[2] = (point){middle.re - sin60 * turn.re, middle.im - sin60 * turn.im};
    } else {
        point even_sum = add(x[0], x[2]), even_difference = subtract(x[0], x[2]);
        point odd_sum = add(x[1], x[3]), turn = times_minus_i(subtract(x[1], x[3]));
        x[0] = add(even_sum, odd_sum);
        x[1] = add(even_difference, turn);
        x[2] = subtract(even_sum, odd_sum);
        x[3] = subtract(even_difference, turn);
    }
}

/* One butterfly in memory; `twiddles` is NULL where they are all 1. Exchanging the real and imaginary parts on the
 * way in and out turns a forward transform into an inverse one. */
INLINE void step(point *at, size_t stride, int radix, const tp_twiddle *twiddles, bool inverse) {
    point x[7];
    UNROLLED for (int r = 0; r < radix; r++) {
        const point *from = at + r * stride;
        x[r] = inverse ? (point){from->im, from->re} : (point){from->re, from->im};
        if (inverse && twiddles && r > 0) x[r] = rotate(x[r], twiddles[r - 1]);
    }
    butterfly(x, radix);
    UNROLLED for (int r = 0; r < radix; r++) {
        if (!inverse && twiddles && r > 0) x[r] = rotate(x[r], twiddles[r - 1]);
        at[r * stride].re = inverse ? x[r].im : x[r].re;
        at[r * stride].im = inverse ? x[r].re : x[r].im;
    }
}

INLINE void sweep(const tp_fft_pass *pass, int radix, point *points, int n_points, bool inverse) {
    size_t stride = (size_t)pass->stride;
    const tp_twiddle *twiddles = pass->twiddles;
    for (point *block = points; block < points + n_points; block += radix * stride) {
        step(block, stride, radix, NULL, inverse);
        for (size_t j = 1; j < stride; j++) step(block + j, stride, radix, &twiddles[j * (radix - 1)], inverse);
    }
}

#endif
