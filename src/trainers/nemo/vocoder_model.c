#include "trainers/nemo/vocoder_model.h"

#include "base/path.h"
#include "base/words.h"
#include "trainers/nemo/vocoder_config.h"
#include "trainers/nemo/yaml.h"

#include <string.h>

typedef struct {
    tp_yaml *yaml;
    tp_findings *findings;
    tp_nemo_sections sections;
    const char *preprocessor, *generator;
    int hop_samples;
    bool loads_mel; /* the model goes by the training set */
} model;

#define text(m, ...) tp_strings_add(&(m)->yaml->strings, __VA_ARGS__)

const char *tp_vocoder_override(tp_yaml *yaml, const char *section, const char *name, const char *value) {
    const char *prefix = tp_yaml_has_key(yaml, section, name) ? "" : "++";
    tp_buf word = {0};
    tp_shell_word(&word, tp_strings_add(&yaml->strings, "%s%s=%s", prefix, tp_yaml_origin(yaml, section, name), value));
    yaml->strings.failed |= word.failed;
    const char *override = tp_strings_add(&yaml->strings, "%s", tp_buf_text(&word));
    tp_buf_free(&word);
    return override;
}

static const char *give(model *m, const char *section, const char *name, const char *value) {
    return text(m, "add %s to the command", tp_vocoder_override(m->yaml, section, name, value));
}

static tp_status report(model *m, tp_severity severity, const char *code, const char *message, const char *fix,
                        tp_error *err) {
    TP_TRY(tp_yaml_status(m->yaml, err));
    return tp_findings_add(m->findings, &(tp_finding){severity, code, .message = message, .fix = fix}, err);
}

static tp_status check_upsampling(model *m, tp_error *err) {
    double product = 1;
    for (size_t i = 0; i < tp_yaml_count(m->yaml, m->generator, "upsample_rates"); i++)
        product *= tp_yaml_number(m->yaml, tp_yaml_item(m->yaml, m->generator, "upsample_rates", i), "", 1);
    if (product == m->hop_samples) return TP_OK;
    const char *message = text(m, "the generator's upsample_rates make %g samples of each frame, but the hop is %d",
                               product, m->hop_samples);
    const char *fix =
        text(m, "use a hop of %g, or a generator whose upsample_rates multiply to %d%s", product, m->hop_samples,
             m->hop_samples == 256   ? ", such as model/generator=v1"
             : m->hop_samples == 512 ? ", such as model/generator=v1_44100"
                                     : "");
    return report(m, TP_ERROR, "vocoder_generator", message, fix, err);
}

/* A layer pads by half of what its kernel exceeds its rate by, so an odd excess leaves a sample over. */
static tp_status check_kernels(model *m, tp_error *err) {
    size_t n_kernels = tp_yaml_count(m->yaml, m->generator, "upsample_kernel_sizes");
    const char *fitting = "";
    bool all_fit = true;
    for (size_t i = 0; i < tp_yaml_count(m->yaml, m->generator, "upsample_rates"); i++) {
        int64_t rate = tp_yaml_int(m->yaml, tp_yaml_item(m->yaml, m->generator, "upsample_rates", i), "", 1);
        int64_t kernel =
            i < n_kernels ? tp_yaml_int(m->yaml, tp_yaml_item(m->yaml, m->generator, "upsample_kernel_sizes", i), "", 0)
                          : 0;
        bool fits = kernel >= rate && (kernel - rate) % 2 == 0;
        fitting = text(m, "%s%s%lld", fitting, i ? "," : "", (long long)(fits ? kernel : 2 * rate + rate % 2));
        all_fit &= fits;
    }
    if (all_fit) return TP_OK;
    return report(m, TP_ERROR, "vocoder_generator",
                  "each of the generator's upsample_kernel_sizes must exceed its rate by an even number, or its audio "
                  "has another length than the segment",
                  give(m, m->generator, "upsample_kernel_sizes", text(m, "[%s]", fitting)), err);
}

static tp_status check_generator(model *m, tp_error *err) {
    int n_bands = tp_yaml_int(m->yaml, m->preprocessor, "nfilt", 64);
    int n_inputs = tp_yaml_int(m->yaml, m->generator, "initial_input_size", 80);
    TP_TRY(check_upsampling(m, err));
    TP_TRY(check_kernels(m, err));
    if (n_bands == n_inputs) return TP_OK;
    return report(m, TP_ERROR, "vocoder_generator",
                  text(m, "the generator takes %d mel bands, but the preprocessor makes %d", n_inputs, n_bands),
                  give(m, m->generator, "initial_input_size", text(m, "%d", n_bands)), err);
}

/* The losses compare a segment with what the generator makes of its mel, so the two must be equally long. */
static tp_status check_segments(model *m, tp_error *err) {
    const char *train = m->sections.train;
    int n_samples = tp_yaml_int(m->yaml, train, "n_segments", 0), hop = m->hop_samples;
    if (!tp_yaml_truth(m->yaml, m->preprocessor, "exact_pad", false))
        TP_TRY(report(
            m, TP_ERROR, "vocoder_segments",
            "without exact_pad the mel has a frame too many, so the generator's audio is longer than the segment",
            give(m, m->preprocessor, "exact_pad", "true"), err));
    if (n_samples <= 0 || (n_samples % hop != 0 && !m->loads_mel)) {
        int n_frames = n_samples > hop ? n_samples / hop : TP_USUAL_SEGMENT_FRAMES;
        const char *message =
            text(m, "%s is not a multiple of the hop, %d, so the generator's audio is shorter than the segment",
                 tp_yaml_origin(m->yaml, train, "n_segments"), hop);
        return report(m, TP_ERROR, "vocoder_segments", message,
                      give(m, train, "n_segments", text(m, "%lld", (long long)n_frames * hop)), err);
    }
    int pad_to = tp_yaml_int(m->yaml, m->preprocessor, "pad_to", 16);
    if (m->loads_mel || pad_to <= 1 || n_samples / hop % pad_to == 0) return TP_OK;
    return report(m, TP_ERROR, "vocoder_segments",
                  text(m, "pad_to=%d widens the mel, so the generator's audio is longer than the segment", pad_to),
                  give(m, m->preprocessor, "pad_to", "0"), err);
}

static tp_status compare(model *m, const char *dataset, const char *name, const char *model_name, int wanted,
                         tp_error *err) {
    int own = tp_yaml_int(m->yaml, dataset, name, 0);
    if (own == wanted) return TP_OK;
    const char *message = text(m, "%s.%s is %s but %s.%s is %d", dataset, name, own ? text(m, "%d", own) : "not set",
                               m->preprocessor, model_name, wanted);
    return report(m, TP_ERROR, "settings_disagree", message, give(m, dataset, name, text(m, "%d", wanted)), err);
}

static tp_status check_trimming(model *m, const char *dataset, bool loads_mel, tp_error *err) {
    if (!tp_yaml_truth(m->yaml, dataset, "trim", false) || !(loads_mel || dataset == m->sections.train)) return TP_OK;
    const char *outcome = loads_mel ? "shifts the audio against its precomputed mel"
                                    : "shortens the segments, and training stops at a batch in which none is whole";
    return report(m, loads_mel ? TP_ERROR : TP_WARNING, "vocoder_segments", text(m, "%s.trim %s", dataset, outcome),
                  give(m, dataset, "trim", "false"), err);
}

static tp_status check_dataset(model *m, const char *dataset, tp_error *err) {
    bool loads_mel = tp_yaml_truth(m->yaml, dataset, "load_precomputed_mel", false);
    TP_TRY(compare(m, dataset, "sample_rate", "sample_rate",
                   tp_yaml_int(m->yaml, m->preprocessor, "sample_rate", 16000), err));
    TP_TRY(check_trimming(m, dataset, loads_mel, err));
    if (loads_mel != m->loads_mel)
        return report(
            m, TP_ERROR, "settings_disagree",
            "only one of the two sets has load_precomputed_mel, and the model unpacks their batches alike",
            "choose both model/train_ds=train_ds_finetune and model/validation_ds=val_ds_finetune, or neither", err);
    if (!loads_mel) return TP_OK;
    if (dataset != m->sections.train && tp_yaml_int(m->yaml, dataset, "n_segments", 0) <= 0)
        TP_TRY(report(m, TP_ERROR, "vocoder_segments",
                      text(m, "%s has load_precomputed_mel but no n_segments", dataset),
                      give(m, dataset, "n_segments", text(m, "%d", TP_USUAL_SEGMENT_FRAMES * m->hop_samples)), err));
    return compare(m, dataset, "hop_length", "n_window_stride", m->hop_samples, err);
}

tp_status tp_vocoder_check_model(tp_yaml *yaml, tp_findings *findings, tp_error *err) {
    model m = {yaml, findings, tp_nemo_sections_of(yaml)};
    if (!m.sections.model) return tp_yaml_status(yaml, err);
    m.preprocessor = tp_yaml_key(yaml, m.sections.model, "preprocessor");
    m.generator = tp_yaml_key(yaml, m.sections.model, "generator");
    m.hop_samples = tp_yaml_int(yaml, m.preprocessor, "n_window_stride", 160);
    m.loads_mel = tp_yaml_truth(yaml, m.sections.train, "load_precomputed_mel", false);
    if (m.hop_samples < 1 || m.hop_samples > 1 << 16) return tp_yaml_status(yaml, err); /* which is a bad_setting */
    if (tp_is_hifigan(yaml, m.sections.model)) {
        TP_TRY(check_generator(&m, err));
        TP_TRY(check_segments(&m, err));
    }
    TP_TRY(check_dataset(&m, m.sections.train, err));
    if (m.sections.validation) TP_TRY(check_dataset(&m, m.sections.validation, err));
    return tp_yaml_status(yaml, err);
}
