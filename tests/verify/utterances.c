#include "utterances.h"

#include "compute/faults.h"
#include "compute/invariant_cpu.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_PRIOR_TOKENS = 300 };

static const float UNTOUCHED = -12345;

static void *allocate(int64_t count, size_t item_bytes) {
    void *memory = calloc(count > 0 ? (size_t)count : 1, item_bytes);
    if (!memory) abort();
    return memory;
}

void reshape_track(batch *b, utterance *u, tp_kind track, int64_t n_frames, int64_t width) {
    free(u->values[track]);
    float *values = u->values[track] = allocate(n_frames * width, sizeof *values);
    for (int64_t i = 0; i < n_frames * width; i++) {
        values[i] = (float)test_uniform(&b->random, track == TP_KIND_PITCH ? 65 : -12, 400);
        if (track == TP_KIND_PITCH && test_random(&b->random) % 3 == 0) values[i] = 0;
    }
    u->item.tracks[track] = (tp_track){true, n_frames, width, values};
}

utterance *add_timed_utterance(batch *b, const int64_t *durations, int64_t n_tokens) {
    if (!tp_grow(&b->utterances, &b->capacity, b->count + 1, sizeof(utterance *))) abort();
    utterance *u = b->utterances[b->count++] = allocate(1, sizeof *u);
    u->tokens = allocate(n_tokens, sizeof *u->tokens);
    u->durations = allocate(n_tokens, sizeof *u->durations);
    int64_t n_frames = 0;
    for (int64_t i = 0; i < n_tokens; i++) {
        u->tokens[i] = (int64_t)(test_random(&b->random) % TEST_SYMBOLS);
        n_frames += u->durations[i] = durations[i];
    }
    u->item = (tp_check_item){
        .n_frames = n_frames,
        .has_tokens = true,
        .tokens = u->tokens,
        .n_tokens = n_tokens,
        .n_symbols = TEST_SYMBOLS,
        .has_durations = true,
        .durations = u->durations,
        .n_durations = n_tokens,
        .has_speaker = true,
        .speaker_id = (int64_t)(b->count % TEST_SPEAKERS),
        .n_speakers = TEST_SPEAKERS,
        .token_pitch = allocate(n_tokens, sizeof(float)),
        .token_energy = allocate(n_tokens, sizeof(float)),
    };
    for (tp_kind track = 0; track < TP_N_TRACKS; track++) {
        if (track == TP_KIND_PRIOR && n_tokens > MAX_PRIOR_TOKENS)
            u->item.tracks[track] = (tp_track){true, n_frames, n_tokens, NULL};
        else if (track == TP_KIND_PRIOR)
            reshape_track(b, u, track, n_frames, n_tokens);
        else
            reshape_track(b, u, track, n_frames, track == TP_KIND_LOG_MEL ? TEST_MELS : 1);
    }
    return u;
}

utterance *add_utterance(batch *b, int64_t n_tokens) {
    int64_t *durations = allocate(n_tokens, sizeof *durations), sum = 0;
    for (int64_t i = 0; i < n_tokens; i++) sum += durations[i] = (int64_t)(test_random(&b->random) % 5);
    if (sum <= n_tokens) durations[0] += n_tokens + 1 - sum;
    utterance *u = add_timed_utterance(b, durations, n_tokens);
    free(durations);
    return u;
}

void free_batch(batch *b) {
    for (size_t i = 0; i < b->count; i++) {
        utterance *u = b->utterances[i];
        for (int track = 0; track < TP_N_TRACKS; track++) free(u->values[track]);
        free(u->item.token_pitch);
        free(u->item.token_energy);
        free(u->tokens);
        free(u->durations);
        free(u);
    }
    free(b->utterances);
    *b = (batch){.random = b->random};
}

#define wrong(err, ...) tp_fail(err, TP_ERR_DATA, "test", __VA_ARGS__)

static void list_faults(const tp_check_result *result, tp_buf *text) {
    for (int i = 0; i < result->n_faults; i++) {
        const tp_fault *f = &result->faults[i];
        tp_buf_printf(text, "[%s: kind %d, track %d, index %lld, found %lld, expected %lld] ", tp_fault_code(f),
                      f->kind, f->track, (long long)f->index, (long long)f->found, (long long)f->expected);
    }
}

static tp_status compare_faults(const tp_check_result *found, const tp_check_result *expected, tp_error *err) {
    tp_buf found_text = {0}, expected_text = {0};
    list_faults(found, &found_text);
    list_faults(expected, &expected_text);
    tp_status status = TP_OK;
    if (found->n_faults != expected->n_faults || strcmp(tp_buf_text(&found_text), tp_buf_text(&expected_text)) != 0)
        status = wrong(err, "found %s\nand not %s", tp_buf_text(&found_text), tp_buf_text(&expected_text));
    tp_buf_free(&found_text);
    tp_buf_free(&expected_text);
    return status;
}

/* FastPitch's average_features in double: differences of running sums, taken at the running sums of the durations. */
static tp_status compare_with_formula(const tp_check_item *item, const float *values, const float *means,
                                      tp_error *err) {
    double sum = 0, sum_abs = 0, n_nonzero = 0;
    int64_t frame = 0, end = 0;
    for (int64_t i = 0; i < item->n_durations; i++) {
        double sum_before = sum, n_before = n_nonzero;
        for (end += item->durations[i]; frame < end; frame++) {
            sum += values[frame];
            sum_abs += fabsf(values[frame]);
            n_nonzero += values[frame] != 0;
        }
        double mean = n_nonzero == n_before ? 0 : (sum - sum_before) / (n_nonzero - n_before);
        /* One rounding to float, and the running sum's error in double. */
        double bound = fabs(mean) * FLT_EPSILON / 2 + FLT_TRUE_MIN + (double)frame * sum_abs * DBL_EPSILON;
        if (!(fabs(means[i] - mean) <= bound))
            return wrong(err, "token %lld has the mean %.9g, not %.9g", (long long)i, means[i], mean);
    }
    return TP_OK;
}

static tp_status compare_means(const utterance *u, tp_kind kind, const float *means, tp_error *err) {
    const tp_track *track = &u->item.tracks[kind];
    if (!means) return TP_OK;
    if (u->expected.n_faults > 0 || !u->item.has_durations || !track->present || !track->values || track->width != 1) {
        for (int64_t i = 0; i < u->item.n_durations; i++)
            if (means[i] != UNTOUCHED) return wrong(err, "the mean of token %lld was written", (long long)i);
        return TP_OK;
    }
    float *reference = allocate(u->item.n_durations, sizeof *reference);
    tp_check_item twin = u->item;
    twin.token_pitch = kind == TP_KIND_PITCH ? reference : NULL;
    twin.token_energy = kind == TP_KIND_ENERGY ? reference : NULL;
    tp_check_on_cpu(&twin, &(tp_check_result){0});
    int difference = memcmp((const void *)means, (void *)reference, (size_t)twin.n_durations * sizeof *means);
    free(reference);
    if (difference != 0) return wrong(err, "the means of %s do not have the CPU's bits", tp_kind_name(kind));
    return compare_with_formula(&u->item, track->values, means, err);
}

static tp_status compare_utterance(const utterance *u, const tp_check_result *result, tp_error *err) {
    TP_TRY(compare_faults(result, &u->expected, err));
    TP_TRY(compare_means(u, TP_KIND_PITCH, u->item.token_pitch, err));
    return compare_means(u, TP_KIND_ENERGY, u->item.token_energy, err);
}

const char *batch_problem(tp_checker *checker, const batch *b, tp_error *err) {
    tp_check_item *items = allocate((int64_t)b->count, sizeof *items);
    tp_check_result *results = allocate((int64_t)b->count, sizeof *results);
    for (size_t i = 0; i < b->count; i++) {
        items[i] = b->utterances[i]->item;
        results[i].n_faults = -1;
        for (int64_t k = 0; k < items[i].n_durations; k++) {
            if (items[i].token_pitch) items[i].token_pitch[k] = UNTOUCHED;
            if (items[i].token_energy) items[i].token_energy[k] = UNTOUCHED;
        }
    }
    tp_status status = tp_checker_run(checker, items, b->count, results, err);
    for (size_t i = 0; i < b->count && status == TP_OK; i++) {
        status = compare_utterance(b->utterances[i], &results[i], err);
        if (status != TP_OK) tp_error_prefix(err, "utterance %zu, of %lld tokens", i, (long long)items[i].n_tokens);
    }
    free(items);
    free(results);
    return status == TP_OK ? NULL : err->message;
}

void check_batch(tp_device *device, batch *b) {
    tp_error err;
    tp_checker *checker;
    assert_ok(tp_checker_create(device, &checker, &err));
    const char *problem = batch_problem(checker, b, &err);
    tp_checker_destroy(checker);
    free_batch(b);
    check(!problem, "%s: %s", tp_device_kind(device), problem);
}
