#include "dsp/fingerprint.h"

#include <math.h>

enum { PART_BITS = 24, MAX_DIFFERENT_BITS = 8 };

#define MIN_SHAPE_S 1.0F /* less speech has too few rises and falls to be told by them */
#define MAX_LENGTH_DIFFERENCE_S 0.035F
#define MAX_PITCH_RATIO 1.02F

bool tp_fingerprint_key(const tp_sound *sound, int index, uint64_t *key) {
    *key = index == 0 ? sound->hash : 0;
    for (int bit = (index - 1) * PART_BITS; index > 0 && bit < index * PART_BITS; bit++)
        *key = *key << 1 | (sound->shape[bit / 64] >> bit % 64 & 1);
    return sound->speech_s > (index == 0 ? 0 : MIN_SHAPE_S);
}

bool tp_sounds_match(const tp_sound *a, float a_hz, const tp_sound *b, float b_hz) {
    if (a->hash == b->hash) return true;
    int n_different = __builtin_popcountll(a->shape[0] ^ b->shape[0]) + __builtin_popcountll(a->shape[1] ^ b->shape[1]);
    return n_different <= MAX_DIFFERENT_BITS && fabsf(a->speech_s - b->speech_s) <= MAX_LENGTH_DIFFERENCE_S &&
           fmaxf(a_hz, b_hz) <= MAX_PITCH_RATIO * fminf(a_hz, b_hz);
}
