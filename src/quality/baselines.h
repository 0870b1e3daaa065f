/* What is usual for each measure among a speaker's clips, and how far one clip lies from that. */
#ifndef TP_QUALITY_BASELINES_H
#define TP_QUALITY_BASELINES_H

#include "quality/measures.h"

/* With fewer clips a speaker is compared with the whole corpus, and a corpus with nothing. */
enum { TP_MIN_BASELINE_CLIPS = 8 };

/* On the scale that the measure is judged on. `spread` is 0 if there is no baseline. */
typedef struct {
    float centre, spread;
} tp_baseline;

/* Starts as {0}. */
typedef struct {
    tp_baseline (*groups)[TP_N_MEASURES]; /* the first is the whole corpus, and the rest are speakers */
    uint32_t *group_of;                   /* [n_items] */
    bool has_several_speakers;
    float usual_alignment_score; /* the aligner's, if the corpus is aligned; the caller sets it */
} tp_baselines;

/* Over the kept items. */
tp_status tp_baselines_make(const tp_corpus *corpus, tp_baselines *baselines, tp_error *err);
void tp_baselines_free(tp_baselines *baselines);

typedef struct {
    const char *code;
    const char *words; /* a format for the value */
    const char *usual; /* and one for the baseline; NULL if there is none */
    const char *fix;
} tp_complaint;

/* One measure of one clip. A severity of 1 is enough to make a suspect. */
typedef struct {
    float severity;
    float value, usual;
    const tp_complaint *complaint; /* NULL if the severity is 0 */
} tp_deviation;

tp_deviation tp_deviation_of(const tp_corpus *corpus, const tp_baselines *baselines, const tp_item *item,
                             tp_measure measure);

#endif
