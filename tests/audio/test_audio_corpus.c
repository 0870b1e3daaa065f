/* Files that other programs wrote. Lengths and sums of magnitudes are those of Python's soundfile and NumPy's mean. */
#include "audio/audio.h"
#include "support/support.h"

#include <math.h>

typedef struct {
    const char *name;
    int rate_hz, n_channels, n_samples;
    bool is_plain;
    double magnitude_sum;
} known_file;

static void check_files(const char *folder, const known_file *files, size_t n_files, double tolerance) {
    tp_floats mono = {0};
    for (const known_file *file = files; file < files + n_files; file++) {
        const char *path = test_format("%s/%s", folder, file->name);
        tp_error err;
        tp_audio_info info[2];
        assert_ok(tp_audio_probe(path, &info[0], &err));
        assert_ok(tp_audio_read(path, NULL, &mono, &info[1], &err));
        for (int i = 0; i < 2; i++)
            check(info[i].rate_hz == file->rate_hz && info[i].n_channels == file->n_channels &&
                      info[i].n_samples == file->n_samples && info[i].is_plain_pcm == file->is_plain,
                  "%s is described wrongly", path);
        assert_int_equal(mono.count, file->n_samples);
        double sum = 0;
        for (size_t i = 0; i < mono.count; i++) sum += fabsf(mono.data[i]);
        check(fabs(sum / file->magnitude_sum - 1) <= tolerance, "%s: sum %.9g", path, sum);
    }
    tp_floats_free(&mono);
}

static void reads_scipys_sound_wav_files(void **state) {
    (void)state;
    static const known_file files[] = {
        {"test-1234Hz-le-1ch-10S-20bit-extra.wav", 1234, 1, 10, true, 3.87499261},
        {"test-44100Hz-2ch-32bit-float-be.wav", 44100, 2, 441, false, 227.030303},
        {"test-44100Hz-2ch-32bit-float-le.wav", 44100, 2, 441, false, 227.030303},
        {"test-44100Hz-le-1ch-4bytes-rf64.wav", 44100, 1, 4410, true, 1979.27735},
        {"test-44100Hz-le-1ch-4bytes.wav", 44100, 1, 4410, true, 1979.27735},
        {"test-48000Hz-2ch-64bit-float-le-wavex.wav", 48000, 2, 480, false, 247.130266},
        {"test-8000Hz-be-3ch-5S-24bit.wav", 8000, 3, 5, true, 2.00000006},
        {"test-8000Hz-le-1ch-1byte-ulaw.wav", 8000, 1, 9, false, 4.31958008},
        {"test-8000Hz-le-2ch-1byteu.wav", 8000, 2, 800, true, 336.753906},
        {"test-8000Hz-le-3ch-5S-24bit-inconsistent.wav", 8000, 3, 5, false, 2.00000006},
        {"test-8000Hz-le-3ch-5S-24bit.wav", 8000, 3, 5, true, 2.00000006},
        {"test-8000Hz-le-4ch-9S-12bit.wav", 8000, 4, 9, true, 1.41479492},
    };
    check_files(test_data_path("formats/wav_scipy"), files, TP_COUNT(files), 1e-8);
}

static void refuses_scipys_other_wav_files(void **state) {
    (void)state;
    static const char *const files[][3] = {
        {"test-44100Hz-le-1ch-4bytes-early-eof.wav", "audio_truncated", "promises 17640 bytes"},
        {"test-44100Hz-le-1ch-4bytes-early-eof-no-data.wav", "audio_truncated", "before its first sample"},
        {"test-44100Hz-le-1ch-4bytes-incomplete-chunk.wav", "audio_truncated", "before its first sample"},
        {"test-8000Hz-le-3ch-5S-36bit.wav", "audio_undecodable", "unimplemented format"},
        {"test-8000Hz-le-3ch-5S-64bit.wav", "audio_undecodable", "unimplemented format"},
    };
    const char *folder = test_data_path("formats/wav_scipy");
    for (size_t i = 0; i < TP_COUNT(files); i++) {
        const char *path = test_format("%s/%s", folder, files[i][0]);
        tp_error err;
        tp_audio_info info;
        tp_floats mono = {0};
        assert_fails(tp_audio_probe(path, &info, &err), TP_ERR_DATA, files[i][1], files[i][2]);
        assert_fails(tp_audio_read(path, NULL, &mono, &info, &err), TP_ERR_DATA, files[i][1], files[i][2]);
        tp_floats_free(&mono);
    }
}

static void reads_speech_from_public_corpora(void **state) {
    (void)state;
    static const known_file lossless[] = {
        {"61-70968-0000.flac", 16000, 1, 78480, true, 1700.55249},
        {"8455_210777_000067_000000.flac", 24000, 1, 73201, true, 4255.68829},
        {"8463_294825_000043_000000.flac", 24000, 1, 77520, true, 2257.03711},
        {"BAC009S0724W0121.flac", 16000, 1, 68496, true, 1042.84879},
        {"p225_001.flac", 48000, 1, 98473, true, 5645.66068},
        {"p226_002.flac", 48000, 1, 227408, true, 9133.42343},
        {"se10x016-08071999-1334_u0016003.flac", 16000, 1, 100000, true, 4430.47775},
    };
    static const known_file lossy[] = {
        {"13697_11991_000000.opus", 16000, 1, 237600, false, 5030.80836},
        {"common_voice_en_22058266.mp3", 48000, 1, 112896, false, 2187.53232},
        {"common_voice_ja_24511055.mp3", 32000, 1, 208512, false, 9873.08675},
    };
    check_files(test_data_path("mixed/audio"), lossless, TP_COUNT(lossless), 1e-8);
    check_files(test_data_path("mixed/audio"), lossy, TP_COUNT(lossy), 1e-5); /* decoder versions round differently */
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_scipys_sound_wav_files),
        cmocka_unit_test(refuses_scipys_other_wav_files),
        cmocka_unit_test(reads_speech_from_public_corpora),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
