#include "aligner/long/sounds.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define LEAST_LOG_LIKELIHOOD (-5.0F) /* against the frame's best sound */
#define LOUD_PAUSE_LOG_LIKELIHOOD (-3.0F)

/* The weights, in frames, of what is assumed against what is measured. */
#define SEED_FRAMES 15.0F
#define COVARIANCE_FRAMES 200.0F
#define DURATION_FRAMES 200.0F

#define USUAL_STAY 0.42F /* two such states last 70 ms */
#define USUAL_SKIP 0.05F

enum { D = TP_COARSE_FEATURES, FOLD_FRAMES = 100, N_SCORED = TP_SOUND_ANY };

typedef struct {
    double sums[TP_N_FOLDS + 1][TP_N_SOUNDS][D], counts[TP_N_FOLDS + 1][TP_N_SOUNDS]; /* the last is all the folds */
    double scatter[D][D];
    double n_entered[TP_N_SOUNDS], n_skipped[TP_N_SOUNDS];
} statistics;

static size_t fold_of(size_t frame) {
    return frame / FOLD_FRAMES % TP_N_FOLDS;
}

static void score(const tp_sound_model *model, size_t fold, const float *restrict x, float *restrict scores) {
    memcpy(scores, model->biases[fold], sizeof model->biases[fold]);
    for (int d = 0; d < D; d++)
        for (int s = 0; s < TP_N_SOUNDS; s++) scores[s] += x[d] * model->weights[fold][d][s];
}

static size_t likeliest_pause(const float *scores) {
    size_t best = TP_SOUND_PAUSE;
    for (size_t s = TP_SOUND_PAUSE + 1; s < TP_SOUND_ANY; s++)
        if (scores[s] > scores[best]) best = s;
    return best;
}

static void add_frame(statistics *stats, const tp_sound_model *model, const tp_coarse_frames *frames, size_t frame,
                      size_t sound) {
    float x[D], scores[TP_N_SOUNDS];
    size_t fold = fold_of(frame);
    tp_coarse_features(frames, frame, x);
    if (sound == TP_SOUND_PAUSE) {
        score(model, fold, x, scores);
        sound = likeliest_pause(scores);
    }
    stats->counts[fold][sound]++;
    stats->counts[TP_N_FOLDS][sound]++;
    for (int d = 0; d < D; d++) {
        stats->sums[fold][sound][d] += x[d];
        stats->sums[TP_N_FOLDS][sound][d] += x[d];
        for (int e = 0; e <= d && sound < TP_SOUND_PAUSE; e++) stats->scatter[d][e] += x[d] * x[e];
    }
}

/* Turns the lower half of the scatter into the Cholesky factor of the covariance within the letters' sounds. */
static void factor_covariance(statistics *stats, tp_sound_model *model) {
    double(*c)[D] = stats->scatter, total = COVARIANCE_FRAMES;
    for (size_t s = 0; s < TP_SOUND_PAUSE; s++) {
        const double *sum = stats->sums[TP_N_FOLDS][s], count = stats->counts[TP_N_FOLDS][s];
        total += count;
        for (int d = 0; d < D && count > 0; d++)
            for (int e = 0; e <= d; e++) c[d][e] -= sum[d] * sum[e] / count;
    }
    for (int d = 0; d < D; d++)
        for (int e = 0; e <= d; e++) {
            double rest = (c[d][e] + COVARIANCE_FRAMES * model->seed.covariance[d][e]) / total;
            model->learnt.sounds.covariance[d][e] = (float)rest;
            for (int k = 0; k < e; k++) rest -= c[d][k] * c[e][k];
            c[d][e] = d == e ? sqrt(fmax(rest, 1e-4)) : rest / c[e][e];
        }
}

/* weights = covariance^-1 mean, and bias = -mean . weights / 2. */
static void set_sound(tp_sound_model *model, const statistics *stats, size_t fold, size_t s) {
    const double(*factor)[D] = stats->scatter;
    double v[D], count = stats->counts[TP_N_FOLDS][s] - stats->counts[fold][s] + SEED_FRAMES, squares = 0;
    for (int d = 0; d < D; d++) {
        v[d] =
            (stats->sums[TP_N_FOLDS][s][d] - stats->sums[fold][s][d] + SEED_FRAMES * model->seed.means[s][d]) / count;
        for (int k = 0; k < d; k++) v[d] -= factor[d][k] * v[k];
        v[d] /= factor[d][d];
        squares += v[d] * v[d];
    }
    for (int d = D; d-- > 0;) {
        for (int k = d + 1; k < D; k++) v[d] -= factor[k][d] * v[k];
        v[d] /= factor[d][d];
        model->weights[fold][d][s] = (float)v[d];
    }
    model->biases[fold][s] = (float)(-squares / 2);
}

/* Each sound's durations are drawn towards those of all, which follow the reader's pace. */
static void set_durations(tp_sound_model *model, const statistics *stats) {
    double n_frames = DURATION_FRAMES, n_stayed = USUAL_STAY * DURATION_FRAMES;
    for (size_t s = 0; s < TP_SOUND_PAUSE; s++) {
        n_frames += stats->counts[TP_N_FOLDS][s];
        n_stayed += stats->counts[TP_N_FOLDS][s] - stats->n_entered[s];
    }
    for (size_t s = 0; s < TP_N_SOUNDS; s++) {
        double count = stats->counts[TP_N_FOLDS][s], n_entered = stats->n_entered[s], n_skipped = stats->n_skipped[s];
        model->stays[s] =
            (float)((count - n_entered + DURATION_FRAMES * n_stayed / n_frames) / (count + DURATION_FRAMES));
        model->skips[s] =
            (float)((n_skipped + DURATION_FRAMES * USUAL_SKIP) / (n_entered + n_skipped + DURATION_FRAMES));
    }
    model->stays[TP_SOUND_PAUSE] = TP_PAUSE_STAY;
}

static void set_pairs(tp_sound_model *model, const tp_letter_chain *chain) {
    const float smoothing = 0.1F;
    model->n_letters = chain->n_letters;
    for (size_t from = 0; from <= TP_MAX_LETTERS; from++) {
        float *row = model->follows[from], total = 0;
        for (size_t to = 0; to <= TP_MAX_LETTERS; to++)
            total += row[to] = to < chain->n_letters || to == TP_MAX_LETTERS ? chain->pairs[from][to] + smoothing : 0;
        for (size_t to = 0; to <= TP_MAX_LETTERS; to++) row[to] /= total;
    }
}

static void set_learnt(tp_learnt_sounds *learnt, const tp_letter_chain *chain, const statistics *stats) {
    memcpy(learnt->letters, chain->letters, sizeof learnt->letters);
    for (size_t s = 0; s < TP_N_SOUNDS; s++) {
        double count = stats->counts[TP_N_FOLDS][s];
        learnt->n_frames[s] = (float)count;
        for (int d = 0; d < D; d++)
            learnt->sounds.means[s][d] = (float)(stats->sums[TP_N_FOLDS][s][d] / fmax(count, 1));
    }
}

tp_status tp_sounds_fit(tp_sound_model *model, const tp_letter_chain *chain, const tp_coarse_frames *frames,
                        const tp_tracked_frame *path, size_t first, size_t end, tp_error *err) {
    statistics *stats = calloc(1, sizeof *stats);
    if (!stats) return tp_fail_memory(err);
    for (size_t t = first; t < end; t++) {
        if (path[t].state == TP_OFF_TEXT) continue;
        size_t sound = tp_sound_of_state(chain, (size_t)path[t].state);
        if (sound == TP_SOUND_PAUSE && tp_level_at(frames, t) == TP_LEVEL_LOUD) continue;
        add_frame(stats, model, frames, t, sound);
        stats->n_entered[sound] += t == first || path[t].state != path[t - 1].state;
        if (t > first && path[t - 1].state != TP_OFF_TEXT && path[t].state == path[t - 1].state + 2)
            stats->n_skipped[tp_sound_of_state(chain, (size_t)path[t].state - 1)]++;
    }
    factor_covariance(stats, model);
    set_learnt(&model->learnt, chain, stats);
    for (size_t fold = 0; fold < TP_N_FOLDS; fold++)
        for (size_t s = 0; s < N_SCORED; s++) set_sound(model, stats, fold, s);
    set_durations(model, stats);
    set_pairs(model, chain);
    free(stats);
    return TP_OK;
}

/* Moves the babble's chances one frame on, by the same steps as a path through the chain. */
static void predict(const tp_sound_model *model, float *chances) {
    float entering[TP_MAX_LETTERS + 1], *pause = &chances[TP_SOUND_PAUSE], total = *pause;
    for (size_t s = 0; s < 2 * model->n_letters; s++) total += chances[s];
    if (total == 0) *pause = 1;
    for (size_t to = 0; to <= TP_MAX_LETTERS; to++)
        entering[to] = *pause * (1 - TP_PAUSE_STAY) * model->follows[TP_MAX_LETTERS][to];
    for (size_t s = 0; s < 2 * model->n_letters; s += 2) {
        float from_first = chances[s] * (1 - model->stays[s]), from_second = chances[s + 1] * (1 - model->stays[s + 1]);
        float leaving = from_second + from_first * model->skips[s + 1];
        chances[s] -= from_first;
        chances[s + 1] += from_first * (1 - model->skips[s + 1]) - from_second;
        for (size_t to = 0; to <= TP_MAX_LETTERS; to++) entering[to] += leaving * model->follows[s / 2][to];
    }
    for (size_t s = 0; s < 2 * model->n_letters; s += 2) {
        chances[s] += entering[s / 2] * (1 - model->skips[s]);
        chances[s + 1] += entering[s / 2] * model->skips[s];
    }
    *pause = *pause * TP_PAUSE_STAY + entering[TP_MAX_LETTERS];
}

void tp_sounds_score(const tp_sound_model *model, const tp_coarse_frames *frames, size_t frame, tp_babble *babble,
                     float ratios[TP_N_SOUNDS]) {
    float x[D], *chances = babble->chances;
    size_t n_sounds = 2 * model->n_letters;
    tp_coarse_features(frames, frame, x);
    score(model, fold_of(frame), x, ratios);
    float best = ratios[TP_SOUND_PAUSE] = ratios[likeliest_pause(ratios)], total = 0;
    for (size_t s = 0; s < n_sounds; s++) best = ratios[s] > best ? ratios[s] : best;
    if (tp_level_at(frames, frame) == TP_LEVEL_SILENT) ratios[TP_SOUND_PAUSE] = best;
    if (tp_level_at(frames, frame) == TP_LEVEL_LOUD)
        ratios[TP_SOUND_PAUSE] = fminf(ratios[TP_SOUND_PAUSE], best + LOUD_PAUSE_LOG_LIKELIHOOD / model->scale);
    predict(model, chances);
    for (size_t i = 0; i <= n_sounds; i++) {
        size_t s = i < n_sounds ? i : TP_SOUND_PAUSE;
        float log_likelihood = model->scale * (ratios[s] - best);
        ratios[s] = expf(log_likelihood > LEAST_LOG_LIKELIHOOD ? log_likelihood : LEAST_LOG_LIKELIHOOD);
        total += chances[s] *= ratios[s];
    }
    for (size_t i = 0; i <= n_sounds; i++) {
        size_t s = i < n_sounds ? i : TP_SOUND_PAUSE;
        ratios[s] /= total;
        chances[s] /= total;
    }
    ratios[TP_SOUND_ANY] = ratios[TP_SOUND_PAUSE] > 1 ? 1 / ratios[TP_SOUND_PAUSE] : 1;
}
