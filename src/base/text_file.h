/* Text files, turned into one form: UTF-8 with "\n" line ends. */
#ifndef TP_BASE_TEXT_FILE_H
#define TP_BASE_TEXT_FILE_H

#include "base/buffer.h"

/* Any code page reads any bytes, so a message must not propose just one. */
#define TP_ENCODING_HINT                                                                                               \
    "Windows uses windows-1252 for Western European languages, windows-1250 for Central European ones, windows-1251 "  \
    "for Cyrillic and windows-1254 for Turkish"

/* Rewrites `text` as valid UTF-8 with no NUL, no byte-order mark and "\n" for CRLF and CR. A byte-order mark says
 * whether the file is UTF-8 or UTF-16. Without one it is in `encoding`, which is the user's setting, or NULL for a file
 * that can only be UTF-8. Anything else is TP_ERR_DATA "bad_encoding", naming the line. `path` is for messages. */
tp_status tp_text_decode(const char *path, const char *encoding, tp_buf *text, tp_error *err);

/* tp_file_read, then tp_text_decode. `max_bytes` limits the file as it is stored. */
tp_status tp_text_file_read(const char *path, const char *encoding, size_t max_bytes, tp_buf *text, tp_error *err);

#endif
