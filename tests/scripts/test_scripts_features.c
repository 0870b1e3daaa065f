/* compute_features and compute_feature_stats. */
#include "scripts/workspace.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define SOURCE "--manifest_path=list.json", "--audio_dir=audio", "--feature_dir=f"
#define COMPUTE "compute_features", "--feature_config_path=features.yaml", SOURCE
#define STATS "compute_feature_stats", "--feature_config_path=features.yaml", SOURCE

static tp_tensor read_npy(const char *dir, const char *name) {
    tp_error err;
    size_t size;
    tp_tensor_file *file = test_keep(calloc(1, sizeof *file));
    const char *bytes = test_read(path_in(dir, name), &size);
    assert_ok(tp_npy_parse(file, name, bytes, size, &err));
    return file->tensors[0];
}

static void files_are_the_featurizers(void **state) {
    (void)state;
    const char *dir = make_workspace();
    test_write_speech(dir, "audio/low/a.wav", (test_speech){.seconds = 0.3, .silence_s = 0.1});
    assert_string_equal(run_script(0, dir, COMPUTE).out, "Computing: pitch\nComputing: energy\nComputing: mel\n");
    tp_tensor pitch = read_npy(dir, "f/pitch/low/a.npy"), mask = read_npy(dir, "f/voiced_mask/low/a.npy"),
              energy = read_npy(dir, "f/energy/low/a.npy"), mel = read_npy(dir, "f/mel_spec/low/a.npy");
    assert_true(mask.dtype == TP_BOOL && mel.n_dims == 2 && mel.shape[0] == 80 && mel.shape[1] == CLIP_FRAMES);
    assert_true(pitch.shape[0] == CLIP_FRAMES && mask.shape[0] == CLIP_FRAMES && energy.shape[0] == CLIP_FRAMES);
    const float *energies = energy.data;
    for (int t = 0; t < CLIP_FRAMES; t++) {
        double squares = 0;
        for (int m = 0; m < 80; m++) squares += pow(((const float *)mel.data)[m * CLIP_FRAMES + t], 2);
        check(fabs(energies[t] - sqrt(squares)) <= 1e-5 * sqrt(squares), "energy of frame %d", t);
        assert_int_equal(((const bool *)mask.data)[t], ((const float *)pitch.data)[t] != 0);
    }
    check(energies[0] == 0, "digital silence has an energy of %g", energies[0]);
    assert_true(energies[CLIP_FRAMES / 2] > 0);
}

static void a_stale_file_needs_overwrite(void **state) {
    (void)state;
    const char *dir = make_workspace();
    run_script(0, dir, COMPUTE);
    make_old(dir, "f/pitch/low/a.npy");
    make_old(dir, "f/pitch/high/a.npy");
    assert_string_equal(run_script(0, dir, COMPUTE).err, "");
    test_write_speech(dir, "audio/high/a.wav", (test_speech){.seconds = 1});
    const char *message = run_script(1, dir, COMPUTE).err;
    assert_contains(message, "list.json:3: high/a.wav: f/pitch/high/a.npy has another length");
    assert_contains(message, "add --overwrite");
    assert_true(is_old(dir, "f/pitch/high/a.npy"));
    run_script(0, dir, COMPUTE, "--overwrite");
    assert_true(is_old(dir, "f/pitch/low/a.npy"));
    assert_int_equal(read_npy(dir, "f/pitch/high/a.npy").shape[0], 1 + 22050 / 256);
}

/* Zeroes frames `first` up to `end` in every row of a file of floats. */
static void blank_frames(const char *dir, const char *name, int first, int end) {
    size_t size;
    tp_tensor tensor = read_npy(dir, name);
    char *bytes = (char *)test_read(path_in(dir, name), &size);
    size_t row_bytes = (size_t)tensor.shape[tensor.n_dims - 1] * sizeof(float);
    for (size_t row = size - (size_t)tp_tensor_count(&tensor) * sizeof(float); row < size; row += row_bytes)
        memset(bytes + row + (size_t)first * sizeof(float), 0, (size_t)(end - first) * sizeof(float));
    test_write_bytes(dir, name, bytes, size);
}

/* NeMo 2.5 and later give other edge frames, and librosa 1.0 now and then another voicing. */
static void files_of_later_versions_are_accepted(void **state) {
    (void)state;
    const char *dir = make_workspace();
    run_script(0, dir, COMPUTE);
    for (const char *const *name = WORDS("f/energy/low/a.npy", "f/mel_spec/low/a.npy"); *name; name++) {
        blank_frames(dir, *name, 0, 2);
        blank_frames(dir, *name, CLIP_FRAMES - 2, CLIP_FRAMES);
    }
    assert_true(((const float *)read_npy(dir, "f/pitch/low/a.npy").data)[8] > 0);
    blank_frames(dir, "f/pitch/low/a.npy", 8, 9);
    assert_string_equal(run_script(0, dir, COMPUTE).err, "");
    blank_frames(dir, "f/mel_spec/low/a.npy", 4, 12);
    assert_contains(run_script(1, dir, COMPUTE).err, "f/mel_spec/low/a.npy has values that do not fit");
}

static void faulty_entries_do_not_stop_the_rest(void **state) {
    (void)state;
    const char *dir = make_workspace();
    test_write_speech(dir, "audio/low/a.wave", (test_speech){0});
    test_write_speech(dir, "audio/stereo.wav", (test_speech){.n_channels = 2, .rate_hz = 16000});
    test_write_speech(dir, "audio/brief.wav", (test_speech){.seconds = 0.01});
    test_write_json(
        dir, "list.json",
        "{'audio_filepath': 'low/a.wav'}\n{'audio_filepath': 'low/a.wave'}\n{'audio_filepath': 'stereo.wav'}\n"
        "{'audio_filepath': 'brief.wav'}\n{'audio_filepath': '/elsewhere.wav'}\n{'text': 'a'}\n"
        "{'audio_filepath': 'gone.wav'}\n{'audio_filepath': 'high/a.wav'}\n{'audio_filepath': 'high/a.wav', 'offset': "
        "0.2}\n");
    const cJSON *json = test_parse_json(run_script(1, dir, COMPUTE, "--json").out),
                *findings = test_at(json, "findings");
    const char *codes[] = {"cache_collision", "stereo_audio", "too_short", "bad_path", "bad_field", "audio_missing"};
    assert_int_equal(cJSON_GetArraySize(findings), TP_COUNT(codes));
    for (int i = 0; i < (int)TP_COUNT(codes); i++)
        assert_string_equal(test_text_at(findings, test_format("%d/code", i)), codes[i]);
    assert_true(test_number_at(json, "files_written") == 4);
    assert_string_equal(test_text_at(findings, "1/severity"), "error");
    assert_int_equal(read_npy(dir, "f/pitch/high/a.npy").shape[0], CLIP_FRAMES);
}

static void other_featurizers_are_refused(void **state) {
    (void)state;
    const char *dir = make_workspace();
    const char *cases[][2] = {{"a: {_target_: MelSpectrogramFeaturizer, mel_norm: slaney}", "featurizers.a.mel_norm"},
                              {"a: {_target_: mine.Loudness}", "is not NeMo's"},
                              {"a: {_target_: PitchFeaturizer}, b: {_target_: PitchFeaturizer}", "second featurizer"},
                              {"a: {_target_: PitchFeaturizer, voiced_mask_name: pitch}", "two features are named"},
                              {"a: {_target_: PitchFeaturizer, sample_rate: 96000}", "win_length"},
                              {"", "no `featurizers`"}};
    for (size_t i = 0; i < TP_COUNT(cases); i++) {
        test_write(dir, "features.yaml", test_format("featurizers: {%s}\n", cases[i][0]));
        assert_contains(run_script(2, dir, COMPUTE).err, cases[i][1]);
    }
    assert_false(test_exists(dir, "f"));
}

static void statistics_follow_the_mask_and_the_offset(void **state) {
    (void)state;
    const char *dir = make_workspace();
    test_write_speech(dir, "audio/low/a.wav", (test_speech){.seconds = 0.3, .silence_s = 0.1});
    run_script(0, dir, COMPUTE);
    const float *energy = read_npy(dir, "f/energy/low/a.npy").data;
    const bool *mask = read_npy(dir, "f/voiced_mask/low/a.npy").data;
    double n_voiced = 0, voiced_sum = 0, part_sum = 0;
    for (int t = 0; t < CLIP_FRAMES; t++) {
        n_voiced += mask[t];
        voiced_sum += mask[t] ? energy[t] : 0;
        part_sum += t >= 4 && t < 4 + 18 ? energy[t] : 0; /* 0.05 s is frame 4.3, and 0.2 s is 17.2 frames */
    }
    assert_string_equal(run_script(0, dir, STATS).out, "Found featurizers for ['pitch', 'energy', 'mel'].\n");
    assert_true(fabs(test_number_at(test_read_json(dir, "feature_stats.json"), "7/energy_mean") -
                     voiced_sum / n_voiced) < 1e-5);

    assert_contains(run_script(2, dir, STATS).err, "add --overwrite");
    assert_contains(run_script(2, dir, STATS, "--manifest_path=list.json").err, "as many of each");
    assert_contains(run_script(2, dir, STATS, "--feature_names=pitch,mel_spec").err, "\"mel_spec\"");
    test_write_json(dir, "part.json",
                    "{'audio_filepath': 'low/a.wav', 'offset': 0.05, 'duration': 0.2, 'speaker': 'p'}\n");
    assert_contains(run_script(0, dir, STATS, "--manifest_path=part.json", "--audio_dir=audio", "--feature_dir=f",
                               "--mask_field=", "--overwrite")
                        .out,
                    "Will overwrite existing stats path: feature_stats.json\n");
    assert_true(fabs(test_number_at(test_read_json(dir, "feature_stats.json"), "p/energy_mean") - part_sum / 18) <
                1e-5);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(files_are_the_featurizers),
                                       cmocka_unit_test(a_stale_file_needs_overwrite),
                                       cmocka_unit_test(files_of_later_versions_are_accepted),
                                       cmocka_unit_test(faulty_entries_do_not_stop_the_rest),
                                       cmocka_unit_test(other_featurizers_are_refused),
                                       cmocka_unit_test(statistics_follow_the_mask_and_the_offset)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
