/* Parts of compressed files against the decoding of the whole. */
#include "audio_fixture.h"

#include "base/byte_order.h"

#include <math.h>
#include <string.h>

enum { VORBIS = SF_FORMAT_OGG | SF_FORMAT_VORBIS };
enum { SET_COMPRESSION = 0x1301, SET_BITRATE_MODE = 0x1305, CONSTANT_BITRATE = 0 }; /* for libsndfile before 1.1 */

static tp_floats whole;

/* Noise, so that a shift by one sample shows. `compression` is from 0 to 1. */
static const char *write_noise(int format, int rate_hz, double seconds, double compression) {
    const char *path = test_format("%s/%x-%d-%g", folder, format, rate_hz, seconds);
    SF_INFO wanted = {.samplerate = rate_hz, .channels = 2, .format = format};
    if (!sf_format_check(&wanted)) skip();
    SNDFILE *file = sf_open(path, SFM_WRITE, &wanted);
    check(file, "%s", sf_strerror(NULL));
    if (format == MP3) sf_command(file, SET_BITRATE_MODE, &(int){CONSTANT_BITRATE}, sizeof(int));
    sf_command(file, SET_COMPRESSION, &compression, sizeof compression);
    uint64_t seed = 1;
    float values[200];
    for (int done = 0; done < seconds * rate_hz; done += 100) {
        for (size_t i = 0; i < TP_COUNT(values); i++) values[i] = (float)test_uniform(&seed, -0.3, 0.3);
        assert_int_equal(sf_writef_float(file, values, 100), 100);
    }
    sf_close(file);
    return path;
}

/* The offsets crowd towards the end. */
static void expect_parts(const char *path, double bound) {
    assert_ok(tp_audio_read(path, NULL, &whole, &info, &err));
    for (double left_s = 0.002, length_s = (double)whole.count / info.rate_hz; left_s < length_s;) {
        size_t start = (size_t)((length_s - left_s) * info.rate_hz);
        assert_ok(read_span(path, length_s - left_s, fmin(left_s, 0.125)));
        assert_int_equal(mono.count, (size_t)(fmin(left_s, 0.125) * info.rate_hz));
        for (size_t i = 0; i < mono.count; i++)
            check(fabsf(mono.data[i] - whole.data[start + i]) <= bound, "%s: sample %zu + %zu", path, start, i);
        left_s += fmin(left_s, 0.23);
    }
}

static void vorbis_is_exact_to_its_last_page(void **state) {
    (void)state;
    static const int rates_hz[] = {8000, 22050, 48000};
    for (size_t i = 0; i < TP_COUNT(rates_hz); i++) {
        expect_parts(write_noise(VORBIS, rates_hz[i], 0.3, 0.9), 0);
        expect_parts(write_noise(VORBIS, rates_hz[i], 4.7, 0.9), 0);
    }
}

static void store_le(uint8_t *bytes, uint64_t value, int size) {
    for (int i = 0; i < size; i++) bytes[i] = (uint8_t)(value >> 8 * i);
}

/* RFC 3533, section 6. */
static void set_checksum(uint8_t *page, size_t size) {
    uint32_t sum = 0;
    memset(page + 22, 0, 4);
    for (size_t i = 0; i < size; i++) {
        sum ^= (uint32_t)page[i] << 24;
        for (int bit = 0; bit < 8; bit++) sum = sum << 1 ^ (sum >> 31 ? 0x04C11DB7 : 0);
    }
    store_le(page + 22, sum, 4);
}

typedef struct {
    tp_buf sizes, bytes; /* of the audio's segments */
    uint64_t last_granule;
} segments;

/* Leaves the two header pages in `file`. */
static segments take_segments(const char *path, tp_buf *file) {
    size_t size;
    const uint8_t *page = (const uint8_t *)test_read(path, &size), *end = page + size;
    segments all = {0};
    for (int number = 0; page < end; number++) {
        size_t n_bytes = 0, header_bytes = 27 + (size_t)page[26];
        for (size_t i = 27; i < header_bytes; i++) n_bytes += page[i];
        if (number < 2) tp_buf_append(file, page, header_bytes + n_bytes);
        if (number >= 2) tp_buf_append(&all.sizes, page + 27, page[26]);
        if (number >= 2) tp_buf_append(&all.bytes, page + header_bytes, n_bytes);
        all.last_granule = tp_load_le(page + 6, 8);
        page += header_bytes + n_bytes;
    }
    return all;
}

/* An Opus file of 20 ms packets with every page filled, as ffmpeg writes at high bit rates, and its clock moved. */
static const char *with_full_pages(const char *path, uint64_t first_granule) {
    tp_buf file = {0};
    segments all = take_segments(path, &file);
    const uint8_t *sizes = (const uint8_t *)all.sizes.data;
    uint64_t granule = first_granule;
    for (size_t first = 0, taken_bytes = 0; first < all.sizes.size; first += 255) {
        bool is_last = first + 255 >= all.sizes.size;
        size_t count = is_last ? all.sizes.size - first : 255, n_bytes = 0, start = file.size;
        for (size_t i = first; i < first + count; i++) {
            n_bytes += sizes[i];
            granule += sizes[i] < 255 ? 960 : 0;
        }
        uint8_t header[27];
        memcpy(header, file.data, sizeof header);
        header[5] = (uint8_t)((first > 0 && sizes[first - 1] == 255) + 4 * is_last);
        store_le(header + 6, is_last ? first_granule + all.last_granule : granule, 8);
        store_le(header + 18, 2 + first / 255, 4);
        header[26] = (uint8_t)count;
        tp_buf_append(&file, header, sizeof header);
        tp_buf_append(&file, sizes + first, count);
        tp_buf_append(&file, all.bytes.data + taken_bytes, n_bytes);
        set_checksum((uint8_t *)file.data + start, file.size - start);
        taken_bytes += n_bytes;
    }
    path = test_write_bytes(folder, "full.opus", file.data, file.size);
    tp_buf_free(&file);
    tp_buf_free(&all.sizes);
    tp_buf_free(&all.bytes);
    return path;
}

static void opus_packets_may_span_pages(void **state) {
    (void)state;
    const char *path = write_noise(OPUS, 48000, 6, 0);
    expect_parts(path, 1e-5);
    expect_parts(with_full_pages(path, 0), 1e-5);
}

static void an_opus_clock_need_not_start_at_zero(void **state) {
    (void)state;
    const char *path = write_noise(OPUS, 48000, 4, 0);
    expect_parts(with_full_pages(path, 960000), 1e-5);
    assert_ok(read_all(path));
    assert_int_equal(mono.count, whole.count);
    assert_memory_equal(mono.data, whole.data, mono.count * sizeof *mono.data);
}

static void mp3_at_the_lowest_bit_rate_refills_its_reservoir(void **state) {
    (void)state;
    expect_parts(write_noise(MP3, 24000, 8, 0.999), 1e-6);
}

static void flac_is_exact(void **state) {
    (void)state;
    expect_parts(write_noise(FLAC16, 22050, 3.3, 0.5), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(vorbis_is_exact_to_its_last_page),
        cmocka_unit_test(opus_packets_may_span_pages),
        cmocka_unit_test(an_opus_clock_need_not_start_at_zero),
        cmocka_unit_test(mp3_at_the_lowest_bit_rate_refills_its_reservoir),
        cmocka_unit_test(flac_is_exact),
    };
    folder = test_folder();
    int n_failed = cmocka_run_group_tests(tests, NULL, NULL);
    tp_floats_free(&mono);
    tp_floats_free(&whole);
    return n_failed;
}
