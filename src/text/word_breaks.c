#include "text/word_breaks.h"

#include "text/script.h"
#include "text/unicode.h"

#include <string.h>
#include <unicode/ubrk.h>
#include <utf8proc.h>

/* Apostrophes; the + of Russian stress; IPA's raised letters and its marks of stress and length; accents; the soft
 * hyphen and the joiners. */
static bool is_mark(int32_t c) {
    return c == '\'' || c == 0x2019 || c == '+' || (c >= 0x2B0 && c <= 0x36F) || c == 0xAD || c == 0x200C ||
           c == 0x200D;
}

tp_token_role tp_role_at(const char *text) {
    int32_t c = tp_utf8_next(&text);
    if (is_mark(c)) return TP_TOKEN_MARK;
    if (tp_is_space(c)) return TP_TOKEN_SPACE;
    return strchr("LMN", utf8proc_category_string(c)[0]) ? TP_TOKEN_SOUND : TP_TOKEN_PUNCTUATION;
}

/* Beyond ASCII: a spacing acute, Catalan's middle dot, Armenian's marks of intonation, and Hebrew's geresh. */
bool tp_joins_letters(int32_t c) {
    if (c < 0x80) return c && strchr("~*{}<>|&$^`_=@#%\\:", c);
    return c == 0xB4 || c == 0xB7 || (c >= 0x55A && c <= 0x55C) || c == 0x55E || c == 0x5F3 || c == 0x5F4;
}

bool tp_is_unspaced_at(const char *text) {
    return tp_unspaced_letters_per_word(tp_utf8_next(&text)) > 0;
}

/* `last` is the sound before `at`. */
static bool divides_words(const char *last, const char *at) {
    return tp_role_at(at) >= TP_TOKEN_SPACE && (!tp_joins_letters(tp_utf8_next(&at)) || tp_is_unspaced_at(last));
}

static tp_text_span find_sounds(tp_text_span within, bool is_one_word) {
    while (within.start < within.end && tp_role_at(within.start) != TP_TOKEN_SOUND)
        within.start += tp_utf8_length(within.start);
    tp_text_span found = {within.start, within.start};
    for (const char *at = within.start, *last = at; at < within.end; at += tp_utf8_length(at)) {
        tp_token_role role = tp_role_at(at);
        if (is_one_word && divides_words(last, at)) break;
        if (role == TP_TOKEN_SOUND) last = at;
        if (role == TP_TOKEN_SOUND || (role == TP_TOKEN_MARK && *at != '\'' && at == found.end))
            found.end = at + tp_utf8_length(at);
    }
    return found;
}

tp_text_span tp_text_sounds(tp_text_span within) {
    return find_sounds(within, false);
}

tp_text_span tp_text_first_word(tp_text_span within) {
    return find_sounds(within, true);
}

tp_status tp_word_breaker_run(tp_word_breaker *breaker, tp_text_span text, tp_error *err) {
    UErrorCode code = U_ZERO_ERROR;
    UText utf8 = UTEXT_INITIALIZER;
    if (!breaker->iterator) breaker->iterator = ubrk_open(UBRK_WORD, "", NULL, 0, &code);
    utext_openUTF8(&utf8, text.start, (int64_t)tp_text_span_bytes(text), &code);
    if (U_SUCCESS(code)) ubrk_setUText(breaker->iterator, &utf8, &code);
    tp_status status = TP_OK;
    if (U_FAILURE(code))
        status = tp_fail(err, TP_ERR_SYSTEM, "io", "ICU cannot divide a text into words (%s); install ICU again",
                         u_errorName(code));
    breaker->ends.count = 0;
    for (int32_t end; status == TP_OK && (end = ubrk_next(breaker->iterator)) != UBRK_DONE;)
        status = tp_ints_push(&breaker->ends, end, err);
    utext_close(&utf8);
    return status;
}

void tp_word_breaker_free(tp_word_breaker *breaker) {
    if (breaker->iterator) ubrk_close(breaker->iterator);
    tp_ints_free(&breaker->ends);
    breaker->iterator = NULL;
}
