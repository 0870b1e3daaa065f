/* The vectors that this processor runs well, for integer code whose results are the same with any. dsp/simd.h is for
 * floating point, where a user may need to choose. */
#ifndef TP_BASE_CPU_H
#define TP_BASE_CPU_H

#ifdef __x86_64__
#include <stdbool.h>

static inline bool tp_cpu_has_avx2(void) {
    return __builtin_cpu_supports("avx2");
}

/* VBMI2 marks Ice Lake, Zen 4 and later; earlier processors lower their clock for 512 bits. */
static inline bool tp_cpu_has_fast_avx512(void) {
    return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vbmi2");
}
#endif

#endif
