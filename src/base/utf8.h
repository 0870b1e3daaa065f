/* UTF-8: checking it, stepping through it, cutting it, and making it from another encoding. */
#ifndef TP_BASE_UTF8_H
#define TP_BASE_UTF8_H

#include "base/buffer.h"

/* The length of the longest start of `text` that is UTF-8. */
size_t tp_utf8_valid_bytes(const char *text, size_t size);

/* The bytes of the first character of valid text. */
static inline size_t tp_utf8_length(const char *utf8) {
    unsigned char lead = (unsigned char)*utf8;
    return lead < 0x80 ? 1 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
}

/* That character as a string of its own. */
typedef struct {
    char text[5];
} tp_character;

static inline tp_character tp_character_at(const char *utf8) {
    tp_character character = {0};
    for (size_t i = 0; i < tp_utf8_length(utf8); i++) character.text[i] = utf8[i];
    return character;
}

/* Gives the first character of valid text, and steps over it. */
static inline int32_t tp_utf8_next(const char **utf8) {
    size_t length = tp_utf8_length(*utf8);
    int32_t c = (unsigned char)*(*utf8)++;
    if (length > 1) c &= 0x7F >> length;
    while (--length > 0) c = c << 6 | (*(*utf8)++ & 0x3F);
    return c;
}

/* The start of the character before `utf8`, in valid text that has one. */
static inline const char *tp_utf8_previous(const char *utf8) {
    for (utf8--; (*utf8 & 0xC0) == 0x80;) utf8--;
    return utf8;
}

/* The length of the longest start of `text` that fits in `max_bytes` and does not end inside a character. */
int tp_utf8_cut_bytes(const char *text, size_t max_bytes);
/* The two arguments of a "%.*s" that quotes such a start. */
#define TP_CUT(text, max_bytes) tp_utf8_cut_bytes(text, max_bytes), (text)

#define TP_UTF8_MARK "\xEF\xBB\xBF"

/* "UTF-8" or "UTF-16" if the bytes start with that byte-order mark, and otherwise NULL. */
const char *tp_encoding_of_mark(const char *bytes);

bool tp_is_utf8_name(const char *encoding);
/* Fails with TP_ERR_USAGE "unknown_encoding" unless iconv has that name. */
tp_status tp_encoding_check(const char *encoding, tp_error *err);
/* Turns `text` from `encoding` into UTF-8. *bad_byte is -1, or else the first byte that is not valid in that encoding;
 * `text` is then what came before it. */
tp_status tp_utf8_convert(const char *encoding, tp_buf *text, int *bad_byte, tp_error *err);

#endif
