/* Finding the words of a long text in a long recording, with no model but the one that is learnt from the two. */
#ifndef TP_ALIGNER_LONG_LOCATE_H
#define TP_ALIGNER_LONG_LOCATE_H

#include "aligner/long/seed.h"
#include "aligner/model.h"
#include "text/pronunciation.h"

/* Times are coarse frames. */
typedef struct {
    uint32_t word;
    uint32_t start, end;
    uint32_t pause_before, pause_after; /* the silence beside it, up to the next sound of any kind */
    bool follows;                       /* the word before it in the text, with nothing but a pause between */
    bool is_doubted, is_start_doubted, is_end_doubted; /* by the caller: no clip may have it, start or end with it */
} tp_heard_word;

/* In the order of time. A word that was not read is absent, and one that was read again comes again. Starts as {0}. */
typedef struct {
    tp_heard_word *words;
    size_t count, capacity;
} tp_heard;

enum { TP_LOCATE_PASSES = 3 }; /* that a watch counts, with the reading */

/* Only `text` and `frames` must be set. */
typedef struct {
    const tp_pronunciation *text; /* with a word */
    tp_model_kind kind;
    const tp_coarse_frames *frames;
    tp_watch *watch;
    tp_lenders lenders;       /* with any, less evidence is asked for: the caller must judge by how much is heard */
    tp_learnt_sounds *learnt; /* is filled in if a word is heard */
} tp_locating;

/* No word is heard if it is not this recording's text. */
tp_status tp_locate(const tp_locating *locating, tp_heard *heard, tp_error *err);

/* False if so little was heard, of the text and of the recording, that it is only a title or an announcement. */
bool tp_heard_is_its_text(const tp_heard *heard, size_t n_words, double span_s);

#endif
