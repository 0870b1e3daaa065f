#include "trainers/nemo/launch.h"

#include "trainers/nemo/names.h"
#include "trainers/nemo/vocoder_config.h"
#include "trainers/nemo/yaml.h"

#include <string.h>

/* Only the scripts for fine-tuning read the keys that name a checkpoint. */
static const char *script_of(tp_yaml *yaml, const tp_nemo_sections *sections) {
    bool starts_trained = tp_yaml_peek(yaml, "", TP_INIT_KEY) || tp_yaml_peek(yaml, "", "init_from_pretrained_model") ||
                          tp_yaml_peek(yaml, "", "init_from_ptl_ckpt");
    if (sections->dataset_class == TP_DATASET_VOCODER && tp_is_hifigan(yaml, sections->model))
        return starts_trained ? "hifigan_finetune.py" : "hifigan.py";
    if (!tp_nemo_is_fastpitch(yaml, sections)) return NULL;
    if (tp_yaml_peek(yaml, sections->model, "adapter")) return "fastpitch_finetune_adapters.py";
    return starts_trained ? "fastpitch_finetune.py" : "fastpitch.py";
}

/* `folder` is NULL for a file in NeMo's own examples/tts/conf. */
static tp_status put(const tp_corpus *corpus, const char *script, const char *folder, const char *name, tp_buf *command,
                     tp_error *err) {
    tp_buf args = {0};
    tp_status status = tp_path_join(corpus->store->dir.data, TP_NEMO_ARGS, &args, err);
    tp_buf_puts(command, "xargs -d '\\n' -a ");
    tp_shell_word(command, tp_buf_text(&args));
    tp_buf_printf(command, " python examples/tts/%s%s", script, folder ? " --config-path=" : "");
    if (folder) tp_shell_word(command, folder);
    tp_buf_puts(command, " --config-name=");
    tp_shell_word(command, name);
    tp_buf_free(&args);
    return status == TP_OK ? tp_buf_status(command, err) : status;
}

/* Hydra takes a relative --config-path from the script's folder. */
static tp_status put_for_file(const tp_corpus *corpus, const char *script, tp_buf *command, tp_error *err) {
    const tp_hydra_command *file = corpus->settings->command;
    if (file->archive) return put(corpus, script, corpus->store->dir.data, TP_FINETUNE_YAML, command, err);
    tp_buf folder = {0};
    tp_status status = tp_path_folder(file->path, &folder, err);
    if (status == TP_OK) status = tp_path_real(folder.data, &folder, err);
    if (status == TP_OK) status = put(corpus, script, folder.data, tp_path_name(file->path), command, err);
    tp_buf_free(&folder);
    return status;
}

tp_status tp_nemo_put_command(const tp_corpus *corpus, tp_buf *command, tp_error *err) {
    const tp_settings *settings = corpus->settings;
    tp_yaml yaml = {0};
    tp_nemo_sections sections = {0};
    if (settings->command) {
        tp_yaml_open(&yaml, settings->command);
        sections = tp_nemo_sections_of(&yaml);
    }
    const char *script = sections.model ? script_of(&yaml, &sections) : NULL;
    bool has_model = sections.model != NULL, is_training_file = has_model && strcmp(sections.model, "model") == 0;
    tp_status status = tp_yaml_status(&yaml, err);
    tp_yaml_close(&yaml);
    TP_TRY(status);
    if (has_model) return script && is_training_file ? put_for_file(corpus, script, command, err) : TP_OK;
    if (strcmp(settings->layout->name, TP_NEMO_VOCODER_LAYOUT) == 0)
        return put(corpus, "hifigan.py", "conf/hifigan", tp_usual_vocoder_yaml(settings), command, err);
    if (strcmp(settings->layout->name, TP_NEMO_LAYOUT) == 0)
        return put(corpus, "fastpitch.py", NULL, "fastpitch_align_v1.05.yaml", command, err);
    TP_TRY(put(corpus, "fastpitch.py", "conf/fastpitch", "fastpitch_22050.yaml", command, err));
    tp_buf_puts(command, " max_epochs=1000 '~model.log_config'"); /* the file leaves these to the user */
    return tp_buf_status(command, err);
}
