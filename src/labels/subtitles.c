#include "labels/subtitles.h"

#include "base/words.h"
#include "text/unicode.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

#define LEAST_PAUSE_S 0.3

enum { MAX_LABEL_BYTES = 30 };

typedef struct {
    tp_prose *prose;
    tp_buf line, last_line; /* the latter is the last of the cue before */
    tp_buf latest_line;
    bool is_in_cue;
    double end_s;
    tp_break between;
} reader;

/* Reads [hours:]minutes:seconds, with a stop or a comma before the fraction. */
static bool take_time(const char **text, double *seconds) {
    const char *at = *text + strspn(*text, " \t");
    int n_fields = 0;
    *seconds = 0;
    for (char *end; isdigit((unsigned char)*at); at = end + (*end == ':')) {
        *seconds = 60 * *seconds + (double)strtol(at, &end, 10);
        n_fields++;
    }
    double weight = 1;
    if (*at == ',' || *at == '.')
        for (at++; isdigit((unsigned char)*at); at++) *seconds += (*at - '0') * (weight /= 10);
    *text = at + strspn(at, " \t");
    return n_fields >= 2;
}

static bool read_times(const char *line, double *start_s, double *end_s) {
    if (!take_time(&line, start_s) || !tp_starts_with(line, "-->")) return false;
    line += strlen("-->");
    return take_time(&line, end_s);
}

static const char *next_line(const char *line) {
    line += strcspn(line, "\n");
    return line + (*line != '\0');
}

static bool has_times(const char *line) {
    return read_times(line, &(double){0}, &(double){0});
}

bool tp_is_subtitles(const char *text) {
    while (*text && !has_times(text)) text = next_line(text);
    return *text != '\0';
}

/* The bytes of a tag such as <i>, {\an8} [Music] or (laughs) at `at`, or 0. */
static size_t tag_bytes(const char *at) {
    const char *closers = *at == '['                   ? "]\n"
                          : *at == '('                 ? ")\n"
                          : *at == '{'                 ? "}\n"
                          : *at == '<' && at[1] != ' ' ? ">\n"
                                                       : NULL;
    size_t size = closers ? strcspn(at, closers) : 0;
    return closers && at[size] == closers[0] ? size + 1 : 0;
}

static void put_words(const char *at, tp_buf *out) {
    static const char *const entities[][2] = {{"&amp;", "&"},   {"&lt;", "<"},  {"&gt;", ">"}, {"&nbsp;", " "},
                                              {"&quot;", "\""}, {"&#39;", "'"}, {"&lrm;", ""}, {"&rlm;", ""},
                                              {"\\N", " "},     {"\\h", " "}};
    tp_buf_clear(out);
    while (*at && *at != '\n') {
        size_t size = tag_bytes(at);
        for (size_t i = 0; i < TP_COUNT(entities) && size == 0; i++)
            if (tp_starts_with(at, entities[i][0])) {
                tp_buf_puts(out, entities[i][1]);
                size = strlen(entities[i][0]);
            }
        if (size == 0) tp_buf_putc(out, *at);
        at += size > 0 ? size : 1;
    }
}

/* The bytes of a name in capitals and its colon, as in "DR. WHO: Hello". */
static size_t label_bytes(const char *line) {
    const char *at = line;
    bool has_capital = false;
    while (*at && *at != ':' && at - line < MAX_LABEL_BYTES) {
        int32_t c = tp_utf8_next(&at);
        bool is_capital = utf8proc_category(c) == UTF8PROC_CATEGORY_LU;
        if (!is_capital && (c > 127 || !strchr(" .'-#0123456789", c))) return 0;
        has_capital |= is_capital;
    }
    return has_capital && *at == ':' && (at[1] == ' ' || !at[1]) ? (size_t)(at + 1 - line) : 0;
}

static tp_status add_words(reader *r, const char *line, size_t number, tp_error *err) {
    put_words(line, &r->line);
    TP_TRY(tp_buf_status(&r->line, err));
    const char *words = tp_buf_text(&r->line);
    size_t n_marks = strspn(words, " >-");
    n_marks += label_bytes(words + n_marks);
    if (strspn(words, " ") < n_marks) r->between = TP_BREAK_CLAUSE;
    words += n_marks;
    if (!*words || strstr(words, "♪") || strstr(words, "♫") || strcmp(words, tp_buf_text(&r->last_line)) == 0)
        return TP_OK;
    TP_TRY(tp_prose_add_line(r->prose, words, strlen(words), number, r->between, err));
    r->between = TP_BREAK_WORD;
    tp_buf_clear(&r->latest_line);
    tp_buf_puts(&r->latest_line, words);
    return tp_buf_status(&r->latest_line, err);
}

static tp_status read_line(reader *r, const char *line, size_t number, tp_error *err) {
    double start_s, end_s;
    if (read_times(line, &start_s, &end_s)) {
        bool has_paused = start_s - r->end_s >= LEAST_PAUSE_S;
        if (has_paused) r->between = TP_BREAK_CLAUSE;
        r->is_in_cue = true;
        r->end_s = end_s;
        tp_buf_clear(&r->last_line);
        if (!has_paused) tp_buf_puts(&r->last_line, tp_buf_text(&r->latest_line));
        return tp_buf_status(&r->last_line, err);
    }
    bool is_cue_number = line[strspn(line, "0123456789 \t")] == '\n' && has_times(next_line(line));
    if (*line == '\n' || is_cue_number) r->is_in_cue = false;
    return r->is_in_cue ? add_words(r, line, number, err) : TP_OK;
}

tp_status tp_subtitles_read(const char *text, tp_prose *prose, tp_error *err) {
    reader r = {prose, .between = TP_BREAK_PARAGRAPH};
    tp_status status = TP_OK;
    for (size_t number = 1; *text && status == TP_OK; text = next_line(text))
        status = read_line(&r, text, number++, err);
    tp_buf_free(&r.line);
    tp_buf_free(&r.last_line);
    tp_buf_free(&r.latest_line);
    return status;
}
