#include "audio/source.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static tp_status fail_opening(const char *path, tp_error *err) {
    if (errno == ENOENT || errno == ENOTDIR)
        return tp_fail(err, TP_ERR_DATA, "audio_missing", "%s: no such file; check the path", path);
    if (tp_errno_blames_input(errno))
        return tp_fail(err, TP_ERR_DATA, "audio_undecodable", "%s: cannot read: %s; check the path and its permissions",
                       path, strerror(errno));
    return tp_fail_errno(err, "read", path);
}

tp_status tp_audio_source_open(tp_audio_source *source, const char *path, tp_error *err) {
    memset(source, 0, offsetof(tp_audio_source, cache));
    source->path = path;
    source->fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK); /* or a named pipe would wait for a writer */
    struct stat info;
    if (source->fd < 0 || fstat(source->fd, &info) != 0) return fail_opening(path, err);
    if (!S_ISREG(info.st_mode))
        return tp_fail(err, TP_ERR_DATA, "audio_undecodable", "%s: is %s, not an audio file; check the path", path,
                       S_ISDIR(info.st_mode) ? "a folder" : "a pipe or device");
    source->identity =
        (tp_audio_identity){info.st_dev, info.st_ino, info.st_size, info.st_ctim.tv_sec, info.st_ctim.tv_nsec};
    source->size_bytes = info.st_size;
    return source->size_bytes > 0 ? TP_OK : tp_fail_undecodable(err, source, "the file is empty");
}

void tp_audio_source_close(tp_audio_source *source) {
    if (source->fd >= 0) close(source->fd);
    source->fd = -1;
}

void tp_audio_source_narrow(tp_audio_source *source, int64_t offset, int64_t size_bytes) {
    source->base += offset;
    source->size_bytes = size_bytes;
    source->position = source->cache_bytes = source->patch_bytes = 0;
}

void tp_audio_source_hide(tp_audio_source *source, int64_t offset, int64_t size_bytes) {
    source->gap_offset = offset;
    source->gap_bytes = size_bytes;
    source->size_bytes -= size_bytes;
    source->cache_bytes = 0;
}

static int64_t smaller(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static int64_t read_file(tp_audio_source *source, int64_t offset, uint8_t *into, int64_t size) {
    int64_t done = 0;
    while (done < size && source->io_errno == 0) {
        int64_t at = offset + done, to_gap = source->gap_offset - at;
        size_t wanted = (size_t)(to_gap > 0 ? smaller(size - done, to_gap) : size - done);
        ssize_t got = pread(source->fd, into + done, wanted, source->base + at + (to_gap > 0 ? 0 : source->gap_bytes));
        if (got == 0) break;
        if (got > 0) done += got;
        if (got < 0 && errno != EINTR) source->io_errno = errno;
    }
    return done;
}

static int64_t read_cached(tp_audio_source *source, int64_t offset, uint8_t *into, int64_t size) {
    if (offset < source->cache_offset || offset + size > source->cache_offset + source->cache_bytes) {
        source->cache_offset = offset;
        source->cache_bytes =
            read_file(source, offset, source->cache, smaller(sizeof source->cache, source->size_bytes - offset));
        size = smaller(size, source->cache_bytes);
    }
    memcpy(into, source->cache + (offset - source->cache_offset), (size_t)size);
    return size;
}

int64_t tp_audio_source_read_at(tp_audio_source *source, int64_t offset, void *into, int64_t size) {
    if (offset < 0 || offset >= source->size_bytes || size <= 0) return 0;
    size = smaller(size, source->size_bytes - offset);
    uint8_t *bytes = into;
    int64_t got = size > (int64_t)sizeof source->cache / 4 ? read_file(source, offset, bytes, size)
                                                           : read_cached(source, offset, bytes, size);
    for (int i = 0; i < source->patch_bytes; i++) {
        int64_t at = source->patch_offset + i - offset;
        if (at >= 0 && at < got) bytes[at] = source->patch[i];
    }
    return got;
}

int64_t tp_audio_source_read(tp_audio_source *source, void *into, int64_t size) {
    int64_t got = tp_audio_source_read_at(source, source->position, into, size);
    source->position += got;
    return got;
}

int64_t tp_audio_source_seek(tp_audio_source *source, int64_t offset, int whence) {
    int64_t from = whence == SEEK_SET ? 0 : whence == SEEK_CUR ? source->position : source->size_bytes;
    if (offset < -from || offset > INT64_MAX - from) return -1;
    source->position = from + offset;
    return source->position;
}
