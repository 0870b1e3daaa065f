/* What the commands' parsers and endings share. */
#ifndef TTSPREP_CLI_COMMON_H
#define TTSPREP_CLI_COMMON_H

#include "ttsprep/ttsprep.h"

#include <getopt.h>

/* Prints what is wrong with the command line, and returns TTSPREP_ERR_USAGE. `command` may be "". */
__attribute__((format(printf, 2, 3))) ttsprep_status common_complain(const char *command, const char *format, ...);

enum { COMMON_BARE_WORD = 1, COMMON_OPERAND = 2 /* a word after "--" */ };

typedef struct {
    const char *short_options; /* as for getopt; "-:" first keeps bare words in order, and tells a missing value */
    const struct option *long_options;
    ttsprep_status (*take)(void *args, int option, const char *value);
    const char *(*command)(const void *args); /* its name, for complaints */
} common_syntax;

/* Hands each option and word to `take`, in order. A long option must be written in full, so that a new one cannot
 * change what a script means. */
ttsprep_status common_parse(int argc, char **argv, const common_syntax *syntax, void *args);

/* Fills the slot, or complains that `what` is given twice. */
ttsprep_status common_take_once(const char *command, const char *what, const char **slot, const char *value);

/* The value of -j. Complains, naming `command`, if it is not one. */
ttsprep_status common_take_jobs(const char *command, const char *value, ttsprep_options *options);

/* "key=value", with Hydra's prefixes allowed. A file that exists is a path, even if its name has an equals sign. */
bool common_is_override(const char *word);

/* `assignments` are from --set. Destroy the settings after a failure too. */
ttsprep_status common_make_settings(const char *config, ttsprep_strings overrides, ttsprep_strings assignments,
                                    ttsprep_settings **settings, ttsprep_error *err);

/* Prints a call's report, which may be NULL, and its failure; destroys the report, and returns `status`. The findings
 * are printed even when quiet, for commands that record them in no file. */
ttsprep_status common_finish(ttsprep_status status, ttsprep_report *report, const ttsprep_error *err, bool json,
                             bool quiet);

#endif
