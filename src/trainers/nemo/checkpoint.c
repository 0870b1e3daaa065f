#include "trainers/nemo/checkpoint.h"

#include "base/archive.h"
#include "base/byte_order.h"
#include "base/path.h"
#include "base/words.h"
#include "tensor/zip.h"
#include "trainers/nemo/names.h"
#include "trainers/nemo/vocoder_config.h"

#include <string.h>
#include <strings.h>

#define CONFIG_NAME "model_config.yaml"
#define WEIGHTS_NAME "model_weights.ckpt"
#define MEMBER_MARK "nemo:"

enum { MAX_DESCRIPTION_BYTES = 4 << 20 }; /* a tensor takes some 200 */

const char *const tp_artifact_keys[] = {"text_tokenizer.g2p.phoneme_dict", "text_tokenizer.g2p.heteronyms",
                                        "text_normalizer.whitelist", NULL};

/* What a checkpoint lacks of a training configuration. The steps and the rate of learning below are those that NeMo's
 * tutorial on fine-tuning has. */
static const char training_yaml[] = "name: finetune\n"
                                    "trainer:\n"
                                    "  devices: 1\n"
                                    "  accelerator: auto\n"
                                    "  strategy: auto\n"
                                    "  precision: 32\n"
                                    "  max_steps: 1000\n"
                                    "  max_epochs: 1000\n"
                                    "  gradient_clip_val: 1000.0\n"
                                    "  enable_checkpointing: false\n"
                                    "  logger: false\n"
                                    "  log_every_n_steps: 10\n"
                                    "  check_val_every_n_epoch: 25\n"
                                    "exp_manager:\n"
                                    "  exp_dir: null\n"
                                    "  name: ${name}\n"
                                    "  create_tensorboard_logger: true\n"
                                    "  create_checkpoint_callback: true\n"
                                    "  checkpoint_callback_params: {monitor: val_loss, save_top_k: 1}\n"
                                    "model:\n";

bool tp_is_checkpoint_path(const char *path) {
    return strcasecmp(tp_path_extension(path), ".nemo") == 0;
}

static tp_status fail_foreign(const char *path, const char *cause, tp_error *err) {
    return tp_fail(err, TP_ERR_USAGE, "bad_checkpoint", "%s: %s; give a .nemo file that NeMo saved", path, cause);
}

/* Changes a key that is there and not null. `value` is in Hydra's syntax, or NULL to delete the key. */
static tp_status change(tp_config *config, const char *section, const char *name, const char *value, tp_error *err) {
    tp_strings strings = {0};
    const tp_node *node = NULL;
    const char *key = tp_strings_add(&strings, "%s.%s", section, name);
    const char *override = value ? tp_strings_add(&strings, "%s=%s", key, value) : tp_strings_add(&strings, "~%s", key);
    tp_status status = tp_strings_status(&strings, err);
    if (status == TP_OK) status = tp_config_get(config, key, &node, err);
    if (status == TP_OK && node && node->kind != TP_NODE_NULL) status = tp_config_override(config, override, err);
    tp_strings_free(&strings);
    return status;
}

static tp_status place_artifacts(tp_hydra_command *command, tp_error *err) {
    tp_yaml yaml;
    tp_buf value = {0};
    tp_yaml_open(&yaml, command);
    tp_status status = tp_yaml_status(&yaml, err);
    for (const char *const *key = tp_artifact_keys; *key && status == TP_OK; key++) {
        const tp_node *node = tp_yaml_peek(&yaml, "model", *key);
        if (!node || !tp_starts_with(node->text, MEMBER_MARK)) continue;
        tp_buf_clear(&value);
        tp_hydra_quote(&value, tp_strings_add(&yaml.strings, "%s/%s", command->archive,
                                              tp_path_name(node->text + strlen(MEMBER_MARK))));
        if ((status = tp_buf_status(&value, err)) == TP_OK)
            status = change(command->config, "model", *key, value.data, err);
    }
    if (status == TP_OK) status = tp_yaml_status(&yaml, err);
    tp_yaml_close(&yaml);
    tp_buf_free(&value);
    return status;
}

static tp_status read_config(const char *path, const tp_buf *text, tp_hydra_command *command, tp_error *err) {
    tp_config *own = NULL;
    const tp_node *root = NULL;
    tp_buf whole = {0}, real = {0};
    tp_status status = tp_config_parse(path, text->data, text->size, &own, err);
    if (status == TP_OK) status = tp_config_get(own, "", &root, err);
    tp_buf_puts(&whole, training_yaml);
    if (status == TP_OK) tp_yaml_write(&whole, root, 2);
    if (status == TP_OK) status = tp_buf_status(&whole, err);
    if (status == TP_OK) status = tp_config_parse(path, whole.data, whole.size, &command->config, err);
    if (status == TP_OK) status = tp_path_real(path, &real, err);
    command->archive = real.data;
    if (status == TP_OK && !(command->path = strdup(path))) status = tp_fail_memory(err);
    tp_config_destroy(own);
    tp_buf_free(&whole);
    return status == TP_OK ? place_artifacts(command, err) : status;
}

/* torch.save writes data.pkl first. The size of that entry is given only after it, but a pickle ends by itself. */
static tp_status read_description(const char *path, tp_checkpoint *checkpoint, tp_error *err) {
    const uint8_t *bytes = (const uint8_t *)checkpoint->weights_start.data;
    size_t size = checkpoint->weights_start.size;
    bool is_zip = size > TP_ZIP_LOCAL_BYTES && tp_load_le(bytes, 4) == TP_ZIP_LOCAL_SIGNATURE;
    size_t start = is_zip ? TP_ZIP_LOCAL_BYTES + tp_load_le(bytes + 26, 2) + tp_load_le(bytes + 28, 2) : size;
    if (start >= size) return fail_foreign(path, "its " WEIGHTS_NAME " is not a file of torch.save", err);
    return tp_pickle_parse(&checkpoint->weights, path, (tp_bytes){bytes + start, size - start}, err);
}

tp_status tp_checkpoint_read(const char *path, tp_checkpoint *checkpoint, tp_error *err) {
    tp_archive_member members[] = {{CONFIG_NAME, TP_CONFIG_MAX_BYTES}, {WEIGHTS_NAME, MAX_DESCRIPTION_BYTES, true}};
    tp_status status = tp_archive_read(path, members, TP_COUNT(members), err);
    checkpoint->weights_start = members[1].contents;
    if (status == TP_OK && !(members[0].is_found && members[1].is_found))
        status =
            fail_foreign(path, members[0].is_found ? "it holds no " WEIGHTS_NAME : "it holds no " CONFIG_NAME, err);
    if (status == TP_OK) status = read_config(path, &members[0].contents, &checkpoint->command, err);
    if (status == TP_OK) status = read_description(path, checkpoint, err);
    tp_buf_free(&members[0].contents);
    if (status == TP_OK || status == TP_ERR_SYSTEM) return status;
    return tp_fail(err, TP_ERR_USAGE, "bad_checkpoint", "%s", err->message);
}

void tp_checkpoint_free(tp_checkpoint *checkpoint) {
    tp_hydra_command_free(&checkpoint->command);
    tp_buf_free(&checkpoint->weights_start);
    tp_pickle_free(&checkpoint->weights);
}

/* A tensor is the call _rebuild_tensor_v2(storage, offset, shape, ...). */
int64_t tp_checkpoint_rows(const tp_checkpoint *checkpoint, const char *name) {
    const tp_pickle *pickle = &checkpoint->weights;
    for (size_t i = 0; i < pickle->assignments.count; i += 3) {
        const int64_t *triple = pickle->assignments.data + i;
        tp_bytes key = tp_pickle_string(pickle, &pickle->values[triple[1]]);
        if (!key.data || key.size != strlen(name) || memcmp(key.data, name, key.size) != 0) continue;
        const tp_pickle_value *arguments = tp_pickle_child(pickle, &pickle->values[triple[2]], TP_PICKLE_CALL, 1);
        const tp_pickle_value *shape = tp_pickle_child(pickle, arguments, TP_PICKLE_TUPLE, 2);
        const tp_pickle_value *rows = tp_pickle_child(pickle, shape, TP_PICKLE_TUPLE, 0);
        if (rows && rows->kind == TP_PICKLE_INT) return rows->number;
    }
    return 0;
}

static const char *const dataset_sections[] = {"model.train_ds", "model.validation_ds"};

/* The paths of the checkpoint's own training must not be read again, and a batch must not be dropped for being short.
 */
static tp_status start_anew(tp_config *config, tp_error *err) {
    static const char *const changes[][2] = {{"dataset.manifest_filepath", "???"},
                                             {"dataset.sup_data_path", "???"},
                                             {"dataset.ignore_file", "null"},
                                             {"dataloader_params.drop_last", "false"},
                                             {"dataloader_params.num_workers", "2"}};
    for (size_t i = 0; i < TP_COUNT(dataset_sections); i++)
        for (size_t j = 0; j < TP_COUNT(changes); j++)
            TP_TRY(change(config, dataset_sections[i], changes[j][0], changes[j][1], err));
    TP_TRY(change(config, "model", "optim.lr", "0.0002", err));
    return change(config, "model", "optim.sched", NULL, err);
}

tp_status tp_checkpoint_command(const char *path, tp_hydra_command *command, tp_error *err) {
    tp_checkpoint checkpoint = {0};
    tp_buf override = {0};
    tp_status status = tp_checkpoint_read(path, &checkpoint, err);
    *command = checkpoint.command;
    checkpoint.command = (tp_hydra_command){0};
    tp_checkpoint_free(&checkpoint);
    TP_TRY(status);
    TP_TRY(start_anew(command->config, err));
    TP_TRY(tp_vocoder_start_anew(command, err));
    tp_buf_puts(&override, "+" TP_INIT_KEY "=");
    tp_hydra_quote(&override, command->archive);
    if ((status = tp_buf_status(&override, err)) == TP_OK)
        status = tp_config_override(command->config, override.data, err);
    tp_buf_free(&override);
    return status;
}

static tp_status put_without_paths(tp_yaml *yaml, const char *archive, tp_buf *out, tp_error *err) {
    for (const char *const *key = tp_artifact_keys; *key; key++) {
        const tp_node *node = tp_yaml_peek(yaml, "model", *key);
        if (node && tp_starts_with(node->text, archive)) TP_TRY(change(yaml->config, "model", *key, "???", err));
    }
    TP_TRY(tp_yaml_status(yaml, err));
    TP_TRY(tp_config_override(yaml->config, "++" TP_INIT_KEY "=???", err));
    tp_buf_puts(
        out, "# The checkpoint's model, set up for fine-tuning. nemo.args gives each ???, and the data's settings.\n");
    const tp_node *root = tp_yaml_peek(yaml, "", "");
    if (root) tp_yaml_write(out, root, 0);
    return tp_yaml_status(yaml, err);
}

tp_status tp_checkpoint_put_yaml(const tp_hydra_command *command, tp_buf *out, tp_error *err) {
    tp_yaml yaml;
    tp_yaml_open(&yaml, command);
    tp_status status = put_without_paths(&yaml, command->archive, out, err);
    tp_yaml_close(&yaml);
    return status;
}
