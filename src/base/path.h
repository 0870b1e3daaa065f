/* Taking paths apart and putting them together. Functions that fill a tp_buf replace its contents. */
#ifndef TP_BASE_PATH_H
#define TP_BASE_PATH_H

#include "base/buffer.h"

/* The part after the last slash. */
const char *tp_path_name(const char *path);

/* The name's last dot and what follows, or its end. As in Python's pathlib, a leading or final dot starts none. */
const char *tp_path_extension(const char *path);

/* The name without its extension. A backslash also counts as a separator, for manifests written on Windows. */
tp_status tp_path_stem(const char *path, tp_buf *stem, tp_error *err);

/* The part before the name: "." or "/" when there is nothing else. */
tp_status tp_path_folder(const char *path, tp_buf *folder, tp_error *err);

/* FOLDER/RELATIVE; an absolute `relative` stands alone. */
tp_status tp_path_join(const char *folder, const char *relative, tp_buf *path, tp_error *err);

/* `path` with a leading "~/" replaced by the home folder. */
tp_status tp_path_expand_home(const char *path, tp_buf *expanded, tp_error *err);

/* The absolute path of an existing file, with links resolved. `path` may be real->data. */
tp_status tp_path_real(const char *path, tp_buf *real, tp_error *err);

typedef enum { TP_COMPOSED, TP_DECOMPOSED } tp_accent_form;

/* Rewrites the path from byte `start` on in Unicode's NFC or NFD, and returns whether that changed it. What is not
 * UTF-8 stays as it is. The caller checks the buffer's status. */
bool tp_path_respell(tp_buf *path, size_t start, tp_accent_form form);

/* Rewrites the path as a file system that ignores case and the form of accents sees it, with the same caveats. */
void tp_path_fold(tp_buf *path);

/* Finds the file that a manifest in `folder` calls `written`: from the working directory, as NeMo does, and from
 * `folder`. Failing that, it tries slashes for backslashes, and with them the other encoding of accents or the
 * extension in another case. Failure is TP_ERR_DATA: `missing_code`, saying where it looked, or "ambiguous_path" for
 * two different files. */
tp_status tp_path_locate(const char *written, const char *folder, const char *missing_code, tp_buf *found,
                         tp_error *err);

/* Appends `text` as one word of a POSIX shell command, quoted if it needs to be. */
void tp_shell_word(tp_buf *command, const char *text);

#endif
