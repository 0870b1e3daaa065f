/* Reading whole files, and writing them so that they appear complete or not at all. */
#ifndef TP_BASE_FILE_H
#define TP_BASE_FILE_H

#include "base/buffer.h"

/* What a careful copy of a file keeps. */
typedef struct {
    int64_t size_bytes;
    int64_t modified_ns;
} tp_stamp;

/* False, with errno set, unless `path` leads to a regular file. Follows links. */
bool tp_file_stamp(const char *path, tp_stamp *stamp);
bool tp_stamps_equal(tp_stamp a, tp_stamp b);
bool tp_is_folder(const char *path);
/* True if the path leads to nothing; false also if it cannot be examined. */
bool tp_is_missing(const char *path);

/* True when both paths exist and lead to one file. */
bool tp_same_file(const char *a, const char *b);

/* All zero where there is nothing. */
typedef struct {
    bool is_file, is_folder, is_link;
    tp_stamp stamp;
    uint64_t device, inode;
    int64_t changed_ns; /* of its inode, which no program can set back */
} tp_file_facts;

/* Unlike those above, these two make a failure to look an error. Use them where taking it for absence would do harm. */
tp_status tp_file_look(const char *path, bool follow_link, tp_file_facts *facts, tp_error *err);
tp_status tp_file_exists(const char *path, bool *exists, tp_error *err);

/* Whether an errno from opening an input blames that input (absent, forbidden, a folder) rather than the system. */
bool tp_errno_blames_input(int number);

/* Replaces `contents` with the file, which may be a pipe. A fault of the input is TP_ERR_DATA with the code
 * "file_missing", "file_unreadable" or "file_too_large". */
tp_status tp_file_read(const char *path, size_t max_bytes, tp_buf *contents, tp_error *err);

/* tp_file_stamp and tp_file_read for one lookup of the path. It does not say why
 * it fails; those two do. */
bool tp_file_try_read(const char *path, size_t max_bytes, tp_buf *contents, tp_stamp *stamp);

/* Asks the system to read the start of a file into its cache, and does not wait. It is advice, so it cannot fail. */
void tp_file_prefetch(const char *path, size_t max_bytes);

typedef struct {
    const void *data;
    size_t size;
} tp_bytes;

/* Writes the pieces to a temporary file in the same folder and renames it, so a link at `path` is replaced and never
 * written through. It is for a folder whose lock the caller holds. `stamp` may be NULL. */
tp_status tp_file_write(const char *path, const tp_bytes *pieces, size_t n_pieces, tp_stamp *stamp, tp_error *err);

/* The same for any folder. It locks the temporary file, which costs a few system calls. */
tp_status tp_file_write_anywhere(const char *path, const tp_bytes *pieces, size_t n_pieces, tp_error *err);

/* tp_file_write_anywhere of a buffer, after checking its status. */
tp_status tp_file_write_buf(const char *path, const tp_buf *contents, tp_error *err);

/* Makes `path` a symbolic link to `target`, as atomically as tp_file_write. */
tp_status tp_file_link(const char *path, const char *target, tp_error *err);
/* The same. *has_links is false if it failed because the file system has none. */
tp_status tp_file_try_link(const char *path, const char *target, bool *has_links, tp_error *err);

/* Renames a file that a person made and that is in an output's way: a.jsonl becomes a.edited.jsonl, or
 * a.edited-2.jsonl if that is taken. Replaces `new_path`. */
tp_status tp_file_set_aside(const char *path, tp_buf *new_path, tp_error *err);

/* Succeeds if the file is already gone. */
tp_status tp_file_remove(const char *path, tp_error *err);

/* A file too large to hold in memory, written as tp_file_write_anywhere does. */
typedef struct {
    tp_buf path, temp_path;
    tp_buf pending; /* append here, then call tp_writer_drain */
    int fd;
    bool is_open, is_locked;
    bool keep_unchanged; /* set after opening: a file that already has these bytes keeps its modification time */
    bool was_unchanged;  /* after closing: it did */
    bool is_durable;     /* set after opening: its bytes reach the disk before it gets its name */
} tp_writer;

tp_status tp_writer_open(tp_writer *writer, const char *path, tp_error *err);
/* Writes out `pending` once it has grown large. */
tp_status tp_writer_drain(tp_writer *writer, tp_error *err);
/* Gives the file its name if `status` is TP_OK and discards it otherwise; frees the writer either way.
 * Returns the first failure. */
tp_status tp_writer_close(tp_writer *writer, tp_status status, tp_error *err);

/* Writes all the bytes to a descriptor; false with errno set on failure. */
bool tp_write_all(int fd, const void *data, size_t size);

/* mkdir -p */
tp_status tp_make_folders(const char *path, tp_error *err);

/* Calls `visit` for each name in a folder, in no set order, until it fails. A folder that is not there has none. */
typedef tp_status tp_visitor(void *user, const char *folder, const char *name, tp_error *err);
tp_status tp_folder_visit(const char *folder, tp_visitor *visit, void *user, tp_error *err);

/* Removes the temporary files that a killed process left in a folder whose lock the caller holds. */
tp_status tp_remove_temporaries(const char *folder, tp_error *err);

/* The same for any folder, which need not exist. It leaves those that a live process is writing, on any machine that
 * shares the file system's locks, and those of tp_file_write and tp_file_link. */
tp_status tp_remove_abandoned_temporaries(const char *folder, tp_error *err);

#endif
