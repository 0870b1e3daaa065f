/* Loading a configuration, with the files that its `defaults` lists name, and asking for its values. */
#include "base/file.h"
#include "base/text_file.h"
#include "hydra/groups.h"
#include "hydra/yaml_tree.h"

#include <stdlib.h>

/* One file of the composition. */
typedef struct {
    tp_buf path, text;
    tp_buf group;           /* its folder from the first file's: "" or "a/b/" */
    tp_buf package;         /* where its keys go: "" or "a.b." */
    bool has_given_package; /* by "@" in the defaults list, which beats the file's own header */
    int depth;
    tp_group_choices *choices; /* of the command line */
} source_file;

static tp_status compose(tp_config *config, source_file *file, tp_error *err);

static void free_source(source_file *file) {
    tp_buf_free(&file->path);
    tp_buf_free(&file->text);
    tp_buf_free(&file->group);
    tp_buf_free(&file->package);
}

/* A configuration is a setting, so what would be the data's fault is the user's. */
static tp_status blame_settings(tp_status status, tp_error *err) {
    if (status != TP_ERR_DATA) return status;
    err->status = TP_ERR_USAGE;
    return TP_ERR_USAGE;
}

static bool span_is(const char *text, size_t length, const char *word) {
    return length == strlen(word) && tp_starts_with(text, word);
}

/* Adds the names in `names`, which dots or slashes separate. */
static void extend_package(tp_buf *package, const char *names, size_t size) {
    for (size_t at = 0, length; at < size; at += length + 1) {
        length = strcspn(names + at, "./");
        if (length > size - at) length = size - at;
        if (span_is(names + at, length, "_global_")) {
            tp_buf_truncate(package, 0);
        } else if (length > 0 && !span_is(names + at, length, "_here_")) {
            tp_buf_append(package, names + at, length);
            tp_buf_putc(package, '.');
        }
    }
}

/* Hydra reads "# @package NAME" only before any other comment. */
static void apply_header(source_file *file) {
    for (const char *at = tp_buf_text(&file->text);; at += strcspn(at, "\n")) {
        at += strspn(at, " \t\n");
        if (*at != '#') return;
        at += 1 + strspn(at + 1, TP_BLANKS);
        if (*at != '@') return;
        if (!tp_starts_with(at, "@package ")) continue;
        at += strlen("@package ");
        at += strspn(at, TP_BLANKS);
        size_t length = strcspn(at, " \t\n");
        if (span_is(at, length, "_group_")) continue;
        tp_buf_truncate(&file->package, 0);
        extend_package(&file->package, at, length);
    }
}

/* Fills in the path, group and package of `entry`: "name@package", or with an `option`, "group@package". */
static void locate(const tp_config *config, const source_file *outer, const char *entry, const char *option,
                   source_file *file) {
    const char *name = tp_buf_text(&config->name), *slash = strrchr(name, '/');
    if (*entry != '/') tp_buf_puts(&file->group, tp_buf_text(&outer->group));
    entry += *entry == '/';
    size_t length = strcspn(entry, "@"), group_length = length;
    while (!option && group_length > 0 && entry[group_length - 1] != '/') group_length--;
    tp_buf_append(&file->group, entry, group_length);
    if (option) tp_buf_putc(&file->group, '/');

    tp_buf_append(&file->path, name, slash ? (size_t)(slash + 1 - name) : 0);
    tp_buf_puts(&file->path, tp_buf_text(&file->group));
    tp_buf_append(&file->path, option ? option : entry + group_length, option ? strlen(option) : length - group_length);
    const char *extension = strrchr(tp_buf_text(&file->path), '.');
    if (!extension || (strcmp(extension, ".yaml") != 0 && strcmp(extension, ".yml") != 0))
        tp_buf_puts(&file->path, ".yaml");

    const char *given = entry[length] ? entry + length + 1 : NULL;
    file->has_given_package = given != NULL;
    tp_buf_puts(&file->package, tp_buf_text(&outer->package));
    if (given && strcmp(given, "_group_") != 0)
        extend_package(&file->package, given, strlen(given));
    else
        extend_package(&file->package, entry, group_length);
}

static tp_status read_and_compose(tp_config *config, source_file *file, tp_error *err) {
    TP_TRY(
        blame_settings(tp_text_file_read(tp_buf_text(&file->path), NULL, TP_CONFIG_MAX_BYTES, &file->text, err), err));
    return compose(config, file, err);
}

static tp_status include(tp_config *config, const source_file *outer, const char *entry, const char *option,
                         const tp_group_choice *chosen, tp_error *err) {
    source_file file = {.depth = outer->depth + 1, .choices = outer->choices};
    bool is_optional = tp_starts_with(entry, "optional ");
    tp_stamp stamp;
    tp_status status = TP_OK;
    locate(config, outer, is_optional ? entry + strlen("optional ") : entry, option, &file);
    if (file.path.failed || file.group.failed || file.package.failed) {
        status = tp_fail_memory(err);
    } else if (tp_file_stamp(tp_buf_text(&file.path), &stamp)) {
        status = read_and_compose(config, &file, err);
    } else if (!is_optional && chosen) {
        status =
            tp_fail_choice(chosen, err, "there is no file %s; give the name of one in that folder", file.path.data);
    } else if (!is_optional && config->unread_default.size == 0) {
        tp_buf_puts(&config->unread_default, tp_buf_text(&file.path));
        status = tp_buf_status(&config->unread_default, err);
    }
    free_source(&file);
    return status;
}

static tp_status fail_defaults(const source_file *file, const char *cause, tp_error *err) {
    return tp_fail_config(err, "%s: the defaults list %s; write entries like \"- name\" or \"- group: option\"",
                          tp_buf_text(&file->path), cause);
}

/* Sets *chosen to the command line's choice for this entry of a defaults list, or to NULL. */
static tp_status find_chosen(const tp_config *config, const source_file *outer, const tp_tree *entry,
                             const tp_group_choice **chosen, tp_error *err) {
    const char *group = entry->node.key;
    source_file file = {0};
    locate(config, outer, tp_starts_with(group, "optional ") ? group + strlen("optional ") : group, "", &file);
    tp_status status = file.group.failed || file.package.failed
                           ? tp_fail_memory(err)
                           : tp_group_choices_find(outer->choices, tp_buf_text(&file.group), tp_buf_text(&file.package),
                                                   entry, chosen, err);
    free_source(&file);
    return status;
}

static tp_status include_options(tp_config *config, const source_file *file, const char *group, const tp_tree *options,
                                 const tp_group_choice *chosen, tp_error *err) {
    if (options->node.kind == TP_NODE_NULL) return TP_OK;
    if (options->node.kind != TP_NODE_LIST) return include(config, file, group, options->node.text, chosen, err);
    for (size_t i = 0; i < options->node.count; i++)
        TP_TRY(include(config, file, group, options->children[i]->node.text, chosen, err));
    return TP_OK;
}

/* "- group: option", "- group: [option, ...]" or "- group: null". */
static tp_status include_choice(tp_config *config, const source_file *file, const tp_tree *choice, tp_error *err) {
    const char *group = choice->node.key;
    bool is_override = tp_starts_with(group, "override ");
    const char *bare = is_override ? group + strlen("override ") : group;
    if (tp_starts_with(bare + (*bare == '/'), "hydra/") || (is_override && choice->node.kind == TP_NODE_NULL))
        return TP_OK;
    if (is_override) return fail_defaults(file, "uses \"override\", which is not supported here", err);
    if (choice->node.kind == TP_NODE_MAP) return fail_defaults(file, "has a mapping for an option", err);
    const tp_group_choice *chosen;
    TP_TRY(find_chosen(config, file, choice, &chosen, err));
    if (chosen && chosen->action == TP_ACTION_DELETE) return TP_OK;
    return include_options(config, file, group, chosen ? chosen->option : choice, chosen, err);
}

/* They come after the file's own keys. */
static tp_status include_added(tp_config *config, const source_file *file, tp_error *err) {
    const tp_group_choices *choices = file->choices;
    for (size_t i = 0; i < choices->count; i++) {
        const tp_group_choice *added = &choices->items[i];
        if (added->action != TP_ACTION_ADD) continue;
        const tp_group_choice *chosen;
        TP_TRY(tp_group_choices_take(file->choices, added->key.data, added->option, added, &chosen, err));
        if (!chosen) chosen = added;
        if (chosen->action != TP_ACTION_DELETE)
            TP_TRY(include_options(config, file, added->key.data, chosen->option, chosen, err));
    }
    return tp_group_choices_check_used(choices, tp_buf_text(&config->name), err);
}

static tp_status merge_own_keys(tp_config *config, const source_file *file, tp_tree *top, tp_error *err) {
    if (config->root->node.count == 0) {
        config->root = top;
        return TP_OK;
    }
    tp_status status = tp_tree_merge(config, config->root, top, true, err);
    if (status == TP_ERR_USAGE) tp_error_prefix(err, "%s", tp_buf_text(&file->path));
    return status;
}

/* Parses the file into *content, which lies inside *top as deep as its package says. */
static tp_status parse_in_package(tp_config *config, const source_file *file, tp_buf *name, tp_tree **top,
                                  tp_tree **content, tp_error *err) {
    tp_tree *parent = NULL;
    *top = NULL;
    for (const char *rest = tp_buf_text(&file->package);;) {
        const char *key = parent ? tp_buf_text(name) : NULL;
        TP_TRY(tp_buf_status(name, err));
        TP_TRY(*rest ? tp_tree_new(config, TP_NODE_MAP, parent, key, content, err)
                     : tp_yaml_parse(config, tp_buf_text(&file->path), &file->text, parent, key, content, err));
        if (parent)
            TP_TRY(tp_tree_put(config, *content, err));
        else
            *top = *content;
        if (!*rest) return TP_OK;
        parent = *content;
        rest = tp_key_take_name(rest, name);
    }
}

/* Later entries win, and the file's own keys come last unless "_self_" places them. */
static tp_status follow_defaults(tp_config *config, const source_file *file, const tp_tree *defaults, tp_tree *top,
                                 tp_error *err) {
    bool has_self = false;
    if (defaults->node.kind != TP_NODE_LIST) return fail_defaults(file, "is not a list", err);
    for (size_t i = 0; i < defaults->node.count; i++) {
        const tp_tree *entry = defaults->children[i];
        if (!strcmp(entry->node.text, "_self_")) {
            if (has_self) return fail_defaults(file, "has _self_ twice", err);
            has_self = true;
            TP_TRY(merge_own_keys(config, file, top, err));
        } else if (entry->node.kind == TP_NODE_STRING) {
            TP_TRY(include(config, file, entry->node.text, NULL, NULL, err));
        } else if (entry->node.kind == TP_NODE_MAP && entry->node.count == 1) {
            TP_TRY(include_choice(config, file, entry->children[0], err));
        } else {
            return fail_defaults(file, "has an entry that names no single file or group", err);
        }
    }
    return has_self ? TP_OK : merge_own_keys(config, file, top, err);
}

static tp_status compose(tp_config *config, source_file *file, tp_error *err) {
    if (file->depth > TP_CONFIG_MAX_DEPTH)
        return tp_fail_config(err, "%s: defaults lists go more than %d deep; remove the entry that makes a cycle",
                              tp_buf_text(&file->path), TP_CONFIG_MAX_DEPTH);
    if (!file->has_given_package) apply_header(file);
    TP_TRY(tp_buf_status(&file->package, err));
    tp_buf name = {0};
    tp_tree *top, *content;
    tp_status status = parse_in_package(config, file, &name, &top, &content, err);
    tp_buf_free(&name);
    if (status != TP_OK) return status;
    tp_buf_free(&file->text);
    const tp_tree *defaults = tp_tree_find(content, "defaults");
    if (!defaults) return merge_own_keys(config, file, top, err);
    tp_tree_remove(config, defaults);
    return follow_defaults(config, file, defaults, top, err);
}

/* With no `text`, it reads the file. */
static tp_status load_into(tp_config *config, source_file *file, const char *text, size_t size, tp_error *err) {
    const char *name = tp_buf_text(&file->path);
    tp_buf_puts(&config->name, name);
    if (file->path.failed || config->name.failed) return tp_fail_memory(err);
    config->is_from_file = !text;
    TP_TRY(tp_tree_new(config, TP_NODE_MAP, NULL, NULL, &config->root, err));
    TP_TRY(tp_group_choices_read(config, file->choices, err));
    if (text) {
        if (size > TP_CONFIG_MAX_BYTES)
            return tp_fail_config(err, "%s: it has more than %d bytes; shorten it", name, TP_CONFIG_MAX_BYTES);
        tp_buf_append(&file->text, text, size);
        TP_TRY(tp_buf_status(&file->text, err));
        TP_TRY(blame_settings(tp_text_decode(name, NULL, &file->text, err), err));
    }
    TP_TRY(text ? compose(config, file, err) : read_and_compose(config, file, err));
    TP_TRY(include_added(config, file, err));
    const tp_tree *own_settings = tp_tree_find(config->root, "hydra"); /* which the application never sees */
    if (own_settings) tp_tree_remove(config, own_settings);
    return TP_OK;
}

static tp_status keep_on_success(tp_status status, tp_config **config) {
    if (status == TP_OK) return TP_OK;
    tp_config_destroy(*config);
    *config = NULL;
    return status;
}

static tp_status load(const char *name, const char *text, size_t size, tp_group_choices choices, tp_config **config,
                      tp_error *err) {
    *config = calloc(1, sizeof **config);
    if (!*config) return tp_fail_memory(err);
    source_file file = {.choices = &choices};
    tp_buf_puts(&file.path, name);
    tp_status status = load_into(*config, &file, text, size, err);
    free_source(&file);
    tp_group_choices_free(&choices);
    return keep_on_success(status, config);
}

tp_status tp_config_read(const char *path, tp_config **config, tp_error *err) {
    return tp_config_compose(path, NULL, 0, config, err);
}

tp_status tp_config_compose(const char *path, const char *const *overrides, size_t n_overrides, tp_config **config,
                            tp_error *err) {
    return load(path, NULL, 0, (tp_group_choices){overrides, n_overrides}, config, err);
}

tp_status tp_config_parse(const char *name, const char *text, size_t size, tp_config **config, tp_error *err) {
    return load(name, size ? text : "", size, (tp_group_choices){0}, config, err);
}

tp_status tp_config_copy(const tp_config *config, tp_config **copy, tp_error *err) {
    tp_config *made = *copy = calloc(1, sizeof *made);
    if (!made) return tp_fail_memory(err);
    made->is_from_file = config->is_from_file;
    tp_buf_puts(&made->name, tp_buf_text(&config->name));
    tp_buf_puts(&made->unread_default, tp_buf_text(&config->unread_default));
    for (size_t i = 0; i < config->chosen.count; i++) tp_strings_add(&made->chosen, "%s", config->chosen.items[i]);
    if (made->chosen.failed || made->name.failed || made->unread_default.failed)
        return keep_on_success(tp_fail_memory(err), copy);
    return keep_on_success(tp_tree_clone(made, config->root, NULL, NULL, &made->root, err), copy);
}

const char *tp_config_unread_default(const tp_config *config) {
    return config->unread_default.size ? config->unread_default.data : NULL;
}

/* Puts the file and the key of `tree` before the cause. */
static tp_status name_place(const tp_config *config, const tp_tree *tree, tp_status status, tp_error *err) {
    if (status != TP_ERR_USAGE) return status;
    tp_buf key = {0};
    tp_tree_put_key(&key, tree);
    tp_error_prefix(err, "%s: %s", tp_buf_text(&config->name), tp_buf_text(&key));
    tp_buf_free(&key);
    return status;
}

static tp_status select_key(tp_config *config, const char *dotted_key, tp_selection *found, tp_error *err) {
    tp_status status = tp_tree_select(config, config->root, dotted_key, found, err);
    return name_place(config, found->written, status, err);
}

tp_status tp_config_get(tp_config *config, const char *dotted_key, const tp_node **node, tp_error *err) {
    tp_selection found;
    *node = NULL;
    TP_TRY(select_key(config, dotted_key, &found, err));
    if (!*found.rest || found.value->node.kind == TP_NODE_MISSING) *node = &found.value->node;
    return TP_OK;
}

tp_status tp_config_resolve(tp_config *config, const tp_node *child, const tp_node **resolved, tp_error *err) {
    tp_tree *tree = (tp_tree *)child, *value;
    *resolved = NULL;
    TP_TRY(name_place(config, tree, tp_tree_resolve(config, tree, &value, err), err));
    *resolved = &value->node;
    return TP_OK;
}

tp_status tp_config_origin(tp_config *config, const char *dotted_key, tp_buf *origin_key, tp_error *err) {
    tp_selection found;
    TP_TRY(select_key(config, dotted_key, &found, err));
    tp_buf_clear(origin_key);
    tp_tree_put_key(origin_key, found.value);
    if (origin_key->size > 0 && *found.rest && *found.rest != '[') tp_buf_putc(origin_key, '.');
    tp_buf_puts(origin_key, found.rest);
    return tp_buf_status(origin_key, err);
}
