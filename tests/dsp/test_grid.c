#include "dsp/grid.h"
#include "support/support.h"

#include <math.h>

static void test_frames_are_the_windows_that_fit(void **state) {
    (void)state;
    for (int n_fft = 16; n_fft <= 17; n_fft++) {
        tp_grid grid = {8000, n_fft, n_fft, 5};
        assert_int_equal(tp_grid_min_samples(&grid), 9);
        for (int64_t n = 0; n < 60; n++) {
            int64_t count = 0;
            for (int64_t start = -8; start + n_fft <= n + 8; start += 5) count++;
            assert_int_equal(tp_grid_frames(&grid, n), count);
        }
    }
    assert_int_equal(tp_grid_frames(&(tp_grid){22050, 1024, 1024, 256}, INT64_C(1) << 40), (INT64_C(1) << 32) + 1);
}

static void test_boundaries_round_to_the_nearest_frame(void **state) {
    (void)state;
    tp_grid grid = {1024, 512, 512, 256}; /* a hop is 0.25 s, which a double holds exactly */
    assert_true(tp_grid_frames_to_seconds(&grid, 3) == 0.75 && tp_grid_samples_to_seconds(&grid, 512) == 0.5);
    assert_int_equal(tp_grid_boundary_frame(&grid, 0.126), 1);
    assert_int_equal(tp_grid_boundary_frame(&grid, 0.125), 0);
    assert_int_equal(tp_grid_boundary_frame(&grid, 0.375), 2);
    assert_true(tp_grid_boundary_frame(&grid, -0.3) == -1);
    assert_true(tp_grid_boundary_frame(&grid, INFINITY) == INT64_C(1) << 62);
}

static void test_half_overlap_padding(void **state) {
    (void)state;
    for (int hop = 1; hop <= 16; hop++) {
        tp_grid grid = {8000, 16, 16, hop, TP_PADDING_HALF_OVERLAP};
        int pad = (16 - hop) / 2;
        assert_int_equal(tp_grid_pad_samples(&grid), pad);
        assert_int_equal(tp_grid_first_start(&grid, 16), -pad);
        assert_int_equal(tp_grid_first_centre(&grid), (hop + 1) / 2);
        for (int64_t n = 1; n < 60; n++) {
            int64_t count = (n - hop % 2) / hop;
            assert_int_equal(tp_grid_frames(&grid, n), count);
            assert_int_equal(n >= tp_grid_min_samples(&grid), n > pad && count > 0);
        }
    }
}

static void test_another_window_keeps_the_frames(void **state) {
    (void)state;
    for (int variant = 0; variant < 8; variant++) {
        tp_grid grid = {8000, 16 + variant % 2, 16, 5 + variant / 2 % 2, (tp_padding)(variant / 4)};
        for (int win_samples = 1; win_samples < 40; win_samples++) {
            tp_grid other = tp_grid_with_window(grid, win_samples);
            assert_true(other.win_samples == win_samples && other.n_fft >= win_samples);
            assert_int_equal(tp_grid_first_centre(&other), tp_grid_first_centre(&grid));
            for (int64_t n = 0; n < 30; n++) assert_int_equal(tp_grid_frames(&other, n), tp_grid_frames(&grid, n));
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_frames_are_the_windows_that_fit),
        cmocka_unit_test(test_half_overlap_padding),
        cmocka_unit_test(test_another_window_keeps_the_frames),
        cmocka_unit_test(test_boundaries_round_to_the_nearest_frame),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
