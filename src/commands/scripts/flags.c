#include "commands/scripts/flags.h"

#include "base/words.h"
#include "trainers/nemo/names.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define fail(err, ...) tp_fail(err, TP_ERR_USAGE, "usage", __VA_ARGS__)

enum { MAX_NAME_BYTES = 64 };

const char tp_flag_required[] = "";

typedef struct {
    const tp_flag *flag;
    bool is_negated;
} match;

static bool looks_like_flag(const char *word) {
    double number;
    return word[0] == '-' && word[1] && !strchr(word, ' ') && !tp_parse_double(word, &number);
}

static tp_status find_flag(const tp_flag *table, const char *word, match *found, tp_error *err) {
    size_t size = strcspn(word, "="), n_matches = 0;
    for (const tp_flag *flag = table; flag->name; flag++) {
        for (int negated = 0; negated <= (flag->kind == TP_FLAG_SWITCH); negated++) {
            char name[MAX_NAME_BYTES];
            snprintf(name, sizeof name, "--%s%s", negated ? "no-" : "", flag->name);
            const char *form = word[1] != '-' && flag->short_form ? flag->short_form : name;
            if (size <= 2 || strncmp(word, form, size) != 0) continue;
            *found = (match){flag, negated};
            if (form[size] == '\0') return TP_OK;
            n_matches++;
        }
    }
    if (n_matches == 1) return TP_OK;
    return fail(err, n_matches ? "%.*s is the start of several options" : "there is no option %.*s", (int)size, word);
}

static tp_status take_value(const tp_flag *flag, const char *text, tp_flag_value *value, tp_error *err) {
    tp_buf clean = {0};
    if (flag->kind == TP_FLAG_PATH) {
        tp_nemo_clean_path(text, &clean);
        text = clean.size > 0 ? clean.data : text[0] == '/' ? "/" : ".";
    }
    value->text = tp_strings_add(&value->all, "%s", text);
    value->all.failed |= clean.failed;
    tp_buf_free(&clean);
    TP_TRY(tp_strings_status(&value->all, err));
    if (flag->kind != TP_FLAG_INT && flag->kind != TP_FLAG_REAL) return TP_OK;
    if (!tp_parse_double(value->text, &value->number))
        return fail(err, "--%s %s is not a number", flag->name, value->text);
    if (flag->kind == TP_FLAG_INT && (value->number != floor(value->number) || fabs(value->number) > INT_MAX))
        return fail(err, "--%s %s is not a whole number of usable size", flag->name, value->text);
    return TP_OK;
}

/* Moves *at to the value, if that is a word of its own. */
static tp_status take_flag(const tp_flag *table, const char *const *words, size_t n_words, size_t *at, tp_flags *flags,
                           tp_error *err) {
    match found;
    const char *equals = strchr(words[*at], '=');
    TP_TRY(find_flag(table, words[*at], &found, err));
    tp_flag_value *value = &flags->values[found.flag - table];
    if (found.flag->kind == TP_FLAG_SWITCH) {
        value->number = !found.is_negated;
        return equals ? fail(err, "--%s takes no value", found.flag->name) : TP_OK;
    }
    if (!equals && (*at + 1 == n_words || looks_like_flag(words[*at + 1])))
        return fail(err, "--%s needs a value", found.flag->name);
    return take_value(found.flag, equals ? equals + 1 : words[++*at], value, err);
}

tp_status tp_flags_parse(const tp_flag *table, const char *const *words, size_t n_words, tp_flags *flags,
                         tp_error *err) {
    for (size_t i = 0; i < n_words; i++) {
        flags->wants_help = strcmp(words[i], "-h") == 0 || strcmp(words[i], "--help") == 0;
        if (flags->wants_help) return TP_OK;
        if (looks_like_flag(words[i]) || strncmp(words[i], "--", 2) == 0)
            TP_TRY(take_flag(table, words, n_words, &i, flags, err));
        else
            tp_strings_add(&flags->bare_words, "%s", words[i]);
    }
    for (const tp_flag *flag = table; flag->name; flag++) {
        tp_flag_value *value = &flags->values[flag - table];
        if (!value->text && flag->fallback == TP_REQUIRED) return fail(err, "--%s is required", flag->name);
        if (!value->text) value->text = flag->fallback;
    }
    return tp_strings_status(&flags->bare_words, err);
}

void tp_flags_describe(const tp_flag *table, tp_buf *text) {
    static const char *const placeholders[] = {
        [TP_FLAG_TEXT] = "TEXT", [TP_FLAG_PATH] = "PATH", [TP_FLAG_INT] = "N", [TP_FLAG_REAL] = "X"};
    for (const tp_flag *flag = table; flag->name; flag++) {
        tp_buf_printf(text, "  %s%s--%s", flag->short_form ? flag->short_form : "", flag->short_form ? ", " : "",
                      flag->name);
        if (flag->kind == TP_FLAG_SWITCH)
            tp_buf_printf(text, ", --no-%s", flag->name);
        else
            tp_buf_printf(text, " %s", placeholders[flag->kind]);
        tp_buf_printf(text, "\n      %s", flag->help);
        if (flag->fallback == TP_REQUIRED)
            tp_buf_puts(text, " (required)");
        else if (flag->fallback)
            tp_buf_printf(text, " (default: %s)", flag->fallback);
        tp_buf_putc(text, '\n');
    }
}

void tp_flags_free(tp_flags *flags) {
    for (int i = 0; i < TP_MAX_FLAGS; i++) tp_strings_free(&flags->values[i].all);
    tp_strings_free(&flags->bare_words);
}
