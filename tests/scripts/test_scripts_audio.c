/* preprocess_audio. */
#include "scripts/workspace.h"

#include <math.h>
#include <sndfile.h>

#define INPUT "preprocess_audio", "--input_manifest=list.json", "--input_audio_dir=audio", "--overwrite_manifest"
#define PROCESS INPUT, "--output_manifest=out.json", "--output_audio_dir=out"

static float peak_of(test_audio audio) {
    float peak = 0;
    for (int64_t i = 0; i < audio.n_samples; i++) peak = fmaxf(peak, fabsf(audio.samples[i]));
    return peak;
}

static void the_manifest_is_written_as_python_writes_it(void **state) {
    (void)state;
    const char *dir = make_workspace();
    test_write_speech(dir, "audio/b.wav", (test_speech){.seconds = 1, .n_channels = 2, .rate_hz = 48000});
    test_write_json(
        dir, "list.json",
        test_format("{'duration':9,'text':'Zo\\u00eb','audio_filepath':'%s/audio/b.wav','id':12345678901234567890}\n"
                    "{'audio_filepath': '%s/audio/low/a.wav'}\nnot read\n",
                    dir, dir));
    test_result result = run_script(0, dir, PROCESS, test_format("--input_audio_dir=%s/audio", dir), "--max_entries=2",
                                    "--output_sample_rate=16000", "--output_format=flac", "--volume_level=0.5",
                                    "--min_duration=0.6", "--filter_file=short.json");
    assert_string_equal(result.out,
                        "Duration of original audio: 0.00 hours\nDuration of processed audio: 0.00 hours\n");
    assert_string_equal(
        test_read(path_in(dir, "out.json"), NULL),
        "{\"duration\": 1.0, \"text\": \"Zoë\", \"audio_filepath\": \"out/b.flac\", \"id\": 12345678901234567890}\n");
    assert_string_equal(test_read(path_in(dir, "short.json"), NULL),
                        "{\"audio_filepath\": \"out/low/a.flac\", \"duration\": 0.5}\n");
    test_audio audio = test_read_audio(path_in(dir, "out/b.flac"));
    assert_true(audio.rate_hz == 16000 && audio.n_channels == 1 && audio.n_samples == 16000);
    assert_true(fabsf(peak_of(audio) - 0.5F) <= 1.0F / 32768);
}

static void trimming_keeps_the_runs_of_sound_and_the_level(void **state) {
    (void)state;
    const char *dir = make_workspace();
    static float samples[20000], silence[4000];
    samples[2020] = 0.25F; /* a click, which is in only two frames */
    for (int i = 8020; i < 12020; i++) samples[i] = i % 2 ? 0.25F : -0.25F;
    test_write_samples(dir, "audio/low/a.wav", samples, TP_COUNT(samples), (test_speech){.rate_hz = 10000});
    test_write_samples(dir, "audio/high/a.wav", silence, TP_COUNT(silence), (test_speech){.rate_hz = 10000});
    test_write(
        dir, "trim.yaml",
        "{_target_: EnergyAudioTrimmer, speech_frame_threshold: 3, trim_win_length: 200, trim_hop_length: 100}\n");
    const char *warnings = run_script(0, dir, PROCESS, "--trim_config_path=trim.yaml", "--filter_file=short.json").err;
    assert_contains(warnings, "trimmer_gain");
    assert_contains(warnings, "high/a.wav: no sound is left");
    test_audio audio = test_read_audio(path_in(dir, "out/low/a.wav"));
    assert_int_equal(audio.n_samples, (122 - 80) * 100 + 2 * 1000); /* frames 80 to 121 hear it, and 0.1 s each side */
    assert_true(audio.samples[1019] == 0 && audio.samples[1020] == -0.25F && peak_of(audio) == 0.25F);
    assert_true(test_number_at(test_read_jsonl(dir, "short.json"), "0/original_duration") == 0.4);
    assert_false(test_exists(dir, "out/high/a.wav"));
}

static void audio_of_another_rate_is_not_passed_off(void **state) {
    (void)state;
    const char *dir = make_workspace();
    run_script(0, dir, PROCESS);
    make_old(dir, "out/low/a.wav");
    make_old(dir, "out.json");
    run_script(0, dir, PROCESS);
    run_script(0, dir, PROCESS, "--overwrite_audio");
    assert_contains(run_script(1, dir, PROCESS, "--output_sample_rate=16000").err, "another sample rate");
    assert_contains(run_script(1, dir, PROCESS, "--volume_level=0.1").err, "add --overwrite_audio");
    assert_true(is_old(dir, "out/low/a.wav") && is_old(dir, "out.json"));
    run_script(0, dir, PROCESS, "--output_sample_rate=16000", "--overwrite_audio");
    assert_int_equal(test_read_audio(path_in(dir, "out/low/a.wav")).rate_hz, 16000);
}

static void audio_is_turned_down_rather_than_clipped(void **state) {
    (void)state;
    const char *dir = make_workspace();
    static float loud[4000], clipped[4000];
    for (int i = 0; i < 4000; i++) {
        loud[i] = 1.0009F * sinf((float)i / 10); /* so little over that reading leaves it, like an overshoot */
        clipped[i] = fmaxf(-1, fminf(1, loud[i]));
    }
    test_speech floats = {.format = SF_FORMAT_WAV | SF_FORMAT_FLOAT};
    test_write_samples(dir, "audio/low/a.wav", loud, TP_COUNT(loud), floats);
    for (int round = 0; round < 2; round++) assert_string_equal(run_script(0, dir, PROCESS).err, "");
    test_audio audio = test_read_audio(path_in(dir, "out/low/a.wav"));
    for (int i = 0; i < 4000; i++) check(fabsf(audio.samples[i] - loud[i] / 1.0009F) < 1e-4F, "sample %d", i);

    test_write_samples(dir, "out/low/a.wav", clipped, TP_COUNT(clipped), floats);
    assert_contains(run_script(0, dir, PROCESS).err, "add --overwrite_audio to write it unclipped");
}

static void cancelling_channels_and_floats_at_integer_scale_keep_their_sound(void **state) {
    (void)state;
    const char *dir = make_workspace();
    static float tone[4000], opposed[4000][2], scaled[4000];
    for (int i = 0; i < 4000; i++) {
        opposed[i][0] = tone[i] = 0.5F * sinf((float)i / 10);
        opposed[i][1] = -tone[i];
        scaled[i] = 32768 * tone[i];
    }
    test_write_samples(dir, "audio/low/a.wav", opposed[0], TP_COUNT(tone), (test_speech){.n_channels = 2});
    test_write_samples(dir, "audio/high/a.wav", scaled, TP_COUNT(tone),
                       (test_speech){.format = SF_FORMAT_WAV | SF_FORMAT_FLOAT});
    run_script(0, dir, PROCESS);
    const char *names[] = {"out/low/a.wav", "out/high/a.wav"};
    for (size_t n = 0; n < TP_COUNT(names); n++) {
        test_audio audio = test_read_audio(path_in(dir, names[n]));
        for (int i = 0; i < 4000; i++) check(fabsf(audio.samples[i] - tone[i]) < 1e-4F, "%s: sample %d", names[n], i);
    }
}

static void every_format_reads_back(void **state) {
    (void)state;
    const char *dir = make_workspace(), *formats[] = {"flac", "aiff", "au", "caf", "w64", "rf64", "ogg", "mp3"};
    for (size_t i = 0; i < TP_COUNT(formats); i++) {
        run_script(0, dir, PROCESS, "--output_format", formats[i]);
        const char *json = run_script(0, dir, PROCESS, "--output_format", formats[i], "--json").out;
        assert_true(test_number_at(test_parse_json(json), "files_written") == 0);
        assert_true(test_exists(dir, test_format("out/low/a.%s", formats[i])));
    }
}

static void inputs_are_never_replaced(void **state) {
    (void)state;
    const char *dir = make_workspace();
    make_old(dir, "audio/low/a.wav");
    make_old(dir, "list.json");
    const char *options[] = {test_format("--output_audio_dir=%s/audio", dir), "--output_manifest=list.json",
                             "--filter_file=list.json"};
    for (size_t i = 0; i < TP_COUNT(options); i++)
        assert_contains(run_script(2, dir, PROCESS, options[i], "--overwrite_audio", "--volume_level=1").err,
                        "it is an input");
    assert_true(is_old(dir, "audio/low/a.wav") && is_old(dir, "list.json"));

    test_write(dir, "trim.yaml", "_target_: nemo.collections.tts.parts.preprocessing.audio_trimming.VadAudioTrimmer\n");
    assert_contains(run_script(2, dir, PROCESS, "--trim_config_path=trim.yaml").err, "neural network");
    assert_contains(run_script(2, dir, PROCESS, "--volume_level=2").err, "0 to 1");
    assert_contains(run_script(2, dir, PROCESS, "--output_format=m4a").err, "flac");
    assert_contains(run_script(2, dir, PROCESS, "--output_manifest=train.json", "--no-overwrite_manifest").err,
                    "exists");
    assert_false(test_exists(dir, "out"));
}

static void parts_keep_their_duration_and_faults_are_left_out(void **state) {
    (void)state;
    const char *dir = make_workspace();
    test_write_speech(dir, "audio/low/a.wave", (test_speech){0});
    test_write_json(
        dir, "list.json",
        "{'audio_filepath': 'low/a.wav'}\n{'audio_filepath': 'low/a.wave'}\n{'audio_filepath': 'gone.wav'}\n"
        "{'audio_filepath': 'low/a.wav', 'offset': 0.1, 'duration': 0.125}\n");
    const char *errors = run_script(1, dir, PROCESS).err;
    assert_contains(errors, "list.json:2: low/a.wave: an earlier entry");
    assert_contains(errors, "list.json:3: audio/gone.wav");
    const cJSON *kept = test_read_jsonl(dir, "out.json");
    assert_int_equal(cJSON_GetArraySize(kept), 2);
    assert_true(test_number_at(kept, "0/duration") == 0.5 && test_number_at(kept, "1/duration") == 0.125);
    assert_contains(run_script(1, dir, PROCESS, "--trim_config_path=trim.yaml").err, "offset_ignored");
    assert_int_equal(cJSON_GetArraySize(test_read_jsonl(dir, "out.json")), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_manifest_is_written_as_python_writes_it),
        cmocka_unit_test(trimming_keeps_the_runs_of_sound_and_the_level),
        cmocka_unit_test(audio_of_another_rate_is_not_passed_off),
        cmocka_unit_test(audio_is_turned_down_rather_than_clipped),
        cmocka_unit_test(cancelling_channels_and_floats_at_integer_scale_keep_their_sound),
        cmocka_unit_test(every_format_reads_back),
        cmocka_unit_test(inputs_are_never_replaced),
        cmocka_unit_test(parts_keep_their_duration_and_faults_are_left_out)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
