/* A list of strings that keep their addresses until it is freed. Starts as {0}. Failure to allocate is remembered,
 * so a run of additions needs one tp_strings_status at its end. */
#ifndef TP_BASE_STRINGS_H
#define TP_BASE_STRINGS_H

#include "base/buffer.h"

typedef struct {
    char **items;
    size_t count, capacity;
    bool failed;
} tp_strings;

/* Adds a formatted string and returns it; "" on failure. */
const char *tp_strings_add(tp_strings *strings, const char *format, ...) TP_PRINTF(2, 3);
bool tp_strings_have(const tp_strings *strings, const char *text);
tp_status tp_strings_status(const tp_strings *strings, tp_error *err);
void tp_strings_free(tp_strings *strings);

#endif
