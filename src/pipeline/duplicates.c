#include "pipeline/duplicates.h"

#include "dsp/fingerprint.h"

#include <math.h>

enum { MAX_COPIES = 8 }; /* that one clip is weighed against */

#define USUAL_SEVERITY 0.6F /* of a speaking rate */
#define WRONG_SEVERITY 1.25F

/* Above 0 if the first item's words fit the audio clearly better than the second's. */
static int compare_fits(const tp_build *build, const tp_norms *norms, const tp_item *a, const tp_item *b) {
    const tp_reading *x = tp_item_reading(build, a), *y = tp_item_reading(build, b);
    if (x->letters_hash == y->letters_hash) return 1;
    if (x->is_aligned && y->is_aligned) return x->alignment_score >= y->alignment_score ? 1 : -1;
    float a_severity = tp_deviation_of(build, norms, a, TP_LETTERS_PER_S).severity;
    float b_severity = tp_deviation_of(build, norms, b, TP_LETTERS_PER_S).severity;
    if (fminf(a_severity, b_severity) > USUAL_SEVERITY || fmaxf(a_severity, b_severity) < WRONG_SEVERITY) return 0;
    return a_severity < b_severity ? 1 : -1;
}

static void doubt(const tp_build *build, const tp_norms *norms, uint32_t earlier, uint32_t later, uint32_t *twins) {
    int order = compare_fits(build, norms, &build->items[earlier], &build->items[later]);
    if (order >= 0 && !twins[later]) twins[later] = earlier + 1;
    if (order <= 0 && !twins[earlier]) twins[earlier] = later + 1;
}

static void doubt_copies(const tp_build *build, const tp_norms *norms, const tp_fingerprint_index *index, uint32_t i,
                         uint32_t *twins) {
    const tp_item *item = &build->items[i];
    size_t copies[MAX_COPIES];
    size_t n_copies = tp_fingerprint_search(index, &tp_item_record(build, item)->facts.sound,
                                            tp_item_pitch_hz(build, item), copies, MAX_COPIES);
    for (size_t n = 0; n < n_copies; n++)
        if (copies[n] < i) doubt(build, norms, (uint32_t)copies[n], i, twins);
}

tp_status tp_find_duplicates(const tp_build *build, const tp_norms *norms, uint32_t *twins, tp_error *err) {
    tp_fingerprint_index index = {TP_SURE_COPY_BITS};
    tp_status status = TP_OK;
    for (const tp_item *item = build->items; item < build->items + build->n_items && status == TP_OK; item++)
        if (tp_item_is_kept(item))
            status = tp_fingerprint_add(&index, &tp_item_record(build, item)->facts.sound,
                                        tp_item_pitch_hz(build, item), (size_t)(item - build->items), err);
    tp_fingerprint_sort(&index);
    for (uint32_t i = 0; i < build->n_items && status == TP_OK; i++)
        if (tp_item_is_kept(&build->items[i])) doubt_copies(build, norms, &index, i, twins);
    tp_fingerprint_index_free(&index);
    return status;
}
