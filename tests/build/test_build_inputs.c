/* Inputs as people have them give the files that the clean input gives, and damaged ones a message with the cause. */
#include "build/corpus.h"

#include <math.h>
#include <sndfile.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define NO_PITCH "features=[energy]"
#define GRID(n_tiers) "File type = 'ooTextFile'\nObject class = 'TextGrid'\n0 0.5 <exists> " #n_tiers "\n"
#define TIER(name, first) "'IntervalTier' '" name "' 0 0.5 3\n" first " 0.2 'a'\n0.2 0.204 't'\n0.204 0.5 '\u00e9'\n"

/* The tensors and audio of the one entry, whatever its id, followed by what its line in the manifest tells a trainer.
 */
static const tp_buf *outcome(corpus c) {
    static const char *const places[] = {"audio/%s.wav", "sup_data/energy/%s.pt", "sup_data/tokens/%s.pt",
                                         "sup_data/durations/%s.pt"};
    const cJSON *entries = test_read_jsonl(c.dir, "train.jsonl"), *entry = entries->child;
    assert_int_equal(cJSON_GetArraySize(entries), 1);
    tp_buf *all = test_keep(calloc(1, sizeof *all));
    for (size_t i = 0, size; i < TP_COUNT(places); i++) {
        const char *name = test_format(places[i], id_of(entry));
        if (!test_exists(c.dir, name)) continue;
        const char *bytes = test_read(test_format("%s/%s", c.dir, name), &size);
        tp_buf_append(all, bytes, size);
    }
    tp_buf_printf(all, "%s %.17g %s", test_text_at(entry, "normalized_text"), test_number_at(entry, "duration"),
                  compact(test_read_json(c.dir, "symbols.json")));
    test_keep(all->data);
    return all;
}

static void expect_outcome(corpus c, const tp_buf *clean, const char *setting, size_t number) {
    c.dir = test_folder();
    build(c, 0, NO_PITCH, setting);
    const tp_buf *got = outcome(c);
    check(got->size == clean->size && memcmp(got->data, clean->data, got->size) == 0, "variant %zu differs", number);
}

static const tp_buf *clean_outcome(corpus c, const char *setting) {
    build(c, 0, NO_PITCH, setting);
    return outcome(c);
}

static const char *only_message(corpus c) {
    return test_text_at(test_read_jsonl(c.dir, "rejected.jsonl"), "0/message");
}

static void test_manifests(void **state) {
    (void)state;
#define FIELDS "'audio_filepath': 'a.wav', 'offset': 0.1, 'duration': 0.25, 'text': "
    static const char spanish[] = "tokenizer=SpanishCharsTokenizer";
    static const char *const variants[] = {
        "\ufeff\r\n \r\n{" FIELDS "'s\u00ed'}\r\n\r\n",
        "{" FIELDS "'si\u0301'}",
        "{" FIELDS "'s\\u00ed'}",
        "[{" FIELDS "'s\u00ed'}]",
        "[\ufeff{" FIELDS "'s\u00ed'}]",
        "[\n  {\n" FIELDS "'s\u00ed'\n  },\n]\n",
        "{\n  " FIELDS "'s\u00ed'\n}\n",
        "{'audio_filepath': 'a.wav', 'offset': '0.1', 'duration': ' 2.5e-1', 'text': 's\u00ed'}"};
    corpus c = make_corpus("{" FIELDS "'s\u00ed'}\n");
    const tp_buf *clean = clean_outcome(c, spanish);
    for (size_t i = 0; i < TP_COUNT(variants); i++) {
        set_manifest(c, variants[i]);
        expect_outcome(c, clean, spanish, i);
    }
    static const char in_latin_1[] = "{" FIELDS "'s\xED'}";
    set_manifest(c, in_latin_1);
    assert_contains(run_ttsprep(1, "build", c.manifest, "-o", c.dir).err, "encoding=NAME");
    build(c, 0, NO_PITCH, "encoding=latin1");
    assert_string_equal(test_text_at(test_read_jsonl(c.dir, "train.jsonl"), "0/text"), "s\u00ed");
    tp_buf utf16 = {0};
    tp_buf_puts(&utf16, "\xFF\xFE");
    for (const char *latin = test_read(test_write_json(c.in, "latin", in_latin_1), NULL); *latin; latin++)
        tp_buf_append(&utf16, (char[]){*latin, 0}, 2);
    test_write_bytes(c.in, "train.jsonl", test_keep(utf16.data), utf16.size);
    expect_outcome(c, clean, spanish, TP_COUNT(variants));
}

static void test_every_space_parts_words(void **state) {
    (void)state;
    corpus c = make_corpus(ENTRY("a.wav", "a b c d e", ""));
    const tp_buf *clean = clean_outcome(c, NULL);
    set_manifest(c, ENTRY("a.wav", "a\u00a0b\\nc\\td\u2009e", ""));
    expect_outcome(c, clean, NULL, 0);
    build(c, 0, NO_PITCH);
    assert_string_equal(test_text_at(test_read_jsonl(c.dir, "train.jsonl"), "0/text"), "a\u00a0b\nc\td\u2009e");
}

static void test_one_file_under_two_spellings(void **state) {
    (void)state;
    corpus c = make_corpus(ENTRY("a.wav", "one", "") ENTRY("b.wav", "two", "") ENTRY("./a.wav", "one", ""));
    test_write(c.in, "labels/a.lab", "0 0.5 x\n");
    test_write(c.in, "labels/b.lab", "0 0.5 y\n");
    const char *val = test_write_json(c.in, "more/val.jsonl", ENTRY("../b.wav", "two", ""));
    const cJSON *report = build(c, 0, NO_PITCH, "--val", val, test_format("alignments=%s/labels", c.in));
    expect_counts(report, 3, 0, 1, 0);
    assert_int_equal(test_number_at(finding(report, "duplicate_entry"), "line"), 3);
    assert_string_equal(rejections(c), "2:in_both_splits");
    assert_contains(test_text_at(finding(report, "in_both_splits"), "message"), "val.jsonl:1)");
}

static void test_ignored_paths_with_accents(void **state) {
    (void)state;
    corpus c = make_corpus(ENTRY("a.wav", "one", "") ENTRY("\u00e9.wav", "two", "") ENTRY("n\u0303.wav", "three", ""));
    build(c, 0, NO_PITCH,
          test_format("ignore_file=%s", test_write_json(c.in, "list.json", "['e\u0301.wav', '\u00f1.wav']")));
    assert_string_equal(rejections(c), "2:ignored 3:ignored");
}

static void test_durations_in_quotes(void **state) {
    (void)state;
    corpus c = make_corpus(ENTRY("a.wav", "a", ", 'tokens': ['x', 'y'], 'durations': ['40', '4']"));
    build(c, 0, NO_PITCH);
    assert_string_equal(ints_of(c.dir, "durations", "a"), "40 4");
}

static void test_paths(void **state) {
    (void)state;
    static const char *const written_and_stored[][2] = {{"wavs\\\\b.1.wav", "wavs/b.1.wav"},
                                                        {"~/home.wav", "home.wav"},
                                                        {"~\\\\home.wav", "home.wav"},
                                                        {"upper.WAV", "upper.WAV"},
                                                        {"upper.wav", "upper.WAV"},
                                                        {"lower.WAV", "lower.wav"},
                                                        {"\u00e9/\u00f1.wav", "e\u0301/n\u0303.wav"},
                                                        {"\u00fc/\u00f1.wav", "\u00fc/n\u0303.wav"},
                                                        {"o\u0301.wav", "\u00f3.wav"}};
    corpus c = make_corpus(ENTRY("a.wav", "one", ""));
    const tp_buf *clean = clean_outcome(c, NULL);
    assert_int_equal(setenv("HOME", c.in, 1), 0);
    for (size_t i = 0; i < TP_COUNT(written_and_stored); i++) {
        test_write_speech(c.in, written_and_stored[i][1], (test_speech){.f0_hz = 120});
        set_manifest(c, test_format(ENTRY("%s", "one", ""), written_and_stored[i][0]));
        expect_outcome(c, clean, NULL, i);
    }
    test_write_speech(c.in, "upper.wav", (test_speech){.seconds = 0.3}); /* the exact name wins */
    set_manifest(c, ENTRY("upper.wav", "one", "") ENTRY("upper.WAV", "one", ""));
    build(c, 0, NO_PITCH);
    const cJSON *entries = test_read_jsonl(c.dir, "train.jsonl");
    assert_true(test_number_at(entries, "0/duration") == 0.3 && test_number_at(entries, "1/duration") == 0.5);
}

static void test_a_missing_file_says_where_it_was_looked_for(void **state) {
    (void)state;
    corpus c = make_corpus("");
    test_write(c.in, "labels/a.lab", "0 0.5 x\n");
    c.manifest =
        test_write_json(c.in, "lists/train.jsonl", ENTRY("../a.wav", "one", ", 'alignment_filepath': 'labels/a.lab'"));
    build(c, 1, NO_PITCH);
    assert_string_equal(rejections(c), "1:alignment_missing");
    assert_contains(only_message(c), test_format("and for %s/lists/labels/a.lab); correct the path", c.in));

    c = make_corpus(ENTRY("ann\\b.wav", "one", ""));
    build(c, 1, NO_PITCH);
    assert_contains(only_message(c), "single backslash");
}

static void test_lossless_formats(void **state) {
    (void)state;
    static const int formats[] = {
        SF_FORMAT_WAV | SF_FORMAT_PCM_U8,  SF_FORMAT_WAV | SF_FORMAT_PCM_24,  SF_FORMAT_WAV | SF_FORMAT_PCM_32,
        SF_FORMAT_WAV | SF_FORMAT_FLOAT,   SF_FORMAT_WAV | SF_FORMAT_DOUBLE,  SF_FORMAT_WAVEX | SF_FORMAT_PCM_24,
        SF_FORMAT_RF64 | SF_FORMAT_PCM_16, SF_FORMAT_FLAC | SF_FORMAT_PCM_24, SF_FORMAT_AIFF | SF_FORMAT_PCM_16};
    corpus c = make_corpus(ENTRY("a.wav", "one", ""));
    float samples[CLIP_SAMPLES]; /* multiples of 1/128, which every format holds exactly */
    int whole[CLIP_SAMPLES];
    for (int i = 0; i < CLIP_SAMPLES; i++)
        whole[i] = (int)(60 * sin(0.04 * i)) * (1 << 24), samples[i] = (float)whole[i] * 0x1p-31f;
    const char *path = test_format("%s/a.wav", c.in);
    const tp_buf *clean = NULL;
    for (size_t i = 0; i <= TP_COUNT(formats); i++) {
        int format = i ? formats[i - 1] : SF_FORMAT_WAV | SF_FORMAT_PCM_16, coding = format & SF_FORMAT_SUBMASK;
        SNDFILE *file = sf_open(path, SFM_WRITE, &(SF_INFO){.samplerate = RATE_HZ, .channels = 1, .format = format});
        bool is_float = coding == SF_FORMAT_FLOAT || coding == SF_FORMAT_DOUBLE;
        assert_int_equal(is_float ? sf_write_float(file, samples, CLIP_SAMPLES)
                                  : sf_write_int(file, whole, CLIP_SAMPLES),
                         CLIP_SAMPLES);
        sf_close(file);
        if (clean) expect_outcome(c, clean, NULL, i);
        if (!clean) clean = clean_outcome(c, NULL);
    }
}

static void test_a_placeholder_is_not_a_cut(void **state) {
    (void)state;
    corpus c = make_corpus(ENTRY("a.wav", "one", ""));
    const tp_buf *clean = clean_outcome(c, NULL);
    size_t size;
    char *wav = (char *)test_read(test_format("%s/a.wav", c.in), &size);
    test_write_bytes(c.in, "a.wav", wav, size - 100);
    build(c, 1, NO_PITCH);
    assert_string_equal(rejections(c), "1:audio_truncated");
    for (int byte = 0; byte <= 0xFF; byte += 0xFF) {
        memset(wav + 4, byte, 4);
        memset(wav + 40, byte, 4);
        test_write_bytes(c.in, "a.wav", wav, size);
        expect_outcome(c, clean, "link_audio=true", (size_t)byte); /* a link would hand the trainer the bad header */
    }
}

static void test_awkward_signals_in_one_corpus(void **state) {
    (void)state;
    enum { N = 24000, MP3 = 0x230082, OPUS = SF_FORMAT_OGG | 0x64 };
    static float silence[N], noise[N], square[N];
    uint64_t seed = 1;
    for (int i = 0; i < N; i++) { /* noise in syllables, as a whisper is; steady noise is rejected */
        noise[i] = (float)(test_uniform(&seed, -0.1, 0.1) * sin(M_PI * 4 * i / N));
        square[i] = i / 120 % 2 ? 1 : -1;
    }
    corpus c = make_corpus(ENTRY("220.wav", "a", "") ENTRY("silence.wav", "a", "") ENTRY("noise.wav", "a", "")
                               ENTRY("square.wav", "a", "") ENTRY("d.mp3", "a", "") ENTRY("e.opus", "a", ""));
    test_write_samples(c.in, "220.wav", noise, 220, (test_speech){0});
    test_write_samples(c.in, "silence.wav", silence, N, (test_speech){0});
    test_write_samples(c.in, "noise.wav", noise, N, (test_speech){0});
    const char *loud = test_write_samples(c.in, "square.wav", square, N,
                                          (test_speech){.rate_hz = 48000, .format = SF_FORMAT_WAV | SF_FORMAT_FLOAT});
    test_write_speech(c.in, "d.mp3", (test_speech){.rate_hz = 44100, .n_channels = 2, .format = MP3});
    test_write_speech(c.in, "e.opus", (test_speech){.rate_hz = 48000, .format = OPUS});
    const cJSON *report = build(c, 0, "max_rejected=0.4", "min_duration=0");
    assert_string_equal(rejections(c), "1:too_short 2:audio_silent");
    assert_int_equal(test_number_at(finding(report, "clipped"), "line"), 4);
    expect_invariant(c.dir);
    test_audio source = test_read_audio(loud), written = test_read_audio(test_format("%s/audio/square.wav", c.dir));
    for (int64_t i = 0; i < written.n_samples; i++) { /* an overshoot that wrapped around would have the other sign */
        int64_t at = i * source.rate_hz / written.rate_hz;
        if (at % 120 > 2 && at % 120 < 117)
            check(written.samples[i] * source.samples[at] > 0.7, "sample %lld", (long long)i);
    }
    for (int i = 2; i < 4; i++)
        assert_true(test_number_at(test_read_jsonl(c.dir, "train.jsonl"), test_format("%d/duration", i)) == 0.5);
}

static void test_alignments(void **state) {
    (void)state;
    static const char *const variants[][2] = {
        {"\u00f1.TextGrid", GRID(2) "'TextTier' 'phones' 0 0.5 1 0.1 'H*'\n" TIER("phones", "-0")},
        {"\u00f1.TEXTGRID", GRID(2) "'IntervalTier' 'words' 0 0.5 1 0 0.5 '''one''\n...'\n" TIER("phones", "0")},
        {"n\u0303.TextGrid",
         GRID(2) "'IntervalTier' 'bo - phones' 0 0.5 1 0 0.5 'x'\n" TIER("Jose\u0301 - phones", "0")},
        {"deeper/\u00f1.lab", "0 2000000 a\r\n2000000 2040000 t\r\n2040000 5000000 e\u0301"},
        {"\u00f1.ctm", "x 1 0 0.5 x\nn\u0303 1 0.204 0.296 \u00e9\nn\u0303 1 0 0.2 a\nn\u0303 1 0.2 0.004 t\n"}};
    corpus c = make_corpus(ENTRY("\u00f1.wav", "one", ", 'speaker': 'Jos\u00e9'"));
    test_write_speech(c.in, "\u00f1.wav", (test_speech){0});
    test_write_json(c.in, "clean/\u00f1.TextGrid", GRID(1) TIER("phones", "0"));
    const tp_buf *clean = clean_outcome(c, test_format("alignments=%s/clean", c.in));
    assert_string_equal(tokens_of(c.dir, "\u00f1"), "a t \u00e9");
    assert_string_equal(ints_of(c.dir, "durations", "\u00f1"), "17 1 26");
    for (size_t i = 0; i < TP_COUNT(variants); i++) {
        const char *folder = test_folder();
        test_write_json(folder, variants[i][0], variants[i][1]);
        expect_outcome(c, clean, test_format("alignments=%s", folder), i);
    }
}

static void test_labels_with_quotes_and_labels_that_are_missing(void **state) {
    (void)state;
    corpus c = make_corpus(ENTRY("a.wav", "one", ", 'alignment_filepath': 'a.textgrid'")
                               ENTRY("b.wav", "two", ", 'alignment_filepath': 'b.lab'"));
    test_write_json(c.in, "a.TextGrid", GRID(1) "'IntervalTier' 'phones' 0 0.5 2 0 0.2 '''a' 0.2 0.5 'b\r\nc'\n");
    test_write(c.in, "b.lab", "0 0.2 d\n0.2 0.3 e\n0.3 0.5 f\n");
    build(c, 0, NO_PITCH);
    assert_string_equal(tokens_of(c.dir, "a"), "\"a b\nc");
    const char *pinned = test_format("symbols=%s", test_write(c.in, "symbols.txt", "e\n"));
    const cJSON *all = finding(build(c, 1, NO_PITCH, pinned), "unknown_symbol");
    assert_contains(test_text_at(all, "message"), "lacks \"\"a\" \"b\nc\" \"d\" \"f\"");
}

/* Entries in any order, from two recordings, get the parts that they would get alone. */
static void test_parts_of_long_alignments(void **state) {
    (void)state;
#define PART(name, offset)                                                                                             \
    ENTRY(name ".wav", "a", ", 'offset': " #offset ", 'duration': 0.2, 'alignment_filepath': '" name ".lab'")
    corpus c = make_corpus(PART("a", 0.3) PART("b", 0) PART("a", 0) PART("b", 0.15) PART("a", 0.1)
                               ENTRY("a.wav", "a", ", 'offset': 0.2, 'duration': 0, 'alignment_filepath': 'a.lab'"));
    test_write(c.in, "a.lab", "0 0.1 a\n0.1 0.2 b\n0.2 0.3 c\n0.3 0.4 d\n0.4 0.5 e\n");
    test_write(c.in, "b.lab", "0 0.25 x\n0.25 0.5 y\n");
    build(c, 0, NO_PITCH, "-j", "1");
    static const char *const expected[] = {"d e", "x", "a b", "x y", "b c", "c d e"};
    const cJSON *entries = test_read_jsonl(c.dir, "train.jsonl");
    for (int i = 0; i < (int)TP_COUNT(expected); i++)
        assert_string_equal(tokens_of(c.dir, id_of(cJSON_GetArrayItem(entries, i))), expected[i]);
    expect_invariant(c.dir);
}

static void test_limits_of_a_line(void **state) {
    (void)state;
    enum { DEPTH = 1000 };
    char brackets[2 * DEPTH + 1] = {0};
    memset(memset(brackets, ']', sizeof brackets - 1), '[', DEPTH);
    corpus c = make_corpus(test_format(ENTRY("a.wav", "one", ", 'x': %s") ENTRY("b.wav", "two", ", 'x': %.*s")
                                           ENTRY("c.wav", "%*s", "") "d|Four\n",
                                       brackets, 2 * DEPTH - 2, brackets + 1, 16 << 20, "three"));
    build(c, 1, NO_PITCH);
    assert_string_equal(rejections(c), "1:bad_json 3:bad_json 4:bad_json");
    const cJSON *rejected = test_read_jsonl(c.dir, "rejected.jsonl");
    assert_contains(test_text_at(rejected, "0/message"), "more than 1000 deep");
    assert_contains(test_text_at(rejected, "1/message"), "longer than 16 MiB");
    assert_contains(test_text_at(rejected, "2/message"), "`ttsprep manifest`");
}

/* Each file is a hole, which reading would take seconds and gigabytes to get through. */
static void test_limits_of_a_file(void **state) {
    (void)state;
    corpus c = make_corpus(ENTRY("a.wav", "one", ", 'alignment_filepath': 'a.lab'"));
    assert_int_equal(truncate(test_write(c.in, "a.lab", ""), (256 << 20) + 1), 0);
    build(c, 1, NO_PITCH);
    assert_contains(only_message(c), "larger than 268435456 bytes");
    assert_int_equal(truncate(c.manifest, (off_t)1 << 32), 0);
    assert_contains(run_ttsprep(2, "build", c.manifest, "-o", c.dir).err, "larger than 4294967295 bytes");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_manifests),
        cmocka_unit_test(test_every_space_parts_words),
        cmocka_unit_test(test_one_file_under_two_spellings),
        cmocka_unit_test(test_ignored_paths_with_accents),
        cmocka_unit_test(test_durations_in_quotes),
        cmocka_unit_test(test_paths),
        cmocka_unit_test(test_a_missing_file_says_where_it_was_looked_for),
        cmocka_unit_test(test_lossless_formats),
        cmocka_unit_test(test_a_placeholder_is_not_a_cut),
        cmocka_unit_test(test_awkward_signals_in_one_corpus),
        cmocka_unit_test(test_alignments),
        cmocka_unit_test(test_labels_with_quotes_and_labels_that_are_missing),
        cmocka_unit_test(test_parts_of_long_alignments),
        cmocka_unit_test(test_limits_of_a_line),
        cmocka_unit_test(test_limits_of_a_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
