/* The invariant holds over random settings, lengths and alignments. Each round has its own seed, which a failure
 * prints; TTSPREP_EXHAUSTIVE=1 runs many more. */
#include "faults/trial.h"

#include "build/corpus.h"

#include <math.h>
#include <string.h>

enum { N_CLIPS = 5, MAX_LABELS = 12, MAX_WORDS = 32 };

#define PICK(seed, ...) pick(seed, (const int[]){__VA_ARGS__}, TP_COUNT(((const int[]){__VA_ARGS__})))
#define PICK_WORD(seed, ...) WORDS(__VA_ARGS__)[test_random(seed) % (TP_COUNT(WORDS(__VA_ARGS__)) - 1)]

typedef struct {
    const char *id;
    int64_t n_samples; /* at the output rate, untrimmed */
    int n_labels;
    double ends_s[MAX_LABELS];
} clip;

typedef struct {
    uint64_t seed;
    int rate_hz, n_fft, hop_samples;
    bool is_trimmed, is_aligned;
    const char *layout, *words[MAX_WORDS];
    size_t n_words;
    clip clips[N_CLIPS];
} draw;

static int between(uint64_t *seed, int low, int high) {
    return low + (int)(test_random(seed) % (uint64_t)(high - low + 1));
}

static int pick(uint64_t *seed, const int *values, size_t count) {
    return values[test_random(seed) % count];
}

static void add_word(draw *d, const char *word) {
    check(d->n_words + 1 < MAX_WORDS, "too many words");
    d->words[d->n_words++] = word;
}

/* Only the default layout takes any grid and any choice of features. */
static void draw_settings(draw *d) {
    uint64_t *seed = &d->seed;
    d->layout = PICK_WORD(seed, "nemo", "nemo", "nemo", "nemo_features", "fastspeech2", "fastpitch_dle");
    bool is_free = strcmp(d->layout, "nemo") == 0;
    d->rate_hz = PICK(seed, 8000, 16000, 22050, 24000, 44100, 48000);
    int win_samples = 2 * between(seed, d->rate_hz / 50, d->rate_hz / 30) + (is_free ? between(seed, 0, 1) : 0);
    int n_padded = 1 << (int)ceil(log2(win_samples));
    d->n_fft = is_free ? PICK(seed, (win_samples + 1) / 2 * 2, n_padded, n_padded / 2 * 3) : win_samples;
    d->hop_samples = between(seed, win_samples / 8, win_samples / 2);
    d->is_trimmed = between(seed, 0, 3) == 0;
    d->is_aligned =
        strcmp(d->layout, "fastspeech2") == 0 || (strcmp(d->layout, "fastpitch_dle") != 0 && between(seed, 0, 3));
    add_word(d, test_format("layout=%s", d->layout));
    add_word(d, test_format("sample_rate=%d", d->rate_hz));
    add_word(d, test_format("n_fft=%d", d->n_fft));
    add_word(d, test_format("win_length=%d", win_samples));
    add_word(d, test_format("hop_length=%d", d->hop_samples));
    add_word(d, test_format("n_mels=%d", between(seed, 1, 60)));
    add_word(d, test_format("highfreq=%d", between(seed, 3000, d->rate_hz / 2)));
    add_word(d, d->is_trimmed ? "trim=true" : "trim=false");
    add_word(d, PICK_WORD(seed, "resampler=soxr_hq", "resampler=sinc_fastest"));
    add_word(d, PICK_WORD(seed, "pitch_method=pyin", "pitch_method=speech"));
    add_word(d, PICK_WORD(seed, "-j1", "-j3"));
    if (!is_free) return;
    add_word(d, PICK_WORD(seed, "link_audio=false", "link_audio=true"));
    add_word(d, PICK_WORD(seed, "window=hann", "window=hamming", "window=blackman", "window=bartlett", "window=none"));
    add_word(d, PICK_WORD(seed, "use_beta_binomial_interpolator=false", "use_beta_binomial_interpolator=true"));
    add_word(d,
             PICK_WORD(seed, "features=[log_mel,pitch,energy,align_prior_matrix,voiced_mask,p_voiced]",
                       "features=[log_mel,pitch,energy,align_prior_matrix]", "features=[pitch]", "features=[energy]"));
}

/* Labels from a tenth of a millisecond up, which end within 20 ms of the audio. */
static const char *draw_labels(uint64_t *seed, clip *c, double seconds) {
    const char *text = "";
    double start_s = 0, last_s = fmax(seconds + test_uniform(seed, -0.02, 0.02), 0.01);
    for (int i = 0; i < c->n_labels; i++) {
        double length_s = fmax(pow(test_uniform(seed, 0, 1), 3) * (last_s - start_s) / 2, 1e-4);
        c->ends_s[i] = round(1e7 * (i + 1 < c->n_labels ? start_s + length_s : fmax(last_s, start_s + 1e-4))) / 1e7;
        text = test_format("%s%.7f %.7f %s\n", text, start_s, c->ends_s[i], i % 2 ? "S" : "AA1");
        start_s = c->ends_s[i];
    }
    return text;
}

/* Lengths lie at and beside whole numbers of hops, and around the least that gives a frame. Clip 0 is ample. */
static const char *draw_clip(draw *d, int index, const char *folder) {
    uint64_t *seed = &d->seed;
    clip *c = &d->clips[index];
    int source_hz = between(seed, 0, 1) ? d->rate_hz : PICK(seed, 11025, 16000, 44100);
    int n_hops = index == 0 ? between(seed, 40, 60) : between(seed, 1, 40);
    int n_wanted = index == 1 ? d->n_fft / 2 + between(seed, -1, 2)
                              : n_hops * d->hop_samples + PICK(seed, -1, 0, 1, between(seed, 0, d->hop_samples));
    double seconds = round((double)n_wanted * source_hz / d->rate_hz) / source_hz;
    int n_silent = d->is_trimmed && index != 1 ? between(seed, 0, source_hz / 5) : 0;
    *c = (clip){test_format("%d", index), (int64_t)ceil(round(seconds * source_hz) * ((double)d->rate_hz / source_hz)),
                between(seed, 1, MAX_LABELS)};
    test_write_speech(
        folder, test_format("%s.wav", c->id),
        (test_speech){seconds, (double)n_silent / source_hz, between(seed, 90, 300), source_hz, between(seed, 1, 2)});
    test_write(folder, test_format("%s.lab", c->id), draw_labels(seed, c, seconds + 2.0 * n_silent / source_hz));
    return test_format(ENTRY("%s.wav", "%.*s", ", 'speaker': %d%s"), c->id, between(seed, 1, 12), "abcdefghijkl",
                       between(seed, 0, 2),
                       d->is_aligned ? test_format(", 'alignment_filepath': '%s.lab'", c->id) : "");
}

static void expect_only_short_clips_rejected(const draw *d, corpus c) {
    for (const cJSON *line = test_read_jsonl(c.dir, "rejected.jsonl")->child; line; line = line->next) {
        const clip *rejected = &d->clips[(int)test_number_at(line, "line") - 1];
        bool has_room = rejected->n_samples / d->hop_samples >= 30;
        bool is_click = rejected->n_samples < d->rate_hz / 20;
        if (is_click && strcmp(test_text_at(line, "code"), "audio_silent") == 0) continue;
        check(!has_room && strstr(" too_short too_many_tokens tokens_equal_frames no_voiced_frames ",
                                  test_format(" %s ", test_text_at(line, "code"))),
              "rejected: %s", compact(line));
    }
}

/* From the stored files alone: the frames are those of the source, and every boundary is within half a hop. */
static void expect_timing(const draw *d, const clip *c, const char *dir) {
    if (!test_exists(dir, test_format("audio/%s.wav", c->id))) return;
    assert_int_equal(test_read_audio(test_format("%s/audio/%s.wav", dir, c->id)).n_samples, c->n_samples);
    if (!d->is_aligned) return;
    tp_tensor durations = test_read_tensor(dir, "durations", c->id);
    assert_int_equal(durations.shape[0], c->n_labels);
    int64_t end = 0, n_frames = 1 + c->n_samples / d->hop_samples;
    for (int i = 0; i + 1 < c->n_labels; i++) {
        end += ((const int64_t *)durations.data)[i];
        double exact = fmin(c->ends_s[i] * d->rate_hz / d->hop_samples, (double)n_frames);
        check(fabs((double)end - exact) <= 0.5 + 1e-6, "label %d of clip %s ends at frame %lld, not %g", i, c->id,
              (long long)end, exact);
    }
}

static void play_round(uint64_t seed) {
    corpus c = corpus_at(test_format("%s/train.jsonl", test_folder()));
    draw d = {seed, .words = {"build", c.manifest, "-o", c.dir, "--device=cpu", "min_duration=0", "max_rejected=1"},
              .n_words = 7};
    draw_settings(&d);
    const char *lines = "";
    for (int i = 0; i < N_CLIPS; i++) lines = test_format("%s%s", lines, draw_clip(&d, i, c.in));
    set_manifest(c, lines);
    expect_exit(0, test_run((test_command){d.words}));
    expect_only_short_clips_rejected(&d, c);
    run_ttsprep(0, "verify", c.dir, "--deep", "--device=cpu");
    if (strcmp(d.layout, "nemo") != 0) return;
    expect_invariant(c.dir);
    for (int i = 0; i < N_CLIPS && !d.is_trimmed; i++) expect_timing(&d, &d.clips[i], c.dir);
}

static uint64_t round_in_play;

static void test_random_rounds(void **state) {
    (void)state;
    for (round_in_play = is_exhaustive() ? 500 : 20; round_in_play > 0; round_in_play--) play_round(round_in_play);
}

static int name_failed_round(void **state) {
    (void)state;
    if (round_in_play > 0) print_error("in the round with seed %llu\n", (unsigned long long)round_in_play);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test_teardown(test_random_rounds, name_failed_round)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
