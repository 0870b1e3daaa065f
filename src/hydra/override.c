/* What Hydra 1.3 does with one override. Where that surprises, it is followed all the same: the purpose is to see the
 * values that training will see. */
#include "base/file.h"
#include "base/utf8.h"
#include "base/words.h"
#include "hydra/yaml_tree.h"

#include <limits.h>
#include <stdio.h>

typedef struct {
    tp_override_action action;
    tp_buf key;
    bool has_package; /* group@package */
    tp_tree *value;   /* NULL for a bare ~key */
} parsed_override;

/* The key at any depth whose last name is `name`, the shallowest if there are several. */
static const tp_tree *find_namesake(const tp_tree *tree, const char *name) {
    const tp_tree *best = tree->node.kind == TP_NODE_MAP ? tp_tree_find(tree, name) : NULL;
    for (size_t i = 0; i < tree->node.count; i++) {
        const tp_tree *inner = find_namesake(tree->children[i], name);
        if (inner && (!best || inner->depth < best->depth)) best = inner;
    }
    return best;
}

/* A sibling that is a slip of the finger away, or else the same name in another place, or else NULL. */
static const tp_tree *nearest_key(const tp_config *config, const tp_tree *map, const char *name) {
    const tp_tree *best = NULL;
    int best_distance = 2 + (int)strnlen(name, 63) / 3;
    for (size_t i = 0; map->node.kind == TP_NODE_MAP && i < map->node.count; i++) {
        int distance = tp_edit_distance(name, map->children[i]->node.key);
        if (distance >= best_distance) continue;
        best = map->children[i];
        best_distance = distance;
    }
    const tp_tree *namesake = best && best_distance <= 2 ? NULL : find_namesake(config->root, name);
    return namesake ? namesake : best;
}

static tp_status fail_no_key(const tp_config *config, const tp_tree *parent, const char *name, const char *other_fix,
                             tp_error *err) {
    const tp_tree *nearest = nearest_key(config, parent, name);
    tp_buf text = {0};
    tp_buf_printf(&text, "%s has no key ", tp_buf_text(&config->name));
    tp_tree_put_key(&text, parent);
    tp_buf_printf(&text, "%s%.*s", parent->parent ? "." : "", TP_CUT(name, 200));
    if (config->unread_default.size) tp_buf_printf(&text, " (but %s was not found)", config->unread_default.data);
    tp_buf_puts(&text, "; ");
    if (nearest) {
        tp_buf_puts(&text, "write ");
        tp_tree_put_key(&text, nearest);
        tp_buf_puts(&text, " if you meant that, or ");
    }
    tp_status status = text.failed ? tp_fail_memory(err) : tp_fail_config(err, "%s%s", text.data, other_fix);
    tp_buf_free(&text);
    return status;
}

static tp_status add_copy(tp_config *config, tp_tree *parent, const char *key, const tp_tree *source, tp_tree **copy,
                          tp_error *err) {
    TP_TRY(tp_tree_clone(config, source, parent, key, copy, err));
    return tp_tree_put(config, *copy, err);
}

static tp_status add_key(tp_config *config, tp_tree *parent, const char *name, const tp_tree *source, bool may_add,
                         tp_tree **copy, tp_error *err) {
    if (parent->node.kind == TP_NODE_LIST)
        return tp_fail_config(err, "a list of %zu has no item \"%.*s\"; count from 0, or give the whole list",
                              parent->node.count, TP_CUT(name, 80));
    if (!may_add) return fail_no_key(config, parent, name, "put + before the override to add the key", err);
    return add_copy(config, parent, name, source, copy, err);
}

static tp_status merge_entry(tp_config *config, tp_tree *map, const tp_tree *entry, bool may_add_keys, tp_error *err) {
    tp_tree *old = tp_tree_find(map, entry->node.key), *target;
    if (!old) return add_key(config, map, entry->node.key, entry, may_add_keys, &old, err);
    /* A reference to a list or map becomes a copy of it, and a broken one is simply replaced. */
    tp_status status = tp_tree_resolve(config, old, &target, err);
    if (status == TP_ERR_SYSTEM) return status;
    if (status == TP_OK && target != old && tp_tree_is_container(target))
        TP_TRY(tp_tree_replace(config, old, target, &old, err));
    if (entry->node.kind == TP_NODE_MISSING) return TP_OK;
    if (tp_tree_is_container(old) && tp_tree_is_container(entry))
        return tp_tree_merge(config, old, entry, may_add_keys, err);
    return tp_tree_replace(config, old, entry, &old, err);
}

tp_status tp_tree_merge(tp_config *config, tp_tree *into, const tp_tree *from, bool may_add_keys, tp_error *err) {
    if (into->node.kind != from->node.kind)
        return tp_fail_config(err, "a list and a mapping cannot be merged at \"%.*s\"; set the key to null first",
                              TP_CUT(into->node.key ? into->node.key : "an item", 80));
    if (into->node.kind == TP_NODE_LIST) return tp_tree_replace(config, into, from, &into, err);
    for (size_t i = 0; i < from->node.count; i++)
        TP_TRY(merge_entry(config, into, from->children[i], may_add_keys, err));
    return TP_OK;
}

/* OmegaConf.update, which does not follow an interpolation on the way: it puts an empty map in its place. */
static tp_status set_value(tp_config *config, const parsed_override *override, tp_buf *name, tp_error *err) {
    static const tp_tree empty_map = {.node = {.kind = TP_NODE_MAP}};
    bool may_add = override->action != TP_ACTION_CHANGE;
    tp_tree *tree = config->root;
    for (const char *rest = tp_buf_text(&override->key); *rest;) {
        rest = tp_key_take_name(rest, name);
        TP_TRY(tp_buf_status(name, err));
        const tp_tree *value = *rest ? &empty_map : override->value;
        tp_tree *child = tp_tree_find(tree, tp_buf_text(name));
        if (!child) {
            TP_TRY(add_key(config, tree, tp_buf_text(name), value, may_add, &child, err));
        } else if (tp_tree_is_container(child) && tp_tree_is_container(value)) {
            if (!*rest) TP_TRY(tp_tree_merge(config, child, value, may_add, err));
        } else if (*rest && !may_add) {
            return tp_fail_config(err, "%.*s is \"%.*s\", which has no keys of its own; %s",
                                  TP_CUT(tp_buf_text(name), 80), TP_CUT(child->node.text, 80),
                                  child->is_interpolation ? "override the key that it refers to"
                                                          : "put + before the override to make it a mapping");
        } else {
            TP_TRY(tp_tree_replace(config, child, value, &child, err));
        }
        tree = child;
    }
    return TP_OK;
}

/* OmegaConf.select, to which a null or ??? is as good as absent. */
static tp_status select_value(tp_config *config, const char *key, tp_selection *found, bool *is_set, tp_buf *name,
                              tp_error *err) {
    size_t index;
    TP_TRY(tp_tree_select(config, config->root, key, found, err));
    tp_node_kind kind = found->value->node.kind;
    *is_set = !*found->rest && kind != TP_NODE_NULL && kind != TP_NODE_MISSING;
    if (kind == TP_NODE_MISSING && found->written->is_interpolation)
        return tp_fail_config(err, "%.*s needs a value that is still ???; set that in an earlier override",
                              TP_CUT(found->written->node.text, 200));
    tp_key_take_name(found->rest, name);
    TP_TRY(tp_buf_status(name, err));
    if (*found->rest && kind == TP_NODE_LIST && !tp_tree_parse_index(tp_buf_text(name), &index))
        return tp_fail_config(err, "a list has no item \"%.*s\"; give its position, from 0",
                              TP_CUT(tp_buf_text(name), 80));
    return TP_OK;
}

static bool is_number(const tp_node *node) {
    return node->kind == TP_NODE_BOOL || node->kind == TP_NODE_INT || node->kind == TP_NODE_FLOAT;
}

static double number_of(const tp_node *node) {
    return node->kind == TP_NODE_BOOL ? node->truth : node->number;
}

/* Python's ==, by which 1, 1.0 and true are the same. */
static tp_status compare(tp_config *config, tp_tree *actual, const tp_tree *given, bool *is_equal, tp_error *err) {
    if (!given->is_interpolation) TP_TRY(tp_tree_resolve(config, actual, &actual, err));
    const tp_node *a = &actual->node, *b = &given->node;
    if (is_number(a) && is_number(b))
        *is_equal = number_of(a) == number_of(b);
    else
        *is_equal =
            a->kind == b->kind && a->count == b->count && (a->kind == TP_NODE_NULL || !strcmp(a->text, b->text));
    for (size_t i = 0; *is_equal && i < b->count; i++) {
        const tp_tree *item = given->children[i];
        tp_tree *match = item->node.key ? tp_tree_find(actual, item->node.key) : actual->children[i];
        *is_equal = match != NULL;
        if (match) TP_TRY(compare(config, match, item, is_equal, err));
    }
    return TP_OK;
}

static tp_status delete_key(tp_config *config, const parsed_override *override, tp_buf *scratch, tp_error *err) {
    tp_selection found;
    bool is_set, is_equal = true;
    TP_TRY(select_value(config, tp_buf_text(&override->key), &found, &is_set, scratch, err));
    if (*found.rest) return fail_no_key(config, found.value, tp_buf_text(scratch), "leave the override out", err);
    if (!is_set) return tp_fail_config(err, "Hydra cannot delete a key that is null or ???; leave the override out");
    if (!found.written->node.key) return tp_fail_config(err, "Hydra cannot delete from a list; give the whole list");
    if (override->value && override->value->node.kind != TP_NODE_NULL)
        TP_TRY(compare(config, found.value, override->value, &is_equal, err));
    if (!is_equal) {
        tp_buf_clear(scratch);
        tp_scalar_put_python(scratch, found.value);
        return tp_fail_config(err, "the key's value is %.*s; write ~%.*s to delete it whatever its value",
                              TP_CUT(tp_buf_text(scratch), 200), TP_CUT(tp_buf_text(&override->key), 200));
    }
    tp_tree_remove(config, found.written);
    return TP_OK;
}

/* The length of a name such as n_fft or, after the first, of a list index; 0 if there is neither. */
static size_t name_length(const char *at, bool may_be_index) {
    if (tp_is_one_of(*at, TP_LETTERS "_$")) return strspn(at, TP_LETTERS TP_DIGITS "_-$");
    if (!may_be_index) return 0;
    if (*at == '0') return 1;
    size_t length = 0;
    while (tp_is_one_of(at[length], TP_DIGITS))
        length += at[length + 1] == '_' && tp_is_one_of(at[length + 2], TP_DIGITS) ? 2 : 1;
    return length;
}

/* Skips a.b.0 or group/name. */
static const char *skip_key(const char *at) {
    char separator = at[strcspn(at, "./=@")];
    at += name_length(at, separator == '.');
    while (*at == separator && tp_is_one_of(*at, "./") && name_length(at + 1, separator == '.') > 0)
        at += 1 + name_length(at + 1, separator == '.');
    return at;
}

static tp_status parse_override(tp_config *config, const char *text, parsed_override *override, tp_error *err) {
    override->action = *text == '~'                 ? TP_ACTION_DELETE
                       : tp_starts_with(text, "++") ? TP_ACTION_FORCE
                       : *text == '+'               ? TP_ACTION_ADD
                                                    : TP_ACTION_CHANGE;
    const char *key = text + (override->action == TP_ACTION_FORCE ? 2 : override->action != TP_ACTION_CHANGE);
    const char *at = skip_key(key);
    if (at == key || tp_is_one_of(*key, "./"))
        return tp_fail_config(err, "it does not start with a key; write key=value, +key=value, ++key=value or ~key");
    tp_buf_append(&override->key, key, (size_t)(at - key));
    TP_TRY(tp_buf_status(&override->key, err));
    override->has_package = *at == '@';
    if (override->has_package) at = skip_key(at + 1);
    if (*at == '=') return tp_hydra_parse_value(config, at + 1, &override->value, err);
    if (*at)
        return tp_fail_config(err, "a key cannot go on with \"%.*s\"; write a.b=value, or a.0=value for a list",
                              TP_CUT(at, 80));
    if (override->action == TP_ACTION_DELETE) return TP_OK;
    return tp_fail_config(err, "it has no value; write key=value, with no spaces around the =");
}

/* To Hydra, any folder beside the file is a config group. */
static bool names_group(const tp_config *config, const parsed_override *override) {
    const char *name = tp_buf_text(&config->name), *slash = strrchr(name, '/');
    char path[PATH_MAX];
    if (override->has_package) return true;
    if (!config->is_from_file || (override->value && override->value->node.kind == TP_NODE_MAP)) return false;
    int length =
        snprintf(path, sizeof path, "%.*s%s", slash ? (int)(slash + 1 - name) : 0, name, tp_buf_text(&override->key));
    return length < (int)sizeof path && tp_is_folder(path);
}

static bool is_hydras_own(const char *key) {
    return !strcmp(key, "hydra") || tp_starts_with(key, "hydra.") || tp_starts_with(key, "hydra/");
}

tp_status tp_group_choice_parse(tp_config *config, const char *override, tp_group_choice *choice, tp_error *err) {
    parsed_override parsed = {0};
    tp_status status = parse_override(config, override, &parsed, err);
    if (status == TP_OK && !is_hydras_own(tp_buf_text(&parsed.key)) && names_group(config, &parsed)) {
        const char *key = override + strspn(override, "+~");
        *choice = (tp_group_choice){override, parsed.action, .option = parsed.value};
        tp_buf_append(&choice->key, key, strcspn(key, "="));
    }
    tp_buf_free(&parsed.key);
    /* tp_config_override reports a fault of syntax, in its turn. */
    return status == TP_ERR_SYSTEM ? status : tp_buf_status(&choice->key, err);
}

bool tp_config_has_chosen(const tp_config *config, const char *override) {
    return tp_strings_have(&config->chosen, override);
}

static tp_status apply_override(tp_config *config, const parsed_override *override, tp_buf *scratch, tp_error *err) {
    const char *key = tp_buf_text(&override->key);
    if (is_hydras_own(key)) return TP_OK;
    if (names_group(config, override))
        return tp_fail_config(err,
                              "it chooses from a config group, and %s has been composed already; give it with "
                              "the YAML file that has that group",
                              tp_buf_text(&config->name));
    if (override->action == TP_ACTION_DELETE) return delete_key(config, override, scratch, err);
    TP_TRY(tp_tree_check_syntax(config, override->value, err));
    if (override->action == TP_ACTION_ADD) {
        tp_selection found;
        bool is_set;
        TP_TRY(select_value(config, key, &found, &is_set, scratch, err));
        if (is_set && !tp_tree_is_container(override->value))
            return tp_fail_config(err, "%s already has %.*s; remove the +, or write ++", tp_buf_text(&config->name),
                                  TP_CUT(key, 200));
    }
    return set_value(config, override, scratch, err);
}

tp_status tp_config_override(tp_config *config, const char *override, tp_error *err) {
    if (tp_config_has_chosen(config, override)) return TP_OK;
    parsed_override parsed = {0};
    tp_buf scratch = {0};
    tp_status status = parse_override(config, override, &parsed, err);
    if (status == TP_OK) status = apply_override(config, &parsed, &scratch, err);
    tp_buf_free(&parsed.key);
    tp_buf_free(&scratch);
    if (status != TP_ERR_USAGE) return status;
    return tp_fail(err, TP_ERR_USAGE, "bad_override", "override %.*s: %s", TP_CUT(override, 300), err->message);
}
