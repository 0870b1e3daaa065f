/* Channels that cancel, and samples past full scale. */
#include "audio_fixture.h"

#include <math.h>
#include <string.h>

enum { MAX_CHANNELS = 6, FLOATS = SF_FORMAT_WAV | SF_FORMAT_FLOAT };

static float values[MAX_CHANNELS * N];
static tp_audio_mixdown mixdown;

/* Its peak is 0.5, in the last second, and it is a tenth of that in the first. */
static float voice_at(int64_t i) {
    return (i < RATE_HZ ? 0.05F : i < N - RATE_HZ ? 0.2F : 0.5F) * (float)sin(M_PI * (double)i / 40);
}

static void set_voice(int n_channels, const float *gains) {
    for (int i = 0; i < N * n_channels; i++) values[i] = gains[i % n_channels] * voice_at(i / n_channels);
}

static const char *write_values(int format, int n_channels) {
    static int serial;
    const char *path = test_format("%s/%d", folder, serial++);
    SNDFILE *file =
        sf_open(path, SFM_WRITE, &(SF_INFO){.samplerate = RATE_HZ, .channels = n_channels, .format = format});
    check(file, "%s", sf_strerror(NULL));
    assert_int_equal(sf_writef_float(file, values, N), N);
    sf_close(file);
    return path;
}

enum { WHOLE = -1 };

static tp_status read_second(const char *path, int second) {
    return tp_audio_read_clip(path, second == WHOLE ? NULL : &(tp_audio_span){second, 1}, &mono, &info, &mixdown, &err);
}

static void expect_voice(const char *path, int second, double gain, double bound) {
    assert_ok(read_second(path, second));
    assert_int_equal(mono.count, second == WHOLE ? N : RATE_HZ);
    for (int64_t i = 0, start = second == WHOLE ? 0 : second * RATE_HZ; i < (int64_t)mono.count; i++)
        check(fabs(mono.data[i] - gain * voice_at(start + i)) <= bound, "%s, second %d: sample %d is %g, not %g", path,
              second, (int)i, mono.data[i], gain * voice_at(start + i));
}

static void expect_voice_throughout(const char *path, double gain, double bound) {
    for (int second = WHOLE; second < N / RATE_HZ; second++) expect_voice(path, second, gain, bound);
}

static void of_channels_that_cancel_the_louder_is_taken(void **state) {
    (void)state;
    static const struct {
        int n_channels;
        float gains[MAX_CHANNELS], kept;
    } cases[] = {
        {2, {1, -1}, 1},       {2, {1, -0.9F}, 1},     {2, {-0.4F, 1}, 1},     {3, {0, 1, -1}, 1},
        {3, {1, 1, -0.6F}, 1}, {4, {1, 1, 1, -1}, 1},  {4, {1, 1, -1, -1}, 1}, {6, {0, 0, 0, 0, 1, -1}, 1},
        {2, {1, 0}, 0.5F},     {2, {1, -0.1F}, 0.45F}, {2, {1, 1}, 1},         {5, {1, 1, 1, 0.1F, -0.1F}, 0.6F}};
    for (size_t i = 0; i < TP_COUNT(cases); i++) {
        set_voice(cases[i].n_channels, cases[i].gains);
        expect_voice_throughout(write_values(FLAC16, cases[i].n_channels), cases[i].kept, 1e-4);
    }
}

static void what_the_mean_would_lose_is_measured(void **state) {
    (void)state;
    set_voice(2, (float[]){1, -0.5F});
    const char *path = write_values(FLOATS, 2);
    assert_ok(read_second(path, WHOLE));
    assert_float_equal(mixdown.cancelled_db, 10 * log10(1.25 / 0.25), 1e-3);
    assert_ok(read_all(path)); /* which is NeMo's reading */
    assert_float_equal(mono.data[N - 60], 0.25 * voice_at(N - 60), 1e-6);
    set_voice(2, (float[]){1, 0});
    assert_ok(read_second(write_values(FLOATS, 2), WHOLE));
    assert_float_equal(mixdown.cancelled_db, 0, 1e-3);
}

static void an_offset_neither_hides_nor_feigns_cancelling(void **state) {
    (void)state;
    set_voice(2, (float[]){0.1F, 0.1F});
    for (int i = 0; i < 2 * N; i++) values[i] += i % 2 ? 0.3F : -0.3F;
    expect_voice_throughout(write_values(FLOATS, 2), 0.1, 1e-6);
    set_voice(2, (float[]){0.1F, -0.1F});
    for (int i = 0; i < 2 * N; i++) values[i] += 0.3F;
    assert_ok(read_second(write_values(FLOATS, 2), WHOLE));
    assert_true(mono.data[N - 60] == values[2 * N - 120]);
}

static void parts_follow_their_recording(void **state) {
    (void)state;
    set_voice(2, (float[]){-0.5F, 1});
    for (int i = 0; i < 2 * RATE_HZ; i += 2) values[i] *= 4;              /* here the other is louder, */
    for (int i = 2 * RATE_HZ; i < 4 * RATE_HZ; i += 2) values[i] *= 0.4F; /* and here the mean would do */
    expect_voice_throughout(write_values(FLOATS, 2), 1, 0);
}

static void a_channel_may_be_inverted_for_a_while(void **state) {
    (void)state;
    set_voice(2, (float[]){1, 1});
    for (int i = 2 * N - RATE_HZ + 1; i < 2 * N; i += 2) values[i] = -values[i];
    expect_voice_throughout(write_values(FLOATS, 2), 1, 0);
}

static void floats_at_integer_scale_get_their_level_back(void **state) {
    (void)state;
    static const float scales[] = {0x1p15F, 0x1p23F, 0x1p31F};
    for (size_t i = 0; i < TP_COUNT(scales); i++) {
        set_voice(1, &scales[i]);
        expect_voice_throughout(write_values(FLOATS, 1), 1, 0);
        set_voice(2, (float[]){0.1F * scales[i], -0.1F * scales[i]});
        expect_voice_throughout(write_values(SF_FORMAT_WAV | SF_FORMAT_DOUBLE, 2), 0.1, 1e-7);
    }
}

static void other_loud_floats_are_lowered_alike_in_all_parts(void **state) {
    (void)state;
    static const float gains[] = {2.2F, 8, 200, 80000};
    for (size_t i = 0; i < TP_COUNT(gains); i++) {
        set_voice(1, &gains[i]);
        expect_voice_throughout(write_values(FLOATS, 1), 0.95 / 0.5, 1e-6);
    }
    set_voice(1, (float[]){2});
    expect_voice_throughout(write_values(FLOATS, 1), 2, 0);
}

static void only_a_coders_overshoot_is_left(void **state) {
    (void)state;
    set_voice(1, (float[]){2.2F});
    expect_voice(write_values(SF_FORMAT_OGG | SF_FORMAT_VORBIS, 1), WHOLE, 2.2, 0.1);
    set_voice(1, (float[]){4});
    expect_voice(write_values(SF_FORMAT_OGG | SF_FORMAT_VORBIS, 1), WHOLE, 0.95 / 0.5, 0.1);
}

static void a_spike_does_not_set_the_level(void **state) {
    (void)state;
    set_voice(1, (float[]){1});
    values[100] = 30000;
    values[200] = NAN;
    expect_voice(write_values(FLOATS, 1), 1, 1, 0);
    values[200] = 0;
    assert_fails(read_second(write_values(FLOATS, 1), 0), TP_ERR_DATA, "audio_out_of_range", "3e+04");
    assert_fails(read_second(write_values(FLOATS, 1), WHOLE), TP_ERR_DATA, "audio_out_of_range", "3e+04");
    values[100] = 12;
    const char *path = write_values(FLOATS, 1);
    expect_voice(path, 2, 1, 0);
    assert_ok(read_second(path, WHOLE));
    assert_memory_equal(mono.data, values, N * sizeof *values);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(of_channels_that_cancel_the_louder_is_taken),
        cmocka_unit_test(what_the_mean_would_lose_is_measured),
        cmocka_unit_test(an_offset_neither_hides_nor_feigns_cancelling),
        cmocka_unit_test(parts_follow_their_recording),
        cmocka_unit_test(a_channel_may_be_inverted_for_a_while),
        cmocka_unit_test(floats_at_integer_scale_get_their_level_back),
        cmocka_unit_test(other_loud_floats_are_lowered_alike_in_all_parts),
        cmocka_unit_test(only_a_coders_overshoot_is_left),
        cmocka_unit_test(a_spike_does_not_set_the_level),
    };
    folder = test_folder();
    int n_failed = cmocka_run_group_tests(tests, NULL, NULL);
    tp_floats_free(&mono);
    return n_failed;
}
