/* What becomes of the files that are there already. */
#include "faults/shim.h"
#include "sources/fixture.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void an_output_never_replaces_an_input(void **state) {
    (void)state;
    const char *dir = test_folder();
    add_clips(dir, "a", 0, 2);
    const char *table = test_write(dir, "t.csv", "a/00|One\na/01|Two\n");
    for (const char *const *output = WORDS("a/../t.csv", "a/01.wav"); *output; output++) {
        assert_contains(manifest(2, dir, "t.csv", "-o", *output).err, "one of the inputs");
        assert_contains(manifest(2, dir, "t.csv", "-o", "m.jsonl", "--val", *output).err, "one of the inputs");
    }
    assert_contains(manifest(2, dir, ".", "-o", "a/00.txt").err, "one of the inputs");
    assert_contains(manifest(2, dir, ".", "-o", "m.jsonl", "--val", "a/../m.jsonl").err, "give two files");
    assert_contains(manifest(2, dir, ".", "-o", "a").err, "cannot be a manifest");
    assert_contains(manifest(2, dir, ".", "-o", "m.jsonl", "--val-size", "1").err, "add --val");
    assert_contains(manifest(2, dir, ".", "-o", "m.jsonl", "--val", "v", "--val-size", "1.5").err, "a share");
    assert_string_equal(test_read(table, NULL), "a/00|One\na/01|Two\n");
    assert_false(test_exists(dir, "m.jsonl"));
}

static void remove_file(const char *dir, const char *name) {
    assert_int_equal(remove(test_format("%s/%s", dir, name)), 0);
}

static void an_edited_manifest_is_set_aside(void **state) {
    (void)state;
    const char *dir = test_folder();
    add_clips(dir, "a", 0, 4);
    manifest(0, dir, ".", "-o", "t.jsonl", "--val", "v.jsonl");
    const char *shorter = strchr(contents(dir, "t.jsonl"), '\n') + 1;
    const char *longer = test_format("{\"normalized_text\": \"one\", %s", contents(dir, "v.jsonl") + 1);
    test_write(dir, "t.jsonl", shorter);
    test_write(dir, "v.jsonl", longer);
    add_clips(dir, "a", 4, 6);
    const char *message = manifest(0, dir, ".", "-o", "t.jsonl", "--val", "v.jsonl", "--quiet").err;
    assert_contains(message, "t.jsonl: it was edited, so it is kept as t.edited.jsonl");
    assert_string_equal(contents(dir, "t.edited.jsonl"), shorter);
    assert_string_equal(contents(dir, "v.edited.jsonl"), longer);
    assert_contains(test_format("%s%s", contents(dir, "t.jsonl"), contents(dir, "v.jsonl")), "a05");
    test_write(dir, "m.jsonl", "by hand\n");
    assert_contains(manifest(0, dir, ".", "-o", "m.jsonl").err, "may have been edited");
    assert_string_equal(contents(dir, "m.edited.jsonl"), "by hand\n");
}

static void an_unedited_manifest_is_replaced(void **state) {
    (void)state;
    const char *dir = test_folder();
    test_write(dir, "m.jsonl", "");
    for (const char *const *text = WORDS("One", "Two", "Two", "Three"); *text; text++) {
        add_clip(dir, "a", *text);
        assert_string_equal(manifest(0, dir, ".", "-o", "m.jsonl").err, "");
        assert_string_equal(column(dir, "m.jsonl", "text"), *text);
    }
    assert_false(test_exists(dir, "m.edited.jsonl"));
}

static void half_of_a_split_is_not_rewritten_alone(void **state) {
    (void)state;
    const char *dir = test_folder();
    add_clips(dir, "a", 0, 20);
    manifest(0, dir, ".", "-o", "t.jsonl", "--val", "x/v.jsonl", "--val-size", "5");
    const char *training = contents(dir, "t.jsonl"), *validation = contents(dir, "x/v.jsonl");
    assert_contains(manifest(2, dir, ".", "-o", "t.jsonl").err, "x/v.jsonl: it is the other half");
    manifest(2, dir, ".", "-o", "t.jsonl", "--val", "w.jsonl", "--val-size", "4");
    manifest(2, dir, ".", "-o", "u.jsonl", "--val", "x/v.jsonl", "--val-size", "6");
    assert_string_equal(contents(dir, "t.jsonl"), training);
    assert_string_equal(contents(dir, "x/v.jsonl"), validation);
    manifest(0, dir, ".", "-o", "all.jsonl");
    manifest(0, dir, ".", "-o", "t.jsonl", "--val", "w.jsonl", "--val-size", "5");
    remove_file(dir, "w.jsonl");
    assert_int_equal(rename(test_format("%s/a", dir), test_format("%s/moved", dir)), 0);
    manifest(2, dir, ".", "-o", "t.jsonl");
    remove_file(dir, "x/v.jsonl");
    manifest(0, dir, ".", "-o", "t.jsonl");
    assert_int_equal(cJSON_GetArraySize(test_read_jsonl(dir, "t.jsonl")), 20);
}

static void without_a_record_a_half_is_known_by_its_name(void **state) {
    (void)state;
    const char *dir = test_folder();
    add_clips(dir, "a", 0, 4);
    manifest(0, dir, ".", "-o", "train.json", "--val", "my_val.json");
    manifest(0, dir, ".", "-o", "all.json");
    remove_file(dir, ".train.json.ttsprep");
    remove_file(dir, ".all.json.ttsprep");
    assert_contains(manifest(2, dir, ".", "-o", "train.json").err, "my_val.json: it is the other half");
    for (int run = 0; run < 2; run++) manifest(0, dir, ".", "-o", "all.json");
}

/* Gives whether the call was reached. */
static bool split_again(const char *dir, int call, shim_blow blow) {
    const char *fault = test_format("%s=%d %d %d %d", SHIM_VARIABLE, CALL_NEEDS_WRITE_ACCESS | CALL_TAKES_SPACE, call,
                                    (int)blow, ENOSPC);
    test_result result = test_run((test_command){
        .args = WORDS("manifest", ".", "-o", "t.jsonl", "--val", "v.jsonl", "--val-size", "3", "--seed", "1"),
        .env = WORDS("LD_PRELOAD=" SHIM_PATH, "ASAN_OPTIONS=verify_asan_link_order=0", fault),
        .cwd = dir});
    return strstr(result.err, SHIM_STRUCK) != NULL;
}

static void a_stopped_run_leaves_no_halves_of_two_splits(void **state) {
    (void)state;
    const char *dir = test_folder();
    add_clips(dir, "a", 0, 8);
    manifest(0, dir, ".", "-o", "t.jsonl", "--val", "v.jsonl", "--val-size", "3");
    const char *training = contents(dir, "t.jsonl"), *validation = contents(dir, "v.jsonl");
    int n_alone = 0;
    for (int trial = 2; split_again(dir, trial / 2, trial % 2 ? BLOW_KILL : BLOW_FAIL_LASTINGLY); trial++) {
        bool is_old = strcmp(contents(dir, "t.jsonl"), training) == 0;
        if (test_exists(dir, "v.jsonl"))
            check((strcmp(contents(dir, "v.jsonl"), validation) == 0) == is_old, "call %d", trial / 2);
        else
            n_alone++;
        manifest(0, dir, ".", "-o", "t.jsonl", "--val", "v.jsonl", "--val-size", "3");
    }
    assert_string_not_equal(contents(dir, "v.jsonl"), validation);
    if (n_alone == 0 && !split_again(dir, 1, BLOW_KILL)) skip(); /* the shim sees no calls under an emulator */
    assert_true(n_alone > 0);
}

static const char *add_every_form(void) {
    const char *dir = test_folder();
    add_audio(dir, WORDS("k/a.wav", "f/wav/a.wav", "l/1-2-3.wav", "c/clips/a.wav", "c/clips/b.wav", "h/train/a.wav",
                         "v/wavs/a.wav"));
    const char *const files[][2] = {
        {"k/text", "u One\n"},
        {"k/wav.scp", "r cat a.wav |\n"},
        {"k/segments", "u r 0 0.01\n"},
        {"k/utt2spk", "u ann\n"},
        {"f/etc/txt.done.data", "( a \"Two\" )\n"},
        {"l/1-2.trans.txt", "1-2-3 THREE\n"},
        {"c/validated.tsv", "client_id\tpath\tsentence\tlocale\nc\ta.mp3\tFour\ten\nc\tb.mp3\tFive\ten\n"},
        {"c/test.tsv", "path\tsentence\nb.mp3\tFive\n"},
        {"h/train/metadata.jsonl", "{\"file_name\": \"a.wav\", \"text\": \"Six\"}\n"},
        {"v/list.txt", "DUMMY1/a.wav|0|It is seven\n"}};
    for (size_t i = 0; i < TP_COUNT(files); i++) test_write(dir, files[i][0], files[i][1]);
    return dir;
}

static test_result read_every_form(const char *dir, int call) {
    const char *fault = test_format("%s=%d %d %d %d", SHIM_VARIABLE, CALL_ALLOCATES, call, BLOW_FAIL_ONCE, ENOMEM);
    return test_run((test_command){
        .args = WORDS("manifest", "k", "f", "l", "c", "h", "v/list.txt", "--speaker", "bo", "-j", "1", "-o", "m.jsonl"),
        .env = WORDS("LD_PRELOAD=" SHIM_PATH, "ASAN_OPTIONS=verify_asan_link_order=0:handle_segv=0", fault),
        .cwd = dir});
}

static void a_failed_allocation_never_gives_another_manifest(void **state) {
    (void)state;
    const char *dir = add_every_form(), *counted = strstr(expect_exit(0, read_every_form(dir, 0)).err, SHIM_COUNTED);
    assert_string_equal(column(dir, "m.jsonl", "text"), "One|Two|THREE|Four|Six|It is seven");
    const char *expected = contents(dir, "m.jsonl");
    int n_calls = counted ? (int)strtol(counted + strlen(SHIM_COUNTED), NULL, 10) : 0;
    if (n_calls == 0) {
        print_message("skipped: a preloaded library sees no allocations here\n");
        skip();
    }
    for (int call = 1; call <= n_calls; call += getenv("TTSPREP_EXHAUSTIVE") ? 1 : 1 + n_calls / 50) {
        test_result result = read_every_form(dir, call);
        if (strstr(result.err, " in libsndfile")) continue; /* it does not check its own: docs/guarantees.md */
        check((result.status == 0 || result.status == 3) && strcmp(contents(dir, "m.jsonl"), expected) == 0,
              "call %d: status %d: %s", call, result.status, result.err);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_failed_allocation_never_gives_another_manifest),
        cmocka_unit_test(an_output_never_replaces_an_input),
        cmocka_unit_test(an_edited_manifest_is_set_aside),
        cmocka_unit_test(an_unedited_manifest_is_replaced),
        cmocka_unit_test(half_of_a_split_is_not_rewritten_alone),
        cmocka_unit_test(without_a_record_a_half_is_known_by_its_name),
        cmocka_unit_test(a_stopped_run_leaves_no_halves_of_two_splits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
