/* The public header comes first, here and in test_header.cpp, so it must stand alone. */
#include <ttsprep/ttsprep.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

const char *version_from_cpp(void);

static void test_both_languages_reach_the_library(void **state) {
    (void)state;
    assert_non_null(strchr(ttsprep_version(), '.'));
    assert_string_equal(version_from_cpp(), ttsprep_version());
}

static void test_a_failure_leaves_no_handle(void **state) {
    (void)state;
    ttsprep_error err;
    ttsprep_settings *settings;
    const char *override = "n_fft=many";
    assert_int_equal(ttsprep_settings_create(NULL, (ttsprep_strings){&override, 1}, &settings, &err),
                     TTSPREP_ERR_USAGE);
    assert_string_equal(err.code, "bad_setting");
    assert_null(settings);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_both_languages_reach_the_library),
        cmocka_unit_test(test_a_failure_leaves_no_handle),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
