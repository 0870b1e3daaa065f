/* The frames that comparisons of stored features pass over. */
#include "compute/agreement.h"
#include "support/support.h"

static void test_edge_frames_are_those_whose_window_leaves_the_audio(void **state) {
    (void)state;
    assert_int_equal(tp_edge_frames(&(tp_grid){22050, 1024, 1024, 256}), 2);
    assert_int_equal(tp_edge_frames(&(tp_grid){22050, 1024, 600, 256}), 2);
    assert_int_equal(tp_edge_frames(&(tp_grid){22050, 1024, 1024, 256, TP_PADDING_HALF_OVERLAP}), 2);
    assert_int_equal(tp_edge_frames(&(tp_grid){22050, 1024, 600, 256, TP_PADDING_HALF_OVERLAP}), 1);
    assert_int_equal(tp_edge_frames(&(tp_grid){22050, 1024, 256, 256, TP_PADDING_HALF_OVERLAP}), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_edge_frames_are_those_whose_window_leaves_the_audio)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
