/* The aligner on recorded speech, against another aligner's words. The benchmark measures the larger sets. */
#include "aligner/toy_speech.h"
#include "text/needs_espeak.h"

#include <math.h>
#include <stdlib.h>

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

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_three_minutes_of_ljspeech),
                                       cmocka_unit_test(test_espeak_aligns_arctic_as_well_as_letters)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
