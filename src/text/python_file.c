#include "text/python_file.h"

#include "base/archive.h"
#include "base/file.h"
#include "text/unicode.h"

#include <string.h>

/* Python ignores case, and takes "-", "_" and " " for one another. */
static bool names_match(const char *name, const char *known) {
    for (; *name && *known; name++, known++) {
        int c = *name == '_' || *name == ' ' ? '-' : *name;
        if ((c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c) != *known) return false;
    }
    return *name == *known;
}

tp_status tp_encoding_find(const tp_arguments *arguments, tp_encoding *encoding, tp_error *err) {
    static const struct {
        const char *name;
        tp_encoding encoding;
    } known[] = {
        {"latin-1", TP_ENCODING_LATIN_1},    {"latin1", TP_ENCODING_LATIN_1},    {"latin", TP_ENCODING_LATIN_1},
        {"iso-8859-1", TP_ENCODING_LATIN_1}, {"iso8859-1", TP_ENCODING_LATIN_1}, {"l1", TP_ENCODING_LATIN_1},
        {"utf-8", TP_ENCODING_UTF_8},        {"utf8", TP_ENCODING_UTF_8},        {"utf-8-sig", TP_ENCODING_UTF_8_SIG},
        {"ascii", TP_ENCODING_ASCII},        {"us-ascii", TP_ENCODING_ASCII}};
    const char *name = tp_argument_text(arguments, "encoding", "latin-1");
    for (size_t i = 0; name && i < TP_COUNT(known); i++) {
        *encoding = known[i].encoding;
        if (names_match(name, known[i].name)) return TP_OK;
    }
    return tp_fail_unfollowed(arguments, err,
                              "the dictionary's encoding \"%s\" cannot be read here; save the file as UTF-8 and set "
                              "encoding to utf-8",
                              name ? name : "null");
}

static tp_status split_lines(const char *path, tp_buf *bytes, tp_encoding encoding, tp_line_handler handler,
                             void *context, tp_error *err) {
    const char *name = encoding == TP_ENCODING_LATIN_1 ? "ISO-8859-1"
                       : encoding == TP_ENCODING_ASCII ? "ASCII"
                                                       : "UTF-8";
    int bad_byte;
    TP_TRY(tp_utf8_convert(name, bytes, &bad_byte, err));
    size_t number = 1, start = 0;
    if (encoding == TP_ENCODING_UTF_8_SIG && strncmp(tp_buf_text(bytes), "\xEF\xBB\xBF", 3) == 0) start = 3;
    for (; start < bytes->size; number++) {
        tp_line line = {.path = path, .number = number, .text = bytes->data + start};
        char *stop = line.text + strcspn(line.text, "\r\n"), *end = bytes->data + bytes->size;
        for (; stop < end && !*stop; stop += 1 + strcspn(stop + 1, "\r\n")) line.has_nul = true;
        if (stop == end && bad_byte >= 0) break;
        start = (size_t)(stop - bytes->data) + 1 + (stop[0] == '\r' && stop[1] == '\n');
        *stop = '\0';
        TP_TRY(handler(context, &line, err));
    }
    if (bad_byte < 0) return TP_OK;
    return tp_fail_refused(
        err, "%s:%zu: the G2P reads this file as %s, and the byte 0x%02X is not valid there; save it as %s", path,
        number, name, (unsigned)bad_byte, name);
}

tp_status tp_python_file_lines(const char *path, const char *argument, tp_encoding encoding, tp_line_handler handler,
                               void *context, tp_error *err) {
    tp_buf bytes = {0};
    tp_status status = tp_file_or_member_read(path, TP_PYTHON_FILE_MAX_BYTES, &bytes, err);
    if (status == TP_OK)
        status = split_lines(path, &bytes, encoding, handler, context, err);
    else if (status == TP_ERR_DATA && tp_is_missing(path))
        status = tp_fail_refused(err,
                                 "%s: no such file; correct the tokenizer's %s (a relative path starts from the "
                                 "working directory)",
                                 path, argument);
    else if (status == TP_ERR_DATA)
        status = tp_fail_refused(err, "%s (the tokenizer's %s)", err->message, argument);
    tp_buf_free(&bytes);
    return status;
}
