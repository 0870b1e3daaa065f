/* The part of file.h that writes through a temporary file. */
#include "base/file.h"
#include "base/temporary.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

enum { DRAIN_BYTES = 1 << 18, MAX_GATHERED = 8 };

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

/* One call lets the page cache take the file in large pages, which is faster than a call for each piece. Whatever that
 * call leaves, as on a full disk, is then written piece by piece. */
static bool write_together(int fd, const tp_bytes *pieces, size_t n_pieces) {
    struct iovec gathered[MAX_GATHERED];
    int n_gathered = n_pieces < MAX_GATHERED ? (int)n_pieces : MAX_GATHERED;
    for (int i = 0; i < n_gathered; i++) gathered[i] = (struct iovec){(void *)pieces[i].data, pieces[i].size};
    ssize_t written = n_gathered > 1 ? writev(fd, gathered, n_gathered) : 0;
    if (written < 0 && errno != EINTR) return false;
    size_t n_skipped = written > 0 ? (size_t)written : 0;
    for (const tp_bytes *piece = pieces; piece < pieces + n_pieces; piece++) {
        size_t done = n_skipped < piece->size ? n_skipped : piece->size;
        n_skipped -= done;
        if (done < piece->size && !tp_write_all(fd, (const char *)piece->data + done, piece->size - done)) return false;
    }
    return true;
}

static tp_status write_pieces(const char *path, tp_temporary_kind kind, const tp_bytes *pieces, size_t n_pieces,
                              tp_error *err) {
    tp_writer writer;
    tp_status status = open_writer(&writer, path, kind, err);
    if (status == TP_OK && !write_together(writer.fd, pieces, n_pieces)) status = tp_fail_errno(err, "write", path);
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
