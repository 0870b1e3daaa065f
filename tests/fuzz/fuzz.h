/* What the fuzz targets share. A target feeds one input to a family of parsers, and checks what their headers promise
 * of anything that they accept. */
#ifndef TP_TESTS_FUZZ_H
#define TP_TESTS_FUZZ_H

#include "base/file.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

_Noreturn void fuzz_fail(const char *file, int line, const char *what);
#define fuzz_check(condition) ((condition) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #condition))

/* Whether a call succeeded. A refusal must blame the input, with a code and a message. Expects a tp_error `err`. */
#define fuzz_accepts(call) fuzz_judge(__FILE__, __LINE__, (call), &err)
bool fuzz_judge(const char *file, int line, tp_status status, const tp_error *err);

/* Writes a file in the target's scratch folder, making the folders in `name`. A name always gives the same path. */
const char *fuzz_write(const char *name, const void *data, size_t size);

/* Inputs with several parts have form feeds between them. Takes the next part from `rest`; the last is all the rest. */
tp_bytes fuzz_take_part(tp_bytes *rest);

/* A copy that ends with a NUL, for the caller to free. */
char *fuzz_string(tp_bytes bytes);

bool fuzz_is_utf8(const char *text, size_t size);

#endif
