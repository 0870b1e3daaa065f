#include "store/shards.h"

#include "base/path.h"
#include "store/scheme.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

tp_status tp_shard_path(const char *dir, tp_shard shard, const char *extension, tp_buf *path, tp_error *err) {
    tp_buf_clear(path);
    tp_buf_printf(path, "%s/" TP_STATE_SHARDS "/%d-of-%d%s", dir, shard.index, shard.count, extension);
    return tp_buf_status(path, err);
}

tp_status tp_shard_files(const char *dir, const char *extension, tp_strings *paths, tp_error *err) {
    tp_buf folder = {0};
    struct dirent **names = NULL;
    tp_status status = tp_path_join(dir, TP_STATE_SHARDS, &folder, err);
    int count = status == TP_OK ? scandir(folder.data, &names, NULL, versionsort) : 0;
    if (count < 0 && errno != ENOENT && errno != ENOTDIR) status = tp_fail_errno(err, "list", folder.data);
    for (int i = 0; i < count; i++) {
        if (strcmp(tp_path_extension(names[i]->d_name), extension) == 0)
            tp_strings_add(paths, "%s/%s", folder.data, names[i]->d_name);
        free(names[i]);
    }
    free(names);
    tp_buf_free(&folder);
    return status == TP_OK ? tp_strings_status(paths, err) : status;
}
