#include "base/text_file.h"

#include "base/file.h"
#include "base/utf8.h"

#include <string.h>

#define UTF8_MARK_BYTES 3

#define SAVE_IT "save the file as UTF-8 text"
#define NAME_IT ", or name its encoding with encoding=NAME (`ttsprep manifest`: --encoding NAME): " TP_ENCODING_HINT

static size_t line_at(const tp_buf *text, size_t offset) {
    size_t line = 1;
    for (size_t i = 0; i < offset; i++)
        line += text->data[i] == '\n' || (text->data[i] == '\r' && text->data[i + 1] != '\n');
    return line;
}

static bool is_utf8_beyond_ascii(const tp_buf *text) {
    size_t at = 0;
    while (at < text->size && (unsigned char)text->data[at] < 0x80) at++;
    return at < text->size && tp_utf8_valid_bytes(text->data, text->size) == text->size;
}

/* A mark goes from the start of every line, since joining files leaves theirs in the middle. */
static void tidy_lines(tp_buf *text) {
    char *data = text->data;
    size_t kept = 0;
    for (size_t i = 0; i < text->size;) {
        if (data[i] == '\r') {
            while (data[i + 1] == '\r' && data[i + 2] == '\n') i++; /* CRLF written through a text-mode stream */
            i += data[i + 1] == '\n' ? 2 : 1;
            data[kept++] = '\n';
        } else if ((kept == 0 || data[kept - 1] == '\n') && strncmp(data + i, TP_UTF8_MARK, UTF8_MARK_BYTES) == 0) {
            i += UTF8_MARK_BYTES;
        } else {
            data[kept++] = data[i++];
        }
    }
    tp_buf_truncate(text, kept);
}

tp_status tp_text_decode(const char *path, const char *encoding, tp_buf *text, tp_error *err) {
    TP_TRY(tp_buf_status(text, err));
    const char *marked = tp_encoding_of_mark(tp_buf_text(text)), *used = marked     ? marked
                                                                         : encoding ? encoding
                                                                                    : "UTF-8";
    const char *fix = encoding && !marked ? SAVE_IT NAME_IT : SAVE_IT;
    /* One setting serves all the inputs, and a code page would take such a file without complaint and garble it. */
    if (!marked && !tp_is_utf8_name(used) && is_utf8_beyond_ascii(text))
        return tp_fail(err, TP_ERR_DATA, "bad_encoding",
                       "%s: it is UTF-8, and %s would garble it; name no encoding, and convert any other input with "
                       "`iconv -f %s -t UTF-8`",
                       path, used, used);
    int bad_byte;
    TP_TRY(tp_utf8_convert(used, text, &bad_byte, err));
    const char *decoded = tp_buf_text(text);
    if (strlen(decoded) < text->size)
        return tp_fail(err, TP_ERR_DATA, "bad_encoding",
                       "%s: line %zu: there is a NUL byte, so the file is damaged, is not text, or is UTF-16 without a "
                       "byte-order mark (utf-16le); %s",
                       path, line_at(text, strlen(decoded)), fix);
    if (bad_byte >= 0)
        return tp_fail(err, TP_ERR_DATA, "bad_encoding", "%s: line %zu: the byte 0x%02X is not valid %s; %s", path,
                       line_at(text, text->size), (unsigned)bad_byte, used, fix);
    if (strchr(decoded, '\r') || strstr(decoded, TP_UTF8_MARK)) tidy_lines(text);
    return TP_OK;
}

tp_status tp_text_file_read(const char *path, const char *encoding, size_t max_bytes, tp_buf *text, tp_error *err) {
    TP_TRY(tp_file_read(path, max_bytes, text, err));
    return tp_text_decode(path, encoding, text, err);
}
