#include "audio/joins.h"

#include <string.h>

enum { MAX_MARK_BYTES = 15, BLOCK_BYTES = 1 << 16, ANY = '*' };

/* How files start. Each fixes at least seven bytes, so that samples do not match by chance. */
static const struct {
    char bytes[MAX_MARK_BYTES + 1];
    int size;
} marks[] = {
    {"RIFF****WAVE", 12},
    {"RIFX****WAVE", 12},
    {"RF64****WAVE", 12},
    {"riff\x2E\x91\xCF\x11", 8}, /* W64's GUID */
    {"FORM****AIF", 11},
    {".snd\0\0\0*****\0\0\0", 15}, /* a small offset, the size, and a small number for the encoding */
    {"caff\0\1\0\0desc", 12},
    {"NIST_1A\n", 8},
    {"fLaC\0\0\0\x22", 8}, /* a STREAMINFO block of 34 bytes, which may be the last (RFC 9639, section 8) */
    {"fLaC\x80\0\0\x22", 8},
    {"OggS\0\2\0\0\0\0\0\0\0\0", 14}, /* a stream's first page, at position 0 (RFC 3533, section 6) */
};

static bool holds_mark(const uint8_t *bytes, int64_t size, const char *mark, int mark_size) {
    if (size < mark_size) return false;
    const uint8_t *end = bytes + (size - mark_size + 1); /* of the places where it could start */
    for (const uint8_t *at = bytes; (at = memchr(at, mark[0], (size_t)(end - at))); at++) {
        int i = 1;
        while (i < mark_size && (mark[i] == ANY || at[i] == (uint8_t)mark[i])) i++;
        if (i == mark_size) return true;
    }
    return false;
}

tp_status tp_audio_refuse_join(tp_audio_source *source, int64_t offset, int64_t max_bytes, tp_error *err) {
    uint8_t block[BLOCK_BYTES + MAX_MARK_BYTES];
    for (int64_t done = 0; done < max_bytes && offset + done < source->size_bytes; done += BLOCK_BYTES) {
        int64_t got = tp_audio_source_read_at(source, offset + done, block, sizeof block);
        for (size_t i = 0; i < TP_COUNT(marks); i++)
            if (holds_mark(block, got, marks[i].bytes, marks[i].size))
                return tp_fail(err, TP_ERR_DATA, "audio_undecodable",
                               "%s: holds several recordings, each with its header, as when files are joined with "
                               "cat; list the parts as entries, or join them with `sox A B OUT`",
                               source->path);
    }
    return TP_OK;
}
