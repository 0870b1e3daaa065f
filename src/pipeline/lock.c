#include "pipeline/lock.h"

#include "pipeline/shards.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

static tp_status lock(const tp_build *build, const char *path, int kind, int *fd, tp_error *err) {
    if ((*fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666)) < 0) return tp_fail_errno(err, "create", path);
    if (flock(*fd, kind | LOCK_NB) == 0) return TP_OK;
    if (errno == EIO) return tp_fail_errno(err, "lock", path);
    /* SMB gives EACCES for a lock that is held. Some cluster file systems have none; a build is still worth running
     * there. */
    if (errno != EWOULDBLOCK && errno != EACCES) return TP_OK;
    return tp_fail(err, TP_ERR_SYSTEM, "folder_busy",
                   "%s: another run is writing to this folder; wait for it to finish, or give -o another folder",
                   build->request->dir);
}

tp_status tp_folder_lock(tp_build *build, tp_buf *path, tp_error *err) {
    bool is_shard = build->request->n_shards > 0;
    TP_TRY(tp_path_join(build->dir.data, is_shard ? TP_STATE_SHARDS : TP_STATE_FOLDER, path, err));
    TP_TRY(tp_make_folders(path->data, err));
    TP_TRY(tp_path_join(build->dir.data, TP_STATE_LOCK, path, err));
    TP_TRY(lock(build, path->data, is_shard ? LOCK_SH : LOCK_EX, &build->lock_fd, err));
    if (!is_shard) return TP_OK;
    TP_TRY(tp_shard_path(build, ".lock", path, err));
    TP_TRY(lock(build, path->data, LOCK_EX, &build->shard_lock_fd, err));
    /* merge goes by the shard that started last */
    if (futimens(build->shard_lock_fd, NULL) != 0) return tp_fail_errno(err, "write", path->data);
    /* From here on the shard counts as unfinished, even if it goes no further. */
    TP_TRY(tp_shard_path(build, ".json", path, err));
    return tp_file_remove(path->data, err);
}
