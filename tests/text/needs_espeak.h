/* For tests that need eSpeak NG. */
#ifndef TP_TESTS_NEEDS_ESPEAK_H
#define TP_TESTS_NEEDS_ESPEAK_H

#include "support/support.h"
#include "text/espeak.h"

/* Gives its version, or skips the calling test, saying why. */
static inline const char *test_needs_espeak(void) {
    tp_error err;
    const char *version;
    if (tp_espeak_load(&version, &err) == TP_OK) return version;
    print_message("Skipped: %s\n", err.message);
    skip();
    return "";
}

#endif
