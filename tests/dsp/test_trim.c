#include "audio/audio.h"
#include "dsp/npy_vector.h"
#include "dsp/trim.h"

static void expect_trim(tp_trim_spec spec, const float *samples, size_t n, int64_t start, int64_t end) {
    tp_error err;
    tp_floats scratch = {0};
    int64_t found_start, found_end;
    assert_ok(tp_trim(&spec, samples, (int64_t)n, &scratch, &found_start, &found_end, &err));
    check(found_start == start && found_end == end, "%g dB, frame %d, hop %d: kept %ld to %ld, not %ld to %ld",
          spec.top_db, spec.frame_samples, spec.hop_samples, (long)found_start, (long)found_end, (long)start,
          (long)end);
    tp_floats_free(&scratch);
}

static void matches_librosa_for_any_framing(void **state) {
    (void)state;
    tp_floats swell = load_npy_vector("conditioning/swell"), table = load_npy_vector("conditioning/swell_trims");
    assert_int_equal(table.count, 35 * 5);
    for (const float *row = table.data; row < table.data + table.count; row += 5)
        expect_trim((tp_trim_spec){row[0], (int)row[1], (int)row[2]}, swell.data, swell.count, (int64_t)row[3],
                    (int64_t)row[4]);
    tp_floats_free(&swell);
    tp_floats_free(&table);
}

static void silence_and_tiny_clips_are_kept_whole(void **state) {
    (void)state;
    static const float silence[5000], click[] = {0.5f};
    tp_trim_spec spec = {60, 2048, 512};
    expect_trim(spec, silence, TP_COUNT(silence), 0, TP_COUNT(silence));
    expect_trim(spec, click, 1, 0, 1);
    expect_trim(spec, click, 0, 0, 0);
}

/* The bounds are those of librosa 0.11's effects.trim at 60 and 30 dB. */
static void matches_librosa_on_real_speech(void **state) {
    (void)state;
    static const struct {
        const char *name;
        int64_t bounds[4];
    } clips[] = {
        {"13697_11991_000000.opus", {0, 237600, 5632, 235008}},
        {"8463_294825_000043_000000.flac", {0, 77520, 1024, 74240}},
        {"common_voice_en_22058266.mp3", {1536, 111616, 31232, 68096}},
        {"common_voice_ja_24511055.mp3", {2048, 208384, 31232, 178688}},
        {"p225_001.flac", {0, 98473, 13312, 77312}},
        {"p226_002.flac", {0, 227408, 66048, 196608}},
    };
    const char *folder = test_data_path("mixed/audio");
    tp_floats mono = {0};
    for (size_t i = 0; i < TP_COUNT(clips); i++) {
        tp_error err;
        tp_audio_info info;
        assert_ok(tp_audio_read(test_format("%s/%s", folder, clips[i].name), NULL, &mono, &info, &err));
        expect_trim((tp_trim_spec){60, 2048, 512}, mono.data, mono.count, clips[i].bounds[0], clips[i].bounds[1]);
        expect_trim((tp_trim_spec){30, 2048, 512}, mono.data, mono.count, clips[i].bounds[2], clips[i].bounds[3]);
    }
    tp_floats_free(&mono);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(matches_librosa_for_any_framing),
        cmocka_unit_test(silence_and_tiny_clips_are_kept_whole),
        cmocka_unit_test(matches_librosa_on_real_speech),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
