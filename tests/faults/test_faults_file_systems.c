/* File systems that answer otherwise than a local disk: SMB's locks, and those without symbolic links. */
#include "faults/trial.h"

#include <errno.h>

static void test_a_lock_held_over_smb_keeps_others_out(void **state) {
    (void)state;
    static const scenario s = {"a first build", {0}, "build text.jsonl -o out"};
    static const fault held = {"a lock held over SMB", CALL_LOCKS, BLOW_FAIL_LASTINGLY, EACCES};
    trial t = trial_open(&s);
    trial_count(&t, &held);
    assert_contains(expect_exit(3, test_wait(trial_disturb(&t, &held, 1))).err, "another run is writing");
    assert_contains(expect_exit(3, test_wait(trial_start(&t, "align text.jsonl -o out", &held, 1))).err,
                    "another run is writing");
    assert_false(test_exists(t.dir, "audio"));
    trial_close(&t);
}

static void test_the_other_fastpitch_needs_no_links(void **state) {
    (void)state;
    static const scenario s = {"priors", {0}, "build text.jsonl -o out layout=fastpitch_dle"};
    static const fault no_links = {"no symbolic links", CALL_LINKS, BLOW_FAIL_LASTINGLY, EPERM};
    trial t = trial_open(&s);
    trial_count(&t, &no_links);
    expect_exit(0, test_wait(trial_disturb(&t, &no_links, 1)));
    assert_int_equal(test_read_pt(test_format("%s/prior_cache/mels/b.pt", t.dir))->tensors->shape[1], 2);
    run_ttsprep(0, "verify", t.dir, "--strict");
    trial_close(&t);
}

/* The name is taken, as by a process with the same id on another machine. */
static void test_a_link_takes_another_temporary_name(void **state) {
    (void)state;
    static const scenario s = {"links", {0}, "build text.jsonl -o out link_audio=true -j1"};
    static const fault taken = {"a name is taken", CALL_LINKS, BLOW_FAIL_ONCE, EEXIST};
    trial t = trial_open(&s);
    trial_count(&t, &taken);
    assert_true(trial_passes(&t, &taken, 1, expect_exit(0, test_wait(trial_disturb(&t, &taken, 1)))));
    trial_close(&t);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_lock_held_over_smb_keeps_others_out),
        cmocka_unit_test(test_the_other_fastpitch_needs_no_links),
        cmocka_unit_test(test_a_link_takes_another_temporary_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
