#include "aligner/adapt.h"

#include <math.h>
#include <string.h>

#define IDENTITY_FRAMES 100 /* the weight of the identity */
#define RIDGE 1e-4
#define MAX_ENTRY 100

enum { N = TP_N_CEPSTRA, INPUTS = TP_MAP_INPUTS, N_SWEEPS = 4, MIN_FRAMES = 50 };

typedef double matrix[INPUTS][INPUTS];

static const tp_gaussian *likeliest(const tp_gaussian *gaussians, size_t count, const float *frame) {
    const tp_gaussian *best = gaussians;
    float best_score = -INFINITY;
    for (const tp_gaussian *g = gaussians; g < gaussians + count && count > 1; g++) {
        float score = g->constant;
        for (int d = 0; d < TP_N_FEATURES; d++)
            score -= (frame[d] * g->scale[d] - g->shift[d]) * (frame[d] * g->scale[d] - g->shift[d]);
        if (score <= best_score) continue;
        best_score = score;
        best = g;
    }
    return best;
}

void tp_adaptation_add(tp_adaptation *sums, const tp_gaussian *gaussians, size_t count, const float *frame) {
    const tp_gaussian *g = likeliest(gaussians, count, frame);
    for (int first = 0; first < TP_N_FEATURES; first += N) {
        float x[INPUTS], outer[INPUTS * INPUTS];
        memcpy(x, frame + first, N * sizeof *x);
        x[N] = 1;
        for (int i = 0; i < INPUTS; i++)
            for (int j = 0; j < INPUTS; j++) outer[i * INPUTS + j] = x[i] * x[j];
        for (int d = first; d < first + N; d++) {
            float precision = 2 * g->scale[d] * g->scale[d], pull = 2 * g->scale[d] * g->shift[d];
            for (int i = 0; i < INPUTS * INPUTS; i++) sums->squares[d][i] += precision * outer[i];
            for (int i = 0; i < INPUTS; i++) sums->products[d][i] += pull * x[i];
        }
    }
    sums->n_frames++;
}

/* Gauss-Jordan in place on the first `size` rows and columns, without pivoting: the matrices are positive definite, or
 * near the identity. A failure shows as values that are not finite. */
static void invert(matrix a, int size) {
    for (int k = 0; k < size; k++) {
        double pivot = 1 / a[k][k];
        a[k][k] = 1;
        for (int j = 0; j < size; j++) a[k][j] *= pivot;
        for (int i = 0; i < size; i++) {
            if (i == k) continue;
            double factor = a[i][k];
            a[i][k] = 0;
            for (int j = 0; j < size; j++) a[i][j] -= factor * a[k][j];
        }
    }
}

/* One row's terms: it maximises n ln|det| - w G w' / 2 + w k'. */
typedef struct {
    matrix g_inverse;
    double k[INPUTS];
} row_terms;

/* The prior is further frames, like these, for which the identity is right. */
static void set_terms(const tp_adaptation *sums, int feature, row_terms *row) {
    double prior = IDENTITY_FRAMES / sums->n_frames;
    for (int i = 0; i < INPUTS; i++) {
        for (int j = 0; j < INPUTS; j++) row->g_inverse[i][j] = (1 + prior) * sums->squares[feature][i * INPUTS + j];
        row->g_inverse[i][i] = row->g_inverse[i][i] * (1 + RIDGE) + RIDGE;
        row->k[i] = sums->products[feature][i] + prior * sums->squares[feature][i * INPUTS + feature % N];
    }
    invert(row->g_inverse, INPUTS);
}

/* w = (alpha c + k) G^-1, with c the row's cofactors and alpha the root of a quadratic that keeps det positive. */
static void update_row(matrix map, int index, const row_terms *row, double n_frames) {
    matrix inverse;
    memcpy(inverse, map, sizeof inverse);
    invert(inverse, N);
    double from_c[INPUTS] = {0}, from_k[INPUTS] = {0}, a = 0, b = 0;
    for (int i = 0; i < INPUTS; i++)
        for (int j = 0; j < INPUTS; j++) {
            from_c[i] += j < N ? row->g_inverse[i][j] * inverse[j][index] : 0;
            from_k[i] += row->g_inverse[i][j] * row->k[j];
        }
    for (int i = 0; i < N; i++) {
        a += inverse[i][index] * from_c[i];
        b += inverse[i][index] * from_k[i];
    }
    double alpha = (sqrt(b * b + 4 * a * n_frames) - b) / (2 * a);
    for (int i = 0; i < INPUTS; i++) map[index][i] = alpha * from_c[i] + from_k[i];
}

static bool solve_block(const tp_adaptation *sums, int first, tp_feature_map *map) {
    row_terms rows[N];
    matrix block = {0};
    for (int i = 0; i < N; i++) {
        set_terms(sums, first + i, &rows[i]);
        block[i][i] = 1;
    }
    for (int step = 0; step < N_SWEEPS * N; step++) update_row(block, step % N, &rows[step % N], sums->n_frames);
    for (int i = 0; i < N; i++)
        for (int j = 0; j < INPUTS; j++) {
            if (!(fabs(block[i][j]) < MAX_ENTRY)) return false;
            map->rows[first + i][j] = (float)block[i][j];
        }
    return true;
}

void tp_adaptation_solve(const tp_adaptation *sums, tp_feature_map *map) {
    bool ok = sums->n_frames >= MIN_FRAMES;
    for (int first = 0; first < TP_N_FEATURES && ok; first += N) ok = solve_block(sums, first, map);
    if (!ok) tp_map_identity(map);
}

void tp_map_identity(tp_feature_map *map) {
    *map = (tp_feature_map){0};
    for (int d = 0; d < TP_N_FEATURES; d++) map->rows[d][d % N] = 1;
}

void tp_map_apply(const tp_feature_map *map, tp_cepstra *cepstra) {
    enum { PADDED = 16 }; /* whole vectors, for the compiler */
    tp_feature_map identity;
    tp_map_identity(&identity);
    bool is_identity = true; /* as it is for a corpus of one speaker */
    for (int d = 0; d < TP_N_FEATURES; d++)
        for (int j = 0; j < INPUTS; j++) is_identity &= map->rows[d][j] == identity.rows[d][j];
    if (is_identity) return;
    float columns[TP_N_FEATURES / N][INPUTS][PADDED] = {0};
    for (int d = 0; d < TP_N_FEATURES; d++)
        for (int j = 0; j < INPUTS; j++) columns[d / N][j][d % N] = map->rows[d][j];
    for (int64_t t = 0; t < cepstra->n_frames; t++)
        for (size_t block = 0; block < TP_COUNT(columns); block++) {
            float *x = tp_frame_at(cepstra, t) + block * N, y[PADDED];
            memcpy(y, columns[block][N], sizeof y);
            for (int j = 0; j < N; j++)
                for (int i = 0; i < PADDED; i++) y[i] += columns[block][j][i] * x[j];
            memcpy(x, y, N * sizeof *x);
        }
}

void tp_map_append(tp_feature_map *map, const tp_feature_map *next) {
    const tp_feature_map before = *map;
    for (int d = 0; d < TP_N_FEATURES; d++)
        for (int j = 0; j < INPUTS; j++) {
            map->rows[d][j] = j == N ? next->rows[d][N] : 0;
            for (int i = 0; i < N; i++) map->rows[d][j] += next->rows[d][i] * before.rows[d - d % N + i][j];
        }
}
