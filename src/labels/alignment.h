/* Labelled stretches of time, read from Praat TextGrid, HTK/HTS, Audacity or ESPS label files, or CTM.
 * A fault of the input is TP_ERR_DATA with the code "alignment_missing" or "alignment_invalid". */
#ifndef TP_LABELS_ALIGNMENT_H
#define TP_LABELS_ALIGNMENT_H

#include "base/buffer.h"

/* Neighbours this close, apart or overlapping, meet: the difference comes from printing rounded times. */
#define TP_ALIGNMENT_ROUNDING_S 0.001
/* Limits. */
#define TP_ALIGNMENT_MAX_S 1e6
#define TP_ALIGNMENT_MAX_BYTES ((size_t)256 << 20)
#define TP_CTM_MAX_BYTES ((size_t)2047 << 20)

typedef struct {
    double start_s, end_s;
    size_t label_offset;
} tp_interval;

/* Starts as {0} and is reused. 0 <= start_s <= end_s <= the next start_s. */
typedef struct {
    tp_interval *intervals;
    size_t count, capacity;
    double end_s; /* the extent that the file declares, and at least the last interval's end */
    /* That extent as the file spells it, and how many of those were taken for a second. They are set as soon as they
     * are known, and stay if the file is then refused. */
    double written_end, written_per_s;
    bool is_of_corpus; /* it is from a CTM that has other utterances too */
    tp_buf labels;     /* each with its NUL */
    tp_buf source;     /* scratch: the text of the file */
} tp_alignment;

/* Without outer white space; "" for a blank. Valid until the alignment next changes. */
const char *tp_alignment_label(const tp_alignment *alignment, size_t index);

/* Appends an interval, moving the end of the one before to its start if they are within TP_ALIGNMENT_ROUNDING_S.
 * Times that are not finite, negative, reversed or overlapping are refused, with a message that names no file. */
tp_status tp_alignment_add(tp_alignment *alignment, double start_s, double end_s, const char *label, tp_error *err);

/* For a clip cut from a longer recording: drops the intervals outside [start_s, end_s] and clips those astride it.
 * One that reaches in by no more than TP_ALIGNMENT_ROUNDING_S is outside. Times stay on the recording's clock. */
void tp_alignment_crop(tp_alignment *alignment, double start_s, double end_s);

/* Replaces `part` with the intervals that touch [start_s, end_s], unclipped. It keeps the whole's end_s. */
tp_status tp_alignment_copy_part(const tp_alignment *whole, double start_s, double end_s, tp_alignment *part,
                                 tp_error *err);

void tp_alignment_clear(tp_alignment *alignment);
void tp_alignment_free(tp_alignment *alignment);

/* Each may be NULL. Accents in the speaker and the utterance are composed. */
typedef struct {
    const char *tier;      /* a TextGrid's tier; by default the phone tier, or else the only interval tier */
    const char *speaker;   /* chooses among tiers named "SPEAKER - phones" */
    const char *utterance; /* the audio's stem; chooses among the utterances of a CTM that has several */
    const char *encoding;  /* as for tp_text_decode */
    tp_alignment *words;   /* replaced with a TextGrid's word tier for the same speaker, or else emptied */
} tp_alignment_query;

/* Replaces `alignment` with the file's. The format is told from the content. `query` may be NULL. */
tp_status tp_alignment_read(const char *path, const tp_alignment_query *query, tp_alignment *alignment, tp_error *err);

/* One CTM for a whole corpus: lines of "utterance channel start duration label [confidence]" in any order, held in
 * about ten bytes each. Threads may share one. Ask for an utterance with its accents composed. */
typedef struct tp_ctm tp_ctm;

tp_status tp_ctm_read(const char *path, const char *encoding, tp_ctm **ctm, tp_error *err);
void tp_ctm_destroy(tp_ctm *ctm);
/* Replaces `alignment`. Overlaps are found here, so they cost only their own utterance. */
tp_status tp_ctm_get(const tp_ctm *ctm, const char *utterance, tp_alignment *alignment, tp_error *err);

#endif
