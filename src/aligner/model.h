/* The acoustic model: hidden Markov states, tied by decision trees, each with a mixture of Gaussians. */
#ifndef TP_ALIGNER_MODEL_H
#define TP_ALIGNER_MODEL_H

#include "aligner/adapt.h"
#include "base/names.h"

enum {
    /* The first two units, and their one mixture each, have the same numbers. */
    TP_UNIT_PAUSE,
    TP_UNIT_ANY, /* any sound at all: unknown words and phones, and the yardstick for scores */
    TP_FIRST_PHONE_UNIT,
    TP_MAX_UNITS = 8192
};

enum { TP_N_POSITIONS = 3, TP_N_TONES = 11, TP_MAX_MIXTURE = 64 };

/* A letter sounds differently from the phone of that name, so a model serves only its own kind. */
typedef enum { TP_MODEL_OF_LETTERS, TP_MODEL_OF_PHONES } tp_model_kind;

/* One state of one phone. Phones that differ only in a last digit (stress, tone) are one unit. */
typedef struct {
    uint16_t unit, left, right;
    uint8_t tone; /* 1 + the digit, or 0; for a letter, its place in the word */
    uint8_t position;
} tp_context;

typedef enum { TP_ASK_LEFT, TP_ASK_RIGHT, TP_ASK_TONE, TP_LEAF } tp_question;

/* Asks whether the tone, or the rank of a neighbour, lies in [low, high). */
typedef struct {
    uint32_t question, low, high;
    uint32_t next; /* the node for yes, which the one for no follows; for a leaf, the mixture */
} tp_tree_node;

typedef struct {
    uint32_t rank[2]; /* as a left and a right neighbour, in an order in which like sounds lie together */
} tp_unit;

typedef struct {
    float n_loud, loud_sum[TP_N_CEPSTRA]; /* as in tp_cepstra, over the speaker's clips */
    tp_feature_map map;
} tp_voice;

/* Starts as {0}. Threads may share one. */
typedef struct {
    uint32_t kind;
    tp_names unit_names; /* from TP_FIRST_PHONE_UNIT on */
    tp_unit *units;
    size_t n_units;
    tp_tree_node *nodes; /* the first n_units * TP_N_POSITIONS are the roots */
    size_t n_nodes;
    uint32_t *starts; /* [n_mixtures + 1] into gaussians */
    size_t n_mixtures;
    tp_gaussian *gaussians;
    float *stays; /* [n_mixtures] the probability that a state takes one more frame, or NULL for TP_USUAL_STAY */
    tp_names voice_names; /* the first is "", with the mean of all and no map, for speakers not heard */
    tp_voice *voices;
    float trained_s;                /* how much audio it learned from */
    float usual_score, usual_doubt; /* the medians on that audio; the second before tp_doubt_scale */
} tp_acoustic_model;

#define TP_USUAL_STAY 0.625F /* a phone then lasts 80 ms */

static inline float tp_model_stay(const tp_acoustic_model *model, size_t mixture) {
    return model->stays ? model->stays[mixture] : TP_USUAL_STAY;
}

/* `rough` for a model that learned from up to 5 minutes, `fine` from 20 minutes on, and between them in proportion. */
static inline float tp_by_experience(const tp_acoustic_model *model, float rough, float fine) {
    float share = (model->trained_s - 300) / 900;
    return share <= 0 ? rough : share >= 1 ? fine : rough + share * (fine - rough);
}

void tp_model_free(tp_acoustic_model *model);

/* Replaces `name` with that of the phone's unit, and gives its tone. */
uint8_t tp_unit_name(tp_model_kind kind, const char *phone, tp_buf *name);

uint32_t tp_model_mixture(const tp_acoustic_model *model, tp_context context);

static inline uint32_t tp_model_answer(const tp_acoustic_model *model, tp_context context, tp_question question) {
    if (question == TP_ASK_TONE) return context.tone;
    return model->units[question == TP_ASK_LEFT ? context.left : context.right].rank[question];
}

static inline bool tp_model_has_contexts(const tp_acoustic_model *model) {
    return model->n_nodes > model->n_units * TP_N_POSITIONS;
}

/* Takes the speaker's mean from the cepstra, and applies the speaker's map. For a speaker whom the model has not
 * heard, the clip's own mean stands in. */
void tp_model_normalise(const tp_acoustic_model *model, const char *speaker, tp_cepstra *cepstra);

/* Adds a frame that was aligned to this state. */
void tp_model_adapt_to(const tp_acoustic_model *model, tp_context context, const float *frame, tp_adaptation *sums);

/* Replaces `file` with the model's bytes. */
tp_status tp_model_encode(const tp_acoustic_model *model, tp_buf *file, tp_error *err);
/* Any fault is TP_ERR_USAGE "bad_aligner_model", with a message that has no path and no fix. Free the model anyway. */
tp_status tp_model_decode(const void *bytes, size_t size, tp_acoustic_model *model, tp_error *err);

#endif
