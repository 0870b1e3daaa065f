/* The kinds of output that an utterance can have, each one row of a table. Their numbers last for one run: what is
 * stored goes by their names. */
#ifndef TP_COMPUTE_KIND_H
#define TP_COMPUTE_KIND_H

#include "tensor/dtype.h"

#include <stdint.h>

/* First the tracks, which have a slice for each frame, then the other tensors, and then what is no tensor. */
typedef enum {
    TP_KIND_LOG_MEL,
    TP_KIND_PITCH,
    TP_KIND_ENERGY,
    TP_KIND_PRIOR,
    TP_KIND_VOICED_MASK,
    TP_KIND_P_VOICED,
    TP_KIND_TOKENS,
    TP_KIND_DURATIONS,
    TP_KIND_TOKEN_PITCH,
    TP_KIND_TOKEN_ENERGY,
    TP_KIND_WAV,
    TP_KIND_FLAC, /* only ever a link */
    TP_N_KINDS,
    TP_N_TRACKS = TP_KIND_TOKENS,
    TP_N_TENSORS = TP_KIND_WAV
} tp_kind;

/* A set of kinds has TP_BIT(kind) for each. */
typedef uint32_t tp_kind_set;
#define TP_BIT(kind) (1U << (kind))

/* Those that one analysis gives together. */
#define TP_MEL_KINDS (TP_BIT(TP_KIND_LOG_MEL) | TP_BIT(TP_KIND_ENERGY))
#define TP_PITCH_KINDS (TP_BIT(TP_KIND_PITCH) | TP_BIT(TP_KIND_VOICED_MASK) | TP_BIT(TP_KIND_P_VOICED))
#define TP_TRACK_KINDS (TP_BIT(TP_N_TRACKS) - 1)

/* The shape in memory. A trainer may store it in another. */
typedef enum {
    TP_AXIS_FRAMES,
    TP_AXIS_BANDS_BY_FRAMES,
    TP_AXIS_FRAMES_BY_TOKENS,
    TP_AXIS_TOKENS,
    TP_AXIS_SAMPLES
} tp_axis;

/* What an output's bytes can depend on. A build hashes each once for an utterance. */
typedef enum {
    TP_INPUT_SAMPLES,  /* the recording's content, the part taken of it, and all that the audio chain does */
    TP_INPUT_LINK,     /* where a link to the recording leads */
    TP_INPUT_SPECTRUM, /* the grid, the window and the epsilon */
    TP_INPUT_BANDS,    /* the mel bank and the logarithm */
    TP_INPUT_ENERGY,   /* the bands again, if energy is taken from them */
    TP_INPUT_TRACKER,  /* the pitch method and its range */
    TP_INPUT_PRIOR,    /* its form, and the counts of frames and tokens */
    TP_INPUT_TOKENS,
    TP_INPUT_DURATIONS,
    TP_N_INPUTS
} tp_input;

typedef struct {
    const char *name; /* in the setting `features`, build.json and the ledger */
    tp_axis axis;
    tp_dtype dtype;
    unsigned inputs;         /* a TP_BIT for each tp_input in its key */
    tp_kind_set needs;       /* the kinds that it is made from, whose keys are part of its own */
    int version;             /* raise it when the same inputs come to give other bytes */
    const char *length_code; /* of the finding when a track has the wrong length */
} tp_kind_row;

#ifndef __cplusplus
extern const tp_kind_row tp_kinds[TP_N_KINDS];

static inline const char *tp_kind_name(tp_kind kind) {
    return tp_kinds[kind].name;
}

/* TP_N_KINDS if there is none of that name. */
tp_kind tp_kind_named(const char *name);

/* Fills each kind's key, which is never 0 or 1. Changing a setting so remakes no more than it must. */
void tp_kind_keys(const uint64_t inputs[TP_N_INPUTS], uint64_t keys[TP_N_KINDS]);

/* The set, with all that its kinds are made from. */
tp_kind_set tp_kinds_with_needs(tp_kind_set kinds);

/* The kinds beyond the tracks that can be made from `available`, added to it. */
tp_kind_set tp_kinds_with_derived(tp_kind_set available);
#endif

#endif
