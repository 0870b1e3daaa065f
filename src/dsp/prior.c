/* With n = L - 1, the exact prior is p(t, k) = C(k + t - 1, k) C(n - k + T - t, n - k) / C(n + T, n). Hence
 *     p(1, 0)     = T / (n + T)
 *     p(t + 1, k) = p(t, k) * (k + t) / (n + T - (k + t)) * (T - t) / t
 *     p(t, k + 1) = p(t, k) * (k + t) / (k + 1) * (n - k) / (n - k + T - t)
 *     p(T + 1 - t, n - k) = p(t, k)
 * The step in t is independent for each k, so it vectorises. Far from the diagonal p underflows even in doubles, so
 * only a band is kept, and the step in k supplies the cells that enter it. */
#include "dsp/prior.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* High enough that interpolation weights cannot take it to a denormal float. */
#define MIN_PROBABILITY 1e-25

enum { FRAME_MULTIPLE = 50, TOKEN_MULTIPLE = 10 };

/* Row t of the exact prior. Only p[low .. high) is meaningful. */
typedef struct {
    int64_t n_rows, n_columns, t, low, high;
    double *p;
    const double *odds; /* [j] = j / (n + T - j) */
} band;

void tp_prior_work_free(tp_prior_work *work) {
    free(work->doubles);
    tp_floats_free(&work->bank);
    tp_floats_free(&work->stretched);
    tp_floats_free(&work->wider);
    *work = (tp_prior_work){0};
}

static void step_down(band *row) {
    double *restrict p = row->p;
    const double *restrict odds = row->odds + row->t;
    double scale = (double)(row->n_rows - row->t) / (double)row->t;
    for (int64_t k = row->low; k < row->high; k++) p[k] *= odds[k] * scale;
    row->t++;
}

/* The mass only moves right, so cells enter at the high end and leave at the low one. */
static void move_edges(band *row) {
    for (; row->high < row->n_columns; row->high++) {
        double k = (double)(row->high - 1), left = (double)(row->n_columns - row->high), t = (double)row->t;
        double next = row->p[row->high - 1] * ((k + t) * left / ((k + 1) * (left + (double)row->n_rows - t)));
        if (next < MIN_PROBABILITY) break;
        row->p[row->high] = next;
    }
    while (row->low + 1 < row->high && row->p[row->low] < MIN_PROBABILITY) row->low++;
}

static void store_row(const band *row, float *restrict out) {
    const double *restrict p = row->p;
    memset(out, 0, (size_t)row->low * sizeof *out);
    for (int64_t k = row->low; k < row->high; k++) out[k] = (float)p[k];
    memset(out + row->high, 0, (size_t)(row->n_columns - row->high) * sizeof *out);
}

static void copy_reversed(const float *restrict from, int64_t n, float *restrict to) {
    for (int64_t k = 0; k < n; k++) to[k] = from[n - 1 - k];
}

static tp_status exact_prior(tp_prior_work *work, int64_t n_rows, int64_t n_columns, float *prior, tp_error *err) {
    int64_t n_computed = (n_rows + 1) / 2, n_odds = n_columns + n_computed - 1;
    if (!tp_grow(&work->doubles, &work->doubles_capacity, (size_t)(n_columns + n_odds), sizeof(double)))
        return tp_fail_memory(err);
    double *odds = work->doubles + n_columns, total = (double)(n_columns - 1 + n_rows);
    for (int64_t j = 0; j < n_odds; j++) odds[j] = (double)j / (total - (double)j);

    band row = {.n_rows = n_rows, .n_columns = n_columns, .t = 1, .high = 1, .p = work->doubles, .odds = odds};
    row.p[0] = (double)n_rows / total;
    for (int64_t i = 0; i < n_computed; i++) {
        if (i > 0) step_down(&row);
        move_edges(&row);
        float *out = prior + i * n_columns, *mirror = prior + (n_rows - 1 - i) * n_columns;
        store_row(&row, out);
        if (mirror != out) copy_reversed(out, n_columns, mirror);
    }
    return TP_OK;
}

static int64_t bank_size(int64_t size, int multiple) {
    int64_t count = llrint((double)(size + 1) / multiple); /* ties to even, as NumPy rounds */
    return (count < 1 ? 1 : count) * multiple;
}

void tp_prior_bank_size(int64_t n_frames, int64_t n_tokens, int64_t *bank_frames, int64_t *bank_tokens) {
    *bank_frames = bank_size(n_frames, FRAME_MULTIPLE);
    *bank_tokens = bank_size(n_tokens, TOKEN_MULTIPLE);
}

/* Point i of n_out lies `*weight` of the way from the returned point of n_in >= 2 to the next. */
static int64_t locate(int64_t i, int64_t n_out, int64_t n_in, float *weight) {
    int64_t steps = n_out > 1 ? n_out - 1 : 1, position = i * (n_in - 1), below = position / steps;
    if (below > n_in - 2) below = n_in - 2;
    *weight = (float)(position - below * steps) / (float)steps;
    return below;
}

static tp_status interpolated_prior(tp_prior_work *work, int64_t n_frames, int64_t n_tokens, float *restrict prior,
                                    tp_error *err) {
    int64_t bank_frames, bank_tokens;
    tp_prior_bank_size(n_frames, n_tokens, &bank_frames, &bank_tokens);
    TP_TRY(tp_floats_resize(&work->bank, (size_t)(bank_tokens * bank_frames), err));
    TP_TRY(tp_floats_resize(&work->stretched, (size_t)(bank_frames * n_tokens), err));
    TP_TRY(exact_prior(work, bank_tokens, bank_frames, work->bank.data, err));

    float *restrict stretched = work->stretched.data; /* [bank_frames, n_tokens] */
    float weight;
    for (int64_t k = 0; k < n_tokens; k++) {
        const float *a = work->bank.data + locate(k, n_tokens, bank_tokens, &weight) * bank_frames;
        const float *b = a + bank_frames;
        for (int64_t t = 0; t < bank_frames; t++) stretched[t * n_tokens + k] = a[t] * (1 - weight) + b[t] * weight;
    }
    for (int64_t t = 0; t < n_frames; t++) {
        const float *a = stretched + locate(t, n_frames, bank_frames, &weight) * n_tokens, *b = a + n_tokens;
        for (int64_t k = 0; k < n_tokens; k++) prior[t * n_tokens + k] = a[k] * (1 - weight) + b[k] * weight;
    }
    return TP_OK;
}

/* It is the exact prior for one more token, less its last column. */
static tp_status truncate_exact(tp_prior_work *work, int64_t n_frames, int64_t n_tokens, float *prior, tp_error *err) {
    TP_TRY(tp_floats_resize(&work->wider, (size_t)(n_frames * (n_tokens + 1)), err));
    TP_TRY(tp_prior_compute(work, TP_PRIOR_EXACT, n_frames, n_tokens + 1, work->wider.data, err));
    for (int64_t t = 0; t < n_frames; t++)
        memcpy(prior + t * n_tokens, work->wider.data + t * (n_tokens + 1), (size_t)n_tokens * sizeof *prior);
    return TP_OK;
}

tp_status tp_prior_compute(tp_prior_work *work, tp_prior_kind kind, int64_t n_frames, int64_t n_tokens, float *prior,
                           tp_error *err) {
    if (kind == TP_PRIOR_TRUNCATED) return truncate_exact(work, n_frames, n_tokens, prior, err);
    if (n_frames < 1 || n_tokens < 1) return TP_OK;
    return kind == TP_PRIOR_EXACT ? exact_prior(work, n_frames, n_tokens, prior, err)
                                  : interpolated_prior(work, n_frames, n_tokens, prior, err);
}

const char *tp_prior_name(tp_prior_kind kind) {
    static const char *const names[] = {
        [TP_PRIOR_EXACT] = "exact", [TP_PRIOR_INTERPOLATED] = "interpolated", [TP_PRIOR_TRUNCATED] = "truncated"};
    return names[kind];
}
