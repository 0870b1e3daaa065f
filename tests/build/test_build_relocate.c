/* `ttsprep relocate`, beyond what tests/trainers holds every layout to. */
#include "verify/verdict.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

static corpus built(const char *setting) {
    corpus c = make_corpus(THREE_ENTRIES);
    build(c, 0, setting);
    return c;
}

static const char *text_of(const char *dir, const char *name) {
    return test_read(test_format("%s/%s", dir, name), NULL);
}

static const char *audio_of(const char *dir, int line) {
    return test_text_at(test_read_jsonl(dir, "train.jsonl"), test_format("%d/audio_filepath", line));
}

static void test_there_and_back(void **state) {
    (void)state;
    corpus c = built(NULL);
    const snapshot *before = take_snapshot(c.dir);
    const char *places[] = {"/workspace/it's \"é\" \\ here", test_format("%s/within", c.dir), "/w"};
    for (size_t i = 0; i < TP_COUNT(places); i++) {
        const cJSON *report =
            test_parse_json(run_ttsprep(0, "relocate", c.dir, "--json", "--to", test_format("%s/", places[i])).out);
        assert_string_equal(compact(test_at(report, "changed")), "['train.jsonl','nemo.args','build.json']");
        assert_string_equal(audio_of(c.dir, 1), test_format("%s/audio/b.wav", places[i]));
        assert_string_equal(test_text_at(test_read_json(c.dir, "build.json"), "dir"), places[i]);
    }
    assert_contains(text_of(c.dir, "nemo.args"), "train_dataset='/w/train.jsonl'");
    run_ttsprep(0, "relocate", c.dir);
    assert_string_equal(changed_bytes(before, take_snapshot(c.dir)), "");
    before = take_snapshot(c.dir);
    assert_contains(run_ttsprep(0, "relocate", c.dir).out, "already gives");
    assert_string_equal(changed_files(before, take_snapshot(c.dir)), "");
    verify(0, c.dir, "--strict");
}

static void test_edits_are_kept_and_stay_edits(void **state) {
    (void)state;
    corpus c = built(NULL);
    const char *theirs = test_write_speech(test_folder(), "audio/a.wav", (test_speech){0});
    const char *added =
        test_format("{\"text\": \"%s/audio/a.wav\",  \"snr\": NaN, \"audio_filepath\":\"%s\"}\n", c.dir, theirs);
    const char *own = "{\"snr\": NaN, \"audio_filepath\":\"%s/audio/\\u0062.wav\" , \"n\": 12345678901234567890}\n";
    test_write(c.dir, "train.jsonl", test_format("%s%s", test_format(own, c.dir), added));
    test_write(c.dir, "nemo.args", test_format("a=%s/x\nb='%s2/x'\nc=/other%s\n", c.dir, c.dir, c.dir));
    run_ttsprep(0, "relocate", c.dir, "--to", "/w");
    assert_string_equal(
        text_of(c.dir, "train.jsonl"),
        test_format("{\"snr\": NaN, \"audio_filepath\":\"/w/audio/b.wav\" , \"n\": 12345678901234567890}\n%s", added));
    assert_string_equal(text_of(c.dir, "nemo.args"), test_format("a=/w/x\nb='%s2/x'\nc=/other%s\n", c.dir, c.dir));
    build(c, 0);
    assert_true(test_exists(c.dir, "train.edited.jsonl") && test_exists(c.dir, "nemo.edited.args"));
}

/* As after `sed` for an earlier move, which left build.json as it was. */
static void test_a_place_that_was_given_by_hand(void **state) {
    (void)state;
    corpus c = built(NULL);
    const char *record = text_of(c.dir, "build.json"), *args = text_of(c.dir, "nemo.args");
    run_ttsprep(0, "relocate", c.dir, "--to", "/no/such/place");
    test_write(c.dir, "build.json", record);
    run_ttsprep(0, "relocate", c.dir);
    assert_string_equal(audio_of(c.dir, 0), test_format("%s/audio/a.wav", c.dir));
    assert_string_equal(text_of(c.dir, "nemo.args"), args);
}

static void test_without_the_hidden_folder(void **state) {
    (void)state;
    corpus c = make_corpus(ENTRY("a.wav", "one", ", 'speaker': 'zoe'"));
    build(c, 0);
    c.dir = copy_of_folder(c.dir);
    assert_int_equal(rename(test_format("%s/.ttsprep", c.dir), test_format("%s/state", test_folder())), 0);
    run_ttsprep(0, "relocate", c.dir);
    verify(0, c.dir, "--deep");
    set_manifest(c, ENTRY("a.wav", "one", ", 'speaker': 'zoe'") ENTRY("b.wav", "two", ", 'speaker': 'al'"));
    build(c, 0);
    assert_string_equal(compact(test_read_json(c.dir, "speakers.json")), "{'zoe':0,'al':1}");
}

static void test_audio_that_did_not_arrive(void **state) {
    (void)state;
    corpus c = built("link_audio=true");
    c.dir = copy_of_folder(c.dir);
    assert_int_equal(unlink(test_format("%s/a.wav", c.in)) | unlink(test_format("%s/audio/c.wav", c.dir)), 0);
    const cJSON *report = test_parse_json(run_ttsprep(1, "relocate", c.dir, "--json").out);
    assert_string_equal(codes_of(report, "error"), "1:audio_missing 3:audio_missing");
    assert_contains(test_text_at(report, "findings/0/fix"), "cp -RL");
    assert_string_equal(audio_of(c.dir, 0), test_format("%s/audio/a.wav", c.dir));
}

static void test_refusals_change_nothing(void **state) {
    (void)state;
    corpus c = built(NULL);
    const snapshot *before = take_snapshot(c.dir);
    assert_contains(run_ttsprep(2, "relocate", c.dir, "--to", "data/voice").err, "whole path");
    assert_contains(run_ttsprep(2, "relocate", c.dir, "--to", "/a\nb").err, "control character");
    assert_contains(run_ttsprep(2, "relocate", c.dir, "/data/voice").err, "--to");
    assert_contains(run_ttsprep(2, "relocate", c.in).err, "no build wrote");
    assert_false(test_exists(c.in, ".ttsprep"));
    int lock = open(test_format("%s/.ttsprep/lock", c.dir), O_RDWR | O_CLOEXEC);
    assert_int_equal(flock(lock, LOCK_SH), 0);
    assert_contains(run_ttsprep(3, "relocate", c.dir, "--to", "/w").err, "another run");
    close(lock);
    assert_int_equal(unlink(test_format("%s/build.json", c.dir)), 0);
    assert_contains(run_ttsprep(1, "relocate", c.dir, "--to", "/w").err, "no build has finished");
    assert_string_equal(changed_files(before, take_snapshot(c.dir)), "");
}

static void test_the_users_own_manifests(void **state) {
    (void)state;
    corpus c = make_corpus(THREE_ENTRIES);
    build(c, 0);
#define SUBSET(dir)                                                                                                    \
    test_format("{\"audio_filepath\": \"%s/audio/a.wav\"}\n{\"audio_filepath\": "                                      \
                "\"/gone/audio/b.wav\"}\n{\"audio_filepath\": \"%s/audio/x.wav\"}\n",                                  \
                dir, dir)
    test_write(c.dir, "small.jsonl", SUBSET(c.dir));
    test_write(c.dir, "notes.json", "[not JSON");
    const char *copy = copy_of_folder(c.dir);
    run_ttsprep(0, "relocate", copy);
    assert_string_equal(test_read(test_format("%s/small.jsonl", copy), NULL), SUBSET(copy));
    assert_string_equal(test_read(test_format("%s/notes.json", copy), NULL), "[not JSON");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_users_own_manifests),       cmocka_unit_test(test_there_and_back),
        cmocka_unit_test(test_edits_are_kept_and_stay_edits), cmocka_unit_test(test_a_place_that_was_given_by_hand),
        cmocka_unit_test(test_without_the_hidden_folder),     cmocka_unit_test(test_audio_that_did_not_arrive),
        cmocka_unit_test(test_refusals_change_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
