#include "audio/ogg.h"

#include "audio/extent.h"
#include "base/byte_order.h"

#include <inttypes.h>

enum {
    HEADER_BYTES = 27,
    MAX_PAGE_BYTES = HEADER_BYTES + 255 + 255 * 255,
    BLOCK_BYTES = 4096,
    MARK_BYTES = 4, /* "OggS" */
    CONTINUED_PAGE = 1,
    FIRST_PAGE = 2,
    LAST_PAGE = 4,
};

typedef struct {
    bool is_page;
    int flags, n_packets; /* that end here */
    int64_t granule;      /* negative if no packet ends here */
    uint32_t serial;
    int64_t start, end;
} ogg_page;

/* RFC 3533, section 6. */
static ogg_page read_page(tp_audio_source *source, int64_t offset) {
    uint8_t bytes[HEADER_BYTES + 255] = {0};
    tp_audio_source_read_at(source, offset, bytes, sizeof bytes);
    int n_segments = bytes[HEADER_BYTES - 1];
    ogg_page page = {.is_page = tp_bytes_begin(bytes, "OggS") && bytes[4] == 0,
                     .flags = bytes[5],
                     .granule = (int64_t)tp_load_le(bytes + 6, 8),
                     .serial = (uint32_t)tp_load_le(bytes + 14, 4),
                     .start = offset,
                     .end = offset + HEADER_BYTES + n_segments};
    for (int i = 0; i < n_segments; i++) {
        page.end += bytes[HEADER_BYTES + i];
        page.n_packets += bytes[HEADER_BYTES + i] < 255;
    }
    return page;
}

int64_t tp_ogg_skip_first_pages(tp_audio_source *source) {
    int64_t offset = 0;
    for (ogg_page page; (page = read_page(source, offset)).flags & FIRST_PAGE;) offset = page.end;
    return offset;
}

/* Whether it is whole, and ends the stream or the file. */
static bool is_final(const tp_audio_source *source, ogg_page page) {
    return page.is_page &&
           (page.end == source->size_bytes || (page.end < source->size_bytes && page.flags & LAST_PAGE));
}

/* Ogg states no length. Recorders often omit the end-of-stream flag, so only half a page counts as a cut. Of files
 * joined end to end, libsndfile reads the first and drops the rest. */
tp_status tp_ogg_check(tp_audio_source *source, int64_t *last_granule, tp_error *err) {
    uint8_t block[BLOCK_BYTES];
    bool has_page = false;
    uint32_t serial = read_page(source, 0).serial;
    int64_t stop = source->size_bytes - MAX_PAGE_BYTES;
    for (int64_t end = source->size_bytes; end >= MARK_BYTES && end > stop; end -= BLOCK_BYTES - MARK_BYTES + 1) {
        int64_t start = end > BLOCK_BYTES ? end - BLOCK_BYTES : 0;
        for (int64_t i = tp_audio_source_read_at(source, start, block, end - start) - MARK_BYTES; i >= 0; i--) {
            if (!tp_bytes_begin(block + i, "OggS")) continue;
            has_page = true;
            ogg_page page = read_page(source, start + i);
            if (!is_final(source, page)) continue;
            *last_granule = page.granule;
            return page.serial == serial ? TP_OK : tp_fail_undecodable(err, source, "it holds several Ogg streams");
        }
    }
    if (!has_page) return TP_OK;
    return tp_fail_truncated(err, source, "it ends after %" PRId64 " bytes, inside an Ogg page", source->size_bytes);
}

typedef struct {
    tp_audio_source *source;
    uint32_t serial;
} ogg_stream;

/* The stream's first page from `offset` on. With its serial number, nine bytes must match, so none does by chance. */
static ogg_page find_page(const ogg_stream *stream, int64_t offset) {
    uint8_t block[BLOCK_BYTES];
    for (int64_t got; (got = tp_audio_source_read_at(stream->source, offset, block, sizeof block)) >= MARK_BYTES;
         offset += got - MARK_BYTES + 1)
        for (int64_t i = 0; i + MARK_BYTES <= got; i++) {
            if (!tp_bytes_begin(block + i, "OggS")) continue;
            ogg_page page = read_page(stream->source, offset + i);
            if (page.is_page && page.serial == stream->serial) return page;
        }
    return (ogg_page){0};
}

/* The same, passing over pages in which no packet ends. */
static ogg_page find_timed_page(const ogg_stream *stream, int64_t offset) {
    ogg_page page = find_page(stream, offset);
    while (page.is_page && page.granule < 0) page = find_page(stream, page.end);
    return page;
}

/* The audio begins on a fresh page. */
static int64_t skip_headers(const ogg_stream *stream, int n_packets) {
    ogg_page page = find_page(stream, 0);
    while (page.is_page && (n_packets -= page.n_packets) > 0) page = find_page(stream, page.end);
    return page.is_page ? page.end : stream->source->size_bytes;
}

/* A page that only ends a packet would be empty without the page before it. */
static bool can_begin_stream(ogg_page page) {
    return page.n_packets > 1 || !(page.flags & CONTINUED_PAGE);
}

bool tp_ogg_hide_pages_before(tp_audio_source *source, int n_header_packets, int64_t granule) {
    ogg_stream stream = {source, read_page(source, 0).serial};
    int64_t first = skip_headers(&stream, n_header_packets), best = first;
    for (int64_t low = first, high = source->size_bytes; low < high;) {
        int64_t middle = high - low > BLOCK_BYTES ? low + (high - low) / 2 : low;
        ogg_page page = find_timed_page(&stream, middle);
        if (page.is_page && page.granule < granule) {
            low = page.end;
            if (can_begin_stream(page)) best = page.start;
        } else {
            high = middle;
        }
    }
    tp_audio_source_hide(source, first, best - first);
    return best > first;
}
