/* `ttsprep verify DIR` on what a build wrote, sound and with planted faults. */
#include "verify/verdict.h"

#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define ALL_FEATURES "features=[log_mel,pitch,energy,align_prior_matrix,voiced_mask,p_voiced]"
#define LIST(dtype, type, ...) ((tp_tensor){dtype, 1, {TP_COUNT(((type[]){__VA_ARGS__}))}, (type[]){__VA_ARGS__}})
#define INTS(...) LIST(TP_INT64, int64_t, __VA_ARGS__)

static corpus built(const char *lines) {
    corpus c = make_corpus(lines);
    build(c, 0, ALL_FEATURES);
    return c;
}

/* The second entry must have these errors and no others, on the CPU and on the emulated GPU. */
static void expect_errors(corpus c, const char *codes, const char *message_part) {
    const cJSON *on_cpu = verify(1, c.dir, "--device=cpu");
    assert_string_equal(codes_of(on_cpu, "error"), codes);
    assert_contains(compact(test_at(on_cpu, "findings")), message_part);
    const cJSON *on_gpu = verify_at(__FILE__, __LINE__, 1, WORDS("verify", c.dir, "--json", "--device=cuda"),
                                    WORDS("TTSPREP_CUDA_MODULE=" EMULATED_MODULE));
    assert_string_equal(test_text_at(on_gpu, "device"), "cuda-emulated");
    assert_string_equal(compact(test_at(on_gpu, "findings")), compact(test_at(on_cpu, "findings")));
}

static void test_builds_pass(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {THREE_ENTRIES, ALL_FEATURES},
        {LABELLED_ENTRIES, ALL_FEATURES},
        {THREE_ENTRIES, "-c96000"},
        {THREE_ENTRIES, "win_length=801", "hop_length=225"},
        {THREE_ENTRIES, "trim=true", "use_beta_binomial_interpolator=true"},
        {THREE_ENTRIES, "link_audio=true", "features=[pitch]"},
        {THREE_ENTRIES, "sample_rate=16000", "resampler=sinc_fastest"},
        {ENTRY("a.wav", "one", ", 'speaker': 'x'") ENTRY("b.wav", "two", ", 'speaker': 'y'")
             ENTRY("c.wav", "three", ", 'speaker': 'x', 'offset': 0.1, 'duration': 0.3")},
    };
    for (size_t i = 0; i < TP_COUNT(cases); i++) {
        corpus c = make_corpus(cases[i][0]);
        build(c, 0, cases[i][1], cases[i][2]);
        assert_string_equal(compact(verify(0, c.dir, "--deep", "--strict", "--device=cpu")),
                            "{'ok':true,'utterances':3,'device':'cpu','unchecked':[],'findings':[]}");
    }
}

static void test_samples_pass(void **state) {
    (void)state;
    corpus c = corpus_at(test_source_path("data-samples/manifest.jsonl"));
    build(c, 0, ALL_FEATURES, "--val", test_source_path("data-samples/val.jsonl"));
    assert_int_equal(test_number_at(verify(0, c.dir, "--deep", "--strict"), "utterances"), 12);
}

static void test_a_frame_short(void **state) {
    (void)state;
    static const char *const cases[][2] = {{"log_mel", "mel_length"},         {"pitch", "pitch_length"},
                                           {"energy", "energy_length"},       {"align_prior_matrix", "prior_shape"},
                                           {"voiced_mask", "voicing_length"}, {"p_voiced", "voicing_length"}};
    for (size_t i = 0; i < TP_COUNT(cases); i++) {
        corpus c = built(LABELLED_ENTRIES);
        shorten(c.dir, cases[i][0], "b", 1);
        expect_errors(c, test_format("2:file_modified 2:%s", cases[i][1]), "43 frames but the mel has 44");
    }
}

static void test_wrong_tensors(void **state) {
    (void)state;
    static const float zeros[80 * CLIP_FRAMES];
    const struct {
        const char *kind;
        tp_tensor tensor;
        const char *codes, *message_part;
    } cases[] = {
        {"durations", INTS(10, 14, 21), "duration_sum", "sum to 45 frames but the mel has 44"},
        {"durations", INTS(10, 14, 19), "duration_sum", "sum to 43 frames but the mel has 44"},
        {"durations", INTS(25, -1, 20), "duration_negative", "index 1 is negative (-1)"},
        {"durations", INTS(INT64_MAX, INT64_MAX, 46), "duration_overflow", "overflows int64"},
        {"durations", INTS(24, 20), "duration_count 2:token_means 2:token_means", "2 durations for 3 tokens"},
        {"durations", LIST(TP_INT32, int32_t, 10, 14, 20), "bad_dtype", "is int32"},
        {"durations", LIST(TP_FLOAT32, float, 10.5F, 13.5F, 20), "bad_dtype", "is float32"},
        {"tokens", LIST(TP_INT32, int32_t, 1, 2, 1), "bad_dtype", "is int32"},
        {"tokens", LIST(TP_FLOAT32, float, 1, 2, 1), "bad_dtype", "is float32"},
        {"tokens", INTS(1, 1000, 1), "token_out_of_range", "index 1 has id 1000"},
        {"tokens", INTS(1, 1, -1), "token_out_of_range", "index 2 has id -1"},
        {"pitch", {TP_FLOAT32, 1, {CLIP_FRAMES + 1}, zeros}, "pitch_length", "silently wrong targets"},
        {"pitch", {TP_FLOAT32, 2, {1, CLIP_FRAMES}, zeros}, "bad_shape", "[1, 44], not [frames]"},
        {"log_mel", {TP_FLOAT32, 3, {1, CLIP_FRAMES, 80}, zeros}, "bad_shape", "not [1, 80, frames]"},
        {"align_prior_matrix", {TP_FLOAT32, 2, {CLIP_FRAMES, 4}, zeros}, "prior_shape", "4 columns"},
        {"token_pitch", LIST(TP_FLOAT32, float, 1, 2, 3), "token_means", "has 1 for token 0"},
        {"token_energy", LIST(TP_FLOAT32, float, 1, 2), "token_means", "2 values for 3 durations"},
    };
    for (size_t i = 0; i < TP_COUNT(cases); i++) {
        corpus c = built(LABELLED_ENTRIES);
        plant(c.dir, cases[i].kind, "b", cases[i].tensor);
        expect_errors(c, test_format("2:file_modified 2:%s", cases[i].codes), cases[i].message_part);
    }
}

static void test_first_id_past_the_vocabulary(void **state) {
    (void)state;
    corpus c = built(LABELLED_ENTRIES);
    int n_symbols = cJSON_GetArraySize(test_read_json(c.dir, "symbols.json"));
    plant(c.dir, "tokens", "b", INTS(0, n_symbols - 1, n_symbols));
    expect_errors(c, "2:file_modified 2:token_out_of_range", "index 2");
}

static void test_not_finite(void **state) {
    (void)state;
    int i = 0;
    for (const char *const *kind = WORDS("log_mel", "pitch", "energy", "align_prior_matrix", "p_voiced"); *kind;
         kind++) {
        corpus c = built(LABELLED_ENTRIES);
        overwrite(c.dir, *kind, "b", CLIP_FRAMES - 1, i++ % 2 ? NAN : -INFINITY);
        expect_errors(c, "2:file_modified 2:not_finite", "at index 43");
    }
}

static void test_damaged_files(void **state) {
    (void)state;
    corpus c = built(THREE_ENTRIES);
    const char *pitch = tensor_path(c.dir, "pitch", "b");
    overwrite(c.dir, "pitch", "b", 20, 181);
    expect_errors(c, "2:file_modified", pitch);
    assert_int_equal(truncate(pitch, 300), 0);
    expect_errors(c, "2:tensor_truncated", pitch);
    assert_int_equal(truncate(pitch, 0), 0);
    expect_errors(c, "2:tensor_empty", pitch);
    assert_int_equal(unlink(pitch), 0);
    expect_errors(c, "2:file_missing", pitch);
    build(c, 0, ALL_FEATURES);
    verify(0, c.dir, "--strict");
}

static void test_changed_audio(void **state) {
    (void)state;
    corpus c = built(THREE_ENTRIES);
    const char *audio = test_write_speech(c.dir, "audio/b.wav", (test_speech){.f0_hz = 240});
    expect_errors(c, "2:file_modified", "not what the features were made from");
    assert_contains(codes_of(verify(1, c.dir, "--deep"), "error"), "2:wrong_content");
    assert_int_equal(unlink(audio), 0);
    expect_errors(c, "2:audio_missing", audio);
}

static void test_changed_manifest(void **state) {
    (void)state;
    corpus c = built(THREE_ENTRIES);
    test_write_json(c.dir, "train.jsonl", test_format(ENTRY("%s/audio/b.wav", "owt", ""), c.dir));
    expect_errors(c, "1:tokens_differ", "tokens/b.pt");

    c = built(ENTRY("a.wav", "one", ", 'speaker': 'x'") ENTRY("b.wav", "two", ", 'speaker': 'y'"));
    test_write_json(c.dir, "train.jsonl", test_format(ENTRY("%s/audio/b.wav", "two", ", 'speaker': 2"), c.dir));
    expect_errors(c, "1:speaker_out_of_range", "speaker id is 2 but n_speakers is 2");
}

static void test_unfinished_folder(void **state) {
    (void)state;
    corpus c = built(THREE_ENTRIES);
    assert_int_equal(unlink(test_format("%s/build.json", c.dir)), 0);
    expect_errors(c, "0:build_unfinished", c.dir);
}

static void test_unmerged_shards(void **state) {
    (void)state;
    corpus c = make_corpus(THREE_ENTRIES);
    run_ttsprep(0, "build", c.manifest, "-o", c.dir, "--shard", "1/2");
    expect_errors(c, "0:build_unfinished", "let the others finish");
    run_ttsprep(0, "build", c.manifest, "-o", c.dir, "--shard", "0/2");
    assert_string_equal(test_text_at(finding(verify(1, c.dir), "build_unfinished"), "fix"),
                        test_format("ttsprep merge %s", c.dir));
    run_ttsprep(0, "merge", c.dir);
    verify(0, c.dir, "--strict");
}

/* Zeros from `offset` on, under the same size and time. */
static void lose_in_a_power_cut(const char *path, off_t offset) {
    struct stat before;
    assert_int_equal(stat(path, &before), 0);
    assert_int_equal(truncate(path, offset), 0);
    assert_int_equal(truncate(path, before.st_size), 0);
    assert_int_equal(utimensat(AT_FDCWD, path, (struct timespec[]){before.st_atim, before.st_mtim}, 0), 0);
}

static void test_fix_after_a_power_cut(void **state) {
    (void)state;
    corpus c = built(THREE_ENTRIES);
    lose_in_a_power_cut(tensor_path(c.dir, "pitch", "a"), 0);
    lose_in_a_power_cut(test_format("%s/audio/b.wav", c.dir), 1000);
    lose_in_a_power_cut(test_format("%s/audio/c.wav", c.dir), 0);
    const cJSON *report = verify(1, c.dir);
    assert_string_equal(codes_of(report, "error"), "1:tensor_corrupt 2:file_modified 3:audio_undecodable");
    for (const cJSON *found = test_at(report, "findings")->child; found; found = found->next)
        assert_contains(test_text_at(found, "fix"), "again, with --recheck");
    const snapshot *before = take_snapshot(c.dir);
    build(c, 0, ALL_FEATURES);
    assert_string_equal(changed_files(before, take_snapshot(c.dir)),
                        "+audio/b.edited.wav ~audio/b.wav ~audio/c.wav ~sup_data/pitch/a.pt"); /* b could be an edit */
    verify(0, c.dir, "--strict");
}

static void test_recheck_follows_a_linked_source(void **state) {
    (void)state;
    corpus c = make_corpus(THREE_ENTRIES);
    build(c, 0, "link_audio=true");
    lose_in_a_power_cut(test_format("%s/b.wav", c.in), 12000);
    expect_counts(build(c, 0, "link_audio=true", "--recheck"), 1, 2, 0, 0);
    verify(0, c.dir, "--strict", "--deep");
}

static void test_moved_folder(void **state) {
    (void)state;
    for (const char *const *layout = WORDS("layout=nemo", "layout=nemo_features"); *layout; layout++) {
        corpus c = make_corpus(THREE_ENTRIES);
        build(c, 0, *layout);
        const char *moved = set_aside(c);
        assert_string_equal(codes_of(verify(1, moved, "--deep"), "error"), "0:folder_moved");
        build(c, 0, *layout);
        assert_string_equal(codes_of(verify(0, moved), "warning"), "0:folder_moved");
        const char *audio = test_write_speech(moved, "audio/b.wav", (test_speech){.f0_hz = 240});
        const cJSON *report = verify(1, moved);
        assert_string_equal(codes_of(report, "error"), "2:file_modified");
        assert_contains(test_text_at(finding(report, "file_modified"), "message"), audio);
    }
}

static void test_given_settings_win(void **state) {
    (void)state;
    corpus c = make_corpus(THREE_ENTRIES);
    test_write_speech(c.in, "b.wav", (test_speech){.silence_s = 0.4});
    build(c, 0);
    assert_contains(codes_of(verify(1, c.dir, "trim=true"), "error"), "2:pitch_length");
    assert_int_equal(test_number_at(verify(0, c.dir, "max_duration=1"), "utterances"), 2);
    build(c, 0, "trim=true", "trim_top_db=6");
    verify(0, c.dir, "trim=true", "trim_top_db=6", "--strict");
}

static void test_folder_of_another_tool(void **state) {
    (void)state;
    corpus c = built(THREE_ENTRIES);
    const char *other = test_folder();
    test_write(other, "train.json", test_read(test_format("%s/train.jsonl", c.dir), NULL));
    assert_int_equal(rename(test_format("%s/sup_data", c.dir), test_format("%s/sup_data", other)), 0);
    verify(0, other, "--deep", "--strict");
    assert_contains(codes_of(verify(1, other, "hop_length=128"), "error"), "3:pitch_length");
    shorten(other, "energy", "c", 1);
    assert_string_equal(codes_of(verify(1, other), "error"), "3:energy_length");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_builds_pass),
        cmocka_unit_test(test_samples_pass),
        cmocka_unit_test(test_a_frame_short),
        cmocka_unit_test(test_wrong_tensors),
        cmocka_unit_test(test_first_id_past_the_vocabulary),
        cmocka_unit_test(test_not_finite),
        cmocka_unit_test(test_damaged_files),
        cmocka_unit_test(test_changed_audio),
        cmocka_unit_test(test_changed_manifest),
        cmocka_unit_test(test_unfinished_folder),
        cmocka_unit_test(test_unmerged_shards),
        cmocka_unit_test(test_fix_after_a_power_cut),
        cmocka_unit_test(test_recheck_follows_a_linked_source),
        cmocka_unit_test(test_moved_folder),
        cmocka_unit_test(test_given_settings_win),
        cmocka_unit_test(test_folder_of_another_tool),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
