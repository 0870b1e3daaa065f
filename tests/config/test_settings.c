/* Reading, printing and checking settings. */
#include "config/advice.h"
#include "config/config_file.h"
#include "support/support.h"
#include "trainers/registry.h"

#include <string.h>

static tp_settings settings;

static int reset(void **state) {
    (void)state;
    tp_error err;
    tp_settings_free(&settings);
    return (int)tp_settings_init(&settings, tp_layouts, &err);
}

static void assign(const char *assignment) {
    tp_error err;
    assert_ok(tp_settings_assign(&settings, assignment, &err));
}

static const char *printed(const tp_settings *values) {
    tp_buf text = {0};
    tp_settings_write(values, &(tp_json){.out = &text}, NULL);
    return test_keep(text.data);
}

static void test_defaults_are_fastpitchs(void **state) {
    reset(state);
    tp_mel_spec mel = tp_settings_mel(&settings);
    assert_memory_equal(&mel.grid, (&(tp_grid){22050, 1024, 1024, 256}), sizeof mel.grid);
    assert_true(mel.n_mels == 80 && mel.low_hz == 0 && mel.high_hz == 8000 && mel.window == TP_WINDOW_HANN);
    assert_true(settings.pad_with_space && !settings.trim && !settings.link_audio && settings.max_rejected == 0.1);
    assert_string_equal(settings.tokenizer, "auto");
    assert_contains(printed(&settings), "\"features\": [\"log_mel\", \"pitch\", \"energy\", \"align_prior_matrix\"]");
}

static void test_null_has_nemos_meanings(void **state) {
    reset(state);
    assign("n_fft=2048");
    assign("win_length=null");
    assign("hop_length=None");
    assign("highfreq=");
    tp_mel_spec mel = tp_settings_mel(&settings);
    assert_true(mel.grid.win_samples == 2048 && mel.grid.hop_samples == 512 && mel.high_hz == 11025);
}

static void test_bad_values_change_nothing(void **state) {
    static const char *const cases[][3] = {
        {"n_fft=1024.5", "bad_setting", "whole number from 16"},
        {"sample_rate=22,050", "bad_setting", "sample_rate=22,050"},
        {"sample_rate=null", "bad_setting", "whole number"},
        {"hop_length=0", "bad_setting", "or null"},
        {"max_rejected=10", "bad_setting", "from 0 to 1"},
        {"lowfreq=nan", "bad_setting", "a number"},
        {"tokenizer_options={\"a\": 01}", "bad_setting", "a JSON object"},
        {"punct=1", "bad_setting", "true or false"},
        {"resampler=soxr", "bad_setting", "soxr_hq, sinc_best"},
        {"features=[pitch,mel]", "bad_setting", "log_mel"},
        {"trim", "bad_setting", "key=value"},
        {"n_mel=80", "unknown_setting", "did you mean n_mels?"},
        {"n_window_stride=256", "unknown_setting", "did you mean hop_length?"},
    };
    tp_error err;
    reset(state);
    const char *before = printed(&settings);
    for (size_t i = 0; i < TP_COUNT(cases); i++)
        assert_fails(tp_settings_assign(&settings, cases[i][0], &err), TP_ERR_USAGE, cases[i][1], cases[i][2]);
    assert_string_equal(printed(&settings), before);
}

static void test_printed_settings_read_back(void **state) {
    tp_error err;
    tp_settings copy;
    reset(state);
    assign("features=['pitch', 'p_voiced']");
    assign("pitch_fmin=71.12345678901234");
    assign("alignments=my \"labels\"=1");
    assign("tokenizer=null");
    assign("trim=True");
    assert_int_equal(settings.features, TP_BIT(TP_KIND_PITCH) | TP_BIT(TP_KIND_P_VOICED));
    assert_ok(tp_settings_copy(&copy, &settings, &err));
    reset(state);
    assert_ok(tp_config_apply(test_write(test_folder(), "mine.json", printed(&copy)), &settings, &err));
    assert_string_equal(printed(&settings), printed(&copy));
    assert_true(settings.trim && !settings.tokenizer && settings.pitch_min_hz == 71.12345678901234);
    tp_settings_free(&copy);
}

static void test_presets_are_their_files_and_work(void **state) {
    static const int rates_hz[] = {16000, 22050, 24000, 44100, 48000, 96000};
    tp_error err;
    for (size_t i = 0; i < TP_COUNT(rates_hz); i++) {
        reset(state);
        assert_ok(tp_config_apply(test_source_path(test_format("configs/%d.json", rates_hz[i])), &settings, &err));
        const char *from_file = printed(&settings);
        reset(state);
        assert_ok(tp_config_apply(tp_preset_for_rate(rates_hz[i]), &settings, &err));
        assert_string_equal(printed(&settings), from_file);
        assert_int_equal(settings.rate_hz, rates_hz[i]);
        assert_ok(tp_settings_check(&settings, &err));
    }
}

static void test_bad_files(void **state) {
    static const char *const cases[][3] = {
        {"{\n\"n_fft\": 512,\n}", "bad_json", "mine.json:3"},
        {"[512]", "bad_setting", "mine.json: not a JSON object"},
        {"{\"n_fft\": [512]}", "bad_setting", "mine.json: n_fft"},
        {"{\"nfft\": 512}", "unknown_setting", "did you mean n_fft"},
    };
    tp_error err;
    reset(state);
    for (size_t i = 0; i < TP_COUNT(cases); i++)
        assert_fails(tp_config_apply(test_write(test_folder(), "mine.json", cases[i][0]), &settings, &err),
                     TP_ERR_USAGE, cases[i][1], cases[i][2]);
    assert_fails(tp_config_apply("32000", &settings, &err), TP_ERR_USAGE, "config_missing", "24000, 44100");
}

static void test_combinations_that_cannot_work(void **state) {
    static const char *const cases[][3] = {
        {"n_fft=512", "win_length=1024", "longer than n_fft"},
        {"min_duration=5", "max_duration=2", "swap them"},
        {"features=[voiced_mask]", "trim=false", "add pitch"},
        {"alignments=labels", "durations=none", "drop one"},
    };
    tp_error err;
    for (size_t i = 0; i < TP_COUNT(cases); i++) {
        reset(state);
        assign(cases[i][0]);
        assign(cases[i][1]);
        assert_fails(tp_settings_check(&settings, &err), TP_ERR_USAGE, "bad_setting", cases[i][2]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_defaults_are_fastpitchs),          cmocka_unit_test(test_null_has_nemos_meanings),
        cmocka_unit_test(test_bad_values_change_nothing),        cmocka_unit_test(test_printed_settings_read_back),
        cmocka_unit_test(test_presets_are_their_files_and_work), cmocka_unit_test(test_bad_files),
        cmocka_unit_test(test_combinations_that_cannot_work),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
