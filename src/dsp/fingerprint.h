/* Telling that two clips hold one recording: sample for sample, or at another level, rate or coding, or with other
 * silence around it.
 *
 * The fingerprint is the contour of the amplitude from 80 to 700 Hz, which resampling and lossy coding keep. It is
 * taken at 112 even steps from 1.7 deviations before that amplitude's mean time to 1.7 after, so it does not hang on
 * where speech is judged to start. Each step gives one bit, whether the amplitude rises there, and 16 more bits give
 * the length of that range, its extent. */
#ifndef TP_DSP_FINGERPRINT_H
#define TP_DSP_FINGERPRINT_H

#include "base/buffer.h"
#include "dsp/measures.h"

/* Sets sound->shape. */
tp_status tp_fingerprint_take(const float *samples, int64_t n_samples, int rate_hz, tp_floats *scratch, tp_sound *sound,
                              tp_error *err);

/* Copies at another rate, or in MP3 at 32 kbit/s, mostly differ in 6 bits or fewer, and seldom in over 12. Of the
 * 175,528 pairs of clips in CMU ARCTIC's slt, the closest differ in 17, but two takes of one sentence can come closer.
 */
enum { TP_SURE_COPY_BITS = 6, TP_LIKELY_COPY_BITS = 12 };

/* By the fingerprints alone. */
bool tp_fingerprints_match(const tp_sound *a, const tp_sound *b, int max_different_bits);

/* Starts as {0}, but for its first field. Add every clip, sort, and then search. */
typedef struct {
    int max_different_bits;
    struct tp_fingerprint *clips;
    size_t count, capacity;
} tp_fingerprint_index;

/* The pitch is the clip's usual one, or 0 if it is not known. `sound` must outlive the index. */
tp_status tp_fingerprint_add(tp_fingerprint_index *index, const tp_sound *sound, float pitch_hz, size_t id,
                             tp_error *err);
void tp_fingerprint_sort(tp_fingerprint_index *index);
/* Gives the ids of up to `max_ids` copies of the clip, and returns their number. Of equal clips, the lowest ids come
 * first. It compares a bounded number, so searching a whole corpus takes linear time. */
size_t tp_fingerprint_search(const tp_fingerprint_index *index, const tp_sound *sound, float pitch_hz, size_t *ids,
                             size_t max_ids);
void tp_fingerprint_index_free(tp_fingerprint_index *index);

#endif
