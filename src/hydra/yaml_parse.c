/* Builds a tree from libyaml's events, as OmegaConf's loader would. */
#include "base/names.h"
#include "base/utf8.h"
#include "hydra/yaml_tree.h"

#include <stdlib.h>
#include <yaml.h>

#define TAG_PREFIX "tag:yaml.org,2002:"

typedef struct {
    tp_config *config;
    const tp_buf *text;
    yaml_parser_t parser;
    yaml_event_t event; /* the current one */
    size_t line;        /* from 0 */
    tp_names anchor_names;
    tp_tree **anchors; /* by name's index; NULL until the value is complete */
    size_t anchors_capacity;
} yaml_reader;

static tp_status read_node(yaml_reader *reader, tp_tree *parent, const char *key, tp_tree **tree, tp_error *err);

/* libyaml's words for the usual results of pasting from a web page do not point at their cause. */
static const char *syntax_fix(const char *text, size_t line, const char *problem) {
    const char *no_break_space = strstr(text, "\xC2\xA0");
    for (; *text && line > 0; text++) line -= *text == '\n';
    if (text[strspn(text, " ")] == '\t') return "indent with spaces, not tabs";
    if (tp_starts_with(text, "```")) return "remove the Markdown fence (```)";
    if (strstr(problem, "escape") || strstr(problem, "hexdecimal"))
        return "put text that has backslashes in single quotes";
    if (no_break_space && no_break_space < text + strcspn(text, "\n"))
        return "replace the no-break spaces (U+00A0) on or before this line with plain ones";
    return "check the indentation, quotes and brackets there";
}

static tp_status fail_syntax(yaml_reader *reader, tp_error *err) {
    const yaml_parser_t *parser = &reader->parser;
    const char *text = tp_buf_text(reader->text);
    if (parser->error == YAML_MEMORY_ERROR || !parser->problem) return tp_fail_memory(err);
    reader->line = parser->problem_mark.line;
    if (parser->error == YAML_READER_ERROR) {
        reader->line = 0;
        for (size_t i = 0; i < parser->problem_offset && text[i]; i++) reader->line += text[i] == '\n';
        return tp_fail_config(err, "%s; remove the character", parser->problem);
    }
    const char *fix = syntax_fix(text, reader->line, parser->problem);
    if (!parser->context) return tp_fail_config(err, "not valid YAML: %s; %s", parser->problem, fix);
    return tp_fail_config(err, "not valid YAML: %s %s from line %zu; %s", parser->problem, parser->context,
                          parser->context_mark.line + 1, fix);
}

static tp_status advance(yaml_reader *reader, tp_error *err) {
    yaml_event_delete(&reader->event);
    if (!yaml_parser_parse(&reader->parser, &reader->event)) return fail_syntax(reader, err);
    reader->line = reader->event.start_mark.line;
    return TP_OK;
}

/* Lightning's hparams.yaml can hold Python objects. They are read as the plain data under the tag. */
static tp_status check_tag(const char *tag, const char *plain_tag, tp_error *err) {
    if (!tag || !strcmp(tag, "!") || !strcmp(tag, plain_tag) || tp_starts_with(tag, TAG_PREFIX "python/")) return TP_OK;
    return tp_fail_config(err, "the tag %.*s is unknown or does not fit its value; remove it, or quote the text",
                          TP_CUT(tag, 80));
}

static tp_status type_tagged_scalar(tp_tree *tree, const char *tag, tp_error *err) {
    static const char *const tags[] = {[TP_NODE_NULL] = TAG_PREFIX "null",  [TP_NODE_BOOL] = TAG_PREFIX "bool",
                                       [TP_NODE_INT] = TAG_PREFIX "int",    [TP_NODE_FLOAT] = TAG_PREFIX "float",
                                       [TP_NODE_STRING] = TAG_PREFIX "str", [TP_NODE_MISSING] = TAG_PREFIX "str"};
    if (!strcmp(tag, TAG_PREFIX "str") || !strcmp(tag, TAG_PREFIX "binary") ||
        tp_starts_with(tag, TAG_PREFIX "python/")) {
        tp_scalar_type_string(tree);
        return TP_OK;
    }
    TP_TRY(tp_scalar_type_yaml(tree, err));
    if (tree->node.kind == TP_NODE_INT && !strcmp(tag, TAG_PREFIX "float")) tree->node.kind = TP_NODE_FLOAT;
    return check_tag(tag, tags[tree->node.kind], err);
}

static tp_status read_scalar(yaml_reader *reader, tp_tree *tree, tp_error *err) {
    const char *text = (const char *)reader->event.data.scalar.value;
    const char *tag = (const char *)reader->event.data.scalar.tag;
    if (strlen(text) != reader->event.data.scalar.length)
        return tp_fail_config(err, "a string holds the NUL character; put text that has backslashes in single quotes");
    TP_TRY(tp_tree_set_text(reader->config, tree, text, err));
    if (tag) return type_tagged_scalar(tree, tag, err);
    if (reader->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE) return tp_scalar_type_yaml(tree, err);
    tp_scalar_type_string(tree);
    return TP_OK;
}

/* OmegaConf saves a pathlib path as the list of its parts. */
static tp_status join_path(tp_config *config, tp_tree *list, tp_error *err) {
    tp_buf path = {0};
    for (size_t i = 0; i < list->node.count; i++) {
        if (path.size > 0 && !tp_is_one_of(path.data[path.size - 1], "/\\")) tp_buf_putc(&path, '/');
        tp_buf_puts(&path, list->children[i]->node.text);
    }
    list->node.kind = TP_NODE_STRING;
    list->node.count = 0;
    tp_status status = tp_buf_status(&path, err);
    if (status == TP_OK) status = tp_tree_set_text(config, list, path.size ? path.data : ".", err);
    tp_buf_free(&path);
    return status;
}

static tp_status read_list(yaml_reader *reader, tp_tree *list, tp_error *err) {
    const char *tag = (const char *)reader->event.data.sequence_start.tag;
    bool is_path = tag && tp_starts_with(tag, TAG_PREFIX "python/object/apply:pathlib.");
    TP_TRY(check_tag(tag, TAG_PREFIX "seq", err));
    list->node.kind = TP_NODE_LIST;
    for (;;) {
        tp_tree *item;
        TP_TRY(advance(reader, err));
        if (reader->event.type == YAML_SEQUENCE_END_EVENT) break;
        TP_TRY(read_node(reader, list, NULL, &item, err));
        TP_TRY(tp_tree_put(reader->config, item, err));
    }
    return is_path ? join_path(reader->config, list, err) : TP_OK;
}

/* Adds to `map` the entries that it lacks from the value of a "<<" key. In a list of maps, the earlier one wins. */
static tp_status inherit(tp_config *config, tp_tree *map, const tp_tree *source, bool may_be_list, tp_error *err) {
    if (source->node.kind != TP_NODE_MAP && !(may_be_list && source->node.kind == TP_NODE_LIST))
        return tp_fail_config(err, "<< merges something that is not a mapping; give it a mapping or a list of them");
    for (size_t i = 0; i < source->node.count; i++) {
        tp_tree *child = source->children[i], *copy;
        if (source->node.kind == TP_NODE_LIST) {
            TP_TRY(inherit(config, map, child, false, err));
        } else if (!tp_tree_find(map, child->node.key)) {
            TP_TRY(tp_tree_clone(config, child, map, child->node.key, &copy, err));
            TP_TRY(tp_tree_put(config, copy, err));
        }
    }
    return TP_OK;
}

/* The value of a "<<" key goes to *merged instead of the map. Of several, the last counts, as in PyYAML 6.0.5. */
static tp_status read_entry(yaml_reader *reader, tp_tree *map, tp_tree **merged, tp_error *err) {
    tp_tree *key, *value;
    bool is_plain = reader->event.type == YAML_SCALAR_EVENT && reader->event.data.scalar.plain_implicit;
    TP_TRY(read_node(reader, map, NULL, &key, err));
    if (tp_tree_is_container(key) || key->node.kind == TP_NODE_NULL)
        return tp_fail_config(err, "a key is null, a list or a mapping; quote it");
    if (tp_tree_find(map, key->node.text))
        return tp_fail_config(err, "the key \"%.*s\" appears twice in one mapping; remove one",
                              TP_CUT(key->node.text, 80));
    TP_TRY(advance(reader, err));
    if (is_plain && !strcmp(key->node.text, "<<")) return read_node(reader, map, NULL, merged, err);
    TP_TRY(read_node(reader, map, key->node.text, &value, err));
    return tp_tree_put(reader->config, value, err);
}

static tp_status read_map(yaml_reader *reader, tp_tree *map, tp_error *err) {
    tp_tree *merged = NULL;
    TP_TRY(check_tag((const char *)reader->event.data.mapping_start.tag, TAG_PREFIX "map", err));
    map->node.kind = TP_NODE_MAP;
    for (;;) {
        TP_TRY(advance(reader, err));
        if (reader->event.type == YAML_MAPPING_END_EVENT) break;
        TP_TRY(read_entry(reader, map, &merged, err));
    }
    return merged ? inherit(reader->config, map, merged, true, err) : TP_OK;
}

static tp_status read_alias(yaml_reader *reader, tp_tree *parent, const char *key, tp_tree **tree, tp_error *err) {
    const char *name = (const char *)reader->event.data.alias.anchor;
    size_t index = tp_names_find(&reader->anchor_names, name);
    if (index == TP_NO_INDEX)
        return tp_fail_config(err, "*%.*s refers to no earlier anchor; define the anchor, or quote the text",
                              TP_CUT(name, 80));
    if (!reader->anchors[index])
        return tp_fail_config(err, "*%.*s lies inside the value that it refers to; write the value out",
                              TP_CUT(name, 80));
    return tp_tree_clone(reader->config, reader->anchors[index], parent, key, tree, err);
}

/* *index is TP_NO_INDEX if the current event has no anchor. */
static tp_status open_anchor(yaml_reader *reader, size_t *index, tp_error *err) {
    const yaml_event_t *event = &reader->event;
    const char *name = (const char *)(event->type == YAML_SCALAR_EVENT           ? event->data.scalar.anchor
                                      : event->type == YAML_SEQUENCE_START_EVENT ? event->data.sequence_start.anchor
                                                                                 : event->data.mapping_start.anchor);
    *index = TP_NO_INDEX;
    if (!name) return TP_OK;
    if (tp_names_find(&reader->anchor_names, name) != TP_NO_INDEX)
        return tp_fail_config(err, "the anchor &%.*s is defined twice; rename one", TP_CUT(name, 80));
    TP_TRY(tp_names_add(&reader->anchor_names, name, index, err));
    if (!tp_grow(&reader->anchors, &reader->anchors_capacity, *index + 1, sizeof(tp_tree *)))
        return tp_fail_memory(err);
    reader->anchors[*index] = NULL;
    return TP_OK;
}

/* Reads from the current event to the last one of its value. */
static tp_status read_node(yaml_reader *reader, tp_tree *parent, const char *key, tp_tree **tree, tp_error *err) {
    yaml_event_type_t type = reader->event.type;
    size_t anchor;
    if (type == YAML_ALIAS_EVENT) return read_alias(reader, parent, key, tree, err);
    TP_TRY(open_anchor(reader, &anchor, err));
    TP_TRY(tp_tree_new(reader->config, TP_NODE_NULL, parent, key, tree, err));
    TP_TRY(type == YAML_SCALAR_EVENT           ? read_scalar(reader, *tree, err)
           : type == YAML_SEQUENCE_START_EVENT ? read_list(reader, *tree, err)
                                               : read_map(reader, *tree, err));
    if (anchor != TP_NO_INDEX) reader->anchors[anchor] = *tree;
    return TP_OK;
}

static tp_status read_stream(yaml_reader *reader, tp_tree *parent, const char *key, tp_tree **tree, tp_error *err) {
    TP_TRY(advance(reader, err)); /* the stream's start */
    TP_TRY(advance(reader, err)); /* the document's */
    if (reader->event.type == YAML_STREAM_END_EVENT)
        return tp_tree_new(reader->config, TP_NODE_MAP, parent, key, tree, err);
    TP_TRY(advance(reader, err));
    size_t first_line = reader->line;
    TP_TRY(read_node(reader, parent, key, tree, err));
    TP_TRY(advance(reader, err)); /* the document's end */
    TP_TRY(advance(reader, err));
    if (reader->event.type != YAML_STREAM_END_EVENT)
        return tp_fail_config(err, "a second YAML document starts here; keep one to a file");
    if ((*tree)->node.kind == TP_NODE_NULL) return tp_tree_new(reader->config, TP_NODE_MAP, parent, key, tree, err);
    reader->line = first_line;
    if ((*tree)->node.kind != TP_NODE_MAP)
        return tp_fail_config(err, "the top level is not a mapping; a configuration has lines like \"key: value\"");
    return TP_OK;
}

tp_status tp_yaml_parse(tp_config *config, const char *name, const tp_buf *text, tp_tree *parent, const char *key,
                        tp_tree **tree, tp_error *err) {
    yaml_reader reader = {.config = config, .text = text};
    if (!yaml_parser_initialize(&reader.parser)) return tp_fail_memory(err);
    yaml_parser_set_input_string(&reader.parser, (const unsigned char *)tp_buf_text(text), text->size);
    tp_status status = read_stream(&reader, parent, key, tree, err);
    if (status == TP_ERR_USAGE) tp_error_prefix(err, "%s:%zu", name, reader.line + 1);
    yaml_event_delete(&reader.event);
    yaml_parser_delete(&reader.parser);
    tp_names_free(&reader.anchor_names);
    free(reader.anchors);
    return status;
}
