/* A set of strings, each numbered by its order of arrival. Starts as {0}. Threads may share one for look-ups. */
#ifndef TP_BASE_NAMES_H
#define TP_BASE_NAMES_H

#include "base/buffer.h"

#define TP_NO_INDEX SIZE_MAX

typedef struct {
    size_t count;
    tp_buf text;     /* the strings, each with its NUL */
    tp_ints starts;  /* [count] offsets into text */
    uint32_t *slots; /* open addressing: index + 1, or 0 when free */
    size_t n_slots;  /* a power of two */
} tp_names;

/* Gives the name's index, adding it if it is new (`count` then grows). `index` may be NULL. */
tp_status tp_names_add(tp_names *names, const char *name, size_t *index, tp_error *err);

/* The name's index, or TP_NO_INDEX. */
size_t tp_names_find(const tp_names *names, const char *name);

/* Valid until the next tp_names_add. */
const char *tp_names_at(const tp_names *names, size_t index);

/* Fills `order` with all the indices, sorted by the bytes of their names (for UTF-8, by code point). */
tp_status tp_names_sorted(const tp_names *names, tp_ints *order, tp_error *err);

void tp_names_free(tp_names *names);

#endif
