/* `ttsprep segment`. */
#ifndef TTSPREP_CLI_SEGMENT_H
#define TTSPREP_CLI_SEGMENT_H

#include "ttsprep/ttsprep.h"

/* argv[0] is "segment". */
ttsprep_status segment_command(int argc, char **argv, bool (*progress)(void *, const char *, size_t, size_t));

#endif
