/* Clips from Festival's prompts, as in etc/txt.done.data: ( ID "TEXT" ), where a backslash protects a quote. */
#include "base/text_file.h"
#include "base/utf8.h"
#include "corpus/sources/readers.h"
#include "corpus/sources/rows.h"

#include <string.h>

/* The quote that opens the text, or NULL. */
static const char *opening_quote(const char *line) {
    line += strspn(line, " \t");
    if (*line != '(') return NULL;
    const char *id = line + 1 + strspn(line + 1, " \t"), *end = id + strcspn(id, " \t\n\"|()");
    const char *quote = end + strspn(end, " \t");
    return end > id && *quote == '"' ? quote : NULL;
}

bool tp_source_starts_festival_prompt(const char *line) {
    return opening_quote(line) != NULL;
}

/* The last quote before `end`, if only the bracket follows it. Quotes inside the text are often left unprotected. */
static char *closing_quote(const char *start, char *end) {
    while (end > start && strchr(" \t\n", end[-1])) end--;
    if (end == start || *--end != ')') return NULL;
    while (end > start && strchr(" \t\n", end[-1])) end--;
    return end > start && end[-1] == '"' ? end - 1 : NULL;
}

/* A prompt goes on over line breaks until it is closed, or the next one starts. */
static char *end_of_prompt(char *line) {
    char *end = strchrnul(line, '\n');
    if (!opening_quote(line)) return end;
    while (*end && !closing_quote(line, end) && !opening_quote(end + 1)) {
        line = end + 1;
        end = strchrnul(line, '\n');
    }
    return end;
}

static void remove_backslashes(char *text) {
    char *out = text;
    for (const char *in = text; *in; in++) {
        if (*in == '\\' && (in[1] == '"' || in[1] == '\\')) in++;
        *out++ = *in;
    }
    *out = '\0';
}

static tp_status read_prompt(tp_rows *rows, char *prompt, size_t number, tp_error *err) {
    tp_source_clip *clip;
    if (!prompt[0] || prompt[0] == ';') return TP_OK; /* a comment in Scheme */
    TP_TRY(tp_rows_add(rows, number, &clip, err));
    char *opening = opening_quote(prompt) ? strchr(prompt, '"') : NULL;
    char *closing = opening ? closing_quote(opening + 1, strchr(opening, '\0')) : NULL;
    if (!closing)
        TP_TRY(tp_source_leave_out(clip, "bad_row", err, "\"%.*s\" is no prompt; write ( id \"text\" )",
                                   TP_CUT(prompt, 80)));
    if (!opening) return TP_OK;
    *opening = '\0';
    if (closing) *closing = '\0';
    remove_backslashes(opening + 1);
    tp_row row = {{[TP_COLUMN_ID] = tp_trim_spaces(prompt + 1), [TP_COLUMN_TEXT] = tp_trim_spaces(opening + 1)}};
    return tp_rows_find_and_take(rows, &row, clip, err);
}

static tp_status read_all(tp_rows *rows, tp_buf *text, tp_error *err) {
    TP_TRY(tp_text_file_read(rows->corpus->table_path, rows->corpus->encoding, TP_MAX_LIST_BYTES, text, err));
    TP_TRY(tp_audio_ids_list(&rows->ids, rows->corpus, err));
    if (text->data) tp_replace_no_break_spaces(text->data);
    size_t number = 1;
    for (char *prompt = text->data, *next; prompt; prompt = next) {
        char *end = end_of_prompt(prompt);
        size_t first_number = number++;
        for (const char *c = prompt; c < end; c++) number += *c == '\n';
        next = *end ? end + 1 : NULL;
        *end = '\0';
        TP_TRY(read_prompt(rows, tp_trim_spaces(prompt), first_number, err));
    }
    return tp_rows_add_unlisted_audio(rows, err);
}

tp_status tp_source_read_festival(tp_source_corpus *corpus, tp_error *err) {
    tp_rows rows = {.corpus = corpus};
    tp_buf text = {0};
    tp_status status = read_all(&rows, &text, err);
    tp_rows_free(&rows);
    tp_buf_free(&text);
    return status;
}
