/* The written text becomes a pattern of letters with wildcards, which the spoken text's letters must match. */
#include "text/wording.h"

#include "base/words.h"
#include "text/garbled.h"
#include "text/losses.h"
#include "text/script.h"

#include <string.h>
#include <utf8proc.h>

#define WILDCARD '*'
#define ANY_BYTE '?' /* only between two wildcards */
#define SOMETHING "*?*"

enum {
    MAX_ABBREVIATION_LETTERS = 5,
    MAX_TITLE_LETTERS = 4,
    MAX_LAST_ABBREVIATION_LETTERS = 3, /* where its stop is the sentence's too */
    FIRST_IPA = 0x250,
    LAST_IPA = 0x2D0,
    FIRST_IDEOGRAPH = 0x3400,
    KANA_BIT = 63,
    MAX_SHOWN_BYTES = 400
};

static bool is_letter(int32_t c) {
    return tp_character_kind_of(c) == TP_CHARACTER_LETTER;
}

static bool is_capital(int32_t c) {
    return utf8proc_tolower(c) != c;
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
        w.n_capitals += is_capital(c);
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

static bool has_stop(const tp_code_points *text, word w) {
    return w.end < text->count && text->data[w.end] == '.';
}

static bool is_listed(const tp_code_points *text, word w, const char *spaced_words) {
    char spelling[MAX_ABBREVIATION_LETTERS];
    size_t size = w.end - w.start;
    if (size > sizeof spelling) return false;
    for (size_t i = 0; i < size; i++)
        spelling[i] = (char)(text->data[w.start + i] < 0x80 ? text->data[w.start + i] : '?');
    return tp_word_is_listed(spelling, size, spaced_words);
}

/* Initials, Roman numerals and Latin abbreviations are read as words that need not share a letter with them. */
static bool is_read_otherwise(const tp_code_points *text, word w, bool has_lower_case, bool follows_name) {
    bool is_after_apostrophe = w.start > 0 && (text->data[w.start - 1] == '\'' || text->data[w.start - 1] == 0x2019);
    return (w.n_letters == 1 && (has_stop(text, w) || (follows_name && w.n_capitals == 1))) ||
           (w.n_capitals > 1 && has_lower_case) || (!w.has_vowel && !is_after_apostrophe) ||
           is_listed(text, w, " etc viz ca eg ie aka ok ");
}

/* Such as "approx." and "Capt Hook", which are read as a longer word with these letters in it. */
static bool may_be_shortened(const tp_code_points *text, word w) {
    size_t next = w.end;
    while (next < text->count && !is_letter(text->data[next])) next++;
    if (next == text->count) return has_stop(text, w) && w.n_letters <= MAX_LAST_ABBREVIATION_LETTERS;
    if (has_stop(text, w))
        return w.n_letters <= MAX_ABBREVIATION_LETTERS || utf8proc_toupper(text->data[next]) != text->data[next];
    return w.n_capitals == 1 && w.n_letters <= MAX_TITLE_LETTERS && is_capital(text->data[next]);
}

/* Vowel signs, tone marks and the voicing of kana tell words apart. The points of Arabic and Hebrew may be left out,
 * and the scripts of India have several ways to write a nasal, a borrowed sound or a cluster. */
static bool is_spelling_mark(int32_t c) {
    int combining_class = utf8proc_get_property(c)->combining_class;
    bool is_indic_nasal = c >= 0x900 && c < 0xE00 && (c & 0x7F) < 4;
    return tp_character_kind_of(c) == TP_CHARACTER_MARK && !is_indic_nasal &&
           (combining_class == 0 || combining_class == 8 || (combining_class >= 84 && combining_class < 200));
}

typedef enum { AS_SPOKEN, AS_WRITTEN, AS_SHORTENED } word_role;

/* An accent may have been spelled out, as in "ae" for "ä", and a letter such as "ß" or "ø" respelled. */
static void put_letters(const tp_code_points *text, word w, word_role role, tp_buf *out) {
    for (size_t i = w.start; i < w.end; i++) {
        int32_t c = utf8proc_tolower(utf8proc_toupper(text->data[i]));
        bool is_plain = is_letter(c) ? c < 0x80 || tp_script_of(c) > TP_SCRIPT_LATIN : is_spelling_mark(c);
        if (is_plain) tp_put_code_point(out, c);
        if (role == AS_SHORTENED || (role == AS_WRITTEN && !is_plain && tp_script_of(c) <= TP_SCRIPT_LATIN))
            tp_buf_putc(out, WILDCARD);
    }
}

static bool is_in_brackets_from(int32_t c, bool was_in_brackets) {
    return tp_is_among(c, "([{<") || (was_in_brackets && !tp_is_among(c, ")]}>"));
}

static void make_pattern(const tp_code_points *text, uint64_t spoken_scripts, tp_buf *pattern) {
    bool has_lower_case = false, is_in_brackets = false, follows_name = false;
    for (size_t i = 0; i < text->count; i++) has_lower_case |= utf8proc_toupper(text->data[i]) != text->data[i];
    for (word w = {0}; w.end < text->count;) {
        w = word_at(text, w.end);
        int32_t first = text->data[w.start];
        is_in_brackets = is_in_brackets_from(first, is_in_brackets);
        if (w.n_letters == 0 ? is_read_out(first)
                             : is_in_brackets || (w.scripts & ~spoken_scripts) || is_beside_number(text, w))
            tp_buf_putc(pattern, WILDCARD);
        else if (w.n_letters > 0 && is_read_otherwise(text, w, has_lower_case, follows_name))
            tp_buf_puts(pattern, SOMETHING);
        else if (w.n_letters > 0)
            put_letters(text, w, may_be_shortened(text, w) ? AS_SHORTENED : AS_WRITTEN, pattern);
        if (first != ' ') follows_name = w.n_capitals > 0;
    }
}

/* Those that must be said: not a remark's, nor the number of a verse, as in "12 And he went". */
static size_t count_numerals_and_signs(const tp_code_points *text) {
    size_t count = 0, start = 0;
    while (start < text->count && !is_letter(text->data[start])) start++;
    bool is_in_brackets = false, is_numbered = start < text->count && is_capital(text->data[start]);
    for (size_t i = is_numbered ? start : 0; i < text->count; i++) {
        int32_t c = text->data[i];
        is_in_brackets = is_in_brackets_from(c, is_in_brackets);
        const char *category = utf8proc_category_string(c);
        count +=
            !is_in_brackets && (c == '&' || c == '%' || strcmp(category, "Nd") == 0 || strcmp(category, "Sc") == 0);
    }
    return count;
}

/* Returns a bit for each of their scripts. */
static uint64_t put_all_letters(const tp_code_points *text, tp_buf *letters) {
    uint64_t scripts = 0;
    tp_buf_clear(letters);
    for (word w = {0}; w.end < text->count; scripts |= w.scripts) {
        w = word_at(text, w.end);
        put_letters(text, w, AS_SPOKEN, letters);
    }
    return scripts;
}

/* A cleaner that strips digits leaves the same letters, with nothing in the number's place. */
static bool lacks_number(tp_wording_work *work) {
    if (count_numerals_and_signs(&work->written) == 0 || count_numerals_and_signs(&work->spoken) > 0) return false;
    put_all_letters(&work->written, &work->pattern);
    return strcmp(tp_buf_text(&work->pattern), tp_buf_text(&work->letters)) == 0;
}

/* Taking the first place where each piece fits is right for all but the last, which must end the text. */
static bool matches(const char *pattern, const char *letters) {
    const char *star = strchr(pattern, WILDCARD), *end = letters + strlen(letters);
    if (!star) return strcmp(pattern, letters) == 0;
    if (strncmp(pattern, letters, (size_t)(star - pattern)) != 0) return false;
    letters += star - pattern;
    for (pattern = star + 1; (star = strchr(pattern, WILDCARD)); pattern = star + 1) {
        if (*pattern != ANY_BYTE) letters = memmem(letters, (size_t)(end - letters), pattern, (size_t)(star - pattern));
        if (!letters || letters + (star - pattern) > end) return false;
        letters += star - pattern;
    }
    return (size_t)(end - letters) >= strlen(pattern) && strcmp(end - strlen(pattern), pattern) == 0;
}

static tp_status compare(tp_wording_work *work, uint64_t spoken_scripts, bool *is_same, tp_error *err) {
    tp_buf_clear(&work->pattern);
    make_pattern(&work->written, spoken_scripts | 1 << TP_SCRIPT_COMMON, &work->pattern);
    TP_TRY(tp_buf_status(&work->letters, err));
    TP_TRY(tp_buf_status(&work->pattern, err));
    *is_same = work->pattern.size == 0 || matches(work->pattern.data, tp_buf_text(&work->letters));
    return TP_OK;
}

/* Whatever a build would spell out may be any words, so it becomes an initial. Only English has more of that than
 * numbers. */
static tp_status mask_expansions(tp_wording_work *work, const char *written, tp_error *err) {
    const tp_expansions *expansions = &work->expansions;
    TP_TRY(tp_expand(written, "en", &work->expansions, err));
    size_t done = 0;
    tp_buf_clear(&work->pattern);
    for (size_t i = 0; i < expansions->count; done = expansions->items[i++].end) {
        tp_buf_append(&work->pattern, written + done, expansions->items[i].start - done);
        tp_buf_puts(&work->pattern, " x. ");
    }
    tp_buf_puts(&work->pattern, written + done);
    TP_TRY(tp_buf_status(&work->pattern, err));
    return tp_code_points_decode(tp_buf_text(&work->pattern), TP_FORM_NFD, &work->written, err);
}

tp_status tp_wording_check(tp_wording_work *work, const char *written, const char *spoken, tp_error *err) {
    TP_TRY(tp_text_refuse_garbled(spoken, err));
    if (strcmp(written, spoken) == 0) return TP_OK;
    TP_TRY(tp_code_points_decode(written, TP_FORM_NFD, &work->written, err));
    TP_TRY(tp_code_points_decode(spoken, TP_FORM_NFD, &work->spoken, err));
    if (count_phoneme_signs(&work->spoken) > count_phoneme_signs(&work->written)) return TP_OK;
    uint64_t scripts = put_all_letters(&work->spoken, &work->letters);
    bool is_short = lacks_number(work), is_same;
    TP_TRY(compare(work, scripts, &is_same, err));
    if (!is_same) TP_TRY(mask_expansions(work, written, err));
    if (!is_same) TP_TRY(compare(work, scripts, &is_same, err));
    if (is_same && !is_short) return TP_OK;
    return tp_fail(
        err, TP_ERR_DATA, "text_differs",
        "its normalized text, \"%.*s\", has other words than its text, \"%.*s\", and only the first would be "
        "trained on; keep the one that is spoken as \"text\", and remove the other",
        TP_CUT(spoken, MAX_SHOWN_BYTES), TP_CUT(written, MAX_SHOWN_BYTES));
}

void tp_wording_work_free(tp_wording_work *work) {
    tp_expansions_free(&work->expansions);
    tp_code_points_free(&work->written);
    tp_code_points_free(&work->spoken);
    tp_buf_free(&work->letters);
    tp_buf_free(&work->pattern);
}
