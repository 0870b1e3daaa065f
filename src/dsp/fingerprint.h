/* Telling that two clips hold one recording: sample for sample, or at another level, rate or coding. */
#ifndef TP_DSP_FINGERPRINT_H
#define TP_DSP_FINGERPRINT_H

#include "core/measures.h"

enum { TP_FINGERPRINT_KEYS = 6 };

/* Copies nearly always share one of these keys: the hash, or a part of the shape. False if the clip has too little
 * speech to have that key. */
bool tp_fingerprint_key(const tp_sound *sound, int index, uint64_t *key);

/* Each pitch is the clip's median, or 0 for both if there is none. */
bool tp_sounds_match(const tp_sound *a, float a_hz, const tp_sound *b, float b_hz);

#endif
