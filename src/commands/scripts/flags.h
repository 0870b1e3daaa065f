/* A script's command line, read as Python's argparse reads it. */
#ifndef TP_COMMANDS_SCRIPTS_FLAGS_H
#define TP_COMMANDS_SCRIPTS_FLAGS_H

#include "base/strings.h"

enum { TP_MAX_FLAGS = 16 };

typedef enum {
    TP_FLAG_TEXT,
    TP_FLAG_PATH, /* kept as pathlib spells it */
    TP_FLAG_INT,
    TP_FLAG_REAL,
    TP_FLAG_SWITCH /* --name or --no-name */
} tp_flag_kind;

/* A table of these ends with {0}. */
typedef struct {
    const char *name; /* without its dashes */
    tp_flag_kind kind;
    const char *help;
    const char *fallback;   /* may be NULL */
    const char *short_form; /* such as "-cp"; may be NULL */
} tp_flag;

/* In place of a fallback: the flag must be given. */
extern const char tp_flag_required[];
#define TP_REQUIRED tp_flag_required

typedef struct {
    tp_strings all;   /* in the order given */
    const char *text; /* the last of them, or the fallback, or NULL */
    double number;    /* of a number; 1 for a switch that is on; otherwise 0 */
} tp_flag_value;

/* Starts as {0}. */
typedef struct {
    tp_flag_value values[TP_MAX_FLAGS]; /* in the order of the table */
    tp_strings bare_words;
    bool wants_help;
} tp_flags;

/* Takes --name=value, --name value and any unique prefix of a name. A fault is TP_ERR_USAGE, with no fix. */
tp_status tp_flags_parse(const tp_flag *table, const char *const *words, size_t n_words, tp_flags *flags,
                         tp_error *err);

/* Appends two lines of help for each flag. */
void tp_flags_describe(const tp_flag *table, tp_buf *text);

void tp_flags_free(tp_flags *flags);

#endif
