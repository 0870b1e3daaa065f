/* A layout's recipe, as build.json records it and as the public mel follows it. */
#include "build/corpus.h"
#include "ttsprep/signal.h"

static void test_build_json_records_the_recipe(void **state) {
    (void)state;
    corpus c = make_corpus(THREE_ENTRIES);
    build(c, 0, "window=hamming");
    assert_string_equal(compact(test_at(test_read_json(c.dir, "build.json"), "recipe")),
                        "{'padding':'half_fft','pad_samples':512,'window':'hamming','power_epsilon':1e-09,"
                        "'log_offset':0,'log_floor':1.1754944e-38,'mel_bank':'unit_area','energy':'magnitude_norm',"
                        "'peak_level':0,'prior':'exact'}");
    c = make_corpus(THREE_ENTRIES);
    build(c, 0, "layout=fastpitch_dle");
    assert_string_equal(compact(test_at(test_read_json(c.dir, "build.json"), "recipe")),
                        "{'padding':'half_fft','pad_samples':512,'window':'periodic_hann','power_epsilon':0,"
                        "'log_offset':0,'log_floor':1e-05,'mel_bank':'unit_area','energy':'log_mel_norm',"
                        "'peak_level':0,'prior':'truncated'}");
}

/* An .npy file ends with its values. */
static void expect_stored(const char *dir, const char *kind, const float *values, size_t n_bytes) {
    size_t size;
    const char *file = test_read(test_format("%s/features/%s/a.npy", dir, kind), &size);
    assert_true(size > n_bytes);
    assert_memory_equal(file + size - n_bytes, values, n_bytes);
}

/* This layout scales the audio, and differs from the default in its bank, its logarithm and its energy. */
static void test_the_public_mel_is_the_layouts(void **state) {
    (void)state;
    static float log_mel[80 * CLIP_FRAMES], energy[CLIP_FRAMES];
    const char *layout = "layout=nemo_features";
    corpus c = make_corpus(THREE_ENTRIES);
    build(c, 0, layout, "features=[log_mel,pitch,energy]");
    test_audio audio = test_read_audio(test_format("%s/audio/a.wav", c.dir));
    ttsprep_error err;
    ttsprep_settings *settings;
    ttsprep_mel *mel;
    assert_ok(ttsprep_settings_create(NULL, (ttsprep_strings){&layout, 1}, &settings, &err));
    assert_ok(ttsprep_mel_create(settings, &mel, &err));
    assert_int_equal(ttsprep_mel_frames(mel, (size_t)audio.n_samples), CLIP_FRAMES);
    assert_ok(ttsprep_mel_compute(mel, audio.samples, (size_t)audio.n_samples, log_mel, energy, &err));
    ttsprep_mel_destroy(mel);
    ttsprep_settings_destroy(settings);
    expect_stored(c.dir, "mel_spec", log_mel, sizeof log_mel);
    expect_stored(c.dir, "energy", energy, sizeof energy);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_build_json_records_the_recipe),
        cmocka_unit_test(test_the_public_mel_is_the_layouts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
