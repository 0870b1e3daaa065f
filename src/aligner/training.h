/* What the steps of training share. train.c puts them in order. */
#ifndef TP_ALIGNER_TRAINING_H
#define TP_ALIGNER_TRAINING_H

#include "aligner/train.h"
#include "aligner/tree.h"

#define TP_UNUSED_FRAME UINT16_MAX /* as a frame's unit: it takes no part in fitting */

typedef struct {
    tp_training_clip *clips;
    size_t n_clips;
    size_t *firsts;       /* [n_clips + 1] each clip's first frame, counting through all the clips */
    size_t *voices;       /* [n_clips] into the model's */
    float *scores;        /* [2, n_clips] as last aligned; the second row is scratch */
    float least_score;    /* clips below it are left out of fitting, so that the model does not learn their mistakes */
    tp_context *contexts; /* by frame, as last aligned */
    uint32_t *mixtures;   /* by frame; scratch */
    tp_sorted_frames sorted;
    tp_spread spread; /* of all the audio */
    tp_spread within; /* the same mean, and the variance within a state */
    tp_acoustic_model *model;
    tp_mixture_kernel *kernel;
    tp_pool pool;
} tp_model_training;

static inline const float *tp_model_training_frame(const tp_model_training *t, size_t clip, size_t frame) {
    return tp_frame_at(&t->clips[clip].cepstra, (int64_t)(frame - t->firsts[clip]));
}

/* With less audio, a state is apt to learn what one alignment happened to give it. Training then takes more rounds and
 * fewer Gaussians, and learns from placed boundaries rather than from the likeliest path. */
static inline bool tp_model_training_has_plenty(const tp_model_training *t) {
    return t->model->trained_s >= 600;
}

/* The probability that a state takes one more frame, kept from the extremes. */
static inline float tp_stay_of(float n_visits, float n_frames) {
    return fminf(fmaxf(1 - n_visits / n_frames, 0.2F), 0.95F);
}

/* For a task whose workers own nothing. */
static inline void tp_stop_nothing(void *worker) {
    (void)worker;
}

/* ---- train_start.c */

/* Lists the units and the voices, and normalises the clips. */
tp_status tp_model_training_start(tp_model_training *t, tp_error *err);

/* ---- train_seed.c */

enum { TP_SEED_ROUNDS = 16 };

/* Gives each state its first Gaussian, and measures both spreads. Counts its rounds as it goes. */
tp_status tp_model_training_seed(tp_model_training *t, size_t *n_rounds_done, tp_error *err);

/* ---- train_fit.c */

/* Fills `sorted`. The frames that are left out come last. */
tp_status tp_model_training_sort(tp_model_training *t, tp_error *err);
/* Fits every mixture to its frames, with up to `most` Gaussians for a phone's state. With 0 those are left to
 * the caller, who has room for one. */
tp_status tp_model_training_fit(tp_model_training *t, size_t most, tp_error *err);
/* After a fit, learns how long each state lasts. */
tp_status tp_model_training_time(tp_model_training *t, tp_error *err);
/* After the last fit, lets a pause hold any sound at a cost, so that a noise or a word which the text lacks does not
 * draw out the words beside it. */
tp_status tp_model_training_widen_pause(tp_model_training *t, tp_error *err);
/* Brings each speaker's frames closer to the model, if there are several speakers. */
tp_status tp_model_training_adapt(tp_model_training *t, tp_error *err);

#endif
