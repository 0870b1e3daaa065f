#include "aligner/training.h"

#include <stdlib.h>
#include <string.h>

enum {
    FRAMES_PER_GAUSSIAN = 60,
    SCARCE_FRAMES_PER_GAUSSIAN = 200,
    PAUSE_FACTOR = 3, /* a pause has one mixture where a phone has three */
    ANY_GAUSSIANS = 32,
    FRAMES_PER_ANY_GAUSSIAN = 500, /* with fewer it would outdo the phones' own states, and be no yardstick */
    ADAPTATION_FRAMES = 10000      /* of one speaker; an even sample is taken of more */
};

/* The weight of the shared variance in a Gaussian's. It keeps a state from growing broad and swallowing its neighbours,
 * and the pause from growing so narrow that a breath or a fading sound counts as speech. */
#define VARIANCE_FRAMES 500
#define PAUSE_VARIANCE_FRAMES 100000
#define STRAY_SOUND_WEIGHT 1e-9F /* with more, pauses would hide a transcript that is wrong throughout */
#define USUAL_VISITS 5           /* the weight of TP_USUAL_STAY in a state's own */

/* A counting sort, which keeps the frames of each mixture in the corpus's order. */
tp_status tp_model_training_sort(tp_model_training *t, tp_error *err) {
    size_t n_mixtures = t->model->n_mixtures;
    free(t->sorted.starts);
    size_t *starts = t->sorted.starts = calloc(n_mixtures + 3, sizeof *starts);
    if (!starts) return tp_fail_memory(err);
    for (size_t clip = 0; clip < t->n_clips; clip++)
        for (size_t i = t->firsts[clip]; i < t->firsts[clip + 1]; i++) {
            bool is_used = t->contexts[i].unit != TP_UNUSED_FRAME && t->scores[clip] >= t->least_score;
            t->mixtures[i] = is_used ? tp_model_mixture(t->model, t->contexts[i]) : (uint32_t)n_mixtures;
            starts[t->mixtures[i] + 2]++;
        }
    for (size_t i = 2; i < n_mixtures + 2; i++) starts[i] += starts[i - 1];
    for (size_t clip = 0; clip < t->n_clips; clip++)
        for (size_t i = t->firsts[clip]; i < t->firsts[clip + 1]; i++) {
            size_t place = starts[t->mixtures[i] + 1]++;
            t->sorted.frames[place] = tp_model_training_frame(t, clip, i);
            t->sorted.contexts[place] = t->contexts[i];
        }
    return TP_OK;
}

typedef struct {
    const tp_model_training *trainer;
    size_t most;
    uint32_t *starts; /* these two will replace the model's */
    tp_gaussian *gaussians;
} fitting;

static size_t size_of_mixture(const tp_model_training *t, size_t index, size_t most) {
    size_t n_any = 1 + t->firsts[t->n_clips] / FRAMES_PER_ANY_GAUSSIAN;
    if (index == TP_UNIT_ANY) return most <= 1 ? 1 : n_any < ANY_GAUSSIANS ? n_any : ANY_GAUSSIANS;
    if (index == TP_UNIT_PAUSE) most = most == 0 ? PAUSE_FACTOR : PAUSE_FACTOR * most;
    size_t count = tp_frames_of(&t->sorted, index).count /
                   (tp_model_training_has_plenty(t) ? FRAMES_PER_GAUSSIAN : SCARCE_FRAMES_PER_GAUSSIAN);
    size_t n_had = t->model->starts[index + 1] - t->model->starts[index];
    if (count > most) count = most;
    return count > n_had ? count : n_had > 0 ? n_had : 1;
}

static tp_status fit_mixture(void *shared, void *worker, size_t index, tp_error *err) {
    const fitting *f = shared;
    const tp_model_training *t = f->trainer;
    const tp_acoustic_model *model = t->model;
    (void)worker;
    (void)err;
    tp_gaussian *gaussians = f->gaussians + f->starts[index];
    size_t n_had = model->starts[index + 1] - model->starts[index];
    if (n_had > 0) memcpy(gaussians, model->gaussians + model->starts[index], n_had * sizeof *gaussians);
    tp_frame_list frames = index == TP_UNIT_ANY ? (tp_frame_list){t->sorted.frames, t->firsts[t->n_clips]}
                                                : tp_frames_of(&t->sorted, index);
    if (index >= TP_FIRST_PHONE_UNIT && (f->most == 0 || (frames.count == 0 && n_had > 0))) return TP_OK;
    tp_spread prior = index == TP_UNIT_ANY ? t->spread : t->within;
    prior.variance_frames = index == TP_UNIT_PAUSE ? PAUSE_VARIANCE_FRAMES : VARIANCE_FRAMES;
    tp_mixture_fit(t->kernel, &prior, frames, gaussians, n_had, f->starts[index + 1] - f->starts[index]);
    return TP_OK;
}

static tp_status fit(fitting *f, size_t most, tp_error *err) {
    const tp_model_training *t = f->trainer;
    size_t count = t->model->n_mixtures;
    if (!(f->starts = calloc(count + 1, sizeof *f->starts))) return tp_fail_memory(err);
    for (size_t i = 0; i < count; i++) f->starts[i + 1] = f->starts[i] + (uint32_t)size_of_mixture(t, i, most);
    if (!(f->gaussians = calloc(f->starts[count] + 1, sizeof *f->gaussians))) return tp_fail_memory(err);
    return tp_pool_run(&t->pool, &(tp_task){"", count, f, 1, NULL, fit_mixture, NULL, tp_stop_nothing}, err);
}

tp_status tp_model_training_fit(tp_model_training *t, size_t most, tp_error *err) {
    TP_TRY(tp_model_training_sort(t, err));
    fitting f = {t, most};
    tp_status status = fit(&f, most, err);
    free(t->model->starts);
    free(t->model->gaussians);
    t->model->starts = f.starts;
    t->model->gaussians = f.gaussians;
    return status;
}

tp_status tp_model_training_widen_pause(tp_model_training *t, tp_error *err) {
    tp_acoustic_model *model = t->model;
    size_t count = model->starts[model->n_mixtures];
    tp_gaussian *gaussians = realloc(model->gaussians, (count + 1) * sizeof *gaussians);
    if (!gaussians) return tp_fail_memory(err);
    model->gaussians = gaussians;
    memmove(gaussians + 1, gaussians, count * sizeof *gaussians);
    for (size_t i = TP_UNIT_PAUSE + 1; i <= model->n_mixtures; i++) model->starts[i]++;
    tp_gaussian_set(gaussians, t->spread.mean, t->spread.variance, STRAY_SOUND_WEIGHT);
    return TP_OK;
}

tp_status tp_model_training_time(tp_model_training *t, tp_error *err) {
    tp_acoustic_model *model = t->model;
    free(model->stays);
    float *visits = model->stays = calloc(model->n_mixtures + 1, sizeof *model->stays); /* the last for unused frames */
    if (!visits) return tp_fail_memory(err);
    for (size_t i = 0; i < t->firsts[t->n_clips]; i++)
        visits[t->mixtures[i]] += (float)(i == 0 || t->mixtures[i] != t->mixtures[i - 1]);
    for (size_t i = 0; i < model->n_mixtures; i++) {
        float n_frames = (float)tp_frames_of(&t->sorted, i).count + USUAL_VISITS / (1 - TP_USUAL_STAY);
        model->stays[i] = i < TP_FIRST_PHONE_UNIT ? TP_USUAL_STAY : tp_stay_of(visits[i] + USUAL_VISITS, n_frames);
    }
    return TP_OK;
}

/* Clips that score badly count here, since the voice may be the reason. */
static tp_status adapt_voice(void *shared, void *worker, size_t index, tp_error *err) {
    const tp_model_training *t = shared;
    tp_adaptation *sums = worker;
    tp_voice *voice = &t->model->voices[index];
    (void)err;
    *sums = (tp_adaptation){0};
    size_t stride = 1 + (size_t)voice->n_loud / ADAPTATION_FRAMES;
    for (size_t clip = 0; clip < t->n_clips; clip++)
        for (size_t i = t->firsts[clip]; i < t->firsts[clip + 1] && t->voices[clip] == index; i += stride)
            tp_model_adapt_to(t->model, t->contexts[i], tp_model_training_frame(t, clip, i), sums);
    tp_feature_map map;
    tp_adaptation_solve(sums, &map);
    tp_map_append(&voice->map, &map);
    for (size_t clip = 0; clip < t->n_clips; clip++)
        if (t->voices[clip] == index) tp_map_apply(&map, &t->clips[clip].cepstra);
    return TP_OK;
}

tp_status tp_model_training_adapt(tp_model_training *t, tp_error *err) {
    size_t n_voices = t->model->voice_names.count; /* the first has no clips */
    tp_task task = {"", n_voices, t, sizeof(tp_adaptation), NULL, adapt_voice, NULL, tp_stop_nothing};
    return n_voices > 2 ? tp_pool_run(&t->pool, &task, err) : TP_OK;
}
