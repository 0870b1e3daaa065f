/* An aligned path as labelled stretches of time. */
#ifndef TP_ALIGNER_TIMELINE_H
#define TP_ALIGNER_TIMELINE_H

#include "aligner/align.h"
#include "labels/alignment.h"

/* Where a long recording and its text part. */
typedef struct {
    enum { TP_UNSCRIPTED, TP_UNREAD, TP_DOUBTED } kind;
    double start_s, end_s; /* of unread words, the time at which they were due */
    size_t first_word, n_words;
} tp_departure;

/* Starts as {0} and is reused. Each tier covers the whole clip, with blank intervals for pauses. */
typedef struct {
    tp_alignment words, phones;
    /* If the transcript was made from tokens, an interval for each. The spaces and punctuation between two sounds share
     * the pause there, and are blank; a pause with none is a gap. */
    tp_alignment tokens;
    /* The word that is drawn out the most, in seconds for each of its phones. */
    size_t slowest_word; /* in `words` */
    double slowest_s;
    tp_departure *departures;
    size_t n_departures, departures_capacity;
} tp_timeline;

/* `segments` are for this transcript, and not empty. */
tp_status tp_timeline_make(const tp_pronunciation *transcript, const tp_aligned *aligned, const uint8_t *segments,
                           size_t size, tp_timeline *timeline, tp_error *err);
void tp_timeline_free(tp_timeline *timeline);

#endif
