/* A configuration as YAML text that OmegaConf reads back. */
#include "hydra/yaml_config.h"

#include "base/json.h"
#include "base/words.h"

#include <string.h>

/* YAML's double quotes take JSON's escapes. */
static void put_key(tp_buf *out, const char *key) {
    static const char plain[] = "abcdefghijklmnopqrstuvwxyz_0123456789";
    bool is_plain = key[0] >= '_' && key[strspn(key, plain)] == '\0' &&
                    !tp_word_is_listed(key, strlen(key), " true false yes no on off null ");
    (is_plain ? tp_buf_puts : tp_json_quote)(out, key);
}

static void put_in_line(tp_buf *out, const tp_node *node) {
    bool is_map = node->kind == TP_NODE_MAP;
    if (node->kind == TP_NODE_STRING) {
        tp_json_quote(out, node->text);
    } else if (is_map || node->kind == TP_NODE_LIST) {
        tp_buf_putc(out, is_map ? '{' : '[');
        for (size_t i = 0; i < node->count; i++) {
            if (i > 0) tp_buf_puts(out, ", ");
            if (is_map) put_key(out, tp_node_child(node, i)->key);
            if (is_map) tp_buf_puts(out, ": ");
            put_in_line(out, tp_node_child(node, i));
        }
        tp_buf_putc(out, is_map ? '}' : ']');
    } else {
        tp_buf_puts(out, node->kind == TP_NODE_NULL ? "null" : node->text);
    }
}

void tp_yaml_write(tp_buf *out, const tp_node *map, int indent) {
    for (size_t i = 0; i < map->count; i++) {
        const tp_node *child = tp_node_child(map, i);
        bool is_section = child->kind == TP_NODE_MAP && child->count > 0;
        tp_buf_printf(out, "%*s", indent, "");
        put_key(out, child->key);
        tp_buf_puts(out, is_section ? ":\n" : ": ");
        if (is_section) {
            tp_yaml_write(out, child, indent + 2);
        } else {
            put_in_line(out, child);
            tp_buf_putc(out, '\n');
        }
    }
}
