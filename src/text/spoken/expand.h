/* The spoken form of a text: its numbers, symbols and abbreviations in words. */
#ifndef TP_TEXT_SPOKEN_EXPAND_H
#define TP_TEXT_SPOKEN_EXPAND_H

#include "base/buffer.h"

enum { TP_MAX_READINGS = 24 }; /* of one expansion */

typedef struct {
    uint32_t words;  /* an offset into the expansions' `words` */
    float log_prior; /* 0 for the first of an expansion, and at most that for the others */
} tp_verbalization;

/* A part of the text that is not said as it is written. */
typedef struct {
    uint32_t start, end;                /* in bytes */
    uint32_t first_reading, n_readings; /* at least one; all differ, and the likeliest is first */
} tp_expansion;

/* One thread's. Starts as {0} and is reused. */
typedef struct {
    tp_expansion *items; /* in the text's order, and apart from each other */
    tp_verbalization *readings;
    size_t count, n_readings, capacity, readings_capacity;
    tp_buf words; /* each reading with its NUL */
    struct tp_expand_work *work;
} tp_expansions;

/* Whether numbers can be spelled in the language of this BCP 47 tag. */
bool tp_can_expand(const char *language);

/* Replaces `expansions`. The text is composed UTF-8. What cannot be read gets no expansion, so it stays in the text for
 * the caller to reject. With a language that is NULL or cannot be expanded there are none. A text that needs none
 * costs one scan, and opens nothing. */
tp_status tp_expand(const char *text, const char *language, tp_expansions *expansions, tp_error *err);

/* Appends the text with a reading in place of each expansion: choices[i] of the i-th, or the first if `choices` is
 * NULL. */
void tp_expansions_put(const char *text, const tp_expansions *expansions, const uint8_t *choices, tp_buf *spoken);

static inline const char *tp_expansion_words(const tp_expansions *expansions, size_t index, size_t choice) {
    return expansions->words.data + expansions->readings[expansions->items[index].first_reading + choice].words;
}

void tp_expansions_free(tp_expansions *expansions);

#endif
