#include "trainers/nemo/vocoder_mel.h"

#include "base/path.h"
#include "base/words.h"
#include "config/config_file.h"
#include "trainers/nemo/checkpoint.h"
#include "trainers/nemo/mel_config.h"
#include "trainers/nemo/names.h"
#include "trainers/nemo/yaml.h"

#include <stdlib.h>
#include <string.h>

/* Adding a guard and clamping at it give nearly the same log while it is this small. NeMo's own pairs differ so. */
#define MAX_SMALL_GUARD 1e-4

enum { N_GRID_VALUES = TP_MEL_WINDOW + 1 }; /* the first, which are also settings of ours */

typedef struct {
    tp_verify *verify;
    tp_checkpoint vocoder_file; /* of a YAML file, only the command */
    tp_hydra_command folder_file;
    tp_yaml vocoder, acoustic;
    tp_mel_config ours, theirs;
    bool starts_trained; /* the acoustic model, so its mel cannot change */
    tp_buf text;
} pairing;

static const char *model_of(tp_yaml *yaml) {
    return tp_yaml_peek(yaml, "", "preprocessor") ? "" : tp_yaml_peek(yaml, "cfg", "") ? "cfg" : "model";
}

static tp_status read_vocoder(pairing *p, const char *path, tp_error *err) {
    bool is_checkpoint = tp_is_checkpoint_path(path);
    if (is_checkpoint || tp_config_is_yaml(path)) {
        TP_TRY(is_checkpoint ? tp_checkpoint_read(path, &p->vocoder_file, err)
                             : tp_hydra_command_read(path, NULL, 0, &p->vocoder_file.command, err));
        tp_yaml_open(&p->vocoder, &p->vocoder_file.command);
        const char *model = model_of(&p->vocoder);
        if (!tp_yaml_peek(&p->vocoder, model, "text_tokenizer") && !tp_yaml_peek(&p->vocoder, model, "input_fft"))
            p->theirs = tp_mel_config_read(&p->vocoder, model);
        TP_TRY(tp_yaml_status(&p->vocoder, err));
    }
    if (p->theirs.is_known) return TP_OK;
    return tp_fail(err, TP_ERR_USAGE, "unsupported_config",
                   "%s: it describes no vocoder with a mel preprocessor; give --vocoder the YAML or .nemo file of one, "
                   "such as hifigan.yaml",
                   path);
}

static void take_grid(tp_verify *verify, tp_mel_config *mel) {
    static const char *const keys[N_GRID_VALUES] = {"sample_rate", "hop_length", "win_length", "n_fft",
                                                    "n_mels",      "lowfreq",    "highfreq",   "window"};
    tp_mel_spec spec = tp_settings_mel(&verify->settings);
    const double numbers[] = {spec.grid.rate_hz, spec.grid.hop_samples, spec.grid.win_samples, spec.grid.n_fft,
                              spec.n_mels,       spec.low_hz,           spec.high_hz};
    memcpy(mel->keys, keys, sizeof keys);
    for (size_t i = 0; i < TP_COUNT(numbers); i++) mel->values[i] = tp_verify_string(verify, "%.10g", numbers[i]);
    mel->values[TP_MEL_WINDOW] =
        spec.window == TP_WINDOW_PERIODIC_HANN ? "hann" : tp_settings_window_name(&verify->settings);
}

/* With layout=nemo, FastPitch learns not the stored mel but its preprocessor's, whose guard is that of NeMo's files. */
static tp_mel_config mel_of_recipe(tp_verify *verify) {
    const tp_layout *layout = verify->settings.layout;
    const tp_recipe *recipe = &layout->recipe;
    float added = strcmp(layout->name, TP_NEMO_LAYOUT) == 0 ? 1e-5F : recipe->log_offset;
    return (tp_mel_config){true,
                           {[TP_MEL_BANK_NORM] = "mel_norm",
                            "preemph",
                            "mag_power",
                            "log",
                            "normalize",
                            "log_zero_guard_value",
                            "log_zero_guard_type"},
                           {[TP_MEL_BANK_NORM] = recipe->has_unit_height_bank ? "null" : "slaney",
                            "null",
                            "1",
                            "true",
                            "null",
                            tp_verify_string(verify, "%g", added > 0 ? added : recipe->log_floor),
                            added > 0 ? "add" : "clamp"}};
}

/* A folder has its grid, and the rest comes from the YAML file that is given or that it holds, or from its recipe. */
static tp_status read_acoustic(pairing *p, tp_error *err) {
    tp_verify *verify = p->verify;
    const tp_hydra_command *command = verify->request->settings->command;
    if (!command && verify->is_own && tp_verify_holds(verify, TP_FINETUNE_YAML)) {
        TP_TRY(tp_hydra_command_read(tp_verify_path(verify, TP_FINETUNE_YAML), NULL, 0, &p->folder_file, err));
        command = &p->folder_file;
    }
    if (command) {
        tp_yaml_open(&p->acoustic, command);
        p->ours = tp_mel_config_read(&p->acoustic, model_of(&p->acoustic));
        p->starts_trained = tp_yaml_peek(&p->acoustic, "", TP_INIT_KEY) != NULL;
        TP_TRY(tp_yaml_status(&p->acoustic, err));
    }
    if (!verify->dir) return TP_OK;
    bool is_assumed = !p->ours.is_known && strcmp(verify->settings.layout->name, TP_NEMO_LAYOUT) == 0;
    if (!p->ours.is_known) p->ours = mel_of_recipe(verify);
    take_grid(verify, &p->ours);
    if (!is_assumed) return TP_OK;
    return tp_verify_unchecked(verify, err,
                               "whether FastPitch's preprocessor scales its mel as in NeMo's own files; if you changed "
                               "that, give your YAML file with -c");
}

static bool differs(const pairing *p, int value) {
    return strcmp(p->ours.values[value], p->theirs.values[value]) != 0;
}

/* Appends the keys of one side with the values of the other. A NULL `prefix` gives Hydra's overrides. */
static void put_changes(pairing *p, const tp_mel_config *changed, const tp_mel_config *kept, int count,
                        const char *prefix) {
    const char *separator = " `";
    for (int i = 0; i < count; i++) {
        if (!differs(p, i)) continue;
        const char *mark = strchr(changed->keys[i], '.') ? "++" : "";
        tp_buf_printf(&p->text, "%s%s%s=%s", separator, prefix ? prefix : mark, changed->keys[i], kept->values[i]);
        separator = " ";
    }
    tp_buf_putc(&p->text, '`');
}

static void put_fix(pairing *p, int count) {
    bool can_change = !p->starts_trained;
    for (int i = N_GRID_VALUES; i < count && p->verify->dir; i++) can_change &= !differs(p, i);
    if (can_change) {
        tp_buf_puts(&p->text,
                    p->verify->dir ? "build again with" : "prepare the data and train the acoustic model with");
        put_changes(p, &p->ours, &p->theirs, count, p->verify->dir ? "--set " : NULL);
        tp_buf_puts(&p->text, ", or else ");
    }
    tp_buf_puts(&p->text, "use a vocoder that is trained with");
    put_changes(p, &p->theirs, &p->ours, count, NULL);
    if (differs(p, TP_MEL_HOP)) tp_buf_puts(&p->text, " and a generator for that hop");
}

static tp_status compare(pairing *p, tp_error *err) {
    tp_verify *verify = p->verify;
    TP_TRY(read_vocoder(p, verify->request->vocoder, err));
    TP_TRY(read_acoustic(p, err));
    if (!p->ours.is_known)
        return tp_fail(err, TP_ERR_USAGE, "unsupported_config",
                       "%s: it has no model with a mel preprocessor to compare with --vocoder; give the acoustic "
                       "model's training file, or a folder",
                       p->acoustic.path);
    int count = strtod(p->ours.values[TP_MEL_GUARD], NULL) <= MAX_SMALL_GUARD ? TP_MEL_GUARD_KIND : TP_N_MEL_VALUES;
    verify->fits_vocoder = !tp_mel_config_compare(&p->ours, &p->theirs, count, &p->text);
    if (verify->fits_vocoder) return TP_OK;
    const char *differences = tp_verify_string(verify, "%s", tp_buf_text(&p->text));
    TP_TRY(tp_buf_status(&p->text, err));
    tp_buf_clear(&p->text);
    put_fix(p, count);
    TP_TRY(tp_buf_status(&p->text, err));
    return tp_verify_find(verify, TP_ERROR, "vocoder_mel", (tp_place){0}, NULL, p->text.data, err,
                          "%s: it takes another mel than the acoustic model makes: %s", verify->request->vocoder,
                          differences);
}

tp_status tp_vocoder_compare_mel(tp_verify *verify, tp_error *err) {
    pairing p = {verify};
    tp_status status = compare(&p, err);
    tp_yaml_close(&p.vocoder);
    tp_yaml_close(&p.acoustic);
    tp_checkpoint_free(&p.vocoder_file);
    tp_hydra_command_free(&p.folder_file);
    tp_buf_free(&p.text);
    return status;
}
