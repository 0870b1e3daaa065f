/* The measures of a kept utterance, by the names and in the units of measures.jsonl. docs/report.md defines them. */
#ifndef TP_QUALITY_MEASURES_H
#define TP_QUALITY_MEASURES_H

#include "aligner/align.h"
#include "corpus/utterance.h"

typedef enum {
    TP_SECONDS,
    TP_SPEECH_S,
    TP_LEVEL_DB,
    TP_PEAK_DB,
    TP_NOISE_DB,
    TP_SNR_DB,
    TP_DC_OFFSET,
    TP_CLIPPED_PERCENT,
    TP_NEAR_PEAK_PERCENT,
    TP_LEADING_S,
    TP_TRAILING_S,
    TP_PAUSE_S,
    TP_START_DB,
    TP_END_DB,
    TP_BANDWIDTH_HZ,
    TP_CANCELLED_DB,
    TP_PITCH_HZ,
    TP_VOICED_PERCENT,
    TP_OCTAVE_JUMPS,
    TP_LETTERS_PER_S,
    TP_LONGEST_TOKEN_S,
    TP_ALIGNMENT_SCORE,
    TP_WORST_SECOND_SCORE,
    TP_WORD_DOUBT,
    TP_LOUD_PAUSE_S,
    TP_N_MEASURES
} tp_measure;

const char *tp_measure_name(tp_measure measure);
int tp_measure_decimals(tp_measure measure);

static inline tp_reading *tp_item_reading(const tp_corpus *corpus, const tp_item *item) {
    return &tp_item_record(corpus, item)->reading;
}

/* The median, or 0. A record keeps that of an earlier build that had pitch. */
static inline float tp_item_pitch_hz(const tp_corpus *corpus, const tp_item *item) {
    return corpus->kinds & TP_BIT(TP_KIND_PITCH) ? tp_item_record(corpus, item)->facts.melody.median_hz : 0;
}

/* NaN if this build, or this clip, has no such measure. */
float tp_measure_of(const tp_corpus *corpus, const tp_item *item, tp_measure measure);

/* Takes those of its text, as it is spoken. */
void tp_measures_take_text(const tp_corpus *corpus, const tp_item *item, const char *text);

/* Takes the measures that need the utterance's features or durations. Its sound was measured as it was decoded.
 * `aligned` is the aligner's, or NULL. */
void tp_measures_take(const tp_corpus *corpus, tp_utterance *utterance, const tp_aligned *aligned);

#endif
