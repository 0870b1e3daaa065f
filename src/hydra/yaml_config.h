/* A YAML configuration as a Hydra 1.3 application sees it: composed from its `defaults`, changed by overrides, and read
 * with OmegaConf 2.3's interpolation. One thread uses a config at a time. Nothing depends on the locale. */
#ifndef TP_HYDRA_YAML_CONFIG_H
#define TP_HYDRA_YAML_CONFIG_H

#include "base/buffer.h"

enum {
    TP_CONFIG_MAX_BYTES = 1 << 24, /* of one file, and of all the text once aliases and interpolations are expanded */
    TP_CONFIG_MAX_NODES = 1 << 18, /* with every alias expanded */
    TP_CONFIG_MAX_KEYS = 1 << 13,  /* of one map */
    TP_CONFIG_MAX_DEPTH = 64,      /* of nesting, of `defaults` lists, and of a chain of interpolations */
};

/* Owns all its nodes. They last until it is destroyed, but an override makes those obtained earlier out of date. */
typedef struct tp_config tp_config;

typedef enum {
    TP_NODE_NULL,
    TP_NODE_BOOL,
    TP_NODE_INT,
    TP_NODE_FLOAT,
    TP_NODE_STRING,
    TP_NODE_LIST,
    TP_NODE_MAP,
    TP_NODE_MISSING, /* ??? */
} tp_node_kind;

typedef struct tp_node tp_node;
struct tp_node {
    tp_node_kind kind;
    const char *text; /* the string, or another scalar as written; "" for a list or map */
    double number;    /* of an int or float */
    bool truth;       /* of a bool */
    const char *key;  /* under which its map holds it, always as text; NULL for the root and the items of a list */
    size_t count;     /* of children */
};

/* Child `index` < count of a list or map, in order, as written: an interpolation is a string until tp_config_resolve.
 * Take a map's keys from here, since a resolved node has the key of the place it came from. */
const tp_node *tp_node_child(const tp_node *node, size_t index);

/* Reads a file whose top level is a mapping, in any encoding of text_file.h, and composes its `defaults` list from the
 * files beside it. A fault in a file, its absence included, is TP_ERR_USAGE: "bad_config", or the code that
 * tp_text_file_read gives. On failure *config is NULL. */
tp_status tp_config_read(const char *path, tp_config **config, tp_error *err);

/* The same, with the choices that a command line makes from config groups: group=option, group=[a,b], +group=option,
 * ~group, and each with group@package. The other overrides are left to tp_config_override. A choice that Hydra refuses
 * is TP_ERR_USAGE "bad_override". */
tp_status tp_config_compose(const char *path, const char *const *overrides, size_t n_overrides, tp_config **config,
                            tp_error *err);
/* Whether the override was one of those choices. */
bool tp_config_has_chosen(const tp_config *config, const char *override);

/* tp_config_read from memory. `name` stands for the path. */
tp_status tp_config_parse(const char *name, const char *text, size_t size, tp_config **config, tp_error *err);

tp_status tp_config_copy(const tp_config *config, tp_config **copy, tp_error *err);
void tp_config_destroy(tp_config *config);

/* The path of the first file that a `defaults` list names but that does not exist, or NULL. */
const char *tp_config_unread_default(const tp_config *config);

/* Applies one argument of a Hydra command line: k=v, +k=v, ++k=v, ~k or ~k=v. Keys under `hydra` are ignored.
 * So is a choice that tp_config_compose has made. A sweep, or anything that Hydra refuses, is TP_ERR_USAGE
 * "bad_override". So is a function such as int(x), which Hydra takes. A failure may leave part of the change made. */
tp_status tp_config_override(tp_config *config, const char *override, tp_error *err);

/* The value at `dotted_key` ("a.b", "a.0" or "a[0]"; "" is the root) with interpolation resolved, or NULL if there is
 * no such key. `???` gives a TP_NODE_MISSING node, and so does a key below one or an interpolation that needs one.
 * Only what is asked for is resolved; if that cannot be, the failure is TP_ERR_USAGE "bad_config".
 * The one resolver known is oc.env. */
tp_status tp_config_get(tp_config *config, const char *dotted_key, const tp_node **node, tp_error *err);

/* The same for a node from tp_node_child. Two maps can refer to each other, so a walk must limit its depth. */
tp_status tp_config_resolve(tp_config *config, const tp_node *child, const tp_node **resolved, tp_error *err);

/* Replaces `origin_key` with the key that a user should override to change `dotted_key`: the end of its chain of
 * whole-value interpolations. A key that is absent or holds its own value gives itself, rewritten through any
 * interpolated parent. */
tp_status tp_config_origin(tp_config *config, const char *dotted_key, tp_buf *origin_key, tp_error *err);

/* Appends a single-quoted override value that Hydra and OmegaConf read back as exactly `text`. The one exception is
 * "???", which they have no way to write. */
void tp_hydra_quote(tp_buf *buf, const char *text);

/* Appends a map's entries as lines of YAML, `indent` spaces in. Interpolations stay as they are written. */
void tp_yaml_write(tp_buf *out, const tp_node *map, int indent);

/* Appends text as a YAML string in single quotes. It must have no control characters. */
void tp_yaml_quote(tp_buf *buf, const char *text);

#endif
