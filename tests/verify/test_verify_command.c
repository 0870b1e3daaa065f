/* `ttsprep verify -c`, on a cache that a build stands in for. tests/nemo/ does the same with NeMo's own. */
#include "verify/verdict.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_WORDS = 80 };

#define verify_command(status, c, ...)                                                                                 \
    verify(status, "-c", TRAINING_YAML, test_format("train_dataset=%s/train.jsonl", (c).dir),                          \
           test_format("sup_data_path=%s/sup_data", (c).dir), "~model.validation_ds", __VA_ARGS__)
#define EMPTY_CACHE "sup_data_path=nowhere"
#define ADD(assignment) ("+model.train_ds.dataset." assignment)
#define TRIM "model.train_ds.dataset.trim=true"
#define TRIM_FUNCTION                                                                                                  \
    TRIM, ADD("trim_ref={_target_:hydra.utils.get_method,path:numpy.mean}"), "sup_data_types=[pitch,energy]"
#define EACH(code) "1:" code " 2:" code " 3:" code

static corpus built(const char *setting) {
    corpus c = make_corpus(THREE_ENTRIES);
    for (int i = 0; i < 3; i++)
        test_write_speech(c.in, test_format("%c.wav", 'a' + i),
                          (test_speech){.seconds = 1.3 + 0.21 * i, .f0_hz = 120 + 60 * i});
    build(c, 0, setting);
    return c;
}

static const char *message_of(const cJSON *report, const char *code) {
    return test_text_at(finding(report, code), "message");
}

static void test_sound_and_empty_caches_pass(void **state) {
    (void)state;
    corpus c = built(NULL);
    assert_string_equal(compact(test_at(verify_command(0, c, "--deep", "--strict"), "unchecked")), "[]");
    assert_int_equal(test_number_at(verify_command(0, c, EMPTY_CACHE, "--strict"), "utterances"), 3);
}

static void test_nemo_args_pass(void **state) {
    (void)state;
    corpus c = make_corpus(ENTRY("a.wav", "one", ", 'speaker': 'x'") ENTRY("b.wav", "two", ", 'speaker': 'y'"));
    build(c, 0, "-c", TRAINING_YAML, "n_window_stride=200", "model.train_ds.dataset.trim=true");
    const char *words[MAX_WORDS] = {"verify", "--json", "--deep", "--strict", "-c", TRAINING_YAML};
    char *rest = test_keep(strdup(test_read(test_format("%s/nemo.args", c.dir), NULL)));
    for (size_t n = 6; *rest; n++) {
        check(n + 1 < MAX_WORDS, "too many overrides");
        words[n] = strsep(&rest, "\n");
    }
    assert_int_equal(test_number_at(verify_at(__FILE__, __LINE__, 0, words, NULL), "utterances"), 4);
}

static void test_cause_of_a_stale_cache(void **state) {
    (void)state;
    const cJSON *report = verify_command(1, built("hop_length=300"), NULL);
    assert_string_equal(codes_of(report, "error"), EACH("pitch_length"));
    assert_contains(message_of(report, "pitch_length"), "index out of bounds in average_features");
    assert_contains(message_of(report, "pitch_length"), "300");
    assert_contains(test_text_at(finding(report, "pitch_length"), "fix"), "ttsprep build ");
}

static void test_prediction_for_an_empty_cache(void **state) {
    (void)state;
    const cJSON *report = verify_command(1, built(NULL), EMPTY_CACHE, "n_window_stride=128");
    assert_string_equal(codes_of(report, "error"), EACH("pitch_length"));
    assert_contains(message_of(report, "pitch_length"), "pitch will have 112 frames but the mel has 224");
    assert_contains(message_of(report, "pitch_length"), "a quarter of win_length=1024");
}

static void test_faults_in_the_settings(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"sup_data_types=[pitch,align_prior_matrix]", "0:sup_data_order"},
        {"sup_data_types=[align_prior_matrix]", "0:sup_data_types"},
        {"model.n_speakers=2", "0:sup_data_types"},
        {"model.preprocessor.sample_rate=24000", "0:settings_disagree"},
        {"sup_data_types=[align_prior_matrix,pitch,reference_audio]", "0:sup_data_types"},
        {"model.learn_alignment=false", "0:settings_disagree"},
        {"pitch_std=0", "0:pitch_stats"},
        {"+model.text_tokenizer.stresses=true", "0:bad_tokenizer"},
    };
    corpus c = built(NULL);
    for (size_t i = 0; i < TP_COUNT(cases); i++)
        assert_string_equal(codes_of(verify_command(1, c, cases[i][0]), "error"), cases[i][1]);
    assert_string_equal(codes_of(verify_command(0, c, "pitch_mean=400"), "warning"), "0:pitch_stats");
}

static void test_files_are_checked_under_unworkable_settings(void **state) {
    (void)state;
    const char *codes = codes_of(verify_command(1, built(NULL), "sample_rate=96000"), "error");
    assert_contains(codes, "0:window_too_short");
    assert_contains(codes, EACH("pitch_length"));
}

static void test_files_are_checked_under_invalid_values(void **state) {
    (void)state;
    corpus c = built(NULL);
    shorten(c.dir, "pitch", "b", 1);
    for (const char *const *bad = WORDS(ADD("pitch_fmin=0"), ADD("window=hanning")); *bad; bad++) {
        assert_string_equal(codes_of(verify_command(1, c, *bad), "error"), "0:bad_setting 2:pitch_length");
        assert_contains(run_ttsprep(2, "build", c.manifest, "-o", c.dir, "-c", TRAINING_YAML, *bad).err, "not valid");
        assert_contains(run_ttsprep(2, "verify", c.dir, "-c", TRAINING_YAML, *bad).err, "not valid");
        assert_contains(run_ttsprep(2, "config", "-c", TRAINING_YAML, *bad).err, "not valid");
    }
    for (const char *const *bad = WORDS("n_window_size=0", "n_window_stride=0", "sample_rate=0", "sample_rate=-5");
         *bad; bad++)
        assert_contains(codes_of(verify_command(1, c, *bad, "--deep"), "error"), "0:bad_setting");
}

static void test_numeric_trim_reference(void **state) {
    (void)state;
    corpus c = built(NULL);
    verify_command(0, c, "--strict", TRIM, ADD("trim_top_db=6"), ADD("trim_ref=0"));
    assert_string_equal(codes_of(verify_command(1, c, TRIM, ADD("trim_ref=1e6")), "error"), EACH("too_short"));
}

static void test_trim_function(void **state) {
    (void)state;
    corpus c = built(NULL);
    shorten(c.dir, "pitch", "a", 3);
    shorten(c.dir, "energy", "a", 3);
    assert_contains(compact(test_at(verify_command(0, c, TRIM_FUNCTION, "--deep"), "unchecked")), "trim_ref");
    shorten(c.dir, "energy", "a", 1);
    overwrite(c.dir, "pitch", "b", 5, -3);
    test_write_speech(c.dir, "audio/c.wav", (test_speech){.seconds = 1.65});
    assert_string_equal(codes_of(verify_command(1, c, TRIM_FUNCTION), "error"),
                        "1:energy_length 2:pitch_not_hz 3:pitch_length 3:energy_length");
}

static void test_segments(void **state) {
    (void)state;
    corpus c = built(NULL);
    shorten(c.dir, "pitch", "a", 1);
    assert_string_equal(codes_of(verify_command(1, c, ADD("segment_max_duration=1.6")), "error"),
                        "1:pitch_length 3:random_segment 3:pitch_length");
    assert_string_equal(codes_of(verify_command(1, c, ADD("segment_max_duration=1.6"), EMPTY_CACHE), "error"),
                        "3:random_segment");
}

/* With an empty cache and a manifest of these lines, in which paths start from the corpus's inputs. */
static const cJSON *verify_lines(int status, corpus c, const char *lines, const char *override) {
    set_manifest(c, lines);
    test_result result =
        test_run((test_command){WORDS("verify", "--json", "-c", TRAINING_YAML, "train_dataset=train.jsonl", EMPTY_CACHE,
                                      "~model.validation_ds", override),
                                .cwd = c.in});
    return test_parse_json(expect_exit(status, result).out);
}

static void test_audio_is_read_as_nemo_reads_it(void **state) {
    (void)state;
    corpus c = make_corpus(THREE_ENTRIES);
    size_t size;
    char *bytes = (char *)test_read(test_format("%s/a.wav", c.in), &size);
    test_write_bytes(c.in, "upper.WAV", bytes, size);
    test_write_bytes(c.in, "short.wav", bytes, size - 2);
    test_write_bytes(c.in, "cut.wav", bytes, size - RATE_HZ / 8);
    memset((char *)memmem(bytes, size, "data", 4) + 4, 0, 4);
    test_write_bytes(c.in, "piped.wav", bytes, size);
    const char *lines = ENTRY("upper.WAV", "one", "") ENTRY("short.wav", "one", "") ENTRY("cut.wav", "one", "")
        ENTRY("piped.wav", "one", "");
    for (const char *const *option = WORDS("--deep", TRIM); *option; option++) {
        const cJSON *report = verify_lines(1, c, lines, *option);
        assert_string_equal(codes_of(report, "warning"), "1:audio_needs_ffmpeg 2:audio_truncated");
        assert_string_equal(codes_of(report, "error"), "3:audio_truncated 4:audio_undecodable");
    }
}

static void test_lines_that_python_reads(void **state) {
    (void)state;
    const char *lines =
        ENTRY("a.wav", "one", ", 'duration': NaN") ENTRY("b.wav", "two \\ud83d \\ud83d\\ude00 \\ude00", "");
    const cJSON *report = verify_lines(0, make_corpus(""), lines, NULL);
    assert_int_equal(test_number_at(report, "utterances"), 2);
    assert_string_equal(codes_of(report, "warning"), "1:duration_differs");
    assert_string_equal(codes_of(verify_lines(1, make_corpus(""), ENTRY("a.wav", "...", ""), NULL), "error"),
                        "1:no_tokens");
}

static void test_speakers_that_the_dataset_does_not_read(void **state) {
    (void)state;
    corpus c = make_corpus("");
    const char *ids = ENTRY("a.wav", "one", ", 'speaker': 0") ENTRY("b.wav", "two", ", 'speaker': 2");
    assert_string_equal(test_text_at(finding(verify_lines(0, c, ids, NULL), "speakers_ignored"), "fix"),
                        "train with 'sup_data_types=[align_prior_matrix,pitch,speaker_id]' model.n_speakers=3");
    const char *names = ENTRY("a.wav", "one", ", 'speaker': 'x'") ENTRY("b.wav", "two", ", 'speaker': 'y'");
    assert_contains(test_text_at(finding(verify_lines(0, c, names, NULL), "speakers_ignored"), "fix"), "ttsprep build");
    verify_lines(0, c, ENTRY("a.wav", "one", ", 'speaker': 'x'") ENTRY("b.wav", "two", ", 'speaker': 'x'"), "--strict");
}

static void test_what_cannot_be_checked_is_said(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"+model.text_normalizer._target_=nemo_text_processing.text_normalization.normalize.Normalizer",
         "text normalizer"},
        {"model.text_tokenizer._target_=my.Tokenizer", "the text's tokens"},
        {"+model.text_tokenizer.non_default_punct_list=['...','!']", "non_default_punct_list"},
        {"+model.text_tokenizer.non_default_punct_list=[]", "non_default_punct_list"},
        {"+model.text_tokenizer={_target_:nemo.collections.tts.torch.tts_tokenizers.IPATokenizer,g2p:{_target_:"
         "nemo.collections.tts.g2p.modules.IPAG2P,phoneme_dict:{ONE:[[w,a,n]]}}}",
         "mapping"},
    };
    corpus c = built(NULL);
    test_write_json(c.dir, "train.jsonl", test_format(ENTRY("%s/audio/a.wav", "one", ""), c.dir));
    for (size_t i = 0; i < TP_COUNT(cases); i++)
        assert_contains(compact(test_at(verify_command(0, c, "--strict", "--nemo=2.4", cases[i][0]), "unchecked")),
                        cases[i][1]);
}

static void test_needed_value_is_asked_for(void **state) {
    (void)state;
    assert_contains(run_ttsprep(2, "verify", "-c", TRAINING_YAML, "sup_data_path=x").err, "add train_dataset=");
}

static void test_ignore_file(void **state) {
    (void)state;
    corpus c = built(NULL);
    const char *audio = test_format("%s/audio/b.wav", c.dir);
    tp_buf pickle = {0};
    tp_buf_printf(&pickle, "\x80\x04]\x8C%c%sa.", (int)strlen(audio), audio);
    const char *list = test_write_bytes(c.in, "ignore.pkl", test_keep(pickle.data), pickle.size);
    const char *override = test_format("model.train_ds.dataset.ignore_file=%s", list);
    shorten(c.dir, "pitch", "b", 1);
    assert_string_equal(codes_of(verify_command(1, c, NULL), "error"), "2:pitch_length");
    assert_int_equal(test_number_at(verify_command(0, c, override), "utterances"), 2);

    corpus again = corpus_at(test_format("%s/train.jsonl", c.dir));
    expect_counts(build(again, 0, "-c", TRAINING_YAML, override), 2, 0, 1, 0);
    assert_contains(rejections(again), "2:");
    assert_int_equal(test_number_at(verify(0, again.dir, "--strict"), "utterances"), 2);

    test_write(c.in, "ignore.pkl", audio);
    assert_string_equal(codes_of(verify_command(1, c, override), "error"), "0:bad_ignore_file 2:pitch_length");
    test_write(c.in, "ignore.pkl", "\x80\x04K\x01.");
    assert_contains(run_ttsprep(2, "build", c.manifest, "-o", again.dir, test_format("ignore_file=%s", list)).err,
                    "not a pickled list");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_sound_and_empty_caches_pass),
        cmocka_unit_test(test_nemo_args_pass),
        cmocka_unit_test(test_cause_of_a_stale_cache),
        cmocka_unit_test(test_prediction_for_an_empty_cache),
        cmocka_unit_test(test_faults_in_the_settings),
        cmocka_unit_test(test_files_are_checked_under_unworkable_settings),
        cmocka_unit_test(test_files_are_checked_under_invalid_values),
        cmocka_unit_test(test_numeric_trim_reference),
        cmocka_unit_test(test_trim_function),
        cmocka_unit_test(test_segments),
        cmocka_unit_test(test_audio_is_read_as_nemo_reads_it),
        cmocka_unit_test(test_lines_that_python_reads),
        cmocka_unit_test(test_speakers_that_the_dataset_does_not_read),
        cmocka_unit_test(test_what_cannot_be_checked_is_said),
        cmocka_unit_test(test_needed_value_is_asked_for),
        cmocka_unit_test(test_ignore_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
