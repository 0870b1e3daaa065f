#include "audio_fixture.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <pthread.h>
#include <sndfile.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MP3_ROUNDING 1e-6 /* libmpg123's order of summation depends on where it last sought */

static tp_floats whole;

/* The build wraps pread, so that reads can be counted and made to fail. */
static _Thread_local int64_t reads_until_failure = -1, bytes_read;
/* NOLINTBEGIN(bugprone-reserved-identifier): the tools choose these names */
ssize_t __real_pread64(int fd, void *into, size_t size, off_t offset);
ssize_t __wrap_pread64(int fd, void *into, size_t size, off_t offset);
ssize_t __wrap_pread64(int fd, void *into, size_t size, off_t offset) {
    if (reads_until_failure >= 0 && reads_until_failure-- == 0) {
        errno = EIO;
        return -1;
    }
    bytes_read += (int64_t)size;
    return __real_pread64(fd, into, size, offset);
}

/* libsndfile leaks libvorbis's tables when it refuses a Vorbis header. */
__attribute__((visibility("default"))) const char *__lsan_default_suppressions(void);
const char *__lsan_default_suppressions(void) {
    return "leak:libvorbis";
}

/* Opens that fail at the same time both write libsndfile's global log, which we never read. */
__attribute__((visibility("default"))) const char *__tsan_default_suppressions(void);
const char *__tsan_default_suppressions(void) {
    return "called_from_lib:libsndfile.so";
}
/* NOLINTEND(bugprone-reserved-identifier) */

static const char *cut(const char *path, size_t size) {
    return edited(path, size, SIZE_MAX, "", 0);
}

static const struct {
    int format;
    bool is_plain;
    const char *extension;
    double max_rms_error;
} formats[] = {
    {WAV16, true, ".wav", 0x1p-15},
    {SF_FORMAT_WAV | SF_FORMAT_PCM_U8, true, ".wav", 0x1p-7},
    {SF_FORMAT_WAVEX | SF_FORMAT_PCM_24, true, ".wav", 0x1p-23},
    {SF_FORMAT_WAV | SF_FORMAT_PCM_32 | SF_ENDIAN_BIG, true, ".wav", 0x1p-23},
    {SF_FORMAT_RF64 | SF_FORMAT_PCM_16, true, ".wav", 0x1p-15},
    {SF_FORMAT_WAV | SF_FORMAT_FLOAT, false, ".wav", 0x1p-23},
    {SF_FORMAT_WAV | SF_FORMAT_DOUBLE, false, ".wav", 0x1p-23},
    {SF_FORMAT_AIFF | SF_FORMAT_PCM_16, false, NULL, 0x1p-15},
    {SF_FORMAT_AU | SF_FORMAT_PCM_16, false, NULL, 0x1p-15},
    {SF_FORMAT_AU | SF_FORMAT_FLOAT | SF_ENDIAN_LITTLE, false, NULL, 0x1p-23},
    {SF_FORMAT_CAF | SF_FORMAT_PCM_16, false, NULL, 0x1p-15},
    {SF_FORMAT_W64 | SF_FORMAT_PCM_24, false, NULL, 0x1p-23},
    {SF_FORMAT_NIST | SF_FORMAT_PCM_16, false, NULL, 0x1p-15},
    {FLAC16, true, ".flac", 0x1p-15},
    {SF_FORMAT_FLAC | SF_FORMAT_PCM_24, true, ".flac", 0x1p-23},
    {SF_FORMAT_OGG | SF_FORMAT_VORBIS, false, NULL, 0.03},
    {OPUS, false, NULL, 0.03},
    {MP3, false, NULL, 0.03},
};

static void every_format_gives_the_mean_of_its_channels(void **state) {
    (void)state;
    expect_signal(write_audio(WAV16, 3), 3, 0x1p-15);
    for (size_t f = 0; f < TP_COUNT(formats); f++) {
        for (int n_channels = 1; n_channels <= 2; n_channels++) {
            expect_signal(write_audio(formats[f].format, n_channels), n_channels, formats[f].max_rms_error);
            assert_int_equal(info.is_plain_pcm, formats[f].is_plain);
            assert_string_equal(info.extension ? info.extension : "", formats[f].extension ? formats[f].extension : "");
        }
    }
}

/* Opus restarts from a seek with a decoder that has only nearly converged. */
static void a_span_equals_that_part_of_the_whole(void **state) {
    (void)state;
    for (size_t f = 0; f < TP_COUNT(formats); f++) {
        const char *path = write_audio(formats[f].format, 2);
        double bound = formats[f].format == OPUS ? 0.01 : formats[f].format == MP3 ? MP3_ROUNDING : 0;
        assert_ok(tp_audio_read(path, NULL, &whole, &info, &err));
        assert_ok(read_span(path, 2.00005, 0.50006));
        assert_true(mono.count == 8000 && info.n_samples == N);
        for (size_t i = 0; i < mono.count; i++)
            check(fabsf(mono.data[i] - whole.data[32000 + i]) <= bound, "format 0x%X, sample %zu", formats[f].format,
                  i);
    }
}

static void spans_must_lie_in_the_file(void **state) {
    (void)state;
    const char *path = write_audio(WAV16, 1);
    assert_ok(read_span(path, 1, -1));
    assert_int_equal(mono.count, 2 * RATE_HZ);
    bytes_read = 0;
    assert_ok(read_span(path, 2.75, 0.3));
    assert_int_equal(mono.count, RATE_HZ / 4);
    assert_in_range(bytes_read, mono.count, size_of(path) / 2);
    static const double outside[][2] = {{2.75, 0.301}, {3, 0.01}, {3, -1},    {-1, 1},
                                        {NAN, 1},      {0, NAN},  {1e300, 1}, {0, INFINITY}};
    for (size_t i = 0; i < TP_COUNT(outside); i++)
        assert_fails(read_span(path, outside[i][0], outside[i][1]), TP_ERR_DATA, "offset_out_of_range", "3.000 s");
}

static void a_file_that_was_cut_off_is_named_as_such(void **state) {
    (void)state;
    for (size_t f = 0; f < TP_COUNT(formats); f++) {
        const char *path = write_audio(formats[f].format, 1);
        size_t size = size_of(path), sizes[] = {size - size / 10, size / 2, formats[f].format == MP3 ? size / 8 : 30};
        for (size_t i = 0; i < TP_COUNT(sizes); i++)
            assert_fails(read_all(cut(path, sizes[i])), TP_ERR_DATA, "audio_truncated", "cut off");
    }
    const char *flac = write_audio(FLAC16, 1), *wav = write_audio(WAV16, 1);
    assert_fails(read_all(cut(wav, size_of(wav) - 1)), TP_ERR_DATA, "audio_truncated", "96000 bytes");
    assert_fails(read_all(cut(flac, size_of(flac) - 1)), TP_ERR_DATA, "audio_truncated", "3.000 s");
    assert_fails(read_span(cut(flac, size_of(flac) / 2), 2.5, 0.1), TP_ERR_DATA, "audio_truncated", "3.000 s");
}

static void damage_inside_a_flac_file_is_not_a_cut(void **state) {
    (void)state;
    const char *path = write_audio(SF_FORMAT_FLAC | SF_FORMAT_PCM_24, 2);
    for (size_t tenths = 1; tenths < 10; tenths++)
        assert_fails(read_all(edited(path, size_of(path) * tenths / 10, 6, "damage", 6)), TP_ERR_DATA,
                     "audio_undecodable", "");
}

/* An unmended read goes through libsndfile. Three channels make blocks that end within a frame. */
static void flac_gives_the_samples_of_libsndfile(void **state) {
    (void)state;
    static const tp_audio_span spans[] = {{0, -1}, {0, 0.1}, {0.77, 1.5}, {2.99, -1}};
    tp_floats expected = {0};
    for (int i = 0; i < 6; i++) {
        const char *path = write_audio(i % 2 ? FLAC16 : SF_FORMAT_FLAC | SF_FORMAT_PCM_24, 1 + i / 2);
        for (const tp_audio_span *span = spans; span < spans + TP_COUNT(spans); span++) {
            assert_ok(tp_audio_read_unmended(path, span, &expected, &info, &err));
            assert_ok(read_span(path, span->offset_s, span->duration_s));
            assert_int_equal(mono.count, expected.count);
            assert_memory_equal(mono.data, expected.data, mono.count * sizeof *mono.data);
        }
    }
    tp_floats_free(&expected);
}

static void placeholder_sizes_are_read_in_full(void **state) {
    (void)state;
    static const uint64_t placeholders[] = {0, UINT64_MAX, 0x7FFFFFFF, 0x7FFFF000, 0x80000000};
    const char *wav = write_audio(WAV16, 1), *rf64 = write_audio(SF_FORMAT_RF64 | SF_FORMAT_PCM_16, 1);
    for (size_t i = 0; i < TP_COUNT(placeholders); i++) {
        const char *path = edited(wav, 40, 4, &placeholders[i], 4);
        const char *paths[] = {path, edited(path, 4, 4, &placeholders[i], 4), edited(rf64, 28, 8, &placeholders[i], 8)};
        for (size_t p = 0; p < TP_COUNT(paths); p++) {
            expect_signal(paths[p], 1, 0x1p-15);
            assert_false(info.is_plain_pcm);
        }
    }
    expect_signal(edited(write_audio(FLAC16, 1), 22, 4, "\0\0\0", 4), 1, 0x1p-15); /* total samples: unknown */
    assert_false(info.is_plain_pcm);
    assert_ok(read_all(edited(wav, 40, SIZE_MAX, "\0\0\0\0LIST\4\0\0\0INFO", 16))); /* really empty, then tags */
    assert_int_equal(mono.count, 0);
}

static void tags_after_a_placeholder_size_are_not_samples(void **state) {
    (void)state;
    static const uint32_t placeholders[] = {0, UINT32_MAX};
    static const char tags[] = "LIST\4\0\0\0INFOid3 \3\0\0\0ID3"; /* its NUL is the pad byte */
    const char *tagged = edited(write_audio(WAV16, 1), 44 + 2 * N, SIZE_MAX, tags, sizeof tags);
    for (size_t i = 0; i < TP_COUNT(placeholders); i++)
        expect_signal(edited(tagged, 40, 4, &placeholders[i], 4), 1, 0x1p-15);
}

static void sound_past_the_stated_size_is_refused(void **state) {
    (void)state;
    const char *wav = write_audio(WAV16, 1);
    assert_fails(read_all(edited(wav, 40, 4, &(uint32_t){N / 4 * 2}, 4)), TP_ERR_DATA, "audio_undecodable", "recorder");
    static const char harmless[][8 + 0x4000] = {"", "ID3\3", "bext\0\x40\0\0words"};
    for (size_t i = 0; i < TP_COUNT(harmless); i++)
        expect_signal(followed_by(wav, harmless[i], sizeof harmless[i]), 1, 0x1p-15);
}

static void placeholder_sizes_of_other_containers(void **state) {
    (void)state;
    const char *au = write_audio(SF_FORMAT_AU | SF_FORMAT_PCM_16, 1),
               *caf = write_audio(SF_FORMAT_CAF | SF_FORMAT_PCM_16, 1),
               *w64 = write_audio(SF_FORMAT_W64 | SF_FORMAT_PCM_16, 1);
    static const uint64_t placeholders[] = {0, UINT64_MAX};
    for (const uint64_t *size = placeholders; size < placeholders + TP_COUNT(placeholders); size++) {
        expect_signal(edited(au, 8, 4, size, 4), 1, 0x1p-15);
        expect_signal(edited(caf, size_of(caf) - sizeof(short) * N - 12, 8, size, 8), 1, 0x1p-15);
        expect_signal(edited(edited(w64, 16, 8, size, 8), size_of(w64) - sizeof(short) * N - 8, 8, size, 8), 1,
                      0x1p-15);
    }
}

enum { LONG_RATE_HZ = 8000, LONG_SECONDS = 63 };

static const char *write_long_audio(const char *name, int format, int seconds) {
    const char *path = test_format("%s/%s", folder, name);
    SNDFILE *file = sf_open(path, SFM_WRITE, &(SF_INFO){.samplerate = LONG_RATE_HZ, .channels = 1, .format = format});
    check(file, "%s", sf_strerror(NULL));
    uint64_t seed = 5;
    for (int second = 0; second < seconds; second++) {
        float values[LONG_RATE_HZ];
        for (int i = 0; i < LONG_RATE_HZ; i++) values[i] = (float)test_uniform(&seed, -0.25, 0.25);
        assert_int_equal(sf_writef_float(file, values, LONG_RATE_HZ), LONG_RATE_HZ);
    }
    sf_close(file);
    return path;
}

/* Neither file can be cut without reading through it first. */
static void a_long_recording_is_read_through_once(void **state) {
    (void)state;
    const char *paths[] = {write_long_audio("long.mp3", MP3, 3 * LONG_SECONDS),
                           edited(write_long_audio("long.flac", FLAC16, LONG_SECONDS), 22, 4, "\0\0\0", 4)};
    for (size_t i = 0; i < TP_COUNT(paths); i++) {
        bytes_read = 0;
        assert_ok(tp_audio_read(paths[i], &(tp_audio_span){55.5, 1}, &whole, &info, &err));
        int64_t first_bytes = bytes_read, n_samples = info.n_samples;
        bytes_read = 0;
        assert_ok(read_span(paths[i], 55.5, 1));
        assert_in_range(bytes_read, 1, first_bytes - (int64_t)size_of(paths[i]));
        assert_true(info.n_samples == n_samples && mono.count == LONG_RATE_HZ);
        assert_memory_equal(mono.data, whole.data, sizeof(float) * LONG_RATE_HZ);
        assert_ok(read_all(paths[i]));
        for (int t = 0; t < LONG_RATE_HZ; t++)
            check(fabsf(mono.data[111 * LONG_RATE_HZ / 2 + t] - whole.data[t]) <= MP3_ROUNDING, "sample %d", t);
    }
    assert_ok(read_span(write_long_audio("long.mp3", MP3, 1), 0, -1)); /* what was learned goes with the old file */
    assert_int_equal(info.n_samples, LONG_RATE_HZ);
}

static void tags_around_the_audio_are_ignored(void **state) {
    (void)state;
    static const char id3v2[210] = "ID3\3\0\0\0\0\1\110", id3v1[128] = "TAG";
    static const int tagged[] = {WAV16, FLAC16, OPUS, MP3};
    for (size_t i = 0; i < TP_COUNT(tagged); i++) {
        const char *path = write_audio(tagged[i], 1);
        expect_signal(edited(path, 0, 0, id3v2, sizeof id3v2), 1, 0.03);
        expect_signal(followed_by(path, id3v1, sizeof id3v1), 1, 0.03);
    }
}

static void an_mp3_with_no_length_tag_is_read_to_its_end(void **state) {
    (void)state;
    const char *path = write_audio(MP3, 1), *bytes = test_read(path, NULL), *tag = memmem(bytes, 64, "Xing", 4);
    check(tag, "the encoder wrote no tag");
    path = edited(path, (size_t)(tag - bytes), 4, "\0\0\0", 4);
    tp_audio_info probed;
    assert_ok(tp_audio_probe(path, &probed, &err));
    assert_ok(read_all(path));
    assert_int_equal(mono.count, probed.n_samples);
    assert_in_range(mono.count, N, N + 4 * 576);       /* the encoder's delay and padding now count */
    assert_ok(read_all(cut(path, size_of(path) / 2))); /* it promises nothing */
    assert_int_equal(mono.count, info.n_samples);
}

static void an_mp3_tag_that_counts_its_own_frame_shifts_nothing(void **state) {
    (void)state;
    const char *path = write_audio(MP3, 1), *bytes = test_read(path, NULL), *tag = memmem(bytes, 64, "Xing", 4);
    check(tag, "the encoder wrote no tag");
    assert_ok(tp_audio_read(path, NULL, &whole, &info, &err));
    uint8_t one_more = (uint8_t)(tag[11] + 1); /* the low byte of the frame count */
    assert_ok(read_all(edited(path, (size_t)(tag + 11 - bytes), 1, &one_more, 1)));
    assert_in_range(mono.count, N, N + 576);
    assert_int_equal(mono.count, info.n_samples);
    for (int i = 0; i < N; i++) check(fabsf(mono.data[i] - whole.data[i]) <= MP3_ROUNDING, "sample %d", i);
}

static void other_faults_name_their_cause(void **state) {
    (void)state;
    const char *pipe_path = test_format("%s/pipe", folder), *floats = write_audio(SF_FORMAT_WAV | SF_FORMAT_FLOAT, 1);
    assert_int_equal(mkfifo(pipe_path, 0600), 0);
    assert_fails(read_all(test_format("%s/absent.wav", folder)), TP_ERR_DATA, "audio_missing", "absent.wav");
    assert_fails(read_all(folder), TP_ERR_DATA, "audio_undecodable", "a folder");
    assert_fails(read_all(pipe_path), TP_ERR_DATA, "audio_undecodable", "pipe or device");
    assert_fails(read_all(test_write(folder, "a.wav", "")), TP_ERR_DATA, "audio_undecodable", "empty");
    assert_fails(read_all(test_write(folder, "b.wav", "<html>Not found</html>")), TP_ERR_DATA, "audio_undecodable",
                 "b.wav");
    size_t at = size_of(floats) - sizeof(float) * RATE_HZ;
    assert_fails(read_all(edited(floats, at, 4, &(float){NAN}, 4)), TP_ERR_DATA, "audio_not_finite", "2.000 s is NaN");
    assert_fails(read_all(edited(floats, at, 4, &(float){-INFINITY}, 4)), TP_ERR_DATA, "audio_not_finite", "infinite");
    const char *wav = write_audio(WAV16, 1), *endless = edited(wav, 40, 4, "\0\0\0", 4);
    assert_fails(read_all(edited(wav, 24, 4, &(uint32_t){999}, 4)), TP_ERR_DATA, "audio_undecodable", "999 Hz");
    assert_int_equal(truncate(endless, (off_t)sizeof(short) * RATE_HZ * 6 * 3600), 0); /* a hole of six hours */
    assert_fails(read_all(endless), TP_ERR_DATA, "audio_too_long", "4 hours");
    assert_ok(read_span(endless, 20000, 10));
}

static void a_header_does_not_size_an_allocation(void **state) {
    (void)state;
    tp_floats_free(&mono);
    assert_fails(read_all(edited(write_audio(FLAC16, 1), 22, 1, "\x0A", 1)), TP_ERR_DATA, "audio_truncated", "3.000 s");
    assert_in_range(mono.capacity, N, 3 * N);
}

static void a_failing_disk_is_a_system_error(void **state) {
    (void)state;
    static const int tried[] = {WAV16, FLAC16, OPUS, MP3};
    for (size_t i = 0; i < TP_COUNT(tried); i++) {
        const char *path = write_audio(tried[i], 1);
        for (int64_t n = 0;; n++) {
            reads_until_failure = n;
            tp_status status = read_all(path);
            bool has_failed = reads_until_failure < 0;
            reads_until_failure = -1;
            if (has_failed) {
                assert_fails(status, TP_ERR_SYSTEM, "io_error", strerror(EIO));
                continue;
            }
            assert_true(status == TP_OK && n > 0);
            break;
        }
    }
}

static void damaged_files_are_read_or_refused_in_silence(void **state) {
    (void)state;
    uint64_t seed = 3;
    const char *log_path = test_write(folder, "log", "");
    for (size_t f = 0; f < TP_COUNT(formats); f++) {
        const char *path = write_audio(formats[f].format, 1);
        size_t size = size_of(path);
        for (int round = 0; round < 40; round++) {
            uint64_t noise = test_random(&seed);
            const char *damaged =
                edited(path, test_random(&seed) % (round % 2 ? size : 100), 1, &noise, 1 + round % 3 / 2);
            int log_fd = open(log_path, O_WRONLY | O_APPEND), saved_fd = dup(STDERR_FILENO);
            dup2(log_fd, STDERR_FILENO);
            tp_status status = read_all(damaged);
            dup2(saved_fd, STDERR_FILENO);
            close(log_fd);
            close(saved_fd);
            check(status == TP_OK ? (int64_t)mono.count == info.n_samples : status == TP_ERR_DATA, "%s", err.message);
            remove(damaged);
        }
    }
    assert_string_equal(test_read(log_path, NULL), "");
}

typedef struct {
    const char *path;
    tp_status status;
    tp_error alone;
    int n_wrong;
} prober;

static void *probe_often(void *argument) {
    prober *p = argument;
    for (int i = 0; i < 3000; i++) {
        tp_error own_err = {0};
        tp_audio_info own_info;
        p->n_wrong +=
            tp_audio_probe(p->path, &own_info, &own_err) != p->status || strcmp(own_err.message, p->alone.message) != 0;
    }
    return NULL;
}

static void messages_are_right_under_threads(void **state) {
    (void)state;
    const char *wav = write_audio(WAV16, 1);
    prober probers[] = {{.path = wav}, {.path = edited(wav, 0, 4, "junk", 4)}, {.path = edited(wav, 22, 2, "\0", 2)}};
    pthread_t threads[TP_COUNT(probers)];
    for (size_t i = 0; i < TP_COUNT(probers); i++)
        probers[i].status = tp_audio_probe(probers[i].path, &info, &probers[i].alone);
    assert_contains(probers[1].alone.message, "not recognised");
    assert_contains(probers[2].alone.message, "Channel count is zero");
    for (size_t i = 0; i < TP_COUNT(probers); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, probe_often, &probers[i]), 0);
    for (size_t i = 0; i < TP_COUNT(probers); i++) pthread_join(threads[i], NULL);
    for (size_t i = 0; i < TP_COUNT(probers); i++) assert_int_equal(probers[i].n_wrong, 0);
}

static void encoded_wav_equals_libsndfiles(void **state) {
    (void)state;
    static const int16_t pcm[] = {0, 1, -1, INT16_MAX, INT16_MIN};
    const char *path = test_format("%s/reference.wav", folder);
    SNDFILE *reference = sf_open(path, SFM_WRITE, &(SF_INFO){.samplerate = 22050, .channels = 1, .format = WAV16});
    assert_int_equal(sf_writef_short(reference, pcm, 5), 5);
    sf_close(reference);
    tp_buf file = {0};
    tp_buf_puts(&file, "left over");
    assert_ok(tp_wav_encode(pcm, 5, 22050, &file, &err));
    assert_int_equal(file.size, size_of(path));
    assert_memory_equal(file.data, test_read(path, NULL), file.size);
    assert_fails(tp_wav_encode(pcm, INT32_MAX, 22050, &file, &err), TP_ERR_DATA, "audio_too_long", "4 GiB");
    tp_buf_free(&file);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_format_gives_the_mean_of_its_channels),
        cmocka_unit_test(a_span_equals_that_part_of_the_whole),
        cmocka_unit_test(spans_must_lie_in_the_file),
        cmocka_unit_test(a_file_that_was_cut_off_is_named_as_such),
        cmocka_unit_test(damage_inside_a_flac_file_is_not_a_cut),
        cmocka_unit_test(flac_gives_the_samples_of_libsndfile),
        cmocka_unit_test(placeholder_sizes_are_read_in_full),
        cmocka_unit_test(tags_after_a_placeholder_size_are_not_samples),
        cmocka_unit_test(sound_past_the_stated_size_is_refused),
        cmocka_unit_test(placeholder_sizes_of_other_containers),
        cmocka_unit_test(a_long_recording_is_read_through_once),
        cmocka_unit_test(tags_around_the_audio_are_ignored),
        cmocka_unit_test(an_mp3_with_no_length_tag_is_read_to_its_end),
        cmocka_unit_test(an_mp3_tag_that_counts_its_own_frame_shifts_nothing),
        cmocka_unit_test(other_faults_name_their_cause),
        cmocka_unit_test(a_header_does_not_size_an_allocation),
        cmocka_unit_test(a_failing_disk_is_a_system_error),
        cmocka_unit_test(damaged_files_are_read_or_refused_in_silence),
        cmocka_unit_test(messages_are_right_under_threads),
        cmocka_unit_test(encoded_wav_equals_libsndfiles),
    };
    folder = test_folder();
    int n_failed = cmocka_run_group_tests(tests, NULL, NULL);
    tp_floats_free(&mono);
    tp_floats_free(&whole);
    return n_failed;
}
