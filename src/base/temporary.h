/* The files that become outputs by being renamed, for file_write.c.
 *
 * A process id does not show whether a file's writer is alive, since that may run on another machine or in another
 * container. So the writer holds a lock on the file, which ends when it does. A build's many small files go without,
 * as it holds a lock on their whole folder, and their names say so. */
#ifndef TP_BASE_TEMPORARY_H
#define TP_BASE_TEMPORARY_H

#include "base/buffer.h"

typedef enum { TP_TEMPORARY_LOCKED, TP_TEMPORARY_IN_LOCKED_FOLDER } tp_temporary_kind;

/* A name beside `path`, since rename is atomic only within one file system. Another process may have taken it. */
tp_status tp_temporary_name(const char *path, tp_temporary_kind kind, tp_buf *temp_path, tp_error *err);

/* Creates one for writing. Its lock lasts until *fd and every copy of it are closed. */
tp_status tp_temporary_create(const char *path, tp_temporary_kind kind, tp_buf *temp_path, int *fd, tp_error *err);

#endif
