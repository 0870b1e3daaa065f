/* What text/spoken/expand.h promises of any text, for the property tests and the fuzzer. */
#ifndef TP_TESTS_EXPAND_PROMISES_H
#define TP_TESTS_EXPAND_PROMISES_H

#include "text/spoken/expand.h"

/* The promise that the expansions of `text` break, or NULL. */
const char *broken_promise(const char *text, const tp_expansions *expansions);

bool has_digit(const char *text);

#endif
