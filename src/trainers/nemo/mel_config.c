#include "trainers/nemo/mel_config.h"

#include "base/words.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* With the defaults of both classes. */
static const struct {
    const char *name, *usual;
} arguments[TP_N_MEL_VALUES] = {
    [TP_MEL_RATE] = {"sample_rate", "16000"},
    [TP_MEL_HOP] = {"n_window_stride", "160"},
    [TP_MEL_WINDOW_LENGTH] = {"n_window_size", "320"},
    [TP_MEL_FFT] = {"n_fft", "null"},
    [TP_MEL_BANDS] = {"features", "64"},
    [TP_MEL_LOW] = {"lowfreq", "0"},
    [TP_MEL_HIGH] = {"highfreq", "null"},
    [TP_MEL_WINDOW] = {"window", "hann"},
    [TP_MEL_BANK_NORM] = {"mel_norm", "slaney"},
    [TP_MEL_PREEMPHASIS] = {"preemph", "0.97"},
    [TP_MEL_POWER] = {"mag_power", "2"},
    [TP_MEL_LOG] = {"log", "true"},
    [TP_MEL_NORMALIZATION] = {"normalize", "per_feature"},
    [TP_MEL_GUARD] = {"log_zero_guard_value", "5.960464478e-08"},
    [TP_MEL_GUARD_KIND] = {"log_zero_guard_type", "add"},
};

static const char *text_of(tp_yaml *yaml, double number) {
    return tp_strings_add(&yaml->strings, "%.10g", number);
}

static const char *value_of(tp_yaml *yaml, const char *section, const char *name, const char *usual) {
    const tp_node *node = tp_yaml_peek(yaml, section, name);
    if (!node) return tp_yaml_has_key(yaml, section, name) ? "null" : usual;
    if (node->kind == TP_NODE_BOOL) return node->truth ? "true" : "false";
    return node->kind == TP_NODE_INT || node->kind == TP_NODE_FLOAT ? text_of(yaml, node->number) : node->text;
}

static void fill_in(tp_yaml *yaml, const char *section, bool takes_seconds, tp_mel_config *mel) {
    const char **values = mel->values;
    double rate_hz = strtod(values[TP_MEL_RATE], NULL);
    if (takes_seconds && tp_yaml_int(yaml, section, "n_window_size", 0) <= 0)
        values[TP_MEL_WINDOW_LENGTH] =
            text_of(yaml, floor(tp_yaml_number(yaml, section, "window_size", 0.02) * rate_hz));
    if (takes_seconds && tp_yaml_int(yaml, section, "n_window_stride", 0) <= 0)
        values[TP_MEL_HOP] = text_of(yaml, floor(tp_yaml_number(yaml, section, "window_stride", 0.01) * rate_hz));
    if (strtod(values[TP_MEL_FFT], NULL) == 0)
        values[TP_MEL_FFT] = text_of(yaml, exp2(ceil(log2(strtod(values[TP_MEL_WINDOW_LENGTH], NULL)))));
    if (strtod(values[TP_MEL_HIGH], NULL) == 0) values[TP_MEL_HIGH] = text_of(yaml, rate_hz / 2);
    if (strtod(values[TP_MEL_PREEMPHASIS], NULL) == 0) values[TP_MEL_PREEMPHASIS] = "null";
    /* NeMo leaves the mel as it is for any name that it does not know. */
    if (!tp_word_is_listed(values[TP_MEL_NORMALIZATION], strlen(values[TP_MEL_NORMALIZATION]),
                           " per_feature all_features "))
        values[TP_MEL_NORMALIZATION] = "null";
}

tp_mel_config tp_mel_config_read(tp_yaml *yaml, const char *model) {
    const char *section = tp_yaml_key(yaml, model, "preprocessor"), *class_name = tp_yaml_class(yaml, section);
    bool is_module = strcmp(class_name, "AudioToMelSpectrogramPreprocessor") == 0;
    tp_mel_config mel = {is_module || strcmp(class_name, "FilterbankFeatures") == 0};
    if (!mel.is_known) return mel;
    for (int i = 0; i < TP_N_MEL_VALUES; i++) {
        const char *name = i == TP_MEL_BANDS && !is_module ? "nfilt" : arguments[i].name;
        mel.keys[i] = tp_yaml_origin(yaml, section, name);
        mel.values[i] = value_of(yaml, section, name, arguments[i].usual);
    }
    fill_in(yaml, section, is_module, &mel);
    return mel;
}

bool tp_mel_config_compare(const tp_mel_config *ours, const tp_mel_config *theirs, int count, tp_buf *text) {
    bool differs = false;
    for (int i = 0; i < count; i++) {
        if (strcmp(ours->values[i], theirs->values[i]) == 0) continue;
        tp_buf_printf(text, "%s%s is %s here and %s there", differs ? ", " : "", ours->keys[i], ours->values[i],
                      theirs->values[i]);
        differs = true;
    }
    return differs;
}
