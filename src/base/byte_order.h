/* Unsigned integers of 1 to 8 bytes in binary files, at any alignment. */
#ifndef TP_BASE_BYTE_ORDER_H
#define TP_BASE_BYTE_ORDER_H

#include "base/buffer.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "samples and tensors are written as they lie in memory");

static inline uint64_t tp_load_le(const uint8_t *bytes, int size) {
    uint64_t value = 0;
    for (int i = 0; i < size; i++) value |= (uint64_t)bytes[i] << (8 * i);
    return value;
}

static inline uint64_t tp_load_be(const uint8_t *bytes, int size) {
    uint64_t value = 0;
    for (int i = 0; i < size; i++) value = value << 8 | bytes[i];
    return value;
}

static inline void tp_append_le(tp_buf *buf, uint64_t value, int size) {
    tp_buf_append(buf, &value, (size_t)size);
}

#endif
