/* `ttsprep text`: a line of output for each line of standard input. */
#ifndef TTSPREP_CLI_TEXT_H
#define TTSPREP_CLI_TEXT_H

#include "cli/arguments.h"

/* Prints its own failures. */
ttsprep_status text_command(const arguments *args, const ttsprep_settings *settings);

#endif
