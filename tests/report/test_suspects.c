/* Judging suspects in builds of made-up speech. tests/report/test_planted.py does so on recorded speech. */
#include "build/corpus.h"

#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { N_SYLLABLES = 10, SYLLABLE_SAMPLES = 3000, EDGE_SAMPLES = 3000, N_CLIPS = 12 };
enum { N_SAMPLES = N_SYLLABLES * SYLLABLE_SAMPLES + 2 * EDGE_SAMPLES };

#define WORDS_SAID "the same few words again"

/* A field left 0 makes an ordinary clip. */
typedef struct {
    double gain, f0_hz, offset, ceiling;
    double right; /* if set, a second channel is the first times this */
    bool is_dull; /* without the hiss that reaches the highest frequencies */
    uint64_t seed;
    const char *text, *speaker;
} voice;

static void speak(voice v, float *x) {
    double phase = 0, height = 0, skew = 1;
    for (int i = 0; i < N_SAMPLES; i++) {
        int spoken = i - EDGE_SAMPLES;
        if (spoken % SYLLABLE_SAMPLES == 0) {
            height = spoken >= 0 && spoken < N_SYLLABLES * SYLLABLE_SAMPLES ? test_uniform(&v.seed, 0.1, 0.2) : 0;
            skew = test_uniform(&v.seed, 0.3, 2);
        }
        double swell = height * sin(M_PI * pow((double)(i % SYLLABLE_SAMPLES) / SYLLABLE_SAMPLES, skew));
        double hiss = test_uniform(&v.seed, -1, 1) * (v.is_dull ? 1e-5 : 3e-4 + 0.05 * swell);
        phase += 2 * M_PI * (v.f0_hz ? v.f0_hz : 150) / RATE_HZ;
        double value = (v.gain ? v.gain : 1) * (swell * (sin(phase) + sin(2 * phase) / 2) + hiss) + v.offset;
        value = v.ceiling ? fmax(-v.ceiling, fmin(v.ceiling, value)) : value;
        *x++ = (float)value;
        if (v.right) *x++ = (float)(v.right * value);
    }
}

static corpus corpus_of(const voice *voices, int count) {
    static float samples[2 * N_SAMPLES];
    const char *folder = test_folder(), *lines = "";
    for (int i = 0; i < count; i++) {
        voice v = voices[i];
        v.seed = v.seed ? v.seed : (uint64_t)i + 1;
        speak(v, samples);
        test_write_samples(folder, test_format("%d.wav", i), samples, N_SAMPLES,
                           (test_speech){.n_channels = v.right ? 2 : 1});
        lines = test_format("%s" ENTRY("%d.wav", "%s", ", 'speaker': '%s'"), lines, i, v.text ? v.text : WORDS_SAID,
                            v.speaker ? v.speaker : "a");
    }
    return corpus_at(test_write_json(folder, "train.jsonl", lines));
}

/* "ID:CODE" with each suspect's gravest reason, in the order of the manifest. */
static const char *suspects(corpus c) {
    const cJSON *lines = test_read_jsonl(c.dir, "suspects.jsonl");
    const char *list = "";
    for (int line = 1; line <= 3 * N_CLIPS; line++)
        for (const cJSON *s = lines->child; s; s = s->next)
            if (test_number_at(s, "line") == line)
                list = test_format("%s%s%s:%s", list, *list ? " " : "", test_text_at(s, "id"),
                                   test_text_at(s, "reasons/0/code"));
    return list;
}

static void test_each_fault_is_named(void **state) {
    (void)state;
    const voice voices[2 * N_CLIPS] = {{.gain = 0.05},
                                       {.offset = 0.05},
                                       {.ceiling = 0.15},
                                       {.right = -0.5},
                                       {.right = 0.5},
                                       {.f0_hz = 260},
                                       {.text = "yes"},
                                       {.seed = 99},
                                       {.seed = 99},
                                       {.seed = 98},
                                       {.seed = 98, .gain = 0.8, .text = "some other words for it"},
                                       {.is_dull = true},
                                       {.gain = 1e-9},
                                       {.text = WORDS_SAID " and then a great many more of them"}};
    corpus c = corpus_of(voices, TP_COUNT(voices));
    const cJSON *report = build(c, 0, "features=[pitch]");
    assert_string_equal(suspects(c), "0:quiet 1:dc_offset 2:clipping 5:high_pitch 6:slow 8:duplicate "
                                     "9:duplicate 10:duplicate 11:narrow_band 13:fast");
    assert_int_equal(test_number_at(report, "counts/suspects"), 10);
    expect_counts(report, 23, 0, 0, 1);
    assert_contains(test_text_at(finding(report, "suspect"), "message"), "it is quiet, at -4");
    double above = INFINITY, rank = 0;
    for (const cJSON *s = test_read_jsonl(c.dir, "suspects.jsonl")->child; s; s = s->next) {
        check(test_number_at(s, "rank") == ++rank && test_number_at(s, "score") <= above, "rank %g", rank);
        above = test_number_at(s, "score");
    }
}

static void test_speakers_are_judged_apart(void **state) {
    (void)state;
    voice voices[2 * N_CLIPS + 2] = {0};
    for (int i = 0; i < N_CLIPS; i++) voices[i] = (voice){.gain = i ? 0.2 : 1, .f0_hz = 90, .speaker = "soft"};
    voices[TP_COUNT(voices) - 2] = (voice){.f0_hz = 400, .speaker = "child"}; /* too few clips for a norm */
    voices[TP_COUNT(voices) - 1] = (voice){.f0_hz = 400, .speaker = "child", .offset = 0.1};
    corpus c = corpus_of(voices, TP_COUNT(voices));
    build(c, 0, "features=[pitch]");
    assert_string_equal(suspects(c), "0:loud 25:dc_offset");
}

static void test_what_all_share_makes_one_warning_and_no_suspect(void **state) {
    (void)state;
    voice voices[N_CLIPS] = {0};
    const cJSON *report = build(corpus_of(voices, N_CLIPS), 0, "features=[]");
    assert_null(strstr(compact(test_at(report, "findings")), "often_"));
    for (int i = 0; i < N_CLIPS; i++) voices[i].is_dull = true;
    report = build(corpus_of(voices, N_CLIPS), 0, "features=[]");
    assert_contains(test_text_at(finding(report, "often_narrow_band"), "message"), "12 of 12 clips");
    assert_int_equal(test_number_at(report, "counts/suspects"), 0);
    for (int i = 0; i < N_CLIPS; i++) voices[i] = (voice){.ceiling = 0.1};
    report = build(corpus_of(voices, N_CLIPS), 0, "features=[]");
    assert_contains(test_text_at(finding(report, "often_clipped"), "message"), "12 of 12 clips");
    assert_int_equal(test_number_at(report, "counts/suspects"), 0);
}

static void test_a_tiny_corpus_is_judged_only_on_what_needs_no_norm(void **state) {
    (void)state;
    const voice voices[] = {{.gain = 0.05}, {.ceiling = 0.1}, {.gain = 1e-9}, {.right = -1}, {.gain = 1}};
    corpus c = corpus_of(voices, TP_COUNT(voices));
    set_manifest(c, ENTRY("0.wav", "a", "") ENTRY("1.wav", "a", "") "{'audio_filepath': '2.wav'}\n" ENTRY(
                        "3.wav", "a", "") ENTRY("4.wav", "a", ""));
    build(c, 0, "features=[]", "tokenizer=null"); /* silence is kept only where it has no transcript */
    assert_string_equal(suspects(c), "1:clipping 2:no_speech");
}

static void test_dropping_keeps_the_files_and_redoes_nothing(void **state) {
    (void)state;
    corpus c = corpus_of((const voice[N_CLIPS]){[3] = {.gain = 0.05}, [7] = {.f0_hz = 300}}, N_CLIPS);
    double mean_hz = test_number_at(build(c, 0), "pitch_mean");
    const snapshot *with_all = take_snapshot(c.dir);
    const cJSON *report = build(c, 0, "drop_suspects=true", "max_rejected=0");
    expect_counts(report, 0, 10, 2, 0);
    assert_string_equal(rejections(c), "4:suspect 8:suspect");
    assert_int_equal(cJSON_GetArraySize(test_read_jsonl(c.dir, "train.jsonl")), 10);
    check(test_number_at(report, "pitch_mean") < mean_hz - 5, "the statistics still count a suspect");
    assert_string_equal(changed_files(with_all, take_snapshot(c.dir)),
                        "~measures.jsonl ~nemo.args ~pitch_stats.json ~rejected.jsonl ~suspects.jsonl ~train.jsonl");
    run_ttsprep(0, "verify", c.dir, "--strict");
    expect_fresh_bytes(c, "drop_suspects=true");

    int watch = watch_recordings(c.in);
    expect_counts(build(c, 0, "drop_suspects=true"), 0, 10, 2, 0);
    expect_counts(build(c, 0, "drop_suspects=true", "suspect_score=50"), 0, 12, 0, 0);
    expect_counts(build(c, 0), 0, 12, 0, 0);
    assert_int_equal(count_opened_recordings(watch), 0);
    assert_string_equal(changed_bytes(with_all, take_snapshot(c.dir)), "");
}

static void test_a_dropped_suspect_goes_with_its_entry(void **state) {
    (void)state;
    corpus c = corpus_of((const voice[]){{.gain = 1}, {.ceiling = 0.1}}, 2);
    expect_counts(build(c, 0, "drop_suspects=true"), 1, 0, 1, 0);
    assert_true(test_exists(c.dir, "audio/1.wav"));
    set_manifest(c, ENTRY("0.wav", WORDS_SAID, ""));
    build(c, 0, "drop_suspects=true");
    assert_false(test_exists(c.dir, "audio/1.wav"));
}

static void test_shards_and_the_other_trainers_lists(void **state) {
    (void)state;
    corpus c = corpus_of((const voice[N_CLIPS]){[2] = {.seed = 77}, [3] = {.seed = 77}, [8] = {.gain = 0.05}}, N_CLIPS);
    for (const char *const *shard = WORDS("0/2", "1/2"); *shard; shard++)
        run_ttsprep(0, "build", c.manifest, "-o", c.dir, "--shard", *shard, "layout=fastpitch_dle",
                    "features=[log_mel,pitch]", "drop_suspects=true");
    expect_counts(test_parse_json(run_ttsprep(0, "merge", c.dir, "--json").out), 0, 10, 2, 0);
    assert_string_equal(suspects(c), "3:duplicate 8:quiet");
    const char *list = test_read(test_format("%s/train.txt", c.dir), NULL);
    assert_true(strstr(list, "/2.pt") && !strstr(list, "/3.pt") && !strstr(list, "/8.pt"));
    run_ttsprep(0, "verify", c.dir);
    expect_fresh_bytes(c, "layout=fastpitch_dle", "features=[log_mel,pitch]", "drop_suspects=true");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_each_fault_is_named),
        cmocka_unit_test(test_speakers_are_judged_apart),
        cmocka_unit_test(test_what_all_share_makes_one_warning_and_no_suspect),
        cmocka_unit_test(test_a_tiny_corpus_is_judged_only_on_what_needs_no_norm),
        cmocka_unit_test(test_dropping_keeps_the_files_and_redoes_nothing),
        cmocka_unit_test(test_a_dropped_suspect_goes_with_its_entry),
        cmocka_unit_test(test_shards_and_the_other_trainers_lists),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
