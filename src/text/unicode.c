#include "text/unicode.h"

#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

enum { DOTTED_CAPITAL_I = 0x130, DOT_ABOVE = 0x307, CAPITAL_SIGMA = 0x3A3, FINAL_SIGMA = 0x3C2, SMALL_SIGMA = 0x3C3 };
enum { HANGUL_VOWEL_O_YAE = 0x11A7, NEXT_LINE = 0x85, CAPITAL_SHARP_S = 0x1E9E };

static bool is_ascii(const char *text, size_t size) {
    unsigned bits = 0;
    for (size_t i = 0; i < size; i++) bits |= (unsigned char)text[i];
    return bits < 0x80;
}

static tp_status reserve(tp_code_points *text, size_t count, tp_error *err) {
    return tp_grow(&text->data, &text->capacity, count, sizeof *text->data) ? TP_OK : tp_fail_memory(err);
}

/* Composes in place and gives the new count. utf8proc 2.8 takes U+11A7 for an empty final consonant and swallows it
 * after a Hangul syllable. It composes with nothing, so the text is split before it. */
static size_t compose(int32_t *data, size_t count) {
    size_t kept = 0;
    for (size_t start = 0, end = 1; start < count; start = end++) {
        while (end < count && data[end] != HANGUL_VOWEL_O_YAE) end++;
        memmove(data + kept, data + start, (end - start) * sizeof *data);
        kept += (size_t)utf8proc_normalize_utf32(data + kept, (utf8proc_ssize_t)(end - start),
                                                 UTF8PROC_COMPOSE | UTF8PROC_STABLE);
    }
    return kept;
}

tp_status tp_code_points_decode(const char *utf8, tp_normal_form form, tp_code_points *text, tp_error *err) {
    size_t size = strlen(utf8);
    text->count = 0;
    TP_TRY(reserve(text, size, err));
    if (is_ascii(utf8, size)) {
        for (size_t i = 0; i < size; i++) text->data[i] = (unsigned char)utf8[i];
        text->count = size;
        return TP_OK;
    }
    utf8proc_option_t options = form == TP_FORM_AS_WRITTEN ? 0 : UTF8PROC_DECOMPOSE;
    utf8proc_ssize_t count;
    for (;;) { /* a second round when decomposing gives more code points than there were bytes */
        count = utf8proc_decompose((const uint8_t *)utf8, (utf8proc_ssize_t)size, text->data,
                                   (utf8proc_ssize_t)text->capacity, options);
        if (count <= (utf8proc_ssize_t)text->capacity) break;
        TP_TRY(reserve(text, (size_t)count, err));
    }
    if (count < 0) return tp_fail(err, TP_ERR_DATA, "bad_encoding", "the text is not valid UTF-8; save it as UTF-8");
    text->count = form == TP_FORM_NFC ? compose(text->data, (size_t)count) : (size_t)count;
    return TP_OK;
}

void tp_put_code_point(tp_buf *utf8, int32_t code_point) {
    uint8_t bytes[4];
    tp_buf_append(utf8, bytes, (size_t)utf8proc_encode_char(code_point, bytes));
}

tp_status tp_text_compose(const char *utf8, tp_buf *nfc, tp_error *err) {
    size_t size = strlen(utf8);
    tp_buf_clear(nfc);
    if (is_ascii(utf8, size)) {
        tp_buf_append(nfc, utf8, size);
        return tp_buf_status(nfc, err);
    }
    tp_code_points text = {0};
    tp_status status = tp_code_points_decode(utf8, TP_FORM_NFC, &text, err);
    for (size_t i = 0; i < text.count; i++) tp_put_code_point(nfc, text.data[i]);
    tp_code_points_free(&text);
    return status == TP_OK ? tp_buf_status(nfc, err) : status;
}

/* Case_Ignorable and Cased, as section 3.13 of the Unicode Standard defines them; utf8proc has neither. */
static bool is_case_ignorable(int32_t c) {
    static const int32_t within_words[] = {'\'',   '.',    ':',    0xB7,   0x387,  0x55F,  0x5F4,  0x2018, 0x2019,
                                           0x2024, 0x2027, 0xFE13, 0xFE52, 0xFE55, 0xFF07, 0xFF0E, 0xFF1A};
    for (size_t i = 0; i < TP_COUNT(within_words); i++)
        if (c == within_words[i]) return true;
    utf8proc_category_t category = utf8proc_category(c);
    return category == UTF8PROC_CATEGORY_MN || category == UTF8PROC_CATEGORY_ME || category == UTF8PROC_CATEGORY_CF ||
           category == UTF8PROC_CATEGORY_LM || category == UTF8PROC_CATEGORY_SK;
}

static bool is_cased(int32_t c) {
    static const int32_t others[][2] = {{0xAA, 0xAA},       {0xBA, 0xBA},       {0x2160, 0x217F},  {0x24B6, 0x24E9},
                                        {0x1F130, 0x1F149}, {0x1F150, 0x1F169}, {0x1F170, 0x1F189}};
    for (size_t i = 0; i < TP_COUNT(others); i++)
        if (c >= others[i][0] && c <= others[i][1]) return true;
    utf8proc_category_t category = utf8proc_category(c);
    return category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LT;
}

static bool ends_word(const tp_code_points *text, size_t index) {
    size_t before = index, after = index + 1;
    while (before > 0 && is_case_ignorable(text->data[before - 1])) before--;
    while (after < text->count && is_case_ignorable(text->data[after])) after++;
    return before > 0 && is_cased(text->data[before - 1]) && (after == text->count || !is_cased(text->data[after]));
}

static tp_status expand_dotted_i(tp_code_points *text, size_t n_dotted, tp_error *err) {
    TP_TRY(reserve(text, text->count + n_dotted, err));
    for (size_t from = text->count, to = from + n_dotted; from < to;) {
        int32_t c = text->data[--from];
        if (c == DOTTED_CAPITAL_I) text->data[--to] = DOT_ABOVE;
        text->data[--to] = c == DOTTED_CAPITAL_I ? 'i' : c;
    }
    text->count += n_dotted;
    return TP_OK;
}

tp_status tp_code_points_lower(tp_code_points *text, tp_error *err) {
    size_t n_dotted = 0;
    for (size_t i = 0; i < text->count; i++) {
        int32_t c = text->data[i];
        if (c < 0x80)
            text->data[i] = c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c;
        else if (c == CAPITAL_SIGMA)
            text->data[i] = ends_word(text, i) ? FINAL_SIGMA : SMALL_SIGMA;
        else if (c == DOTTED_CAPITAL_I)
            n_dotted++;
        else
            text->data[i] = utf8proc_tolower(c);
    }
    return n_dotted > 0 ? expand_dotted_i(text, n_dotted, err) : TP_OK;
}

void tp_code_points_strip_marks(tp_code_points *text) {
    size_t kept = 0;
    for (size_t i = 0; i < text->count; i++) {
        int32_t c = text->data[i];
        if (c < 0x80 || utf8proc_category(c) != UTF8PROC_CATEGORY_MN) text->data[kept++] = c;
    }
    text->count = kept;
}

void tp_code_points_free(tp_code_points *text) {
    free(text->data);
    *text = (tp_code_points){0};
}

bool tp_has_accent(int32_t code_point) {
    if (code_point < 0x80) return false;
    int32_t parts[4];
    int boundary = 0;
    utf8proc_ssize_t count = utf8proc_decompose_char(code_point, parts, TP_COUNT(parts), UTF8PROC_DECOMPOSE, &boundary);
    for (size_t i = 0; (utf8proc_ssize_t)i < count && i < TP_COUNT(parts); i++)
        if (utf8proc_category(parts[i]) == UTF8PROC_CATEGORY_MN) return true;
    return false;
}

bool tp_is_letter(int32_t code_point) {
    if (code_point < 0x80) return (code_point | 0x20) >= 'a' && (code_point | 0x20) <= 'z';
    utf8proc_category_t category = utf8proc_category(code_point);
    return category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LO;
}

bool tp_is_numeral(int32_t code_point) {
    utf8proc_category_t category = utf8proc_category(code_point);
    return category >= UTF8PROC_CATEGORY_ND && category <= UTF8PROC_CATEGORY_NO;
}

bool tp_is_digit(int32_t code_point) {
    if (code_point < 0x80) return code_point >= '0' && code_point <= '9';
    return utf8proc_category(code_point) == UTF8PROC_CATEGORY_ND;
}

bool tp_is_space(int32_t code_point) {
    if (code_point < 0x80)
        return (code_point >= '\t' && code_point <= '\r') || (code_point >= 0x1C && code_point <= ' ');
    utf8proc_category_t category = utf8proc_category(code_point);
    return code_point == NEXT_LINE || (category >= UTF8PROC_CATEGORY_ZS && category <= UTF8PROC_CATEGORY_ZP);
}

tp_status tp_code_points_encode(const tp_code_points *text, tp_buf *utf8, tp_error *err) {
    tp_buf_clear(utf8);
    uint8_t *bytes = (uint8_t *)tp_buf_extend(utf8, 4 * text->count);
    if (!bytes) return tp_fail_memory(err);
    size_t size = 0;
    for (size_t i = 0; i < text->count; i++) size += (size_t)utf8proc_encode_char(text->data[i], bytes + size);
    tp_buf_truncate(utf8, size);
    return TP_OK;
}

bool tp_is_alphanumeric(const char *utf8) {
    for (const char *next = utf8; *next;) {
        int32_t c = tp_utf8_next(&next);
        if (!tp_is_letter(c) && !tp_is_numeral(c)) return false;
    }
    return *utf8 != '\0';
}

size_t tp_leading_space_bytes(const char *utf8) {
    const char *end = utf8;
    for (const char *next = utf8; *next && tp_is_space(tp_utf8_next(&next));) end = next;
    return (size_t)(end - utf8);
}

void tp_strip_end(char *utf8) {
    size_t kept = 0;
    for (const char *next = utf8; *next;)
        if (!tp_is_space(tp_utf8_next(&next))) kept = (size_t)(next - utf8);
    utf8[kept] = '\0';
}

/* utf8proc has only the one-to-one mappings. The characters that str.upper() lengthens (ß, ligatures, Greek with an
 * iota below) are those that case folding lengthens, apart from two capitals, and they become the capitals of their
 * folding. */
static void put_upper(tp_buf *out, int32_t c) {
    int32_t folded[4];
    int boundary = 0;
    utf8proc_ssize_t count = utf8proc_decompose_char(c, folded, TP_COUNT(folded), UTF8PROC_CASEFOLD, &boundary);
    if (count < 2 || c == DOTTED_CAPITAL_I || c == CAPITAL_SHARP_S) {
        folded[0] = c;
        count = 1;
    }
    for (utf8proc_ssize_t i = 0; i < count; i++) tp_put_code_point(out, utf8proc_toupper(folded[i]));
}

static void put_lower(tp_buf *out, const char *utf8, size_t size) {
    tp_code_points text = {0};
    tp_error ignored;
    bool is_done = reserve(&text, size, &ignored) == TP_OK;
    for (const char *end = utf8 + size; is_done && utf8 < end;) text.data[text.count++] = tp_utf8_next(&utf8);
    is_done = is_done && tp_code_points_lower(&text, &ignored) == TP_OK;
    for (size_t i = 0; is_done && i < text.count; i++) tp_put_code_point(out, text.data[i]);
    out->failed |= !is_done;
    tp_code_points_free(&text);
}

void tp_put_in_case(tp_buf *out, const char *utf8, size_t size, tp_case text_case) {
    if (text_case == TP_CASE_MIXED) {
        tp_buf_append(out, utf8, size);
    } else if (is_ascii(utf8, size)) {
        char *to = tp_buf_extend(out, size), first = text_case == TP_CASE_UPPER ? 'a' : 'A';
        for (size_t i = 0; to && i < size; i++)
            to[i] = (char)(utf8[i] >= first && utf8[i] < first + 26 ? utf8[i] ^ 0x20 : utf8[i]);
    } else if (text_case == TP_CASE_LOWER) {
        put_lower(out, utf8, size);
    } else {
        for (const char *end = utf8 + size; utf8 < end;) put_upper(out, tp_utf8_next(&utf8));
    }
}

/* The bytes of the tab, line break, no-break space or other unusual space that `text` starts with, or 0. */
static size_t odd_space_bytes(const char *text) {
    if ((unsigned char)*text < 0xC2) return *text >= '\t' && *text <= '\r';
    int32_t code_point;
    utf8proc_ssize_t size = utf8proc_iterate((const uint8_t *)text, (utf8proc_ssize_t)strnlen(text, 4), &code_point);
    if (size < 0) return 0;
    utf8proc_category_t category = utf8proc_category(code_point);
    return category >= UTF8PROC_CATEGORY_ZS && category <= UTF8PROC_CATEGORY_ZP ? (size_t)size : 0;
}

bool tp_has_odd_spaces(const char *text) {
    while (*text && !odd_space_bytes(text)) text++;
    return *text != '\0';
}

void tp_make_spaces_plain(char *text) {
    const char *from = text;
    for (size_t size; *from; from += size ? size : 1) *text++ = (char)((size = odd_space_bytes(from)) ? ' ' : *from);
    *text = '\0';
}

bool tp_has_word(const char *utf8) {
    while (*utf8 && !tp_is_alphanumeric(tp_character_at(utf8).text)) utf8 += tp_utf8_length(utf8);
    return *utf8;
}
