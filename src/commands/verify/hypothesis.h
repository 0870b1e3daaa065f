/* A guess at how a cache file was made, as a departure from the settings under examination. */
#ifndef TP_COMMANDS_VERIFY_HYPOTHESIS_H
#define TP_COMMANDS_VERIFY_HYPOTHESIS_H

#include "trainers/verification.h"

/* Ways of trimming that are tried. With the first, nothing is trimmed. */
enum { TP_TRIM_AS_SET = -1, TP_TRIM_OFF = 0, TP_N_TRIMS = 25 };

/* 0 leaves a value as it is set. */
typedef struct {
    int rate_hz, hop_samples, pad_multiple;
    int trim;
    bool has_odd_window; /* and nothing else differs */
    bool is_usual;       /* people choose these values, so one match is some evidence */
    bool is_implied;     /* the settings themselves point to it, so one match is good evidence */
} tp_hypothesis;

/* A mismatch, with its length under each way of trimming once the audio has been decoded for that. */
typedef struct {
    tp_mismatch *mismatch;
    bool is_measured;
    int64_t n_trimmed_samples[TP_N_TRIMS];
} tp_clue;

tp_trim_spec tp_trim_variant(const tp_sample_set *set, int trim);

typedef struct {
    tp_hypothesis *items;
    size_t count, capacity;
} tp_hypotheses;

/* Lists what is worth trying on these clues, all of one kind of file, the likeliest first. */
tp_status tp_hypotheses_for(const tp_verify *verify, const tp_clue *clues, size_t n_clues, tp_hypotheses *list,
                            tp_error *err);

/* Whether it gives exactly the length that the file has. */
bool tp_hypothesis_fits(const tp_verify *verify, const tp_hypothesis *hypothesis, const tp_clue *c);

/* Appends words that follow "it was probably made ". */
void tp_hypothesis_describe(const tp_verify *verify, const tp_hypothesis *hypothesis, const tp_clue *c, tp_buf *text);

#endif
