#include "hydra/yaml_tree.h"

#include <stdlib.h>

const tp_node *tp_node_child(const tp_node *node, size_t index) {
    return &((const tp_tree *)node)->children[index]->node;
}

void tp_config_destroy(tp_config *config) {
    if (!config) return;
    for (tp_tree *tree = config->newest, *older; tree; tree = older) {
        older = tree->older;
        free(tree->children);
        free(tree->own_key);
        free(tree->own_text);
        free(tree);
    }
    tp_strings_free(&config->chosen);
    tp_buf_free(&config->name);
    tp_buf_free(&config->unread_default);
    free(config);
}

static tp_status copy_text(tp_config *config, const char *text, char **copy, tp_error *err) {
    size_t size = strlen(text);
    if (size > TP_CONFIG_MAX_BYTES - config->text_bytes)
        return tp_fail_config(err, "the text expands to more than %d bytes; shorten it", TP_CONFIG_MAX_BYTES);
    config->text_bytes += size;
    *copy = strdup(text);
    return *copy ? TP_OK : tp_fail_memory(err);
}

tp_status tp_tree_new(tp_config *config, tp_node_kind kind, tp_tree *parent, const char *key, tp_tree **tree,
                      tp_error *err) {
    if (config->n_nodes == TP_CONFIG_MAX_NODES)
        return tp_fail_config(err, "there are more than %d values, counting each use of an alias; remove some",
                              TP_CONFIG_MAX_NODES);
    if (parent && parent->depth == TP_CONFIG_MAX_DEPTH)
        return tp_fail_config(err, "values are nested more than %d deep; flatten them", TP_CONFIG_MAX_DEPTH);
    tp_tree *made = malloc(sizeof *made);
    if (!made) return tp_fail_memory(err);
    *made = (tp_tree){.node = {.kind = kind, .text = ""}, .parent = parent, .older = config->newest};
    config->newest = *tree = made;
    config->n_nodes++;
    if (parent) {
        made->depth = parent->depth + 1;
        made->index = parent->node.count;
    }
    if (key) TP_TRY(copy_text(config, key, &made->own_key, err));
    made->node.key = made->own_key;
    return TP_OK;
}

tp_status tp_tree_set_text(tp_config *config, tp_tree *tree, const char *text, tp_error *err) {
    TP_TRY(copy_text(config, text, &tree->own_text, err));
    tree->node.text = tree->own_text;
    return TP_OK;
}

static tp_status append(tp_tree *parent, tp_tree *child, tp_error *err) {
    if (!tp_grow(&parent->children, &parent->capacity, parent->node.count + 1, sizeof(tp_tree *)))
        return tp_fail_memory(err);
    parent->children[parent->node.count++] = child;
    return TP_OK;
}

tp_status tp_tree_clone(tp_config *config, const tp_tree *source, tp_tree *parent, const char *key, tp_tree **tree,
                        tp_error *err) {
    tp_tree *copy, *child;
    TP_TRY(tp_tree_new(config, source->node.kind, parent, key, &copy, err));
    if (source->own_text) TP_TRY(tp_tree_set_text(config, copy, source->own_text, err));
    copy->node.number = source->node.number;
    copy->node.truth = source->node.truth;
    copy->is_interpolation = source->is_interpolation;
    for (size_t i = 0; i < source->node.count; i++) {
        TP_TRY(tp_tree_clone(config, source->children[i], copy, source->children[i]->node.key, &child, err));
        TP_TRY(append(copy, child, err));
    }
    *tree = copy;
    return TP_OK;
}

/* The count if there is no such key. */
static size_t key_position(const tp_tree *map, const char *key) {
    size_t i = 0;
    while (i < map->node.count && strcmp(map->children[i]->node.key, key) != 0) i++;
    return i;
}

/* Trees that are built on the side, such as a resolver's arguments, leave resolved values valid. */
static void note_change(tp_config *config, const tp_tree *tree) {
    while (tree->parent) tree = tree->parent;
    if (tree == config->root) config->version++;
}

tp_status tp_tree_put(tp_config *config, tp_tree *tree, tp_error *err) {
    tp_tree *parent = tree->parent;
    size_t position = tree->node.key ? key_position(parent, tree->node.key) : tree->index;
    note_change(config, parent);
    if (position < parent->node.count) {
        parent->children[position] = tree;
        return TP_OK;
    }
    if (tree->node.key && position == TP_CONFIG_MAX_KEYS)
        return tp_fail_config(err, "a mapping has more than %d keys; remove some", TP_CONFIG_MAX_KEYS);
    return append(parent, tree, err);
}

tp_status tp_tree_replace(tp_config *config, const tp_tree *old, const tp_tree *source, tp_tree **tree, tp_error *err) {
    tp_tree *parent = old->parent;
    tp_tree **slot = &parent->children[old->node.key ? key_position(parent, old->node.key) : old->index];
    TP_TRY(tp_tree_clone(config, source, parent, old->node.key, slot, err));
    *tree = *slot;
    (*tree)->index = old->index;
    note_change(config, parent);
    return TP_OK;
}

void tp_tree_remove(tp_config *config, const tp_tree *tree) {
    tp_tree *map = tree->parent;
    for (size_t i = key_position(map, tree->node.key) + 1; i < map->node.count; i++)
        map->children[i - 1] = map->children[i];
    map->node.count--;
    note_change(config, map);
}

bool tp_tree_parse_index(const char *name, size_t *index) {
    const char *at = name + tp_is_one_of(*name, "+-");
    *index = 0;
    do {
        if (!tp_is_one_of(*at, TP_DIGITS)) return false;
        if (*index <= TP_CONFIG_MAX_NODES) *index = *index * 10 + (size_t)(*at - '0');
        at += at[1] == '_' && at[2] ? 2 : 1;
    } while (*at);
    if (*name == '-' && *index > 0) *index = SIZE_MAX;
    return true;
}

tp_tree *tp_tree_find(const tp_tree *tree, const char *name) {
    size_t position;
    if (tree->node.kind == TP_NODE_MAP)
        position = key_position(tree, name);
    else if (!tp_tree_parse_index(name, &position))
        return NULL;
    return position < tree->node.count ? tree->children[position] : NULL;
}

void tp_tree_put_key(tp_buf *buf, const tp_tree *tree) {
    if (!tree->parent) return;
    tp_tree_put_key(buf, tree->parent);
    if (tree->parent->parent) tp_buf_putc(buf, '.');
    if (tree->node.key)
        tp_buf_puts(buf, tree->node.key);
    else
        tp_buf_printf(buf, "%zu", tree->index);
}
