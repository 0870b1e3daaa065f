/* Where an uncompressed file's samples lie, and how many bytes of them its header promises. */
#ifndef TP_AUDIO_EXTENT_H
#define TP_AUDIO_EXTENT_H

#include "audio/source.h"

typedef struct {
    bool is_big_endian;
    bool has_short_chunks; /* WAV and AIFF: a four-letter name and a 32-bit size */
    uint64_t file_bytes;   /* as promised, or 0 */
    uint64_t data_bytes;   /* as promised */
    int64_t data_offset;   /* 0 when there is no chunk of samples */
    int64_t size_offset;   /* of the field that gives data_bytes */
    int size_bytes;        /* of that field; 0 if it is text */
    uint64_t size_excess;  /* what that field counts besides the samples */
    uint64_t bytes_per_s;  /* 0 unless a WAV format chunk gives it */
    bool is_mpeg, fields_disagree;
} tp_audio_extent;

/* False unless the file is WAV, RF64, W64, AIFF, AU, CAF or NIST SPHERE. */
bool tp_audio_extent_find(tp_audio_source *source, tp_audio_extent *extent);

static inline bool tp_bytes_begin(const uint8_t *bytes, const char *name) {
    for (; *name; name++)
        if (*bytes++ != (uint8_t)*name) return false;
    return true;
}

#endif
