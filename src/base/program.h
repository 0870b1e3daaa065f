/* Running another program. No shell sees its words. */
#ifndef TP_BASE_PROGRAM_H
#define TP_BASE_PROGRAM_H

#include "base/buffer.h"

/* Starts as {0}; free the log. */
typedef struct {
    bool is_missing; /* from PATH */
    int exit_status;
    tp_buf log; /* the start of its standard error */
} tp_program_result;

/* A file with no name, in TMPDIR, which is gone once it is closed. */
tp_status tp_program_make_output(int *fd, tp_error *err);

/* `words` ends with NULL. Its standard output is copied to `output`, so that a full disk is our own error. It has a
 * process group of its own, so Ctrl-C cannot make it stop early and look finished; if we end first, so does its pipe.
 * A program that is killed, or cannot be loaded, is TP_ERR_SYSTEM. */
tp_status tp_program_run(const char *const *words, int output, tp_program_result *result, tp_error *err);

#endif
