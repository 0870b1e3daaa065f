#include "quality/duplicates.h"

#include "dsp/fingerprint.h"

#include <math.h>

enum { MAX_COPIES = 8 }; /* that one clip is weighed against */

#define USUAL_SEVERITY 0.6F /* of a speaking rate */
#define WRONG_SEVERITY 1.25F

/* Above 0 if the first item's words fit the audio clearly better than the second's. */
static int compare_fits(const tp_corpus *corpus, const tp_baselines *baselines, const tp_item *a, const tp_item *b) {
    const tp_reading *x = tp_item_reading(corpus, a), *y = tp_item_reading(corpus, b);
    if (x->letters_hash == y->letters_hash) return 1;
    if (x->is_aligned && y->is_aligned) return x->alignment_score >= y->alignment_score ? 1 : -1;
    float a_severity = tp_deviation_of(corpus, baselines, a, TP_LETTERS_PER_S).severity;
    float b_severity = tp_deviation_of(corpus, baselines, b, TP_LETTERS_PER_S).severity;
    if (fminf(a_severity, b_severity) > USUAL_SEVERITY || fmaxf(a_severity, b_severity) < WRONG_SEVERITY) return 0;
    return a_severity < b_severity ? 1 : -1;
}

static void doubt(const tp_corpus *corpus, const tp_baselines *baselines, uint32_t earlier, uint32_t later,
                  uint32_t *twins) {
    int order = compare_fits(corpus, baselines, &corpus->items[earlier], &corpus->items[later]);
    if (order >= 0 && !twins[later]) twins[later] = earlier + 1;
    if (order <= 0 && !twins[earlier]) twins[earlier] = later + 1;
}

static void doubt_copies(const tp_corpus *corpus, const tp_baselines *baselines, const tp_fingerprint_index *index,
                         uint32_t i, uint32_t *twins) {
    const tp_item *item = &corpus->items[i];
    size_t copies[MAX_COPIES];
    size_t n_copies = tp_fingerprint_search(index, &tp_item_record(corpus, item)->facts.sound,
                                            tp_item_pitch_hz(corpus, item), copies, MAX_COPIES);
    for (size_t n = 0; n < n_copies; n++)
        if (copies[n] < i) doubt(corpus, baselines, (uint32_t)copies[n], i, twins);
}

tp_status tp_find_duplicates(const tp_corpus *corpus, const tp_baselines *baselines, uint32_t *twins, tp_error *err) {
    tp_fingerprint_index index = {TP_SURE_COPY_BITS};
    tp_status status = TP_OK;
    for (const tp_item *item = corpus->items; item < corpus->items + corpus->n_items && status == TP_OK; item++)
        if (tp_item_is_kept(item))
            status = tp_fingerprint_add(&index, &tp_item_record(corpus, item)->facts.sound,
                                        tp_item_pitch_hz(corpus, item), (size_t)(item - corpus->items), err);
    tp_fingerprint_sort(&index);
    for (uint32_t i = 0; i < corpus->n_items && status == TP_OK; i++)
        if (tp_item_is_kept(&corpus->items[i])) doubt_copies(corpus, baselines, &index, i, twins);
    tp_fingerprint_index_free(&index);
    return status;
}
