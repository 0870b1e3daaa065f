#include "text/phone_map.h"

#include "base/words.h"

#include "text/espeak.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_PHONES = 40, MAX_TARGETS = 3, N_ROUNDS = 4, HELD_OUT_EVERY = 10, MIN_CONTEXT_COUNT = 3 };
enum { WITH_NEXT, ALONE, UNSTRESSED, N_CONTEXTS };

#define SMOOTHING 0.01F

static const char *next_phone(const char *phone) {
    return phone + strcspn(phone, " ") + 1;
}

static const char *context_of(const char *phone, int kind, tp_buf *key) {
    const char *end = next_phone(phone);
    if (kind == WITH_NEXT && *end) end = next_phone(end);
    if (kind == UNSTRESSED) phone = tp_without_stress(phone);
    tp_buf_truncate(key, 0);
    tp_buf_putc(key, (char)('0' + kind));
    tp_buf_append(key, phone, (size_t)(end - phone));
    return tp_buf_text(key);
}

bool tp_phone_map_put(tp_phone_map *map, const char *source, tp_buf *target) {
    for (; *source; source = next_phone(source)) {
        int64_t rule = -1;
        for (int kind = 0; kind < N_CONTEXTS && rule < 0; kind++) {
            size_t context = tp_names_find(&map->contexts, context_of(source, kind, &map->key));
            if (context != TP_NO_INDEX) rule = map->choices.data[context];
            if (rule >= 0 && kind == WITH_NEXT && map->counts.data[rule] < MIN_CONTEXT_COUNT) rule = -1;
        }
        target->failed |= map->key.failed;
        if (rule < 0) return false;
        tp_buf_puts(target, strchr(tp_names_at(&map->rules, (size_t)rule), '\t') + 1);
    }
    return true;
}

void tp_phone_map_free(tp_phone_map *map) {
    tp_names_free(&map->contexts);
    tp_names_free(&map->rules);
    tp_ints_free(&map->counts);
    tp_ints_free(&map->choices);
    tp_buf_free(&map->key);
}

/* ---- Learning */

typedef struct {
    int count; /* 0 if there are too many */
    size_t ids[MAX_PHONES];
    const char *starts[MAX_PHONES + 1];
} sequence;

typedef struct {
    sequence source, target;
    int ends[MAX_PHONES + 1]; /* how many target phones the first so many source phones give */
} word;

typedef struct {
    tp_phone_map *map;
    tp_names sources, targets;
    word *words;
    size_t n_words, capacity;
    size_t width;           /* of a row: the target phones, and last none */
    float *counts, *scores; /* a row for each source phone; the scores are log probabilities */
    tp_buf scratch;
} learner;

static tp_status number_phones(const char *phones, tp_names *names, tp_buf *name, sequence *s, tp_error *err) {
    for (s->count = 0; *phones && s->count < MAX_PHONES; phones = next_phone(phones)) {
        context_of(phones, UNSTRESSED, name);
        TP_TRY(tp_buf_status(name, err));
        s->starts[s->count] = phones;
        TP_TRY(tp_names_add(names, name->data, &s->ids[s->count++], err));
    }
    s->starts[s->count] = phones;
    if (*phones) s->count = 0;
    return TP_OK;
}

static tp_status read_words(learner *l, const tp_buf *pairs, tp_error *err) {
    for (size_t at = 0; at < pairs->size;) {
        const char *source = pairs->data + at, *target = source + strlen(source) + 1;
        at += strlen(source) + strlen(target) + 2;
        if (!tp_grow(&l->words, &l->capacity, l->n_words + 1, sizeof *l->words)) return tp_fail_memory(err);
        word *w = &l->words[l->n_words];
        TP_TRY(number_phones(source, &l->sources, &l->map->key, &w->source, err));
        TP_TRY(number_phones(target, &l->targets, &l->map->key, &w->target, err));
        l->n_words += w->source.count > 0 && w->target.count > 0 && w->target.count <= MAX_TARGETS * w->source.count;
    }
    return TP_OK;
}

static void align_evenly(word *w) {
    for (int i = 0; i <= w->source.count; i++)
        w->ends[i] = (i * w->target.count + w->source.count / 2) / w->source.count;
}

static void align(const learner *l, word *w) {
    float best[MAX_PHONES + 1][MAX_PHONES + 1];
    unsigned char taken[MAX_PHONES + 1][MAX_PHONES + 1] = {0};
    for (int j = 0; j <= MAX_PHONES; j++) best[0][j] = j == 0 ? 0 : -INFINITY;
    for (int i = 1; i <= w->source.count; i++) {
        const float *scores = l->scores + w->source.ids[i - 1] * l->width;
        for (int j = 0; j <= w->target.count; j++) {
            float sum = 0;
            best[i][j] = best[i - 1][j] + scores[l->width - 1];
            for (int n = 1; n <= MAX_TARGETS && n <= j; n++) {
                sum += scores[w->target.ids[j - n]];
                if (best[i - 1][j - n] + sum <= best[i][j]) continue;
                best[i][j] = best[i - 1][j - n] + sum;
                taken[i][j] = (unsigned char)n;
            }
        }
    }
    w->ends[w->source.count] = w->target.count;
    for (int i = w->source.count; i > 0; i--) w->ends[i - 1] = w->ends[i] - taken[i][w->ends[i]];
}

static void estimate(learner *l) {
    for (size_t i = 0; i < l->sources.count * l->width; i++) l->counts[i] = SMOOTHING;
    for (const word *w = l->words; w < l->words + l->n_words; w++)
        for (int i = 0; i < w->source.count; i++) {
            float *row = l->counts + w->source.ids[i] * l->width;
            if (w->ends[i] == w->ends[i + 1]) row[l->width - 1]++;
            for (int j = w->ends[i]; j < w->ends[i + 1]; j++) row[w->target.ids[j]]++;
        }
    for (size_t row = 0; row < l->sources.count * l->width; row += l->width) {
        float total = 0;
        for (size_t i = row; i < row + l->width; i++) total += l->counts[i];
        for (size_t i = row; i < row + l->width; i++) l->scores[i] = logf(l->counts[i] / total);
    }
}

static tp_status count_rule(tp_phone_map *map, const word *w, int i, int kind, tp_error *err) {
    const char *start = w->target.starts[w->ends[i]], *end = w->target.starts[w->ends[i + 1]];
    size_t context, rule;
    TP_TRY(tp_names_add(&map->contexts, context_of(w->source.starts[i], kind, &map->key), &context, err));
    tp_buf_printf(&map->key, "\t%.*s", (int)(end - start), start);
    TP_TRY(tp_buf_status(&map->key, err));
    TP_TRY(tp_names_add(&map->rules, map->key.data, &rule, err));
    if (rule == map->counts.count) TP_TRY(tp_ints_push(&map->counts, 0, err));
    if (context == map->choices.count) TP_TRY(tp_ints_push(&map->choices, (int64_t)rule, err));
    int64_t *choice = &map->choices.data[context];
    if (++map->counts.data[rule] > map->counts.data[*choice]) *choice = (int64_t)rule;
    return TP_OK;
}

static tp_status count_rules(learner *l, bool of_held_out, tp_error *err) {
    for (size_t w = 0; w < l->n_words; w++)
        for (int i = 0; (w % HELD_OUT_EVERY == 0) == of_held_out && i < l->words[w].source.count; i++)
            for (int kind = 0; kind < N_CONTEXTS; kind++) TP_TRY(count_rule(l->map, &l->words[w], i, kind, err));
    return TP_OK;
}

static int edit_distance(const sequence *a, const sequence *b) {
    int64_t x[MAX_PHONES] = {0}, y[MAX_PHONES] = {0};
    for (int i = 0; i < a->count; i++) x[i] = (int64_t)a->ids[i];
    for (int j = 0; j < b->count; j++) y[j] = (int64_t)b->ids[j];
    return (int)tp_sequence_distance(x, (size_t)a->count, y, (size_t)b->count);
}

static tp_status measure(learner *l, double *error_rate, tp_error *err) {
    int n_errors = 0, n_phones = 0;
    for (size_t w = 0; w < l->n_words; w += HELD_OUT_EVERY) {
        sequence mapped;
        tp_buf_clear(&l->scratch);
        tp_phone_map_put(l->map, l->words[w].source.starts[0], &l->scratch);
        TP_TRY(tp_buf_status(&l->scratch, err));
        TP_TRY(number_phones(tp_buf_text(&l->scratch), &l->targets, &l->map->key, &mapped, err));
        n_errors += edit_distance(&mapped, &l->words[w].target);
        n_phones += l->words[w].target.count;
    }
    *error_rate = n_phones > 0 ? (double)n_errors / n_phones : 1;
    return TP_OK;
}

static tp_status learn(learner *l, const tp_buf *pairs, double *error_rate, tp_error *err) {
    TP_TRY(read_words(l, pairs, err));
    l->width = l->targets.count + 1;
    l->counts = calloc(l->sources.count + 1, l->width * sizeof *l->counts);
    l->scores = calloc(l->sources.count + 1, l->width * sizeof *l->scores);
    if (!l->counts || !l->scores) return tp_fail_memory(err);
    for (size_t w = 0; w < l->n_words; w++) align_evenly(&l->words[w]);
    for (int round = 0; round < N_ROUNDS; round++) {
        estimate(l);
        for (size_t w = 0; w < l->n_words; w++) align(l, &l->words[w]);
    }
    TP_TRY(count_rules(l, false, err));
    TP_TRY(measure(l, error_rate, err));
    return count_rules(l, true, err);
}

tp_status tp_phone_map_learn(tp_phone_map *map, const tp_buf *pairs, double *error_rate, tp_error *err) {
    learner l = {map};
    tp_status status = learn(&l, pairs, error_rate, err);
    tp_names_free(&l.sources);
    tp_names_free(&l.targets);
    free(l.words);
    free(l.counts);
    free(l.scores);
    tp_buf_free(&l.scratch);
    return status;
}
