#include "base/file.h"
#include "base/hash.h"
#include "support/support.h"

#include <dirent.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static tp_buf contents;

static int count_files(const char *folder) {
    DIR *listing = opendir(folder);
    check(listing, "cannot list %s", folder);
    int count = -2; /* . and .. */
    while (readdir(listing)) count++;
    closedir(listing);
    return count;
}

static void test_reading(void **state) {
    (void)state;
    tp_error err;
    const char *folder = test_folder(), *path = test_write_bytes(folder, "five", "ab\0de", 5);
    assert_ok(tp_file_read(path, 5, &contents, &err));
    assert_int_equal(contents.size, 5);
    assert_memory_equal(contents.data, "ab\0de", 6);
    assert_fails(tp_file_read(path, 4, &contents, &err), TP_ERR_DATA, "file_too_large", path);
    assert_fails(tp_file_read(folder, SIZE_MAX, &contents, &err), TP_ERR_DATA, "file_unreadable", folder);
    assert_fails(tp_file_read(test_format("%s/x", path), 9, &contents, &err), TP_ERR_DATA, "file_missing", path);
}

static void test_reading_a_pipe(void **state) {
    (void)state;
    tp_error err;
    int ends[2];
    assert_true(pipe(ends) == 0 && tp_write_all(ends[1], "piped", 5) && close(ends[1]) == 0);
    assert_ok(tp_file_read(test_format("/dev/fd/%d", ends[0]), 5, &contents, &err));
    assert_string_equal(contents.data, "piped");
    close(ends[0]);
}

static void test_writing_replaces_a_link(void **state) {
    (void)state;
    tp_error err;
    tp_stamp written, seen;
    const char *folder = test_folder(), *target = test_write(folder, "target", "kept");
    const char *path = test_write(folder, "path", "old");
    assert_ok(tp_file_link(path, target, &err));
    assert_true(tp_same_file(path, target));
    tp_bytes pieces[] = {{"ab", 2}, {NULL, 0}, {"c", 1}};
    assert_ok(tp_file_write(path, pieces, 3, &written, &err));
    assert_string_equal(test_read(path, NULL), "abc");
    assert_string_equal(test_read(target, NULL), "kept");
    assert_true(tp_file_stamp(path, &seen) && tp_stamps_equal(written, seen) && seen.size_bytes == 3);
    assert_int_equal(count_files(folder), 2);
    uint64_t hash;
    assert_ok(tp_hash_file(path, &hash, &err));
    assert_true(hash == tp_hash_contents(pieces, 3) && hash != tp_hash_contents(pieces, 2));
}

static tp_status write_in_steps(const char *path, size_t n_lines, tp_status outcome) {
    tp_error err;
    tp_writer writer;
    assert_ok(tp_writer_open(&writer, path, &err));
    writer.keep_unchanged = true;
    for (size_t i = 0; i < n_lines; i++) {
        tp_buf_printf(&writer.pending, "%099zu\n", i);
        assert_ok(tp_writer_drain(&writer, &err));
    }
    return tp_writer_close(&writer, outcome, &err);
}

static void test_writer_is_all_or_nothing(void **state) {
    (void)state;
    tp_stamp stamp;
    const char *folder = test_folder(), *path = test_write(folder, "file", "old");
    assert_int_equal(write_in_steps(path, 5000, TP_ERR_DATA), TP_ERR_DATA);
    assert_string_equal(test_read(path, NULL), "old");
    assert_int_equal(write_in_steps(path, 5000, TP_OK), TP_OK);
    assert_string_equal(test_read(path, NULL) + 499995, "4999\n");

    assert_int_equal(utimensat(AT_FDCWD, path, (struct timespec[]){{7}, {7}}, 0), 0);
    assert_int_equal(write_in_steps(path, 5000, TP_OK), TP_OK);
    assert_true(tp_file_stamp(path, &stamp) && stamp.modified_ns == INT64_C(7000000000));
    assert_int_equal(write_in_steps(path, 4999, TP_OK), TP_OK);
    assert_true(tp_file_stamp(path, &stamp) && stamp.size_bytes == 499900);
    assert_int_equal(count_files(folder), 1);
}

static void test_folders_and_failures(void **state) {
    (void)state;
    tp_error err;
    const char *folder = test_folder(), *deep = test_format("%s/a//b/", folder), *file = test_write(folder, "file", "");
    for (int i = 0; i < 2; i++) assert_ok(tp_make_folders(deep, &err));
    assert_true(tp_is_folder(deep));
    assert_fails(tp_make_folders(test_format("%s/c", file), &err), TP_ERR_SYSTEM, "io_error",
                 "file: cannot create the folder");
    assert_fails(tp_file_write(test_format("%s/a", folder), NULL, 0, NULL, &err), TP_ERR_SYSTEM, "io_error",
                 "a: cannot replace");
    assert_int_equal(count_files(folder), 2);

    test_write(folder, ".ttsprep-tmp-9-9", "");
    assert_ok(tp_remove_temporaries(folder, &err));
    assert_int_equal(count_files(folder), 2);
    for (int i = 0; i < 2; i++) assert_ok(tp_file_remove(file, &err));
    assert_int_equal(count_files(folder), 1);
}

static void test_a_killed_writers_file_is_abandoned(void **state) {
    (void)state;
    tp_error err;
    const char *folder = test_folder(), *path = test_format("%s/file", folder);
    pid_t child = fork();
    if (child == 0) {
        tp_writer writer;
        if (tp_writer_open(&writer, path, &err) == TP_OK) raise(SIGSTOP);
        _exit(1);
    }
    int how;
    assert_true(waitpid(child, &how, WUNTRACED) == child && WIFSTOPPED(how));
    tp_status status = tp_remove_abandoned_temporaries(folder, &err);
    int n_while_alive = count_files(folder);
    assert_true(kill(child, SIGKILL) == 0 && waitpid(child, &how, 0) == child);
    assert_true(status == TP_OK && n_while_alive == 1);
    assert_ok(tp_remove_abandoned_temporaries(folder, &err));
    assert_int_equal(count_files(folder), 0);
}

/* As in two containers, where the dead process had the id of a live one. */
static void test_the_process_id_decides_nothing(void **state) {
    (void)state;
    tp_error err;
    tp_writer writer;
    const char *folder = test_folder(), *path = test_format("%s/file", folder);
    assert_ok(tp_writer_open(&writer, path, &err));
    tp_buf_puts(&writer.pending, "whole");
    const char *dead = test_write(folder, test_format(".ttsprep-tmp-%d-999", (int)getpid()), "half");
    const char *of_a_build = test_write(folder, ".ttsprep-tmp-build-9-9", "half");
    const char *clip = test_write(folder, ".ttsprep-tmp-9-9.wav", "audio");
    assert_ok(tp_remove_abandoned_temporaries(folder, &err));
    assert_true(access(dead, F_OK) != 0 && access(of_a_build, F_OK) == 0);
    assert_ok(tp_remove_temporaries(folder, &err));
    assert_true(access(of_a_build, F_OK) != 0 && access(clip, F_OK) == 0);
    assert_ok(tp_writer_close(&writer, TP_OK, &err));
    assert_string_equal(test_read(path, NULL), "whole");
    assert_ok(tp_remove_abandoned_temporaries(test_format("%s/absent", folder), &err));
}

typedef struct {
    const char *folder;
    atomic_bool stops;
} sweeper;

static void *sweep_until_stopped(void *user) {
    sweeper *s = user;
    tp_error err;
    while (!s->stops) tp_remove_abandoned_temporaries(s->folder, &err);
    return NULL;
}

static void test_sweeping_never_fails_a_write(void **state) {
    (void)state;
    tp_error err;
    pthread_t thread;
    sweeper s = {test_folder()};
    const char *path = test_format("%s/file", s.folder);
    tp_status status = TP_OK;
    assert_int_equal(pthread_create(&thread, NULL, sweep_until_stopped, &s), 0);
    for (int i = 0; i < 1000 && status == TP_OK; i++) {
        status = tp_file_write_anywhere(path, NULL, 0, &err);
        if (status == TP_OK) status = tp_file_write(path, NULL, 0, NULL, &err);
    }
    s.stops = true;
    pthread_join(thread, NULL);
    assert_ok(status);
}

/* There are more pieces than one call takes. A limit on the file's size then cuts that call short. */
static void test_every_piece_is_written_or_none(void **state) {
    (void)state;
    tp_error err;
    const char *text = "abcdefghijklmnopqrstuvwx", *path = test_format("%s/pieces", test_folder());
    tp_bytes pieces[12];
    for (size_t i = 0; i < TP_COUNT(pieces); i++) pieces[i] = (tp_bytes){text + 2 * i, 2};
    assert_ok(tp_file_write(path, pieces, TP_COUNT(pieces), NULL, &err));
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    signal(SIGXFSZ, SIG_IGN);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){5, usual.rlim_max}), 0);
    tp_status status = tp_file_write(path, pieces + 1, 3, NULL, &err);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &usual), 0);
    assert_int_not_equal(status, TP_OK);
    assert_string_equal(test_read(path, NULL), text);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_reading),
        cmocka_unit_test(test_reading_a_pipe),
        cmocka_unit_test(test_writing_replaces_a_link),
        cmocka_unit_test(test_writer_is_all_or_nothing),
        cmocka_unit_test(test_every_piece_is_written_or_none),
        cmocka_unit_test(test_folders_and_failures),
        cmocka_unit_test(test_a_killed_writers_file_is_abandoned),
        cmocka_unit_test(test_the_process_id_decides_nothing),
        cmocka_unit_test(test_sweeping_never_fails_a_write),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
