/* Entries that are rejected, and builds that are refused. */
#include "build/corpus.h"

#include <fcntl.h>
#include <math.h>
#include <sndfile.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

typedef struct {
    const char *line, *code, *cause, *fix;
} fault;

/* The manifest is `good`, a blank line, each fault, and `good` again. There is one thread because opens that fail at
 * the same time both write libsndfile's global log, which we never read but ThreadSanitizer reports. */
static void expect_faults(corpus c, const char *good, const fault *faults, size_t count, const char *setting) {
    const char *lines = test_format("%s\n", good);
    for (size_t i = 0; i < count; i++) lines = test_format("%s%s", lines, faults[i].line);
    set_manifest(c, test_format("%s%s", lines, good));
    test_result result = expect_exit(
        0, test_run((test_command){WORDS("build", c.manifest, "-o", c.dir, "max_rejected=1", "-j1", setting),
                                   .cwd = test_format("%s/cwd", c.in)}));
    assert_contains(result.out, test_format("2 computed + 0 reused + 0 filtered + %zu rejected", count));
    const cJSON *rejected = test_read_jsonl(c.dir, "rejected.jsonl");
    for (size_t i = 0; i < count; i++) {
        const cJSON *line = test_at(rejected, test_format("%zu", i));
        const char *message = test_text_at(line, "message");
        check(strcmp(test_text_at(line, "code"), faults[i].code) == 0, "expected %s: %s", faults[i].code,
              compact(line));
        assert_string_equal(test_text_at(line, "manifest"), c.manifest);
        assert_int_equal(test_number_at(line, "line"), i + 3);
        assert_contains(message, faults[i].cause);
        assert_contains(strstr(message, "; "), faults[i].fix);
        assert_contains(result.err, faults[i].code);
    }
    expect_invariant(c.dir);
}

static corpus faulty_corpus(void) {
    static const float not_finite[CLIP_SAMPLES] = {[100] = NAN}, zeros[50];
    corpus c = make_corpus("");
    test_write(c.in, "words.wav", "These are words, and no audio at all.");
    test_write(c.in, "empty.wav", "");
    test_write_bytes(c.in, "cut.wav", test_read(test_format("%s/a.wav", c.in), NULL), 9000);
    test_write_samples(c.in, "nan.wav", not_finite, CLIP_SAMPLES,
                       (test_speech){.format = SF_FORMAT_WAV | SF_FORMAT_FLOAT});
    test_write_samples(c.in, "fast.wav", zeros, TP_COUNT(zeros), (test_speech){.rate_hz = 100000000});
    const char *endless = test_write_samples(c.in, "endless.wav", zeros, 0, (test_speech){0});
    assert_int_equal(truncate(endless, (off_t)sizeof(short) * RATE_HZ * 5 * 3600), 0); /* a hole of five hours */
    test_write_speech(c.in, "click.wav", (test_speech){.seconds = 512.0 / RATE_HZ});
    test_write_speech(c.in, "twice.wav", (test_speech){0});
    test_write_speech(c.in, "cwd/twice.wav", (test_speech){0});
    return c;
}

static void test_faults_of_the_line(void **state) {
    (void)state;
    static const fault faults[] = {
        {"{'audio_filepath': 'b.wav', 'text': 'cut\n", "bad_json", "not valid JSON", "one object per line"},
        {"b.wav|hello\n", "bad_json", "not valid JSON", "ttsprep manifest"},
        {"['b.wav']\n", "bad_json", "not a JSON object", "audio_filepath"},
        {ENTRY("b.wav", "hi", ", 'duration': NaN"), "bad_field", "duration", "correct it"},
        {"{'text': 'hi'}\n", "bad_field", "no \"audio_filepath\"", "add the path"},
        {ENTRY("b.wav", "hi", ", 'offset': -1"), "bad_field", "\"offset\"", "correct it"},
        {ENTRY("b.wav", "hi", ", 'speaker': 1.5"), "bad_field", "\"speaker\"", "correct it"},
        {"{'audio_filepath': 'b.wav'}\n", "no_tokens", "b.wav: the entry has no text", "transcript"},
        {ENTRY("b.wav", "1984", ""), "no_tokens", "no word", "normalized_text"},
        {ENTRY("b.wav", "Привет", ""), "text_lost", "no token for п р и в е т", "usual letters"},
        {ENTRY("b.wav", "forty three letters and spaces are too many", ""), "too_many_tokens",
         "45 tokens in the text but only 44 frames", "hop_length"},
        {ENTRY("b.wav", "forty two letters and spaces would mislead", ""), "tokens_equal_frames", "as many",
         "hop_length"},
    };
    expect_faults(faulty_corpus(), ENTRY("a.wav", "but forty one letters and spaces will fit", ""), faults,
                  TP_COUNT(faults), NULL);
}

static void test_faults_of_the_audio(void **state) {
    (void)state;
    static const fault faults[] = {
        {ENTRY("gone.wav", "hi", ""), "audio_missing", "gone.wav: no such file", "correct the path"},
        {ENTRY("cwd", "hi", ""), "audio_missing", "Is a directory", "correct the path"},
        {ENTRY("twice.wav", "hi", ""), "ambiguous_path", "working directory", "absolute path"},
        {ENTRY("words.wav", "hi", ""), "audio_undecodable", "words.wav", "replace"},
        {ENTRY("empty.wav", "hi", ""), "audio_undecodable", "empty.wav", "replace"},
        {ENTRY("cut.wav", "hi", ""), "audio_truncated", "cut.wav", "again"},
        {ENTRY("nan.wav", "hi", ""), "audio_not_finite", "nan.wav", "again"},
        {ENTRY("b.wav", "hi", ", 'offset': 0.4, 'duration': 0.3"), "offset_out_of_range", "b.wav", "offset"},
        {ENTRY("fast.wav", "hi", ""), "resample_ratio", "from 100000000 Hz", "header"},
        {ENTRY("endless.wav", "hi", ""), "audio_too_long", "endless.wav", "offset"},
        {ENTRY("click.wav", "h", ""), "too_short", "512 samples", "remove the entry"},
    };
    expect_faults(faulty_corpus(), ENTRY("a.wav", "hi", ""), faults, TP_COUNT(faults), NULL);
}

static void test_faults_of_the_labels(void **state) {
    (void)state;
    static const fault faults[] = {
        {ENTRY("b.wav", "hi", ""), "alignment_missing", "this one has none", "durations=none"},
        {ENTRY("b.wav", "hi", ", 'alignment_filepath': 'gone.lab'"), "alignment_missing", "gone.lab",
         "correct the path"},
        {ENTRY("b.wav", "hi", ", 'alignment_filepath': 'overlap.lab'"), "alignment_invalid", "overlap.lab", "correct"},
        {ENTRY("b.wav", "hi", ", 'alignment_filepath': 'long.lab'"), "alignment_overrun", "0.560 s", "belong together"},
        {ENTRY("b.wav", "hi", ", 'tokens': ['x'], 'durations': [4, 40]"), "duration_count", "2 durations but 1 tokens",
         "one for each"},
        {ENTRY("b.wav", "hi", ", 'tokens': ['x'], 'durations': [60]"), "duration_sum", "60 frames but the audio has 44",
         "hop_length=256"},
        {ENTRY("b.wav", "hi", ", 'tokens': [0], 'durations': [0.3]"), "alignment_too_short", "0.300 s", "add a token"},
        {ENTRY("b.wav", "hi", ", 'tokens': ['x', 'x'], 'durations': [45, -1]"), "bad_field", "negative", "correct it"},
        {ENTRY("b.wav", "hi", ", 'durations': [44]"), "no_tokens", "lists none", "\"tokens\""},
        {ENTRY("b.wav", "hi", ", 'tokens': ['q'], 'durations': [44]"), "unknown_symbol", "\"q\"", "add it there"},
    };
    corpus c = faulty_corpus();
    test_write(c.in, "a.lab", "0 5000000 x\n");
    test_write(c.in, "long.lab", "0 5600000 x\n");
    test_write(c.in, "overlap.lab", "0 3000000 x\n2000000 5000000 x\n");
    expect_faults(c, ENTRY("a.wav", "hi", ", 'alignment_filepath': 'a.lab'"), faults, TP_COUNT(faults),
                  test_format("symbols=%s", test_write(c.in, "phones.txt", "x\nsil\n")));
}

static void test_prior_over_the_limit(void **state) {
    (void)state;
    static char text[7000];
    memset(text, 'a', sizeof text - 1);
    corpus c = make_corpus(test_format(ENTRY("a.wav", "%s", ""), text));
    build(c, 1, "hop_length=1", "features=[align_prior_matrix]");
    assert_string_equal(rejections(c), "1:prior_too_large");
}

static void test_max_rejected(void **state) {
    (void)state;
    corpus c = make_corpus(THREE_ENTRIES ENTRY("gone.wav", "four", ""));
    expect_counts(build(c, 1), 3, 0, 0, 1);
    assert_contains(run_ttsprep(1, "build", c.manifest, "-o", c.dir, "max_rejected=0.24").err,
                    "1 of 4 training entries (25%)");
    expect_counts(build(c, 0, "max_rejected=0.25"), 0, 3, 0, 1);
    build(c, 1, "max_rejected=0"); /* and the earlier build.json must go */
}

static void test_no_training_entry_left(void **state) {
    (void)state;
    corpus c = make_corpus(ENTRY("gone.wav", "one", ""));
    build(c, 1, "max_rejected=1", "--val", test_write_json(c.in, "val.jsonl", THREE_ENTRIES));
    assert_false(test_exists(c.dir, "nemo.args"));
    set_manifest(c, "\n");
    assert_contains(run_ttsprep(1, "build", c.manifest, "-o", c.dir).err, "no entries");
}

/* The key=value words that follow `mark` in a message, up to a comma or the end of the line. */
static void append_offer(const char **words, const char *message, const char *mark) {
    assert_contains(message, mark);
    char *offer = test_keep(strdup(strstr(message, mark) + strlen(mark)));
    offer[strcspn(offer, ",(\n")] = '\0';
    while (*words) words++;
    for (char *word; (word = strsep(&offer, " "));)
        if (strchr(word, '=')) *words++ = word;
}

static void test_unworkable_settings_offer_values_that_work(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"sample_rate=96000", "keep the rate: ", "too short for pitch_fmin"},
        {"sample_rate=96000", "or resample: ", "10.7 ms"},
        {"pitch_fmin=10", "; use ", "too short for pitch_fmin"},
        {"pitch_fmin=10", ", or ", "too short for pitch_fmin"},
        {"n_mels=512", "; use ", "would be empty"},
        {"n_mels=512", ", or ", "would be empty"},
        {"sample_rate=8000", "; use ", "highfreq"},
        {"pitch_fmax=20000", "; use ", "pitch_fmax"},
        {"hop_length=2000", "; set ", "in no frame"},
    };
    corpus inputs = make_corpus(ENTRY("a.wav", "one", ""));
    for (size_t i = 0; i < TP_COUNT(cases); i++) {
        corpus c = corpus_at(inputs.manifest);
        const char *words[16] = {"build", c.manifest, "-o", c.dir, cases[i][0]};
        test_result refusal = expect_exit(2, test_run((test_command){words}));
        assert_contains(refusal.err, cases[i][2]);
        assert_false(test_exists(c.dir, "."));
        append_offer(words, refusal.err, cases[i][1]);
        expect_exit(0, test_run((test_command){words}));
        expect_invariant(c.dir);
    }
}

static void expect_protected(const char *folder, const char *manifest, const char *dir, const char *setting) {
    const snapshot *before = take_snapshot(folder);
    assert_contains(run_ttsprep(2, "build", manifest, "-o", dir, setting).err, "would be replaced");
    assert_string_equal(changed_files(before, take_snapshot(folder)), "");
}

static void test_inputs_are_never_replaced(void **state) {
    (void)state;
    corpus c = make_corpus(THREE_ENTRIES);
    const char *elsewhere = test_folder(), *link = test_format("%s/link", elsewhere);
    expect_protected(c.in, c.manifest, c.in, NULL);
    assert_int_equal(symlink(c.in, link), 0);
    expect_protected(c.in, c.manifest, link, NULL);

    const char *audio = test_write_speech(c.in, "audio/d.wav", (test_speech){.rate_hz = 16000});
    expect_protected(c.in, test_write_json(elsewhere, "m.jsonl", test_format(ENTRY("%s", "hi", ""), audio)), c.in,
                     NULL);
    assert_int_equal(symlink(audio, test_format("%s/d.wav", elsewhere)), 0);
    expect_protected(c.in, test_write_json(elsewhere, "m.jsonl", ENTRY("d.wav", "hi", "")), c.in, NULL);

    build(c, 0);
    expect_protected(c.dir, c.manifest, c.dir, test_format("symbols=%s/symbols.json", c.dir));
    const char *earlier_output = test_read(test_format("%s/train.jsonl", c.dir), NULL);
    expect_protected(c.dir, test_write(elsewhere, "again.jsonl", earlier_output), c.dir, NULL);
    assert_true(test_exists(c.dir, "build.json"));
}

static void test_manifest_names_must_be_free(void **state) {
    (void)state;
    corpus c = make_corpus(THREE_ENTRIES);
    const char *namesake = test_write_json(c.in, "other/train.jsonl", THREE_ENTRIES);
    assert_contains(run_ttsprep(2, "build", c.manifest, "--val", namesake, "-o", c.dir).err, "would both be written");
    const char *reserved = test_write_json(c.in, "rejected.jsonl", THREE_ENTRIES);
    assert_contains(run_ttsprep(2, "build", reserved, "-o", c.dir).err, "rename the manifest");
    assert_false(test_exists(c.dir, "."));
}

static void test_busy_folder(void **state) {
    (void)state;
    corpus c = make_corpus(THREE_ENTRIES);
    build(c, 0);
    const snapshot *before = take_snapshot(c.dir);
    int lock = open(test_format("%s/.ttsprep/lock", c.dir), O_RDWR | O_CLOEXEC);
    assert_int_equal(flock(lock, LOCK_EX), 0);
    assert_contains(run_ttsprep(3, "build", c.manifest, "-o", c.dir, "n_mels=40").err, "another run");
    close(lock);
    assert_string_equal(changed_files(before, take_snapshot(c.dir)), "");
    assert_true(test_exists(c.dir, "build.json"));
}

static void test_a_first_build_replaces_no_file_of_the_users(void **state) {
    (void)state;
    static const char *const names[] = {"audio/b.wav", "speakers.json", "train.jsonl", "notes.d"};
    for (size_t i = 0; i < TP_COUNT(names); i++) {
        corpus c = make_corpus(THREE_ENTRIES);
        const char *path = test_write(c.dir, names[i], "mine");
        assert_contains(
            run_ttsprep(2, "build", c.manifest, "-o", c.dir, "--depfile", test_format("%s/notes.d", c.dir)).err,
            names[i]);
        assert_string_equal(test_read(path, NULL), "mine");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_first_build_replaces_no_file_of_the_users),
        cmocka_unit_test(test_faults_of_the_line),
        cmocka_unit_test(test_faults_of_the_audio),
        cmocka_unit_test(test_faults_of_the_labels),
        cmocka_unit_test(test_prior_over_the_limit),
        cmocka_unit_test(test_max_rejected),
        cmocka_unit_test(test_no_training_entry_left),
        cmocka_unit_test(test_unworkable_settings_offer_values_that_work),
        cmocka_unit_test(test_inputs_are_never_replaced),
        cmocka_unit_test(test_manifest_names_must_be_free),
        cmocka_unit_test(test_busy_folder),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
