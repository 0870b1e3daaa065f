#include "trainers/nemo/command.h"

#include "trainers/nemo/checkpoint.h"
#include "trainers/nemo/yaml.h"

#include <stdio.h>
#include <string.h>

enum { MAX_KEY_BYTES = 64 };

static bool has_key(const tp_node *map, const char *key) {
    for (size_t i = 0; i < map->count; i++)
        if (tp_node_child(map, i)->key && strcmp(tp_node_child(map, i)->key, key) == 0) return true;
    return false;
}

/* Whether any interpolation at or below the node may lead to the key. */
static bool refers_to(const tp_node *node, const char *key) {
    if (node->kind == TP_NODE_STRING) return strstr(node->text, "${") && strstr(node->text, key);
    for (size_t i = 0; i < node->count; i++)
        if (refers_to(tp_node_child(node, i), key)) return true;
    return false;
}

/* Whether the override assigns to one of our settings, which the file neither has nor uses at its top. */
static bool is_ours_alone(tp_config *config, const char *const *overrides, size_t n_overrides, size_t index) {
    const char *assignment = overrides[index] + strspn(overrides[index], "+");
    char key[MAX_KEY_BYTES], reference[MAX_KEY_BYTES + 3];
    snprintf(key, sizeof key, "%.*s", (int)strcspn(assignment, "="), assignment);
    snprintf(reference, sizeof reference, "${%s}", key);
    const tp_node *root = NULL;
    tp_error ignored;
    if (!tp_is_setting(key) || tp_config_get(config, "", &root, &ignored) != TP_OK || !root) return false;
    for (size_t i = index + 1; i < n_overrides; i++)
        if (strstr(overrides[i], reference)) return false;
    /* A saved model's own file has the model at its top, and a model reads keys by itself. */
    return !has_key(root, key) && !has_key(root, "train_ds") && !refers_to(root, reference);
}

/* Hydra's advice to add a + would only hide the mistake. The part before it names the file's nearest key. */
static void point_to_set(const char *override, tp_error *err) {
    char *advice = strstr(err->message, "put + before");
    if (!advice) return;
    *advice = '\0';
    tp_error_set(err, TP_ERR_USAGE, "bad_override", "%suse --set %s if it is for `ttsprep build`", err->message,
                 override);
}

/* A checkpoint has no keys at its top that a user would know, so a plain name there is one of our settings. */
static bool is_hydras(const char *override) {
    return strchr("+~", override[0]) || memchr(override, '.', strcspn(override, "="));
}

static tp_status read_checkpoint(const char *path, const char *const *overrides, size_t n_overrides,
                                 tp_hydra_command *command, tp_error *err) {
    TP_TRY(tp_checkpoint_command(path, command, err));
    for (size_t i = 0; i < n_overrides; i++) {
        if (!is_hydras(overrides[i])) continue;
        TP_TRY(tp_config_override(command->config, overrides[i], err));
        tp_strings_add(&command->overrides, "%s", overrides[i]);
    }
    return tp_strings_status(&command->overrides, err);
}

tp_status tp_nemo_command_settings(tp_hydra_command *command, const char *const *overrides, size_t n_overrides,
                                   tp_settings *settings, tp_error *err) {
    TP_TRY(tp_nemo_read_settings(command, settings, err));
    for (size_t i = 0; i < n_overrides && command->archive; i++)
        if (!is_hydras(overrides[i])) TP_TRY(tp_settings_assign(settings, overrides[i], err));
    return TP_OK;
}

tp_status tp_nemo_command_read(const char *path, const char *const *overrides, size_t n_overrides,
                               tp_hydra_command *command, tp_error *err) {
    if (tp_is_checkpoint_path(path)) return read_checkpoint(path, overrides, n_overrides, command, err);
    TP_TRY(tp_hydra_command_compose(path, overrides, n_overrides, command, err));
    for (size_t i = 0; i < n_overrides; i++) {
        const char *override = overrides[i];
        bool is_ours = !tp_config_has_chosen(command->config, override) &&
                       is_ours_alone(command->config, overrides, n_overrides, i);
        tp_status status = tp_config_override(command->config, override, err);
        if (status == TP_ERR_USAGE && is_ours) point_to_set(override, err);
        TP_TRY(status);
        if (!is_ours) {
            tp_strings_add(&command->overrides, "%s", override);
            continue;
        }
        tp_error_set(&command->idle_override, TP_ERR_USAGE, "bad_override",
                     "%s adds a key that nothing in %s reads; use --set %s for ttsprep's own setting", override, path,
                     override + strspn(override, "+"));
    }
    return tp_strings_status(&command->overrides, err);
}
