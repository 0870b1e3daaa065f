/* A vocoder's data: manifests without text, build and verify with its YAML file, and verify --vocoder. */
#include "verify/verdict.h"

#include <stdlib.h>
#include <string.h>

#define YAML test_source_path("tests/trainers/vocoder/vocoder.yaml")
#define CLIP(name, more) "{'audio_filepath': '" name ".wav'" more "}\n"
#define SHORT_VALIDATION "val_min_duration=null"

/* Beside a, b and c, there are three clips that are shorter than a segment, and a stereo one. */
static corpus recordings(const char *training, const char *validation) {
    corpus c = make_corpus(training);
    test_write_speech(c.in, "short.wav", (test_speech){.f0_hz = 140, .seconds = 0.3});
    test_write_speech(c.in, "brief.wav", (test_speech){.f0_hz = 200, .seconds = 0.25});
    test_write_speech(c.in, "tiny.wav", (test_speech){.f0_hz = 300, .seconds = 0.2});
    test_write_speech(c.in, "stereo.wav", (test_speech){.f0_hz = 270, .seconds = 0.6, .n_channels = 2});
    test_write_json(c.in, "val.jsonl", validation);
    return c;
}

#define WITH_YAML(c) "--val", test_format("%s/val.jsonl", (c).in), "-c", YAML

#define verify_command(c, status, ...)                                                                                 \
    test_parse_json(                                                                                                   \
        expect_exit(status, test_run((test_command){WORDS("verify", "--json", "-c", YAML, "train_dataset=train.jsonl", \
                                                          "validation_datasets=val.jsonl", __VA_ARGS__),               \
                                                    .cwd = (c).in}))                                                   \
            .out)

static const char *args_of(corpus c) {
    return test_read(test_format("%s/nemo.args", c.dir), NULL);
}

static void test_manifest_lists_audio_without_text(void **state) {
    (void)state;
    corpus c = recordings("", "");
    const char *out = test_folder(), *train = test_format("%s/t.jsonl", out), *val = test_format("%s/v.jsonl", out);
    assert_contains(run_ttsprep(1, "manifest", c.in, "-o", train).err, "--no-text");
    test_write(c.in, "notes.txt", "of no clip");
    run_ttsprep(0, "manifest", c.in, "-o", train, "--no-text", "--strict", "--val", val, "--val-size", "2");
    assert_int_equal(cJSON_GetArraySize(test_read_jsonl(out, "t.jsonl")), 5);
    assert_int_equal(cJSON_GetArraySize(test_read_jsonl(out, "v.jsonl")), 2);
    assert_null(test_find(test_read_jsonl(out, "t.jsonl"), "0/text"));
    assert_contains(run_ttsprep(2, "manifest", c.manifest, "-o", train, "--no-text").err, "give that folder");
}

static void test_build_keeps_short_clips_only_for_validation(void **state) {
    (void)state;
    corpus c = recordings(CLIP("a", "") CLIP("short", "") CLIP("stereo", ", 'text': '12 %', 'tokens': ['x']"),
                          CLIP("tiny", ""));
    const cJSON *report = build(c, 0, WITH_YAML(c));
    expect_counts(report, 3, 0, 1, 0);
    assert_string_equal(rejections(c), "2:below_min_duration");
    assert_false(test_exists(c.dir, "sup_data"));
    assert_contains(args_of(c), "\nval_min_duration=null\n");
    assert_contains(test_text_at(report, "train_command"), "examples/tts/hifigan.py --config-path=");
    verify(0, c.dir, "--strict", "--deep");
    verify(0, "-c", YAML, test_format("train_dataset=%s/train.jsonl", c.dir),
           test_format("validation_datasets=%s/val.jsonl", c.dir), SHORT_VALIDATION, "--strict");
}

static void test_build_keeps_a_chosen_group_through_shards(void **state) {
    (void)state;
    corpus c = recordings(CLIP("a", "") CLIP("b", ""), CLIP("c", ""));
    for (int shard = 0; shard < 2; shard++)
        run_ttsprep(0, "build", c.manifest, "-o", c.dir, WITH_YAML(c), "hop=128", "model/generator=hop_128", "--shard",
                    test_format("%d/2", shard));
    run_ttsprep(0, "merge", c.dir);
    assert_contains(args_of(c), "++hop=128\nmodel/generator=hop_128\n");
}

static void test_layout_alone_fits_nemos_own_files(void **state) {
    (void)state;
    corpus c = recordings(CLIP("a", "") CLIP("short", ""), "");
    const cJSON *report = build(c, 0, "layout=nemo_vocoder", "-c", "44100");
    assert_contains(test_text_at(report, "train_command"), "--config-name=hifigan_44100.yaml");
    assert_contains(args_of(c), "\ntrain_n_segments=16384\n");
    expect_counts(build(c, 0, "layout=nemo_vocoder", "min_duration=0.25"), 2, 0, 0, 0);
    assert_contains(args_of(c), "\ntrain_n_segments=5376\n");
    assert_contains(run_ttsprep(2, "build", c.manifest, "-o", c.dir, "layout=nemo_vocoder", "hop_length=300").err,
                    "hop of 256 or 512");
}

static void test_build_refuses_what_cannot_train(void **state) {
    (void)state;
    corpus c = recordings(CLIP("a", ""), CLIP("c", ""));
    static const char *const cases[][3] = {{"--set", "hop_length=128", "upsample_rates make 256"},
                                           {"--set", "min_duration=0.1", "--set min_duration=0.38"},
                                           {"--set", "n_mels=64", "++model.generator.initial_input_size=64"},
                                           {"-q", "segment=8000", "segment=7936"}};
    for (size_t i = 0; i < TP_COUNT(cases); i++)
        assert_contains(run_ttsprep(2, "build", c.manifest, "-o", c.dir, WITH_YAML(c), cases[i][0], cases[i][1]).err,
                        cases[i][2]);
    assert_contains(test_text_at(finding(build(c, 0, WITH_YAML(c), "mels=true"), "settings_advice"), "message"),
                    "load_precomputed_mel");
    assert_contains(args_of(c), "\nmels=false\n");
}

static void test_file_without_its_groups_is_explained(void **state) {
    (void)state;
    corpus c = recordings(CLIP("a", ""), "");
    const char *lone = test_write(c.in, "lone.yaml", "defaults: [model/train_ds: usual]");
    assert_contains(run_ttsprep(2, "build", c.manifest, "-o", c.dir, "-c", lone).err, "model/train_ds/usual.yaml");
    assert_contains(run_ttsprep(2, "verify", "-c", lone).err, "model/train_ds/usual.yaml");
}

static void test_verify_finds_faults_of_the_clips(void **state) {
    (void)state;
    corpus c =
        recordings(CLIP("a", "") CLIP("gone", "") CLIP("stereo", "") CLIP("c", ""), CLIP("c", ", 'duration': 0.5"));
    assert_string_equal(codes_of(verify_command(c, 1, SHORT_VALIDATION), "error"),
                        "2:audio_missing 3:stereo_audio 4:in_both_splits");
    assert_contains(test_text_at(finding(verify_command(c, 1, "-q"), "empty_dataset"), "fix"), SHORT_VALIDATION);
}

static void test_short_clips_are_errors_if_they_can_fill_a_batch(void **state) {
    (void)state;
    corpus c = recordings(CLIP("a", "") CLIP("short", ""), CLIP("tiny", ""));
    assert_string_equal(codes_of(verify_command(c, 0, SHORT_VALIDATION), "warning"), "2:vocoder_short_clip");
    set_manifest(c, CLIP("a", "") CLIP("short", "") CLIP("b", ""));
    assert_string_equal(codes_of(verify_command(c, 1, SHORT_VALIDATION), "error"), "2:vocoder_short_clip");
}

static void test_verify_finds_faults_of_the_command(void **state) {
    (void)state;
    corpus c = recordings(CLIP("a", "") CLIP("b", ""), CLIP("c", ""));
    static const char *const cases[][2] = {
        {"model/generator=hop_128", "0:vocoder_generator"},
        {"model.preprocessor.nfilt=64", "0:vocoder_generator"},
        {"segment=8000", "0:vocoder_segments"},
        {"model.generator.upsample_kernel_sizes=[32,17]", "0:vocoder_generator"},
        {"segment=null", "0:vocoder_segments"},
        {"model.preprocessor.exact_pad=false", "0:vocoder_segments"},
        {"model.preprocessor.pad_to=5", "0:vocoder_segments"},
        {"model.train_ds.dataset.sample_rate=24000", "0:settings_disagree"},
        {"model.train_ds.dataset._target_=nemo.collections.tts.torch.data.VocoderDataset", "0:bad_target"}};
    verify_command(c, 0, "--strict");
    for (size_t i = 0; i < TP_COUNT(cases); i++)
        assert_string_equal(codes_of(verify_command(c, 1, cases[i][0]), "error"), cases[i][1]);
}

static void write_mel(corpus c, const char *name, int64_t n_bands, int64_t n_frames) {
    tp_error err;
    tp_buf file = {0};
    tp_pt_encoder encoder = {0};
    tp_tensor mel = {
        TP_FLOAT32, 2, {n_bands, n_frames}, test_keep(calloc((size_t)(n_bands * n_frames), sizeof(float)))};
    assert_ok(tp_npy_encode(&encoder, &mel, &err));
    for (size_t i = 0; i < TP_COUNT(encoder.pieces); i++)
        tp_buf_append(&file, encoder.pieces[i].data, encoder.pieces[i].size);
    test_write_bytes(c.in, name, file.data, file.size);
    tp_buf_free(&file);
    tp_pt_encoder_free(&encoder);
}

#define MEL(name) CLIP(name, ", 'mel_filepath': '" name ".npy'")

static void test_verify_reads_precomputed_mels(void **state) {
    (void)state;
    corpus c = recordings(MEL("a") MEL("b"), MEL("c"));
    write_mel(c, "a.npy", 80, CLIP_FRAMES);
    write_mel(c, "b.npy", 80, CLIP_FRAMES - 1);
    write_mel(c, "c.npy", 80, CLIP_FRAMES);
    verify_command(c, 0, "mels=true", "--strict");
    assert_string_equal(codes_of(verify_command(c, 1, "mels=true", "segment=11008"), "error"), "2:vocoder_short_clip");
    write_mel(c, "a.npy", 80, CLIP_FRAMES + 1);
    write_mel(c, "b.npy", CLIP_FRAMES, 80);
    set_manifest(c, MEL("a") MEL("b") MEL("short") CLIP("brief", ""));
    assert_string_equal(codes_of(verify_command(c, 1, "mels=true"), "error"),
                        "1:mel_length 2:bad_shape 3:file_missing 4:bad_field");
}

static void test_vocoder_is_held_to_a_folder(void **state) {
    (void)state;
    corpus c = make_corpus(THREE_ENTRIES);
    build(c, 0, "features=[]", "highfreq=7600", "hop_length=128");
    const cJSON *found = finding(verify(1, c.dir, "--vocoder", YAML), "vocoder_mel");
    assert_contains(test_text_at(found, "message"),
                    "hop_length is 128 here and 256 there, highfreq is 7600 here and 8000 there");
    assert_contains(test_text_at(found, "fix"), "`--set hop_length=256 --set highfreq=8000`");
    assert_contains(test_text_at(found, "fix"), "`hop=128 top_hz=7600` and a generator");
    build(c, 0, "features=[pitch]", "highfreq=7600", "hop_length=128", "--set", "hop_length=256", "--set",
          "highfreq=8000");
    assert_contains(run_ttsprep(0, "verify", c.dir, "--vocoder", YAML).out, "takes the same mel");
    assert_contains(run_ttsprep(2, "verify", c.dir, "--vocoder", test_source_path("tests/verify/training.yaml")).err,
                    "no vocoder");
}

static void test_vocoder_is_held_to_a_recipe(void **state) {
    (void)state;
    corpus c = make_corpus(THREE_ENTRIES);
    build(c, 0, "layout=ljspeech");
    verify(0, c.dir, "--vocoder", YAML);
    set_aside(c);
    build(c, 0, "layout=nemo_features");
    const cJSON *found = finding(verify(1, c.dir, "--vocoder", YAML), "vocoder_mel");
    assert_contains(test_text_at(found, "message"),
                    "mel_norm is null here and slaney there, log_zero_guard_value is 1 here");
    assert_null(strstr(test_text_at(found, "fix"), "build again"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_manifest_lists_audio_without_text),
        cmocka_unit_test(test_build_keeps_short_clips_only_for_validation),
        cmocka_unit_test(test_build_keeps_a_chosen_group_through_shards),
        cmocka_unit_test(test_layout_alone_fits_nemos_own_files),
        cmocka_unit_test(test_build_refuses_what_cannot_train),
        cmocka_unit_test(test_file_without_its_groups_is_explained),
        cmocka_unit_test(test_verify_finds_faults_of_the_clips),
        cmocka_unit_test(test_short_clips_are_errors_if_they_can_fill_a_batch),
        cmocka_unit_test(test_verify_finds_faults_of_the_command),
        cmocka_unit_test(test_verify_reads_precomputed_mels),
        cmocka_unit_test(test_vocoder_is_held_to_a_folder),
        cmocka_unit_test(test_vocoder_is_held_to_a_recipe),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
