/* What the letters of one recording sound like: a Gaussian for each sound, all with one full covariance, so that half
 * a minute of speech is enough to learn them.
 *
 * The recording is dealt into folds of a few seconds, and each frame is scored by means that were learnt from the other
 * folds. A wrong alignment then cannot confirm itself, and a text that fits has really been heard. */
#ifndef TP_ALIGNER_LONG_SOUNDS_H
#define TP_ALIGNER_LONG_SOUNDS_H

#include "aligner/long/chain.h"
#include "aligner/long/coarse.h"

enum { TP_N_FOLDS = 8, TP_OFF_TEXT = -1 };

#define TP_PAUSE_STAY 0.95F

/* What a search found at one frame. */
typedef struct {
    int32_t state; /* of the chain, or TP_OFF_TEXT */
    float gain;    /* what the frame adds to ln p(audio | text) - ln p(audio | babble) */
    bool is_pause; /* by its sound alone */
} tp_tracked_frame;

typedef struct {
    float means[TP_N_SOUNDS][TP_COARSE_FEATURES];
    float covariance[TP_COARSE_FEATURES][TP_COARSE_FEATURES]; /* its lower half */
} tp_sound_seed;

/* What one recording has taught, and can lend to another that is too short to learn from. */
typedef struct {
    int32_t letters[TP_MAX_LETTERS]; /* its chain's; 0 after the last */
    float n_frames[TP_N_SOUNDS];
    tp_sound_seed sounds;
} tp_learnt_sounds;

typedef struct {
    tp_sound_seed seed; /* which the means are drawn towards */
    tp_learnt_sounds learnt;
    /* The log-likelihood of features x is biases + x . weights, less a term that all sounds share. */
    float weights[TP_N_FOLDS][TP_COARSE_FEATURES][TP_N_SOUNDS], biases[TP_N_FOLDS][TP_N_SOUNDS];
    float stays[TP_N_SOUNDS], skips[TP_N_SOUNDS];          /* the chances of another frame in a state, and of none */
    float follows[TP_MAX_LETTERS + 1][TP_MAX_LETTERS + 1]; /* the chain's pairs as chances */
    size_t n_letters;
    float scale; /* of log-likelihoods, which overstate the evidence: frames overlap, and a letter is not a phone */
} tp_sound_model;

/* Learns from path[first] to path[end - 1]. With no frames, the model is its seed. */
tp_status tp_sounds_fit(tp_sound_model *model, const tp_letter_chain *chain, const tp_coarse_frames *frames,
                        const tp_tracked_frame *path, size_t first, size_t end, tp_error *err);

/* The yardstick: a speaker of random text with the same letters, in the same pairs. Starts as {0}. */
typedef struct {
    float chances[TP_N_SOUNDS]; /* of each sound, given the frames so far */
} tp_babble;

/* For the next frame: ratios[s] = p(frame | sound s) / p(frame | the babble so far). */
void tp_sounds_score(const tp_sound_model *model, const tp_coarse_frames *frames, size_t frame, tp_babble *babble,
                     float ratios[TP_N_SOUNDS]);

#endif
