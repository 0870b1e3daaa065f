/* The command line of `manifest` and of `segment`, which both turn sources into manifests. */
#ifndef TTSPREP_CLI_SOURCE_ARGUMENTS_H
#define TTSPREP_CLI_SOURCE_ARGUMENTS_H

#include "cli/common.h"
#include "ttsprep/manifest.h"

enum {
    SOURCE_AUDIO_DIR = 256,
    SOURCE_COLUMNS,
    SOURCE_ENCODING,
    SOURCE_JSON,
    SOURCE_NO_TEXT,
    SOURCE_SEED,
    SOURCE_SEPARATOR,
    SOURCE_SPEAKER,
    SOURCE_SPEAKER_LEVEL,
    SOURCE_STRICT,
    SOURCE_SUBSET,
    SOURCE_VAL,
    SOURCE_VAL_SIZE,
    SOURCE_SET
};

typedef struct {
    const char *command;
    const char **sources, **speakers, **overrides, **assignments; /* each has room for every word of the command line */
    size_t n_sources, n_overrides, n_assignments;
    const char *output, *config;
    ttsprep_manifest_options manifest;
    ttsprep_options options;
    bool json, quiet, help;
} source_arguments;

/* Prints what is wrong, if anything. Bare key=value words are settings if `short_options` has -c. Free the result
 * either way. */
ttsprep_status source_arguments_parse(int argc, char **argv, const char *short_options,
                                      const struct option *long_options, source_arguments *args);
void source_arguments_free(source_arguments *args);

#endif
