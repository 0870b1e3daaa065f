/* OmegaConf 2.3's ${...} grammar, evaluated while it is parsed. */
#include "hydra/yaml_tree.h"

#include "base/utf8.h"

#include <stdlib.h>

typedef struct {
    tp_config *config;
    tp_tree *holder; /* the node whose text this is */
    const char *at;
    bool syntax_only; /* look nothing up; every interpolation is null */
    tp_tree *missing; /* the first ??? met, after which only syntax matters */
} evaluator;

static tp_status read_interpolation(evaluator *e, tp_tree **value, tp_error *err);
static tp_status read_argument(evaluator *e, tp_tree *parent, const char *key, tp_error *err);

static tp_status fail_syntax(const evaluator *e, tp_error *err) {
    return tp_fail_config(err,
                          "the interpolation in \"%.*s\" is malformed %s%.*s; write ${key}, or \\${ for the "
                          "characters themselves",
                          TP_CUT(e->holder->node.text, 200), *e->at ? "at " : "at its end", TP_CUT(e->at, 20));
}

static void skip_blanks(evaluator *e) {
    e->at += strspn(e->at, TP_BLANKS);
}

/* A computed value, in the holder's place. It is never interpolated again. */
static tp_status make_value(evaluator *e, tp_node_kind kind, const char *text, tp_tree **value, tp_error *err) {
    TP_TRY(tp_tree_new(e->config, kind, e->holder->parent, e->holder->node.key, value, err));
    (*value)->index = e->holder->index;
    return tp_tree_set_text(e->config, *value, text, err);
}

static tp_status make_string(evaluator *e, const tp_buf *text, tp_tree **value, tp_error *err) {
    TP_TRY(tp_buf_status(text, err));
    return make_value(e, TP_NODE_STRING, tp_buf_text(text), value, err);
}

static tp_status put_interpolation(evaluator *e, tp_buf *text, tp_tree **value, tp_error *err) {
    TP_TRY(read_interpolation(e, value, err));
    tp_scalar_put_python(text, *value);
    if (text->size <= TP_CONFIG_MAX_BYTES) return TP_OK;
    return tp_fail_config(err, "the text expands to more than %d bytes; shorten it", TP_CONFIG_MAX_BYTES);
}

/* Reads up to `end`, a quote or NUL. Backslashes escape only when they come before "${" or the quote. */
static tp_status read_text(evaluator *e, char end, tp_buf *text, tp_error *err) {
    while (*e->at != end) {
        size_t n_backslashes = strspn(e->at, "\\");
        const char *after = e->at + n_backslashes;
        tp_tree *value;
        if (!*e->at) return fail_syntax(e, err);
        if (n_backslashes > 0) {
            bool escapes = tp_starts_with(after, "${") || (end && *after == end);
            tp_buf_append(text, e->at, escapes ? n_backslashes / 2 : n_backslashes);
            e->at = after;
            if (escapes && n_backslashes % 2 == 1) tp_buf_putc(text, *e->at++);
        } else if (tp_starts_with(e->at, "${")) {
            TP_TRY(put_interpolation(e, text, &value, err));
        } else {
            tp_buf_putc(text, *e->at++);
        }
    }
    return TP_OK;
}

static tp_status read_scalar_argument(evaluator *e, tp_buf *text, tp_tree **value, tp_error *err) {
    if (tp_is_one_of(*e->at, "'\"")) {
        TP_TRY(read_text(e, *e->at++, text, err));
        e->at++;
        return make_string(e, text, value, err);
    }
    size_t n_parts = 0, n_interpolations = 0;
    for (;; n_parts++) {
        if (tp_starts_with(e->at, "${")) {
            TP_TRY(put_interpolation(e, text, value, err));
            n_interpolations++;
        } else if (!tp_hydra_take_word_part(&e->at, false, text)) {
            break;
        }
    }
    if (n_parts == 1 && n_interpolations == 1) return TP_OK;
    TP_TRY(make_string(e, text, value, err));
    return n_interpolations > 0 ? TP_OK : tp_scalar_type_word(*value, err);
}

static tp_status read_items(evaluator *e, tp_tree *list, char close, tp_error *err) {
    if (tp_take_mark(&e->at, close)) return TP_OK;
    do TP_TRY(read_argument(e, list, NULL, err));
    while (tp_take_mark(&e->at, ','));
    return tp_take_mark(&e->at, close) ? TP_OK : fail_syntax(e, err);
}

static tp_status read_entries(evaluator *e, tp_tree *map, tp_buf *key, tp_error *err) {
    if (tp_take_mark(&e->at, '}')) return TP_OK;
    do {
        tp_buf_clear(key);
        skip_blanks(e);
        while (tp_hydra_take_word_part(&e->at, true, key)) {
        }
        TP_TRY(tp_buf_status(key, err));
        if (key->size == 0 || !tp_take_mark(&e->at, ':') || tp_is_one_of(e->at[strspn(e->at, TP_BLANKS)], ",}"))
            return fail_syntax(e, err);
        TP_TRY(read_argument(e, map, key->data, err));
    } while (tp_take_mark(&e->at, ','));
    return tp_take_mark(&e->at, '}') ? TP_OK : fail_syntax(e, err);
}

static tp_status descend(tp_config *config, tp_error *err) {
    if (config->resolve_depth == TP_CONFIG_MAX_DEPTH)
        return tp_fail_config(err, "interpolations go more than %d deep; shorten the chain", TP_CONFIG_MAX_DEPTH);
    config->resolve_depth++;
    return TP_OK;
}

static tp_status read_argument_value(evaluator *e, tp_tree *parent, const char *key, tp_buf *scratch, tp_tree **value,
                                     tp_error *err) {
    if (!tp_is_one_of(*e->at, "[{")) {
        TP_TRY(read_scalar_argument(e, scratch, value, err));
        return tp_tree_clone(e->config, *value, parent, key, value, err);
    }
    bool is_list = *e->at++ == '[';
    TP_TRY(tp_tree_new(e->config, is_list ? TP_NODE_LIST : TP_NODE_MAP, parent, key, value, err));
    return is_list ? read_items(e, *value, ']', err) : read_entries(e, *value, scratch, err);
}

/* Reads one value and adds it to `parent`. */
static tp_status read_argument(evaluator *e, tp_tree *parent, const char *key, tp_error *err) {
    tp_buf scratch = {0};
    tp_tree *value = NULL;
    skip_blanks(e);
    TP_TRY(descend(e->config, err));
    tp_status status = read_argument_value(e, parent, key, &scratch, &value, err);
    e->config->resolve_depth--;
    tp_buf_free(&scratch);
    return status == TP_OK ? tp_tree_put(e->config, value, err) : status;
}

static tp_status read_environment(evaluator *e, const tp_tree *arguments, tp_tree **value, tp_error *err) {
    size_t count = arguments->node.count;
    if (count < 1 || count > 2 || arguments->children[0]->node.kind != TP_NODE_STRING)
        return tp_fail_config(err, "oc.env has the wrong arguments; write ${oc.env:NAME} or ${oc.env:NAME,default}");
    const char *name = arguments->children[0]->node.text, *setting = getenv(name);
    if (setting) return make_value(e, TP_NODE_STRING, setting, value, err);
    if (count == 1) return tp_fail_config(err, "the environment variable %.*s is not set; export it", TP_CUT(name, 80));
    if (arguments->children[1]->node.kind == TP_NODE_NULL) return make_value(e, TP_NODE_NULL, "null", value, err);
    tp_buf text = {0};
    tp_scalar_put_python(&text, arguments->children[1]);
    tp_status status = make_string(e, &text, value, err);
    tp_buf_free(&text);
    return status;
}

static tp_status call_resolver(evaluator *e, const char *name, tp_tree **value, tp_error *err) {
    tp_tree *arguments;
    TP_TRY(tp_tree_new(e->config, TP_NODE_LIST, NULL, NULL, &arguments, err));
    TP_TRY(read_items(e, arguments, '}', err));
    if (e->syntax_only) return make_value(e, TP_NODE_NULL, "null", value, err);
    if (!strcmp(name, "oc.env")) return read_environment(e, arguments, value, err);
    return tp_fail_config(err, "only the training program can evaluate ${%.*s:...}; override the key with its value",
                          TP_CUT(name, 80));
}

static tp_status look_up(evaluator *e, const char *key, tp_tree **value, tp_error *err) {
    size_t n_dots = strspn(key, ".");
    tp_tree *start = n_dots > 0 ? e->holder : e->config->root;
    tp_selection found;
    for (size_t i = 0; i < n_dots && start; i++) start = start->parent;
    if (!start) return tp_fail_config(err, "${%.*s} climbs above the top level; remove a dot", TP_CUT(key, 200));
    TP_TRY(tp_tree_select(e->config, start, key + n_dots, &found, err));
    *value = found.value;
    if (found.value->node.kind == TP_NODE_MISSING) {
        e->missing = found.value;
        e->syntax_only = true;
    } else if (*found.rest) {
        return tp_fail_config(err, "${%.*s} names a key that does not exist; correct it, or add the key",
                              TP_CUT(key, 200));
    }
    for (const tp_tree *outer = e->holder->parent; outer; outer = outer->parent)
        if (outer == *value)
            return tp_fail_config(err, "${%.*s} lies inside what it names; write the value out", TP_CUT(key, 200));
    return TP_OK;
}

/* Appends one name of a key, and clears *may_be_resolver unless it is an identifier. */
static tp_status read_name(evaluator *e, tp_buf *key, bool *may_be_resolver, tp_error *err) {
    if (tp_starts_with(e->at, "${")) {
        tp_tree *value;
        TP_TRY(put_interpolation(e, key, &value, err));
        if (e->syntax_only || value->node.kind == TP_NODE_STRING) return TP_OK;
        return tp_fail_config(err, "an interpolation that names a key does not give a string; quote its value");
    }
    size_t length = strcspn(e->at, "\\{}()[]:. \t'\"");
    if (length == 0) return fail_syntax(e, err);
    if (!tp_is_one_of(*e->at, TP_LETTERS "_") || strspn(e->at, TP_LETTERS TP_DIGITS "_-") != length)
        *may_be_resolver = false;
    tp_buf_append(key, e->at, length);
    e->at += length;
    return TP_OK;
}

/* Reads what follows "${". */
static tp_status read_reference(evaluator *e, tp_buf *key, tp_tree **value, tp_error *err) {
    skip_blanks(e);
    bool may_be_resolver = !tp_is_one_of(*e->at, ".[");
    while (*e->at == '.') tp_buf_putc(key, *e->at++);
    if (*e->at != '[') TP_TRY(read_name(e, key, &may_be_resolver, err));
    while (tp_is_one_of(*e->at, ".[")) {
        bool is_bracket = *e->at == '[';
        tp_buf_putc(key, *e->at++);
        TP_TRY(read_name(e, key, &may_be_resolver, err));
        if (!is_bracket) continue;
        if (*e->at != ']') return fail_syntax(e, err);
        tp_buf_putc(key, *e->at++);
        may_be_resolver = false;
    }
    TP_TRY(tp_buf_status(key, err));
    if (may_be_resolver && tp_take_mark(&e->at, ':')) return call_resolver(e, tp_buf_text(key), value, err);
    if (!tp_take_mark(&e->at, '}')) return fail_syntax(e, err);
    return e->syntax_only ? make_value(e, TP_NODE_NULL, "null", value, err) : look_up(e, tp_buf_text(key), value, err);
}

static tp_status read_interpolation(evaluator *e, tp_tree **value, tp_error *err) {
    tp_buf key = {0};
    e->at += strlen("${");
    TP_TRY(descend(e->config, err));
    tp_status status = read_reference(e, &key, value, err);
    e->config->resolve_depth--;
    tp_buf_free(&key);
    return status;
}

/* A value that is one interpolation keeps the type of what it names; any other is a string. */
static tp_status evaluate(evaluator *e, tp_buf *text, tp_tree **value, tp_error *err) {
    if (tp_starts_with(e->at, "${")) {
        TP_TRY(read_interpolation(e, value, err));
        if (!*e->at && (!e->missing || e->missing == *value)) return TP_OK;
        tp_scalar_put_python(text, *value);
    }
    TP_TRY(read_text(e, '\0', text, err));
    return e->missing ? make_value(e, TP_NODE_MISSING, "???", value, err) : make_string(e, text, value, err);
}

static tp_status evaluate_node(tp_config *config, tp_tree *tree, bool syntax_only, tp_tree **value, tp_error *err) {
    evaluator e = {.config = config, .holder = tree, .at = tree->node.text, .syntax_only = syntax_only};
    tp_buf text = {0};
    tp_status status = evaluate(&e, &text, value, err);
    tp_buf_free(&text);
    return status;
}

tp_status tp_tree_resolve(tp_config *config, tp_tree *tree, tp_tree **resolved, tp_error *err) {
    *resolved = tree;
    if (!tree->is_interpolation) return TP_OK;
    if (tree->is_being_resolved)
        return tp_fail_config(err, "%.*s depends on itself; give one key of the cycle a value",
                              TP_CUT(tree->node.text, 200));
    if (!tree->resolved || tree->resolved_version != config->version) {
        tree->is_being_resolved = true;
        tp_status status = evaluate_node(config, tree, false, resolved, err);
        tree->is_being_resolved = false;
        if (status != TP_OK) return status;
        tree->resolved = *resolved;
        tree->resolved_version = config->version;
    }
    *resolved = tree->resolved;
    return TP_OK;
}

tp_status tp_tree_check_syntax(tp_config *config, tp_tree *tree, tp_error *err) {
    tp_tree *unused = tree;
    for (size_t i = 0; i < tree->node.count; i++) TP_TRY(tp_tree_check_syntax(config, tree->children[i], err));
    return tree->is_interpolation ? evaluate_node(config, tree, true, &unused, err) : TP_OK;
}

const char *tp_key_take_name(const char *dotted_key, tp_buf *name) {
    bool is_bracket = *dotted_key == '[';
    const char *at = dotted_key + is_bracket;
    size_t length = strcspn(at, is_bracket ? "]" : ".[");
    tp_buf_clear(name);
    tp_buf_append(name, at, length);
    at += length;
    at += is_bracket && *at == ']';
    return at + (*at == '.');
}

tp_status tp_tree_select(tp_config *config, tp_tree *start, const char *dotted_key, tp_selection *found,
                         tp_error *err) {
    tp_buf name = {0};
    tp_status status = TP_OK;
    *found = (tp_selection){start, start, dotted_key};
    while (status == TP_OK && *found->rest) {
        const char *rest = tp_key_take_name(found->rest, &name);
        tp_tree *child = tp_tree_find(found->value, tp_buf_text(&name));
        status = tp_buf_status(&name, err);
        if (status != TP_OK || !child) break;
        found->written = child;
        found->rest = rest;
        status = tp_tree_resolve(config, child, &found->value, err);
    }
    tp_buf_free(&name);
    return status;
}
