/* extract_sup_data and compute_speaker_stats. */
#include "base/file.h"
#include "scripts/workspace.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define EXTRACT "extract_sup_data", "--config-path=conf", "--config-name=ds"
#define STATS "compute_speaker_stats", "--manifest_path=train.json"

static double printed(const char *out, const char *label) {
    assert_contains(out, label);
    return strtod(strstr(out, label) + strlen(label), NULL);
}

static void statistics_describe_the_files(void **state) {
    (void)state;
    const char *dir = make_workspace(), *ids[] = {"low_a", "high_a"};
    test_result result = run_script(0, dir, EXTRACT, "dataset.sup_data_types=[log_mel,pitch,energy]");
    assert_string_equal(result.err, "");
    assert_contains(result.out, "Processing train.json:\nPITCH_MEAN=");
    assert_int_equal(test_read_tensor(dir, "log_mel", "low_a").shape[2], CLIP_FRAMES);
    double n = 0, sum = 0, squares = 0, highest = 0;
    for (int i = 0; i < 2; i++) {
        tp_tensor pitch = test_read_tensor(dir, "pitch", ids[i]);
        assert_int_equal(pitch.shape[0], CLIP_FRAMES);
        for (int t = 0; t < CLIP_FRAMES; t++) {
            double hz = ((const float *)pitch.data)[t];
            n += hz != 0;
            sum += hz;
            squares += hz * hz;
            highest = fmax(highest, hz);
        }
    }
    assert_true(fabs(printed(result.out, "PITCH_MEAN=") - sum / n) < 1e-4);
    assert_true(fabs(printed(result.out, ", PITCH_STD=") - sqrt((squares - sum * sum / n) / (n - 1))) < 1e-4);
    assert_true(printed(result.out, ", PITCH_MAX=") == highest);

    assert_string_equal(run_script(0, dir, STATS).out, "");
    const cJSON *stats = test_read_json(dir, "pitch_stats.json");
    assert_true(test_number_at(stats, "default/pitch_mean") == printed(result.out, "PITCH_MEAN="));
    assert_string_equal(stats->child->next->string, "7");
    assert_true(fabs(test_number_at(stats, "7/pitch_mean") - 110) < 10);
    assert_true(fabs(test_number_at(stats, "3/pitch_mean") - 220) < 20);
}

/* Saves the clip's pitch again as a person's own tracker might: in doubles, `factor` times as high. */
static const char *plant_pitch(const char *dir, const char *id, double factor) {
    tp_error err;
    tp_pt_encoder encoder = {0};
    tp_tensor pitch = test_read_tensor(dir, "pitch", id);
    double values[CLIP_FRAMES];
    for (int t = 0; t < CLIP_FRAMES; t++) values[t] = factor * ((const float *)pitch.data)[t];
    pitch.dtype = TP_FLOAT64;
    pitch.data = values;
    const char *name = test_format("sup_data/pitch/%s.pt", id);
    assert_ok(tp_pt_encode(&encoder, &pitch, &err));
    assert_ok(tp_file_write(path_in(dir, name), encoder.pieces, TP_COUNT(encoder.pieces), NULL, &err));
    tp_pt_encoder_free(&encoder);
    make_old(dir, name);
    return name;
}

static void a_persons_own_pitch_is_kept_and_measured(void **state) {
    (void)state;
    const char *dir = make_workspace(), *lines = test_read(path_in(dir, "train.json"), NULL);
    test_write(dir, "train.json", test_format("%s%s", lines, strchr(lines, '\n') + 1)); /* the second clip twice */
    const char *first = run_script(0, dir, EXTRACT).out;
    const char *low = plant_pitch(dir, "low_a", 1.01), *high = plant_pitch(dir, "high_a", 1.01);
    test_result result = run_script(0, dir, EXTRACT);
    assert_contains(result.err, "high_a.pt differs from what this run computes, and was kept");
    assert_contains(result.err, "--overwrite");
    assert_true(is_old(dir, low) && is_old(dir, high));
    for (const char *const *label = WORDS("PITCH_MEAN=", "PITCH_STD=", "PITCH_MIN=", "PITCH_MAX="); *label; label++)
        check(fabs(printed(result.out, *label) / printed(first, *label) - 1.01) < 1e-5, "%s", *label);
    assert_string_equal(run_script(0, dir, EXTRACT, "--overwrite").out, first);
    assert_string_equal(run_script(0, dir, EXTRACT).err, "");
}

static void a_file_that_would_spoil_training_is_kept_and_fails(void **state) {
    (void)state;
    const char *dir = make_workspace();
    run_script(0, dir, EXTRACT);
    const char *low = plant_pitch(dir, "low_a", NAN), *high = plant_pitch(dir, "high_a", 1);
    test_write_speech(dir, "audio/high/a.wav", (test_speech){.f0_hz = 300});
    const char *errors = run_script(1, dir, EXTRACT).err;
    assert_contains(errors, "low_a.pt has a NaN");
    assert_contains(errors, "high_a.pt has values that do not fit this audio");
    errors = run_script(1, dir, EXTRACT, "dataset.hop_length=128").err;
    assert_contains(errors, "pitch_hop");
    assert_contains(errors, "low_a.pt has another length");
    assert_true(is_old(dir, low) && is_old(dir, high));
    assert_string_equal(run_script(0, dir, EXTRACT, "dataset.hop_length=128", "--overwrite", "--quiet").err, "");
    assert_int_equal(test_read_tensor(dir, "pitch", "low_a").shape[0], 1 + CLIP_SAMPLES / 128);
}

static void faulty_entries_do_not_stop_the_rest(void **state) {
    (void)state;
    const char *dir = make_workspace();
    test_write_speech(dir, "audio/low_a.wav", (test_speech){0});
    test_write_speech(dir, "audio/stereo.wav", (test_speech){.n_channels = 2});
    test_write_speech(dir, "audio/wordy.wav", (test_speech){.seconds = 0.1});
    test_write_speech(dir, "audio/brief.wav", (test_speech){.seconds = 0.05});
    test_write_json(dir, "train.json",
                    "{'audio_filepath': 'audio/low/a.wav', 'text': 'a', 'duration': 0.5}\n"
                    "{'audio_filepath': 'audio/low_a.wav', 'text': 'a', 'duration': 0.5}\n"
                    "{'audio_filepath': 'audio/stereo.wav', 'text': 'a', 'duration': 0.5}\n"
                    "{'audio_filepath': 'audio/gone.wav', 'text': 'a', 'duration': 0.5}\n"
                    "{'audio_filepath': \n"
                    "{'audio_filepath': 'audio/wordy.wav', 'text': 'far too many letters', 'duration': 0.1}\n"
                    "{'audio_filepath': 'audio/brief.wav', 'text': 'a', 'duration': 0.05}\n"
                    "{'audio_filepath': 'audio/high/a.wav', 'text': 'a', 'duration': 0.5}\n");
    const cJSON *json = test_parse_json(run_script(1, dir, EXTRACT, "--json").out),
                *findings = test_at(json, "findings");
    const char *codes[] = {"cache_collision", "stereo_audio", "audio_missing", "bad_json", "too_many_tokens"};
    assert_int_equal(cJSON_GetArraySize(findings), TP_COUNT(codes));
    for (int i = 0; i < (int)TP_COUNT(codes); i++) {
        assert_string_equal(test_text_at(findings, test_format("%d/code", i)), codes[i]);
        assert_true(test_number_at(findings, test_format("%d/line", i)) == i + 2);
        assert_true(strlen(test_text_at(findings, test_format("%d/fix", i))) > 0);
    }
    assert_true(test_number_at(json, "files_written") == 1 && test_exists(dir, "sup_data/pitch/high_a.pt"));
}

static void what_cannot_work_writes_nothing(void **state) {
    (void)state;
    const char *dir = make_workspace();
    assert_contains(run_script(2, dir, EXTRACT, "dataset.sample_rate=96000").err, "win_length");
    assert_contains(run_script(2, dir, EXTRACT, "dataset.sup_data_types=[energy]").err, "lacks pitch");
    assert_contains(run_script(2, dir, EXTRACT, "+dataset.segment_max_duration=3").err, "not supported");
    assert_contains(run_script(1, dir, EXTRACT, "manifest_filepath=gone.json").err, "gone.json");
    test_write_json(dir, "train.json",
                    test_format("{'audio_filepath': 'audio/low/a.wav', 'text': 'a'}\n"
                                "{'audio_filepath': '%s/audio/high/a.wav', 'text': 'a'}\n",
                                dir));
    assert_contains(run_script(1, dir, EXTRACT).err, "some audio paths are absolute");
    assert_false(test_exists(dir, "sup_data"));
}

static void speaker_stats_say_what_they_lack(void **state) {
    (void)state;
    const char *dir = make_workspace();
    assert_contains(run_script(1, dir, STATS).err, "run extract_sup_data first");
    run_script(0, dir, EXTRACT);
    assert_contains(run_script(2, dir, STATS, "--pitch_stats_path=./train.json").err, "it is an input");
    run_script(0, dir, STATS);
    make_old(dir, "pitch_stats.json");
    test_write(dir, "sup_data/pitch/high_a.pt", "");
    assert_contains(run_script(1, dir, STATS).err, "tensor_empty");
    assert_true(is_old(dir, "pitch_stats.json"));
    assert_int_equal(unlink(path_in(dir, "sup_data/pitch/high_a.pt")), 0);
    assert_contains(run_script(0, dir, STATS).err, "train.json:2: sup_data/pitch/high_a.pt");
    assert_null(test_find(test_read_json(dir, "pitch_stats.json"), "3"));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(statistics_describe_the_files),
                                       cmocka_unit_test(a_persons_own_pitch_is_kept_and_measured),
                                       cmocka_unit_test(a_file_that_would_spoil_training_is_kept_and_fails),
                                       cmocka_unit_test(faulty_entries_do_not_stop_the_rest),
                                       cmocka_unit_test(what_cannot_work_writes_nothing),
                                       cmocka_unit_test(speaker_stats_say_what_they_lack)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
