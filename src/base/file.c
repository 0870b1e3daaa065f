#include "base/file.h"

#include "base/path.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READ_CHUNK_BYTES = 1 << 16 };

static int64_t nanoseconds(struct timespec time) {
    return (int64_t)((uint64_t)time.tv_sec * 1000000000U + (uint64_t)time.tv_nsec);
}

static tp_stamp stamp_of(const struct stat *info) {
    return (tp_stamp){info->st_size, nanoseconds(info->st_mtim)};
}

bool tp_file_stamp(const char *path, tp_stamp *stamp) {
    struct stat info;
    if (stat(path, &info) != 0) return false;
    if (!S_ISREG(info.st_mode)) {
        errno = S_ISDIR(info.st_mode) ? EISDIR : ENODEV;
        return false;
    }
    *stamp = stamp_of(&info);
    return true;
}

tp_status tp_file_look(const char *path, bool follow_link, tp_file_facts *facts, tp_error *err) {
    struct stat info;
    *facts = (tp_file_facts){0};
    if ((follow_link ? stat(path, &info) : lstat(path, &info)) != 0)
        return errno == ENOENT || errno == ENOTDIR ? TP_OK : tp_fail_errno(err, "examine", path);
    *facts = (tp_file_facts){S_ISREG(info.st_mode), S_ISDIR(info.st_mode), S_ISLNK(info.st_mode),    stamp_of(&info),
                             info.st_dev,           info.st_ino,           nanoseconds(info.st_ctim)};
    return TP_OK;
}

tp_status tp_file_exists(const char *path, bool *exists, tp_error *err) {
    tp_file_facts facts;
    tp_status status = tp_file_look(path, true, &facts, err);
    *exists = facts.is_file;
    return status;
}

bool tp_stamps_equal(tp_stamp a, tp_stamp b) {
    return a.size_bytes == b.size_bytes && a.modified_ns == b.modified_ns;
}

bool tp_is_folder(const char *path) {
    struct stat info;
    return stat(path, &info) == 0 && S_ISDIR(info.st_mode);
}

bool tp_is_missing(const char *path) {
    struct stat info;
    return stat(path, &info) != 0 && (errno == ENOENT || errno == ENOTDIR);
}

bool tp_same_file(const char *a, const char *b) {
    struct stat x, y;
    return stat(a, &x) == 0 && stat(b, &y) == 0 && x.st_dev == y.st_dev && x.st_ino == y.st_ino;
}

bool tp_errno_blames_input(int number) {
    return number == ENOENT || number == ENOTDIR || number == EACCES || number == EPERM || number == EISDIR ||
           number == ELOOP || number == ENAMETOOLONG || number == ENODEV;
}

static tp_status fail_reading(const char *path, tp_error *err) {
    if (errno == ENOENT || errno == ENOTDIR)
        return tp_fail(err, TP_ERR_DATA, "file_missing", "%s: no such file; check the path", path);
    if (tp_errno_blames_input(errno))
        return tp_fail(err, TP_ERR_DATA, "file_unreadable", "%s: cannot read: %s; check the path and its permissions",
                       path, strerror(errno));
    return tp_fail_errno(err, "read", path);
}

static tp_status read_all(int fd, const struct stat *info, const char *path, size_t max_bytes, tp_buf *contents,
                          tp_error *err) {
    size_t expected_bytes = S_ISREG(info->st_mode) ? (size_t)info->st_size : 0;
    while (expected_bytes <= max_bytes && contents->size <= max_bytes) {
        size_t before = contents->size;
        /* One byte more than expected, so that the short read itself shows that the file has ended. */
        size_t wanted = before < expected_bytes ? expected_bytes - before + 1 : READ_CHUNK_BYTES;
        char *into = tp_buf_extend(contents, wanted);
        if (!into) return tp_fail_memory(err);
        ssize_t got = read(fd, into, wanted);
        tp_buf_truncate(contents, before + (got > 0 ? (size_t)got : 0));
        if (got < 0 && errno != EINTR) return fail_reading(path, err);
        if (got == 0 || (got > 0 && contents->size == expected_bytes)) return TP_OK;
    }
    return tp_fail(err, TP_ERR_DATA, "file_too_large",
                   "%s: larger than %zu bytes, the limit for this kind of file; check the path, or split the file",
                   path, max_bytes);
}

tp_status tp_file_read(const char *path, size_t max_bytes, tp_buf *contents, tp_error *err) {
    tp_buf_clear(contents);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) return fail_reading(path, err);
    struct stat info;
    tp_status status =
        fstat(fd, &info) == 0 ? read_all(fd, &info, path, max_bytes, contents, err) : fail_reading(path, err);
    close(fd);
    return status;
}

bool tp_file_try_read(const char *path, size_t max_bytes, tp_buf *contents, tp_stamp *stamp) {
    tp_buf_clear(contents);
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK); /* or a named pipe would wait for a writer */
    if (fd < 0) return false;
    struct stat info;
    tp_error ignored;
    bool is_read = fstat(fd, &info) == 0 && S_ISREG(info.st_mode) &&
                   read_all(fd, &info, path, max_bytes, contents, &ignored) == TP_OK;
    close(fd);
    if (is_read) *stamp = stamp_of(&info);
    return is_read;
}

void tp_file_prefetch(const char *path, size_t max_bytes) {
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0) return;
    (void)posix_fadvise(fd, 0, (off_t)max_bytes, POSIX_FADV_WILLNEED);
    close(fd);
}

tp_status tp_file_set_aside(const char *path, tp_buf *new_path, tp_error *err) {
    const char *extension = tp_path_extension(path);
    for (unsigned copy = 1;; copy++) {
        tp_buf_clear(new_path);
        tp_buf_printf(new_path, "%.*s.edited", (int)(extension - path), path);
        if (copy > 1) tp_buf_printf(new_path, "-%u", copy);
        tp_buf_puts(new_path, extension);
        TP_TRY(tp_buf_status(new_path, err));
        tp_file_facts taken;
        TP_TRY(tp_file_look(new_path->data, false, &taken, err));
        if (taken.is_file || taken.is_folder || taken.is_link) continue;
        return rename(path, new_path->data) == 0 ? TP_OK : tp_fail_errno(err, "rename", path);
    }
}

tp_status tp_file_remove(const char *path, tp_error *err) {
    return unlink(path) == 0 || errno == ENOENT ? TP_OK : tp_fail_errno(err, "remove", path);
}

tp_status tp_make_folders(const char *path, tp_error *err) {
    tp_buf prefix = {0};
    tp_status status = TP_OK;
    for (const char *end = path; *end && status == TP_OK;) {
        end += strspn(end, "/");
        end += strcspn(end, "/");
        tp_buf_clear(&prefix);
        tp_buf_append(&prefix, path, (size_t)(end - path));
        status = tp_buf_status(&prefix, err);
        if (status != TP_OK || mkdir(prefix.data, 0777) == 0) continue;
        int number = errno == EEXIST ? ENOTDIR : errno;
        if (tp_is_folder(prefix.data)) continue;
        errno = number;
        status = tp_fail_errno(err, "create the folder", prefix.data);
    }
    tp_buf_free(&prefix);
    return status;
}

tp_status tp_folder_visit(const char *folder, tp_visitor *visit, void *user, tp_error *err) {
    DIR *listing = opendir(folder);
    if (!listing) return errno == ENOENT || errno == ENOTDIR ? TP_OK : tp_fail_errno(err, "list", folder);
    tp_status status = TP_OK;
    while (status == TP_OK) {
        errno = 0;
        const struct dirent *entry = readdir(listing);
        if (!entry && errno != 0) status = tp_fail_errno(err, "list", folder);
        if (!entry) break;
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            status = visit(user, folder, entry->d_name, err);
    }
    closedir(listing);
    return status;
}
