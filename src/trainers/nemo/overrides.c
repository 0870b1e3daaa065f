#include "trainers/nemo/overrides.h"

#include "base/words.h"

#include <string.h>

static bool exists(tp_overrides *w, const char *key) {
    const tp_node *node = NULL;
    tp_error err;
    tp_status status = w->yaml.config ? tp_config_get(w->yaml.config, key, &node, &err) : TP_OK;
    w->out->failed |= status == TP_ERR_SYSTEM;
    return status == TP_OK && node;
}

void tp_override_commit(tp_overrides *w, const char *section, const char *name) {
    const char *key = tp_yaml_origin(&w->yaml, section, name), *value = tp_buf_text(&w->value);
    bool is_set = false;
    for (size_t i = 0; i < w->keys.count && i < w->values.count; i++) {
        if (strcmp(w->keys.items[i], key) != 0) continue;
        is_set = strcmp(w->values.items[i], value) == 0;
        if (!is_set) key = tp_yaml_key(&w->yaml, section, name);
    }
    if (!is_set) tp_buf_printf(w->out, "%s%s=%s\n", exists(w, key) ? "" : "++", key, value);
    tp_strings_add(&w->keys, "%s", key);
    tp_strings_add(&w->values, "%s", value);
    w->out->failed |= w->value.failed || w->keys.failed || w->values.failed;
    tp_buf_clear(&w->value);
}

void tp_override_set_word(tp_overrides *w, const char *section, const char *name, const char *word) {
    tp_buf_puts(&w->value, word);
    tp_override_commit(w, section, name);
}

void tp_override_set_number(tp_overrides *w, const char *section, const char *name, double number) {
    tp_put_double(&w->value, number);
    tp_override_commit(w, section, name);
}

void tp_override_replace_word(tp_overrides *w, const char *section, const char *name, const char *word) {
    if (tp_yaml_peek(&w->yaml, section, name)) tp_override_set_word(w, section, name, word);
}

void tp_override_replace_number(tp_overrides *w, const char *section, const char *name, double number) {
    if (tp_yaml_peek(&w->yaml, section, name)) tp_override_set_number(w, section, name, number);
}

void tp_override_put_path(tp_overrides *w, const char *name) {
    tp_hydra_quote(&w->value, tp_strings_add(&w->yaml.strings, "%s/%s", w->folder->dir, name));
}

void tp_override_set_path(tp_overrides *w, const char *section, const char *name, const char *file_name) {
    tp_override_put_path(w, file_name);
    tp_override_commit(w, section, name);
}

/* Hydra refuses to delete a key that is gone, so it is set first, in case the command has deleted it already. */
static void put_deletion(tp_buf *out, const char *key, size_t key_size) {
    tp_buf_printf(out, "++%.*s=0\n~%.*s\n", (int)key_size, key, (int)key_size, key);
}

void tp_override_repeat(const tp_hydra_command *command, tp_buf *out) {
    for (size_t i = 0; i < command->overrides.count; i++) {
        const char *override = command->overrides.items[i];
        if (tp_config_has_chosen(command->config, override)) /* a config group takes no ++ */
            tp_buf_printf(out, "%s\n", override);
        else if (override[0] == '~')
            put_deletion(out, override + 1, strcspn(override + 1, "="));
        else
            tp_buf_printf(out, "%s%s\n", strncmp(override, "hydra/", strlen("hydra/")) == 0 ? "" : "++",
                          override + strspn(override, "+"));
    }
}
