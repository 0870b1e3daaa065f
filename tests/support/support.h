/* What every C test needs: cmocka, paths, scratch folders, seeded randomness and assertions on errors. */
#ifndef TP_TESTS_SUPPORT_H
#define TP_TESTS_SUPPORT_H

#include "base/buffer.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* Keeps memory reachable until the program ends, so that the leak checker does not report it. NULL aborts. */
void *test_keep(void *memory);

/* A formatted string that lives until the program ends. So do the paths below. */
const char *test_format(const char *format, ...) TP_PRINTF(1, 2);

/* A path inside the source tree. */
const char *test_source_path(const char *relative);

/* A path inside the corpus folder named by TTSPREP_DATA. Skips the calling test, saying so, when that is unset. */
const char *test_data_path(const char *relative);

/* A new empty folder, removed when the program ends. */
const char *test_folder(void);

/* Writes FOLDER/NAME, making the folders in NAME, and returns its path. */
const char *test_write(const char *folder, const char *name, const char *text);
const char *test_write_bytes(const char *folder, const char *name, const void *data, size_t size);

/* A whole file, followed by a NUL. `size` may be NULL. */
const char *test_read(const char *path, size_t *size);

/* SplitMix64; `state` starts as the seed. */
uint64_t test_random(uint64_t *state);
/* Uniform in [low, high). */
double test_uniform(uint64_t *state, double low, double high);

/* Ends the test. Unlike cmocka's fail_msg, static analysis knows that it does not return. */
_Noreturn void test_fail_at(const char *file, int line, const char *format, ...) TP_PRINTF(3, 4);
#define test_fail(...) test_fail_at(__FILE__, __LINE__, __VA_ARGS__)

/* Write comparisons so that NaN fails them: check(fabs(a - b) <= bound, "frame %d", t). */
#define check(condition, ...) ((condition) ? (void)0 : test_fail(__VA_ARGS__))

/* These two expect a tp_error named `err` in scope. */
#define assert_ok(call) check((call) == TP_OK, "%s: %s", #call, err.message)
#define assert_fails(call, expected_status, expected_code, message_part)                                               \
    test_expect_failure(__FILE__, __LINE__, (call), &err, expected_status, expected_code, message_part)
void test_expect_failure(const char *file, int line, tp_status status, const tp_error *err, tp_status expected_status,
                         const char *expected_code, const char *message_part);

#define assert_contains(text, part) test_expect_part(__FILE__, __LINE__, text, part)
void test_expect_part(const char *file, int line, const char *text, const char *part);

#endif
