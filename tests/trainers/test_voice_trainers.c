/* What is special to layout=piper, matcha and coqui, and needs no Python. tests/trainers/real has the trainers. */
#include "labels/least_frames.h"
#include "tensor/npy_scalars.h"

#include "verify/verdict.h"

#include <string.h>

#define SPEAKER(name) ", 'speaker': '" name "'"
#define PIPER "layout=piper", "language=en"
#define MATCHA "layout=matcha", "language=en"

static const char *text_of(corpus c, const char *name) {
    return test_read(test_format("%s/%s", c.dir, name), NULL);
}

static void test_pipers_list(void **state) {
    (void)state;
    corpus c = make_corpus(ENTRY("a.wav", "\\'one", SPEAKER("zoe")) ENTRY("b.wav", "a | b", SPEAKER("al"))
                               ENTRY("c.wav", "six.", SPEAKER("zoe")));
    build(c, 0, PIPER);
    assert_string_equal(text_of(c, "metadata.csv"), "b.wav|al|\"a | b\"\na.wav|zoe|\"\"\"one\"\nc.wav|zoe|six.\n");
}

static void test_what_piper_cannot_train_on(void **state) {
    (void)state;
    corpus c = make_corpus(ENTRY("a.wav", "?!", "") ENTRY("b.wav", "eins", ", 'language': 'de'") ENTRY(
        "c.wav", "this is far too much to say in half a second", "") ENTRY("d.wav", "ten", ""));
    test_write_speech(c.in, "d.wav", (test_speech){.f0_hz = 300, .seconds = 0.3});
    build(c, 0, PIPER, "max_rejected=1", "min_duration=0.1", "trim=false");
    assert_string_equal(rejections(c), "1:no_tokens 2:g2p_language 3:too_many_tokens");
    assert_contains(text_of(c, "piper.args"), "--model.segment_size=6400\n");
}

static void test_refused_settings(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"layout=piper", "n_mels=80", "add language=TAG"},
        {"layout=piper", "language=tlh", "has no voice"},
        {"layout=piper", "hop_length=275", "multiple of 128"},
        {"layout=piper", "g2p=espeak", "makes its own phonemes"},
        {"layout=piper", "num_speakers=4", "is for `ttsprep verify`"},
        {"layout=matcha", "g2p=null", "make none"},
        {"layout=coqui", "n_fft=4096", "4058"},
        {"layout=coqui", "features=[energy]", "keep pitch"},
    };
    corpus c = make_corpus(ENTRY("a.wav", "one", ""));
    for (size_t i = 0; i < TP_COUNT(cases); i++)
        assert_contains(
            run_ttsprep(2, "build", c.manifest, "-o", test_format("%s%zu", c.dir, i), cases[i][0], cases[i][1]).err,
            cases[i][2]);
    assert_contains(run_ttsprep(2, "build", c.manifest, "-o", test_format("%s|", c.dir), MATCHA).err,
                    "cannot train from");
    build(c, 0, "layout=ljspeech");
    assert_contains(run_ttsprep(2, "verify", c.dir, "num_symbols=9").err, "would be ignored");
    assert_contains(run_ttsprep(2, "verify", c.in, "layout=matcha").err, "trainer_config=FILE");
    assert_contains(run_ttsprep(2, "verify", c.in, "layout=coqui", "trainer_config=gone.json").err, "gone.json");
}

static void test_matchas_blanks_take_frames(void **state) {
    (void)state;
    corpus c = make_corpus(ENTRY("a.wav", "an", ", 'tokens': [' ', 'ˈ', 'æ', 'n', ' '], 'durations': [5, 0, 20, 10, 8]")
                               ENTRY("b.wav", "an", ", 'tokens': ['æ', '-'], 'durations': [20, 23]"));
    build(c, 0, "layout=matcha", "g2p=null", "durations=import", "max_rejected=1");
    assert_string_equal(rejections(c), "2:unknown_symbol");
    assert_contains(text_of(c, "train.txt"), "/wavs/a.wav|ˈæn\n");
    assert_contains(text_of(c, "data/matcha.yaml"), "load_durations: true\n");
    verify(0, c.dir, "--strict");
    assert_string_equal(codes_of(verify(1, c.dir, "num_symbols=100"), "error"), "1:token_out_of_range");
}

/* They are kept in the ledger, where no file of the mel tells that they are out of date. */
static void test_matchas_statistics_follow_the_settings(void **state) {
    (void)state;
    corpus c = make_corpus(ENTRY("a.wav", "one", "") ENTRY("b.wav", "two, six!", ""));
    build(c, 0, MATCHA);
    assert_contains(text_of(c, "train.txt"), "/wavs/b.wav|tˈuː, sˈɪks!\n");
    const char *before = strstr(text_of(c, "data/matcha.yaml"), "mel_mean");
    build(c, 0, MATCHA, "highfreq=4000");
    assert_string_not_equal(strstr(text_of(c, "data/matcha.yaml"), "mel_mean"), before);
    expect_fresh_bytes(c, MATCHA, "highfreq=4000");
}

static void expect_frames(const char *given, const char *wanted) {
    tp_error err;
    tp_ints durations = {0};
    for (const char *at = given; *at; at++) assert_ok(tp_ints_push(&durations, *at - '0', &err));
    assert_ok(tp_durations_give_each_a_frame(&durations, &err));
    const char *digits = "";
    for (size_t i = 0; i < durations.count; i++) digits = test_format("%s%d", digits, (int)durations.data[i]);
    tp_ints_free(&durations);
    assert_string_equal(digits, wanted);
}

static void test_each_token_gets_a_frame(void **state) {
    (void)state;
    expect_frames("3142", "3142");
    expect_frames("5005", "4114");
    expect_frames("009", "117");
    expect_frames("900", "711");
    expect_frames("0050", "1121");
    expect_frames("0400", "1111");
}

static void test_coquis_files(void **state) {
    (void)state;
    corpus c = make_corpus(ENTRY("a.wav", "\\'One\\'", SPEAKER("al")) ENTRY("b.wav", "two", SPEAKER("bo ")));
    build(c, 0, "layout=coqui", "max_rejected=1");
    assert_string_equal(rejections(c), "2:bad_name");
    assert_string_equal(text_of(c, "metadata.csv"), "audio_file|text|speaker_name\nwavs/a.wav|\"\"\"one\"\"\"|al\n");
    assert_true(test_exists(c.dir, "pitch/I3dhdnMvYQ==_pitch.npy") && test_exists(c.dir, "energy/energy_stats.npy"));
    verify(0, c.dir, "--deep", test_format("trainer_config=%s/config_fastspeech2.json", c.dir));
    build(c, 0, "layout=coqui", "max_rejected=1", "features=[pitch]");
    assert_false(test_exists(c.dir, "config_fastspeech2.json") || test_exists(c.dir, "energy"));
    run_ttsprep(0, "relocate", c.dir, "--to", "/data/voice");
    assert_contains(text_of(c, "config.json"), "\"/data/voice/pitch\"");
}

static void test_scalars_that_are_cut_off_are_refused(void **state) {
    (void)state;
    static const char *const keys[] = {"mean", "std"};
    tp_error err;
    tp_buf file = {0};
    double values[2];
    tp_npy_put_scalars(&file, keys, (double[]){-0.1, 3e200}, 2);
    assert_ok(tp_npy_parse_scalars("a.npy", (tp_bytes){file.data, file.size}, keys, values, 2, &err));
    assert_true(values[0] == -0.1 && values[1] == 3e200);
    for (size_t size = 0; size < file.size; size++)
        assert_int_equal(tp_npy_parse_scalars("a.npy", (tp_bytes){file.data, size}, keys, values, 2, &err),
                         TP_ERR_DATA);
    tp_buf_free(&file);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_pipers_list),
                                       cmocka_unit_test(test_what_piper_cannot_train_on),
                                       cmocka_unit_test(test_refused_settings),
                                       cmocka_unit_test(test_matchas_blanks_take_frames),
                                       cmocka_unit_test(test_matchas_statistics_follow_the_settings),
                                       cmocka_unit_test(test_each_token_gets_a_frame),
                                       cmocka_unit_test(test_coquis_files),
                                       cmocka_unit_test(test_scalars_that_are_cut_off_are_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
