#include "hydra/yaml_reader.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

tp_status tp_hydra_command_compose(const char *path, const char *const *overrides, size_t n_overrides,
                                   tp_hydra_command *command, tp_error *err) {
    if (!(command->path = strdup(path))) return tp_fail_memory(err);
    return tp_config_compose(path, overrides, n_overrides, &command->config, err);
}

tp_status tp_hydra_command_read(const char *path, const char *const *overrides, size_t n_overrides,
                                tp_hydra_command *command, tp_error *err) {
    TP_TRY(tp_hydra_command_compose(path, overrides, n_overrides, command, err));
    for (size_t i = 0; i < n_overrides; i++) {
        TP_TRY(tp_config_override(command->config, overrides[i], err));
        tp_strings_add(&command->overrides, "%s", overrides[i]);
    }
    return tp_strings_status(&command->overrides, err);
}

tp_status tp_hydra_command_status(const tp_hydra_command *command, tp_error *err) {
    if (!command || command->bad_value.status == TP_OK) return TP_OK;
    *err = command->bad_value;
    return err->status;
}

void tp_hydra_command_free(tp_hydra_command *command) {
    tp_config_destroy(command->config);
    free(command->path);
    free(command->archive);
    tp_strings_free(&command->overrides);
    *command = (tp_hydra_command){0};
}

static bool has_failed(const tp_yaml *yaml) {
    return yaml->failure.status != TP_OK || yaml->strings.failed;
}

void tp_yaml_open(tp_yaml *yaml, const tp_hydra_command *command) {
    *yaml = (tp_yaml){.path = command->path};
    tp_config_copy(command->config, &yaml->config, &yaml->failure);
}

tp_status tp_yaml_status(const tp_yaml *yaml, tp_error *err) {
    TP_TRY(tp_strings_status(&yaml->strings, err));
    if (yaml->failure.status != TP_OK) *err = yaml->failure;
    return yaml->failure.status;
}

void tp_yaml_close(tp_yaml *yaml) {
    tp_config_destroy(yaml->config);
    tp_strings_free(&yaml->strings);
    tp_strings_free(&yaml->bad_values);
    yaml->config = NULL;
}

const char *tp_yaml_key(tp_yaml *yaml, const char *section, const char *name) {
    return tp_strings_add(&yaml->strings, "%s%s%s", section, section[0] && name[0] ? "." : "", name);
}

const char *tp_yaml_origin(tp_yaml *yaml, const char *section, const char *name) {
    const char *key = tp_yaml_key(yaml, section, name);
    tp_buf origin = {0};
    if (!has_failed(yaml) && tp_config_origin(yaml->config, key, &origin, &yaml->failure) == TP_OK)
        key = tp_strings_add(&yaml->strings, "%s", tp_buf_text(&origin));
    tp_buf_free(&origin);
    return key;
}

const tp_node *tp_yaml_peek(tp_yaml *yaml, const char *section, const char *name) {
    const char *key = tp_yaml_key(yaml, section, name);
    const tp_node *node = NULL;
    if (has_failed(yaml) || tp_config_get(yaml->config, key, &node, &yaml->failure) != TP_OK) return NULL;
    return node && node->kind != TP_NODE_NULL ? node : NULL;
}

bool tp_yaml_has_key(tp_yaml *yaml, const char *section, const char *name) {
    const tp_node *map = tp_yaml_peek(yaml, section, "");
    for (size_t i = 0; map && map->kind == TP_NODE_MAP && i < map->count; i++)
        if (strcmp(tp_node_child(map, i)->key, name) == 0) return true;
    return false;
}

bool tp_yaml_is_unset(tp_yaml *yaml, const char *section, const char *name) {
    const tp_node *node = tp_yaml_peek(yaml, section, name);
    return node && node->kind == TP_NODE_MISSING;
}

const tp_node *tp_yaml_node(tp_yaml *yaml, const char *section, const char *name) {
    if (!tp_yaml_is_unset(yaml, section, name)) return tp_yaml_peek(yaml, section, name);
    const char *origin = tp_yaml_origin(yaml, section, name);
    tp_error_set(&yaml->failure, TP_ERR_USAGE, "bad_config",
                 "%s: %s is ??? and its value is needed; add %s=VALUE to the command", yaml->path, origin, origin);
    return NULL;
}

static void fail_type(tp_yaml *yaml, const char *section, const char *name, const char *wanted) {
    const char *origin = tp_yaml_origin(yaml, section, name);
    tp_error_set(&yaml->failure, TP_ERR_USAGE, "bad_config",
                 "%s: %s is not %s; correct it in the file or the overrides", yaml->path, origin, wanted);
}

static bool is_container(const tp_node *node) {
    return node->kind == TP_NODE_LIST || node->kind == TP_NODE_MAP;
}

const char *tp_yaml_text(tp_yaml *yaml, const char *section, const char *name) {
    const tp_node *node = tp_yaml_node(yaml, section, name);
    if (node && is_container(node)) fail_type(yaml, section, name, "a single value");
    return node && !is_container(node) ? node->text : NULL;
}

double tp_yaml_number(tp_yaml *yaml, const char *section, const char *name, double fallback) {
    const tp_node *node = tp_yaml_node(yaml, section, name);
    if (node && (node->kind == TP_NODE_INT || node->kind == TP_NODE_FLOAT)) return node->number;
    /* NeMo's files turn a number off with `false`. */
    if (node && !(node->kind == TP_NODE_BOOL && !node->truth)) fail_type(yaml, section, name, "a number");
    return node ? 0 : fallback;
}

int tp_yaml_int(tp_yaml *yaml, const char *section, const char *name, int fallback) {
    double number = tp_yaml_number(yaml, section, name, fallback);
    if (number == floor(number) && fabs(number) <= INT_MAX) return (int)number;
    fail_type(yaml, section, name, "a whole number");
    return fallback;
}

bool tp_yaml_truth(tp_yaml *yaml, const char *section, const char *name, bool fallback) {
    const tp_node *node = tp_yaml_node(yaml, section, name);
    if (node && node->kind == TP_NODE_INT) return node->number != 0;
    if (node && node->kind != TP_NODE_BOOL) fail_type(yaml, section, name, "true or false");
    return node ? node->truth : fallback;
}

size_t tp_yaml_count(tp_yaml *yaml, const char *section, const char *name) {
    const tp_node *node = tp_yaml_node(yaml, section, name);
    return !node ? 0 : is_container(node) ? node->count : 1;
}

const char *tp_yaml_item(tp_yaml *yaml, const char *section, const char *name, size_t index) {
    const char *key = tp_yaml_key(yaml, section, name);
    const tp_node *node = tp_yaml_peek(yaml, section, name);
    if (!node || !is_container(node)) return key;
    return node->kind == TP_NODE_MAP ? tp_yaml_key(yaml, key, tp_node_child(node, index)->key)
                                     : tp_strings_add(&yaml->strings, "%s.%zu", key, index);
}

const char *tp_yaml_class(tp_yaml *yaml, const char *section) {
    const tp_node *map = tp_yaml_peek(yaml, section, "");
    const tp_node *target = map && map->kind == TP_NODE_MAP ? tp_yaml_peek(yaml, section, "_target_") : NULL;
    const char *dot = target ? strrchr(target->text, '.') : NULL;
    return dot ? dot + 1 : target ? target->text : "";
}
