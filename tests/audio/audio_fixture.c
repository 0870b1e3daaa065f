#include "audio_fixture.h"

#include <math.h>
#include <sys/stat.h>

const char *folder;
tp_floats mono;
tp_audio_info info;
tp_error err;

/* A chirp. Channel c holds it times (c + 1) / n_channels. */
static float signal_at(int64_t i) {
    return (float)(0.5 * sin(0.05 * (double)i + 2e-6 * (double)i * (double)i));
}

const char *write_audio(int format, int n_channels) {
    static int serial;
    const char *path = test_format("%s/%d.audio", folder, serial++);
    SF_INFO wanted = {.samplerate = RATE_HZ, .channels = n_channels, .format = format};
    if (!sf_format_check(&wanted)) {
        print_message("skipped: this libsndfile cannot write format 0x%X\n", format);
        skip();
    }
    SNDFILE *file = sf_open(path, SFM_WRITE, &wanted);
    check(file, "%s", sf_strerror(NULL));
    static float values[3 * N];
    for (int i = 0; i < N * n_channels; i++)
        values[i] = signal_at(i / n_channels) * (float)(i % n_channels + 1) / (float)n_channels;
    assert_int_equal(sf_writef_float(file, values, N), N);
    sf_close(file);
    return path;
}

size_t size_of(const char *path) {
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    return (size_t)status.st_size;
}

const char *edited(const char *path, size_t offset, size_t removed, const void *added, size_t added_size) {
    static int serial;
    size_t size;
    const char *bytes = test_read(path, &size);
    tp_buf copy = {0};
    tp_buf_append(&copy, bytes, offset);
    tp_buf_append(&copy, added, added_size);
    if (removed < size - offset) tp_buf_append(&copy, bytes + offset + removed, size - offset - removed);
    path = test_write_bytes(folder, test_format("edited%d", serial++), copy.data, copy.size);
    tp_buf_free(&copy);
    return path;
}

const char *followed_by(const char *path, const void *bytes, size_t size) {
    return edited(path, size_of(path), 0, bytes, size);
}

tp_status read_all(const char *path) {
    return tp_audio_read(path, NULL, &mono, &info, &err);
}

tp_status read_span(const char *path, double offset_s, double duration_s) {
    return tp_audio_read(path, &(tp_audio_span){offset_s, duration_s}, &mono, &info, &err);
}

void expect_signal(const char *path, int n_channels, double max_rms_error) {
    tp_audio_info probed;
    assert_ok(tp_audio_probe(path, &probed, &err));
    assert_ok(read_all(path));
    assert_int_equal(mono.count, N);
    assert_true(info.rate_hz == RATE_HZ && info.n_channels == n_channels && info.n_samples == N);
    assert_true(probed.rate_hz == RATE_HZ && probed.n_samples == N && probed.is_plain_pcm == info.is_plain_pcm);
    double sum = 0, gain = (n_channels + 1.0) / (2 * n_channels);
    for (int i = 0; i < N; i++) sum += pow(mono.data[i] - gain * signal_at(i), 2);
    check(sqrt(sum / N) <= max_rms_error, "%s: RMS error %g", path, sqrt(sum / N));
}
