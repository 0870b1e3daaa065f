/* What a build leaves in its folder, and that the numbers describe the audio that was written. */
#include "build/corpus.h"
#include "dsp/mel.h"
#include "dsp/prior.h"
#include "dsp/pyin.h"

#include <dirent.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define ALL_FEATURES "features=[log_mel,pitch,energy,align_prior_matrix,voiced_mask,p_voiced]"

/* data-samples with every feature, trimmed. Built once, and only read. */
static corpus samples(void) {
    static corpus built;
    if (built.dir) return built;
    corpus c = corpus_at(test_source_path("data-samples/manifest.jsonl"));
    expect_counts(build(c, 0, "--val", test_source_path("data-samples/val.jsonl"), ALL_FEATURES, "trim=true"), 12, 0, 0,
                  0);
    return built = c;
}

static const char *listing(const char *dir, const char *folder) {
    struct dirent **entries;
    const char *names = "";
    int count = scandir(test_format("%s/%s", dir, folder), &entries, NULL, alphasort);
    check(count >= 0, "cannot list %s", folder);
    for (int i = 0; i < count; i++) {
        if (entries[i]->d_name[0] != '.') names = test_format("%s%s%s", names, *names ? " " : "", entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    return names;
}

static void test_names_types_and_shapes(void **state) {
    (void)state;
    const char *dir = samples().dir;
    assert_string_equal(listing(dir, "."),
                        "audio build.json manifest.jsonl measures.jsonl nemo.args pitch_stats.json rejected.jsonl "
                        "speakers.json sup_data suspects.jsonl symbols.json val.jsonl");
    assert_string_equal(listing(dir, "sup_data"), "align_prior_matrix durations energy log_mel p_voiced pitch "
                                                  "token_energy token_pitch tokens voiced_mask");
    assert_int_equal(cJSON_GetArraySize(test_at(test_read_json(dir, "build.json"), "sup_data")), 10);
    expect_invariant(dir);
    const char *wav = test_read(test_format("%s/audio/john_05.wav", dir), NULL);
    assert_memory_equal(wav + 20, "\1\0\1\0\x22\x56\0\0\x44\xAC\0\0\2\0\x10\0", 16); /* PCM, mono, 22,050 Hz, 16 bits */
}

static void test_default_files(void **state) {
    (void)state;
    corpus c = make_corpus(THREE_ENTRIES);
    const cJSON *report = build(c, 0);
    assert_string_equal(listing(c.dir, "audio"), "a.wav b.wav c.wav");
    assert_string_equal(listing(c.dir, "sup_data"), "align_prior_matrix energy log_mel pitch tokens");
    assert_string_equal(listing(c.dir, "sup_data/pitch"), "a.pt b.pt c.pt");
    assert_int_equal(test_number_at(report, "counts/frames"), 3 * CLIP_FRAMES);
    assert_true(test_number_at(report, "counts/audio_seconds") == 1.5);
    expect_invariant(c.dir);
}

static void test_no_tokenizer_means_no_tokens_and_no_prior(void **state) {
    (void)state;
    corpus c = make_corpus("{'audio_filepath': 'a.wav'}\n");
    build(c, 0, "tokenizer=null");
    assert_string_equal(listing(c.dir, "sup_data"), "energy log_mel pitch");
    expect_invariant(c.dir);
}

static void expect_floats(const char *dir, const char *kind, const char *id, const float *expected) {
    tp_tensor stored = test_read_tensor(dir, kind, id);
    check(memcmp(stored.data, expected, (size_t)tp_tensor_count(&stored) * sizeof(float)) == 0,
          "%s of %s is not that of the written audio", kind, id);
}

static void test_features_are_those_of_the_written_audio(void **state) {
    (void)state;
    static const char *const ids[] = {"lj_01", "lj_02", "lj_05", "john_05"}; /* plain, trimmed, 96 kHz, stereo */
    static float first[80 * 400], second[400], third[400];
    const char *dir = samples().dir;
    tp_error err;
    tp_grid grid = {RATE_HZ, 1024, 1024, HOP_SAMPLES};
    tp_mel_plan *mel_plan;
    tp_mel_work *mel;
    tp_pyin_plan *pyin_plan;
    tp_pyin_work *pyin;
    tp_prior_work prior = {0};
    assert_ok(
        tp_mel_plan_create(&(tp_mel_spec){grid, TP_WINDOW_HANN, 80, 0, 8000, 1e-9F}, tp_simd_best(), &mel_plan, &err));
    assert_ok(tp_pyin_plan_create(&(tp_pyin_spec){grid, 65.40639132514966, 2093.004522404789}, tp_simd_best(),
                                  &pyin_plan, &err));
    assert_ok(tp_mel_work_create(mel_plan, &mel, &err));
    assert_ok(tp_pyin_work_create(pyin_plan, &pyin, &err));
    for (size_t i = 0; i < TP_COUNT(ids); i++) {
        test_audio audio = test_read_audio(test_format("%s/audio/%s.wav", dir, ids[i]));
        int64_t n_frames = 1 + audio.n_samples / HOP_SAMPLES;
        assert_true(n_frames <= 400);
        tp_mel_compute(mel, audio.samples, audio.n_samples, first, second);
        expect_floats(dir, "log_mel", ids[i], first);
        expect_floats(dir, "energy", ids[i], second);
        assert_ok(tp_pyin_compute(pyin, audio.samples, audio.n_samples, first, second, third, &err));
        expect_floats(dir, "pitch", ids[i], first);
        expect_floats(dir, "voiced_mask", ids[i], second);
        expect_floats(dir, "p_voiced", ids[i], third);
        int64_t n_tokens = test_read_tensor(dir, "tokens", ids[i]).shape[0];
        assert_ok(tp_prior_compute(&prior, TP_PRIOR_EXACT, n_frames, n_tokens, first, &err));
        expect_floats(dir, "align_prior_matrix", ids[i], first);
    }
    tp_prior_work_free(&prior);
    tp_mel_work_destroy(mel);
    tp_mel_plan_destroy(mel_plan);
    tp_pyin_work_destroy(pyin);
    tp_pyin_plan_destroy(pyin_plan);
}

static void test_interpolated_prior(void **state) {
    (void)state;
    corpus c = make_corpus(THREE_ENTRIES);
    build(c, 0, "use_beta_binomial_interpolator=true");
    tp_error err;
    tp_prior_work work = {0};
    float expected[CLIP_FRAMES * 5];
    assert_ok(tp_prior_compute(&work, TP_PRIOR_INTERPOLATED, CLIP_FRAMES, 5, expected, &err));
    tp_prior_work_free(&work);
    expect_floats(c.dir, "align_prior_matrix", "a", expected);
}

/* FastPitch's average_features: the mean of a token's frames that are not 0, or 0 if there are none. */
static void expect_means(const char *dir, const char *kind, const char *id) {
    tp_tensor durations = test_read_tensor(dir, "durations", id);
    const float *frames = test_read_tensor(dir, kind, id).data;
    const float *means = test_read_tensor(dir, test_format("token_%s", kind), id).data;
    for (int64_t i = 0; i < durations.shape[0]; i++) {
        double sum = 0, count = 0;
        for (int64_t n = ((const int64_t *)durations.data)[i]; n > 0; n--, frames++) {
            sum += *frames;
            count += *frames != 0;
        }
        double mean = count > 0 ? sum / count : 0;
        check(fabs(means[i] - mean) <= 0x1p-23 * mean, "%s of %s, token %d: %g, not %g", kind, id, (int)i, means[i],
              mean);
    }
}

static void test_means_per_token(void **state) {
    (void)state;
    for (const cJSON *entry = test_read_jsonl(samples().dir, "manifest.jsonl")->child; entry; entry = entry->next) {
        expect_means(samples().dir, "pitch", id_of(entry));
        expect_means(samples().dir, "energy", id_of(entry));
    }
}

/* Over the voiced frames of the training set; of all its speakers if `speaker` is negative. */
static void expect_pitch_stats(const char *dir, const cJSON *stats, int speaker) {
    double count = 0, mean = 0, squares = 0; /* Welford's method */
    for (const cJSON *entry = test_read_jsonl(dir, "manifest.jsonl")->child; entry; entry = entry->next) {
        if (speaker >= 0 && test_number_at(entry, "speaker") != speaker) continue;
        tp_tensor pitch = test_read_tensor(dir, "pitch", id_of(entry));
        for (int64_t t = 0; t < pitch.shape[0]; t++) {
            double hz = ((const float *)pitch.data)[t], step = hz - mean;
            if (hz == 0) continue;
            mean += step / ++count;
            squares += step * (hz - mean);
        }
    }
    assert_true(fabs(test_number_at(stats, "pitch_mean") - mean) <= 1e-9);
    assert_true(fabs(test_number_at(stats, "pitch_std") - sqrt(squares / (count - 1))) <= 1e-9);
}

static void test_pitch_statistics(void **state) {
    (void)state;
    const char *dir = samples().dir;
    const cJSON *stats = test_read_json(dir, "pitch_stats.json");
    assert_string_equal(compact(test_read_json(dir, "speakers.json")), "{'john':0,'lj':1}");
    assert_int_equal(cJSON_GetArraySize(stats), 3);
    expect_pitch_stats(dir, test_at(stats, "default"), -1);
    expect_pitch_stats(dir, test_at(stats, "0"), 0);
    expect_pitch_stats(dir, test_at(stats, "1"), 1);
    const char *args = test_read(test_format("%s/nemo.args", dir), NULL);
    assert_contains(args, "\npitch_std=");
    assert_true(strtod(strstr(args, "\npitch_std=") + 11, NULL) == test_number_at(stats, "default/pitch_std"));
    assert_contains(args, test_format("validation_datasets='%s/val.jsonl'\n", dir));
    assert_contains(args, "model.n_speakers=2\n");
}

static void test_a_hiss_has_no_pitch_statistics(void **state) {
    (void)state;
    static float hiss[CLIP_SAMPLES];
    uint64_t seed = 1;
    for (int i = 0; i < CLIP_SAMPLES / 8; i++) hiss[i] = (float)test_uniform(&seed, -0.1, 0.1);
    corpus c = make_corpus(ENTRY("quiet.wav", "hush", ""));
    test_write_samples(c.in, "quiet.wav", hiss, CLIP_SAMPLES, (test_speech){0});
    const cJSON *report = build(c, 0);
    finding(report, "no_voiced_frames");
    finding(report, "no_pitch_stats");
    assert_string_equal(compact(test_read_json(c.dir, "pitch_stats.json")),
                        "{'default':{'pitch_mean':0,'pitch_std':1}}");
    expect_invariant(c.dir);
}

static void test_fields_pass_through_in_order(void **state) {
    (void)state;
    corpus c = make_corpus(
        "{'key': 9007199254740993, 'text': 'Caf\\u0065\\u0301', 'snr': 1.10, 'tags': {'a': [null, NaN, -Infinity]}, "
        "'mel_filepath': 'm.npy', 'source': 'web', 'audio_filepath': 'c.wav', 'duration': 0.51}\n"
        "\n"
        "{'audio_filepath': 'a.wav', 'text': '1', 'normalized_text': 'one', 'source': 'book'}\n"
        "{'audio_filepath': 'b.wav', 'text_normalized': 'two', 'offset': 0.1, 'duration': 0.2}");
    build(c, 0, "features=[]");
    const char *expected = test_format(
        "{'key': 9007199254740993, 'text': 'Cafe\xCC\x81', 'snr': 1.10, 'tags': {'a': [null, NaN, -Infinity]}, "
        "'audio_filepath': "
        "'%s/audio/c.wav', 'duration': 0.5, 'normalized_text': 'Caf\xC3\xA9', 'source': {'mel_filepath': 'm.npy', "
        "'source': 'web', 'audio_filepath': 'c.wav'}}\n"
        "{'audio_filepath': '%s/audio/a.wav', 'text': '1', 'normalized_text': 'one', 'source': 'book', 'duration': "
        "0.5}\n"
        "{'audio_filepath': '%s/audio/b.wav', 'text_normalized': 'two', 'duration': 0.2, 'text': 'two', "
        "'normalized_text': 'two', 'source': {'audio_filepath': 'b.wav', 'offset': 0.1, 'duration': 0.2}}\n",
        c.dir, c.dir, c.dir);
    assert_string_equal(test_read(test_format("%s/train.jsonl", c.dir), NULL),
                        test_read(test_write_json(c.in, "expected", expected), NULL));
}

static void test_ids(void **state) {
    (void)state;
    const char *long_name = test_format("%0199d\xC3\xA9%040d.wav", 7, 0); /* the cut falls inside a character */
    corpus c =
        make_corpus(test_format(ENTRY("a.wav", "one", "") ENTRY("x/a.wav", "two", "") ENTRY("b.wav", "b", "")
                                    ENTRY("b.wav", "again", "") ENTRY("take 1.2.wav", "dots", "")
                                        ENTRY("%s", "long", "") ENTRY("c.wav", "c", "") ENTRY("gone/c.wav", "c", ""),
                                long_name));
    test_write_speech(c.in, "x/a.wav", (test_speech){.seconds = 0.3});
    test_write_speech(c.in, "take 1.2.wav", (test_speech){0});
    test_write_speech(c.in, long_name, (test_speech){0});
    const cJSON *report = build(c, 0, "max_rejected=0.5", "features=[energy]"),
                *entries = test_read_jsonl(c.dir, "train.jsonl");
    const char *ids[7];
    for (int i = 0; i < 7; i++) ids[i] = id_of(cJSON_GetArrayItem(entries, i));
    assert_true(strncmp(ids[0], "a-", 2) == 0 && strncmp(ids[1], "a-", 2) == 0 && strcmp(ids[0], ids[1]) != 0);
    assert_true(test_number_at(entries, "0/duration") == 0.5 && test_number_at(entries, "1/duration") == 0.3);
    assert_string_equal(ids[3], test_format("%s-2", ids[2]));
    assert_int_equal(test_number_at(finding(report, "duplicate_entry"), "line"), 4);
    assert_string_equal(ids[4], "take 1.2");
    assert_memory_equal(ids[5], test_format("%0199d-", 7), 200);
    assert_memory_equal(ids[6], "c-", 2); /* although its namesake was rejected */
    expect_invariant(c.dir);

    set_manifest(c, ENTRY("x/a.wav", "two", "") ENTRY("a.wav", "one", ""));
    expect_counts(build(c, 0, "features=[energy]"), 0, 2, 0, 0); /* ids do not depend on the order */
}

static void test_corpora_with_the_same_relative_paths(void **state) {
    (void)state;
    corpus c = make_corpus(ENTRY("a.wav", "one", ""));
    const char *other = test_write_json(c.in, "other/more.jsonl", ENTRY("a.wav", "two", ""));
    test_write_speech(c.in, "other/a.wav", (test_speech){.seconds = 0.3});
    assert_null(test_with_code(test_at(build(c, 0, other), "findings"), "duplicate_entry"));
    assert_true(test_number_at(test_read_jsonl(c.dir, "more.jsonl"), "0/duration") == 0.3);
    expect_invariant(c.dir);

    const char *ctm = test_write(c.in, "all.ctm", "a 1 0 0.3 x\n"); /* which of the two is it for? */
    build(c, 1, other, test_format("alignments=%s", ctm));
    assert_string_equal(rejections(c), "1:alignment_ambiguous 1:alignment_ambiguous");

    build(c, 0, other, "--val", test_write_json(c.in, "val.jsonl", ENTRY("a.wav", "one", "")));
    assert_string_equal(rejections(c), "1:in_both_splits");
    assert_int_equal(cJSON_GetArraySize(test_read_jsonl(c.dir, "more.jsonl")), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_names_types_and_shapes),
        cmocka_unit_test(test_default_files),
        cmocka_unit_test(test_no_tokenizer_means_no_tokens_and_no_prior),
        cmocka_unit_test(test_features_are_those_of_the_written_audio),
        cmocka_unit_test(test_interpolated_prior),
        cmocka_unit_test(test_means_per_token),
        cmocka_unit_test(test_pitch_statistics),
        cmocka_unit_test(test_a_hiss_has_no_pitch_statistics),
        cmocka_unit_test(test_fields_pass_through_in_order),
        cmocka_unit_test(test_ids),
        cmocka_unit_test(test_corpora_with_the_same_relative_paths),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
