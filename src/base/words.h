/* Numbers and names as people read them. */
#ifndef TP_BASE_WORDS_H
#define TP_BASE_WORDS_H

#include "base/buffer.h"

#include <string.h>

/* Appends the fewest digits that read back as the same double. */
void tp_put_double(tp_buf *buf, double value);

/* Appends "3.2 s", "4 min 05 s" or "23 h 55 min". */
void tp_put_time(tp_buf *buf, double seconds);

/* Appends text from a user's file with control characters replaced by "?", so that it cannot drive a terminal. */
void tp_put_printable(tp_buf *buf, const char *text);

static inline const char *tp_plural(size_t count, const char *one, const char *many) {
    return count == 1 ? one : many;
}

/* True if the whole text, outer spaces aside, is one finite number. */
bool tp_parse_double(const char *text, double *value);

static inline bool tp_starts_with(const char *text, const char *start) {
    return !strncmp(text, start, strlen(start));
}

/* Whether `size` bytes of `word`, in either case, are in a list such as " one two ". Its words have at most 16. */
bool tp_word_is_listed(const char *word, size_t size, const char *spaced_words);

enum { TP_MAX_COMPARED = 1000 };

/* Insertions, deletions and substitutions between two sequences. If the parts between their common start and end are
 * longer than TP_MAX_COMPARED, it is the sum of those parts' lengths. */
size_t tp_sequence_distance(const int64_t *x, size_t n, const int64_t *y, size_t m);

/* The same between two names, ignoring case. Only the first 63 bytes count. */
int tp_edit_distance(const char *a, const char *b);

#endif
