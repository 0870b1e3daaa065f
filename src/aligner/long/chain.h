/* A long text as one row of states: two for each letter, and a pause before each word and after the last. Its letters
 * are those of its words in Latin, or the first of each phone, so that every language has a few dozen. */
#ifndef TP_ALIGNER_LONG_CHAIN_H
#define TP_ALIGNER_LONG_CHAIN_H

#include "aligner/model.h"
#include "text/pronunciation.h"

enum {
    TP_MAX_LETTERS = 61,                 /* the commonest; the rest match any sound */
    TP_SOUND_PAUSE = 2 * TP_MAX_LETTERS, /* a letter's two states have the sounds 2 * letter and the next */
    TP_SOUND_ANY = TP_SOUND_PAUSE + 3,   /* a pause has three sounds, of which the likeliest counts */
    TP_N_SOUNDS = TP_SOUND_ANY + 3,      /* a whole number of vectors */
    TP_CHAIN_BLOCK = 16
};

/* Where punctuation is further apart than this, as in captions that have none, every space is a junction. */
enum { TP_MAX_PHRASE_WORDS = 30 };

/* Starts as {0}. */
typedef struct {
    tp_buf sounds; /* uint8_t [n_states], and TP_SOUND_ANY from there to the end of the next block */
    size_t n_states;
    tp_ints pauses;                  /* [n_words + 1] the state before each word */
    tp_floats pause_chances;         /* [n_words + 1] of a pause there */
    tp_ints junctions;               /* the pauses at which the reader may leave the text, or come back to it */
    tp_floats junction_weights;      /* of leaving or coming back at each: 1 at punctuation */
    int32_t letters[TP_MAX_LETTERS]; /* code points */
    size_t n_letters;
    /* How often the first is followed by the second. A pause counts as the letter TP_MAX_LETTERS. */
    float pairs[TP_MAX_LETTERS + 1][TP_MAX_LETTERS + 1];
} tp_letter_chain;

/* The text has a word. */
tp_status tp_letter_chain_make(const tp_pronunciation *text, tp_model_kind kind, tp_letter_chain *chain, tp_error *err);
void tp_letter_chain_free(tp_letter_chain *chain);

static inline uint8_t tp_sound_of_state(const tp_letter_chain *chain, size_t state) {
    return (uint8_t)chain->sounds.data[state];
}

#endif
