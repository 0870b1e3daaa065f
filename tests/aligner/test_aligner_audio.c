/* The aligner hears what a build keeps, and a build takes the TextGrids that it writes. */
#include "aligner/toy_speech.h"

#include <sndfile.h>
#include <stdlib.h>
#include <string.h>

#define SAID "mala sofu, lumi fasa."

static const char *saved_model;

static int train_once(void **state) {
    (void)state;
    corpus c = toy_corpus_get().c;
    run_ttsprep(0, "align", c.manifest, "-o", c.dir, "--model-only");
    saved_model = test_format("aligner_model=%s/aligner.model", c.dir);
    return 0;
}

static const char *textgrid_of(corpus c, const char *id) {
    return test_read(test_format("%s/%s.TextGrid", c.dir, id), NULL);
}

static void test_cancelling_channels_at_integer_scale_align_as_the_plain_clip(void **state) {
    (void)state;
    corpus c = make_corpus(ENTRY("plain.wav", SAID, "") ENTRY("odd.wav", SAID, "") ENTRY("silent.wav", SAID, ""));
    toy_say(c.in, "plain", SAID, (toy_voice){1});
    test_audio plain = test_read_audio(test_format("%s/plain.wav", c.in));
    float *values = test_keep(calloc(2 * (size_t)plain.n_samples, sizeof *values));
    test_speech layout = {.rate_hz = plain.rate_hz, .n_channels = 2, .format = SF_FORMAT_WAV | SF_FORMAT_FLOAT};
    test_write_samples(c.in, "silent.wav", values, plain.n_samples, layout);
    for (int64_t i = 0; i < 2 * plain.n_samples; i++) values[i] = plain.samples[i / 2] * (i % 2 ? -32768.0F : 32768.0F);
    test_write_samples(c.in, "odd.wav", values, plain.n_samples, layout);
    run_ttsprep(0, "align", c.manifest, "-o", c.dir, saved_model, "max_rejected=0.5");
    assert_string_equal(textgrid_of(c, "odd"), textgrid_of(c, "plain"));
    assert_string_equal(test_text_at(test_read_jsonl(c.dir, "aligned.jsonl"), "2/findings/0/code"), "audio_silent");
}

static void test_a_corrected_word_is_kept_and_another_text_is_not(void **state) {
    (void)state;
    corpus grids = make_corpus(ENTRY("x.wav", SAID, "") ENTRY("y.wav", SAID, "")), c = corpus_at(grids.manifest);
    toy_say(c.in, "x", SAID, (toy_voice){1});
    toy_say(c.in, "y", SAID, (toy_voice){2});
    run_ttsprep(0, "align", grids.manifest, "-o", grids.dir, saved_model);
    const char *text = textgrid_of(grids, "x"), *word = strstr(text, "sofu");
    check(word, "no such word in %s", text);
    test_write(grids.dir, "x.TextGrid", test_format("%.*smiolam%s", (int)(word - text), text, word + 4));
    set_manifest(c, ENTRY("x.wav", SAID, "") ENTRY("y.wav", "mala sofu", ""));
    build(c, 0, "features=[]", "max_rejected=0.5", test_format("alignments=%s", grids.dir));
    assert_string_equal(rejections(c), "2:alignment_other_words");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_cancelling_channels_at_integer_scale_align_as_the_plain_clip),
        cmocka_unit_test(test_a_corrected_word_is_kept_and_another_text_is_not),
    };
    return cmocka_run_group_tests(tests, train_once, NULL);
}
