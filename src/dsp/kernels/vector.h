/* The vector types of the level being compiled, and the few operations that C's operators lack.
 * The portable level uses the compiler's generic 128-bit vectors, which become SSE2, NEON or scalar code. */
#ifndef TP_DSP_VECTOR_H
#define TP_DSP_VECTOR_H

#include "dsp/kernels/kernels.h"

#include <math.h>
#include <stddef.h>
#include <string.h>

#if defined TP_LEVEL_AVX512
#include <immintrin.h>
#define LANES 16
#define ROWS_AT_ONCE 16
#define AT_LEVEL(name) name##_avx512
#elif defined TP_LEVEL_AVX2
#include <immintrin.h>
#define LANES 8
#define ROWS_AT_ONCE 4
#define AT_LEVEL(name) name##_avx2
#else
#define LANES 4
#define ROWS_AT_ONCE 4
#define AT_LEVEL(name) name##_portable
#endif

/* For helpers whose constant arguments must fold away, and for loops over arrays that must live in registers. */
#define INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 16")
#define NOT_UNROLLED _Pragma("GCC unroll 1")

/* Comparisons give a vint of 0 or -1. */
typedef float vfloat __attribute__((vector_size(4 * LANES)));
typedef int32_t vint __attribute__((vector_size(4 * LANES)));
typedef uint32_t vbits __attribute__((vector_size(4 * LANES)));

/* Each file of kernels puts its own into the table. */
void AT_LEVEL(tp_install_fft)(tp_kernels *kernels);
void AT_LEVEL(tp_install_blocks)(tp_kernels *kernels);
void AT_LEVEL(tp_install_samples)(tp_kernels *kernels);
void AT_LEVEL(tp_install_spectrum)(tp_kernels *kernels);
void AT_LEVEL(tp_install_pitch)(tp_kernels *kernels);
void AT_LEVEL(tp_install_periodicity)(tp_kernels *kernels);

INLINE vfloat splat(float value) {
    return value - (vfloat){0};
}

INLINE vint splat_int(int32_t value) {
    return value + (vint){0};
}

/* Asks for the memory `n_ahead` floats on, which need not exist. A clip outgrows the nearer caches, and the processor's
 * own fetching stops at the end of each page. */
INLINE void fetch_ahead(const float *from, int n_ahead) {
    __builtin_prefetch(
        (const void *)((uintptr_t)from + (size_t)n_ahead * sizeof *from)); /* NOLINT(performance-no-int-to-ptr) */
}

/* These three take any alignment. */
INLINE vfloat load(const float *from) {
    vfloat value;
    memcpy(&value, from, sizeof value);
    return value;
}

INLINE vint load_int(const int32_t *from) {
    vint value;
    memcpy(&value, from, sizeof value);
    return value;
}

INLINE void store_int(int32_t *to, vint value) {
    memcpy(to, &value, sizeof value);
}

INLINE vint choose_int(vint mask, vint yes, vint no) {
    return (mask & yes) | (~mask & no);
}

INLINE vfloat choose(vint mask, vfloat yes, vfloat no) {
    return (vfloat)choose_int(mask, (vint)yes, (vint)no);
}

INLINE vfloat absolute(vfloat x) {
    return (vfloat)((vint)x & INT32_MAX);
}

/* 0 where the magnitude is under `least`. */
INLINE vfloat flush(vfloat x, float least) {
    return (vfloat)((vint)x & ~(absolute(x) < least));
}

#if defined TP_LEVEL_AVX512

INLINE vint max_int(vint a, vint b) {
    return (vint)_mm512_max_epi32((__m512i)a, (__m512i)b);
}

INLINE vfloat square_root(vfloat x) {
    return _mm512_sqrt_ps(x);
}

INLINE vint min_int(vint a, vint b) {
    return (vint)_mm512_min_epi32((__m512i)a, (__m512i)b);
}

INLINE int32_t largest(vint x) {
    return _mm512_reduce_max_epi32((__m512i)x);
}

INLINE vfloat load_fours(const float *const *from, int at) {
    return _mm512_insertf32x8(_mm512_castps256_ps512(_mm256_loadu2_m128(from[1] + at, from[0] + at)),
                              _mm256_loadu2_m128(from[3] + at, from[2] + at), 1);
}

INLINE vfloat swap_pairs(vfloat x) {
    return _mm512_permute_ps(x, 0xB1);
}

/* Each line of the cache is read once. Four rounds of interleaving vectors i and i + 8 make a transposition. */
INLINE void load_rows(const float *const *frames, int at, vfloat out[ROWS_AT_ONCE]) {
    const __m512i low = _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
    const __m512i high = _mm512_add_epi32(low, _mm512_set1_epi32(8));
    UNROLLED for (int i = 0; i < LANES; i++) out[i] = load(frames[i] + at);
    UNROLLED for (int round = 0; round < 4; round++) {
        vfloat in[LANES];
        UNROLLED for (int i = 0; i < LANES; i++) in[i] = out[i];
        UNROLLED for (int i = 0; i < LANES; i++) out[i] =
            _mm512_permutex2var_ps(in[i / 2], i % 2 ? high : low, in[i / 2 + 8]);
    }
}

#elif defined TP_LEVEL_AVX2

INLINE vint max_int(vint a, vint b) {
    return (vint)_mm256_max_epi32((__m256i)a, (__m256i)b);
}

INLINE vint min_int(vint a, vint b) {
    return (vint)_mm256_min_epi32((__m256i)a, (__m256i)b);
}

INLINE int32_t largest(vint x) {
    __m128i four = _mm_max_epi32(_mm256_castsi256_si128((__m256i)x), _mm256_extracti128_si256((__m256i)x, 1));
    __m128i two = _mm_max_epi32(four, _mm_shuffle_epi32(four, 0x4E));
    return _mm_cvtsi128_si32(_mm_max_epi32(two, _mm_shuffle_epi32(two, 0xB1)));
}

INLINE vfloat square_root(vfloat x) {
    return _mm256_sqrt_ps(x);
}

INLINE bool any(vint mask) {
    return _mm256_movemask_ps((__m256)mask) != 0;
}

/* Lane i is the sum of the lanes of x[i]. */
INLINE vfloat totals(const vfloat x[LANES]) {
    __m256 low = _mm256_hadd_ps(_mm256_hadd_ps(x[0], x[1]), _mm256_hadd_ps(x[2], x[3]));
    __m256 high = _mm256_hadd_ps(_mm256_hadd_ps(x[4], x[5]), _mm256_hadd_ps(x[6], x[7]));
    return _mm256_permute2f128_ps(low, high, 0x20) + _mm256_permute2f128_ps(low, high, 0x31);
}

/* Four values from each of LANES / 4 places. */
INLINE vfloat load_fours(const float *const *from, int at) {
    return _mm256_loadu2_m128(from[1] + at, from[0] + at);
}

INLINE vfloat swap_pairs(vfloat x) {
    return _mm256_permute_ps(x, 0xB1);
}

/* out[i][lane] = frames[lane][at + i]. */
INLINE void load_rows(const float *const *frames, int at, vfloat out[ROWS_AT_ONCE]) {
    __m256 in[4];
    UNROLLED for (int i = 0; i < 4; i++) in[i] = _mm256_loadu2_m128(frames[i + 4] + at, frames[i] + at);
    __m256 low01 = _mm256_unpacklo_ps(in[0], in[1]), high01 = _mm256_unpackhi_ps(in[0], in[1]);
    __m256 low23 = _mm256_unpacklo_ps(in[2], in[3]), high23 = _mm256_unpackhi_ps(in[2], in[3]);
    out[0] = _mm256_shuffle_ps(low01, low23, 0x44);
    out[1] = _mm256_shuffle_ps(low01, low23, 0xEE);
    out[2] = _mm256_shuffle_ps(high01, high23, 0x44);
    out[3] = _mm256_shuffle_ps(high01, high23, 0xEE);
}

#else

INLINE vint max_int(vint a, vint b) {
    return choose_int(a > b, a, b);
}

INLINE vint min_int(vint a, vint b) {
    return choose_int(a < b, a, b);
}

INLINE int32_t largest(vint x) {
    int32_t low = x[0] > x[1] ? x[0] : x[1], high = x[2] > x[3] ? x[2] : x[3];
    return low > high ? low : high;
}

INLINE vfloat square_root(vfloat x) {
    return (vfloat){sqrtf(x[0]), sqrtf(x[1]), sqrtf(x[2]), sqrtf(x[3])};
}

INLINE bool any(vint mask) {
    return (mask[0] | mask[1] | mask[2] | mask[3]) != 0;
}

INLINE vfloat totals(const vfloat x[LANES]) {
    vfloat sum = {0};
    UNROLLED for (int i = 0; i < LANES; i++) sum += (vfloat){x[0][i], x[1][i], x[2][i], x[3][i]};
    return sum;
}

INLINE vfloat load_fours(const float *const *from, int at) {
    return load(from[0] + at);
}

INLINE vfloat swap_pairs(vfloat x) {
    return (vfloat){x[1], x[0], x[3], x[2]};
}

INLINE void load_rows(const float *const *frames, int at, vfloat out[ROWS_AT_ONCE]) {
    vfloat a = load(frames[0] + at), b = load(frames[1] + at), c = load(frames[2] + at), d = load(frames[3] + at);
    UNROLLED for (int i = 0; i < 4; i++) out[i] = (vfloat){a[i], b[i], c[i], d[i]};
}

#endif

INLINE int32_t smallest(vint x) {
    return ~largest(~x);
}

#endif
