/* layout=fastspeech2 and layout=fastpitch_dle: what a build writes, and what verify finds in such folders. */
#include "base/path.h"
#include "commands/verify/verify.h"
#include "trainers/registry.h"
#include "verify/verdict.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FS2 "layout=fastspeech2"
#define DLE "layout=fastpitch_dle"
#define PHONES(more) ", 'tokens': ['sil', 'HH', 'sil', 'AY1', 'sp'], 'durations': [4, 10, 0, 24, 6]" more
#define PHONE_ENTRIES                                                                                                  \
    ENTRY("a.wav", "x|y", PHONES(", 'speaker': 'ann'")) ENTRY("b.wav", "hi", PHONES(", 'speaker': 'bo-b'"))

static const char *text_of(const char *dir, const char *name) {
    return test_read(test_format("%s/%s", dir, name), NULL);
}

static void put_tensor(const char *dir, const char *name, tp_tensor tensor) {
    tp_pt_encoder encoder = {0};
    tp_error err;
    assert_int_equal((strstr(name, ".npy") ? tp_npy_encode : tp_pt_encode)(&encoder, &tensor, &err), TP_OK);
    assert_int_equal(tp_file_write(test_format("%s/%s", dir, name), encoder.pieces, 3, NULL, &err), TP_OK);
    tp_pt_encoder_free(&encoder);
}

/* As if the trainer's own scripts had made it. */
static corpus foreign(const char *lines, const char *layout) {
    corpus c = make_corpus(lines);
    build(c, 0, layout);
    assert_int_equal(remove(test_format("%s/build.json", c.dir)), 0);
    assert_int_equal(remove(test_format("%s/.ttsprep/ledger", c.dir)), 0);
    assert_string_equal(codes_of(verify(0, c.dir, "--strict"), "error"), "");
    return c;
}

static void expect_errors(corpus c, const char *codes) {
    assert_string_equal(codes_of(verify(1, c.dir, "--device=cpu"), "error"), codes);
    const cJSON *on_gpu = verify_at(__FILE__, __LINE__, 1, WORDS("verify", c.dir, "--json", "--device=cuda"),
                                    WORDS("TTSPREP_CUDA_MODULE=" EMULATED_MODULE));
    assert_string_equal(codes_of(on_gpu, "error"), codes);
}

static void test_fastspeech2_drops_outer_pauses(void **state) {
    (void)state;
    corpus c = make_corpus(PHONE_ENTRIES);
    assert_int_equal(test_number_at(build(c, 0, FS2), "counts/frames"), 2 * 34);
    assert_string_equal(text_of(c.dir, "train.txt"), "a|ann|{HH sp AY1}|x y\nb|bo-b|{HH sp AY1}|hi\n");
    test_audio whole = test_read_audio(test_format("%s/a.wav", c.in));
    test_audio cut = test_read_audio(test_format("%s/audio/ann-wav-a.wav", c.dir));
    assert_int_equal(cut.n_samples, 34 * HOP_SAMPLES - 1);
    assert_memory_equal(cut.samples, &whole.samples[(size_t)4 * HOP_SAMPLES], (size_t)cut.n_samples * sizeof(float));
    verify(0, c.dir, "--strict");
    expect_counts(build(c, 0, FS2, "max_duration=0.4"), 0, 2, 0, 0); /* 0.5 s before the cut */
}

static void test_fastspeech2_reruns(void **state) {
    (void)state;
    corpus c = make_corpus(PHONE_ENTRIES);
    build(c, 0, FS2);
    const snapshot *before = take_snapshot(c.dir);
    expect_counts(build(c, 0, FS2), 0, 2, 0, 0);
    assert_string_equal(changed_files(before, take_snapshot(c.dir)), "");
    /* Another clip changes the statistics, and another speaker the names. */
    set_manifest(c, ENTRY("a.wav", "x", PHONES(", 'speaker': 'ann'")) ENTRY("b.wav", "y", PHONES(", 'speaker': 'cy'"))
                        ENTRY("c.wav", "z", PHONES(", 'speaker': 'bo-b'")));
    expect_counts(build(c, 0, FS2), 1, 2, 0, 0);
    assert_contains(changed_bytes(before, take_snapshot(c.dir)), "~pitch/ann-pitch-a.npy");
    expect_fresh_bytes(c, FS2);
}

static void test_shards_merge(void **state) {
    (void)state;
    corpus c = make_corpus(PHONE_ENTRIES);
    run_ttsprep(0, "build", c.manifest, "-o", c.dir, FS2, "--shard=0/2");
    run_ttsprep(0, "build", c.manifest, "-o", c.dir, FS2, "--shard=1/2");
    run_ttsprep(0, "merge", c.dir);
    expect_fresh_bytes(c, FS2);
}

static void test_what_the_trainers_cannot_take(void **state) {
    (void)state;
    corpus c = make_corpus(LABELLED_ENTRIES);
    assert_contains(run_ttsprep(2, "build", c.manifest, "-o", c.dir, FS2).err, "no symbol for a,");
    assert_contains(run_ttsprep(2, "build", c.manifest, "-o", c.dir, DLE).err, "characters of the text");
    build(c, 0, FS2, test_format("symbols=%s", test_write(c.in, "phones.txt", "a\nb\nc\n")));
    verify(0, c.dir, "--strict");

    c = make_corpus(THREE_ENTRIES);
    assert_contains(run_ttsprep(2, "build", c.manifest, "-o", c.dir, FS2).err, "durations=align");
    assert_contains(run_ttsprep(2, "build", c.manifest, "-o", c.dir, DLE, "tokenizer=SpanishCharsTokenizer").err, "ñ");

    c = make_corpus(PHONE_ENTRIES ENTRY("c.wav", "x", PHONES(", 'speaker': '../up'"))
                        ENTRY("d.wav", "x", PHONES(", 'speaker': 'ann'"))
                            ENTRY("e.wav", "x", ", 'speaker': 'ann', 'tokens': ['sil'], 'durations': [44]"));
    static float hiss[CLIP_SAMPLES];
    uint64_t seed = 1;
    for (int i = 0; i < CLIP_SAMPLES / 8; i++) hiss[i] = (float)test_uniform(&seed, -0.1, 0.1);
    test_write_samples(c.in, "d.wav", hiss, CLIP_SAMPLES, (test_speech){0});
    test_write_speech(c.in, "e.wav", (test_speech){0});
    build(c, 0, FS2, "max_rejected=1");
    assert_string_equal(rejections(c), "3:bad_name 4:no_voiced_frames 5:too_short");
}

static void test_the_trainers_own_folder_is_kept(void **state) {
    (void)state;
    corpus c = foreign(PHONE_ENTRIES, FS2);
    const snapshot *before = take_snapshot(c.dir);
    assert_contains(run_ttsprep(2, "build", c.manifest, "-o", c.dir, FS2).err, "no build");
    assert_string_equal(changed_files(before, take_snapshot(c.dir)), "");
}

static void test_fastspeech2_faults(void **state) {
    (void)state;
    static const float zeros[34 * 80];
    corpus c = foreign(PHONE_ENTRIES, FS2);
    test_write(c.dir, "val.txt", "b|bo-b|{HH sp AY1}|hi\n");
    const char *sound = "a|ann|{HH sp AY1}|x\n";
    static const char *const lists[][2] = {{"a|ann|{HH pau AY1}|x\n", "1:symbol_not_in_trainer"},
                                           {"a|ann|{HH AY1}|x\n", "1:duration_count"},
                                           {"a|ann|{HH sp AY1}|x|y\n", "1:bad_list"},
                                           {"a|ann|{HH sp AY1}|x\n\n", "2:bad_list"},
                                           {"a|al|{HH sp AY1}|x\n", "1:unknown_speaker 1:file_missing"},
                                           {"\xEF\xBB\xBF"
                                            "a|ann|{HH sp AY1}|x\r\n",
                                            "0:bad_encoding"}};
    for (size_t i = 0; i < TP_COUNT(lists); i++) {
        test_write(c.dir, "train.txt", lists[i][0]);
        expect_errors(c, lists[i][1]);
    }
    test_write(c.dir, "train.txt", sound);
    put_tensor(c.dir, "energy/ann-energy-a.npy", (tp_tensor){TP_FLOAT32, 1, {34}, zeros});
    expect_errors(c, "0:bad_list");
    put_tensor(c.dir, "energy/ann-energy-a.npy", (tp_tensor){TP_FLOAT32, 1, {4}, zeros});
    expect_errors(c, "1:token_means");
    put_tensor(c.dir, "energy/ann-energy-a.npy", (tp_tensor){TP_FLOAT32, 1, {3}, (float[]){0, NAN, 0}});
    expect_errors(c, "1:not_finite");
    put_tensor(c.dir, "energy/ann-energy-a.npy", (tp_tensor){TP_FLOAT32, 1, {3}, zeros});
    put_tensor(c.dir, "duration/ann-duration-a.npy", (tp_tensor){TP_INT64, 1, {3}, (int64_t[]){10, 1, 24}});
    expect_errors(c, "1:duration_sum");
    put_tensor(c.dir, "mel/ann-mel-a.npy", (tp_tensor){TP_FLOAT32, 2, {80, 34}, zeros});
    expect_errors(c, "1:bad_shape");

    c = foreign(PHONE_ENTRIES, FS2);
    test_write_json(c.dir, "speakers.json", "{'ann': 0, 'bo-b': 2}");
    test_write_json(c.dir, "stats.json", "{'pitch': [0, 1, 2, 3]}");
    expect_errors(c, "0:pitch_stats 2:speaker_out_of_range 2:speaker_out_of_range");
    test_write(c.dir, "speakers.json", "{}");
    assert_contains(codes_of(verify(1, c.dir), "error"), "1:unknown_speaker");
}

static void test_fastpitch_dle(void **state) {
    (void)state;
    static const float zeros[CLIP_FRAMES * 80];
    corpus c = make_corpus(ENTRY("a.wav", " Caf\xC3\xA9 {|} ok? ", ""));
    build(c, 0, DLE, "language=en");
    assert_string_equal(text_of(c.dir, "train.txt"), "mels/a.pt|pitch/a.pt|cafe ok?\n");
    assert_int_equal(test_read_pt(test_format("%s/prior_cache/mels/a.pt", c.dir))->tensors->shape[1], 8);
    verify(0, c.dir, "--strict");
    test_write(c.dir, "train.txt", "mels/a.pt|pitch/a.pt|cafe, ok?\n");
    put_tensor(c.dir, "mels/a.pt", (tp_tensor){TP_FLOAT32, 2, {80, CLIP_FRAMES}, zeros});
    expect_errors(c, "1:file_modified 1:prior_shape");

    c = foreign(THREE_ENTRIES, DLE);
    assert_contains(compact(test_at(verify(0, c.dir), "unchecked")), "cleaners");
    put_tensor(c.dir, "pitch/a.pt", (tp_tensor){TP_FLOAT32, 2, {1, CLIP_FRAMES - 1}, zeros});
    put_tensor(c.dir, "pitch/b.pt", (tp_tensor){TP_FLOAT32, 1, {CLIP_FRAMES}, zeros});
    test_write(c.dir, "val.txt", "mels/c.pt|pitch/c.pt|three\n");
    expect_errors(c, "1:pitch_length 2:bad_shape 1:duplicate_entry");
    test_write(c.dir, "train.txt", "audio/a.wav|pitch/a.pt|one\n");
    test_write(c.dir, "val.txt", "audio/c.wav|pitch/c.pt|three|ann\n");
    expect_errors(c, "1:pitch_length 1:bad_list");
    assert_contains(codes_of(verify(1, c.dir, "sample_rate=16000"), "error"), "1:sample_rate_differs");
}

static const char *path_in(const char *dir, const char *name) {
    return test_format("%s/%s", dir, name);
}

static void copy_file(const char *dir, const char *from, const char *to) {
    size_t size;
    const char *bytes = test_read(path_in(dir, from), &size);
    assert_int_equal(tp_file_write(path_in(dir, to), &(tp_bytes){bytes, size}, 1, NULL, &(tp_error){0}), TP_OK);
}

static const char *unchecked_of(const cJSON *report) {
    return compact(test_at(report, "unchecked"));
}

static void test_deep_finds_another_clips_features(void **state) {
    (void)state;
    corpus c = foreign(THREE_ENTRIES, DLE);
    verify(0, c.dir, "--deep", "--strict");
    copy_file(c.dir, "mels/c.pt", "mels/a.pt");
    copy_file(c.dir, "pitch/c.pt", "pitch/b.pt");
    static const float zeros[CLIP_FRAMES * 5];
    put_tensor(c.dir, "alignment_priors/c.pt", (tp_tensor){TP_FLOAT32, 2, {CLIP_FRAMES, 5}, zeros});
    verify(0, c.dir, "--strict");
    assert_string_equal(codes_of(verify(1, c.dir, "--deep"), "error"),
                        "1:wrong_content 2:wrong_content 3:wrong_content");
    assert_int_equal(rename(path_in(c.dir, "audio"), path_in(c.dir, "wavs")),
                     0); /* as the trainer's own corpus has it */
    assert_contains(codes_of(verify(1, c.dir, "--deep"), "error"), "1:wrong_content");
    assert_contains(unchecked_of(verify(1, c.dir, "--deep", "hop_length=128")), "another length");

    c = foreign(PHONE_ENTRIES, FS2);
    verify(0, c.dir, "--deep", "--strict");
    copy_file(c.dir, "mel/bo-b-mel-b.npy", "mel/ann-mel-a.npy");
    assert_contains(codes_of(verify(1, c.dir, "--deep"), "error"), "1:wrong_content");
    assert_int_equal(rename(path_in(c.dir, "audio"), path_in(c.dir, "elsewhere")), 0);
    assert_contains(unchecked_of(verify(0, c.dir, "--deep")), "is not in the folder");
}

static void test_deep_holds_scaled_means_to_their_frames(void **state) {
    (void)state;
    corpus c = make_corpus(PHONE_ENTRIES);
    build(c, 0, FS2);
    assert_string_equal(unchecked_of(verify(0, c.dir, "--deep", "--strict")), "[]");
    test_write(c.dir, "val.txt", "b|bo-b|{HH sp AY1}|hi\n");
    test_write(c.dir, "train.txt", "a|ann|{HH sp AY1}|x\n");
    copy_file(c.dir, "pitch/bo-b-pitch-b.npy", "pitch/ann-pitch-a.npy");
    verify(0, c.dir);
    assert_string_equal(codes_of(verify(1, c.dir, "--deep"), "error"), "1:token_means");
}

static void test_wrong_lengths_get_a_cause(void **state) {
    (void)state;
    static const float zeros[1 + CLIP_SAMPLES / 128];
    corpus c = foreign(THREE_ENTRIES, DLE);
    for (const char *const *name = WORDS("pitch/a.pt", "pitch/b.pt", "pitch/c.pt"); *name; name++)
        put_tensor(c.dir, *name, (tp_tensor){TP_FLOAT32, 2, {1, TP_COUNT(zeros)}, zeros});
    assert_contains(test_text_at(finding(verify(1, c.dir), "pitch_length"), "message"),
                    "pitch has 87 frames but the mel has 44: the cache was probably made with hop_length=128");
    assert_int_equal(rename(path_in(c.dir, "audio"), path_in(c.dir, "elsewhere")), 0);
    assert_contains(test_text_at(finding(verify(1, c.dir), "pitch_length"), "message"),
                    "pitch/a.pt has 87 frames but the mel has 44");
}

static void test_audio_in_both_lists(void **state) {
    (void)state;
    corpus c = foreign(THREE_ENTRIES, DLE);
    test_write(c.dir, "train.txt", "mels/a.pt|pitch/a.pt|one\nmels/b.pt|pitch/b.pt|two\n");
    test_write(c.dir, "val.txt", "mels/c.pt|pitch/c.pt|three\n");
    verify(0, c.dir, "--strict");
    copy_file(c.dir, "audio/c.wav", "audio/b.wav");
    expect_errors(c, "2:in_both_splits");
    assert_int_equal(rename(path_in(c.dir, "val.txt"), path_in(c.dir, "more.txt")), 0);
    assert_contains(unchecked_of(verify(0, c.dir)), "more.txt");

    c = foreign(PHONE_ENTRIES, FS2);
    test_write(c.dir, "val.txt", "b|bo-b|{HH sp AY1}|hi\n");
    expect_errors(c, "1:in_both_splits");
    test_write(c.dir, "train.txt", "a|ann|{HH sp AY1}|x\n");
    assert_int_equal(rename(path_in(c.dir, "audio"), path_in(c.dir, "elsewhere")), 0);
    assert_contains(unchecked_of(verify(0, c.dir)), "splits");
}

static void test_files_that_the_trainer_does_not_read(void **state) {
    (void)state;
    corpus c = make_corpus(PHONE_ENTRIES);
    build(c, 0, FS2);
    assert_int_equal(remove(path_in(c.dir, "audio/ann-wav-a.wav")), 0);
    assert_int_equal(remove(path_in(c.dir, "frame_energy/ann-frame_energy-a.npy")), 0);
    assert_contains(unchecked_of(verify(0, c.dir, "--strict")), "frame_energy/");
    copy_file(c.dir, "token_pitch/bo-b-token_pitch-b.npy", "token_pitch/ann-token_pitch-a.npy");
    expect_errors(c, "0:file_modified");
}

static void test_a_moved_folder_is_told_to_relocate(void **state) {
    (void)state;
    for (const char *const *layout = WORDS(FS2, DLE, "layout=nemo", "layout=nemo_features"); *layout; layout++) {
        corpus c = make_corpus(strcmp(*layout, FS2) == 0 ? PHONE_ENTRIES : THREE_ENTRIES);
        build(c, 0, *layout);
        const char *moved = path_in(test_folder(), "it's $here");
        assert_int_equal(rename(c.dir, moved), 0);
        const cJSON *report = verify(1, moved);
        assert_string_equal(codes_of(report, "error"), "0:folder_moved");
        const char *fix = test_text_at(finding(report, "folder_moved"), "fix");
        const char *script =
            test_format("ttsprep() { %s '%s' \"$@\" >/dev/null; } && %s", CROSS_EMULATOR, TTSPREP_COMMAND, fix);
        assert_int_equal(system(script), 0); /* NOLINT(cert-env33-c): that is the test */
        verify(0, moved, "--strict");
        run_ttsprep(0, "relocate", moved, "--to", c.dir);
        assert_contains(test_text_at(finding(verify(1, moved), "folder_moved"), "message"),
                        test_format("as %s, which does not exist here", c.dir));
    }
}

/* The errors in a folder of layout=fastpitch_dle, if that trainer had no reader. */
static const char *errors_without_reader(const char *dir) {
    tp_settings settings;
    tp_error err;
    assert_int_equal(tp_settings_init(&settings, tp_layouts, &err), TP_OK);
    assert_int_equal(tp_settings_assign(&settings, DLE, &err), TP_OK);
    tp_trainer bare = *tp_trainer_of(&settings);
    bare.reader = NULL;
    settings.layout = &bare.layout;
    tp_report report = {0};
    tp_verify_run(&(tp_verify_request){dir, &settings, .deep = true, .device = TP_DEVICE_CPU, .pool = {1}}, &report,
                  &err);
    const cJSON *json = test_read_json(dir, tp_path_name(test_write(dir, "report.json", tp_buf_text(&report.json))));
    tp_buf_free(&report.summary);
    tp_buf_free(&report.findings);
    tp_buf_free(&report.json);
    tp_settings_free(&settings);
    return codes_of(json, "error");
}

static void test_a_trainer_needs_no_reader(void **state) {
    (void)state;
    corpus c = make_corpus(ENTRY("a.wav", "one", "") ENTRY("b.wav", "two", ""));
    build(c, 0, DLE, "--val", test_write_json(c.in, "val.jsonl", ENTRY("c.wav", "three", "")));
    test_write(c.dir, "train.txt", "not read\n");
    assert_string_equal(errors_without_reader(c.dir), "");
    copy_file(c.dir, "audio/c.wav", "audio/b.wav");
    copy_file(c.dir, "tokens/c.pt", "tokens/a.pt");
    assert_int_equal(remove(path_in(c.dir, "pitch/b.pt")), 0);
    assert_string_equal(errors_without_reader(c.dir), "1:file_modified 1:prior_shape 2:file_modified 2:file_missing "
                                                      "2:wrong_content 2:in_both_splits");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_fastspeech2_drops_outer_pauses),
        cmocka_unit_test(test_fastspeech2_reruns),
        cmocka_unit_test(test_shards_merge),
        cmocka_unit_test(test_what_the_trainers_cannot_take),
        cmocka_unit_test(test_the_trainers_own_folder_is_kept),
        cmocka_unit_test(test_fastspeech2_faults),
        cmocka_unit_test(test_fastpitch_dle),
        cmocka_unit_test(test_deep_finds_another_clips_features),
        cmocka_unit_test(test_deep_holds_scaled_means_to_their_frames),
        cmocka_unit_test(test_wrong_lengths_get_a_cause),
        cmocka_unit_test(test_audio_in_both_lists),
        cmocka_unit_test(test_files_that_the_trainer_does_not_read),
        cmocka_unit_test(test_a_moved_folder_is_told_to_relocate),
        cmocka_unit_test(test_a_trainer_needs_no_reader),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
