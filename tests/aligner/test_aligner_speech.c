/* The aligner on recorded speech, against another aligner's words. The benchmark measures the larger sets. */
#include "aligner/toy_speech.h"
#include "text/needs_espeak.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static size_t skip_blanks(const tp_alignment *tier, size_t index) {
    while (index < tier->count && !*tp_alignment_label(tier, index)) index++;
    return index;
}

static void test_three_minutes_of_ljspeech(void **state) {
    (void)state;
    corpus c = corpus_at(test_data_path("ljspeech/manifest.jsonl"));
    const char *cmudict = test_data_path("nemo/scripts/tts_dataset_files/cmudict-0.7b_nv22.10");
    run_ttsprep(0, "align", c.manifest, "-o", c.dir, test_format("lexicon=%s", cmudict));
    double n_words = 0, n_near = 0;
    for (int clip = 1; clip <= 16; clip++) {
        const char *id = test_format("LJ001-%04d", clip);
        tp_alignment ours = toy_read_tier(c.dir, id, "words"),
                     theirs = toy_read_tier(test_data_path("ljspeech/textgrid"), id, "words");
        for (size_t i = 0, j = 0; (i = skip_blanks(&ours, i)) < ours.count; i++, j++, n_words++) {
            assert_true((j = skip_blanks(&theirs, j)) < theirs.count);
            n_near += fabs(ours.intervals[i].start_s - theirs.intervals[j].start_s) <= 0.05;
        }
    }
    print_message("%.0f of %.0f words start within 50 ms\n", n_near, n_words);
    assert_true(n_words > 200 && n_near >= 0.85 * n_words);
}

static int compare_floats(const void *a, const void *b) {
    float x = *(const float *)a, y = *(const float *)b;
    return (x > y) - (x < y);
}

/* Adds the errors of each word's start and end, unless the two divide the text into different words. */
static void add_errors(const tp_alignment *ours, const tp_alignment *theirs, tp_floats *errors_ms) {
    tp_error err;
    size_t start = errors_ms->count, i = skip_blanks(ours, 0), j = 0;
    for (; i < ours->count && j < theirs->count; i = skip_blanks(ours, i + 1), j++) {
        assert_ok(tp_floats_resize(errors_ms, errors_ms->count + 2, &err));
        errors_ms->data[errors_ms->count - 2] =
            (float)(1000 * (ours->intervals[i].start_s - theirs->intervals[j].start_s));
        errors_ms->data[errors_ms->count - 1] = (float)(1000 * (ours->intervals[i].end_s - theirs->intervals[j].end_s));
    }
    if (i < ours->count || j < theirs->count) errors_ms->count = start;
}

/* As in the benchmark: the mean size of the errors, after removing their median. */
static double arctic_error_ms(const char *g2p) {
    tp_error err;
    corpus c = corpus_at(test_data_path("arctic_slt/manifest.jsonl"));
    run_ttsprep(0, "align", c.manifest, "-o", c.dir, "language=en", g2p);
    tp_ctm *ctm;
    tp_alignment theirs = {0};
    tp_floats errors_ms = {0};
    assert_ok(tp_ctm_read(test_data_path("arctic_slt/words.ctm"), NULL, &ctm, &err));
    for (const cJSON *line = test_read_jsonl(c.dir, "aligned.jsonl")->child; line; line = line->next) {
        tp_alignment ours = toy_read_tier(c.dir, test_text_at(line, "id"), "words");
        if (tp_ctm_get(ctm, test_text_at(line, "id"), &theirs, &err) == TP_OK) add_errors(&ours, &theirs, &errors_ms);
    }
    check(errors_ms.count > 8000, "only %zu boundaries were compared", errors_ms.count);
    qsort(errors_ms.data, errors_ms.count, sizeof *errors_ms.data, compare_floats);
    double mean_ms = 0;
    for (size_t i = 0; i < errors_ms.count; i++)
        mean_ms += fabsf(errors_ms.data[i] - errors_ms.data[errors_ms.count / 2]) / (double)errors_ms.count;
    tp_ctm_destroy(ctm);
    tp_alignment_free(&theirs);
    tp_floats_free(&errors_ms);
    return mean_ms;
}

static void test_espeak_aligns_arctic_as_well_as_letters(void **state) {
    (void)state;
    test_needs_espeak();
    double espeak_ms = arctic_error_ms("g2p=espeak"), letters_ms = arctic_error_ms("g2p=null");
    print_message("%.1f ms with eSpeak NG, %.1f ms by letters\n", espeak_ms, letters_ms);
    assert_true(espeak_ms <= letters_ms);
}

typedef struct {
    double count, sum_ms, n_within_25;
} timit_errors;

static void add_timit_errors(corpus c, const char *lines, timit_errors *errors) {
    const char *cmudict = test_data_path("nemo/scripts/tts_dataset_files/cmudict-0.7b_nv22.10");
    set_manifest(c, lines);
    run_ttsprep(0, "align", c.manifest, "-o", c.dir, test_format("lexicon=%s", cmudict));
    for (const cJSON *line = test_read_jsonl(c.dir, "aligned.jsonl")->child; line; line = line->next) {
        const char *id = test_text_at(line, "id");
        char *labels = (char *)test_read(test_data_path(test_format("timit/labels/%s.wrd", id)), NULL);
        tp_alignment ours = toy_read_tier(c.dir, id, "words");
        for (size_t i = 0; (i = skip_blanks(&ours, i)) < ours.count; i++) {
            for (int side = 0; side < 2; side++) {
                double ours_s = side ? ours.intervals[i].end_s : ours.intervals[i].start_s;
                double error_ms = fabs(1000 * ours_s - strtod(labels, &labels) / 16);
                errors->count++;
                errors->sum_ms += error_ms;
                errors->n_within_25 += error_ms <= 25;
            }
            labels += strcspn(labels, "\n");
        }
    }
}

/* People placed these boundaries, so no offset is removed. The manifest has ten clips of each speaker in turn. */
static void test_timit_together_and_ten_clips_at_a_time(void **state) {
    (void)state;
    timit_errors together = {0}, alone = {0};
    const char *all = "", *ten = "";
    int count = 0;
    for (const cJSON *e = test_read_jsonl(test_data_path("timit"), "manifest.jsonl")->child; e; e = e->next) {
        const char *audio = test_data_path(test_format("timit/%s", test_text_at(e, "audio_filepath")));
        const char *text = test_text_at(e, "text"), *escaped = ""; /* in ENTRY, ' stands for " */
        for (; *text; text++)
            escaped = *text == '\'' ? test_format("%s\\u0027", escaped) : test_format("%s%c", escaped, *text);
        ten = test_format("%s" ENTRY("%s", "%s", ", 'speaker': '%s'"), ten, audio, escaped, test_text_at(e, "speaker"));
        if (++count % 10 > 0) continue;
        add_timit_errors(make_corpus(""), ten, &alone);
        all = test_format("%s%s", all, ten);
        ten = "";
    }
    add_timit_errors(make_corpus(""), all, &together);
    print_message("%.1f ms, %.1f%% within 25 ms; ten clips at a time, %.1f ms\n", together.sum_ms / together.count,
                  100 * together.n_within_25 / together.count, alone.sum_ms / alone.count);
    assert_true(together.count > 1300 && alone.count == together.count);
    assert_true(together.sum_ms <= 16.5 * together.count && together.n_within_25 >= 0.8 * together.count);
    assert_true(alone.sum_ms <= 28 * alone.count);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_three_minutes_of_ljspeech),
                                       cmocka_unit_test(test_timit_together_and_ten_clips_at_a_time),
                                       cmocka_unit_test(test_espeak_aligns_arctic_as_well_as_letters)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
