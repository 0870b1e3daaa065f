#include "base/program.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_LOG_BYTES = 4096, COPIED_BYTES = 1 << 16, FIRST_STATUS_OF_LOADER = 126 };

static const char *temporary_folder(void) {
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

static tp_status fail_output(tp_error *err) {
    return tp_fail_errno(err, "write a temporary file (TMPDIR names their folder)", temporary_folder());
}

tp_status tp_program_make_output(int *fd, tp_error *err) {
    tp_buf path = {0};
    tp_buf_printf(&path, "%s/ttsprep-XXXXXX", temporary_folder());
    tp_status status = tp_buf_status(&path, err);
    if (status == TP_OK && ((*fd = mkostemp(path.data, O_CLOEXEC)) < 0 || unlink(path.data) != 0))
        status = fail_output(err);
    tp_buf_free(&path);
    return status;
}

/* Gives an errno, as posix_spawn does. */
static int start(const char *const *words, int output, int log, pid_t *pid) {
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    int error = posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    if (!error) error = posix_spawn_file_actions_adddup2(&actions, log, STDERR_FILENO);
    if (!error) error = posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    if (!error) error = posix_spawnp(pid, words[0], &actions, &attributes, (char *const *)words, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

static tp_status copy(const char *program, int from, int to, tp_error *err) {
    char bytes[COPIED_BYTES];
    for (ssize_t size; (size = read(from, bytes, sizeof bytes)) != 0;) {
        if (size < 0 && errno != EINTR) return tp_fail_errno(err, "read its output", program);
        for (ssize_t done = 0, written; done<size; done += written> 0 ? written : 0)
            if ((written = write(to, bytes + done, (size_t)(size - done))) < 0 && errno != EINTR)
                return fail_output(err);
    }
    return TP_OK;
}

static tp_status read_result(const char *program, int ending, int log, tp_program_result *result, tp_error *err) {
    char text[MAX_LOG_BYTES];
    ssize_t size = pread(log, text, sizeof text, 0);
    if (size < 0) return tp_fail_errno(err, "read its messages", program);
    tp_buf_append(&result->log, text, (size_t)size);
    result->exit_status = WIFEXITED(ending) ? WEXITSTATUS(ending) : 128 + WTERMSIG(ending);
    if (result->exit_status < FIRST_STATUS_OF_LOADER || result->exit_status > 128 + NSIG)
        return tp_buf_status(&result->log, err);
    return tp_fail(err, TP_ERR_SYSTEM, "io", "%s ended with status %d; check that it runs, and has memory", program,
                   result->exit_status);
}

static tp_status run(const char *const *words, int output, int log, tp_program_result *result, tp_error *err) {
    int ends[2], ending = 0;
    pid_t pid = 0;
    if (pipe2(ends, O_CLOEXEC) != 0) return tp_fail_errno(err, "run", words[0]);
    int error = start(words, ends[1], log, &pid);
    close(ends[1]);
    tp_status status = error ? TP_OK : copy(words[0], ends[0], output, err);
    close(ends[0]);
    /* The search also fails with EACCES if it passed a folder that may not be read. */
    if ((result->is_missing = error == ENOENT || error == EACCES)) return TP_OK;
    while (!error && waitpid(pid, &ending, 0) < 0) error = errno == EINTR ? 0 : errno;
    TP_TRY(status);
    errno = error;
    return error ? tp_fail_errno(err, "run", words[0]) : read_result(words[0], ending, log, result, err);
}

tp_status tp_program_run(const char *const *words, int output, tp_program_result *result, tp_error *err) {
    int log = -1;
    tp_status status = tp_program_make_output(&log, err);
    if (status == TP_OK) status = run(words, output, log, result, err);
    if (log >= 0) close(log);
    return status;
}
