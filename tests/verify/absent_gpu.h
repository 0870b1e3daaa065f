/* For tests that take a real GPU when there is one. */
#ifndef TP_TESTS_ABSENT_GPU_H
#define TP_TESTS_ABSENT_GPU_H

#include "base/error.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* Only a GPU that is not there excuses a skip; one that gives errors or wrong answers does not. */
static inline bool gpu_may_be_skipped(const tp_error *err) {
    static const char *const absences[] = {"not built with CUDA", "no NVIDIA driver", "driver is too old",
                                           "sees no GPU", "has compute capability"};
    const char *required = getenv("TTSPREP_REQUIRE_GPU");
    if (required && strcmp(required, "1") == 0) return false;
    for (size_t i = 0; i < TP_COUNT(absences); i++)
        if (strstr(err->message, absences[i])) return true;
    return false;
}

#endif
