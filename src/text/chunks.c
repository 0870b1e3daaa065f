#include "text/chunks.h"

#include "text/romanise.h"
#include "text/word_breaks.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unicode/ubrk.h>
#include <unicode/uchar.h>
#include <unicode/uloc.h>

enum { FIRST_SYLLABIC = 0x900, MAX_ABBREVIATION_LETTERS = 3, MAX_MARK_DIGITS = 2, ELLIPSIS = 0x2026 };

typedef struct {
    const tp_prose *prose;
    const tp_front_end *front_end;
    const char *language;
    tp_chunks *chunks;
    UBreakIterator *sentences;
    tp_transcript transcript;
    tp_romaniser romaniser;
    tp_buf spoken;

    /* The paragraph in hand. Offsets are within it. */
    tp_buf text;
    size_t offset;
    tp_expansions expansions;
    size_t n_passed, n_spoken; /* of the expansions */
    int32_t sentence_end;
} divider;

/* ---- The words of a chunk */

static bool has_syllabic_letters(const char *word) {
    while (*word) {
        int32_t c = tp_utf8_next(&word);
        if (c >= FIRST_SYLLABIC && (c < 0x1E00 || c >= 0x2C00)) return true; /* between lie accented Latin and Greek */
    }
    return false;
}

static tp_status add_word(divider *d, const tp_word *word, tp_gap gap, tp_error *err) {
    const tp_pronunciation *from = &d->transcript.pronunciation;
    tp_pronunciation *to = &d->chunks->pronunciation;
    const char *label = tp_pronunciation_label(from, word->label);
    bool is_romanised = d->front_end->units == TP_UNITS_LETTERS && word->n_letters == 0 && has_syllabic_letters(label);
    if (is_romanised) TP_TRY(tp_romanise(&d->romaniser, label, err));
    if (!is_romanised || d->romaniser.letters.count == 0) {
        tp_pronunciation_copy_word(to, from, word, gap);
        return TP_OK;
    }
    tp_pronunciation_add_word(to, label, strlen(label), gap);
    tp_pronunciation_add_variant(to, 0);
    for (size_t i = 0; i < d->romaniser.letters.count; i++) {
        tp_buf_truncate(&d->spoken, 0);
        tp_put_code_point(&d->spoken, d->romaniser.letters.data[i]);
        tp_pronunciation_add_phone(to, tp_buf_text(&d->spoken), d->spoken.size, 0);
    }
    return tp_buf_status(&d->spoken, err);
}

static tp_status pronounce(divider *d, size_t start, size_t end, tp_error *err) {
    tp_buf_clear(&d->spoken);
    for (; d->n_spoken < d->expansions.count && d->expansions.items[d->n_spoken].start < end; d->n_spoken++) {
        const tp_expansion *expansion = &d->expansions.items[d->n_spoken];
        tp_buf_append(&d->spoken, d->text.data + start, expansion->start - start);
        tp_buf_puts(&d->spoken, tp_expansion_words(&d->expansions, d->n_spoken, 0));
        start = expansion->end;
    }
    tp_buf_append(&d->spoken, d->text.data + start, end - start);
    TP_TRY(tp_buf_status(&d->spoken, err));
    return tp_transcript_make(d->front_end, (tp_written){d->spoken.data, d->language, .is_spoken = true},
                              TP_WITH_PHONES, &d->transcript, err);
}

static bool is_unreadable(const tp_transcript *transcript) {
    for (const char *at = tp_buf_text(&transcript->spoken); *at;)
        if (tp_is_spoken_sign(tp_utf8_next(&at))) return true;
    return tp_pronunciation_unknown_word(&transcript->pronunciation) != NULL;
}

/* Such as "(2)", which may be a footnote's mark or the start of an item, and may be read or not. */
static bool is_lone_mark(const char *chunk) {
    size_t n_digits = *chunk == '(' ? strspn(chunk + 1, "0123456789") : 0;
    return n_digits > 0 && n_digits <= MAX_MARK_DIGITS && chunk[1 + n_digits] == ')';
}

static tp_status add_chunk(divider *d, size_t start, size_t end, tp_break before, tp_error *err) {
    tp_chunks *chunks = d->chunks;
    const tp_pronunciation *said = &d->transcript.pronunciation;
    TP_TRY(pronounce(d, start, end, err));
    if (said->n_words == 0) return TP_OK;
    if (!tp_grow(&chunks->items, &chunks->capacity, chunks->count + 1, sizeof *chunks->items))
        return tp_fail_memory(err);
    chunks->items[chunks->count++] =
        (tp_chunk){(uint32_t)(d->offset + start), (uint32_t)(d->offset + end - (d->text.data[end - 1] == ' ')),
                   (uint32_t)chunks->pronunciation.n_words, (uint8_t)before,
                   is_unreadable(&d->transcript) || is_lone_mark(d->text.data + start)};
    for (size_t i = 0; i < said->n_words; i++) {
        tp_gap gap = i > 0 ? (tp_gap)said->words[i].gap : before > TP_BREAK_WORD ? TP_GAP_PUNCTUATION : TP_GAP_SPACE;
        TP_TRY(add_word(d, &said->words[i], gap, err));
    }
    return tp_pronunciation_status(&chunks->pronunciation, err);
}

/* ---- The gaps between sounds */

static bool is_opener(int32_t c) {
    return u_charType(c) == U_START_PUNCTUATION || u_charType(c) == U_INITIAL_PUNCTUATION;
}

static bool parts_clauses(int32_t c) {
    int8_t type = u_charType(c);
    return (u_hasBinaryProperty(c, UCHAR_TERMINAL_PUNCTUATION) && c != '.') || type == U_DASH_PUNCTUATION ||
           c == ELLIPSIS || (c < 0x80 && strchr("()[]", c));
}

/* Whether a stop at `end` may close an abbreviation or, with `most` of 1, an initial. */
static bool ends_short_word(const divider *d, const char *end, size_t most) {
    size_t n_letters = 0;
    for (; end > d->text.data && tp_role_at(tp_utf8_previous(end)) == TP_TOKEN_SOUND && n_letters <= most;
         end = tp_utf8_previous(end))
        n_letters++;
    int32_t first = tp_utf8_next(&end);
    return n_letters <= most && (most > 1 || (u_isupper(first) && first != 'I'));
}

/* Without a space, ASCII's marks lie within a word, as in "well-known" and "a.m.", but for the dash "--". */
static tp_break break_of_gap(divider *d, tp_text_span gap) {
    size_t size = tp_text_span_bytes(gap), end = (size_t)(gap.end - d->text.data);
    while (d->sentence_end <= gap.start - d->text.data) d->sentence_end = ubrk_next(d->sentences);
    bool has_space = memchr(gap.start, ' ', size), has_stop = *gap.start == '.';
    bool is_clause = memmem(gap.start, size, "--", 2) ||
                     (has_space && has_stop && !ends_short_word(d, gap.start, MAX_ABBREVIATION_LETTERS));
    for (const char *at = gap.start; at < gap.end;) {
        int32_t c = tp_utf8_next(&at);
        is_clause |= parts_clauses(c) && (has_space || c > 0x2013 || c == 0x60C) && !(c == '-' && at == gap.start + 1);
    }
    if ((size_t)d->sentence_end <= end && (has_space || is_clause) && !(has_stop && ends_short_word(d, gap.start, 1)))
        return TP_BREAK_SENTENCE;
    if (is_clause) return TP_BREAK_CLAUSE;
    const tp_prose_line *line = tp_prose_line_at(d->prose, d->offset + end);
    bool starts_line = line->start > d->offset + (size_t)(gap.start - d->text.data);
    return starts_line && line->before == TP_BREAK_CLAUSE ? TP_BREAK_CLAUSE : has_space ? TP_BREAK_WORD : TP_BREAK_NONE;
}

/* Opening quotes and brackets go with what follows, and so does the dash that opens a line of dialogue. */
static const char *cut_in_gap(tp_text_span gap, tp_break kind) {
    const char *after_space = NULL;
    bool has_space = memchr(gap.start, ' ', tp_text_span_bytes(gap));
    for (const char *at = gap.start, *next = at; at < gap.end; at = next) {
        int32_t c = tp_utf8_next(&next);
        bool opens = is_opener(c) || (kind == TP_BREAK_SENTENCE && u_charType(c) == U_DASH_PUNCTUATION);
        if (opens && (has_space ? at == after_space : at > gap.start)) return at;
        if (c == ' ') after_space = next;
    }
    return after_space ? after_space : gap.end;
}

/* Steps over sounds, or over what is none. An expansion counts as sounds. */
static const char *skip(divider *d, const char *at, bool sounds) {
    while (*at) {
        const tp_expansion *next = d->n_passed < d->expansions.count ? &d->expansions.items[d->n_passed] : NULL;
        bool is_expanded = next && at >= d->text.data + next->start;
        if ((is_expanded || tp_role_at(at) == TP_TOKEN_SOUND) != sounds) break;
        at = is_expanded ? d->text.data + next->end : at + tp_utf8_length(at);
        d->n_passed += is_expanded;
    }
    return at;
}

static tp_status find_sentences(divider *d, tp_error *err) {
    UErrorCode code = U_ZERO_ERROR;
    UText utf8 = UTEXT_INITIALIZER;
    char locale[ULOC_FULLNAME_CAPACITY];
    tp_language language = tp_language_of(d->language);
    snprintf(locale, sizeof locale, "%s@ss=standard", language.code[0] ? language.code : "en");
    if (!d->sentences) d->sentences = ubrk_open(UBRK_SENTENCE, locale, NULL, 0, &code);
    utext_openUTF8(&utf8, d->text.data, (int64_t)d->text.size, &code);
    if (U_SUCCESS(code)) ubrk_setUText(d->sentences, &utf8, &code);
    utext_close(&utf8);
    d->sentence_end = 0;
    if (U_SUCCESS(code)) return TP_OK;
    return tp_fail(err, TP_ERR_SYSTEM, "io", "ICU cannot divide a text into sentences (%s); install ICU again",
                   u_errorName(code));
}

static tp_status divide_paragraph(divider *d, size_t start, size_t end, tp_error *err) {
    tp_buf_clear(&d->text);
    tp_buf_append(&d->text, d->prose->text.data + start, end - start);
    TP_TRY(tp_buf_status(&d->text, err));
    TP_TRY(tp_expand(d->text.data, d->language, &d->expansions, err));
    TP_TRY(find_sentences(d, err));
    d->offset = start;
    d->n_passed = d->n_spoken = 0;
    size_t first = 0;
    tp_break before = TP_BREAK_PARAGRAPH;
    for (tp_text_span gap = {.end = skip(d, d->text.data, false)};;) {
        gap.start = skip(d, gap.end, true);
        gap.end = skip(d, gap.start, false);
        if (!*gap.end) return add_chunk(d, first, d->text.size, before, err);
        tp_break kind = break_of_gap(d, gap);
        if (kind == TP_BREAK_NONE) continue;
        size_t cut = (size_t)(cut_in_gap(gap, kind) - d->text.data);
        TP_TRY(add_chunk(d, first, cut, before, err));
        first = cut;
        before = kind;
    }
}

/* A blank line between a word and one in lower case is the end of a page, or double spacing. */
static bool starts_paragraph(const tp_prose *prose, const tp_prose_line *line) {
    const char *start = prose->text.data + line->start, *last = tp_utf8_previous(start - (start[-1] == ' '));
    return line->before == TP_BREAK_PARAGRAPH &&
           !(u_islower(tp_utf8_next(&start)) && tp_role_at(last) == TP_TOKEN_SOUND);
}

tp_status tp_chunks_make(const tp_prose *prose, const tp_front_end *front_end, const char *language, tp_chunks *chunks,
                         tp_error *err) {
    divider d = {prose, front_end, language, chunks};
    tp_status status = TP_OK;
    for (size_t first = 0, end; first < prose->n_lines && status == TP_OK; first = end) {
        for (end = first + 1; end < prose->n_lines && !starts_paragraph(prose, &prose->lines[end]);) end++;
        status = divide_paragraph(&d, prose->lines[first].start,
                                  end < prose->n_lines ? prose->lines[end].start : prose->text.size, err);
    }
    if (d.sentences) ubrk_close(d.sentences);
    tp_transcript_free(&d.transcript);
    tp_romaniser_free(&d.romaniser);
    tp_buf_free(&d.spoken);
    tp_buf_free(&d.text);
    tp_expansions_free(&d.expansions);
    return status;
}

size_t tp_chunk_of_word(const tp_chunks *chunks, size_t word) {
    size_t low = 0;
    for (size_t high = chunks->count; high - low > 1;) {
        size_t middle = (low + high) / 2;
        *(chunks->items[middle].first_word <= word ? &low : &high) = middle;
    }
    return low;
}

void tp_chunks_free(tp_chunks *chunks) {
    free(chunks->items);
    tp_pronunciation_free(&chunks->pronunciation);
    *chunks = (tp_chunks){0};
}
