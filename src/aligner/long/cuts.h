/* Choosing clips among the words that were heard. A clip is a run of words that follow each other, and starts and ends
 * in a pause. Of the ways to keep the most words, the one is taken that cuts at the most sentences, the fewest clauses
 * and the longest pauses. */
#ifndef TP_ALIGNER_LONG_CUTS_H
#define TP_ALIGNER_LONG_CUTS_H

#include "aligner/long/locate.h"
#include "text/prose.h"

#define TP_LEAST_CUT_PAUSE_S 0.12 /* a shorter silence may be a consonant's closure */
#define TP_CUT_MARGIN_S 0.2       /* or half the pause */

typedef struct {
    const uint8_t *breaks; /* [n_words + 1] the tp_break before each word of the text */
    const bool *is_barred; /* [heard->count] words that no clip may have, or NULL */
    double min_duration_s, max_duration_s;
    double span_s; /* of the recording, whose ends count as pauses */
} tp_cut_rules;

typedef struct {
    size_t first, count; /* of the heard words */
    double start_s, end_s;
} tp_cut;

/* In the order of time. Starts as {0}. */
typedef struct {
    tp_cut *items;
    size_t count, capacity;
} tp_cuts;

tp_status tp_cuts_choose(const tp_heard *heard, const tp_cut_rules *rules, tp_cuts *cuts, tp_error *err);

/* Divides all the heard words into pieces that are short enough to align, at the longest pauses that there are. */
tp_status tp_pieces_choose(const tp_heard *heard, double span_s, tp_cuts *pieces, tp_error *err);

/* Doubts the ends of words that are close to a brief sound which is not in the text. It may be the word itself, with
 * the words before it squeezed into too little time. */
void tp_ends_doubt_near_sounds(tp_heard *heard);

/* Marks each brief phrase at which the reader left the text or came back to it, unless it belongs to a longer sentence
 * that is whole on that side. A word or two fit anywhere by chance.
 */
void tp_stray_phrases_mark(const tp_heard *heard, const uint8_t *breaks, size_t n_words, bool *is_stray);

/* Takes away the breaks between mere words, but where punctuation is so far apart that a clip could not do without. */
void tp_breaks_confine(uint8_t *breaks, size_t n_words);

#endif
