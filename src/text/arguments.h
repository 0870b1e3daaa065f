/* The arguments of a NeMo constructor, given as text. */
#ifndef TP_TEXT_ARGUMENTS_H
#define TP_TEXT_ARGUMENTS_H

#include "base/buffer.h"

/* `value` is NULL for None, "true" or "false" for a boolean, and a list's items joined by "\n". Where NeMo takes either
 * a string or a list (chars, fixed_vocab, heteronyms), a value is a list if it is empty or holds a "\n", so end a list
 * of one item with "\n". Hydra's own keys, such as "_target_", are ignored. */
typedef struct {
    const char *name, *value;
} tp_argument;

typedef struct {
    const char *class_name; /* for messages */
    const tp_argument *items;
    size_t count;
    bool *is_unfollowed; /* the spec's */
} tp_arguments;

static inline void tp_set_flag(bool *flag) {
    if (flag) *flag = true;
}

/* What NeMo would refuse, and what it accepts but cannot be followed here. `source` is the spec or the arguments. */
#define tp_fail_refused(err, ...) tp_fail(err, TP_ERR_USAGE, "bad_tokenizer", __VA_ARGS__)
#define tp_fail_unfollowed(source, err, ...)                                                                           \
    (tp_set_flag((source)->is_unfollowed), tp_fail(err, TP_ERR_USAGE, "unknown_tokenizer", __VA_ARGS__))

/* The part after the last dot. Modules are not compared, because NeMo has kept its classes in more than one. */
const char *tp_bare_class_name(const char *class_name);

/* Fails on a name that is not among the space-separated `accepted`, and on a Python function. */
tp_status tp_arguments_check(const tp_arguments *arguments, const char *accepted, tp_error *err);

/* The last value given under that name, or `absent`. */
const char *tp_argument_text(const tp_arguments *arguments, const char *name, const char *absent);
/* Python's truth value. */
bool tp_argument_flag(const tp_arguments *arguments, const char *name, bool absent);
/* Fails on None, and on text that is not UTF-8. */
tp_status tp_argument_symbol(const tp_arguments *arguments, const char *name, const char *absent, const char **symbol,
                             tp_error *err);

bool tp_value_is_list(const char *value);
/* Replaces `items` with what Python iterates over, each followed by a NUL: a list's items or a string's characters. */
tp_status tp_value_split(const char *name, const char *value, tp_buf *items, tp_error *err);

#endif
