/* trim=auto, against the times of words. */
#include "dsp/speech_ends.h"

#include "audio/audio.h"
#include "support/support.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { RATE_HZ = 16000, MAX_SAMPLES = 16 * RATE_HZ };
typedef enum { HISS, FAN, RUMBLE, HUM, SWELLING, N_NOISES } noise;

static float clip[MAX_SAMPLES];
static uint64_t seed = 1;

typedef struct {
    double start_s, end_s;
} span;

static int64_t at(double time_s) {
    return llround(time_s * RATE_HZ);
}

static double rms_of(const float *samples, span part) {
    double sum = 0;
    for (int64_t i = at(part.start_s); i < at(part.end_s); i++) sum += samples[i] * samples[i];
    return sqrt(sum / (double)(at(part.end_s) - at(part.start_s)));
}

static void add_noise(noise kind, span part, double rms) {
    static float added[MAX_SAMPLES];
    double low = 0, middle = 0;
    for (int64_t i = at(part.start_s); i < at(part.end_s); i++) {
        double white = test_uniform(&seed, -1, 1), time_s = (double)i / RATE_HZ;
        low = 0.99 * low + white;
        middle = 0.8 * middle + white;
        double fan = 0.2 * low + middle + white;
        added[i] = (float)(kind == HISS     ? white
                           : kind == RUMBLE ? low
                           : kind == HUM    ? fan + 3 * sin(2 * M_PI * 50 * time_s) + sin(2 * M_PI * 150 * time_s)
                           : kind == FAN    ? fan
                                            : fan * (1 + 0.17 * sin(2 * M_PI * 0.6 * time_s)));
    }
    double gain = rms / rms_of(added, part);
    for (int64_t i = at(part.start_s); i < at(part.end_s); i++) clip[i] += (float)(gain * added[i]);
}

static void add_vowel(span part, double amplitude) {
    for (int64_t i = at(part.start_s); i < at(part.end_s); i++)
        clip[i] += (float)(amplitude * sin(2 * M_PI * 440 * (double)i / RATE_HZ));
}

/* Clears the clip afterwards. */
static span kept_of(double length_s) {
    static tp_floats scratch;
    tp_error err;
    int64_t start, end;
    assert_ok(tp_find_speech_ends(clip, at(length_s), RATE_HZ, &scratch, &start, &end, &err));
    memset(clip, 0, sizeof clip);
    return (span){(double)start / RATE_HZ, (double)end / RATE_HZ};
}

static void expect_margins(span kept, span speech) {
    double before_s = speech.start_s - kept.start_s, after_s = kept.end_s - speech.end_s;
    check(fmin(before_s, after_s) >= 0.1 && fmax(before_s, after_s) <= 0.22, "margins of %g and %g s", before_s,
          after_s);
}

static void test_keeps_a_hiss_that_is_weaker_than_the_rumble(void **state) {
    (void)state;
    add_noise(RUMBLE, (span){0, 5}, 0.02);
    add_noise(HISS, (span){1.75, 2}, 0.007);
    add_vowel((span){2, 3}, 0.3);
    add_noise(HISS, (span){3.1, 3.25}, 0.007); /* after a stop's closure */
    expect_margins(kept_of(5), (span){1.75, 3.25});
}

static void test_keeps_a_quiet_word_and_drops_clicks(void **state) {
    (void)state;
    add_noise(FAN, (span){0.7, 7}, 0.001); /* after digital silence */
    add_noise(HISS, (span){1, 1.02}, 0.4);
    add_vowel((span){2, 2.15}, 0.02);
    add_vowel((span){3, 4}, 0.3);
    add_noise(HISS, (span){6.9, 6.93}, 0.4);
    for (int64_t i = 0; i < at(7); i++) clip[i] += 0.1F;
    expect_margins(kept_of(7), (span){2, 4});
}

static void test_keeps_all_where_nothing_stands_out(void **state) {
    (void)state;
    static const double lengths_s[] = {0, 0.005, 0.08, 3};
    for (size_t i = 0; i < 2 * TP_COUNT(lengths_s); i++) {
        if (i % 2) add_noise(FAN, (span){0, 3}, 0.1);
        span kept = kept_of(lengths_s[i / 2]);
        check(kept.start_s == 0 && kept.end_s == lengths_s[i / 2], "%g to %g s", kept.start_s, kept.end_s);
    }
}

static span words_of(const char *lab_path) {
    span words = {-1, 0};
    for (char *line = (char *)test_read(lab_path, NULL); *line; line = strchr(line, '\n') + 1) {
        double start_s = strtod(line, &line) / 1e7, end_s = strtod(line, &line) / 1e7;
        if (strncmp(line, " sil", 4) == 0 || strncmp(line, " pau", 4) == 0) continue;
        words = (span){words.start_s < 0 ? start_s : words.start_s, end_s};
    }
    return words;
}

/* Each clip gets 1 to 3 s more at each end, and noise 20 to 50 dB under its speech: throughout, or only there. */
static void test_recorded_speech_in_noise(void **state) {
    enum { N_CLIPS = 593 };
    (void)state;
    const char *folder = test_data_path("arctic_slt");
    tp_floats speech = {0};
    tp_audio_info info;
    tp_error err;
    int n_cut[2] = {0}, n_long[2] = {0};
    for (int number = 1; number <= N_CLIPS; number++) {
        assert_ok(tp_audio_read(test_format("%s/audio/arctic_a%04d.flac", folder, number), NULL, &speech, &info, &err));
        span words = words_of(test_format("%s/lab/arctic_a%04d.lab", folder, number));
        for (int is_throughout = 0; is_throughout < 2; is_throughout++) {
            double from_s = test_uniform(&seed, 1, 3), to_s = from_s + (double)speech.count / RATE_HZ;
            double length_s = to_s + test_uniform(&seed, 1, 3);
            double rms = rms_of(speech.data, words) * pow(10, -test_uniform(&seed, 20, 50) / 20);
            memcpy(clip + at(from_s), speech.data, speech.count * sizeof *clip);
            add_noise(number % N_NOISES, (span){0, is_throughout ? to_s : from_s}, rms);
            add_noise(number % N_NOISES, (span){to_s, length_s}, rms);
            span kept = kept_of(length_s);
            double before_s = from_s + words.start_s - kept.start_s, after_s = kept.end_s - from_s - words.end_s;
            n_cut[is_throughout] += fmin(before_s, after_s) < -0.02;
            n_long[is_throughout] += fmax(before_s, after_s) >= 0.3;
        }
    }
    tp_floats_free(&speech);
    for (int i = 0; i < 2; i++) {
        print_message("noise %s: of %d clips, %d lose over 20 ms of a word and %d keep 0.3 s beyond one\n",
                      i ? "throughout" : "at the ends", N_CLIPS, n_cut[i], n_long[i]);
        check(n_cut[i] + n_long[i] <= N_CLIPS / 100, "over 1%% of the clips");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_keeps_a_hiss_that_is_weaker_than_the_rumble),
                                       cmocka_unit_test(test_keeps_a_quiet_word_and_drops_clicks),
                                       cmocka_unit_test(test_keeps_all_where_nothing_stands_out),
                                       cmocka_unit_test(test_recorded_speech_in_noise)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
