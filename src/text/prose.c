#include "text/prose.h"

#include "base/names.h"
#include "text/unicode.h"
#include "text/word_breaks.h"

#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

#define FULL_SHARE 0.7 /* of a paragraph's longest line */

enum {
    SOFT_HYPHEN = 0xAD,
    ZERO_WIDTH_SPACE = 0x200B,
    BYTE_ORDER_MARK = 0xFEFF,
    MAX_UNIT_LETTERS = 3,
    MAX_NOTE_DIGITS = 3,
    MAX_NOTE_BYTES = 4000
};

static bool is_raised_digit(int32_t c) {
    return c == 0xB2 || c == 0xB3 || c == 0xB9 || c == 0x2070 || (c >= 0x2074 && c <= 0x2079);
}

/* The bytes of a mark at `at` that no reader says. After a digit or a unit, a raised digit is a power. */
static size_t unread_bytes(const char *at, size_t n_letters, bool follows_digit, bool follows_text) {
    const char *next = at;
    int32_t c = tp_utf8_next(&next);
    size_t n_digits = c == '(' ? strspn(next, "0123456789") : 0;
    if (n_digits > 0 && n_digits <= MAX_NOTE_DIGITS && next[n_digits] == ')' && follows_text) return n_digits + 2;
    bool is_note = is_raised_digit(c) && !follows_digit && (n_letters == 0 || n_letters > MAX_UNIT_LETTERS);
    bool is_unseen = c == SOFT_HYPHEN || c == ZERO_WIDTH_SPACE || c == BYTE_ORDER_MARK;
    return is_note || is_unseen || c == 0x2020 || c == 0x2021 ? (size_t)(next - at) : 0;
}

static void put_clean(const char *line, tp_buf *out) {
    size_t n_letters = 0;
    bool follows_digit = false, has_space = false;
    tp_buf_clear(out);
    for (const char *at = line; *at;) {
        size_t n_unread = unread_bytes(at, n_letters, follows_digit, out->size > 0 && !has_space);
        at += n_unread;
        if (n_unread > 0) continue;
        int32_t c = tp_utf8_next(&at);
        n_letters = tp_is_letter(c) ? n_letters + 1 : 0;
        follows_digit = tp_is_numeral(c);
        bool is_space = tp_is_space(c) || c < ' ';
        if (!is_space && has_space && out->size > 0) tp_buf_putc(out, ' ');
        if (!is_space) tp_put_code_point(out, c);
        has_space = is_space;
    }
}

/* A hyphen that ends a line's last word, which goes on in the next. */
static bool ends_in_hyphen(const tp_buf *text) {
    const char *last = text->data + text->size - 1;
    return text->size > 1 && *last == '-' && tp_role_at(tp_utf8_previous(last)) == TP_TOKEN_SOUND;
}

static bool is_wide(const char *at) {
    return utf8proc_charwidth(tp_utf8_next(&at)) == 2;
}

static bool needs_space(const tp_buf *text, const char *line, tp_break between) {
    const char *last = tp_utf8_previous(text->data + text->size);
    if (between == TP_BREAK_WORD && ends_in_hyphen(text)) return false;
    return between > TP_BREAK_WORD || !(tp_is_unspaced_at(line) && (tp_is_unspaced_at(last) || is_wide(last)));
}

tp_status tp_prose_add_line(tp_prose *p, const char *line, size_t size, size_t number, tp_break between,
                            tp_error *err) {
    tp_buf_clear(&p->scratch);
    tp_buf_append(&p->scratch, line, size);
    TP_TRY(tp_buf_status(&p->scratch, err));
    TP_TRY(tp_text_compose(tp_buf_text(&p->scratch), &p->composed, err));
    put_clean(tp_buf_text(&p->composed), &p->scratch);
    TP_TRY(tp_buf_status(&p->scratch, err));
    if (p->scratch.size == 0) return TP_OK;
    if (!tp_grow(&p->lines, &p->lines_capacity, p->n_lines + 1, sizeof *p->lines)) return tp_fail_memory(err);
    if (p->text.size > 0 && between > TP_BREAK_NONE && needs_space(&p->text, p->scratch.data, between))
        tp_buf_putc(&p->text, ' ');
    p->lines[p->n_lines++] = (tp_prose_line){(uint32_t)p->text.size, (uint32_t)number, between};
    tp_buf_append(&p->text, p->scratch.data, p->scratch.size);
    return tp_buf_status(&p->text, err);
}

typedef struct {
    tp_prose *prose;
    tp_names words; /* of the whole text, in lower case */
    tp_buf word;
} plain;

static void put_lower(plain *p, tp_text_span word) {
    tp_put_in_case(&p->word, word.start, tp_text_span_bytes(word), TP_CASE_LOWER);
}

static tp_status list_words(plain *p, const char *text, tp_error *err) {
    tp_text_span rest = {text, text + strlen(text)};
    for (tp_text_span word; tp_text_span_bytes(word = tp_text_first_word(rest)) > 0; rest.start = word.end) {
        tp_buf_truncate(&p->word, 0);
        put_lower(p, word);
        TP_TRY(tp_names_add(&p->words, tp_buf_text(&p->word), NULL, err));
    }
    return TP_OK;
}

/* Takes the hyphen off the prose if it and `line` divide a word between them. */
static bool mends_word(plain *p, tp_text_span line) {
    tp_buf *text = &p->prose->text;
    if (!ends_in_hyphen(text)) return false;
    tp_text_span head = {text->data + text->size - 1, text->data + text->size - 1};
    while (head.start > text->data && tp_role_at(tp_utf8_previous(head.start)) == TP_TOKEN_SOUND)
        head.start = tp_utf8_previous(head.start);
    tp_buf_truncate(&p->word, 0);
    put_lower(p, head);
    put_lower(p, tp_text_first_word(line));
    if (tp_names_find(&p->words, tp_buf_text(&p->word)) == TP_NO_INDEX) return false;
    tp_buf_truncate(text, text->size - 1);
    return true;
}

static tp_text_span line_at(const char *at) {
    return (tp_text_span){at, at + strcspn(at, "\n")};
}

static bool has_sounds(tp_text_span line) {
    return tp_text_span_bytes(tp_text_sounds(line)) > 0;
}

/* In bytes. A line without a letter or digit ends a paragraph. */
static size_t width_of_paragraph(const char *at) {
    size_t width = 0;
    for (tp_text_span line; has_sounds(line = line_at(at)); at = line.end + (*line.end != '\0'))
        if (tp_text_span_bytes(line) > width) width = tp_text_span_bytes(line);
    return width;
}

static tp_status add_lines(plain *p, const char *at, tp_error *err) {
    size_t width = 0, last_bytes = 0;
    for (size_t number = 1; *at; number++) {
        tp_text_span line = line_at(at);
        tp_break between = width == 0                                        ? TP_BREAK_PARAGRAPH
                           : (double)last_bytes < FULL_SHARE * (double)width ? TP_BREAK_CLAUSE
                                                                             : TP_BREAK_WORD;
        if (between == TP_BREAK_CLAUSE && ends_in_hyphen(&p->prose->text)) between = TP_BREAK_WORD;
        width = !has_sounds(line) ? 0 : width > 0 ? width : width_of_paragraph(at);
        if (width > 0 && between == TP_BREAK_WORD && mends_word(p, line)) between = TP_BREAK_NONE;
        if (width > 0) TP_TRY(tp_prose_add_line(p->prose, at, tp_text_span_bytes(line), number, between, err));
        last_bytes = tp_text_span_bytes(line);
        at = line.end + (*line.end != '\0');
    }
    return tp_buf_status(&p->word, err);
}

/* Page numbers, captions, footnotes and their marks. A note may have several lines, whose breaks stay. */
static void put_without_notes(const char *text, tp_buf *out) {
    for (const char *at = text; *at; at++) {
        size_t size = 0;
        char closer = *at == '[' ? ']' : '}';
        for (int depth = *at == '[' || *at == '{'; depth > 0 && at[++size] && size < MAX_NOTE_BYTES;)
            depth += (at[size] == *at) - (at[size] == closer);
        if (size == 0 || at[size] != closer) {
            tp_buf_putc(out, *at);
            continue;
        }
        while (out->size > 0 && out->data[out->size - 1] == ' ' && at[size + 1] && strchr(".,;:!?", at[size + 1]))
            tp_buf_truncate(out, out->size - 1);
        for (; size > 0; size--)
            if (*++at == '\n') tp_buf_putc(out, '\n');
    }
}

tp_status tp_prose_add_plain(tp_prose *prose, const char *text, tp_error *err) {
    plain p = {prose};
    tp_buf read = {0};
    put_without_notes(text, &read);
    tp_status status = tp_buf_status(&read, err);
    if (status == TP_OK) status = list_words(&p, tp_buf_text(&read), err);
    if (status == TP_OK) status = add_lines(&p, tp_buf_text(&read), err);
    tp_buf_free(&read);
    tp_names_free(&p.words);
    tp_buf_free(&p.word);
    return status;
}

const tp_prose_line *tp_prose_line_at(const tp_prose *prose, size_t offset) {
    size_t low = 0;
    for (size_t high = prose->n_lines; high - low > 1;) {
        size_t middle = (low + high) / 2;
        *(prose->lines[middle].start <= offset ? &low : &high) = middle;
    }
    return &prose->lines[low];
}

void tp_prose_free(tp_prose *prose) {
    tp_buf_free(&prose->text);
    free(prose->lines);
    tp_buf_free(&prose->scratch);
    tp_buf_free(&prose->composed);
    *prose = (tp_prose){0};
}
