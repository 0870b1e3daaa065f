#include "text/arguments.h"

#include "text/unicode.h"

#include <string.h>
#include <strings.h>

const char *tp_bare_class_name(const char *class_name) {
    const char *dot = strrchr(class_name, '.');
    return dot ? dot + 1 : class_name;
}

static bool is_among(const char *name, const char *names) {
    for (const char *next = names; *next; next += strspn(next, " ")) {
        size_t length = strcspn(next, " ");
        if (length == strlen(name) && memcmp(next, name, length) == 0) return true;
        next += length;
    }
    return false;
}

tp_status tp_arguments_check(const tp_arguments *arguments, const char *accepted, tp_error *err) {
    for (size_t i = 0; i < arguments->count; i++) {
        const char *name = arguments->items[i].name;
        if (!is_among(name, accepted) && !is_among(name, "_target_ _recursive_ _convert_"))
            return tp_fail_refused(err, "%s takes no argument \"%s\"; remove it from the configuration",
                                   arguments->class_name, name);
    }
    for (size_t i = 0; i < arguments->count; i++) {
        const tp_argument *argument = &arguments->items[i];
        if (is_among(argument->name, "text_preprocessing_func word_tokenize_func") ||
            (argument->value && strcmp(argument->name, "apply_to_oov_word") == 0))
            return tp_fail_unfollowed(arguments, err,
                                      "%s's %s is a Python function, which cannot be run here; remove it to have "
                                      "the tokens checked",
                                      arguments->class_name, argument->name);
    }
    return TP_OK;
}

const char *tp_argument_text(const tp_arguments *arguments, const char *name, const char *absent) {
    for (size_t i = arguments->count; i-- > 0;)
        if (strcmp(arguments->items[i].name, name) == 0) return arguments->items[i].value;
    return absent;
}

bool tp_argument_flag(const tp_arguments *arguments, const char *name, bool absent) {
    const char *value = tp_argument_text(arguments, name, absent ? "true" : NULL);
    return value && *value && strcasecmp(value, "false") != 0 && !is_among(value, "0 0.0");
}

static tp_status check_encoding(const char *name, const char *value, tp_error *err) {
    size_t size = strlen(value);
    if (tp_utf8_valid_bytes(value, size) == size) return TP_OK;
    return tp_fail(err, TP_ERR_USAGE, "bad_encoding", "the tokenizer's %s is not valid UTF-8; save it as UTF-8", name);
}

tp_status tp_argument_symbol(const tp_arguments *arguments, const char *name, const char *absent, const char **symbol,
                             tp_error *err) {
    *symbol = tp_argument_text(arguments, name, absent);
    if (*symbol) return check_encoding(name, *symbol, err);
    return tp_fail_unfollowed(arguments, err, "%s's %s is null, which is not a symbol; remove it or give a string",
                              arguments->class_name, name);
}

bool tp_value_is_list(const char *value) {
    return !*value || strchr(value, '\n');
}

tp_status tp_value_split(const char *name, const char *value, tp_buf *items, tp_error *err) {
    TP_TRY(check_encoding(name, value, err));
    tp_buf_clear(items);
    bool is_list = tp_value_is_list(value);
    while (*value) {
        size_t length = is_list ? strcspn(value, "\n") : tp_utf8_length(value);
        tp_buf_append(items, value, length);
        tp_buf_putc(items, '\0');
        value += length + (value[length] == '\n');
    }
    return tp_buf_status(items, err);
}
