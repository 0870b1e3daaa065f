/* A map from one set of phones to another, learned from words that are written in both.
 * The words are aligned by Viterbi training, each source phone with up to three target phones. A phone then maps to
 * what it was most often aligned with: before the same next phone, or else anywhere, or else with any stress. */
#ifndef TP_TEXT_PHONE_MAP_H
#define TP_TEXT_PHONE_MAP_H

#include "base/names.h"

/* Starts as {0}. */
typedef struct {
    tp_names contexts;
    tp_names rules;  /* a context, a tab, and target phones */
    tp_ints counts;  /* by rule */
    tp_ints choices; /* by context: its commonest rule */
    tp_buf key;      /* scratch */
} tp_phone_map;

/* `pairs` holds each word's source phones and then its target phones, both with a NUL. A space follows every phone.
 * Every tenth word is held out. *error_rate is their edit distance over their target phones. */
tp_status tp_phone_map_learn(tp_phone_map *map, const tp_buf *pairs, double *error_rate, tp_error *err);

/* Appends the target phones. False if a source phone was never seen. */
bool tp_phone_map_put(tp_phone_map *map, const char *source, tp_buf *target);

void tp_phone_map_free(tp_phone_map *map);

#endif
