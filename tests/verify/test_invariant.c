/* One set of planted faults, run on each device: test_invariant [cpu|cuda-emulated|cuda]. The default is the first
 * two. With no usable GPU, `cuda` exits 77 (skipped), or fails if TTSPREP_REQUIRE_GPU=1. */
#include "absent_gpu.h"
#include "utterances.h"

#include <float.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_SKIPPED = 77 };

static tp_device *device;

/* Around the sizes of a warp, of a block, and of CUDA's largest block. */
static const int64_t lengths[] = {1, 2, 3, 31, 32, 33, 64, 127, 128, 129, 255, 256, 257, 1023, 1024, 1025, 4099};

/* Calls `plant` on a new sound utterance of each length, for its first, middle and last token. */
static void at_every_place(int64_t min_tokens, void (*plant)(utterance *u, int64_t at)) {
    batch b = {0};
    for (size_t i = 0; i < TP_COUNT(lengths); i++) {
        int64_t n = lengths[i];
        if (n < min_tokens) continue;
        plant(add_utterance(&b, n), 0);
        plant(add_utterance(&b, n), n / 2);
        plant(add_utterance(&b, n), n - 1);
    }
    check_batch(device, &b);
}

#define PLANTED_TEST(name, min_tokens)                                                                                 \
    static void test_##name(void **state) {                                                                            \
        (void)state;                                                                                                   \
        at_every_place(min_tokens, name);                                                                              \
    }

/* Moves frames between tokens until token `at` has `wanted`, keeping the sum. The others must have enough to give. */
static void set_duration(utterance *u, int64_t at, int64_t wanted) {
    int64_t surplus = u->durations[at] - wanted;
    u->durations[at] = wanted;
    for (int64_t i = 0; surplus != 0; i++) {
        if (i == at) continue;
        int64_t moved = surplus > -u->durations[i] ? surplus : -u->durations[i];
        u->durations[i] += moved;
        surplus -= moved;
    }
}

static void sound_with_extreme_ids(utterance *u, int64_t at) {
    u->tokens[at] = at % 2 ? 0 : TEST_SYMBOLS - 1;
}
PLANTED_TEST(sound_with_extreme_ids, 1)

static void one_token_has_every_frame(utterance *u, int64_t at) {
    set_duration(u, at, u->item.n_frames);
}
PLANTED_TEST(one_token_has_every_frame, 1)

static void sum_one_over(utterance *u, int64_t at) {
    u->durations[at]++;
    expect(u, TP_FAULT_DURATION_SUM, .found = u->item.n_frames + 1, .expected = u->item.n_frames);
}
PLANTED_TEST(sum_one_over, 1)

static void sum_one_under(utterance *u, int64_t at) {
    if (u->durations[at] == 0) set_duration(u, at, 1);
    u->durations[at]--;
    expect(u, TP_FAULT_DURATION_SUM, .found = u->item.n_frames - 1, .expected = u->item.n_frames);
}
PLANTED_TEST(sum_one_under, 1)

static void sum_wrong_only_above_32_bits(utterance *u, int64_t at) {
    u->durations[at] += INT64_C(1) << 32;
    expect(u, TP_FAULT_DURATION_SUM, .found = u->item.n_frames + (INT64_C(1) << 32), .expected = u->item.n_frames);
}
PLANTED_TEST(sum_wrong_only_above_32_bits, 1)

static void negative_with_the_right_sum(utterance *u, int64_t at) {
    set_duration(u, at, -1);
    expect(u, TP_FAULT_DURATION_NEGATIVE, .index = at, .found = -1);
}
PLANTED_TEST(negative_with_the_right_sum, 2)

static void first_of_many_negatives(utterance *u, int64_t at) {
    int64_t sum = 0;
    for (int64_t i = 0; i < u->item.n_tokens; i++) sum += u->durations[i] = i < at ? 0 : -2 - i;
    expect(u, TP_FAULT_DURATION_NEGATIVE, .index = at, .found = -2 - at);
    expect(u, TP_FAULT_DURATION_SUM, .found = sum, .expected = u->item.n_frames);
}
PLANTED_TEST(first_of_many_negatives, 1)

static void clear_durations(utterance *u) {
    memset(u->durations, 0, (size_t)u->item.n_tokens * sizeof *u->durations);
}

static void sum_at_the_limit(utterance *u, int64_t at) {
    u->durations[at] += INT64_MAX - u->item.n_frames;
    expect(u, TP_FAULT_DURATION_SUM, .found = INT64_MAX, .expected = u->item.n_frames);
}
PLANTED_TEST(sum_at_the_limit, 1)

static void overflow_by_one(utterance *u, int64_t at) {
    at = at > 0 ? at : 1;
    clear_durations(u);
    u->durations[0] = INT64_MAX;
    u->durations[at] = 1;
    expect(u, TP_FAULT_DURATION_OVERFLOW, .index = at);
}
PLANTED_TEST(overflow_by_one, 2)

/* 2 * INT64_MAX + 2 is 2^64, and no duration is negative. */
static void overflow_wraps_to_the_right_sum(utterance *u, int64_t at) {
    int64_t last = u->item.n_tokens - 1;
    at = at == 0 ? 1 : at - (at == last);
    clear_durations(u);
    u->durations[0] = u->durations[at] = INT64_MAX;
    u->durations[last] = u->item.n_frames + 2;
    expect(u, TP_FAULT_DURATION_OVERFLOW, .index = at);
}
PLANTED_TEST(overflow_wraps_to_the_right_sum, 3)

static void overflow_downwards(utterance *u, int64_t at) {
    at = at > 0 ? at : 1;
    clear_durations(u);
    u->durations[0] = INT64_MIN;
    u->durations[at] = -1;
    expect(u, TP_FAULT_DURATION_NEGATIVE, .index = 0, .found = INT64_MIN);
    expect(u, TP_FAULT_DURATION_OVERFLOW, .index = at);
}
PLANTED_TEST(overflow_downwards, 2)

/* A parallel scan adds the two large neighbours first, though no running sum ever leaves int64. */
static void only_a_partial_sum_overflows(utterance *u, int64_t at) {
    at = at < 2 ? 2 : at;
    clear_durations(u);
    u->durations[0] = -INT64_MAX;
    u->durations[at - 1] = u->durations[at] = INT64_MAX;
    expect(u, TP_FAULT_DURATION_NEGATIVE, .index = 0, .found = -INT64_MAX);
    expect(u, TP_FAULT_DURATION_SUM, .found = INT64_MAX, .expected = u->item.n_frames);
}
PLANTED_TEST(only_a_partial_sum_overflows, 3)

static void token_out_of_range(utterance *u, int64_t at) {
    static const int64_t bad_ids[] = {TEST_SYMBOLS, -1, INT64_C(1) << 32, INT64_MAX, INT64_MIN};
    int64_t id = bad_ids[(size_t)(u->item.n_tokens + at) % TP_COUNT(bad_ids)];
    for (int64_t i = at; i < u->item.n_tokens; i += 7) u->tokens[i] = i == at ? id : -9;
    expect(u, TP_FAULT_TOKEN_RANGE, .index = at, .found = id, .expected = TEST_SYMBOLS);
}
PLANTED_TEST(token_out_of_range, 1)

/* With no scan before it, the search for bad ids is the first thing that a block does. */
static void token_out_of_range_without_durations(utterance *u, int64_t at) {
    u->item.has_durations = false;
    token_out_of_range(u, at);
}
PLANTED_TEST(token_out_of_range_without_durations, 1)

static void test_speaker_out_of_range(void **state) {
    (void)state;
    static const int64_t bad_ids[] = {TEST_SPEAKERS, -1, INT64_C(1) << 32, INT64_MIN};
    batch b = {0};
    for (size_t i = 0; i < TP_COUNT(bad_ids); i++) {
        utterance *u = add_utterance(&b, 9);
        u->item.speaker_id = bad_ids[i];
        expect(u, TP_FAULT_SPEAKER_RANGE, .found = bad_ids[i], .expected = TEST_SPEAKERS);
    }
    check_batch(device, &b);
}

static void test_wrong_lengths(void **state) {
    (void)state;
    batch b = {0};
    for (int64_t change = -1; change <= 1; change += 2) {
        for (tp_kind track = 0; track < TP_N_TRACKS; track++) {
            utterance *u = add_utterance(&b, 33);
            int64_t n_frames = u->item.n_frames;
            reshape_track(&b, u, track, n_frames + change, u->item.tracks[track].width);
            expect(u, TP_FAULT_TRACK_LENGTH, .track = track, .found = n_frames + change, .expected = n_frames);
        }
        utterance *u = add_utterance(&b, 33);
        reshape_track(&b, u, TP_KIND_PRIOR, u->item.n_frames, 33 + change);
        expect(u, TP_FAULT_PRIOR_COLUMNS, .found = 33 + change, .expected = 33);
    }
    utterance *u = add_utterance(&b, 129);
    set_duration(u, 128, 0);
    u->item.n_durations = 128;
    expect(u, TP_FAULT_DURATION_COUNT, .found = 128, .expected = 129);
    check_batch(device, &b);
}

static void test_token_count_bounds(void **state) {
    (void)state;
    batch b = {0};
    add_timed_utterance(&b, (int64_t[]){1}, 1);
    add_timed_utterance(&b, (int64_t[]){2, 0, 1}, 3);
    utterance *u = add_timed_utterance(&b, (int64_t[]){1, 0, 1}, 3);
    expect(u, TP_FAULT_TOO_MANY_TOKENS, .found = 3, .expected = 2);
    u = add_timed_utterance(&b, NULL, 0);
    expect(u, TP_FAULT_NO_TOKENS);
    check_batch(device, &b);
}

static float from_bits(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* Places around the CPU's blocks, a thread's four floats, a block's stride and a span, with every length of tail. */
static void test_not_finite_at_every_kind_of_place(void **state) {
    (void)state;
    static const uint32_t bad_bits[] = {0x7fc00000, 0x7f800000, 0xff800000, 0x7f800001, 0xffffffff};
    static const int64_t counts[] = {1, 2, 3, 4, 5, 256, 1027, 16384, 16385, 32770};
    static const int64_t places[] = {0, 1, 2, 3, 255, 256, 1023, 1024, 1025, 16383, 16384, 20001, 32768, INT64_MAX};
    batch b = {0};
    for (size_t i = 0; i < TP_COUNT(counts); i++) {
        for (size_t k = 0; k == 0 || places[k - 1] < counts[i] - 1; k++) {
            int64_t at = places[k] < counts[i] ? places[k] : counts[i] - 1;
            utterance *u = add_timed_utterance(&b, (int64_t[]){1}, 1);
            reshape_track(&b, u, TP_KIND_LOG_MEL, 1, counts[i]);
            u->values[TP_KIND_LOG_MEL][at] = from_bits(bad_bits[b.count % TP_COUNT(bad_bits)]);
            expect(u, TP_FAULT_NOT_FINITE, .track = TP_KIND_LOG_MEL, .index = at);
        }
    }
    check_batch(device, &b);
}

static void test_first_not_finite_of_each_track(void **state) {
    (void)state;
    batch b = {0};
    for (tp_kind track = 0; track < TP_N_TRACKS; track++) {
        utterance *u = add_utterance(&b, 257);
        int64_t count = u->item.n_frames * u->item.tracks[track].width;
        for (int64_t i = count / 3; i < count; i++) u->values[track][i] = NAN;
        expect(u, TP_FAULT_NOT_FINITE, .track = track, .index = count / 3);
    }
    check_batch(device, &b);
}

static void test_means_of_known_and_extreme_values(void **state) {
    (void)state;
    /* Subnormals are not zero, -0 is, FLT_MAX's sum needs a double, and the last sum depends on its order. */
    static const float pitch[] = {100, 0, 200, 0, -0.0F, FLT_TRUE_MIN, -0.0F, FLT_MAX, FLT_MAX, 1e30F, -1e30F, 3};
    static const float means[] = {150, 0, 0, FLT_TRUE_MIN, FLT_MAX, 1};
    batch b = {0};
    utterance *u = add_timed_utterance(&b, (int64_t[]){3, 0, 2, 2, 2, 3}, TP_COUNT(means));
    memcpy(u->values[TP_KIND_PITCH], pitch, sizeof pitch);
    tp_error err;
    tp_checker *checker;
    assert_ok(tp_checker_create(device, &checker, &err));
    check(!batch_problem(checker, &b, &err), "%s", err.message);
    assert_memory_equal(u->item.token_pitch, means, sizeof means);
    tp_checker_destroy(checker);
    free_batch(&b);
}

static void test_absent_parts_are_not_read(void **state) {
    (void)state;
    batch b = {0};
    utterance *u = add_utterance(&b, 40);
    u->item.has_tokens = u->item.has_speaker = false;
    u->item.tokens = NULL;
    u->item.n_tokens = 1000;
    u->item.speaker_id = -1;
    u = add_utterance(&b, 40);
    u->item.has_durations = false;
    u->item.durations = NULL;
    u = add_utterance(&b, 40);
    u->values[TP_KIND_PITCH][0] = NAN;
    u->item.tracks[TP_KIND_PITCH].present = false;
    u->item.tracks[TP_KIND_PITCH].n_frames = 1000;
    add_utterance(&b, 40)->item.tracks[TP_KIND_ENERGY].values = NULL;
    u = add_utterance(&b, 40);
    free(u->item.token_pitch);
    u->item.token_pitch = NULL;
    u = add_utterance(&b, 40);
    reshape_track(&b, u, TP_KIND_PITCH, u->item.n_frames, 0);
    check_batch(device, &b);

    u = add_utterance(&b, 3); /* a batch with no floats at all */
    memset(u->item.tracks, 0, sizeof u->item.tracks);
    check_batch(device, &b);
}

static void test_impossible_shapes_are_not_read(void **state) {
    (void)state;
    static const int64_t shapes[][2] = {{-1, 1}, {-300, -300}, {INT64_MAX, 2}, {INT64_C(1) << 32, INT64_C(1) << 32}};
    batch b = {0};
    for (size_t i = 0; i < TP_COUNT(shapes); i++) {
        utterance *u = add_utterance(&b, 4);
        u->item.tracks[TP_KIND_LOG_MEL].n_frames = shapes[i][0];
        u->item.tracks[TP_KIND_LOG_MEL].width = shapes[i][1];
        expect(u, TP_FAULT_TRACK_LENGTH, .found = shapes[i][0], .expected = u->item.n_frames);
    }
    utterance *u = add_utterance(&b, 4);
    u->item.n_tokens = u->item.n_durations = -5;
    expect(u, TP_FAULT_NO_TOKENS);
    expect(u, TP_FAULT_DURATION_SUM, .found = 0, .expected = u->item.n_frames);
    expect(u, TP_FAULT_PRIOR_COLUMNS, .found = 4, .expected = -5);
    check_batch(device, &b);
}

static void test_every_fault_at_once(void **state) {
    (void)state;
    batch b = {0};
    utterance *u = add_timed_utterance(&b, (int64_t[]){2, 2, 2, 2}, 4);
    u->item.n_frames = 2;
    u->item.n_tokens = 3;
    u->item.speaker_id = u->tokens[2] = u->durations[3] = -1;
    u->durations[1] = INT64_MAX;
    expect(u, TP_FAULT_TOO_MANY_TOKENS, .found = 3, .expected = 2);
    expect(u, TP_FAULT_TOKEN_RANGE, .index = 2, .found = -1, .expected = TEST_SYMBOLS);
    expect(u, TP_FAULT_SPEAKER_RANGE, .found = -1, .expected = TEST_SPEAKERS);
    expect(u, TP_FAULT_DURATION_COUNT, .found = 4, .expected = 3);
    expect(u, TP_FAULT_DURATION_NEGATIVE, .index = 3, .found = -1);
    expect(u, TP_FAULT_DURATION_OVERFLOW, .index = 1);
    expect(u, TP_FAULT_PRIOR_COLUMNS, .found = 4, .expected = 3);
    for (tp_kind track = 0; track < TP_N_TRACKS; track++)
        expect(u, TP_FAULT_TRACK_LENGTH, .track = track, .found = 8, .expected = 2);
    for (tp_kind track = 0; track < TP_N_TRACKS; track++) {
        u->values[track][track] = -INFINITY;
        expect(u, TP_FAULT_NOT_FINITE, .track = track, .index = track);
    }
    check_batch(device, &b);
}

static void test_empty_batch(void **state) {
    (void)state;
    tp_error err;
    tp_checker *checker;
    assert_ok(tp_checker_create(device, &checker, &err));
    assert_ok(tp_checker_run(checker, NULL, 0, NULL, &err));
    tp_checker_destroy(checker);
}

/* A ten-minute clip's mel is larger than a whole batch, so the list is split on both sides of it. */
static void test_ten_minute_clip_among_short_ones(void **state) {
    (void)state;
    batch b = {0};
    sum_one_over(add_utterance(&b, 20), 3);
    utterance *u = add_utterance(&b, 26000);
    reshape_track(&b, u, TP_KIND_LOG_MEL, u->item.n_frames, 80);
    add_utterance(&b, 21);
    token_out_of_range(add_utterance(&b, 22), 21);
    check_batch(device, &b);
}

typedef struct {
    pthread_t thread;
    uint64_t seed;
    tp_error err;
    bool failed;
} worker;

/* One checker sees batches that grow and shrink, so what an earlier batch left in its buffers must not matter. */
static void *run_mixed_batches(void *argument) {
    static void (*const plants[])(utterance *, int64_t) = {
        sound_with_extreme_ids, one_token_has_every_frame,   sum_one_under,
        token_out_of_range,     negative_with_the_right_sum, overflow_wraps_to_the_right_sum};
    worker *w = argument;
    batch b = {.random = w->seed};
    tp_checker *checker;
    w->failed = tp_checker_create(device, &checker, &w->err) != TP_OK;
    for (int round = 0; round < 8 && !w->failed; round++) {
        for (uint64_t count = test_random(&b.random) % 12; count > 0; count--) {
            uint64_t n_tokens = 3 + test_random(&b.random) % 400, at = test_random(&b.random) % n_tokens;
            utterance *u = add_utterance(&b, (int64_t)n_tokens);
            plants[test_random(&b.random) % TP_COUNT(plants)](u, (int64_t)at);
        }
        w->failed = batch_problem(checker, &b, &w->err) != NULL;
        free_batch(&b);
    }
    tp_checker_destroy(checker);
    return NULL;
}

static void test_mixed_batches_from_several_threads(void **state) {
    (void)state;
    worker workers[4];
    for (size_t i = 0; i < TP_COUNT(workers); i++) {
        workers[i].seed = i;
        assert_int_equal(pthread_create(&workers[i].thread, NULL, run_mixed_batches, &workers[i]), 0);
    }
    for (size_t i = 0; i < TP_COUNT(workers); i++) pthread_join(workers[i].thread, NULL);
    for (size_t i = 0; i < TP_COUNT(workers); i++)
        check(!workers[i].failed, "thread %zu: %s", i, workers[i].err.message);
}

static const struct CMUnitTest tests[] = {
    cmocka_unit_test(test_sound_with_extreme_ids),
    cmocka_unit_test(test_one_token_has_every_frame),
    cmocka_unit_test(test_sum_one_over),
    cmocka_unit_test(test_sum_one_under),
    cmocka_unit_test(test_sum_wrong_only_above_32_bits),
    cmocka_unit_test(test_negative_with_the_right_sum),
    cmocka_unit_test(test_first_of_many_negatives),
    cmocka_unit_test(test_sum_at_the_limit),
    cmocka_unit_test(test_overflow_by_one),
    cmocka_unit_test(test_overflow_wraps_to_the_right_sum),
    cmocka_unit_test(test_overflow_downwards),
    cmocka_unit_test(test_only_a_partial_sum_overflows),
    cmocka_unit_test(test_token_out_of_range),
    cmocka_unit_test(test_token_out_of_range_without_durations),
    cmocka_unit_test(test_speaker_out_of_range),
    cmocka_unit_test(test_wrong_lengths),
    cmocka_unit_test(test_token_count_bounds),
    cmocka_unit_test(test_not_finite_at_every_kind_of_place),
    cmocka_unit_test(test_first_not_finite_of_each_track),
    cmocka_unit_test(test_means_of_known_and_extreme_values),
    cmocka_unit_test(test_absent_parts_are_not_read),
    cmocka_unit_test(test_impossible_shapes_are_not_read),
    cmocka_unit_test(test_every_fault_at_once),
    cmocka_unit_test(test_empty_batch),
    cmocka_unit_test(test_ten_minute_clip_among_short_ones),
    cmocka_unit_test(test_mixed_batches_from_several_threads),
};

static int run_on(const char *kind) {
    if (strcmp(kind, "cuda-emulated") == 0) setenv("TTSPREP_CUDA_MODULE", EMULATED_MODULE, 1);
    tp_error err;
    if (tp_device_open(strcmp(kind, "cpu") == 0 ? TP_DEVICE_CPU : TP_DEVICE_CUDA, &device, &err) != TP_OK) {
        bool skipped = strcmp(kind, "cuda") == 0 && gpu_may_be_skipped(&err);
        printf("%s on %s: %s\n", skipped ? "SKIPPED" : "FAILED", kind, err.message);
        return skipped ? EXIT_SKIPPED : EXIT_FAILURE;
    }
    printf("Device: %s %s\n", tp_device_kind(device), tp_device_detail(device));
    bool right_device = strcmp(tp_device_kind(device), kind) == 0;
    if (!right_device) printf("FAILED: that is not %s; check TTSPREP_CUDA_MODULE\n", kind);
    bool passed = right_device && cmocka_run_group_tests_name(kind, tests, NULL, NULL) == 0;
    tp_device_close(device);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv) {
    if (argc > 1) return run_on(argv[1]);
    int on_cpu = run_on("cpu");
    return run_on("cuda-emulated") || on_cpu;
}
