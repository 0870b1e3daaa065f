/* Prose in chunks, between which a clip might end, and the words that are said for them. A chunk is a written word with
 * its punctuation, or several that are spelled out together, such as "$5 million". */
#ifndef TP_TEXT_CHUNKS_H
#define TP_TEXT_CHUNKS_H

#include "text/prose.h"
#include "text/transcript.h"

typedef struct {
    uint32_t start, end; /* in the prose's text */
    uint32_t first_word; /* in the pronunciation; it has at least one */
    uint8_t before;      /* tp_break */
    bool is_unreadable;  /* it has a number, a sign or a word of which it is not known how it is said */
} tp_chunk;

/* Starts as {0}. */
typedef struct {
    tp_chunk *items;
    size_t count, capacity;
    tp_pronunciation pronunciation; /* of the whole text. Letters that stand for syllables or words are put in Latin */
} tp_chunks;

/* The front end's units are letters, a lexicon's or a G2P's. `language` may be NULL. Sentences are ICU's. */
tp_status tp_chunks_make(const tp_prose *prose, const tp_front_end *front_end, const char *language, tp_chunks *chunks,
                         tp_error *err);

/* The index of the chunk that has this word. */
size_t tp_chunk_of_word(const tp_chunks *chunks, size_t word);
void tp_chunks_free(tp_chunks *chunks);

#endif
