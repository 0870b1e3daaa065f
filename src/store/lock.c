#include "store/lock.h"

#include "base/file.h"
#include "base/path.h"
#include "store/scheme.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static tp_status lock_file(tp_lock *lock, const char *path, int kind, const char *name, tp_error *err) {
    int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (fd < 0) return tp_fail_errno(err, "create", path);
    lock->fds[lock->n_open++] = fd;
    if (flock(fd, kind | LOCK_NB) == 0) return TP_OK;
    if (errno == EIO) return tp_fail_errno(err, "lock", path);
    /* SMB gives EACCES for a lock that is held. Some cluster file systems have none; a build is still worth running
     * there. */
    if (errno != EWOULDBLOCK && errno != EACCES) return TP_OK;
    return tp_fail(err, TP_ERR_SYSTEM, "folder_busy",
                   "%s: another run is writing to this folder; wait for it to finish, or give -o another folder", name);
}

static tp_status take(tp_lock *lock, const char *dir, const char *name, tp_shard shard, tp_buf *path, tp_error *err) {
    bool is_shard = shard.count > 0;
    TP_TRY(tp_path_join(dir, is_shard ? TP_STATE_SHARDS : TP_STATE_FOLDER, path, err));
    TP_TRY(tp_make_folders(path->data, err));
    TP_TRY(tp_path_join(dir, TP_STATE_LOCK, path, err));
    TP_TRY(lock_file(lock, path->data, is_shard ? LOCK_SH : LOCK_EX, name, err));
    if (!is_shard) return TP_OK;
    TP_TRY(tp_shard_path(dir, shard, ".lock", path, err));
    TP_TRY(lock_file(lock, path->data, LOCK_EX, name, err));
    /* merge goes by the shard that started last */
    if (futimens(lock->fds[1], NULL) != 0) return tp_fail_errno(err, "write", path->data);
    /* From here on the shard counts as unfinished, even if it goes no further. */
    TP_TRY(tp_shard_path(dir, shard, ".json", path, err));
    return tp_file_remove(path->data, err);
}

tp_status tp_lock_take(tp_lock *lock, const char *dir, const char *name, tp_shard shard, tp_error *err) {
    tp_buf path = {0};
    tp_status status = take(lock, dir, name, shard, &path, err);
    tp_buf_free(&path);
    return status;
}

void tp_lock_release(tp_lock *lock) {
    while (lock->n_open > 0) close(lock->fds[--lock->n_open]);
}
