/* First guesses at how the letters sound, from which the sounds of a recording can be learnt. */
#ifndef TP_ALIGNER_LONG_SEED_H
#define TP_ALIGNER_LONG_SEED_H

#include "aligner/long/sounds.h"

typedef enum {
    TP_SEED_LATIN,  /* each letter as most languages with the Latin alphabet have it */
    TP_SEED_VOWELS, /* only that vowels are loud, and which they are is told from the text */
} tp_seed_kind;

void tp_seed_make(tp_seed_kind kind, const tp_letter_chain *chain, const tp_coarse_frames *frames, tp_sound_seed *seed);

typedef struct {
    const tp_learnt_sounds *const *items;
    size_t count;
} tp_lenders;

/* Improves a seed with what other recordings have taught. Its pauses stay the recording's own. */
void tp_seed_borrow(tp_lenders lenders, const tp_letter_chain *chain, tp_sound_seed *seed);

#endif
