#include "base/file.h"

#include "base/path.h"
#include "base/temporary.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READ_CHUNK_BYTES = 1 << 16, DRAIN_BYTES = 1 << 18 };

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

bool tp_write_all(int fd, const void *data, size_t size) {
    const char *next = data;
    while (size > 0) {
        ssize_t written = write(fd, next, size);
        if (written < 0 && errno == EINTR) continue;
        if (written < 0) return false;
        next += written;
        size -= (size_t)written;
    }
    return true;
}

static tp_status open_writer(tp_writer *writer, const char *path, tp_temporary_kind kind, tp_error *err) {
    *writer = (tp_writer){.is_locked = kind == TP_TEMPORARY_LOCKED};
    tp_buf_puts(&writer->path, path);
    TP_TRY(tp_buf_status(&writer->path, err));
    TP_TRY(tp_temporary_create(path, kind, &writer->temp_path, &writer->fd, err));
    writer->is_open = true;
    return TP_OK;
}

tp_status tp_writer_open(tp_writer *writer, const char *path, tp_error *err) {
    return open_writer(writer, path, TP_TEMPORARY_LOCKED, err);
}

static tp_status flush(tp_writer *writer, tp_error *err) {
    TP_TRY(tp_buf_status(&writer->pending, err));
    if (!tp_write_all(writer->fd, writer->pending.data, writer->pending.size))
        return tp_fail_errno(err, "write", writer->path.data);
    tp_buf_clear(&writer->pending);
    return TP_OK;
}

tp_status tp_writer_drain(tp_writer *writer, tp_error *err) {
    return writer->pending.size >= DRAIN_BYTES ? flush(writer, err) : tp_buf_status(&writer->pending, err);
}

/* False also when either cannot be read, or `b` is a link of either kind: the caller then replaces it. */
static bool same_contents(const char *a, const char *b) {
    int fd_a = open(a, O_RDONLY | O_CLOEXEC), fd_b = open(b, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    struct stat info;
    bool same = fd_a >= 0 && fd_b >= 0 && fstat(fd_b, &info) == 0 && info.st_nlink == 1;
    for (ssize_t got = 1; same && got > 0;) {
        char block_a[1 << 14], block_b[sizeof block_a];
        got = read(fd_a, block_a, sizeof block_a);
        same = got >= 0 && read(fd_b, block_b, sizeof block_b) == got && memcmp(block_a, block_b, (size_t)got) == 0;
    }
    if (fd_a >= 0) close(fd_a);
    if (fd_b >= 0) close(fd_b);
    return same;
}

tp_status tp_writer_close(tp_writer *writer, tp_status status, tp_error *err) {
    if (writer->is_open) {
        const char *path = writer->path.data;
        if (status == TP_OK) status = flush(writer, err);
        if (status == TP_OK && writer->is_durable && fsync(writer->fd) != 0 && errno != EINVAL)
            status = tp_fail_errno(err, "write", path);
        int lock_fd = writer->is_locked ? fcntl(writer->fd, F_DUPFD_CLOEXEC, 0) : -1; /* held until it is renamed */
        if (writer->is_locked && lock_fd < 0 && status == TP_OK) status = tp_fail_errno(err, "write", path);
        /* Network file systems may report a full disk only here. */
        if (close(writer->fd) != 0 && status == TP_OK) status = tp_fail_errno(err, "write", path);
        bool wanted = status == TP_OK && !(writer->keep_unchanged && same_contents(writer->temp_path.data, path));
        if (wanted && rename(writer->temp_path.data, path) != 0) status = tp_fail_errno(err, "replace", path);
        if (status != TP_OK) unlink(writer->temp_path.data);
        if (status == TP_OK && !wanted) status = tp_file_remove(writer->temp_path.data, err);
        writer->was_unchanged = status == TP_OK && !wanted;
        if (lock_fd >= 0) close(lock_fd);
    }
    tp_buf_free(&writer->path);
    tp_buf_free(&writer->temp_path);
    tp_buf_free(&writer->pending);
    writer->is_open = false;
    return status;
}

static tp_status write_pieces(const char *path, tp_temporary_kind kind, const tp_bytes *pieces, size_t n_pieces,
                              tp_error *err) {
    tp_writer writer;
    tp_status status = open_writer(&writer, path, kind, err);
    for (size_t i = 0; i < n_pieces && status == TP_OK; i++)
        if (!tp_write_all(writer.fd, pieces[i].data, pieces[i].size)) status = tp_fail_errno(err, "write", path);
    return tp_writer_close(&writer, status, err);
}

tp_status tp_file_write(const char *path, const tp_bytes *pieces, size_t n_pieces, tp_stamp *stamp, tp_error *err) {
    TP_TRY(write_pieces(path, TP_TEMPORARY_IN_LOCKED_FOLDER, pieces, n_pieces, err));
    /* Taken after closing, which is when a network file system settles the time. */
    if (stamp && !tp_file_stamp(path, stamp)) return tp_fail_errno(err, "examine", path);
    return TP_OK;
}

tp_status tp_file_write_anywhere(const char *path, const tp_bytes *pieces, size_t n_pieces, tp_error *err) {
    return write_pieces(path, TP_TEMPORARY_LOCKED, pieces, n_pieces, err);
}

tp_status tp_file_write_buf(const char *path, const tp_buf *contents, tp_error *err) {
    TP_TRY(tp_buf_status(contents, err));
    return tp_file_write_anywhere(path, &(tp_bytes){contents->data, contents->size}, 1, err);
}

/* Processes on two machines or in two containers can have one id, so a temporary name may be another's. */
static tp_status link_through(tp_buf *temp_path, const char *path, const char *target, bool *has_links, tp_error *err) {
    int result;
    do {
        TP_TRY(tp_temporary_name(path, TP_TEMPORARY_IN_LOCKED_FOLDER, temp_path, err));
        result = symlink(target, temp_path->data);
    } while (result != 0 && errno == EEXIST);
    *has_links = result == 0 || (errno != EPERM && errno != EOPNOTSUPP && errno != ENOSYS);
    if (!*has_links)
        return tp_fail(err, TP_ERR_SYSTEM, "no_symbolic_links",
                       "%s: this file system has no symbolic links; leave link_audio out, or build on another", path);
    if (result != 0) return tp_fail_errno(err, "create the link", path);
    if (rename(temp_path->data, path) == 0) return TP_OK;
    tp_status status = tp_fail_errno(err, "create the link", path);
    unlink(temp_path->data);
    return status;
}

tp_status tp_file_try_link(const char *path, const char *target, bool *has_links, tp_error *err) {
    tp_buf temp_path = {0};
    *has_links = true;
    tp_status status = link_through(&temp_path, path, target, has_links, err);
    tp_buf_free(&temp_path);
    return status;
}

tp_status tp_file_link(const char *path, const char *target, tp_error *err) {
    return tp_file_try_link(path, target, &(bool){false}, err);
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
