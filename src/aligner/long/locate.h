/* Finding the words of a long text in a long recording, with no model but the one that is learnt from the two. */
#ifndef TP_ALIGNER_LONG_LOCATE_H
#define TP_ALIGNER_LONG_LOCATE_H

#include "aligner/long/coarse.h"
#include "aligner/model.h"
#include "text/pronunciation.h"

/* Times are coarse frames. */
typedef struct {
    uint32_t word;
    uint32_t start, end;
    uint32_t pause_before, pause_after; /* the silence beside it, up to the next sound of any kind */
    bool follows;                       /* the word before it in the text, with nothing but a pause between */
} tp_heard_word;

/* In the order of time. A word that was not read is absent, and one that was read again comes again. Starts as {0}. */
typedef struct {
    tp_heard_word *words;
    size_t count, capacity;
} tp_heard;

enum { TP_LOCATE_PASSES = 3 }; /* that a watch counts, with the reading */

/* The text has a word. No word is heard if it is not this recording's text. `watch` may be NULL. */
tp_status tp_locate(const tp_pronunciation *text, tp_model_kind kind, const tp_coarse_frames *frames, tp_watch *watch,
                    tp_heard *heard, tp_error *err);

#endif
