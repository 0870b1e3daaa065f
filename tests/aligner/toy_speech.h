/* A made-up language of eight sounds, synthesised so that every boundary is known to the sample. */
#ifndef TP_TESTS_TOY_SPEECH_H
#define TP_TESTS_TOY_SPEECH_H

#include "build/corpus.h"
#include "labels/alignment.h"

enum { TOY_CLIPS = 32 }; /* about a minute */

typedef struct {
    uint64_t seed;
    int rate_hz;  /* 16000 */
    double scale; /* of the formants and the pitch; 1 */
} toy_voice;

typedef struct {
    const char *id, *text;
    tp_alignment phones; /* without the pauses */
} toy_clip;

/* Writes FOLDER/ID.wav. The sounds are a, i, o, u, m, l, s and f; a comma is a pause of 0.3 s, and so are both ends.
 * A capital lasts 5 s. */
toy_clip toy_say(const char *folder, const char *id, const char *text, toy_voice voice);

/* Words of two syllables, with a comma after the second and a stop at the end. */
const char *toy_sentence(uint64_t *seed, int n_words);

typedef struct {
    corpus c;
    toy_clip clips[TOY_CLIPS];
    const char *lines;   /* of the manifest, with ' for " */
    const char *lexicon; /* "lexicon=PATH". Phones are the letters' capitals, after a wrong pronunciation */
} toy_corpus;

/* Made once. Each call gives a manifest and an output folder of its own. */
toy_corpus toy_corpus_get(void);

/* The intervals of one tier of DIR/ID.TextGrid. */
tp_alignment toy_read_tier(const char *dir, const char *id, const char *tier);
/* Its labels, with spaces between and _ for a blank. */
const char *toy_labels(tp_alignment tier);

typedef struct {
    double median_ms, mean_absolute_ms;
} toy_errors;

/* Of the starts and ends of all the phones in DIR's TextGrids. */
toy_errors toy_errors_of(const char *dir, const toy_clip *clips, size_t count);

#endif
