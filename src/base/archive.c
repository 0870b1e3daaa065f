#include "base/archive.h"

#include "base/file.h"
#include "base/path.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <string.h>

enum { BLOCK_BYTES = 1 << 16 };

typedef struct {
    const char *path;
    struct archive *archive;
    tp_archive_member *members;
    size_t count, n_found;
    bool reads_to_end;
} reader;

static tp_status fail_damaged(const reader *r, const char *cause, tp_error *err) {
    return tp_fail(err, TP_ERR_DATA, "file_unreadable",
                   "%s: it is not a whole tar archive (%s); copy or download it again", r->path,
                   cause ? cause : "it is damaged");
}

static tp_status fail(const reader *r, tp_error *err) {
    errno = archive_errno(r->archive);
    if (errno == EACCES)
        return tp_fail(err, TP_ERR_DATA, "file_unreadable", "%s: cannot read it; check its permissions", r->path);
    if (errno == ENOMEM || errno == EIO) return tp_fail_errno(err, "read", r->path);
    return fail_damaged(r, archive_error_string(r->archive), err);
}

static tp_status read_member(const reader *r, int64_t size_bytes, tp_archive_member *member, tp_error *err) {
    if ((uint64_t)size_bytes > member->max_bytes && !member->takes_start)
        return tp_fail(err, TP_ERR_DATA, "file_too_large",
                       "%s: its %s is over the limit of %zu bytes; check that it is the right file", r->path,
                       member->name, member->max_bytes);
    char block[BLOCK_BYTES];
    tp_buf_clear(&member->contents);
    for (la_ssize_t got = 1; got > 0 && member->contents.size < member->max_bytes;) {
        size_t room = member->max_bytes - member->contents.size;
        if ((got = archive_read_data(r->archive, block, room < sizeof block ? room : sizeof block)) < 0)
            return fail(r, err);
        tp_buf_append(&member->contents, block, (size_t)got);
        TP_TRY(tp_buf_status(&member->contents, err));
    }
    return TP_OK;
}

static tp_status read_all(reader *r, tp_error *err) {
    tp_stamp stamp;
    if (!tp_file_stamp(r->path, &stamp))
        return tp_fail(err, TP_ERR_DATA, "file_missing", "%s: no such file; check the path", r->path);
    if (archive_read_support_format_tar(r->archive) != ARCHIVE_OK ||
        archive_read_support_filter_gzip(r->archive) != ARCHIVE_OK ||
        archive_read_open_filename(r->archive, r->path, BLOCK_BYTES) != ARCHIVE_OK)
        return fail(r, err);
    while (r->reads_to_end || r->n_found < r->count) {
        struct archive_entry *entry;
        int result = archive_read_next_header(r->archive, &entry);
        if (result == ARCHIVE_EOF) break;
        if (result < ARCHIVE_WARN) return fail(r, err); /* a warning is of a name that is not ASCII */
        const char *name = archive_entry_pathname(entry);
        for (tp_archive_member *member = r->members; name && member < r->members + r->count; member++) {
            if (strcmp(tp_path_name(name), member->name) != 0) continue;
            TP_TRY(read_member(r, archive_entry_size(entry), member, err));
            r->n_found += !member->is_found;
            member->is_found = true;
        }
    }
    /* libarchive skips a member by seeking, which succeeds past the end of the file. */
    return archive_filter_bytes(r->archive, -1) > stamp.size_bytes ? fail_damaged(r, "it was cut off", err) : TP_OK;
}

static tp_status run(reader r, tp_error *err) {
    if (!(r.archive = archive_read_new())) return tp_fail_memory(err);
    tp_status status = read_all(&r, err);
    archive_read_free(r.archive);
    return status;
}

tp_status tp_archive_read(const char *path, tp_archive_member *members, size_t count, tp_error *err) {
    return run((reader){path, NULL, members, count, .reads_to_end = true}, err);
}

tp_status tp_file_or_member_read(const char *path, size_t max_bytes, tp_buf *contents, tp_error *err) {
    tp_buf folder = {0};
    tp_archive_member member = {tp_path_name(path), max_bytes, .contents = *contents};
    tp_status status = tp_path_folder(path, &folder, err);
    if (status == TP_OK && !tp_file_stamp(folder.data, &(tp_stamp){0})) {
        status = tp_file_read(path, max_bytes, contents, err);
    } else if (status == TP_OK) {
        status = run((reader){folder.data, NULL, &member, 1}, err);
        *contents = member.contents;
        if (status == TP_OK && !member.is_found)
            status = tp_fail(err, TP_ERR_DATA, "file_missing", "%s: it holds no %s; copy or download it again",
                             folder.data, member.name);
    }
    tp_buf_free(&folder);
    return status;
}
