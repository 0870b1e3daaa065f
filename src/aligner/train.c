#include "aligner/doubt.h"
#include "aligner/training.h"
#include "base/order.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define OUTLIER_DEVIATIONS 6 /* median absolute ones, so about four standard ones */
#define BEAM 100

enum {
    SEED_FRAMES = 300 * TP_FRAMES_PER_S,
    VOICE_FRAMES = 1500 * TP_FRAMES_PER_S, /* of one speaker's loud ones, in the rounds before the trees */
    MEASURED_CLIPS = 200
};

/* A round aligns with the model so far, and fits the mixtures to that. */
typedef struct {
    size_t n_gaussians;
    bool is_for_scarce_audio;
    bool grows_trees; /* from all the clips, in place of adapting to the speakers */
} round_plan;

/* States in context come last and have one round: with more they drift into their neighbours, pauses most of all. */
static const round_plan rounds[] = {{1, .is_for_scarce_audio = true}, {1, .is_for_scarce_audio = true}, {1}, {2}, {4},
                                    {4, .grows_trees = true}};

typedef struct {
    tp_model_training trainer;
    const tp_pool *callers_pool;
    size_t round;
    bool is_partial; /* the round aligns only a sample of each speaker's clips */
} course;

static bool show_round(void *user, const char *name, size_t n_done, size_t n_total) {
    const course *c = user;
    (void)name;
    (void)n_done;
    (void)n_total;
    return c->callers_pool->progress(c->callers_pool->user, "Training", c->round,
                                     TP_SEED_ROUNDS + TP_COUNT(rounds) + 1);
}

/* Each frame gets the units that were heard before and after its phone, whether or not the model cared. */
static void note_contexts(const tp_align_work *work, tp_context *contexts) {
    const tp_ints *path = &work->search.path;
    const tp_state *states = work->graph.states;
    for (size_t start = 0, end = 0; start < path->count; start = end) {
        while (end < path->count && states[path->data[end]].phone == states[path->data[start]].phone) end++;
        for (size_t i = start; i < end; i++) {
            contexts[i] = states[path->data[i]].context;
            contexts[i].left = start > 0 ? contexts[start - 1].unit : TP_UNIT_PAUSE;
            contexts[i].right = end < path->count ? states[path->data[end]].context.unit : TP_UNIT_PAUSE;
        }
    }
}

/* By the golden ratio, whose multiples spread evenly whatever the order of the speakers. */
static bool is_in_round(const course *c, size_t clip) {
    const tp_model_training *t = &c->trainer;
    double place = fmod((double)clip * 0.6180339887498949, 1);
    return !c->is_partial || place * t->model->voices[t->voices[clip]].n_loud < VOICE_FRAMES;
}

static tp_status leave_out(tp_context *contexts, const tp_cepstra *cepstra) {
    for (int64_t i = 0; i < cepstra->n_frames; i++) contexts[i].unit = TP_UNUSED_FRAME;
    return TP_OK;
}

static tp_status realign_clip(void *shared, void *worker, size_t index, tp_error *err) {
    const course *c = shared;
    const tp_model_training *t = &c->trainer;
    tp_training_clip *clip = &t->clips[index];
    const tp_cepstra *cepstra = &clip->cepstra;
    tp_align_work *work = worker;
    tp_context *contexts = t->contexts + t->firsts[index];
    work->kernel = t->kernel;
    if (!is_in_round(c, index)) return leave_out(contexts, cepstra);
    if (clip->revise) TP_TRY(clip->revise(clip, t->model, work, err));
    TP_TRY(tp_graph_build(t->model, &clip->transcript, &work->graph, err));
    if (!tp_search_fits(&work->graph, cepstra->n_frames)) return leave_out(contexts, cepstra);
    tp_fit fit;
    TP_TRY(tp_find_path(work, t->model, cepstra, BEAM, &fit, err));
    t->scores[index] = fit.score;
    if (!tp_model_training_has_plenty(t))
        TP_TRY(tp_boundaries_place(&work->boundaries, t->model, t->kernel, &work->graph, cepstra, &work->search.path,
                                   err));
    note_contexts(work, contexts);
    return TP_OK;
}

static void stop_aligning(void *worker) {
    tp_align_work_free(worker);
}

static float median(float *values, size_t count) {
    qsort(values, count, sizeof *values, tp_compare_floats);
    return values[count / 2];
}

static tp_status realign(course *c, tp_error *err) {
    tp_model_training *t = &c->trainer;
    tp_task task = {"", t->n_clips, c, sizeof(tp_align_work), NULL, realign_clip, NULL, stop_aligning};
    TP_TRY(tp_pool_run(&t->pool, &task, err));
    float *scratch = t->scores + t->n_clips;
    size_t count = 0; /* the first clip is in every round */
    for (size_t i = 0; i < t->n_clips; i++)
        if (is_in_round(c, i)) scratch[count++] = t->scores[i];
    float usual = median(scratch, count);
    for (size_t i = 0; i < count; i++) scratch[i] = fabsf(scratch[i] - usual);
    t->least_score = usual - OUTLIER_DEVIATIONS * median(scratch, count);
    return TP_OK;
}

static tp_status run_round(course *c, const round_plan *plan, tp_error *err) {
    tp_model_training *t = &c->trainer;
    if (plan->is_for_scarce_audio && tp_model_training_has_plenty(t)) return TP_OK;
    c->is_partial = !plan->grows_trees;
    TP_TRY(realign(c, err));
    if (plan->grows_trees) {
        TP_TRY(tp_model_training_sort(t, err));
        TP_TRY(tp_trees_grow(t->model, &t->spread, &t->sorted, &t->pool, err));
    } else {
        TP_TRY(tp_model_training_adapt(t, err));
    }
    TP_TRY(tp_model_training_fit(t, plan->n_gaussians, err));
    return tp_model_training_time(t, err);
}

typedef struct {
    const tp_model_training *trainer;
    size_t count;
    float scores[MEASURED_CLIPS], doubts[MEASURED_CLIPS];
} measuring;

static tp_status measure_clip(void *shared, void *worker, size_t index, tp_error *err) {
    measuring *m = shared;
    const tp_model_training *t = m->trainer;
    const tp_training_clip *clip = &t->clips[index * t->n_clips / m->count];
    tp_align_work *work = worker;
    work->kernel = t->kernel;
    TP_TRY(tp_graph_build(t->model, &clip->transcript, &work->graph, err));
    if (!tp_search_fits(&work->graph, clip->cepstra.n_frames)) return TP_OK;
    tp_fit fit;
    tp_doubtful_word word;
    TP_TRY(tp_find_path(work, t->model, &clip->cepstra, BEAM, &fit, err));
    TP_TRY(tp_doubtful_word_find(work, t->model, &clip->cepstra, &word, err));
    m->scores[index] = fit.score;
    m->doubts[index] = word.doubt;
    return TP_OK;
}

/* What the finished model makes of an even sample of its own clips. */
static tp_status measure_usual(tp_model_training *t, tp_error *err) {
    measuring m = {t, t->n_clips < MEASURED_CLIPS ? t->n_clips : MEASURED_CLIPS};
    tp_task task = {"", m.count, &m, sizeof(tp_align_work), NULL, measure_clip, NULL, stop_aligning};
    TP_TRY(tp_pool_run(&t->pool, &task, err));
    t->model->usual_score = median(m.scores, m.count);
    t->model->usual_doubt = median(m.doubts, m.count);
    return TP_OK;
}

static tp_status allocate(tp_model_training *t, tp_error *err) {
    if (!(t->firsts = calloc(t->n_clips + 1, sizeof *t->firsts))) return tp_fail_memory(err);
    for (size_t i = 0; i < t->n_clips; i++) t->firsts[i + 1] = t->firsts[i] + (size_t)t->clips[i].cepstra.n_frames;
    size_t n_frames = t->firsts[t->n_clips];
    t->voices = calloc(t->n_clips + 1, sizeof *t->voices);
    t->scores = calloc(2 * t->n_clips + 1, sizeof *t->scores);
    t->contexts = calloc(n_frames + 1, sizeof *t->contexts);
    t->mixtures = calloc(n_frames + 1, sizeof *t->mixtures);
    t->sorted.frames = calloc(n_frames + 1, sizeof *t->sorted.frames);
    t->sorted.contexts = calloc(n_frames + 1, sizeof *t->sorted.contexts);
    bool ok = t->voices && t->scores && t->contexts && t->mixtures && t->sorted.frames && t->sorted.contexts;
    return ok ? TP_OK : tp_fail_memory(err);
}

static void release(tp_model_training *t) {
    void *arrays[] = {t->firsts,   t->voices,        t->scores,          t->contexts,
                      t->mixtures, t->sorted.starts, t->sorted.contexts, (void *)t->sorted.frames};
    for (size_t i = 0; i < TP_COUNT(arrays); i++) free(arrays[i]);
}

/* A few minutes are enough for the first model, so it learns from an even sample of the clips. */
static tp_status seed(course *c, tp_error *err) {
    tp_model_training *t = &c->trainer;
    size_t count = 1 + t->n_clips * SEED_FRAMES / t->firsts[t->n_clips];
    if (count > t->n_clips) count = t->n_clips;
    tp_model_training few = {calloc(count, sizeof *few.clips),
                             count,
                             .least_score = -INFINITY,
                             .model = t->model,
                             .kernel = t->kernel,
                             .pool = t->pool};
    if (!few.clips) return tp_fail_memory(err);
    for (size_t i = 0; i < count; i++) few.clips[i] = t->clips[i * t->n_clips / count];
    tp_status status = allocate(&few, err);
    if (status == TP_OK) status = tp_model_training_seed(&few, &c->round, err);
    t->spread = few.spread;
    t->within = few.within;
    release(&few);
    free(few.clips);
    return status;
}

static tp_status train(course *c, tp_error *err) {
    TP_TRY(allocate(&c->trainer, err));
    TP_TRY(tp_model_training_start(&c->trainer, err));
    TP_TRY(seed(c, err));
    for (size_t i = 0; i < TP_COUNT(rounds); i++, c->round++) TP_TRY(run_round(c, &rounds[i], err));
    TP_TRY(tp_model_training_widen_pause(&c->trainer, err));
    return measure_usual(&c->trainer, err);
}

tp_status tp_aligner_train(tp_training_clip *clips, size_t n_clips, tp_model_kind kind, tp_simd simd,
                           const tp_pool *pool, tp_acoustic_model *model, tp_error *err) {
    *model = (tp_acoustic_model){.kind = kind};
    course c = {{clips, n_clips, .least_score = -INFINITY, .model = model, .kernel = tp_mixture_kernel_for(simd)},
                pool};
    tp_model_training *t = &c.trainer;
    t->pool = (tp_pool){pool->n_threads, pool->progress ? show_round : NULL, &c};
    tp_status status = train(&c, err);
    release(t);
    return status;
}

void tp_training_clip_free(tp_training_clip *clip) {
    tp_pronunciation_free(&clip->transcript);
    tp_floats_free(&clip->cepstra.values);
    tp_buf_free(&clip->speaker);
}

void tp_training_sample_free(tp_training_sample *sample) {
    for (size_t i = 0; i < sample->count; i++) tp_training_clip_free(&sample->clips[i]);
    free(sample->clips);
    *sample = (tp_training_sample){0};
}
