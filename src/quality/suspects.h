/* Scoring and ranking the clips by how far they lie from what is usual: docs/report.md */
#ifndef TP_QUALITY_SUSPECTS_H
#define TP_QUALITY_SUSPECTS_H

#include "quality/baselines.h"

/* Starts as {0}, but for the corpus, the usual score in `baselines`, and the aligner's results. */
typedef struct {
    const tp_corpus *corpus;
    tp_baselines baselines;
    tp_aligned (*aligned)(const void *aligner, const tp_item *item); /* asked only of items that were aligned */
    const void *aligner;
    uint32_t *twins;        /* [n_items] as tp_find_duplicates gives them */
    float *word_limits;     /* [n_items] see quality/odd_words.h; NULL without an aligner */
    float *scores;          /* [n_items] */
    uint32_t *ranks;        /* [n_items] from 1; 0 for an item that was not measured */
    uint32_t *ranked;       /* [n_ranked] items, the worst first */
    size_t n_ranked, count; /* the first `count` are the suspects */
} tp_suspects;

/* After the workers of a whole build. Warns of each suspect or, with drop_suspects, filters it out and spares its
 * files. Free the suspects even if this fails. */
tp_status tp_suspects_judge(tp_suspects *suspects, tp_error *err);
void tp_suspects_free(tp_suspects *suspects);

enum { TP_MAX_REASONS = 4 };

/* The gravest first. Starts as {0} and is reused. */
typedef struct {
    size_t count;
    tp_deviation items[TP_MAX_REASONS];
    tp_buf words[TP_MAX_REASONS];
    tp_entry twin;
} tp_reasons;

tp_status tp_reasons_find(const tp_suspects *suspects, const tp_item *item, tp_reasons *reasons, tp_error *err);
void tp_reasons_free(tp_reasons *reasons);

#endif
