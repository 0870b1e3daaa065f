/* The command line, taken apart. */
#ifndef TTSPREP_CLI_ARGUMENTS_H
#define TTSPREP_CLI_ARGUMENTS_H

#include "ttsprep/text.h"

typedef enum {
    COMMAND_NONE,
    COMMAND_BUILD,
    COMMAND_ALIGN,
    COMMAND_VERIFY,
    COMMAND_MERGE,
    COMMAND_RELOCATE,
    COMMAND_TEXT,
    COMMAND_CONFIG
} command;

/* Points into argv. */
typedef struct {
    const char **items;
    size_t count;
} word_list;

typedef struct {
    command command;
    word_list paths, validation_manifests;
    word_list overrides;   /* bare key=value */
    word_list assignments; /* from --set */
    const char *output, *to, *config;
    ttsprep_options options;
    ttsprep_text_form form;
    bool json, quiet, help, version;
} arguments;

/* Prints what is wrong, if anything, and returns the exit status for it. Free the result either way. */
ttsprep_status arguments_parse(int argc, char **argv, arguments *args);
void arguments_free(arguments *args);

#endif
