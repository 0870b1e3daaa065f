/* The store goes by what files hold, not by their paths, sizes or times. */
#include "verify/verdict.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void set_time(const char *path, struct timespec time) {
    assert_int_equal(utimensat(AT_FDCWD, path, (struct timespec[]){time, time}, 0), 0);
}

/* In place, so that the inode stays too. */
static void overwrite_keeping_time(const char *path, const void *bytes, size_t size) {
    struct stat before;
    assert_int_equal(stat(path, &before), 0);
    assert_int_equal(before.st_size, size);
    FILE *file = fopen(path, "r+");
    assert_true(file && fwrite(bytes, size, 1, file) == 1 && fclose(file) == 0);
    set_time(path, before.st_mtim);
}

static corpus moved(corpus c) {
    c.in = copy_of_folder(c.in);
    c.manifest = test_format("%s/train.jsonl", c.in);
    return c;
}

static void test_a_recording_of_the_same_size_and_time(void **state) {
    (void)state;
    corpus c = make_corpus(THREE_ENTRIES);
    size_t size;
    build(c, 0);
    const char *other = test_read(test_format("%s/b.wav", c.in), &size);
    overwrite_keeping_time(test_format("%s/a.wav", c.in), other, size);
    expect_counts(build(c, 0), 1, 2, 0, 0);
    expect_fresh_bytes(c);
}

static void test_a_file_that_a_power_cut_emptied(void **state) {
    (void)state;
    corpus c = make_corpus(THREE_ENTRIES);
    build(c, 0);
    const snapshot *before = take_snapshot(c.dir);
    for (const char *const *name = WORDS("audio/a.wav", "sup_data/pitch/b.pt", "train.jsonl"); *name; name++) {
        size_t size;
        char *bytes = (char *)test_read(test_format("%s/%s", c.dir, *name), &size);
        overwrite_keeping_time(test_format("%s/%s", c.dir, *name), memset(bytes, 0, size), size);
    }
    expect_counts(build(c, 0), 2, 1, 0, 0);
    assert_string_equal(changed_bytes(before, take_snapshot(c.dir)), "");
}

static void test_a_copied_corpus_and_folder_reuse_everything(void **state) {
    (void)state;
    corpus c = make_corpus(THREE_ENTRIES);
    build(c, 0);
    c = moved(c);
    c.dir = copy_of_folder(c.dir);
    expect_counts(build(c, 0), 0, 3, 0, 0);
    int sources = watch_recordings(c.in), outputs = watch_recordings(test_format("%s/audio", c.dir));
    expect_counts(build(c, 0), 0, 3, 0, 0);
    assert_int_equal(count_opened_recordings(sources) + count_opened_recordings(outputs), 0);
    expect_fresh_bytes(c);
}

static void set_parts(corpus c) {
    set_manifest(c, test_format(ENTRY("%s/a.wav", "one", ", 'offset': 0, 'duration': 0.25")
                                    ENTRY("%s/a.wav", "two", ", 'offset': 0.25, 'duration': 0.25"),
                                c.in, c.in));
}

/* The id of a part holds its path as written, so these ids change. */
static void test_files_follow_their_audio_to_new_ids(void **state) {
    (void)state;
    corpus c = make_corpus("");
    set_parts(c);
    build(c, 0);
    const char *old_id = id_of(test_read_jsonl(c.dir, "train.jsonl")->child);
    assert_int_equal(rename(c.in, test_format("%s.moved", c.in)), 0);
    c.in = test_format("%s.moved", c.in);
    c.manifest = test_format("%s/train.jsonl", c.in);
    set_parts(c);
    expect_counts(build(c, 0), 0, 2, 0, 0);
    assert_string_not_equal(id_of(test_read_jsonl(c.dir, "train.jsonl")->child), old_id);
    expect_fresh_bytes(c);
}

static void test_links_follow_a_moved_corpus(void **state) {
    (void)state;
    corpus c = make_corpus(THREE_ENTRIES);
    char target[4096] = "";
    build(c, 0, "link_audio=true");
    c = moved(c);
    expect_counts(build(c, 0, "link_audio=true"), 0, 3, 0, 0);
    assert_true(readlink(test_format("%s/audio/a.wav", c.dir), target, sizeof target - 1) > 0);
    assert_contains(target, "the copy's place/a.wav");
    verify(0, c.dir, "--strict");
}

static void test_an_edited_array_of_the_index_is_set_aside(void **state) {
    (void)state;
    corpus c = make_corpus(ENTRY("a.wav", "x", ", 'tokens': ['S', 'T'], 'durations': [20, 24]"));
    build(c, 0, "layout=fastspeech2");
    test_write(c.dir, "pitch/unknown-pitch-a.npy", "smoothed by hand");
    finding(build(c, 0, "layout=fastspeech2"), "output_edited");
    assert_string_equal(test_read(test_format("%s/pitch/unknown-pitch-a.edited.npy", c.dir), NULL), "smoothed by hand");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_recording_of_the_same_size_and_time),
        cmocka_unit_test(test_a_file_that_a_power_cut_emptied),
        cmocka_unit_test(test_a_copied_corpus_and_folder_reuse_everything),
        cmocka_unit_test(test_files_follow_their_audio_to_new_ids),
        cmocka_unit_test(test_links_follow_a_moved_corpus),
        cmocka_unit_test(test_an_edited_array_of_the_index_is_set_aside),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
