/* -c MODEL.nemo, and commands that start from one. tests/nemo holds both to the real NeMo. */
#include "verify/verdict.h"

#include <archive.h>
#include <archive_entry.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define DATASET                                                                                                        \
    "{dataset: {_target_: nemo.collections.tts.data.dataset.TTSDataset, manifest_filepath: /gone/list.json,"           \
    " sup_data_path: /gone, sup_data_types: [align_prior_matrix, pitch], sample_rate: 16000, n_fft: 1024,"             \
    " win_length: 800, hop_length: 200, ignore_file: /gone/ignored, pitch_norm: true, pitch_mean: 99, pitch_std: "     \
    "9}}\n"

static const char config[] =
    "learn_alignment: true\nn_speakers: 3\ninput_fft: {n_layer: 6}\noptim: {lr: 1.0e-3, sched: {name: Noam}}\n"
    "'on': \"it's \\\"odd\\\": #\\n\"\ntext_normalizer: {lang: en, whitelist: 'nemo:2_list.tsv'}\n"
    "text_tokenizer:\n"
    "  _target_: nemo.collections.common.tokenizers.text_to_speech.tts_tokenizers.EnglishPhonemesTokenizer\n"
    "  chars: true\n"
    "  g2p: {_target_: nemo.collections.tts.g2p.models.en_us_arpabet.EnglishG2p, phoneme_dict: "
    "'nemo:../1_words.dict'}\n"
    "train_ds: " DATASET "validation_ds: " DATASET
    "preprocessor: {_target_: nemo.collections.asr.modules.AudioToMelSpectrogramPreprocessor, sample_rate: 16000,"
    " n_fft: 1024, n_window_size: 800, n_window_stride: 200, window_size: false, window_stride: false, features: 80, "
    "pad_to: 1}\n";
static const char words[] = "ONE  W AH1 N\nTWO  T UW1\nTWO(1)  T AH0\n";

enum { N_SYMBOLS = 84, WEIGHT_VALUES = 1 << 18 };

static void add_member(struct archive *archive, const char *name, const void *bytes, size_t size) {
    struct archive_entry *entry = archive_entry_new();
    archive_entry_set_pathname(entry, name);
    archive_entry_set_filetype(entry, AE_IFREG);
    archive_entry_set_size(entry, (la_int64_t)size);
    assert_int_equal(archive_write_header(archive, entry), ARCHIVE_OK);
    assert_int_equal(archive_write_data(archive, bytes, size), size);
    archive_entry_free(entry);
}

static const char *write_checkpoint(const char *folder, int64_t n_symbols, bool is_gzipped) {
    static const float zeros[WEIGHT_VALUES];
    tp_error err;
    tp_buf weights = {0};
    const tp_tensor tensors[] = {{TP_FLOAT32, 2, {n_symbols, 2}, zeros},
                                 {TP_FLOAT32, 2, {3, 2}, zeros},
                                 {TP_FLOAT32, 1, {WEIGHT_VALUES}, zeros}};
    assert_ok(tp_pt_encode_dict(WORDS("fastpitch.encoder.word_emb.weight", "fastpitch.speaker_emb.weight", "rest"),
                                tensors, 3, &weights, &err));
    const char *path = test_format("%s/it's a.nemo", folder);
    struct archive *archive = archive_write_new();
    archive_write_set_format_pax_restricted(archive);
    if (is_gzipped) archive_write_add_filter_gzip(archive);
    assert_int_equal(archive_write_open_filename(archive, path), ARCHIVE_OK);
    add_member(archive, "./1_words.dict", words, strlen(words));
    add_member(archive, "./2_list.tsv", "Dr.\tdoctor\n", strlen("Dr.\tdoctor\n"));
    add_member(archive, "./model_config.yaml", config, strlen(config));
    add_member(archive, "./model_weights.ckpt", weights.data, weights.size);
    archive_write_free(archive);
    tp_buf_free(&weights);
    return path;
}

static const char *text_of(const char *dir, const char *name) {
    return test_read(test_format("%s/%s", dir, name), NULL);
}

/* Of the folder's own training command, with one more override or NULL. */
static const cJSON *verify_command(int status, const char *dir, const char *override) {
    const char *arguments[128] = {"verify", "--json", "-c", test_format("%s/finetune.yaml", dir)};
    size_t n = 4;
    for (char *rest = (char *)text_of(dir, "nemo.args"); *rest; n++) arguments[n] = strsep(&rest, "\n");
    arguments[n] = override;
    return verify_at(__FILE__, __LINE__, status, arguments, NULL);
}

static void test_gives_the_grid_tokenizer_and_speakers(void **state) {
    (void)state;
    for (int is_gzipped = 0; is_gzipped < 2; is_gzipped++) {
        corpus c = make_corpus(THREE_ENTRIES);
        const cJSON *report =
            build(c, 0, "-c", write_checkpoint(c.in, N_SYMBOLS, is_gzipped), "loudness=-23", "model.optim.lr=1e-5");
        assert_int_equal(test_number_at(report, "settings/hop_length"), 200);
        assert_int_equal(test_number_at(report, "settings/loudness"), -23);
        assert_string_equal(tokens_of(c.dir, "a"), "W AH N");
        assert_string_equal(compact(test_at(report, "words")),
                            "{'pronounced':1,'unknown':1,'ambiguous':1,'heteronyms':0}");
        assert_contains(test_text_at(report, "train_command"), "fastpitch_finetune.py");
        assert_string_equal(text_of(c.dir, "text_files/1_words.dict"), words);
        for (const char *const *line =
                 WORDS("\nmodel.n_speakers=3\n", "speaker_id]", "text_files/2_list.tsv'\n", "lr=1e-5");
             *line; line++)
            assert_contains(text_of(c.dir, "nemo.args"), *line);
        assert_contains(text_of(c.dir, "finetune.yaml"), "\n  \"on\": \"it's \\\"odd\\\": #\\n\"\n");
        assert_null(strstr(text_of(c.dir, "finetune.yaml"), "/gone"));
        assert_null(strstr(text_of(c.dir, "finetune.yaml"), "sched"));
        verify_command(0, c.dir, NULL);
    }
}

static void test_the_folder_needs_no_checkpoint_to_verify(void **state) {
    (void)state;
    corpus c = make_corpus(THREE_ENTRIES);
    const char *checkpoint = write_checkpoint(test_folder(), N_SYMBOLS, false);
    for (int shard = 0; shard < 2; shard++)
        run_ttsprep(0, "build", c.manifest, "-o", c.dir, "-c", checkpoint, "trim=auto", "--shard",
                    test_format("%d/2", shard));
    run_ttsprep(0, "merge", c.dir);
    expect_fresh_bytes(c, "-c", checkpoint, "trim=auto");
    assert_int_equal(unlink(checkpoint), 0);
    const char *moved = set_aside(c);
    assert_contains(run_ttsprep(0, "relocate", moved).err, "outside_file");
    assert_int_equal(cJSON_GetArraySize(test_at(verify(0, moved, "--deep"), "unchecked")), 0);
    finding(verify_command(1, moved, NULL), "bad_checkpoint");
}

static void test_a_build_refuses_what_would_not_load(void **state) {
    (void)state;
    corpus c = make_corpus(ENTRY("a.wav", "one", ", 'speaker': 2"));
    const char *checkpoint = write_checkpoint(c.in, N_SYMBOLS, false);
    static const char *const cases[][2] = {
        {"hop_length=256", "n_window_stride is 256 here and 200 there"},
        {"apostrophe=false", "it has 84 symbols and this EnglishPhonemesTokenizer has 83"},
        {"tokenizer=auto", "EnglishCharsTokenizer has"},
        {"model.input_fft.n_layer=4", "n_layer is 4 here and 6 there"}};
    for (size_t i = 0; i < TP_COUNT(cases); i++)
        assert_contains(run_ttsprep(2, "build", c.manifest, "-o", c.dir, "-c", checkpoint, cases[i][0]).err,
                        cases[i][1]);
    set_manifest(c, ENTRY("a.wav", "one", ", 'speaker': 3"));
    assert_contains(run_ttsprep(2, "build", c.manifest, "-o", c.dir, "-c", checkpoint).err, "keep to 3 speakers");
    set_manifest(c, ENTRY("a.wav", "año", ", 'language': 'es'"));
    assert_contains(run_ttsprep(2, "build", c.manifest, "-o", c.dir, "-c", checkpoint).err,
                    "a checkpoint of the text's language");
    assert_false(test_exists(c.dir, "audio/a.wav"));
}

static void test_verify_holds_a_command_to_it(void **state) {
    (void)state;
    corpus c = make_corpus(THREE_ENTRIES);
    build(c, 0, "-c", write_checkpoint(c.in, N_SYMBOLS, false));
    static const char *const cases[][2] = {
        {"model.n_speakers=2", "checkpoint_speakers"},
        {"model.text_tokenizer.punct=false", "checkpoint_symbols"},
        {"+model.text_tokenizer.non_default_punct_list=[a,b,c,d,e,f,g,h,i,j,k,l,m,n]", "checkpoint_symbols"},
        {"+model.preprocessor.preemph=null", "checkpoint_mel"}};
    for (size_t i = 0; i < TP_COUNT(cases); i++)
        assert_contains(test_text_at(finding(verify_command(1, c.dir, cases[i][0]), cases[i][1]), "fix"),
                        "s a.nemo\"  # then train");
    verify_command(0, c.dir, "+model.preprocessor.preemph=0.97");
    assert_contains(compact(test_at(verify_command(0, c.dir, "+init_from_ptl_ckpt=a.ckpt"), "unchecked")),
                    "checkpoint");
    write_checkpoint(c.in, N_SYMBOLS + 1, false);
    assert_contains(test_text_at(finding(verify_command(1, c.dir, NULL), "bad_checkpoint"), "message"),
                    "for 85 symbols");
}

static void test_damaged_files(void **state) {
    (void)state;
    for (int is_gzipped = 0; is_gzipped < 2; is_gzipped++) {
        size_t size;
        const char *path = write_checkpoint(test_folder(), N_SYMBOLS, is_gzipped);
        test_read(path, &size);
        for (int quarters = 3; quarters >= 0; quarters--) {
            assert_int_equal(truncate(path, (off_t)(size / 4 * (size_t)quarters / 512 * 512)), 0);
            assert_contains(run_ttsprep(2, "config", "-c", path).err, path);
        }
    }
    assert_contains(run_ttsprep(2, "config", "-c", test_write(test_folder(), "a.nemo", "<html>")).err,
                    "download it again");
    assert_contains(run_ttsprep(2, "config", "-c", "absent.nemo").err, "no such file");
}

/* The saved model reads numbers by it, in its own language. */
static void test_the_normalizer_stays_for_its_language(void **state) {
    (void)state;
    corpus c = make_corpus(ENTRY("a.wav", "one", ""));
    build(c, 0);
    assert_null(strstr(text_of(c.dir, "nemo.args"), "text_normalizer"));
    build(c, 0, "language=nl");
    assert_contains(text_of(c.dir, "nemo.args"), "~model.text_normalizer\n");
    set_manifest(c, ENTRY("a.wav", "Straße", ""));
    build(c, 0, "--refit");
    assert_contains(text_of(c.dir, "nemo.args"), "~model.text_normalizer\n");
    build(c, 0, "-c", TRAINING_YAML, "+model.text_normalizer.lang=de", "--set", "tokenizer=auto");
    assert_null(strstr(text_of(c.dir, "nemo.args"), "~model.text_normalizer"));
}

static void test_verify_misses_a_checkpoint_that_is_gone(void **state) {
    (void)state;
    corpus c = make_corpus(THREE_ENTRIES);
    const char *checkpoint = write_checkpoint(c.in, N_SYMBOLS, false);
    build(c, 0, "-c", checkpoint);
    assert_int_equal(unlink(checkpoint), 0);
    assert_contains(test_text_at(finding(verify(1, c.dir, "--strict"), "outside_file"), "message"), checkpoint);
    build(c, 0, "-c", write_checkpoint(test_folder(), N_SYMBOLS, false));
    assert_null(strstr(codes_of(verify(0, c.dir), "warning"), "outside_file"));
}

static void test_drop_last_must_leave_a_batch(void **state) {
    (void)state;
    static const char drop[] = "++model.train_ds.dataloader_params.drop_last=true";
    corpus c = make_corpus(THREE_ENTRIES);
    const char *checkpoint = write_checkpoint(c.in, N_SYMBOLS, false);
    build(c, 0, "-c", checkpoint, drop, "+model.train_ds.dataloader_params.batch_size=4");
    verify_command(0, c.dir, NULL);
    assert_string_equal(test_text_at(finding(verify_command(1, c.dir, drop), "empty_dataset"), "fix"),
                        "add model.train_ds.dataloader_params.drop_last=false to the command");
    build(c, 0, "-c", checkpoint, drop, "+model.train_ds.dataloader_params.batch_size=3");
    assert_null(strstr(text_of(c.dir, "nemo.args"), "drop_last=false"));
    verify_command(0, c.dir, NULL);
}

static void test_a_checkpoint_under_another_name(void **state) {
    (void)state;
    const char *path = write_checkpoint(test_folder(), N_SYMBOLS, false), *copy = test_format("%s (1)", path);
    assert_int_equal(rename(path, copy), 0);
    assert_contains(run_ttsprep(2, "config", "-c", copy).err, "must end in .nemo");
}

/* The checkpoint is English, so it has the first text's letters and not the second's. */
static void test_lost_letters_blame_the_right_tokenizer(void **state) {
    (void)state;
    static const char *const cases[][2] = {{"quiz", "ttsprep build"}, {"año", "a checkpoint of the text's language"}};
    for (size_t i = 0; i < TP_COUNT(cases); i++) {
        corpus c = make_corpus(test_format(ENTRY("a.wav", "%s", ", 'language': 'es'"), cases[i][0]));
        const char *init = test_format("+init_from_nemo_model=\"%s\"", write_checkpoint(c.in, N_SYMBOLS, false));
        const cJSON *report = verify(1, "-c", TRAINING_YAML, test_format("train_dataset=%s", c.manifest), init,
                                     test_format("sup_data_path=%s", c.dir), "+model.text_tokenizer.chars=abcno",
                                     ("model.text_tokenizer._target_=nemo.collections.common.tokenizers.text_to_speech."
                                      "tts_tokenizers.BaseCharsTokenizer"));
        assert_contains(test_text_at(finding(report, "text_lost"), "fix"), cases[i][1]);
    }
}

static void test_its_mel_cannot_be_narrowed(void **state) {
    (void)state;
    enum { N_CLIPS = 9, LOW_RATE_HZ = 8000 };
    corpus c = make_corpus("");
    const char *lines = "";
    for (int i = 0; i < N_CLIPS; i++) {
        test_write_speech(c.in, test_format("%d.wav", i), (test_speech){0.5, 0.1, 120 + 5 * i, .rate_hz = LOW_RATE_HZ});
        lines = test_format("%s" ENTRY("%d.wav", "one", ""), lines, i);
    }
    set_manifest(c, lines);
    const cJSON *report = build(c, 0, "-c", write_checkpoint(c.in, N_SYMBOLS, false), "suspect_score=100");
    assert_contains(test_text_at(finding(report, "often_narrow_band"), "fix"), "a checkpoint whose mel ends lower");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_gives_the_grid_tokenizer_and_speakers),
                                       cmocka_unit_test(test_the_folder_needs_no_checkpoint_to_verify),
                                       cmocka_unit_test(test_a_build_refuses_what_would_not_load),
                                       cmocka_unit_test(test_verify_holds_a_command_to_it),
                                       cmocka_unit_test(test_damaged_files),
                                       cmocka_unit_test(test_the_normalizer_stays_for_its_language),
                                       cmocka_unit_test(test_verify_misses_a_checkpoint_that_is_gone),
                                       cmocka_unit_test(test_drop_last_must_leave_a_batch),
                                       cmocka_unit_test(test_a_checkpoint_under_another_name),
                                       cmocka_unit_test(test_lost_letters_blame_the_right_tokenizer),
                                       cmocka_unit_test(test_its_mel_cannot_be_narrowed)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
