/* The first model, from nothing: Baum-Welch with deterministic annealing (Ueda and Nakano, 1998). Each state has one
 * Gaussian, all share one variance, and the frames count for little at first. So a state cannot settle on the frames
 * that it was first given, and half a minute of speech is enough. */
#include "aligner/training.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define FIRST_WEIGHT 0.03F
#define LAST_WEIGHT 0.1F
/* How far a path may stray from the last round's, in square roots of the graph's size: the error of an even pace grows
 * as a random walk does. */
#define FIRST_REACH 2.5F
#define LAST_REACH 1.0F       /* with plenty of audio; with little, a clip may find its place only late */
#define UNIT_PRIOR_FRAMES 10  /* the weight of all speech in a unit's mean */
#define STATE_PRIOR_FRAMES 10 /* and that of the unit in a state's */
#define LEAST_SHARE 0.01F

enum {
    ANNEALING_ROUNDS = 6,
    WHOLE_PHONE_ROUNDS = 10, /* in which the states of a phone are alike */
    MIN_PAUSE_FRAMES = 12,
    MAX_MARGIN = 256, /* in states, for stepping over the other pronunciations of a word */
    N_BATCHES = 16    /* each has sums of its own, so it must not follow the number of threads */
};

typedef struct {
    tp_model_training *trainer;
    int64_t *guides;  /* by frame: a state of the clip's graph */
    tp_moments *sums; /* [N_BATCHES, n_mixtures] */
    size_t round;
} seeding;

typedef struct {
    tp_graph graph;
    tp_posterior posterior;
} seeder;

/* Marks as pauses the runs of quiet frames that are long, or at an end. */
static void guess_pauses(const tp_cepstra *cepstra, tp_context *contexts) {
    for (int64_t start = 0, end = 0; start < cepstra->n_frames; start = end) {
        while (end < cepstra->n_frames && tp_frame_is_quiet(cepstra, end)) end++;
        bool is_pause = end > start && (start == 0 || end == cepstra->n_frames || end - start >= MIN_PAUSE_FRAMES);
        end += end == start;
        for (int64_t i = start; i < end; i++) contexts[i].unit = is_pause ? TP_UNIT_PAUSE : TP_UNUSED_FRAME;
    }
}

/* The first guide goes through the graph at an even pace, and waits in the pauses. */
static void guide_evenly(const tp_graph *graph, const tp_context *contexts, int64_t n_frames, int64_t *guide) {
    int64_t n_spoken = 1, n_passed = 0;
    for (int64_t t = 0; t < n_frames; t++) n_spoken += contexts[t].unit != TP_UNIT_PAUSE;
    for (int64_t t = 0; t < n_frames; t++) {
        n_passed += contexts[t].unit != TP_UNIT_PAUSE;
        guide[t] = (int64_t)graph->n_states * n_passed / n_spoken;
    }
}

static void add_shares(const seeder *w, const tp_cepstra *cepstra, tp_moments *sums) {
    const tp_posterior *p = &w->posterior;
    for (int64_t t = 0; t < cepstra->n_frames; t++) {
        const tp_state *states = w->graph.states + p->lows.data[t];
        const float *shares = p->shares.data + t * p->width;
        for (size_t i = 0; i < p->width; i++)
            if (shares[i] > LEAST_SHARE) tp_moments_add(&sums[states[i].mixture], tp_frame_at(cepstra, t), shares[i]);
    }
}

static tp_status weigh_clip(const seeding *s, seeder *w, size_t index, tp_moments *sums, tp_error *err) {
    const tp_model_training *t = s->trainer;
    const tp_cepstra *cepstra = &t->clips[index].cepstra;
    tp_context *contexts = t->contexts + t->firsts[index];
    TP_TRY(tp_graph_build(t->model, &t->clips[index].transcript, &w->graph, err));
    if (!tp_search_fits(&w->graph, cepstra->n_frames)) return TP_OK;
    float progress = fminf((float)s->round / ANNEALING_ROUNDS, 1);
    float last_reach = tp_model_training_has_plenty(t) ? LAST_REACH : FIRST_REACH;
    float reach = sqrtf((float)w->graph.n_states) * (FIRST_REACH + (last_reach - FIRST_REACH) * progress);
    tp_guide guide = {s->guides + t->firsts[index],
                      (size_t)reach + (w->graph.longest_arc < MAX_MARGIN ? w->graph.longest_arc : MAX_MARGIN) / 2,
                      FIRST_WEIGHT * powf(LAST_WEIGHT / FIRST_WEIGHT, progress)};
    if (s->round == 0) guide_evenly(&w->graph, contexts, cepstra->n_frames, guide.states);
    TP_TRY(tp_posterior_run(&w->posterior, t->model, t->kernel, &w->graph, cepstra, guide, err));
    if (!w->posterior.is_found) return TP_OK;
    add_shares(w, cepstra, sums);
    for (int64_t i = 0; i < cepstra->n_frames; i++) contexts[i] = w->graph.states[guide.states[i]].context;
    return TP_OK;
}

static tp_status weigh_batch(void *shared, void *worker, size_t batch, tp_error *err) {
    const seeding *s = shared;
    size_t n_mixtures = s->trainer->model->n_mixtures;
    tp_moments *sums = memset(s->sums + batch * n_mixtures, 0, n_mixtures * sizeof *sums);
    for (size_t i = batch; i < s->trainer->n_clips; i += N_BATCHES) TP_TRY(weigh_clip(s, worker, i, sums, err));
    return TP_OK;
}

static void stop_seeder(void *worker) {
    seeder *w = worker;
    tp_graph_free(&w->graph);
    tp_posterior_free(&w->posterior);
}

static void add_moments(tp_moments *sum, const tp_moments *more) {
    for (int d = 0; d < TP_FEATURE_STRIDE; d++) {
        sum->sum[d] += more->sum[d];
        sum->squares[d] += more->squares[d];
    }
}

static void mean_of(const tp_moments *m, const float *prior, float prior_frames, float *mean) {
    for (int d = 0; d < TP_N_FEATURES; d++)
        mean[d] = (m->sum[d] + prior_frames * prior[d]) / (m->sum[TP_N_FEATURES] + prior_frames);
}

/* Of one state of a phone. */
static void state_mean(const seeding *s, size_t mixture, const float *speech_mean, float *mean) {
    const tp_moments *first = &s->sums[mixture - (mixture - TP_FIRST_PHONE_UNIT) % TP_N_POSITIONS];
    tp_moments unit = {0};
    for (int i = 0; i < TP_N_POSITIONS; i++) add_moments(&unit, &first[i]);
    mean_of(&unit, speech_mean, UNIT_PRIOR_FRAMES, mean);
    if (s->round >= WHOLE_PHONE_ROUNDS) mean_of(&s->sums[mixture], mean, STATE_PRIOR_FRAMES, mean);
}

/* From the first batch's sums. The shared variance is that of the frames about their states' means. */
static tp_status fit(const seeding *s, tp_error *err) {
    tp_model_training *t = s->trainer;
    tp_moments speech = {0};
    float speech_mean[TP_N_FEATURES], mean[TP_N_FEATURES], scatter[TP_N_FEATURES] = {0};
    for (size_t i = TP_FIRST_PHONE_UNIT; i < t->model->n_mixtures; i++) add_moments(&speech, &s->sums[i]);
    mean_of(&speech, t->spread.mean, 1, speech_mean);
    for (size_t i = TP_FIRST_PHONE_UNIT; i < t->model->n_mixtures; i++) {
        const tp_moments *m = &s->sums[i];
        state_mean(s, i, speech_mean, mean);
        for (int d = 0; d < TP_N_FEATURES; d++)
            scatter[d] += m->squares[d] - 2 * mean[d] * m->sum[d] + m->sum[TP_N_FEATURES] * mean[d] * mean[d];
    }
    for (int d = 0; d < TP_N_FEATURES; d++)
        t->within.variance[d] = (fmaxf(scatter[d], 0) + t->spread.variance[d]) / (speech.sum[TP_N_FEATURES] + 1);
    TP_TRY(tp_model_training_fit(t, 0, err));
    for (size_t i = TP_FIRST_PHONE_UNIT; i < t->model->n_mixtures; i++) {
        state_mean(s, i, speech_mean, mean);
        tp_gaussian_set(&t->model->gaussians[t->model->starts[i]], mean, t->within.variance, 1);
    }
    return TP_OK;
}

/* Every state lasts as long as the corpus's pace gives it. */
static tp_status set_pace(const tp_model_training *t, float n_spoken_frames, tp_error *err) {
    tp_acoustic_model *model = t->model;
    float n_states = 0;
    for (size_t clip = 0; clip < t->n_clips; clip++) {
        const tp_pronunciation *said = &t->clips[clip].transcript;
        for (const tp_word *w = said->words; w < said->words + said->n_words; w++)
            n_states +=
                TP_N_POSITIONS * (float)(w->n_letters ? w->n_letters : said->variants[w->first_variant].n_phones);
    }
    if (!(model->stays = calloc(model->n_mixtures, sizeof *model->stays))) return tp_fail_memory(err);
    for (size_t i = 0; i < model->n_mixtures; i++) model->stays[i] = tp_stay_of(n_states, n_spoken_frames + 1);
    return TP_OK;
}

/* The pause starts as the quiet stretches, and every phone as all the rest. */
static tp_status start_flat(const seeding *s, tp_error *err) {
    tp_model_training *t = s->trainer;
    tp_moments speech = {0};
    for (size_t clip = 0; clip < t->n_clips; clip++) {
        guess_pauses(&t->clips[clip].cepstra, t->contexts + t->firsts[clip]);
        for (size_t i = t->firsts[clip]; i < t->firsts[clip + 1]; i++)
            if (t->contexts[i].unit != TP_UNIT_PAUSE) tp_moments_add(&speech, tp_model_training_frame(t, clip, i), 1);
    }
    for (size_t i = TP_FIRST_PHONE_UNIT; i < t->model->n_mixtures; i++) s->sums[i] = speech;
    TP_TRY(tp_model_training_sort(t, err));
    tp_spread_measure((tp_frame_list){t->sorted.frames, t->firsts[t->n_clips]}, &t->spread);
    t->within = t->spread;
    return set_pace(t, speech.sum[TP_N_FEATURES], err);
}

static tp_status run_rounds(seeding *s, size_t *n_rounds_done, tp_error *err) {
    tp_model_training *t = s->trainer;
    size_t n_mixtures = t->model->n_mixtures;
    TP_TRY(start_flat(s, err));
    tp_task task = {"", N_BATCHES, s, sizeof(seeder), NULL, weigh_batch, NULL, stop_seeder};
    for (; s->round < TP_SEED_ROUNDS; s->round++, ++*n_rounds_done) {
        TP_TRY(fit(s, err));
        TP_TRY(tp_pool_run(&t->pool, &task, err));
        for (size_t i = n_mixtures; i < N_BATCHES * n_mixtures; i++) add_moments(&s->sums[i % n_mixtures], &s->sums[i]);
    }
    return fit(s, err);
}

tp_status tp_model_training_seed(tp_model_training *t, size_t *n_rounds_done, tp_error *err) {
    seeding s = {t, calloc(t->firsts[t->n_clips] + 1, sizeof *s.guides),
                 calloc(N_BATCHES * t->model->n_mixtures, sizeof *s.sums)};
    tp_status status = s.guides && s.sums ? run_rounds(&s, n_rounds_done, err) : tp_fail_memory(err);
    free(s.guides);
    free(s.sums);
    return status;
}
