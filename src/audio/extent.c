#include "audio/extent.h"

#include "base/byte_order.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_CHUNKS = 4096, /* before the samples; what follows is left to libsndfile */
    WAV_PCM = 1,
    WAV_MPEG = 0x50,
    WAV_MPEG_LAYER_3 = 0x55,
    WAV_EXTENSIBLE = 0xFFFE,
    AU_HEADER_BYTES = 24,
    CAF_EDIT_COUNT_BYTES = 4,
    SPHERE_HEADER_BYTES = 1024,
};

/* A chunk is a name, a size, and a body that is padded to a multiple of `alignment`. */
typedef struct {
    int first_offset, name_bytes, size_bytes, alignment;
    bool size_counts_header;
    const char *samples_name;
} chunk_form;

static const chunk_form wav_form = {12, 4, 4, 2, false, "data"}, aiff_form = {12, 4, 4, 2, false, "SSND"},
                        caf_form = {8, 4, 8, 1, false, "data"},
                        w64_form = {40, 16, 8, 8, true, "data"}; /* names are GUIDs that begin as WAV's names do */

static uint64_t load(const tp_audio_extent *extent, const uint8_t *bytes, int size) {
    return extent->is_big_endian ? tp_load_be(bytes, size) : tp_load_le(bytes, size);
}

static void read_format(tp_audio_extent *extent, const uint8_t *body) {
    uint64_t format = load(extent, body, 2), n_channels = load(extent, body + 2, 2),
             rate_hz = load(extent, body + 4, 4);
    uint64_t bytes_per_s = load(extent, body + 8, 4), block_bytes = load(extent, body + 12, 2);
    uint64_t sample_bytes = (load(extent, body + 14, 2) + 7) / 8;
    extent->bytes_per_s = bytes_per_s < rate_hz * block_bytes ? bytes_per_s : rate_hz * block_bytes;
    extent->is_mpeg = format == WAV_MPEG || format == WAV_MPEG_LAYER_3;
    if (format == WAV_PCM || format == WAV_EXTENSIBLE)
        extent->fields_disagree = block_bytes != n_channels * sample_bytes || bytes_per_s != rate_hz * block_bytes;
}

static void take_size(tp_audio_extent *extent, uint64_t value, int64_t offset, int size_bytes) {
    extent->data_bytes = value > extent->size_excess ? value - extent->size_excess : 0;
    extent->size_offset = offset;
    extent->size_bytes = size_bytes;
}

static void walk_chunks(tp_audio_source *source, const chunk_form *form, bool is_rf64, tp_audio_extent *extent) {
    int64_t offset = form->first_offset, header_bytes = form->name_bytes + form->size_bytes;
    uint64_t counted_bytes = form->size_counts_header ? (uint64_t)header_bytes : 0;
    for (int i = 0; i < MAX_CHUNKS; i++) {
        uint8_t chunk[24 + 16] = {0};
        if (tp_audio_source_read_at(source, offset, chunk, sizeof chunk) < header_bytes) break;
        const uint8_t *body = chunk + header_bytes;
        uint64_t size = load(extent, chunk + form->name_bytes, form->size_bytes);
        offset += header_bytes;
        if (tp_bytes_begin(chunk, "fmt ")) {
            read_format(extent, body);
        } else if (is_rf64 && tp_bytes_begin(chunk, "ds64")) {
            extent->file_bytes = load(extent, body, 8) + 8;
            take_size(extent, load(extent, body + 8, 8), offset + 8, 8);
        } else if (tp_bytes_begin(chunk, form->samples_name)) {
            int skipped_bytes = form == &caf_form ? CAF_EDIT_COUNT_BYTES : 0;
            extent->data_offset = offset + skipped_bytes;
            extent->size_excess = counted_bytes + (uint64_t)skipped_bytes;
            if (extent->size_bytes == 0) take_size(extent, size, offset - form->size_bytes, form->size_bytes);
            return;
        }
        if (size < counted_bytes || size - counted_bytes > (uint64_t)source->size_bytes) break;
        offset += ((int64_t)(size - counted_bytes) + form->alignment - 1) / form->alignment * form->alignment;
    }
    if (form == &caf_form) extent->file_bytes = UINT64_MAX; /* it states no size, but must have samples */
}

static void read_au(const uint8_t *header, tp_audio_extent *extent) {
    extent->is_big_endian = header[0] == '.';
    extent->file_bytes = AU_HEADER_BYTES;
    extent->data_offset = (int64_t)load(extent, header + 4, 4);
    take_size(extent, load(extent, header + 8, 4), 8, 4);
}

/* The value in a line such as "sample_count -i 46797"; 0 if there is none, or it is absurd. */
static uint64_t sphere_number(const char *header, const char *name, uint64_t limit) {
    const char *line = strstr(header, name), *value = line ? strchr(line + strlen(name), ' ') : NULL;
    uint64_t number = value ? strtoull(value, NULL, 10) : 0;
    return number <= limit ? number : 0;
}

static bool read_sphere(tp_audio_source *source, tp_audio_extent *extent) {
    char header[SPHERE_HEADER_BYTES + 1] = {0};
    tp_audio_source_read_at(source, 0, header, SPHERE_HEADER_BYTES);
    extent->data_offset = (int64_t)(strtoull(header + strlen("NIST_1A\n"), NULL, 10) & UINT32_MAX);
    extent->data_bytes = sphere_number(header, "\nsample_count -", UINT64_C(1) << 40) *
                         sphere_number(header, "\nchannel_count -", 1024) *
                         sphere_number(header, "\nsample_n_bytes -", 8);
    return !strstr(header, "embedded-"); /* compressed, as with Shorten */
}

bool tp_audio_extent_find(tp_audio_source *source, tp_audio_extent *extent) {
    uint8_t header[28] = {0};
    tp_audio_source_read_at(source, 0, header, sizeof header);
    bool is_rf64 = tp_bytes_begin(header, "RF64"), is_rifx = tp_bytes_begin(header, "RIFX");
    bool is_wav = (is_rf64 || is_rifx || tp_bytes_begin(header, "RIFF")) && tp_bytes_begin(header + 8, "WAVE");
    bool is_aiff = tp_bytes_begin(header, "FORM") && tp_bytes_begin(header + 8, "AIF");
    bool is_caf = tp_bytes_begin(header, "caff");
    *extent = (tp_audio_extent){.is_big_endian = is_rifx || is_aiff || is_caf, .has_short_chunks = is_wav || is_aiff};
    if (is_wav || is_aiff) {
        extent->file_bytes = load(extent, header + 4, 4) + 8;
        walk_chunks(source, is_wav ? &wav_form : &aiff_form, is_rf64, extent);
    } else if (tp_bytes_begin(header, "riff") && tp_bytes_begin(header + 24, "wave")) {
        extent->file_bytes = load(extent, header + 16, 8);
        walk_chunks(source, &w64_form, false, extent);
    } else if (is_caf) {
        walk_chunks(source, &caf_form, false, extent);
    } else if (tp_bytes_begin(header, ".snd") || tp_bytes_begin(header, "dns.")) {
        read_au(header, extent);
    } else {
        return tp_bytes_begin(header, "NIST_1A\n") && read_sphere(source, extent);
    }
    return true;
}
