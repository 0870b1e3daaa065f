#include "text/spoken/scan.h"

#include <string.h>
#include <unicode/uchar.h>
#include <unicode/uscript.h>

static const char *step_back(const char *text, const char *at) {
    do at--;
    while (at > text && (*at & 0xC0) == 0x80);
    return at;
}

int32_t tp_peek_back(const char *text, const char *at) {
    return at == text ? 0 : tp_peek(step_back(text, at));
}

const char *tp_word_before(const char *text, const char *at) {
    enum { MAX_NAME_BYTES = 32 };
    if (at == text || at[-1] != ' ') return NULL;
    const char *start = at - 1;
    while (at - start < MAX_NAME_BYTES && tp_is_word_part(tp_peek_back(text, start))) start = step_back(text, start);
    return start < at - 1 && at - start < MAX_NAME_BYTES ? start : NULL;
}

int tp_digit_value(int32_t c) {
    if (c < 0x80) return c >= '0' && c <= '9' ? c - '0' : -1;
    return u_isdigit(c) ? u_charDigitValue(c) : -1;
}

static int ascii_lower(int c) {
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

/* Korean has spaces, but writes a counter straight after its number. */
static bool touches_numbers(int32_t c) {
    int line_break = u_getIntPropertyValue(c, UCHAR_LINE_BREAK);
    if (line_break == U_LB_COMPLEX_CONTEXT || line_break == U_LB_CONDITIONAL_JAPANESE_STARTER) return true;
    UErrorCode status = U_ZERO_ERROR;
    UScriptCode script = uscript_getScript(c, &status);
    return script == USCRIPT_HAN || script == USCRIPT_HIRAGANA || script == USCRIPT_KATAKANA ||
           script == USCRIPT_HANGUL;
}

bool tp_is_word_part(int32_t c) {
    if (c < 0x80) return (ascii_lower(c) >= 'a' && ascii_lower(c) <= 'z') || (c >= '0' && c <= '9');
    uint32_t category = U_GET_GC_MASK(c);
    if (category & (U_GC_ND_MASK | U_GC_NO_MASK)) return true;
    return (category & (U_GC_L_MASK | U_GC_M_MASK)) && !touches_numbers(c);
}

bool tp_is_capital(int32_t c) {
    return u_isupper(c);
}
bool tp_is_small_letter(int32_t c) {
    return u_islower(c);
}
bool tp_is_currency_sign(int32_t c) {
    return u_charType(c) == U_CURRENCY_SYMBOL;
}
bool tp_is_dash(int32_t c) {
    return c == '-' || (c >= 0x2010 && c <= 0x2013);
}

const char *tp_skip_space(const char *at) {
    return u_charType(tp_peek(at)) == U_SPACE_SEPARATOR ? tp_step(at) : at;
}

const char *tp_skip_word(const char *at) {
    while (tp_is_word_part(tp_peek(at))) at = tp_step(at);
    return at;
}

bool tp_list_next(const char **list, const char **item, size_t *size) {
    if (!*list) return false;
    const char *end = strchrnul(*list, '|');
    *item = *list, *size = (size_t)(end - *list);
    *list = *end ? end + 1 : NULL;
    return true;
}

static bool same_in_any_case(const char *item, const char *at, size_t size) {
    for (size_t i = 0; i < size; i++)
        if (ascii_lower(item[i]) != ascii_lower(at[i])) return false;
    return true;
}

static bool splits_word(const char *text, const char *at) {
    return tp_is_word_part(tp_peek_back(text, at)) && tp_is_word_part(tp_peek(at));
}

const char *tp_match(const char *list, const char *at) {
    const char *item;
    for (size_t size; tp_list_next(&list, &item, &size);)
        if (strncmp(item, at, size) == 0 && !splits_word(at, at + size)) return at + size;
    return NULL;
}

const char *tp_match_any_case(const char *list, const char *at, size_t *index) {
    const char *item;
    for (size_t size, i = 0; tp_list_next(&list, &item, &size); i++) {
        if (!same_in_any_case(item, at, size) || splits_word(at, at + size)) continue;
        if (index) *index = i;
        return at + size;
    }
    return NULL;
}

bool tp_follows(const char *list, const char *text, const char *at) {
    if (u_charType(tp_peek_back(text, at)) == U_SPACE_SEPARATOR) at = step_back(text, at);
    const char *item;
    for (size_t size; tp_list_next(&list, &item, &size);)
        if (size <= (size_t)(at - text) && same_in_any_case(item, at - size, size) && !splits_word(text, at - size))
            return true;
    return false;
}

const char *tp_skip_inner_stop(const char *at) {
    enum { MAX_MARKS = 4 };
    if (*at != '.') return at;
    const char *next = at + 1;
    for (int i = 0; i < MAX_MARKS; i++) {
        int32_t c = tp_peek(next);
        if (!u_isUWhiteSpace(c) && !u_hasBinaryProperty(c, UCHAR_QUOTATION_MARK) && c != '(' && c != ')' && c != ']')
            break;
        next = tp_step(next);
    }
    return *next == '\0' || *next == '.' || tp_is_capital(tp_peek(next)) ? at : at + 1;
}
