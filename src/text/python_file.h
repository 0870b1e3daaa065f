/* A text file as Python's open() reads it. Unlike base/text_file.h it takes no notice of a byte-order
 * mark, because the aim is to see what NeMo sees. */
#ifndef TP_TEXT_PYTHON_FILE_H
#define TP_TEXT_PYTHON_FILE_H

#include "base/buffer.h"
#include "text/arguments.h"

#define TP_PYTHON_FILE_MAX_BYTES ((size_t)1 << 30)

typedef enum { TP_ENCODING_LATIN_1, TP_ENCODING_UTF_8, TP_ENCODING_UTF_8_SIG, TP_ENCODING_ASCII } tp_encoding;

/* Reads the argument `encoding`, which takes Python's names for those four. Any other, and None, is TP_ERR_USAGE
 * "unknown_tokenizer". */
tp_status tp_encoding_find(const tp_arguments *arguments, tp_encoding *encoding, tp_error *err);

typedef struct {
    const char *path;
    size_t number; /* from 1 */
    char *text;    /* UTF-8 without the line end; the handler may change it */
    bool has_nul;  /* `text` then stops short */
} tp_line;

typedef tp_status (*tp_line_handler)(void *context, tp_line *line, tp_error *err);

/* Calls `handler` for each line. A file that is missing or that Python cannot decode is TP_ERR_USAGE "bad_tokenizer".
 * `argument` is the setting that named the file. */
tp_status tp_python_file_lines(const char *path, const char *argument, tp_encoding encoding, tp_line_handler handler,
                               void *context, tp_error *err);

#endif
