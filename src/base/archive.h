/* Members of a tar archive, plain or gzipped. Nothing is extracted, so a member's name is never used as a path. */
#ifndef TP_BASE_ARCHIVE_H
#define TP_BASE_ARCHIVE_H

#include "base/buffer.h"

/* Starts as {0}, but for the first group. The caller frees `contents`. */
typedef struct {
    const char *name; /* without folders */
    size_t max_bytes;
    bool takes_start; /* of a longer member, which is otherwise "file_too_large" */

    bool is_found;
    tp_buf contents;
} tp_archive_member;

/* Passes over the whole archive, so as to notice one that was cut off. A fault of the file is TP_ERR_DATA:
 * "file_missing", "file_unreadable" or "file_too_large". */
tp_status tp_archive_read(const char *path, tp_archive_member *members, size_t count, tp_error *err);

/* As tp_file_read, but a path of the form ARCHIVE/NAME gives that member. */
tp_status tp_file_or_member_read(const char *path, size_t max_bytes, tp_buf *contents, tp_error *err);

#endif
