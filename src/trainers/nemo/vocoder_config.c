#include "trainers/nemo/vocoder_config.h"

#include "base/words.h"

#include <math.h>
#include <string.h>

enum { USUAL_BANDS = 80, MIN_SEGMENT_FRAMES = 8, USUAL_BATCH_SIZE = 16, VALIDATION_SEGMENT_FRAMES = 256 };

bool tp_is_vocoder_dataset(tp_yaml *yaml, const char *section) {
    if (strcmp(tp_yaml_class(yaml, section), "VocoderDataset") != 0) return false;
    const tp_node *target = tp_yaml_peek(yaml, section, "_target_");
    return target && !strstr(target->text, ".vocoder_dataset.");
}

bool tp_is_hifigan(tp_yaml *yaml, const char *model) {
    return tp_yaml_peek(yaml, model, "generator.upsample_rates") != NULL;
}

const char *tp_usual_vocoder_yaml(const tp_settings *settings) {
    int hop_samples = tp_settings_grid(settings).hop_samples;
    if (settings->n_mels != USUAL_BANDS) return NULL;
    return hop_samples == 256 ? "hifigan.yaml" : hop_samples == 512 ? "hifigan_44100.yaml" : NULL;
}

int tp_usual_segment_samples(const tp_settings *settings) {
    int hop_samples = tp_settings_grid(settings).hop_samples;
    double n_frames = floor(settings->min_duration_s * settings->rate_hz / hop_samples);
    return hop_samples * (int)fmax(MIN_SEGMENT_FRAMES, fmin(n_frames, TP_USUAL_SEGMENT_FRAMES));
}

tp_status tp_vocoder_finish_settings(tp_yaml *yaml, const char *train, tp_settings *settings, tp_error *err) {
    double segment_s = (double)tp_yaml_int(yaml, train, "n_segments", 0) / settings->rate_hz;
    settings->min_duration_s = fmax(settings->min_duration_s, segment_s);
    TP_TRY(tp_settings_set(settings, "features", "[]", err));
    TP_TRY(tp_settings_set(settings, "tokenizer", "null", err));
    return tp_settings_set(settings, "durations", "none", err);
}

/* Published checkpoints name datasets that NeMo no longer has, or ones that read the mels of their own training. */
static void add_dataset(tp_yaml *yaml, const char *name, int usual_frames, bool shuffles, tp_strings *overrides) {
    const char *section = tp_yaml_key(yaml, "model", name);
    int hop_samples = tp_yaml_int(yaml, "model.preprocessor", "n_window_stride", 0);
    int segment_samples = tp_yaml_int(yaml, section, "dataset.n_segments", 0);
    tp_strings_add(overrides, "++%s=null", section);
    tp_strings_add(overrides,
                   "%s={dataset:{_target_:nemo.collections.tts.data.dataset.VocoderDataset,"
                   "manifest_filepath:" TP_UNSET_OPTION ",sample_rate:%d,n_segments:%lld},"
                   "dataloader_params:{drop_last:false,shuffle:%s,batch_size:%d,num_workers:2}}",
                   section, tp_yaml_int(yaml, "model.preprocessor", "sample_rate", 16000),
                   segment_samples > 0 ? segment_samples : (long long)usual_frames * hop_samples,
                   shuffles ? "true" : "false",
                   tp_yaml_int(yaml, section, "dataloader_params.batch_size", USUAL_BATCH_SIZE));
}

/* Lightning refuses to clip the gradients of a model that steps its own optimisers. The rate of learning is the one in
 * NeMo's tutorial on fine-tuning. */
static void add_changes(tp_yaml *yaml, tp_strings *overrides) {
    add_dataset(yaml, "train_ds", TP_USUAL_SEGMENT_FRAMES, true, overrides);
    add_dataset(yaml, "validation_ds", VALIDATION_SEGMENT_FRAMES, false, overrides);
    tp_strings_add(overrides, "~trainer.gradient_clip_val");
    tp_strings_add(overrides, "trainer.check_val_every_n_epoch=10");
    tp_strings_add(overrides, "++model.max_steps=%d", tp_yaml_int(yaml, "trainer", "max_steps", 0));
    tp_strings_add(overrides, "trainer.max_steps=${model.max_steps}");
    tp_strings_add(overrides, "++model.optim.lr=0.00001");
}

tp_status tp_vocoder_start_anew(tp_hydra_command *command, tp_error *err) {
    tp_yaml yaml;
    tp_strings overrides = {0};
    tp_yaml_open(&yaml, command);
    if (tp_is_hifigan(&yaml, "model")) add_changes(&yaml, &overrides);
    tp_status status = tp_yaml_status(&yaml, err);
    if (status == TP_OK) status = tp_strings_status(&overrides, err);
    for (size_t i = 0; i < overrides.count && status == TP_OK; i++)
        status = tp_config_override(command->config, overrides.items[i], err);
    tp_strings_free(&overrides);
    tp_yaml_close(&yaml);
    return status;
}
