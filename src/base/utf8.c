#include "base/utf8.h"

#include "base/words.h"

#include <errno.h>
#include <iconv.h>
#include <string.h>
#include <strings.h>
#include <utf8proc.h>

size_t tp_utf8_valid_bytes(const char *text, size_t size) {
    size_t at = 0;
    while (at < size) {
        int32_t c;
        const uint8_t *next = (const uint8_t *)text + at;
        utf8proc_ssize_t length = *next < 0x80 ? 1 : utf8proc_iterate(next, (utf8proc_ssize_t)(size - at), &c);
        if (length < 1) break;
        at += (size_t)length;
    }
    return at;
}

int tp_utf8_cut_bytes(const char *text, size_t max_bytes) {
    size_t size = strnlen(text, max_bytes);
    while (size > 0 && ((unsigned char)text[size] & 0xC0) == 0x80) size--;
    return (int)size;
}

const char *tp_encoding_of_mark(const char *bytes) {
    if (tp_starts_with(bytes, "\xFF\xFE") || tp_starts_with(bytes, "\xFE\xFF")) return "UTF-16";
    return tp_starts_with(bytes, TP_UTF8_MARK) ? "UTF-8" : NULL;
}

bool tp_is_utf8_name(const char *encoding) {
    return strcasecmp(encoding, "UTF-8") == 0 || strcasecmp(encoding, "UTF8") == 0;
}

/* To iconv, an empty name is the locale's encoding, and what follows a slash may tell it to skip bad bytes. */
static tp_status open_converter(const char *encoding, iconv_t *converter, tp_error *err) {
    errno = EINVAL;
    if (encoding[0] && !strchr(encoding, '/') && (intptr_t)(*converter = iconv_open("UTF-8", encoding)) != -1)
        return TP_OK;
    if (errno != EINVAL) return tp_fail_errno(err, "load the encoding", encoding);
    return tp_fail(
        err, TP_ERR_USAGE, "unknown_encoding",
        "there is no encoding \"%s\"; give a name that `iconv -l` lists, such as windows-1252, latin1 or gbk",
        encoding);
}

tp_status tp_encoding_check(const char *encoding, tp_error *err) {
    if (tp_is_utf8_name(encoding)) return TP_OK;
    iconv_t converter;
    TP_TRY(open_converter(encoding, &converter, err));
    iconv_close(converter);
    return TP_OK;
}

/* Appends to `out` until the input ends or is not valid. With no input, it appends a letter that the converter held
 * back in case an accent followed, as that for Windows-1258 does. */
static void pour(iconv_t converter, char **in, size_t *n_left, tp_buf *out) {
    enum { STEP_BYTES = 1 << 16 };
    for (bool is_full = true; is_full;) {
        size_t room = STEP_BYTES;
        char *to = tp_buf_extend(out, room);
        if (!to) return;
        is_full = iconv(converter, in, n_left, &to, &room) == (size_t)-1 && errno == E2BIG;
        tp_buf_truncate(out, out->size - room);
    }
}

static tp_status convert(const char *encoding, tp_buf *text, int *bad_byte, tp_error *err) {
    iconv_t converter;
    TP_TRY(open_converter(encoding, &converter, err));
    tp_buf utf8 = {0};
    char *in = text->data;
    size_t n_left = text->size;
    pour(converter, &in, &n_left, &utf8);
    pour(converter, NULL, NULL, &utf8);
    iconv_close(converter);
    if (n_left > 0) *bad_byte = (unsigned char)*in;
    tp_buf_free(text);
    *text = utf8;
    return tp_buf_status(text, err);
}

/* iconv lets numbers beyond Unicode through, so its result is checked like a file that is UTF-8 already. */
tp_status tp_utf8_convert(const char *encoding, tp_buf *text, int *bad_byte, tp_error *err) {
    *bad_byte = -1;
    if (text->size > 0 && !tp_is_utf8_name(encoding)) TP_TRY(convert(encoding, text, bad_byte, err));
    size_t n_valid = tp_utf8_valid_bytes(text->data, text->size);
    if (n_valid == text->size) return TP_OK;
    *bad_byte = (unsigned char)text->data[n_valid];
    tp_buf_truncate(text, n_valid);
    return TP_OK;
}
