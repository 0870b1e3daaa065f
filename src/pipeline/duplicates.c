#include "pipeline/duplicates.h"

#include "dsp/fingerprint.h"

#include <math.h>
#include <stdlib.h>

/* Clips are sorted by each key of their fingerprint in turn, and only neighbours are compared. */
enum { MAX_NEIGHBOURS = 8 };

#define USUAL_SEVERITY 0.6F /* of a speaking rate */
#define WRONG_SEVERITY 1.25F

typedef struct {
    uint64_t key;
    uint32_t item;
} keyed;

static const tp_clip_facts *facts_of(const tp_build *build, uint32_t item) {
    return &tp_item_record(build, &build->items[item])->facts;
}

static bool are_alike(const tp_build *build, uint32_t i, uint32_t j) {
    return tp_sounds_match(&facts_of(build, i)->sound, tp_item_pitch_hz(build, &build->items[i]),
                           &facts_of(build, j)->sound, tp_item_pitch_hz(build, &build->items[j]));
}

static int compare_keys(const void *a, const void *b) {
    const keyed *x = a, *y = b;
    if (x->key != y->key) return x->key < y->key ? -1 : 1;
    return (x->item > y->item) - (x->item < y->item);
}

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

static void compare_by(const tp_build *build, const tp_norms *norms, int part, keyed *clips, uint32_t *twins) {
    size_t count = 0;
    for (uint32_t i = 0; i < build->n_items; i++) {
        uint64_t key;
        if (tp_item_is_kept(&build->items[i]) && tp_fingerprint_key(&facts_of(build, i)->sound, part, &key))
            clips[count++] = (keyed){key, i};
    }
    qsort(clips, count, sizeof *clips, compare_keys);
    for (size_t i = 0, first = 0; i < count; i++) {
        if (clips[i].key != clips[first].key) first = i;
        for (size_t j = first; j < i && j < first + MAX_NEIGHBOURS; j++)
            if (are_alike(build, clips[j].item, clips[i].item))
                doubt(build, norms, clips[j].item, clips[i].item, twins);
    }
}

tp_status tp_find_duplicates(const tp_build *build, const tp_norms *norms, uint32_t *twins, tp_error *err) {
    keyed *clips = calloc(build->n_items, sizeof *clips);
    if (!clips) return tp_fail_memory(err);
    for (int part = 0; part < TP_FINGERPRINT_KEYS; part++) compare_by(build, norms, part, clips, twins);
    free(clips);
    return TP_OK;
}
