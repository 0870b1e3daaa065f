/* The written text becomes a pattern of letters with wildcards, which the spoken text's letters must match. */
#include "text/wording.h"

#include "text/losses.h"
#include "text/script.h"

#include <string.h>
#include <utf8proc.h>

#define WILDCARD '*'

enum {
    MAX_ABBREVIATION_LETTERS = 5,
    FIRST_IPA = 0x250,
    LAST_IPA = 0x2D0,
    FIRST_IDEOGRAPH = 0x3400,
    KANA_BIT = 63,
    MAX_SHOWN_BYTES = 400
};

static bool is_letter(int32_t c) {
    return tp_character_kind_of(c) == TP_CHARACTER_LETTER;
}

/* Kana are apart here, as a reading in kana is a spoken form of Han. */
static uint64_t script_bit(int32_t c) {
    int script = tp_script_of(c);
    return (uint64_t)1 << (script == TP_SCRIPT_HAN && c < FIRST_IDEOGRAPH ? KANA_BIT : script);
}

/* IPA's letters, digits for stress or tone, and NeMo's |spans| of phonemes. */
static size_t count_phoneme_signs(const tp_code_points *text) {
    size_t count = 0;
    for (size_t i = 0; i < text->count; i++) {
        int32_t c = text->data[i];
        count += (c >= FIRST_IPA && c <= LAST_IPA && c != 0x2BC) || c == '|' ||
                 (i > 0 && tp_is_digit(c) && tp_is_letter(text->data[i - 1]));
    }
    return count;
}

/* A run of letters and marks, or else one other character. */
typedef struct {
    size_t start, end, n_letters, n_capitals;
    bool has_vowel;
    uint64_t scripts;
} word;

static word word_at(const tp_code_points *text, size_t start) {
    word w = {start, start};
    for (; w.end < text->count; w.end++) {
        int32_t c = text->data[w.end];
        if (tp_character_kind_of(c) == TP_CHARACTER_MARK) continue;
        if (!is_letter(c)) break;
        w.n_letters++;
        w.n_capitals += utf8proc_tolower(c) != c;
        w.has_vowel |= c >= 0x80 || strchr("aeiouy", c | 0x20);
        w.scripts |= script_bit(c);
    }
    w.end += w.end == start;
    return w;
}

static bool is_read_out(int32_t c) {
    tp_character_kind kind = tp_character_kind_of(c);
    return kind == TP_CHARACTER_NUMERAL || kind == TP_CHARACTER_SYMBOL || kind == TP_CHARACTER_GARBLED || c == '/';
}

/* Units, months and currencies are reworded or moved with their numbers. */
static bool is_beside_number(const tp_code_points *text, word w) {
    size_t before = w.start, after = w.end;
    while (before > 0 && !is_letter(text->data[before - 1]) && !is_read_out(text->data[before - 1])) before--;
    while (after < text->count && !is_letter(text->data[after]) && !is_read_out(text->data[after])) after++;
    return (before > 0 && is_read_out(text->data[before - 1])) ||
           (after < text->count && is_read_out(text->data[after]));
}

static bool may_be_abbreviation(const tp_code_points *text, word w, bool has_lower_case) {
    bool has_stop = w.end < text->count && text->data[w.end] == '.', is_last = true;
    for (size_t i = w.end; has_stop && i < text->count && is_last; i++) is_last = !is_letter(text->data[i]);
    bool is_after_apostrophe = w.start > 0 && (text->data[w.start - 1] == '\'' || text->data[w.start - 1] == 0x2019);
    return (has_stop && w.n_letters <= (is_last ? 3 : MAX_ABBREVIATION_LETTERS)) ||
           (w.n_capitals > 1 && has_lower_case) || (!w.has_vowel && !is_after_apostrophe);
}

/* An accent may have been spelled out, as in "ae" for "ä", and a letter such as "ß" or "ø" respelled. */
static void put_letters(const tp_code_points *text, word w, bool is_pattern, tp_buf *out) {
    for (size_t i = w.start; i < w.end; i++) {
        int32_t c = utf8proc_tolower(utf8proc_toupper(text->data[i]));
        bool is_plain = is_letter(c) && (c < 0x80 || tp_script_of(c) > TP_SCRIPT_LATIN);
        if (is_plain) tp_put_code_point(out, c);
        if (!is_plain && is_pattern && tp_script_of(c) <= TP_SCRIPT_LATIN) tp_buf_putc(out, WILDCARD);
    }
}

static void make_pattern(const tp_code_points *text, uint64_t spoken_scripts, tp_buf *pattern) {
    bool has_lower_case = false, is_in_brackets = false;
    for (size_t i = 0; i < text->count; i++) has_lower_case |= utf8proc_toupper(text->data[i]) != text->data[i];
    for (word w = {0}; w.end < text->count;) {
        w = word_at(text, w.end);
        int32_t first = text->data[w.start];
        if (first < 0x80 && strchr("([{<", first)) is_in_brackets = true;
        if (first < 0x80 && strchr(")]}>", first)) is_in_brackets = false;
        if (w.n_letters == 0 && !is_read_out(first)) continue;
        if (w.n_letters == 0 || is_in_brackets || (w.scripts & ~spoken_scripts) || is_beside_number(text, w) ||
            may_be_abbreviation(text, w, has_lower_case))
            tp_buf_putc(pattern, WILDCARD);
        else
            put_letters(text, w, true, pattern);
    }
}

/* Taking the first place where each piece fits is right for all but the last, which must end the text. */
static bool matches(const char *pattern, const char *letters) {
    const char *star = strchr(pattern, WILDCARD), *end = letters + strlen(letters);
    if (!star) return strcmp(pattern, letters) == 0;
    if (strncmp(pattern, letters, (size_t)(star - pattern)) != 0) return false;
    letters += star - pattern;
    for (pattern = star + 1; (star = strchr(pattern, WILDCARD)); pattern = star + 1) {
        if (!(letters = memmem(letters, (size_t)(end - letters), pattern, (size_t)(star - pattern)))) return false;
        letters += star - pattern;
    }
    return (size_t)(end - letters) >= strlen(pattern) && strcmp(end - strlen(pattern), pattern) == 0;
}

tp_status tp_wording_check(tp_wording_work *work, const char *written, const char *spoken, tp_error *err) {
    if (strcmp(written, spoken) == 0) return TP_OK;
    TP_TRY(tp_code_points_decode(written, TP_FORM_NFD, &work->written, err));
    TP_TRY(tp_code_points_decode(spoken, TP_FORM_NFD, &work->spoken, err));
    if (count_phoneme_signs(&work->spoken) > count_phoneme_signs(&work->written)) return TP_OK;
    tp_buf_clear(&work->letters);
    tp_buf_clear(&work->pattern);
    uint64_t scripts = 0;
    for (word w = {0}; w.end < work->spoken.count; scripts |= w.scripts) {
        w = word_at(&work->spoken, w.end);
        put_letters(&work->spoken, w, false, &work->letters);
    }
    make_pattern(&work->written, scripts | 1 << TP_SCRIPT_COMMON, &work->pattern);
    TP_TRY(tp_buf_status(&work->letters, err));
    TP_TRY(tp_buf_status(&work->pattern, err));
    if (work->pattern.size == 0 || matches(work->pattern.data, tp_buf_text(&work->letters))) return TP_OK;
    return tp_fail(
        err, TP_ERR_DATA, "text_differs",
        "its normalized text, \"%.*s\", has other words than its text, \"%.*s\", and only the first would be "
        "trained on; correct the one that is wrong, or remove the normalized text",
        TP_CUT(spoken, MAX_SHOWN_BYTES), TP_CUT(written, MAX_SHOWN_BYTES));
}

void tp_wording_work_free(tp_wording_work *work) {
    tp_code_points_free(&work->written);
    tp_code_points_free(&work->spoken);
    tp_buf_free(&work->letters);
    tp_buf_free(&work->pattern);
}
