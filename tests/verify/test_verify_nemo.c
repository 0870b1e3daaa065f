/* What each version of NeMo would refuse, and the fixes as a shell runs them. tests/nemo/ asks NeMo itself. */
#include "trainers/nemo/remedy.h"
#include "verify/verdict.h"

#include <sndfile.h>
#include <stdlib.h>
#include <string.h>

#define LINE "{\"audio_filepath\": \"a.wav\", \"text\": \"one\", \"duration\": 0.5}"
#define PRETTY "{\n  \"audio_filepath\": \"a.wav\",\n  \"text\": \"one\",\n  \"duration\": 0.5\n}\n"
#define MARK "\xEF\xBB\xBF"
#define TTS "nemo.collections.tts."
#define TOKENIZERS "nemo.collections.common.tokenizers.text_to_speech.tts_tokenizers."
#define DATASET "model.train_ds.dataset."
#define ADD(assignment) ("+" DATASET assignment)

#define run_in(c, ...) test_run((test_command){WORDS(__VA_ARGS__), .cwd = (c).in})
#define COMMAND "-c", TRAINING_YAML, "train_dataset=train.jsonl", "sup_data_path=sup", "~model.validation_ds"
#define verify_in(status, c, ...) test_parse_json(expect_exit(status, run_in(c, "verify", "--json", __VA_ARGS__)).out)

static const char *versions_of(const cJSON *report, const char *code) {
    return compact(test_at(finding(report, code), "nemo_versions"));
}

/* Runs a printed fix as if it were pasted into a shell in the corpus's folder. */
static void run_fix(corpus c, const char *fix) {
    tp_buf script = {0};
    tp_buf_printf(&script, "cd '%s' && ttsprep() { %s '%s' \"$@\" --quiet >/dev/null; } && %s", c.in, CROSS_EMULATOR,
                  TTSPREP_COMMAND, fix);
    check(system(test_keep(script.data)) == 0, "it failed: %s", fix); /* NOLINT(cert-env33-c): that is the test */
    assert_false(test_exists(c.in, "RAN"));
}

static const char *fix_of(const cJSON *report, const char *code) {
    return test_text_at(finding(report, code), "fix");
}

/* A corpus with the features for features.yaml, which has TextToSpeechDataset. */
static corpus with_features(void) {
    corpus c = make_corpus(LINE "\n");
    test_write(c.in, "features.yaml",
               "featurizers:\n"
               "  pitch: {_target_: " TTS "parts.preprocessing.features.PitchFeaturizer}\n"
               "meta: {manifest_path: train.jsonl, audio_dir: ., feature_dir: f}\n"
               "model:\n"
               "  train_ds:\n"
               "    dataset:\n"
               "      _target_: " TTS "data.text_to_speech_dataset.TextToSpeechDataset\n"
               "      dataset_meta: {all: '${meta}'}\n"
               "      featurizers: ${featurizers}\n");
    run_fix(c, fix_of(verify_in(1, c, "-c", "features.yaml"), "file_missing"));
    return c;
}

static void test_manifests_are_read_as_each_dataset_reads_them(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        /* the file, the errors with TTSDataset, and those with TextToSpeechDataset */
        {PRETTY, "0:manifest_format", "0:manifest_format"},
        {PRETTY PRETTY, "0:manifest_format", "0:manifest_format"},
        {"{\"audio_filepath\": \"a.wav\",\n\"text\": \"one\", \"duration\": 0.5}", "0:manifest_format",
         "0:manifest_format"},
        {LINE "\n" MARK LINE "\n", "2:manifest_format", "2:manifest_format"},
        {LINE "\r\r\n" LINE "\r\r\n", "0:manifest_format", ""},
        {LINE "\n  ", "2:manifest_format", ""},
        {LINE "\r" LINE "\r", "", ""},
        {" \t" LINE " \t\r\n", "", ""},
        {LINE LINE "\n", "1:bad_json", "1:bad_json"},
        {LINE ",\n" LINE "\n", "1:bad_json", "1:bad_json"},
        {LINE "\x1A", "1:bad_json", "1:bad_json"},
        {LINE "\f\n", "1:bad_json", ""},
        {LINE "\n\xC2\xA0\n", "2:bad_json", ""},
        {"{\"audio_filepath\": \"a.wav\",\f\"text\": \"one\", \"duration\": 0.5}", "1:bad_json", "1:bad_json"},
        {"{\"audio_filepath\": \"a.wav\", \"text\": \"on\\users\", \"duration\": 0.5}", "1:bad_json", "1:bad_json"},
    };
    corpus c = with_features();
    for (size_t i = 0; i < TP_COUNT(cases); i++) {
        test_write(c.in, "train.jsonl", cases[i][0]);
        const cJSON *cached = verify_in(cases[i][1][0] != 0, c, COMMAND);
        assert_string_equal(codes_of(cached, "error"), cases[i][1]);
        assert_string_equal(codes_of(verify_in(cases[i][2][0] != 0, c, "-c", "features.yaml"), "error"), cases[i][2]);
        if (strstr(cases[i][1], "format") && strstr(fix_of(cached, "manifest_format"), "ttsprep"))
            run_fix(c, fix_of(cached, "manifest_format"));
    }
}

static void test_the_fix_for_a_code_page(void **state) {
    (void)state;
    corpus c = make_corpus("");
    test_write_json(c.in, "-it's.json",
                    ENTRY("a.wav",
                          "dobr\xFD ve\xE8"
                          "er",
                          ""));
    const char *fix = fix_of(verify_in(1, c, COMMAND, "train_dataset=\"-it's.json\""), "bad_encoding");
    const char *start = "`iconv -f NAME", *rest = strstr(fix, start) + strlen(start);
    run_fix(c, test_format("iconv -f windows-1250%.*s", (int)strcspn(rest, "`"), rest));
    assert_contains(test_read(test_format("%s/-it's.json.utf8", c.in), NULL), "dobrý večer");
}

static void test_other_files_are_read_as_python_reads_them(void **state) {
    (void)state;
    corpus c = with_features();
    test_write_json(c.in, "train.jsonl", ENTRY("a.wav", "one", ", 'duration': 0.5, 'speaker': 'x'"));
    test_write_json(c.in, "speakers.json", MARK "{'x': 0}");
    test_write_json(c.in, "stats.json", MARK "{'default': {'pitch_mean': 120, 'pitch_std': 9}}");
    const cJSON *report = verify_in(1, c, "-c", "features.yaml", ADD("speaker_path=speakers.json"));
    assert_contains(test_text_at(finding(report, "bad_json"), "message"), "speakers.json: the file begins with a byte");
    report = verify_in(1, c, COMMAND, "pitch_mean=null", "pitch_std=null", ADD("pitch_stats_path=stats.json"));
    assert_string_equal(codes_of(report, "error"), "0:bad_json");
    run_fix(c, "iconv -t UTF-16 features.yaml >wide.yaml");
    assert_string_equal(codes_of(verify_in(1, c, "-c", "wide.yaml"), "error"), "0:bad_encoding");
}

static void test_what_stops_one_version(void **state) {
    (void)state;
    corpus c = make_corpus(LINE "\n");
    test_write(c.in, "list.json", "[\"b.wav\"]");
    test_write(c.in, "list.pkl",
               "\x80\x04]\x8C\x05"
               "b.wava.");
    const char *json = DATASET "ignore_file=list.json", *pickle = DATASET "ignore_file=list.pkl";
    assert_string_equal(versions_of(verify_in(0, c, COMMAND, json), "bad_ignore_file"), "['2.4']");
    assert_string_equal(versions_of(verify_in(0, c, COMMAND, pickle), "bad_ignore_file"), "['3.0']");
    const char *text = run_in(c, "verify", COMMAND, json).out;
    assert_contains(text, "warning: bad_ignore_file, in NeMo 2.4\n");
    assert_contains(text, "only for   NeMo 3.0");
    verify_in(1, c, COMMAND, json, "--strict");
    verify_in(0, c, COMMAND, json, "--strict", "--nemo", "3.0");
    assert_string_equal(codes_of(verify_in(1, c, COMMAND, json, "--nemo=2.4"), "error"), "0:bad_ignore_file");
    assert_string_equal(codes_of(verify_in(1, c, COMMAND, json, "model.text_tokenizer._target_=my.Tokenizer"), "error"),
                        "0:bad_ignore_file 0:bad_target");
    assert_string_equal(versions_of(verify_in(1, c, COMMAND, "pitch_std=0"), "pitch_stats"), "['2.4','3.0']");
    assert_contains(expect_exit(2, run_in(c, "verify", COMMAND, "--nemo=1.23")).err, "give 2.4 or 3.0");
    test_write(c.in, "list.pkl",
               "\x80\x04\x8C\x05"
               "a.wav.");
    assert_string_equal(codes_of(verify_in(1, c, COMMAND, pickle), "error"), "0:bad_ignore_file");

    c = with_features();
    assert_string_equal(versions_of(verify_in(0, c, "-c", "features.yaml"), "bad_target"), "['3.0']");
    verify_in(0, c, "-c", "features.yaml", "--strict", "--nemo=2.4");
}

static void test_tokenizers_of_3_0_are_unchecked(void **state) {
    (void)state;
    corpus c = make_corpus(ENTRY("a.wav", "नमक", ""));
    test_write(c.in, "latin.txt", "ONE  wan\n");
    test_write(c.in, "hindi.txt", "नमक  nəmək\n");
    const char *ipa = "+model.text_tokenizer={_target_:" TOKENIZERS "IPATokenizer,g2p:{_target_:" TTS
                      "g2p.models.i18n_ipa.IpaG2p,phoneme_dict:latin.txt}}";
    static const char *const cases[][2] = {
        {"+model.text_tokenizer.locale=hi-IN", "bad_tokenizer"},
        {"+model.text_tokenizer.g2p.locale=ar-MSA", "bad_tokenizer"},
        {"+model.text_tokenizer.locale_specific_punct=false", "bad_tokenizer"},
        {"model.text_tokenizer.g2p.phoneme_dict=hindi.txt", "bad_tokenizer"},
        {"model.text_tokenizer._target_=" TOKENIZERS "HindiCharsTokenizer", "bad_target"}};
    for (size_t i = 0; i < TP_COUNT(cases); i++) {
        const cJSON *report = verify_in(0, c, COMMAND, ipa, cases[i][0]);
        assert_string_equal(versions_of(report, cases[i][1]), "['2.4']");
        assert_contains(compact(test_at(report, "unchecked")), "the text's tokens");
        verify_in(0, c, COMMAND, ipa, cases[i][0], "--nemo=3.0", "--strict");
        verify_in(1, c, COMMAND, ipa, cases[i][0], "--nemo=2.4");
    }
    assert_string_equal(codes_of(verify_in(1, c, COMMAND, ipa, "+model.text_tokenizer.locale=xx-XX"), "error"),
                        "0:bad_tokenizer");
    set_manifest(c, LINE "\n");
    assert_contains(compact(test_at(verify_in(0, c, COMMAND, ipa, "+model.text_tokenizer.locale=ja-JP"), "unchecked")),
                    "three more marks");
}

static void test_old_class_paths(void **state) {
    (void)state;
    corpus c = make_corpus(LINE "\n");
    test_write(c.in, "words.txt", "ONE  W AH1 N\n");
#define OLD_PATHS                                                                                                      \
    DATASET "_target_=" TTS "torch.data.TTSDataset",                                                                   \
        "+model.lookup._target_=" TTS "modules.speaker_modules.SpeakerLookupTable",                                    \
        "+model.text_tokenizer={_target_:" TTS "torch.tts_tokenizers.EnglishPhonemesTokenizer,g2p:{_target_:"          \
        "nemo_text_processing.g2p.modules.EnglishG2p,phoneme_dict:words.txt},stresses:true}"
    const cJSON *report = verify_in(1, c, COMMAND, OLD_PATHS);
    assert_string_equal(codes_of(report, "error"), "0:bad_target 0:bad_target 0:bad_target");
    const char *fix = fix_of(report, "bad_target");
    assert_contains(fix, DATASET "_target_=" TTS "data.dataset.TTSDataset");
    assert_contains(fix, "g2p._target_=" TTS "g2p.models.en_us_arpabet.EnglishG2p");
    assert_contains(fix, "lookup._target_=" TTS "modules.submodules.SpeakerLookupTable");

    expect_exit(0, run_in(c, "build", "train.jsonl", "-o", "out", COMMAND, OLD_PATHS));
    run_fix(c, test_format("IFS='\n'; set -f; ttsprep verify --strict -c '%s' $(cat out/nemo.args)", TRAINING_YAML));
}

static void test_audio_that_libsndfile_cannot_read(void **state) {
    (void)state;
    corpus c = make_corpus(ENTRY("a.m4a", "one", "") ENTRY("b.flac", "two", ""));
    test_write_bytes(c.in, "a.m4a",
                     "\0\0\0\x1C"
                     "ftypM4A \0\0\2\0M4A isomiso2",
                     28);
    size_t size;
    const char *flac =
        test_write_speech(c.in, "b.flac", (test_speech){.seconds = 3, .format = SF_FORMAT_FLAC | SF_FORMAT_PCM_16});
    char *bytes = (char *)test_read(flac, &size);
    memset(bytes + size / 3, 0x55, 200);
    test_write_bytes(c.in, "b.flac", bytes, size);
    const cJSON *report = verify_in(1, c, COMMAND);
    assert_string_equal(codes_of(report, "error"), "1:audio_undecodable 1:audio_needs_ffmpeg 2:audio_undecodable");
    assert_string_equal(versions_of(report, "audio_undecodable"), "['3.0']");
    assert_string_equal(versions_of(report, "audio_needs_ffmpeg"), "['2.4']");
}

static void test_floats_at_the_scale_of_integers(void **state) {
    (void)state;
    corpus c = make_corpus(ENTRY("a.wav", "one", "") ENTRY("b.wav", "two", ""));
    static float samples[CLIP_SAMPLES];
    for (int i = 0; i < CLIP_SAMPLES; i++) samples[i] = i / 60 % 2 ? 1.2F : -1.2F;
    test_write_samples(c.in, "a.wav", samples, CLIP_SAMPLES, (test_speech){.format = SF_FORMAT_WAV | SF_FORMAT_FLOAT});
    for (int i = 0; i < CLIP_SAMPLES; i++) samples[i] *= 9000;
    test_write_samples(c.in, "b.wav", samples, CLIP_SAMPLES, (test_speech){.format = SF_FORMAT_WAV | SF_FORMAT_FLOAT});
    for (const char *const *trim = WORDS(DATASET "trim=false", DATASET "trim=true"); *trim; trim++)
        assert_string_equal(codes_of(verify_in(1, c, COMMAND, *trim), "error"), "2:audio_out_of_range");
}

static void test_deep_passes_over_edge_frames(void **state) {
    (void)state;
    corpus c = make_corpus(LINE "\n");
    build(c, 0, "features=[log_mel,pitch,energy]", "hop_length=128");
    const char *manifest = test_format("train_dataset=%s/train.jsonl", c.dir),
               *cache = test_format("sup_data_path=%s/sup_data", c.dir);
    int n_frames = 1 + CLIP_SAMPLES / 128;
    for (int t = 0; t < n_frames; t = t == 3 ? n_frames - 4 : t + 1) {
        overwrite(c.dir, "energy", "a", t, 900);
        for (int band = 0; band < 80; band++) overwrite(c.dir, "log_mel", "a", band * n_frames + t, 9);
    }
    verify_in(0, c, COMMAND, manifest, cache, "n_window_stride=128", "sup_data_types=[log_mel,pitch,energy]", "--deep");
    for (int t = 10; t < 20; t++) overwrite(c.dir, "energy", "a", t, 900);
    verify_in(1, c, COMMAND, manifest, cache, "n_window_stride=128", "sup_data_types=[log_mel,pitch,energy]", "--deep");
}

static void test_fixes_run_whatever_the_names(void **state) {
    (void)state;
    for (const char *const *name = WORDS("a $(touch RAN) b", "it's `touch RAN`", "-j", "k=v", "=x;touch RAN"); *name;
         name++) {
        corpus c = with_features();
        const char *manifest = test_format("%s.json", *name), *validation = test_format("%s/%s", *name, manifest);
        test_write(c.in, manifest, MARK LINE);
        test_write_json(c.in, validation, ENTRY("b.wav", "two", ""));
        const cJSON *report = verify_in(1, c, "-c", TRAINING_YAML, test_format("train_dataset=\"%s\"", manifest),
                                        test_format("validation_datasets=\"%s\"", validation),
                                        test_format("sup_data_path=\"%s\"", *name));
        run_fix(c, fix_of(report, "manifest_format"));
        assert_true(test_exists(c.in, test_format("%s-ttsprep/nemo.args", *name)));

        test_write(c.in, manifest, LINE);
        const char *meta = test_format("meta={manifest_path:\"%s\",feature_dir:\"%s\"}", manifest, *name);
        run_fix(c, fix_of(verify_in(1, c, "-c", "features.yaml", meta), "file_missing"));
        verify_in(0, c, "-c", "features.yaml", meta);
    }
}

static void test_fix_with_a_trim_function(void **state) {
    (void)state;
    corpus c = make_corpus(MARK LINE);
    run_fix(c, fix_of(verify_in(1, c, COMMAND, (DATASET "trim=true"),
                                ADD("trim_ref={_target_:hydra.utils.get_method,path:numpy.mean}")),
                      "manifest_format"));
}

static void test_the_build_command_takes_more_words(void **state) {
    (void)state;
    corpus c = make_corpus(MARK LINE);
    tp_verify verify = {.rebuild = fix_of(verify_in(1, c, COMMAND), "manifest_format"),
                        .lock = PTHREAD_MUTEX_INITIALIZER};
    const char *fix = tp_remedy_with(&verify, "--set hop_length=128");
    assert_ptr_equal(tp_remedy_with(&verify, "--set hop_length=128"), fix);
    run_fix(c, fix);
    assert_int_equal(test_read_tensor(test_format("%s/sup-ttsprep", c.in), "pitch", "a").shape[0],
                     1 + CLIP_SAMPLES / 128);
    verify.rebuild = "run the build again";
    assert_null(tp_remedy_with(&verify, "--set hop_length=128"));
    tp_strings_free(&verify.strings);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_manifests_are_read_as_each_dataset_reads_them),
        cmocka_unit_test(test_the_fix_for_a_code_page),
        cmocka_unit_test(test_other_files_are_read_as_python_reads_them),
        cmocka_unit_test(test_what_stops_one_version),
        cmocka_unit_test(test_tokenizers_of_3_0_are_unchecked),
        cmocka_unit_test(test_old_class_paths),
        cmocka_unit_test(test_audio_that_libsndfile_cannot_read),
        cmocka_unit_test(test_floats_at_the_scale_of_integers),
        cmocka_unit_test(test_deep_passes_over_edge_frames),
        cmocka_unit_test(test_fixes_run_whatever_the_names),
        cmocka_unit_test(test_fix_with_a_trim_function),
        cmocka_unit_test(test_the_build_command_takes_more_words),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
