#include "labels/durations.h"
#include "support/support.h"

#include <cJSON.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static tp_error err;
static tp_alignment alignment;
static tp_durations durations;

/* 100 frames a second, so a time's frame can be read off. */
static const tp_grid grid_10ms = {.rate_hz = 16000, .n_fft = 512, .win_samples = 512, .hop_samples = 160};

/* From "start end label" over and over, with "_" for a blank. */
static void set_alignment(const char *text) {
    tp_alignment_clear(&alignment);
    while (*text) {
        char *rest;
        double start_s = strtod(text, &rest), end_s = strtod(rest, &rest);
        size_t size = strcspn(++rest, " ");
        const char *label = *rest == '_' ? "" : test_format("%.*s", (int)size, rest);
        assert_ok(tp_alignment_add(&alignment, start_s, end_s, label, &err));
        text = rest + size;
    }
}

static tp_status convert(double start_s, double end_s, double audio_end_s, bool keep_all) {
    tp_clip_window window = {start_s, llround((end_s - start_s) * grid_10ms.rate_hz), audio_end_s, keep_all};
    return tp_durations_from_alignment(&grid_10ms, "clip.lab", &alignment, &window, &durations, &err);
}

/* "label:frames " for each token, with "_" for a made pause. */
static const char *described(void) {
    const char *text = "";
    for (size_t i = 0; i < durations.frames.count; i++) {
        int64_t index = durations.intervals.data[i];
        text = test_format("%s%s:%d ", text, index < 0 ? "_" : tp_alignment_label(&alignment, (size_t)index),
                           (int)durations.frames.data[i]);
    }
    return text;
}

#define assert_tokens(call, expected)                                                                                  \
    do {                                                                                                               \
        assert_ok(call);                                                                                               \
        assert_string_equal(described(), expected);                                                                    \
    } while (0)

static void boundaries_are_rounded_not_lengths(void **state) {
    (void)state;
    set_alignment("0 .014 a .014 .028 b .028 .042 c .042 .056 d .056 .06 e .06 .1 f");
    assert_tokens(convert(0, 0.1, 0.1, false), "a:1 b:2 c:1 d:2 e:0 f:5 ");
}

/* Frame t is centred at (t + 0.5) * 10 ms, and goes to the label there. The last 9 ms have no frame. */
static void frames_of_half_overlap_padding_go_to_the_label_at_their_centre(void **state) {
    (void)state;
    tp_grid grid = grid_10ms;
    grid.padding = TP_PADDING_HALF_OVERLAP;
    tp_clip_window window = {0, 1744, 0.109};
    set_alignment("0 .014 a .014 .026 b .026 .107 c .107 .109 d");
    assert_tokens(tp_durations_from_alignment(&grid, "clip.lab", &alignment, &window, &durations, &err),
                  "a:1 b:2 c:7 d:0 ");
}

static void blanks_and_gaps_become_pauses(void **state) {
    (void)state;
    set_alignment(".1 .2 _ .2 .3 a .3 .4 _ .5 .6 _ .6 .7 b .703 .8 c .8 .802 _ .802 .9 sp .9 1 _");
    assert_tokens(convert(0, 1, 1, false), "_:20 a:10 _:30 b:10 c:10 sp:10 _:11 ");
    assert_true(durations.tail_s == 0);
    assert_tokens(convert(0, 1, 1, true), ":20 a:10 :20 :10 b:10 c:10 :0 sp:10 :11 ");
}

static void boundaries_follow_trimming(void **state) {
    (void)state;
    set_alignment("0 .1 sil .1 .2 h .25 .5 a .5 .7 b .7 .8 t .8 1 pau");
    assert_tokens(convert(0.303, 0.6, 1, false), "h:0 a:20 b:10 t:0 ");
    assert_int_equal(durations.n_cut_tokens, 2);
    assert_tokens(convert(0.303, 0.6, 1, true), "sil:0 h:0 a:20 b:10 t:0 pau:0 ");
    assert_int_equal(durations.n_cut_tokens, 2);
    assert_tokens(convert(0.1, 0.8, 1, false), "h:10 _:5 a:25 b:20 t:11 ");
    assert_int_equal(durations.n_cut_tokens, 0);
    assert_tokens(convert(0.21, 0.213, 1, false), "h:0 _:1 a:0 b:0 t:0 ");
}

static void up_to_50_ms_at_the_end_is_absorbed(void **state) {
    (void)state;
    set_alignment("0 .5 a .5 .98 b .98 1 c");
    assert_tokens(convert(0, 1.05, 1.05, false), "a:50 b:48 c:8 ");
    assert_true(durations.tail_s == 0);
    assert_tokens(convert(0, 1.05, 1.05, true), "a:50 b:48 c:8 ");
    assert_tokens(convert(0, 0.95, 0.95, false), "a:50 b:46 c:0 ");
    assert_int_equal(durations.n_cut_tokens, 0);
}

static void a_longer_tail_is_a_pause_and_an_overrun_is_refused(void **state) {
    (void)state;
    set_alignment("0 .5 a .5 1 b");
    assert_tokens(convert(0, 1.051, 1.051, false), "a:50 b:50 _:6 ");
    check(fabs(durations.tail_s - 0.051) < 1e-12, "tail %g", durations.tail_s);
    assert_tokens(convert(0, 0.9, 2, false), "a:50 b:41 ");
    assert_true(durations.tail_s == 0);
    assert_fails(convert(0, 1.051, 1.051, true), TP_ERR_DATA, "alignment_too_short", "1.000 s but the audio at 1.051");
    assert_fails(convert(0, 0.5, 0.949, false), TP_ERR_DATA, "alignment_overrun",
                 "clip.lab: the alignment ends at 1.000 s but the audio at 0.949 s");

    alignment.end_s = 2; /* a file that covers the tail with no interval is not short */
    assert_tokens(convert(0, 2, 2, false), "a:50 b:50 _:101 ");
    assert_true(durations.tail_s == 0);
    assert_fails(convert(0, 1, 1, false), TP_ERR_DATA, "alignment_overrun", "2.000 s");
}

static void a_cropped_recording_gives_its_clip(void **state) {
    (void)state;
    set_alignment("0 10 x 10.2 10.5 a 10.5 10.8 b 11 20 y");
    tp_alignment_crop(&alignment, 10, 11);
    assert_tokens(convert(10, 11, 11, false), "_:20 a:30 b:30 _:21 ");
    assert_true(durations.tail_s == 0);
}

static void an_alignment_needs_a_label(void **state) {
    (void)state;
    set_alignment("");
    assert_fails(convert(0, 1, 1, false), TP_ERR_DATA, "alignment_invalid", "clip.lab: the alignment has no label");
    set_alignment("0 1 _");
    assert_fails(convert(0, 1, 1, false), TP_ERR_DATA, "alignment_invalid", "no label");
}

static void pauses_are_told_from_speech(void **state) {
    (void)state;
    static const char *const pauses[] = {"", " ", TP_PAUSE_LABEL, "SIL", "sp", "pau", "<eps>", "H#", "<p:>", "silB"};
    static const char *const speech[] = {"spn", "s", "p", "si", "silk", "<unk>", "?"};
    for (size_t i = 0; i < TP_COUNT(pauses); i++) check(tp_label_is_pause(pauses[i]), "%s", pauses[i]);
    for (size_t i = 0; i < TP_COUNT(speech); i++) check(!tp_label_is_pause(speech[i]), "%s", speech[i]);
}

/* Converts, and checks what must hold for any alignment, in seconds and without the grid's own rounding. */
static void check_properties(const char *name, const tp_grid *grid, const tp_clip_window *window) {
    assert_ok(tp_durations_from_alignment(grid, name, &alignment, window, &durations, &err));
    assert_int_equal(durations.intervals.count, durations.frames.count);
    double hop_s = (double)grid->hop_samples / grid->rate_hz, sample_s = 1.0 / grid->rate_hz;
    double length_s = (double)window->n_samples * sample_s, bound_s = hop_s / 2 + 1e-9;
    int64_t frame = 0, next_index = 0;
    for (size_t i = 0; i < durations.frames.count; i++) {
        int64_t index = durations.intervals.data[i], n_frames = durations.frames.data[i];
        check(n_frames >= (index < 0), "%s: token %zu has %d frames", name, i, (int)n_frames);
        if (index < 0) {
            check(!window->keep_all && (i == 0 || durations.intervals.data[i - 1] >= 0), "%s: pause %zu", name, i);
            frame += n_frames;
            continue;
        }
        check(index >= next_index, "%s: token %zu is out of order", name, i);
        for (; next_index < index; next_index++)
            check(!window->keep_all && tp_label_is_pause(tp_alignment_label(&alignment, (size_t)next_index)),
                  "%s: interval %d is lost", name, (int)next_index);
        next_index++;
        double start_s = alignment.intervals[index].start_s - window->start_s;
        double end_s = alignment.intervals[index].end_s - window->start_s;
        if (start_s > 0 && start_s < length_s - sample_s && (i > 0 || !window->keep_all))
            check(fabs((double)frame * hop_s - start_s) <= bound_s, "%s: start of token %zu", name, i);
        frame += n_frames;
        bool is_inner = i + 1 < durations.frames.count && frame < tp_grid_frames(grid, window->n_samples);
        if (is_inner && !window->keep_all)
            check(fabs((double)frame * hop_s - fmax(end_s, 0)) <= bound_s, "%s: end of token %zu", name, i);
        if (start_s > length_s && i > 0) check(n_frames == 0, "%s: token %zu is after the audio", name, i);
    }
    for (; (size_t)next_index < alignment.count; next_index++)
        check(!window->keep_all && tp_label_is_pause(tp_alignment_label(&alignment, (size_t)next_index)),
              "%s: interval %d is lost", name, (int)next_index);
    check(frame == tp_grid_frames(grid, window->n_samples), "%s: the sum is %d", name, (int)frame);
}

static tp_clip_window trim_at_random(uint64_t *seed, const tp_grid *grid, int64_t n_samples, double audio_end_s) {
    int64_t first = test_random(seed) % 2 ? (int64_t)(test_random(seed) % (uint64_t)n_samples) : 0;
    int64_t count = n_samples - first;
    if (test_random(seed) % 2) count -= (int64_t)(test_random(seed) % (uint64_t)count);
    return (tp_clip_window){(double)first / grid->rate_hz, count, audio_end_s, false};
}

static void fill_at_random(uint64_t *seed) {
    static const char *const labels[] = {"a", "b", "c", "", "sil"};
    static const double longest_s[] = {0, 0.004, 0.03, 0.3};
    tp_alignment_clear(&alignment);
    size_t count = 1 + test_random(seed) % 30, spoken = test_random(seed) % count;
    double at_s = 0;
    for (size_t i = 0; i < count; i++) {
        if (test_random(seed) % 4 == 0) at_s += test_uniform(seed, 0, longest_s[test_random(seed) % 4]);
        double end_s = at_s + (i == spoken ? 0.1 : test_uniform(seed, 0, longest_s[test_random(seed) % 4]));
        assert_ok(tp_alignment_add(&alignment, at_s, end_s, i == spoken ? "a" : labels[test_random(seed) % 5], &err));
        at_s = end_s;
    }
}

static void random_alignments_keep_the_invariant(void **state) {
    (void)state;
    static const int rates_hz[] = {8000, 16000, 22050, 44100, 96000};
    for (uint64_t round = 0; round < 30000; round++) {
        uint64_t seed = round;
        tp_grid grid = {.rate_hz = rates_hz[test_random(&seed) % TP_COUNT(rates_hz)],
                        .n_fft = 1023 + (int)(test_random(&seed) % 2),
                        .hop_samples = 32 + (int)(test_random(&seed) % 990)};
        fill_at_random(&seed);
        bool keep_all = round % 4 == 0;
        double audio_end_s = alignment.end_s + test_uniform(&seed, -0.05, round % 4 == 1 ? 1 : 0.05);
        int64_t n_samples = (int64_t)ceil(audio_end_s * grid.rate_hz); /* as a resampler rounds */
        tp_clip_window window = trim_at_random(&seed, &grid, n_samples, audio_end_s);
        window.keep_all = keep_all;
        check_properties(test_format("seed %d", (int)round), &grid, &window);
    }
}

static void check_corpus(const char *corpus, size_t n_clips) {
    const tp_grid grid = {.rate_hz = 22050, .n_fft = 1024, .win_samples = 1024, .hop_samples = 256};
    const char *next = test_read(test_data_path(test_format("%s/manifest.jsonl", corpus)), NULL);
    uint64_t seed = 1;
    for (size_t clip = 0; clip < n_clips; clip++) {
        cJSON *entry = cJSON_ParseWithOpts(next, &next, false);
        const char *name = cJSON_GetStringValue(cJSON_GetObjectItem(entry, "alignment_filepath"));
        const char *path = test_data_path(test_format("%s/%s", corpus, name));
        double duration_s = cJSON_GetNumberValue(cJSON_GetObjectItem(entry, "duration"));
        cJSON_Delete(entry);
        assert_ok(tp_alignment_read(path, NULL, &alignment, &err));
        int64_t n_samples = llround(duration_s * grid.rate_hz);
        check_properties(path, &grid, &(tp_clip_window){0, n_samples, duration_s, false});
        check(durations.tail_s == 0 && durations.n_cut_tokens == 0, "%s", path);
        for (int round = 0; round < 10; round++) {
            tp_clip_window window = trim_at_random(&seed, &grid, n_samples, duration_s);
            check_properties(path, &grid, &window);
        }
    }
}

static void real_boundaries_are_within_half_a_hop(void **state) {
    (void)state;
    check_corpus("ljspeech", 24);
    check_corpus("arctic_slt", 593);
    check_corpus("emu_ae", 7);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(boundaries_are_rounded_not_lengths),
        cmocka_unit_test(frames_of_half_overlap_padding_go_to_the_label_at_their_centre),
        cmocka_unit_test(blanks_and_gaps_become_pauses),
        cmocka_unit_test(boundaries_follow_trimming),
        cmocka_unit_test(up_to_50_ms_at_the_end_is_absorbed),
        cmocka_unit_test(a_longer_tail_is_a_pause_and_an_overrun_is_refused),
        cmocka_unit_test(a_cropped_recording_gives_its_clip),
        cmocka_unit_test(an_alignment_needs_a_label),
        cmocka_unit_test(pauses_are_told_from_speech),
        cmocka_unit_test(random_alignments_keep_the_invariant),
        cmocka_unit_test(real_boundaries_are_within_half_a_hop),
    };
    int n_failed = cmocka_run_group_tests(tests, NULL, NULL);
    tp_alignment_free(&alignment);
    tp_durations_free(&durations);
    return n_failed;
}
