/* Which of a TextGrid's tiers to read. */
#ifndef TP_LABELS_TIER_CHOICE_H
#define TP_LABELS_TIER_CHOICE_H

#include "labels/label_text.h"

typedef struct {
    tp_span name;
    bool has_intervals;  /* false for a point tier */
    bool has_long_label; /* of more than one byte */
    size_t n_items;
    size_t offset, line; /* where its items begin */
} tp_tier;

/* The tier that the query names, else the phone tier by its usual names, else the only interval tier. A name may
 * carry a speaker, as in "anna - phones", "anna_phones" or "phones@anna". None, or a tie, is an error. */
tp_status tp_tier_choose(const char *path, const tp_tier *tiers, size_t n_tiers, const tp_alignment_query *query,
                         size_t *chosen, tp_error *err);

/* The tier that holds the words of the chosen tier's speaker, by its usual names, or NULL. `speaker` may be NULL. */
const tp_tier *tp_tier_of_words(const tp_tier *tiers, size_t n_tiers, const tp_tier *chosen, const char *speaker);

#endif
