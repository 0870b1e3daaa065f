#include "scripts/workspace.h"

static void every_script_has_help(void **state) {
    (void)state;
    const char *names[][2] = {{"extract_sup_data", "-cp, --config-path"},
                              {"compute_features", "--dedupe_files"},
                              {"preprocess_audio", "--no-overwrite_audio"},
                              {"compute_speaker_stats", "pitch_stats.json"},
                              {"compute_feature_stats", "--mask_field"}};
    const char *overview = run_script(0, NULL, "--help").out;
    for (size_t i = 0; i < TP_COUNT(names); i++) {
        const char *help = run_script(0, NULL, test_format("NeMo/scripts/%s.py", names[i][0]), "--help").out;
        assert_contains(help, names[i][1]);
        assert_contains(help, "--jobs");
        assert_contains(overview, names[i][0]);
    }
    assert_contains(run_ttsprep(2, "nemo").err, "Usage");
    assert_contains(run_script(2, NULL, "create_speaker_map.py").err, "not a script that ttsprep replaces");
}

static void argparse_forms_are_taken(void **state) {
    (void)state;
    const char *dir = make_workspace();
    test_result result =
        run_script(0, dir, "compute_features.py", "--feature_c", "features.yaml", "--man=list.json", "-j", "2",
                   "--audio_dir", "./audio/", "--feature_dir=first", "--feature_dir=f", "--overwrite", "--no-overwrite",
                   "--de", "--num_workers", "-1", "--device=cpu", "--json");
    assert_true(test_number_at(test_parse_json(result.out), "files_written") == 8);
    assert_string_equal(test_text_at(test_parse_json(result.out), "device"), "cpu");
    assert_true(test_exists(dir, "f/pitch/low/a.npy") && !test_exists(dir, "first"));
}

static void faulty_command_lines_are_refused(void **state) {
    (void)state;
    const char *cases[][2] = {{"--feature=x", "start of several"},
                              {"--colour", "no option --colour"},
                              {"--audio_dir", "needs a value"},
                              {"--overwrite=1", "takes no value"},
                              {"--num_workers=two", "not a number"},
                              {"--num_workers=1.5", "not a whole number"},
                              {"--overwrite", "--feature_config_path is required"},
                              {"--device=tpu", "auto, cpu or cuda"},
                              {"-j", "needs a value"}};
    for (size_t i = 0; i < TP_COUNT(cases); i++)
        assert_contains(run_script(2, NULL, "compute_features", cases[i][0]).err, cases[i][1]);
    assert_contains(run_script(2, NULL, "compute_speaker_stats", "--manifest_path=m", "stray").err, "\"stray\"");
}

static void the_hydra_config_is_looked_for_here_then_beside_the_script(void **state) {
    (void)state;
    const char *dir = make_workspace();
    const char *message = run_script(2, dir, "extract_sup_data").err;
    assert_contains(message, "ljspeech/ds_conf/ds_for_fastpitch_align.yaml");
    assert_contains(message, "--config-path");
    run_script(0, dir, "extract_sup_data", "-cp", "conf", "-cn=ds.yaml");
    test_write(dir, "nemo/ljspeech/ds_conf/ds_for_fastpitch_align.yaml", test_read(path_in(dir, "conf/ds.yaml"), NULL));
    run_script(0, dir, "nemo/extract_sup_data.py", "dataset.sup_data_path=other", "+dataloader_params.num_workers=0");
    assert_true(test_exists(dir, "other/pitch/low_a.pt"));
    run_script(2, dir, "nemo/extract_sup_data.py", "no_such_key=1");
}

static void what_a_killed_run_left_is_cleared(void **state) {
    (void)state;
    const char *dir = make_workspace();
    const char *const *folders = WORDS("sup_data/pitch", "stats", "f/energy/low", "out/high", "lists", "built");
    run_ttsprep(0, "build", path_in(dir, "train.json"), "-o", path_in(dir, "built"));
    for (int round = 0; round < 2; round++) { /* the second finds every output in place */
        for (const char *const *folder = folders; *folder; folder++)
            test_write(dir, test_format("%s/.ttsprep-tmp-1-0", *folder), "half a file");
        run_script(0, dir, "extract_sup_data", "-cp", "conf", "-cn", "ds");
        run_script(0, dir, "compute_speaker_stats", "--manifest_path=train.json", "--pitch_stats_path=stats/p.json");
        run_script(0, dir, "compute_features", "--feature_config_path=features.yaml", "--manifest_path=list.json",
                   "--audio_dir=audio", "--feature_dir=f");
        run_script(0, dir, "preprocess_audio", "--input_manifest=list.json", "--input_audio_dir=audio",
                   "--output_manifest=lists/out.json", "--output_audio_dir=out", "--overwrite_manifest");
        run_ttsprep(0, "report", path_in(dir, "built"));
        for (const char *const *folder = folders; *folder; folder++)
            check(!test_exists(dir, test_format("%s/.ttsprep-tmp-1-0", *folder)), "one is left in %s", *folder);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_script_has_help), cmocka_unit_test(argparse_forms_are_taken),
        cmocka_unit_test(faulty_command_lines_are_refused), cmocka_unit_test(what_a_killed_run_left_is_cleared),
        cmocka_unit_test(the_hydra_config_is_looked_for_here_then_beside_the_script)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
