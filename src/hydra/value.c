/* The values of Hydra 1.3's override grammar, read and written. */
#include "hydra/yaml_tree.h"

#include "base/utf8.h"

typedef struct {
    tp_config *config;
    const char *start, *at;
    tp_buf word;
} value_reader;

static tp_status read_value(value_reader *reader, tp_tree *parent, const char *key, tp_tree **value, tp_error *err);

bool tp_hydra_take_word_part(const char **at, bool is_key, tp_buf *word) {
    const char *part = *at;
    size_t length = strspn(part, TP_BLANKS);
    if (length > 0) {
        /* Blanks belong to the punctuation that follows them. */
        if (!part[length] || tp_is_one_of(part[length], is_key ? ",]}():=" : ",]}()=")) return false;
    } else if (*part == '\\' && tp_is_one_of(part[1], "\\()[]{}:=, \t")) {
        part++;
        length = 1;
    } else if (tp_is_one_of(*part, TP_LETTERS TP_DIGITS "_/-\\+.$%*@?|")) {
        length = 1;
    } else if (*part == ':' && !is_key) {
        length = 1 + strspn(part + 1, TP_BLANKS);
    } else {
        return false;
    }
    tp_buf_append(word, part, length);
    *at = part + length;
    return true;
}

bool tp_take_mark(const char **at, char mark) {
    const char *next = *at + strspn(*at, TP_BLANKS);
    if (*next == mark) *at = next + 1;
    return *next == mark;
}

static void skip_blanks(value_reader *reader) {
    reader->at += strspn(reader->at, TP_BLANKS);
}

#define QUOTE_ADVICE "for text, use quotes that the shell keeps, as in \"key='some text'\""

static tp_status fail_syntax(const value_reader *reader, tp_error *err) {
    const char *at = reader->at + strspn(reader->at, TP_BLANKS);
    if (*at == '(' && at > reader->start)
        return tp_fail_config(err, "parentheses call one of Hydra's functions, which are not supported here; give one "
                                   "plain value, or, " QUOTE_ADVICE);
    if (!*at && at > reader->at) return tp_fail_config(err, "a space follows the value; remove it");
    if (!*at)
        return tp_fail_config(err, "a quote or bracket is not closed; close it, and quote the whole argument so that "
                                   "the shell does not split it at spaces");
    return tp_fail_config(err, "Hydra's grammar does not allow the value to go on with \"%.*s\"; " QUOTE_ADVICE,
                          TP_CUT(at, 80));
}

/* Backslashes escape only when they come before the quote. */
static tp_status read_quoted(value_reader *reader, tp_error *err) {
    char quote = *reader->at++;
    while (*reader->at != quote) {
        size_t n_backslashes = strspn(reader->at, "\\");
        bool escapes = reader->at[n_backslashes] == quote;
        if (!*reader->at) return fail_syntax(reader, err);
        tp_buf_append(&reader->word, reader->at, escapes ? n_backslashes / 2 : n_backslashes);
        reader->at += n_backslashes;
        if (n_backslashes == 0 || (escapes && n_backslashes % 2 == 1)) tp_buf_putc(&reader->word, *reader->at++);
    }
    reader->at++;
    return TP_OK;
}

/* To Hydra an interpolation is anything up to the first closing brace. */
static bool take_interpolation(value_reader *reader) {
    const char *close = tp_starts_with(reader->at, "${") ? strchr(reader->at, '}') : NULL;
    if (!close || close == reader->at + 2) return false;
    tp_buf_append(&reader->word, reader->at, (size_t)(close + 1 - reader->at));
    reader->at = close + 1;
    return true;
}

static tp_status read_word(value_reader *reader, bool is_key, tp_error *err) {
    const char *start = reader->at;
    while ((!is_key && take_interpolation(reader)) || tp_hydra_take_word_part(&reader->at, is_key, &reader->word)) {
    }
    if (reader->at == start) return fail_syntax(reader, err);
    if (!reader->at[strspn(reader->at, TP_BLANKS)]) skip_blanks(reader);
    return TP_OK;
}

static tp_status read_scalar(value_reader *reader, bool is_key, tp_tree *value, tp_error *err) {
    bool is_quoted = !is_key && tp_is_one_of(*reader->at, "'\"");
    tp_buf_clear(&reader->word);
    TP_TRY(is_quoted ? read_quoted(reader, err) : read_word(reader, is_key, err));
    TP_TRY(tp_buf_status(&reader->word, err));
    TP_TRY(tp_tree_set_text(reader->config, value, tp_buf_text(&reader->word), err));
    if (!is_quoted) return tp_scalar_type_word(value, err);
    tp_scalar_type_string(value);
    return TP_OK;
}

static tp_status read_key(value_reader *reader, const char **key, tp_error *err) {
    tp_tree *word;
    skip_blanks(reader);
    if (tp_is_one_of(*reader->at, "'\""))
        return tp_fail_config(err, "Hydra does not allow quotes around the keys of a mapping; write {key:value}");
    TP_TRY(tp_tree_new(reader->config, TP_NODE_NULL, NULL, NULL, &word, err));
    TP_TRY(read_scalar(reader, true, word, err));
    if (word->node.kind == TP_NODE_NULL) return tp_fail_config(err, "null cannot be a key; rename it");
    *key = word->node.text;
    return tp_take_mark(&reader->at, ':') ? TP_OK : fail_syntax(reader, err);
}

static tp_status read_container(value_reader *reader, tp_tree *container, tp_error *err) {
    bool is_map = *reader->at++ == '{';
    char close = is_map ? '}' : ']';
    container->node.kind = is_map ? TP_NODE_MAP : TP_NODE_LIST;
    if (tp_take_mark(&reader->at, close)) return TP_OK;
    do {
        const char *key = NULL;
        tp_tree *child;
        if (is_map) TP_TRY(read_key(reader, &key, err));
        TP_TRY(read_value(reader, container, key, &child, err));
        TP_TRY(tp_tree_put(reader->config, child, err));
    } while (tp_take_mark(&reader->at, ','));
    return tp_take_mark(&reader->at, close) ? TP_OK : fail_syntax(reader, err);
}

static tp_status read_value(value_reader *reader, tp_tree *parent, const char *key, tp_tree **value, tp_error *err) {
    skip_blanks(reader);
    TP_TRY(tp_tree_new(reader->config, TP_NODE_STRING, parent, key, value, err));
    if (!parent && !*reader->at) return TP_OK; /* "key=" sets the empty string */
    if (tp_is_one_of(*reader->at, "[{")) return read_container(reader, *value, err);
    return read_scalar(reader, false, *value, err);
}

tp_status tp_hydra_parse_value(tp_config *config, const char *text, tp_tree **value, tp_error *err) {
    value_reader reader = {.config = config, .start = text, .at = text};
    tp_status status = read_value(&reader, NULL, NULL, value, err);
    tp_buf_free(&reader.word);
    if (status != TP_OK || !*reader.at) return status;
    if (!tp_take_mark(&reader.at, ',')) return fail_syntax(&reader, err);
    return tp_fail_config(err, "a comma makes it a sweep over several runs; give one value, write a list as [a,b], "
                               "or, " QUOTE_ADVICE);
}

/* Hydra halves the backslashes before a quote, and then OmegaConf halves those before "${". */
void tp_hydra_quote(tp_buf *buf, const char *text) {
    tp_buf_putc(buf, '\'');
    for (;; text++) {
        size_t n_backslashes = strspn(text, "\\");
        tp_buf_append(buf, text, n_backslashes);
        const char *after = text + n_backslashes;
        bool needs_escape = *after == '\'' || tp_starts_with(after, "${");
        if (needs_escape || !*after) tp_buf_append(buf, text, n_backslashes);
        if (needs_escape) tp_buf_putc(buf, '\\');
        if (!*after) break;
        tp_buf_putc(buf, *after);
        text = after;
    }
    tp_buf_putc(buf, '\'');
}

void tp_yaml_quote(tp_buf *buf, const char *text) {
    tp_buf_putc(buf, '\'');
    for (; *text; text++) tp_buf_append(buf, *text == '\'' ? "''" : text, *text == '\'' ? 2 : 1);
    tp_buf_putc(buf, '\'');
}
