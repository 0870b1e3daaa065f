/* The tree behind tp_config, shared by the yaml_* and hydra_* files. */
#ifndef TP_HYDRA_YAML_TREE_H
#define TP_HYDRA_YAML_TREE_H

#include "base/strings.h"
#include "base/words.h"
#include "hydra/yaml_config.h"

#include <string.h>

typedef struct tp_tree tp_tree;
struct tp_tree {
    tp_node node; /* first, so that the two pointers convert */
    tp_tree *parent;
    size_t index; /* in its list */
    int depth;
    tp_tree **children;
    size_t capacity;
    bool is_interpolation, is_being_resolved;
    tp_tree *resolved; /* valid while resolved_version is the config's version */
    uint64_t resolved_version;
    char *own_key, *own_text;
    tp_tree *older; /* the config's list of every node that it has made */
};

struct tp_config {
    tp_tree *root, *newest;
    size_t n_nodes, text_bytes;
    uint64_t version; /* grows with each change to the tree */
    int resolve_depth;
    tp_buf name, unread_default;
    bool is_from_file;
    tp_strings chosen; /* the overrides that chose from config groups when it was composed */
};

typedef enum { TP_ACTION_CHANGE, TP_ACTION_ADD, TP_ACTION_FORCE, TP_ACTION_DELETE } tp_override_action;

/* An override that chooses from a config group. */
typedef struct {
    const char *override;
    tp_override_action action;
    tp_buf key;            /* group, or group@package */
    const tp_tree *option; /* a name or a list of names; NULL for a bare ~group */
    bool is_used;
} tp_group_choice;

/* The functions below give only the cause; the public ones put the file, key or override before it. */
#define tp_fail_config(err, ...) tp_fail(err, TP_ERR_USAGE, "bad_config", __VA_ARGS__)

#define TP_DIGITS "0123456789"
#define TP_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define TP_BLANKS " \t"

static inline bool tp_is_one_of(char c, const char *set) {
    return c != '\0' && strchr(set, c) != NULL;
}
static inline bool tp_tree_is_container(const tp_tree *tree) {
    return tree->node.kind == TP_NODE_LIST || tree->node.kind == TP_NODE_MAP;
}

/* ---- yaml_tree.c ---- */

/* A node that knows its place, under `key` or at the end of a list, but is not there until tp_tree_put.
 * `parent` and `key` may be NULL. */
tp_status tp_tree_new(tp_config *config, tp_node_kind kind, tp_tree *parent, const char *key, tp_tree **tree,
                      tp_error *err);

/* Sets the text of a node that has none yet. */
tp_status tp_tree_set_text(tp_config *config, tp_tree *tree, const char *text, tp_error *err);

/* A deep copy, placed as by tp_tree_new. `source` may belong to another config. */
tp_status tp_tree_clone(tp_config *config, const tp_tree *source, tp_tree *parent, const char *key, tp_tree **tree,
                        tp_error *err);

/* Enters a node in its parent, in place of the child with its key or index if there is one. */
tp_status tp_tree_put(tp_config *config, tp_tree *tree, tp_error *err);

/* Puts a copy of `source` where `old` is. */
tp_status tp_tree_replace(tp_config *config, const tp_tree *old, const tp_tree *source, tp_tree **tree, tp_error *err);

/* Takes a child out of its map. */
void tp_tree_remove(tp_config *config, const tp_tree *tree);

/* True if `name` is an integer as Python reads one. A negative one gives SIZE_MAX. */
bool tp_tree_parse_index(const char *name, size_t *index);

/* The child of a map by key or of a list by index; otherwise NULL. */
tp_tree *tp_tree_find(const tp_tree *tree, const char *name);

/* Appends the node's dotted key. */
void tp_tree_put_key(tp_buf *buf, const tp_tree *tree);

/* ---- yaml_scalar.c ---- */

/* These give a node that has its text a kind and a value: as a string (or ???), as a plain scalar of OmegaConf's YAML,
 * and as an unquoted word of the grammar that overrides and resolvers' arguments share. */
void tp_scalar_type_string(tp_tree *tree);
tp_status tp_scalar_type_yaml(tp_tree *tree, tp_error *err);
tp_status tp_scalar_type_word(tp_tree *tree, tp_error *err);

/* Appends Python's str() of the value. */
void tp_scalar_put_python(tp_buf *buf, const tp_tree *tree);

/* ---- yaml_parse.c ---- */

/* Reads one UTF-8 document into a map, placed as by tp_tree_new. Messages start with the name and line. */
tp_status tp_yaml_parse(tp_config *config, const char *name, const tp_buf *text, tp_tree *parent, const char *key,
                        tp_tree **tree, tp_error *err);

/* ---- yaml_interpolate.c ---- */

/* The node itself unless it is an interpolation. A value that had to be computed has the node's place. */
tp_status tp_tree_resolve(tp_config *config, tp_tree *tree, tp_tree **resolved, tp_error *err);

/* Checks the syntax of every interpolation in the tree, and looks nothing up. */
tp_status tp_tree_check_syntax(tp_config *config, tp_tree *tree, tp_error *err);

typedef struct {
    tp_tree *written; /* the last node that the key reached */
    tp_tree *value;   /* that node resolved */
    const char *rest; /* the part of the key that it could not follow; "" if the key exists */
} tp_selection;

tp_status tp_tree_select(tp_config *config, tp_tree *start, const char *dotted_key, tp_selection *found, tp_error *err);

/* Replaces `name` with the first name of a dotted key, and returns the rest. */
const char *tp_key_take_name(const char *dotted_key, tp_buf *name);

/* ---- hydra_value.c ---- */

/* Moves one character or escape of an unquoted word from *at to `word`; false if the word ends here. */
bool tp_hydra_take_word_part(const char **at, bool is_key, tp_buf *word);

/* Reads what follows an override's "=" into a node with no parent. */
tp_status tp_hydra_parse_value(tp_config *config, const char *text, tp_tree **value, tp_error *err);

/* ---- hydra_override.c ---- */

/* OmegaConf's merge of two maps, or of two lists. */
tp_status tp_tree_merge(tp_config *config, tp_tree *into, const tp_tree *from, bool may_add_keys, tp_error *err);

/* Fills a choice, which starts as {0}. Its `override` stays NULL if this is an override of a value. */
tp_status tp_group_choice_parse(tp_config *config, const char *override, tp_group_choice *choice, tp_error *err);

/* Moves *at past a punctuation mark and the blanks before it, if that is what comes next. */
bool tp_take_mark(const char **at, char mark);

#endif
