#include "support/support.h"

#include "base/file.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void **kept;
static size_t n_kept, kept_capacity;
static const char *scratch_root;
static pid_t scratch_owner;

void *test_keep(void *memory) {
    if (!memory || !tp_grow(&kept, &kept_capacity, n_kept + 1, sizeof *kept)) abort();
    return kept[n_kept++] = memory;
}

const char *test_format(const char *format, ...) {
    char *text;
    va_list args;
    va_start(args, format);
    int length = vasprintf(&text, format, args);
    va_end(args);
    return test_keep(length < 0 ? NULL : text);
}

const char *test_source_path(const char *relative) {
    return test_format("%s/%s", SOURCE_DIR, relative);
}

const char *test_data_path(const char *relative) {
    const char *root = getenv("TTSPREP_DATA");
    if (!root || !*root) {
        print_message("skipped: needs %s from the corpus folder, and TTSPREP_DATA is not set\n", relative);
        skip();
        abort();
    }
    return test_format("%s/%s", root, relative);
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *walk) {
    (void)info, (void)kind, (void)walk;
    remove(path);
    return 0;
}

static void remove_scratch(void) {
    if (getpid() == scratch_owner) nftw(scratch_root, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

const char *test_folder(void) {
    static unsigned serial;
    if (!scratch_root) {
        const char *base = getenv("TMPDIR");
        char *pattern = test_keep(strdup(test_format("%s/ttsprep-test-XXXXXX", base ? base : P_tmpdir)));
        check(mkdtemp(pattern), "cannot create %s", pattern);
        scratch_root = test_keep(realpath(pattern, NULL));
        scratch_owner = getpid();
        atexit(remove_scratch);
    }
    const char *folder = test_format("%s/%u", scratch_root, serial++);
    tp_error err;
    assert_ok(tp_make_folders(folder, &err));
    return folder;
}

const char *test_write_bytes(const char *folder, const char *name, const void *data, size_t size) {
    const char *path = test_format("%s/%s", folder, name);
    tp_error err;
    assert_ok(tp_make_folders(test_format("%.*s", (int)(strrchr(path, '/') - path), path), &err));
    assert_ok(tp_file_write(path, &(tp_bytes){data, size}, 1, NULL, &err));
    return path;
}

const char *test_write(const char *folder, const char *name, const char *text) {
    return test_write_bytes(folder, name, text, strlen(text));
}

const char *test_read(const char *path, size_t *size) {
    tp_buf contents = {0};
    tp_error err;
    assert_ok(tp_file_read(path, SIZE_MAX, &contents, &err));
    if (size) *size = contents.size;
    return test_keep(contents.data);
}

uint64_t test_random(uint64_t *state) {
    uint64_t z = *state += 0x9E3779B97F4A7C15U;
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9U;
    z = (z ^ (z >> 27)) * 0x94D049BB133111EBU;
    return z ^ (z >> 31);
}

double test_uniform(uint64_t *state, double low, double high) {
    return low + (high - low) * (double)(test_random(state) >> 11) * 0x1p-53;
}

void test_fail_at(const char *file, int line, const char *format, ...) {
    va_list args;
    va_start(args, format);
    vfprintf(stderr, format, args);
    va_end(args);
    fputc('\n', stderr);
    _fail(file, line);
    abort();
}

void test_expect_part(const char *file, int line, const char *text, const char *part) {
    if (!text || !strstr(text, part)) test_fail_at(file, line, "expected \"%s\" in:\n%s", part, text ? text : "(null)");
}

void test_expect_failure(const char *file, int line, tp_status status, const tp_error *err, tp_status expected_status,
                         const char *expected_code, const char *message_part) {
    if (status == TP_OK) test_fail_at(file, line, "expected %s, but the call succeeded", expected_code);
    if (status != expected_status || err->status != status || strcmp(err->code, expected_code) != 0)
        test_fail_at(file, line, "expected %s (status %d), got %s (status %d): %s", expected_code, expected_status,
                     err->code, status, err->message);
    test_expect_part(file, line, err->message, message_part);
}
