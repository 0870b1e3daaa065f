/* What is special to layout=ljspeech. */
#include "verify/verdict.h"

#include <sndfile.h>

#define LAYOUT "layout=ljspeech"

static const char *text_of(corpus c, const char *name) {
    return test_read(test_format("%s/%s", c.dir, name), NULL);
}

static void test_lists(void **state) {
    (void)state;
    corpus c = make_corpus(ENTRY("a.wav", "\\'No. 1\\', she said", ", 'normalized_text': '\\'No. one\\', she said'")
                               ENTRY("d.flac", "Zwölf\\nÄpfel", ""));
    test_write_speech(c.in, "d.flac", (test_speech){.f0_hz = 300, .format = SF_FORMAT_FLAC | SF_FORMAT_PCM_16});
    build(c, 0, LAYOUT, "link_audio=true", "--val", test_write_json(c.in, "val.jsonl", ENTRY("b.wav", "two", "")));
    assert_string_equal(text_of(c, "metadata.csv"),
                        "a|\"No. 1\", she said|\"No. one\", she said\nd|Zwölf Äpfel|Zwölf Äpfel\n");
    assert_string_equal(text_of(c, "metadata_val.csv"), "b|two|two\n");
    assert_true(test_exists(c.dir, "wavs/a.wav") && test_exists(c.dir, "wavs/b.wav") &&
                test_exists(c.dir, "wavs/d.wav"));
    verify(0, c.dir, "--strict");
    build(c, 0, LAYOUT);
    assert_false(test_exists(c.dir, "metadata_val.csv"));
    test_write(c.dir, "metadata_val.csv", "a|one|one\n");
    finding(build(c, 0, LAYOUT), "output_edited");
    assert_string_equal(text_of(c, "metadata_val.edited.csv"), "a|one|one\n");
    verify(0, c.dir);
}

static void test_links_only_16_bit_wav(void **state) {
    (void)state;
    corpus c = make_corpus(ENTRY("a.wav", "one", "") ENTRY("d.wav", "two", ""));
    test_write_speech(c.in, "d.wav", (test_speech){.f0_hz = 300, .format = SF_FORMAT_WAV | SF_FORMAT_PCM_24});
    build(c, 0, LAYOUT, "link_audio=true");
    assert_true(tp_same_file(test_format("%s/a.wav", c.in), test_format("%s/wavs/a.wav", c.dir)));
    assert_false(tp_same_file(test_format("%s/d.wav", c.in), test_format("%s/wavs/d.wav", c.dir)));
}

static void test_what_the_list_cannot_hold(void **state) {
    (void)state;
    corpus c = make_corpus(ENTRY("a.wav", "one", ", 'speaker': 'al'") ENTRY("b.wav", "two", ", 'speaker': 'bo'")
                               ENTRY("c.wav", "|S IH1 K S|", "") ENTRY("d|e.wav", "ten", "") ENTRY("f.wav", " ", ""));
    test_write_speech(c.in, "d|e.wav", (test_speech){.f0_hz = 300});
    test_write_speech(c.in, "f.wav", (test_speech){.f0_hz = 350});
    finding(build(c, 0, LAYOUT, "max_rejected=1"), "speakers_ignored");
    assert_string_equal(rejections(c), "3:bad_name 4:bad_name 5:no_tokens");
}

static void test_durations_have_the_mels_frames(void **state) {
    (void)state;
    corpus c = make_corpus(ENTRY("a.wav", "one", ", 'tokens': ['W', 'N'], 'durations': [0.2, 0.3]"));
    assert_int_equal(test_number_at(build(c, 0, LAYOUT, "features=[log_mel,pitch]"), "counts/frames"),
                     CLIP_SAMPLES / HOP_SAMPLES);
    assert_int_equal(test_number_at(test_read_json(c.dir, "build.json"), "recipe/pad_samples"), 384);
    verify(0, c.dir, "--deep");
}

static void test_verifies_another_tools_folder(void **state) {
    (void)state;
    const char *dir = test_folder();
    test_write_speech(dir, "wavs/a.wav", (test_speech){0});
    test_write_speech(dir, "wavs/b.wav", (test_speech){.n_channels = 2});
    test_write(dir, "metadata.csv", "a|one|one\n");
    verify(0, dir);
    test_write(dir, "metadata.csv", "a|one|one\nb|two|two\nc|six|six\na|one\n");
    assert_string_equal(codes_of(verify(1, dir), "error"), "2:stereo_audio 3:audio_missing 4:bad_list");
    test_write(dir, "log_mel/a.npy", "");
    assert_contains(compact(test_at(verify(1, dir), "unchecked")), "log_mel/");
    test_write_json(dir, "train.jsonl", test_format(ENTRY("%s/wavs/a.wav", "one", ""), dir));
    assert_contains(test_run((test_command){WORDS("verify", dir)}).out, "add layout=ljspeech");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_lists), cmocka_unit_test(test_links_only_16_bit_wav),
                                       cmocka_unit_test(test_what_the_list_cannot_hold),
                                       cmocka_unit_test(test_durations_have_the_mels_frames),
                                       cmocka_unit_test(test_verifies_another_tools_folder)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
