/* Tokens, durations and the two id tables. */
#include "build/corpus.h"

#include <string.h>

#define ALIGNED(audio, labels) ENTRY(audio, "hi", ", 'alignment_filepath': '" labels "'")
#define SPOKEN_BY(audio, speaker) ENTRY(audio, "hi", ", 'speaker': " speaker)

static void expect_timing(corpus c, const char *id, const char *tokens, const char *durations) {
    assert_string_equal(tokens_of(c.dir, id), tokens);
    assert_string_equal(ints_of(c.dir, "durations", id), durations);
}

static void expect_table(corpus c, const char *name, const char *expected) {
    assert_string_equal(compact(test_read_json(c.dir, name)), expected);
}

static const char *speakers_of(corpus c) {
    const char *ids = "";
    for (const cJSON *entry = test_read_jsonl(c.dir, "train.jsonl")->child; entry; entry = entry->next)
        ids = test_format("%s%s%.0f", ids, *ids ? " " : "", test_number_at(entry, "speaker"));
    return ids;
}

static void test_text_gets_nemo_ids(void **state) {
    (void)state;
    corpus c = make_corpus(ENTRY("a.wav", "Ab z", "") ENTRY("b.wav", "Room * _ *", "")
                               ENTRY("c.wav", "1", ", 'normalized_text': 'one'"));
    const cJSON *report = build(c, 0);
    assert_string_equal(ints_of(c.dir, "tokens", "a"), "0 1 2 0 26 0");
    assert_string_equal(tokens_of(c.dir, "b"), "  r o o m  ");
    assert_string_equal(tokens_of(c.dir, "c"), "  o n e  ");
    assert_string_equal(compact(test_at(report, "dropped_characters")), "{'*':2,'_':1}");
    assert_contains(run_ttsprep(0, "build", c.manifest, "-o", c.dir).out, "* (2), _ (1)");
    assert_false(test_exists(c.dir, "durations.pt"));
}

static void test_blanks_gaps_and_tails_become_pauses(void **state) {
    (void)state;
    corpus c = make_corpus(ALIGNED("a.wav", "a.lab") ALIGNED("b.wav", "b.lab") ALIGNED("c.wav", "c.lab"));
    test_write(c.in, "a.lab", "1000000 2000000 x\n3000000 4600000 y\n");
    test_write(c.in, "b.lab", "0 2000000 x\n2000000 4000000 y\n");
    test_write(c.in, "c.lab", "0 2000000 x\n2000000 5400000 y\n");
    const cJSON *report = build(c, 0);
    /* 0.1, 0.2, 0.3 and 0.4 s are 8.6, 17.2, 25.8 and 34.5 hops. */
    expect_timing(c, "a", "sil x sil y", "9 8 9 18");
    expect_timing(c, "b", "x y sil", "17 17 10");
    expect_timing(c, "c", "x y", "17 27");
    assert_int_equal(test_number_at(finding(report, "unlabelled_tail"), "line"), 2);
    assert_false(test_exists(c.dir, "durations.pt"));
    expect_invariant(c.dir);

    build(c, 0, "durations=none");
    assert_string_equal(tokens_of(c.dir, "a"), "  h i  ");
    assert_false(test_exists(c.dir, "sup_data/durations"));
}

static void test_offsets_with_either_kind_of_alignment(void **state) {
    (void)state;
    corpus c =
        make_corpus(ENTRY("long.wav", "hi", ", 'offset': 1, 'duration': 0.5, 'alignment_filepath': 'whole.lab'")
                        ENTRY("long.wav", "hi", ", 'offset': 0.2, 'duration': 0.5, 'alignment_filepath': 'part.lab'"));
    test_write_speech(c.in, "long.wav", (test_speech){.seconds = 2});
    test_write(c.in, "whole.lab",
               "0 9000000 p\n9000000 11000000 q\n11000000 13000000 r\n13000000 17000000 s\n17000000 20000000 t\n");
    test_write(c.in, "part.lab", "0 2000000 x\n2000000 5000000 y\n");
    build(c, 0);
    const cJSON *entries = test_read_jsonl(c.dir, "train.jsonl");
    expect_timing(c, id_of(test_at(entries, "0")), "q r s", "9 17 18");
    expect_timing(c, id_of(test_at(entries, "1")), "x y", "17 27");
    expect_invariant(c.dir);
}

static void test_alignment_folder_tells_shared_stems_apart(void **state) {
    (void)state;
    corpus c = make_corpus(ENTRY("ann/1.wav", "hi", "") ENTRY("x/1.wav", "hi", ", 'speaker': 'bob'")
                               ENTRY("y/1.wav", "hi", ""));
    for (const char *const *name = WORDS("ann/1.wav", "x/1.wav", "y/1.wav"); *name; name++)
        test_write_speech(c.in, *name, (test_speech){0});
    test_write(c.in, "labels/ann/1.lab", "0 5000000 first\n");
    test_write(c.in, "labels/bob/1.lab", "0 5000000 second\n");
    build(c, 0, test_format("alignments=%s/labels", c.in), "max_rejected=0.5");
    const cJSON *entries = test_read_jsonl(c.dir, "train.jsonl");
    expect_timing(c, id_of(test_at(entries, "0")), "first", "44");
    expect_timing(c, id_of(test_at(entries, "1")), "second", "44");
    assert_string_equal(rejections(c), "3:alignment_ambiguous");
}

static void test_listed_durations_in_frames_and_seconds(void **state) {
    (void)state;
    corpus c = make_corpus(ENTRY("a.wav", "hi", ", 'tokens': ['x', 'y', 'z'], 'durations': [10, 0, 34]")
                               ENTRY("b.wav", "hi", ", 'tokens': ['x', 'y', 'z'], 'durations': [0.1, 0.1, 0.2]")
                                   ENTRY("c.wav", "hi", ", 'tokens': ['z', 'x'], 'durations': [20, 23]"));
    build(c, 0);
    expect_timing(c, "a", "x y z", "10 0 34");
    expect_timing(c, "b", "x y z sil", "9 8 17 10");
    expect_timing(c, "c", "z x", "20 24");
    assert_string_equal(compact(test_at(test_read_jsonl(c.dir, "train.jsonl"), "0/source/durations")), "[10,0,34]");
    assert_false(test_exists(c.dir, "durations.pt"));
    expect_invariant(c.dir);
}

/* With a whole number of hops, as after trimming, the last frame is centred on the very end of the audio. */
static void test_frames_that_fit_are_stored_unchanged(void **state) {
    (void)state;
    corpus c = make_corpus(ENTRY("even.wav", "hi", ", 'durations': [0, 20, 20, 1]"));
    test_write_speech(c.in, "even.wav", (test_speech){.seconds = 40.0 * HOP_SAMPLES / RATE_HZ});
    build(c, 0);
    assert_string_equal(ints_of(c.dir, "durations", "even"), "0 20 20 1");
}

static void test_listed_frames_follow_trimming(void **state) {
    (void)state;
    corpus c = make_corpus(ENTRY("padded.wav", "hi", ", 'durations': [40, 20, 20, 41]"));
    test_write_speech(c.in, "padded.wav", (test_speech){40.0 * HOP_SAMPLES / RATE_HZ, 40.0 * HOP_SAMPLES / RATE_HZ});
    build(c, 0, "trim=true");
    /* Trimming keeps the frames of 2,048 samples, one every 512, that reach the sound: from 512 samples before it to
     * 1,024 after. */
    assert_string_equal(ints_of(c.dir, "durations", "padded"), "2 20 20 5");
    expect_invariant(c.dir);
}

static void test_durs_file_needs_one_duration_per_nemo_token(void **state) {
    (void)state;
    corpus c = make_corpus(ENTRY("a.wav", "hi", ", 'durations': [4, 20, 19, 1]")
                               ENTRY("b.wav", "o", ", 'durations': [0.1, 0.2, 0.2]"));
    build(c, 0);
    const tp_tensor_file *file = test_read_pt(test_format("%s/durations.pt", c.dir));
    assert_true(file->is_dict && file->count == 2 && file->tensors[0].dtype == TP_INT64);
    assert_string_equal(tp_names_at(&file->keys, 1), "b");
    assert_true(file->tensors[0].shape[0] == 4 && file->tensors[1].shape[0] == 3);
    assert_memory_equal(file->tensors[0].data, ((int64_t[]){4, 20, 19, 1}), 4 * sizeof(int64_t));
    assert_memory_equal(file->tensors[1].data, ((int64_t[]){9, 17, 18}), 3 * sizeof(int64_t));

    set_manifest(c, ENTRY("a.wav", "o", ", 'tokens': [' ', 'o', ' '], 'durations': [4, 20, 20]"));
    build(c, 0);
    assert_true(test_exists(c.dir, "durations.pt"));
    set_manifest(c, ENTRY("a.wav", "o", ", 'tokens': ['sil', 'OW', 'sil'], 'durations': [4, 20, 20]"));
    assert_contains(run_ttsprep(0, "build", c.manifest, "-o", c.dir).out, "NeMo will not use them");
    assert_false(test_exists(c.dir, "durations.pt"));
}

static void test_symbols_only_grow_until_refit(void **state) {
    (void)state;
    corpus c = make_corpus(ENTRY("a.wav", "hi", ", 'tokens': ['n', 'm']"));
    build(c, 0);
    expect_table(c, "symbols.json", "{'m':0,'n':1}");
    set_manifest(c, ENTRY("a.wav", "hi", ", 'tokens': ['n', 'a']"));
    build(c, 0);
    expect_table(c, "symbols.json", "{'m':0,'n':1,'a':2}");
    assert_string_equal(ints_of(c.dir, "tokens", "a"), "1 2");
    build(c, 0, "--refit");
    expect_table(c, "symbols.json", "{'a':0,'n':1}");
    expect_fresh_bytes(c);
}

static void test_integer_tokens_are_ids(void **state) {
    (void)state;
    corpus c = make_corpus(ENTRY("a.wav", "hi", ", 'tokens': [7, 0, 7]"));
    assert_int_equal(test_number_at(build(c, 0), "n_symbols"), 8);
    assert_string_equal(ints_of(c.dir, "tokens", "a"), "7 0 7");
}

static void test_pinned_symbols(void **state) {
    (void)state;
    corpus c = make_corpus(ALIGNED("a.wav", "a.lab") ALIGNED("b.wav", "b.lab"));
    test_write(c.in, "a.lab", "1000000 5000000 x\n");
    test_write(c.in, "b.lab", "0 5000000 q\n");
    const char *table = test_write_json(c.in, "phones.json", "{'x': 5, 'pau': 3}");
    build(c, 0, test_format("symbols=%s", table), "max_rejected=0.5");
    assert_string_equal(ints_of(c.dir, "tokens", "a"), "3 5");
    assert_string_equal(rejections(c), "2:unknown_symbol");
    expect_table(c, "symbols.json", "{'pau':3,'x':5}");
}

static void test_labels_are_composed(void **state) {
    (void)state;
    corpus c = make_corpus(ENTRY("a.wav", "hi", ", 'alignment_filepath': 'a.lab', 'speaker': 'Zo\\u00eb'") ENTRY(
        "b.wav", "hi", ", 'tokens': ['a\\u0303', '\\u00e3'], 'durations': [4, 40], 'speaker': 'Zoe\\u0308'"));
    test_write(c.in, "a.lab", "0 2000000 a\xCC\x83\n2000000 5000000 \xC3\xA3\n");
    build(c, 0);
    expect_table(c, "symbols.json", "{'sil':0,'\xC3\xA3':1}");
    expect_table(c, "speakers.json", "{'Zo\xC3\xAB':0}");
    assert_string_equal(ints_of(c.dir, "tokens", "a"), "1 1");
    build(c, 0, test_format("symbols=%s", test_write(c.in, "phones.txt", "a\nb\na\xCC\x83\n")));
    assert_string_equal(ints_of(c.dir, "tokens", "b"), "2 2");
    const char *both = test_format("symbols=%s", test_write(c.in, "phones.txt", "\xC3\xA3\na\xCC\x83\n"));
    assert_contains(run_ttsprep(2, "build", c.manifest, "-o", c.dir, both).err, "listed twice");
}

static void test_speakers_only_grow_until_refit(void **state) {
    (void)state;
    corpus c = make_corpus(SPOKEN_BY("a.wav", "'10'") SPOKEN_BY("b.wav", "'zoe'") SPOKEN_BY("c.wav", "'9'"));
    build(c, 0);
    assert_string_equal(speakers_of(c), "1 2 0");
    set_manifest(c, SPOKEN_BY("a.wav", "'ann'") SPOKEN_BY("b.wav", "'zoe'"));
    expect_counts(build(c, 0), 0, 2, 0, 0);
    expect_table(c, "speakers.json", "{'9':0,'10':1,'zoe':2,'ann':3}");
    assert_string_equal(speakers_of(c), "3 2");
    build(c, 0, "--refit");
    assert_string_equal(speakers_of(c), "0 1");
    expect_fresh_bytes(c);

    set_manifest(c, SPOKEN_BY("a.wav", "1"));
    assert_contains(run_ttsprep(2, "build", c.manifest, "-o", c.dir).err, "--refit");
}

static void test_integer_and_missing_speakers(void **state) {
    (void)state;
    corpus c = make_corpus(SPOKEN_BY("a.wav", "225") SPOKEN_BY("b.wav", "''") ENTRY("c.wav", "hi", ""));
    const cJSON *report = build(c, 0);
    assert_string_equal(speakers_of(c), "225 226 226");
    expect_table(c, "speakers.json", "{'225':225,'unknown':226}");
    assert_int_equal(test_number_at(report, "n_speakers"), 227);
    assert_int_equal(test_number_at(finding(report, "speaker_missing"), "line"), 2);
    finding(report, "sparse_speaker_ids");
}

static void test_speakers_spelled_nearly_alike(void **state) {
    (void)state;
    corpus c = make_corpus(SPOKEN_BY("a.wav", "'zoë'") SPOKEN_BY("b.wav", "' ZOË.'"));
    assert_contains(test_text_at(finding(build(c, 0), "similar_speakers"), "message"), "\"zoë\" and \" ZOË.\"");
    assert_string_equal(speakers_of(c), "1 0");
    set_manifest(c, SPOKEN_BY("a.wav", "12") SPOKEN_BY("b.wav", "'12'") SPOKEN_BY("c.wav", "'1.2'"));
    assert_null(test_with_code(test_at(build(c, 0, "--refit"), "findings"), "similar_speakers"));
    assert_string_equal(speakers_of(c), "12 12 13");
}

static void test_pinned_speakers(void **state) {
    (void)state;
    corpus c = make_corpus(SPOKEN_BY("a.wav", "'ann'") SPOKEN_BY("b.wav", "'eve'") SPOKEN_BY("c.wav", "1"));
    const char *table = test_format("speakers=%s", test_write(c.in, "speakers.txt", "zoe\r\nbob\r\nann\r\n"));
    assert_int_equal(test_number_at(build(c, 0, table, "max_rejected=0.5"), "n_speakers"), 3);
    assert_string_equal(speakers_of(c), "2 1");
    assert_string_equal(rejections(c), "2:unknown_speaker");
    assert_contains(run_ttsprep(2, "build", c.manifest, "-o", c.dir, "speakers=nowhere.txt").err,
                    "nowhere.txt: no such file");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_text_gets_nemo_ids),
        cmocka_unit_test(test_blanks_gaps_and_tails_become_pauses),
        cmocka_unit_test(test_offsets_with_either_kind_of_alignment),
        cmocka_unit_test(test_alignment_folder_tells_shared_stems_apart),
        cmocka_unit_test(test_listed_durations_in_frames_and_seconds),
        cmocka_unit_test(test_frames_that_fit_are_stored_unchanged),
        cmocka_unit_test(test_listed_frames_follow_trimming),
        cmocka_unit_test(test_durs_file_needs_one_duration_per_nemo_token),
        cmocka_unit_test(test_symbols_only_grow_until_refit),
        cmocka_unit_test(test_integer_tokens_are_ids),
        cmocka_unit_test(test_pinned_symbols),
        cmocka_unit_test(test_labels_are_composed),
        cmocka_unit_test(test_speakers_only_grow_until_refit),
        cmocka_unit_test(test_integer_and_missing_speakers),
        cmocka_unit_test(test_speakers_spelled_nearly_alike),
        cmocka_unit_test(test_pinned_speakers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
