#include "aligner/align.h"
#include "aligner/training.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define OUTLIER_DEVIATIONS 6 /* median absolute ones, so about four standard ones */
/* While the alignments are rough, every state has nearly the variance of all the audio, so that none can grow broad
 * and swallow its neighbours. Likelihoods then differ less, and a narrower beam serves. */
#define ROUGH_VARIANCE_FRAMES 10000
#define VARIANCE_FRAMES 3
#define ROUGH_BEAM 60
#define BEAM 120

/* A round fits the mixtures to the last alignment and aligns again. */
typedef struct {
    size_t n_rounds, n_gaussians;
    bool is_rough, adapts, grows_trees;
    bool revises; /* the transcripts, in its first round */
} stage;

/* Speakers are adapted from early on, or a minority's voice would be learnt with its first, wrong alignment.
 * States in context come last and have one round: with more they drift into their neighbours, pauses most of all. */
static const stage stages[] = {
    {2, 1, .is_rough = true},
    {2, 1, .is_rough = true, .adapts = true},
    {2, 1, .is_rough = true, .adapts = true},
    {1, 1, .is_rough = true, .adapts = true, .revises = true},
    {2, 1, .adapts = true},
    {2, 1, .adapts = true, .revises = true},
    {2, 2, .adapts = true},
    {2, 4, .adapts = true, .revises = true},
    {2, 8, .adapts = true},
    {1, 16},
    {1, 4, .grows_trees = true},
};

typedef struct {
    tp_model_training trainer;
    const tp_pool *callers_pool;
    size_t round, n_rounds;
    float beam;
    bool revises;
} course;

static bool show_round(void *user, const char *name, size_t n_done, size_t n_total) {
    const course *c = user;
    (void)name;
    (void)n_done;
    (void)n_total;
    return c->callers_pool->progress(c->callers_pool->user, "Training", c->round, c->n_rounds);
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

static tp_status realign_clip(void *shared, void *worker, size_t index, tp_error *err) {
    const course *c = shared;
    const tp_model_training *t = &c->trainer;
    tp_training_clip *clip = &t->clips[index];
    const tp_cepstra *cepstra = &clip->cepstra;
    tp_align_work *work = worker;
    tp_context *contexts = t->contexts + t->firsts[index];
    work->kernel = t->kernel;
    if (c->revises && clip->revise) TP_TRY(clip->revise(clip, t->model, work, err));
    TP_TRY(tp_graph_build(t->model, &clip->transcript, &work->graph, err));
    if (!tp_search_fits(&work->graph, cepstra->n_frames)) {
        for (int64_t i = 0; i < cepstra->n_frames; i++) contexts[i].unit = TP_UNUSED_FRAME;
        return TP_OK;
    }
    tp_fit fit;
    TP_TRY(tp_find_path(work, t->model, cepstra, c->beam, &fit, err));
    t->scores[index] = fit.score;
    note_contexts(work, contexts);
    return TP_OK;
}

static void stop_aligning(void *worker) {
    tp_align_work_free(worker);
}

static int compare_floats(const void *a, const void *b) {
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

static float median(float *values, size_t count) {
    qsort(values, count, sizeof *values, compare_floats);
    return values[count / 2];
}

static tp_status realign(course *c, bool is_rough, tp_error *err) {
    tp_model_training *t = &c->trainer;
    tp_task task = {"", t->n_clips, c, sizeof(tp_align_work), NULL, realign_clip, NULL, stop_aligning};
    TP_TRY(tp_pool_run(&t->pool, &task, err));
    float *scratch = memcpy(t->scores + t->n_clips, t->scores, t->n_clips * sizeof *scratch);
    t->model->usual_score = median(scratch, t->n_clips);
    for (size_t i = 0; i < t->n_clips; i++) scratch[i] = fabsf(scratch[i] - t->model->usual_score);
    if (!is_rough) t->least_score = t->model->usual_score - OUTLIER_DEVIATIONS * median(scratch, t->n_clips);
    return TP_OK;
}

static tp_status run_stage(course *c, const stage *s, tp_error *err) {
    tp_model_training *t = &c->trainer;
    t->spread.variance_frames = s->is_rough ? ROUGH_VARIANCE_FRAMES : VARIANCE_FRAMES;
    c->beam = s->is_rough ? ROUGH_BEAM : BEAM;
    if (s->adapts) TP_TRY(tp_model_training_adapt(t, err));
    if (s->grows_trees) {
        TP_TRY(tp_model_training_sort(t, err));
        TP_TRY(tp_trees_grow(t->model, &t->spread, &t->sorted, &t->pool, err));
    }
    for (size_t i = 0; i < s->n_rounds; i++, c->round++) {
        TP_TRY(tp_model_training_fit(t, s->n_gaussians, err));
        c->revises = s->revises && i == 0;
        TP_TRY(realign(c, s->is_rough, err));
    }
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

static tp_status train(course *c, tp_error *err) {
    for (size_t i = 0; i < TP_COUNT(stages); i++) c->n_rounds += stages[i].n_rounds;
    TP_TRY(allocate(&c->trainer, err));
    TP_TRY(tp_model_training_start(&c->trainer, err));
    for (size_t i = 0; i < TP_COUNT(stages); i++) TP_TRY(run_stage(c, &stages[i], err));
    return TP_OK;
}

tp_status tp_aligner_train(tp_training_clip *clips, size_t n_clips, tp_model_kind kind, tp_simd simd,
                           const tp_pool *pool, tp_acoustic_model *model, tp_error *err) {
    *model = (tp_acoustic_model){.kind = kind};
    course c = {{clips, n_clips, .least_score = -INFINITY, .model = model, .kernel = tp_mixture_kernel_for(simd)},
                pool};
    tp_model_training *t = &c.trainer;
    t->pool = (tp_pool){pool->n_threads, pool->progress ? show_round : NULL, &c};
    tp_status status = train(&c, err);
    void *arrays[] = {t->firsts,   t->voices,        t->scores,          t->contexts,
                      t->mixtures, t->sorted.starts, t->sorted.contexts, (void *)t->sorted.frames};
    for (size_t i = 0; i < TP_COUNT(arrays); i++) free(arrays[i]);
    return status;
}

void tp_training_clip_free(tp_training_clip *clip) {
    tp_pronunciation_free(&clip->transcript);
    tp_floats_free(&clip->cepstra.values);
    tp_buf_free(&clip->speaker);
}
