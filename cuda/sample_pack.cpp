#include "sample_pack.h"

#include "feature_jobs.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace {

bool narrow(float sample, int16_t *to) {
    float scaled = sample * PCM16_SCALE;
    if (!(scaled >= INT16_MIN && scaled <= INT16_MAX)) return false;
    *to = static_cast<int16_t>(scaled);
    return static_cast<float>(*to) == scaled;
}

#ifdef __SSE2__
constexpr size_t BLOCK_SAMPLES = 32; /* a cache line of the copy */

/* Packing saturates, so a sample that is out of range fails the comparison like one that is between two steps. */
bool narrow_block(const float *samples, int16_t *to) {
    const __m128 scale = _mm_set1_ps(PCM16_SCALE), step = _mm_set1_ps(1 / PCM16_SCALE / 65536);
    const __m128i zero = _mm_setzero_si128();
    __m128 differs = _mm_setzero_ps();
    for (size_t i = 0; i < BLOCK_SAMPLES; i += 8) {
        __m128 low = _mm_loadu_ps(samples + i), high = _mm_loadu_ps(samples + i + 4);
        __m128i pcm = _mm_packs_epi32(_mm_cvttps_epi32(low * scale), _mm_cvttps_epi32(high * scale));
        _mm_stream_si128(reinterpret_cast<__m128i *>(to + i), pcm);
        differs = _mm_or_ps(differs, _mm_cmpneq_ps(_mm_cvtepi32_ps(_mm_unpacklo_epi16(zero, pcm)) * step, low));
        differs = _mm_or_ps(differs, _mm_cmpneq_ps(_mm_cvtepi32_ps(_mm_unpackhi_epi16(zero, pcm)) * step, high));
    }
    return _mm_movemask_ps(differs) == 0;
}
#endif

} // namespace

/* Without the fences, streaming stores could land after later ones, or after the upload has begun. */
bool tp_pack_pcm16(const float *samples, size_t count, int16_t *to) {
    size_t i = 0;
    bool is_exact = true;
#ifdef __SSE2__
    for (; is_exact && i + BLOCK_SAMPLES <= count; i += BLOCK_SAMPLES) is_exact = narrow_block(samples + i, to + i);
    _mm_sfence();
#endif
    for (; is_exact && i < count; i++) is_exact = narrow(samples[i], to + i);
    return is_exact;
}

void tp_pack_floats(const float *samples, size_t count, float *to) {
    size_t i = 0;
#ifdef __SSE2__
    for (; i + 4 <= count; i += 4) _mm_stream_ps(to + i, _mm_loadu_ps(samples + i));
    _mm_sfence();
#endif
    memcpy(to + i, samples + i, (count - i) * sizeof *samples);
}
