/* A path in few bytes: for each stretch in turn, a number and its frames, both as LEB128. The number is 0 for a pause,
 * and 1 + its index for a phone. Two more kinds occur only in long recordings. */
#ifndef TP_ALIGNER_SEGMENTS_H
#define TP_ALIGNER_SEGMENTS_H

#include "text/pronunciation.h"

enum { TP_SEGMENT_PAUSE = 0 };

/* Sound that is not in the text. */
static inline uint64_t tp_segment_unscripted(const tp_pronunciation *text) {
    return text->n_phones + 1;
}

/* Has no frames, and says that this word will not fit its sound when it next comes. */
static inline uint64_t tp_segment_doubt(const tp_pronunciation *text, size_t word) {
    return text->n_phones + 2 + word;
}

static inline void tp_segment_put(tp_buf *out, uint64_t number, uint64_t n_frames) {
    const uint64_t values[] = {number, n_frames};
    for (size_t i = 0; i < 2; i++) {
        uint64_t value = values[i];
        for (; value >= 0x80; value >>= 7) tp_buf_putc(out, (char)(value | 0x80));
        tp_buf_putc(out, (char)value);
    }
}

/* Takes one of a segment's two numbers. */
static inline uint64_t tp_segment_take(const uint8_t **at, const uint8_t *end) {
    uint64_t value = 0;
    for (int shift = 0; *at < end && shift < 64; shift += 7) {
        value |= (uint64_t)(**at & 0x7F) << shift;
        if (*(*at)++ < 0x80) break;
    }
    return value;
}

#endif
