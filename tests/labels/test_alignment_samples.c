/* The alignment readers on files that other programs wrote, and on those files cut short and corrupted. */
#include "labels/label_text.h"
#include "support/support.h"

#include <glob.h>
#include <math.h>
#include <string.h>
#include <utf8proc.h>

static tp_error err;
static tp_alignment alignment, other;

#define PRAATIO "formats/textgrid_praatio/"
#define MFA "formats/textgrid_mfa/"

static const struct {
    const char *name, *tier;
    size_t count;
    const char *second_label;
    double end_s;
} samples[] = {
    {"formats/ctm_lhotse/supervision.ctm", NULL, 5, "of", 0.4},
    {"formats/ctm_lhotse/supervision_with_scores.ctm", NULL, 5, "of", 0.4},
    {"formats/lab_hts/arctic_a0009_phone.lab", NULL, 40, "hh", 3.075},
    {"formats/lab_hts/arctic_a0009_state.lab", NULL, 40, "hh", 3.075},
    {"formats/lab_hts/p225_001.lab", NULL, 15, "pau", 2.04},
    {MFA "61-70968-0000.TextGrid", NULL, 1, NULL, 4.905},
    {MFA "michaelandsickmichael.TextGrid", "michael", 7, NULL, 52.44082780612245},
    {MFA "michaelandsickmichael_short_tg.TextGrid", "michael", 7, NULL, 52.44082780612245},
    {MFA "short_segments.TextGrid", NULL, 7, "blah", 1},
    {MFA "vietnamese.TextGrid", NULL, 3, NULL, 1},
    {PRAATIO "bobby_phones_elan.TextGrid", NULL, 15, "B", 1.194625},
    {PRAATIO "bobby_words_with_newlines.TextGrid", "\"word\"", 6, "\"\"\"BOBBY\"\"\"\nNoun", 1.194625},
    {PRAATIO "bobby_words_with_newlines_longfile.TextGrid", "\"word\"", 6, "\"\"\"BOBBY\"\"\"\nNoun", 1.194625},
    {PRAATIO "bobby_words_with_newlines_longfile_elan.TextGrid", "\"word\"", 6, "\"\"\"BOBBY\"\"\"\nNoun", 1.194625},
    {PRAATIO "mary.TextGrid", NULL, 16, "m", 1.869687},
    {PRAATIO "mary_longfile.TextGrid", NULL, 16, "m", 1.869687},
    {PRAATIO "mary_longfile_with_negative_zero.TextGrid", NULL, 16, "m", 1.869687},
    {PRAATIO "mary_with_constrained_tier_times.TextGrid", NULL, 14, "ə", 1.869687},
    {PRAATIO "mary_with_negative_zero.TextGrid", NULL, 16, "m", 1.869687},
    {PRAATIO "textgrid_to_merge.TextGrid", "bob", 8, NULL, 10},
    {PRAATIO "textgrid_to_merge_longfile.TextGrid", "bob", 8, NULL, 10},
    {"emu_ae/lab/msajc003.lab", NULL, 35, "V", 2.604489},
    {"emu_ae/textgrid/msajc003.TextGrid", NULL, 36, "V", 2.90445},
    {"ljspeech/textgrid/LJ001-0001.TextGrid", NULL, 112, "R", 9.65501133786848},
    {"arctic_slt/lab/arctic_a0001.lab", NULL, 37, "ao", 3.335},
};

static void samples_are_read(void **state) {
    (void)state;
    for (size_t i = 0; i < TP_COUNT(samples); i++) {
        tp_alignment_query query = {.tier = samples[i].tier};
        assert_ok(tp_alignment_read(test_data_path(samples[i].name), &query, &alignment, &err));
        check(alignment.count == samples[i].count && alignment.end_s == samples[i].end_s,
              "%s: %zu intervals to %.17g s", samples[i].name, alignment.count, alignment.end_s);
        if (samples[i].second_label) assert_string_equal(tp_alignment_label(&alignment, 1), samples[i].second_label);
    }
    const char *ambiguous = test_data_path(PRAATIO "all_tiers_have_the_same_name.TextGrid");
    assert_fails(tp_alignment_read(ambiguous, &(tp_alignment_query){.tier = "Mary"}, &alignment, &err), TP_ERR_DATA,
                 "alignment_invalid", "more than one");
}

/* From the second interval on, since formats name the first pause differently. */
static void assert_same_phones(const char *path, const char *other_path) {
    assert_ok(tp_alignment_read(path, NULL, &alignment, &err));
    assert_ok(tp_alignment_read(other_path, NULL, &other, &err));
    assert_in_range(other.count, alignment.count, alignment.count + 1);
    for (size_t i = 1; i < alignment.count; i++) {
        assert_string_equal(tp_alignment_label(&alignment, i), tp_alignment_label(&other, i));
        check(fabs(alignment.intervals[i].start_s - other.intervals[i].start_s) <= 1e-6, "%s: interval %zu", path, i);
    }
}

static void one_alignment_in_two_forms_agrees(void **state) {
    (void)state;
    assert_same_phones(test_data_path("formats/lab_hts/arctic_a0009_state.lab"),
                       test_data_path("formats/lab_hts/arctic_a0009_phone.lab"));
    assert_same_phones(test_data_path(PRAATIO "mary.TextGrid"), test_data_path(PRAATIO "mary_longfile.TextGrid"));
    glob_t labs, textgrids;
    assert_int_equal(glob(test_data_path("emu_ae/lab/*.lab"), 0, NULL, &labs), 0);
    assert_int_equal(glob(test_data_path("emu_ae/textgrid/*.TextGrid"), 0, NULL, &textgrids), 0);
    assert_int_equal(labs.gl_pathc, textgrids.gl_pathc);
    for (size_t i = 0; i < labs.gl_pathc; i++) assert_same_phones(labs.gl_pathv[i], textgrids.gl_pathv[i]);
    globfree(&labs);
    globfree(&textgrids);
}

static void words_in_the_corpus_ctm_start_with_a_phone(void **state) {
    (void)state;
    tp_ctm *ctm;
    assert_ok(tp_ctm_read(test_data_path("arctic_slt/words.ctm"), NULL, &ctm, &err));
    size_t n_utterances = 0, n_words = 0;
    for (int number = 1; number <= 593; number++) {
        const char *id = test_format("arctic_a%04d", number);
        tp_status status = tp_ctm_get(ctm, id, &alignment, &err);
        if (status != TP_OK && strcmp(err.code, "alignment_missing") == 0) continue;
        assert_ok(status);
        assert_ok(tp_alignment_read(test_data_path(test_format("arctic_slt/lab/%s.lab", id)), NULL, &other, &err));
        for (size_t word = 0, phone = 0; word < alignment.count; word++) {
            while (phone < other.count && other.intervals[phone].start_s != alignment.intervals[word].start_s) phone++;
            check(phone < other.count, "%s: word %zu", id, word);
        }
        n_utterances++;
        n_words += alignment.count;
    }
    assert_int_equal(n_utterances, 555);
    assert_int_equal(n_words, 4964);
    tp_ctm_destroy(ctm);
}

/* Whatever the bytes, the result is a well-formed alignment or a well-formed refusal. The copy has no spare room, so
 * that AddressSanitizer sees a read past its end. */
static bool parses(const char *bytes, size_t size, const char *tier) {
    tp_buf_free(&alignment.source);
    tp_buf_append(&alignment.source, bytes, size);
    tp_status status = tp_alignment_parse("clip", &(tp_alignment_query){.tier = tier}, &alignment, &err);
    if (status != TP_OK) {
        assert_fails(status, TP_ERR_DATA, "alignment_invalid", "clip: ");
        check(utf8proc_decompose((const uint8_t *)err.message, 0, NULL, 0, UTF8PROC_NULLTERM) > 0, "%s", err.message);
        return false;
    }
    double reached_s = 0;
    for (size_t i = 0; i < alignment.count; i++) {
        const tp_interval *interval = &alignment.intervals[i];
        check(reached_s <= interval->start_s && interval->start_s <= interval->end_s, "interval %zu", i);
        reached_s = interval->end_s;
    }
    check(reached_s <= alignment.end_s && alignment.end_s <= TP_ALIGNMENT_MAX_S, "the extent");
    return true;
}

static void cut_everywhere(const char *bytes, size_t size, const char *tier, bool is_textgrid) {
    assert_true(parses(bytes, size, tier));
    size_t count = alignment.count;
    size_t step = 1 + size / 8192 * 16; /* the time grows with the square of the size */
    for (size_t kept = 0; kept < size; kept += step) {
        if (!parses(bytes, kept, tier)) continue;
        /* A TextGrid declares its length, so only the last label can be cut unseen, at a doubled quote. */
        check(is_textgrid ? alignment.count == count : alignment.count <= count, "cut to %zu of %zu bytes", kept, size);
    }
}

static void mutate_at_random(const char *bytes, size_t size, const char *tier, int n_rounds) {
    static const char pool[] = "\"\"\n\n \t\r0019.,-+e#;![]<>\\\0s\xC3\xA9\xFF";
    uint64_t seed = size;
    tp_buf copy = {0};
    for (int round = 0; round < n_rounds; round++) {
        tp_buf_clear(&copy);
        tp_buf_append(&copy, bytes, size);
        for (uint64_t n_edits = 1 + test_random(&seed) % 4; n_edits > 0; n_edits--) {
            size_t at = test_random(&seed) % size, from = test_random(&seed) % size;
            if (test_random(&seed) % 4 > 0)
                copy.data[at] = pool[test_random(&seed) % (sizeof pool - 1)];
            else
                memmove(copy.data + at, copy.data + from, test_random(&seed) % (size - (at > from ? at : from)) % 40);
        }
        parses(copy.data, size, tier);
    }
    tp_buf_free(&copy);
}

static void damaged_samples_are_read_or_refused(void **state) {
    (void)state;
    for (size_t i = 0; i < TP_COUNT(samples); i++) {
        size_t size;
        const char *bytes = test_read(test_data_path(samples[i].name), &size);
        cut_everywhere(bytes, size, samples[i].tier, strstr(samples[i].name, ".TextGrid") != NULL);
        mutate_at_random(bytes, size, samples[i].tier, 500);
    }
}

static void damaged_small_files_are_read_or_refused(void **state) {
    (void)state;
    static const char *const files[] = {
        ("File type = \"ooTextFile\"\n\"TextGrid\"\n0 2 <exists> 2 ! two\n\"TextTier\" \"t\" 0 2 1 0.5 \"H\"\n"
         "item [2]: \"IntervalTier\" \"é - phones\" 0 2 2\nxmin = 0 1 \"a\"\"\"\n1 2 \"é\"\n"),
        "0 400000 x-é+a[2]\n400000 1000000 x-é+a[3]\n1000000 2000000 s2 -1 a\n2000000 3000000 s3\n",
        "0.0\t0.1\té a\n0.1 0.25 a 0.5\n",
        "separator ;\n#\n0.1 125 é; *\n0.25 125 a\n",
        ";; c\nu 1 0.25 0.05 é 0.9\nu 1 0.0 0.1 a\n",
    };
    for (size_t i = 0; i < TP_COUNT(files); i++) {
        cut_everywhere(files[i], strlen(files[i]), NULL, i == 0);
        mutate_at_random(files[i], strlen(files[i]), NULL, 10000);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(samples_are_read),
        cmocka_unit_test(one_alignment_in_two_forms_agrees),
        cmocka_unit_test(words_in_the_corpus_ctm_start_with_a_phone),
        cmocka_unit_test(damaged_samples_are_read_or_refused),
        cmocka_unit_test(damaged_small_files_are_read_or_refused),
    };
    int n_failed = cmocka_run_group_tests(tests, NULL, NULL);
    tp_alignment_free(&alignment);
    tp_alignment_free(&other);
    return n_failed;
}
