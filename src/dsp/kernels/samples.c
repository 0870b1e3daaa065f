/* Passes over a clip's samples. This file is compiled without fused multiplication, and adds in the same order at every
 * level, so that a clip's audio and measures do not depend on the processor. */
#include "dsp/kernels/vector.h"

enum { STRETCHES_AT_ONCE = LANES / TP_PARTIAL_SUMS };

static void scan_stretches(const float *const *stretches, int n, tp_partial_sums *out) {
    for (int first = 0; first < TP_SCANNED_STRETCHES; first += STRETCHES_AT_ONCE) {
        vfloat sum = {0}, squares = {0}, changes = {0}, pivot = {0};
        vint peak = {0}; /* magnitudes are in the order of their bits */
        UNROLLED for (int lane = 0; lane < LANES; lane++) pivot[lane] = stretches[first + lane / TP_PARTIAL_SUMS][0];
        for (int i = 0; i < n; i += TP_PARTIAL_SUMS) {
            vfloat now = load_fours(stretches + first, i), centred = now - pivot, change = now - swap_pairs(now);
            fetch_ahead(stretches[first] + i * STRETCHES_AT_ONCE, 2 * TP_SCANNED_STRETCHES * n);
            sum += centred;
            squares += centred * centred;
            changes += change * change;
            peak = max_int(peak, (vint)absolute(now));
        }
        memcpy(out->sums[first], &sum, sizeof sum);
        memcpy(out->squares[first], &squares, sizeof squares);
        memcpy(out->changes[first], &changes, sizeof changes);
        memcpy(out->peaks[first], &peak, sizeof peak);
    }
}

/* Floats near 384 = 1.5 * 2^8 are 2^-15 apart, so adding it rounds a sample to 16 bits and leaves the result in the
 * low bits. Read as integers, sums further out keep their order. All else is then integer work, which vectorises
 * where lrintf and float comparisons do not. */
#define ROUNDER 384.0f
enum { ROUNDER_BITS = 0x43C00000, LOWEST = ROUNDER_BITS + INT16_MIN, HIGHEST = ROUNDER_BITS + INT16_MAX };

static int32_t quantise(float *restrict samples, int32_t n, int16_t *restrict pcm) {
    int32_t n_clipped = 0;
    for (int32_t i = 0; i < n; i++) {
        float sum = samples[i] + ROUNDER;
        int32_t bits;
        memcpy(&bits, &sum, sizeof bits);
        int32_t kept = bits < LOWEST ? LOWEST : bits;
        kept = kept > HIGHEST ? HIGHEST : kept;
        n_clipped += kept != bits;
        pcm[i] = (int16_t)(kept - ROUNDER_BITS);
        samples[i] = (float)(kept - ROUNDER_BITS) * (1.0f / 32768);
    }
    return n_clipped;
}

void AT_LEVEL(tp_install_samples)(tp_kernels *kernels) {
    kernels->scan_stretches = scan_stretches;
    kernels->quantise = quantise;
}
