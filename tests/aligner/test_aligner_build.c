/* `build` with durations=align. */
#include "aligner/toy_speech.h"

#include <fcntl.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define ALIGN "durations=align", "features=[energy]"
#define FRAME_S ((double)HOP_SAMPLES / RATE_HZ)

static const char *saved_model; /* of letters */

static int train_once(void **state) {
    (void)state;
    corpus c = toy_corpus_get().c;
    run_ttsprep(0, "align", c.manifest, "-o", c.dir, "--model-only");
    assert_false(test_exists(c.dir, "t0.TextGrid"));
    saved_model = test_format("aligner_model=%s/aligner.model", c.dir);
    return 0;
}

static double seconds_before(const char *dir, const char *id, int64_t token) {
    tp_tensor durations = test_read_tensor(dir, "durations", id);
    double sum = 0;
    assert_true(token <= durations.shape[0]);
    for (int64_t i = 0; i < token; i++) sum += (double)((const int64_t *)durations.data)[i];
    return sum * FRAME_S;
}

static void expect_start(const char *dir, const toy_clip *clip, int64_t token, size_t phone) {
    double found_s = seconds_before(dir, clip->id, token), true_s = clip->phones.intervals[phone].start_s;
    check(fabs(found_s - true_s) < 0.035, "%s: token %d starts at %g s, not %g s", clip->id, (int)token, found_s,
          true_s);
}

static void test_each_nemo_token_gets_a_duration(void **state) {
    (void)state;
    toy_corpus toy = toy_corpus_get();
    expect_counts(build(toy.c, 0, ALIGN), 32, 0, 0, 0);
    assert_true(test_exists(toy.c.dir, "durations.pt") && test_exists(toy.c.dir, "aligner.model"));
    expect_invariant(toy.c.dir);
    run_ttsprep(0, "verify", toy.c.dir);
    /* " mila sofu, lamo fisi. " */
    for (const toy_clip *clip = toy.clips; clip < toy.clips + TOY_CLIPS; clip++) {
        for (int word = 0; word < 4; word++) expect_start(toy.c.dir, clip, 1 + 5 * word + (word > 1), 4 * (size_t)word);
        assert_true(seconds_before(toy.c.dir, clip->id, 5) == seconds_before(toy.c.dir, clip->id, 6));
        double comma_s = seconds_before(toy.c.dir, clip->id, 11) - seconds_before(toy.c.dir, clip->id, 10);
        check(fabs(comma_s - 0.15) < 0.035, "the comma has %g s of a pause of 0.3 s", comma_s);
    }
}

static void test_a_rerun_decodes_nothing_and_an_edit_redoes_one_clip(void **state) {
    (void)state;
    corpus c = make_corpus(ENTRY("x.wav", "mila sofu", "") ENTRY("y.wav", "lamo fisi", ""));
    toy_say(c.in, "x", "mila sofu", (toy_voice){1});
    toy_say(c.in, "y", "lamo, fisi", (toy_voice){2});
    build(c, 0, ALIGN, saved_model);
    set_manifest(c, ENTRY("x.wav", "mila sofu", "") ENTRY("y.wav", "lamo, fisi", ""));
    expect_counts(build(c, 0, ALIGN, saved_model), 1, 1, 0, 0);
    expect_fresh_bytes(c, ALIGN, saved_model);

    int watch = watch_recordings(c.in);
    expect_counts(build(c, 0, ALIGN, saved_model), 0, 2, 0, 0);
    assert_int_equal(count_opened_recordings(watch), 0);
    toy_say(c.in, "x", "mila sofu", (toy_voice){2});
    watch = watch_recordings(c.in);
    expect_counts(build(c, 0, ALIGN, saved_model), 1, 1, 0, 0);
    assert_true(count_opened_recordings(watch) > 0);
}

/* A build that has the audio's facts from an earlier one keeps no clips, so its bytes are those of decoding again.
 * Opens of one file that follow each other count as one. */
static void test_a_recording_is_decoded_once(void **state) {
    (void)state;
    corpus c = make_corpus("");
    const char *lines = "";
    uint64_t seed = 5;
    enum { N_CLIPS = 12 };
    for (int i = 0; i < N_CLIPS; i++) {
        const char *text = toy_sentence(&seed, 4);
        toy_say(c.in, test_format("x%d", i), text, (toy_voice){(uint64_t)i + 1});
        lines = test_format("%s" ENTRY("x%d.wav", "%s", ""), lines, i, text);
    }
    set_manifest(c, lines);
    build(c, 0, "features=[]", "trim=auto", "loudness=-23");
    build(c, 0, ALIGN, "trim=auto", "loudness=-23");
    expect_fresh_bytes(c, ALIGN, "trim=auto", "loudness=-23");
    int nameless = open(set_aside(c), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
    if (nameless < 0) {
        print_message("skipped the count of decodings: this file system has no files without names\n");
        skip();
    }
    close(nameless);
    int watch = watch_recordings(c.in);
    expect_counts(build(c, 0, ALIGN, "trim=auto", "loudness=-23", "-j", "1"), 12, 0, 0, 0);
    assert_int_equal(count_opened_recordings(watch), N_CLIPS);
}

static void test_trimming_and_letters_without_a_tokenizer(void **state) {
    (void)state;
    corpus c = make_corpus(ENTRY("x.wav", "Mila, sofu.", "") ENTRY("a.wav", "mila sofu lamo fisi", ", 'offset': 0.45"));
    toy_clip clip = toy_say(c.in, "x", "mila, sofu", (toy_voice){1});
    expect_counts(build(c, 0, ALIGN, saved_model, "tokenizer=none"), 1, 0, 1, 0);
    assert_string_equal(tokens_of(c.dir, "x"), "sil m i l a sil s o f u sil");
    expect_start(c.dir, &clip, 6, 4);
    assert_false(test_exists(c.dir, "durations.pt"));
    const cJSON *report = build(c, 0, ALIGN, saved_model, "trim=true", "trim_top_db=30");
    assert_null(test_with_code(test_at(report, "findings"), "tokens_trimmed"));
    expect_invariant(c.dir);
    double word_s = seconds_before(c.dir, "x", 7) - seconds_before(c.dir, "x", 1);
    check(seconds_before(c.dir, "x", 1) < 0.1 && fabs(word_s - (clip.phones.intervals[4].start_s - 0.3)) < 0.05,
          "after trimming, the words start %g s apart", word_s);
}

static void test_a_lexicon_and_listed_tokens_share_a_model(void **state) {
    (void)state;
    toy_corpus toy = toy_corpus_get();
    const char *depfile = test_format("%s/build.d", toy.c.in);
    build(toy.c, 0, ALIGN, toy.lexicon, "--depfile", depfile);
    assert_contains(test_read(depfile, NULL), "lexicon.txt");
    assert_contains(tokens_of(toy.c.dir, "t0"), "0 sil ");
    expect_start(toy.c.dir, &toy.clips[0], 10, 8);
    run_ttsprep(0, "verify", toy.c.dir);

    const char *model = test_format("aligner_model=%s/aligner.model", toy.c.dir);
    corpus c = make_corpus(ENTRY("x.wav", "mila sofu", ", 'tokens': ['M', 'I1', 'L', 'A0', 'sp', 'S', 'O1', 'F', 'U0']")
                               ENTRY("a.wav", "no tokens", ""));
    toy_clip clip = toy_say(c.in, "x", "mila, sofu", (toy_voice){1});
    build(c, 0, ALIGN, model, "max_rejected=1");
    assert_string_equal(rejections(c), "2:no_tokens");
    assert_string_equal(tokens_of(c.dir, "x"), "M I1 L A0 sp S O1 F U0");
    expect_start(c.dir, &clip, 3, 3);
    expect_start(c.dir, &clip, 5, 4);
    expect_invariant(c.dir);
}

static void test_a_phoneme_tokenizer(void **state) {
    (void)state;
    toy_corpus toy = toy_corpus_get();
    const char *lexicon = test_write(toy.c.in, "ipa.txt", test_format("%.4s  ˈ%.4s\nMILA  ˈmila\n", "SOFU", "sofu"));
    toy_clip clip = toy_say(toy.c.in, "x", "mila sofu", (toy_voice){1});
    set_manifest(toy.c, test_format("%s" ENTRY("x.wav", "mila sofu", ""), toy.lines));
    build(toy.c, 0, ALIGN, "tokenizer=IPATokenizer", test_format("lexicon=%s", lexicon));
    assert_true(test_exists(toy.c.dir, "durations.pt"));
    assert_string_equal(tokens_of(toy.c.dir, "x"), "  ˈ m i l a   ˈ s o f u  ");
    assert_true(seconds_before(toy.c.dir, "x", 1) == seconds_before(toy.c.dir, "x", 2));
    expect_start(toy.c.dir, &clip, 2, 0);
    run_ttsprep(0, "verify", toy.c.dir);
}

static void test_shards_need_a_model_and_then_agree(void **state) {
    (void)state;
    corpus c = toy_corpus_get().c;
    const char *refusal = run_ttsprep(2, "build", c.manifest, "-o", c.dir, ALIGN, "--shard", "0/2").err;
    assert_contains(refusal, test_format("run `ttsprep align %s -o %s --model-only`", c.manifest, c.dir));
    run_ttsprep(0, "align", c.manifest, "-o", c.dir, "--model-only");
    for (int i = 0; i < 2; i++)
        run_ttsprep(0, "build", c.manifest, "-o", c.dir, ALIGN, "tokenizer=none", "--refit", "--shard",
                    i ? "0/2" : "1/2");
    expect_counts(test_parse_json(run_ttsprep(0, "merge", c.dir, "--json").out), 0, 32, 0, 0);
    assert_false(test_exists(c.dir, ".ttsprep/shards/0-of-2.aligned"));
    expect_fresh_bytes(c, ALIGN, "tokenizer=none");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_each_nemo_token_gets_a_duration),
                                       cmocka_unit_test(test_a_rerun_decodes_nothing_and_an_edit_redoes_one_clip),
                                       cmocka_unit_test(test_a_recording_is_decoded_once),
                                       cmocka_unit_test(test_trimming_and_letters_without_a_tokenizer),
                                       cmocka_unit_test(test_a_lexicon_and_listed_tokens_share_a_model),
                                       cmocka_unit_test(test_a_phoneme_tokenizer),
                                       cmocka_unit_test(test_shards_need_a_model_and_then_agree)};
    return cmocka_run_group_tests(tests, train_once, NULL);
}
