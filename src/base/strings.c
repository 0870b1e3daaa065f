#include "base/strings.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *tp_strings_add(tp_strings *strings, const char *format, ...) {
    char *text = NULL;
    va_list args;
    va_start(args, format);
    bool added = tp_grow(&strings->items, &strings->capacity, strings->count + 1, sizeof *strings->items) &&
                 vasprintf(&text, format, args) >= 0;
    va_end(args);
    strings->failed |= !added;
    return added ? (strings->items[strings->count++] = text) : "";
}

bool tp_strings_have(const tp_strings *strings, const char *text) {
    for (size_t i = 0; i < strings->count; i++)
        if (strcmp(strings->items[i], text) == 0) return true;
    return false;
}

tp_status tp_strings_status(const tp_strings *strings, tp_error *err) {
    return strings->failed ? tp_fail_memory(err) : TP_OK;
}

void tp_strings_free(tp_strings *strings) {
    for (size_t i = 0; i < strings->count; i++) free(strings->items[i]);
    free(strings->items);
    *strings = (tp_strings){0};
}
