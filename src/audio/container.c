#include "audio/container.h"

#include "audio/extent.h"
#include "audio/joins.h"
#include "audio/ogg.h"
#include "base/byte_order.h"

#include <inttypes.h>
#include <string.h>

enum {
    CHUNK_HEADER_BYTES = 8,
    MAX_ID3_TAGS = 4096,
    MAX_MISSING_MS = 50,
    MAX_TRAILING_TAG_BYTES = 4096,
    MAX_BYTES_TO_NEXT_FILE = 4 << 20, /* room for tags with cover art */
    ID3_HEADER_BYTES = 10,
};

/* Programs that write to a pipe cannot go back to fill in a size. They leave the largest signed or unsigned value,
 * or that less a header or rounded to a block; SoX leaves 0x7F000000 in AIFF. */
static bool is_huge_placeholder(uint64_t size) {
    static const uint64_t marks[] = {0x7F000000, 0x80000000, 0xFFFFFFFF, INT64_MAX, UINT64_MAX};
    for (size_t i = 0; i < TP_COUNT(marks); i++)
        if ((size > marks[i] ? size - marks[i] : marks[i] - size) <= 0x10000) return true;
    return false;
}

/* Tells a recording that really is empty, followed by tags, from samples under a size of 0. */
static bool is_chunk_at(tp_audio_source *source, const tp_audio_extent *file, int64_t offset) {
    uint8_t chunk[CHUNK_HEADER_BYTES];
    if (!file->has_short_chunks || tp_audio_source_read_at(source, offset, chunk, sizeof chunk) < CHUNK_HEADER_BYTES)
        return false;
    for (int i = 0; i < 4; i++)
        if (chunk[i] < ' ' || chunk[i] > '~') return false;
    uint64_t size = file->is_big_endian ? tp_load_be(chunk + 4, 4) : tp_load_le(chunk + 4, 4);
    return (int64_t)size <= source->size_bytes - offset - CHUNK_HEADER_BYTES;
}

/* Under a placeholder size the samples run to the end of the file, or to tags whose sizes lead exactly there. */
static int64_t find_end_of_samples(tp_audio_source *source, const tp_audio_extent *file) {
    if (!file->has_short_chunks) return source->size_bytes;
    uint8_t tail[MAX_TRAILING_TAG_BYTES];
    int64_t start = source->size_bytes - (int64_t)sizeof tail;
    if (start < file->data_offset) start = file->data_offset;
    int64_t end = tp_audio_source_read_at(source, start, tail, sizeof tail);
    for (int64_t i = end - CHUNK_HEADER_BYTES; i >= 0; i--) {
        if (!tp_bytes_begin(tail + i, "LIST") && !tp_bytes_begin(tail + i, "id3 ") && !tp_bytes_begin(tail + i, "ID3 "))
            continue;
        int64_t size = (int64_t)(file->is_big_endian ? tp_load_be : tp_load_le)(tail + i + 4, 4);
        int64_t left = end - i - CHUNK_HEADER_BYTES - size;
        if (left == 0 || left == size % 2) end = i;
    }
    return start + end;
}

static bool is_tag(const uint8_t *bytes) {
    static const char *const starts[] = {"ID3", "id3 ", "LIST", "TAG", "APETAGEX"};
    for (size_t i = 0; i < TP_COUNT(starts); i++)
        if (tp_bytes_begin(bytes, starts[i])) return true;
    return false;
}

/* Whether what follows the promised samples is more sound, as a recorder leaves that died after it last updated the
 * header, or another WAV file. Chunks, tags, padding and anything brief are not. */
static bool has_surplus_sound(tp_audio_source *source, const tp_audio_extent *file) {
    int64_t end = file->data_offset + (int64_t)file->data_bytes;
    if (!file->has_short_chunks || file->bytes_per_s == 0 ||
        (uint64_t)(source->size_bytes - end) <= file->bytes_per_s * MAX_MISSING_MS / 1000)
        return false;
    uint8_t next[1024] = {0};
    for (int64_t at = end; at <= end + (int64_t)(file->data_bytes % 2); at++) { /* with or without the pad byte */
        tp_audio_source_read_at(source, at, next, sizeof next);
        if (tp_bytes_begin(next, "RIFF")) return true;
        if (is_chunk_at(source, file, at) || is_tag(next)) return false;
    }
    return memcmp(next, next + 1, sizeof next - 1) != 0;
}

/* A chunk after the samples may hold anything, so the search starts at the file's stated end, if that is credible. */
static tp_status refuse_appended_file(tp_audio_source *source, const tp_audio_extent *file, tp_error *err) {
    uint64_t end = (uint64_t)file->data_offset + file->data_bytes;
    if (file->file_bytes > end && file->file_bytes <= (uint64_t)source->size_bytes + 1)
        end = file->file_bytes - 1; /* the last pad byte may be missing */
    return tp_audio_refuse_join(source, (int64_t)end, MAX_BYTES_TO_NEXT_FILE, err);
}

static tp_status patch_size(tp_audio_source *source, const tp_audio_extent *file, uint64_t data_bytes, tp_error *err) {
    if (file->size_bytes == 4 && data_bytes > UINT32_MAX)
        return tp_fail(err, TP_ERR_DATA, "audio_too_long",
                       "%s: holds more than the 4 GiB that its header can describe; convert it to FLAC", source->path);
    source->patch_offset = file->size_offset;
    source->patch_bytes = file->size_bytes;
    for (int i = 0; i < file->size_bytes; i++)
        source->patch[file->is_big_endian ? file->size_bytes - 1 - i : i] =
            (uint8_t)((data_bytes + file->size_excess) >> (8 * i));
    return TP_OK;
}

static tp_status check_extent(tp_audio_source *source, bool mends, const tp_audio_extent *file,
                              tp_audio_container *container, tp_error *err) {
    bool is_short = file->file_bytes > (uint64_t)source->size_bytes + 1; /* many writers leave out the last pad byte */
    if ((file->data_offset == 0 && is_short) || file->data_offset > source->size_bytes)
        return tp_fail_truncated(err, source, "it ends after %" PRId64 " bytes, before its first sample",
                                 source->size_bytes);
    if (file->data_offset == 0) return TP_OK;

    uint64_t present = (uint64_t)(source->size_bytes - file->data_offset);
    bool is_placeholder = file->data_bytes == 0 ? present > 0 && !is_chunk_at(source, file, file->data_offset)
                                                : file->data_bytes > present && is_huge_placeholder(file->data_bytes);
    container->has_placeholder_size = is_placeholder;
    container->lacks_end = file->data_bytes > present && !is_placeholder;
    bool is_forgiven =
        !mends && !file->is_mpeg && file->data_bytes - present <= file->bytes_per_s * MAX_MISSING_MS / 1000;
    if (container->lacks_end && !is_forgiven)
        return tp_fail_truncated(err, source,
                                 "its header promises %" PRIu64 " bytes of samples but only %" PRIu64 " follow",
                                 file->data_bytes, present);
    if (is_placeholder) {
        present = (uint64_t)(find_end_of_samples(source, file) - file->data_offset);
        container->unbounded_offset = file->is_mpeg ? 0 : file->data_offset;
    } else if (mends) {
        TP_TRY(refuse_appended_file(source, file, err));
        if (has_surplus_sound(source, file))
            return tp_fail(
                err, TP_ERR_DATA, "audio_undecodable",
                "%s: its header promises %" PRIu64 " bytes of samples but %" PRIu64
                " follow, as when a recorder crashes or files are joined; rewrite it with `sox --ignore-length` "
                "to keep them all, or with plain `sox` to drop the rest",
                source->path, file->data_bytes, present);
    }
    container->is_irregular |= is_placeholder || is_short || file->fields_disagree;
    container->is_mpeg = file->is_mpeg;
    if (container->is_mpeg) {
        tp_audio_source_narrow(source, file->data_offset, (int64_t)(is_placeholder ? present : file->data_bytes));
        return TP_OK;
    }
    return is_placeholder && mends ? patch_size(source, file, present, err) : TP_OK;
}

/* Each metadata block has a last-block flag, a type and a 24-bit size. One may keep the header of the original WAV. */
static tp_status skip_flac_metadata(tp_audio_source *source, int64_t *offset, tp_error *err) {
    uint8_t block[4] = {0};
    bool is_whole = true;
    for (*offset = 4; is_whole && !(block[0] & 0x80); *offset += 4 + (int64_t)tp_load_be(block + 1, 3))
        is_whole = tp_audio_source_read_at(source, *offset, block, 4) == 4;
    if (is_whole && *offset <= source->size_bytes) return TP_OK;
    return tp_fail_truncated(err, source, "it ends after %" PRId64 " bytes, before its first sample",
                             source->size_bytes);
}

/* 0 unless an ID3v2 tag starts here. Its size has seven bits to the byte, and a flag announces a footer. */
static int64_t id3_bytes(const uint8_t *header) {
    if (!tp_bytes_begin(header, "ID3") || header[3] < 2 || header[3] > 4) return 0;
    int64_t size = 0;
    for (int i = 6; i < ID3_HEADER_BYTES; i++) size = size << 7 | (header[i] & 0x7F);
    return size + (header[3] == 4 && header[5] & 0x10 ? 2 : 1) * ID3_HEADER_BYTES;
}

/* Eleven set bits, then a version, layer, bit rate and sample rate that are not reserved. AAC has layer 0. */
static bool is_mpeg_frame(const uint8_t *header) {
    return header[0] == 0xFF && (header[1] & 0xE0) == 0xE0 && (header[1] & 0x18) != 0x08 && (header[1] & 0x06) != 0 &&
           (header[2] & 0xF0) != 0xF0 && (header[2] & 0x0C) != 0x0C;
}

tp_status tp_audio_container_check(tp_audio_source *source, bool mends, tp_audio_container *container, tp_error *err) {
    *container = (tp_audio_container){0};
    uint8_t header[ID3_HEADER_BYTES];
    for (int i = 0; i < MAX_ID3_TAGS; i++) {
        memset(header, 0, sizeof header);
        tp_audio_source_read_at(source, 0, header, sizeof header);
        int64_t tag_bytes = id3_bytes(header);
        if (tag_bytes == 0) break;
        if (tag_bytes >= source->size_bytes)
            return tp_fail_truncated(err, source, "nothing follows its ID3 tag of %" PRId64 " bytes", tag_bytes);
        tp_audio_source_narrow(source, tag_bytes, source->size_bytes - tag_bytes);
        container->is_irregular = true;
    }
    tp_audio_extent extent;
    if (tp_audio_extent_find(source, &extent)) return check_extent(source, mends, &extent, container, err);
    if (tp_bytes_begin(header, "OggS")) {
        container->unbounded_offset = tp_ogg_skip_first_pages(source);
        return tp_ogg_check(source, &container->last_granule, err);
    }
    container->is_flac = tp_bytes_begin(header, "fLaC");
    if (container->is_flac) return skip_flac_metadata(source, &container->unbounded_offset, err);
    /* Some taggers leave padding between the tag and the first frame. */
    container->is_mpeg = is_mpeg_frame(header) || (source->base > 0 && header[0] == 0);
    return TP_OK;
}
