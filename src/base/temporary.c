#include "base/temporary.h"

#include "base/file.h"
#include "base/path.h"
#include "base/words.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define PREFIX ".ttsprep-tmp-"
#define LOCKED_FOLDER_PREFIX PREFIX "build-"

/* Far past any data, because over SMB a lock also keeps readers from the bytes that it covers. */
#define LOCKED_BYTE (INT64_C(1) << 48)

tp_status tp_temporary_name(const char *path, tp_temporary_kind kind, tp_buf *temp_path, tp_error *err) {
    static atomic_uint serial;
    tp_buf_clear(temp_path);
    tp_buf_append(temp_path, path, (size_t)(tp_path_name(path) - path));
    tp_buf_printf(temp_path, "%s%ld-%u", kind == TP_TEMPORARY_LOCKED ? PREFIX : LOCKED_FOLDER_PREFIX, (long)getpid(),
                  atomic_fetch_add(&serial, 1));
    return tp_buf_status(temp_path, err);
}

static bool lock(int fd, int command) {
    struct flock range = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = LOCKED_BYTE, .l_len = 1};
    int result;
    while ((result = fcntl(fd, command, &range)) != 0 && errno == EINTR) continue;
    return result == 0;
}

/* Until it is locked, a new file looks abandoned. Where there are no locks, nothing is taken for abandoned. */
static bool is_lost_before_locking(int fd, const char *temp_path) {
    return lock(fd, F_OFD_SETLKW) && access(temp_path, F_OK) != 0 && errno == ENOENT;
}

tp_status tp_temporary_create(const char *path, tp_temporary_kind kind, tp_buf *temp_path, int *fd, tp_error *err) {
    for (;;) {
        TP_TRY(tp_temporary_name(path, kind, temp_path, err));
        *fd = open(temp_path->data, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (*fd < 0 && errno == EEXIST) continue;
        if (*fd < 0) return tp_fail_errno(err, "create", path);
        if (kind != TP_TEMPORARY_LOCKED || !is_lost_before_locking(*fd, temp_path->data)) return TP_OK;
        close(*fd);
    }
}

typedef struct {
    bool holds_folder; /* the caller has the folder's lock */
    tp_buf path;
} sweep;

/* Its writer may have renamed it since it was opened, and another process with the same id taken the name. */
static bool still_has_name(int fd, const char *path) {
    struct stat opened, named;
    return fstat(fd, &opened) == 0 && lstat(path, &named) == 0 && opened.st_ino == named.st_ino;
}

static tp_status remove_unless_locked(const sweep *s, tp_error *err) {
    const char *path = s->path.data;
    int fd = open(path, O_WRONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    bool is_free = fd >= 0 && lock(fd, F_OFD_SETLK);
    bool is_held = fd >= 0 && !is_free && (errno == EAGAIN || errno == EACCES);
    tp_status status = TP_OK;
    if (s->holds_folder && !is_held)
        status = tp_file_remove(path, err);
    else if (is_free && still_has_name(fd, path))
        unlink(path); /* in a shared folder it may be another user's, which is no reason to stop */
    if (fd >= 0) close(fd);
    return status;
}

static tp_status visit(void *user, const char *folder, const char *name, tp_error *err) {
    sweep *s = user;
    /* An utterance's name may start in the same way, but goes on to an extension. */
    if (!tp_starts_with(name, PREFIX) || strchr(name + 1, '.')) return TP_OK;
    TP_TRY(tp_path_join(folder, name, &s->path, err));
    if (!tp_starts_with(name, LOCKED_FOLDER_PREFIX)) return remove_unless_locked(s, err);
    return s->holds_folder ? tp_file_remove(s->path.data, err) : TP_OK;
}

static tp_status sweep_folder(const char *folder, bool holds_folder, tp_error *err) {
    sweep s = {holds_folder};
    tp_status status = tp_folder_visit(folder, visit, &s, err);
    tp_buf_free(&s.path);
    return status;
}

tp_status tp_remove_temporaries(const char *folder, tp_error *err) {
    return sweep_folder(folder, true, err);
}

tp_status tp_remove_abandoned_temporaries(const char *folder, tp_error *err) {
    if (access(folder, R_OK) != 0 && errno == EACCES) return TP_OK; /* one may write where one may not list */
    return sweep_folder(folder, false, err);
}
