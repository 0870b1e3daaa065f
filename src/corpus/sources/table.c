#include "corpus/sources/table.h"

#include "base/text_file.h"
#include "base/words.h"
#include "corpus/sources/files.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { PUNCTUATION_VOTES = 1, SEPARATOR_VOTES = 10 };

static const char separators[] = "|\t;,";

size_t tp_space_size(const char *text) {
    static const char *const wide[] = {"\u00a0", "\u200b", "\u202f", "\u3000", "\ufeff"};
    if (*text && strchr(" \t\n\v\f", *text)) return 1;
    for (size_t i = 0; i < TP_COUNT(wide) && (unsigned char)*text > 127; i++)
        if (strncmp(text, wide[i], strlen(wide[i])) == 0) return strlen(wide[i]);
    return 0;
}

char *tp_trim_spaces(char *text) {
    while (tp_space_size(text)) text += tp_space_size(text);
    char *end = text;
    for (char *c = text; *c;) {
        size_t space = tp_space_size(c);
        c += space ? space : 1;
        if (!space) end = c;
    }
    *end = '\0';
    return text;
}

void tp_replace_no_break_spaces(char *text) {
    char *out = text;
    for (const char *in = text; *in; in++) {
        bool is_no_break = tp_starts_with(in, "\u00a0");
        *out++ = (char)(is_no_break ? ' ' : *in);
        in += is_no_break;
    }
    *out = '\0';
}

static bool is_space(const char *separator) {
    return strcmp(separator, " ") == 0;
}

/* `stop` may be NULL. A run of spaces is one separator, so a lone space stops nothing. */
static bool stops_at(const char *text, const char *stop) {
    return stop && !is_space(stop) && tp_starts_with(text, stop);
}

static const char *skip_spaces(const char *text, const char *stop) {
    while (tp_space_size(text) && !stops_at(text, stop)) text += tp_space_size(text);
    return text;
}

static const char *skip_spaces_in_line(const char *text, const char *stop) {
    while (*text != '\n' && tp_space_size(text) && !stops_at(text, stop)) text += tp_space_size(text);
    return text;
}

/* The next separator, or the end of the text, or with `is_in_line` that of the line. */
static const char *find_separator(const char *text, const char *separator, bool is_in_line) {
    const char stops[] = {separator[0], is_in_line ? '\n' : '\0', '\0'};
    while (*(text += strcspn(text, stops)) == separator[0] && !tp_starts_with(text, separator)) text++;
    return text;
}

static bool is_blank(const char *line) {
    while (*(line = skip_spaces(line, "\n")) && strchr("|;,\"\x1a", *line)) line++;
    return *line == '\0' || *line == '\n';
}

/* Appends the text without its outer spaces, and a NUL. */
static void put_cell(tp_buf *storage, const char *start, const char *end, bool is_quoted) {
    size_t kept = storage->size;
    for (const char *c = skip_spaces(start, NULL); c < end;) {
        size_t space = tp_space_size(c);
        tp_buf_append(storage, c, space ? space : 1);
        if (!space) kept = storage->size;
        c += space ? space : is_quoted && *c == '"' ? 2 : 1;
    }
    tp_buf_truncate(storage, kept);
    tp_buf_putc(storage, '\0');
}

/* A comma or semicolon with a space after it, as a sentence has them. */
static bool is_spaced(const char *separator) {
    return (*separator == ',' || *separator == ';') && separator[1] == ' ';
}

/* As in "take 01.wav" "Good morning". */
static bool starts_with_quoted_pair(const char *line) {
    if (*line != '"') return false;
    const char *closing = line + 1 + strcspn(line + 1, "\"\n");
    return tp_starts_with(closing, "\" ") && closing[1 + strspn(closing + 1, " ")] == '"';
}

/* Each line votes for the separator that ends its id, since the text after that may hold any of them. A bar is never
 * part of an id, and hardly ever of a text, so it wins wherever it stands. The further lines of a long text would vote
 * for its punctuation, which therefore counts for little. */
static const char *choose_separator(const char *text) {
    static const char *const choices[] = {"|", "\t", ";", ",", " "};
    size_t votes[TP_COUNT(choices)] = {0}, best = 0;
    for (const char *end; *(text = skip_spaces(text, NULL)); text = end) {
        end = strchrnul(text, '\n');
        const char *bar = memchr(text, '|', (size_t)(end - text)), *first = bar ? bar : text + strcspn(text, "\t;,\n");
        if (starts_with_quoted_pair(text))
            votes[TP_COUNT(choices) - 1] += SEPARATOR_VOTES;
        else if (first < end && !is_blank(text))
            votes[strchr(separators, *first) - separators] += is_spaced(first) ? PUNCTUATION_VOTES : SEPARATOR_VOTES;
    }
    for (size_t i = 1; i < TP_COUNT(choices); i++)
        if (votes[i] > votes[best]) best = i;
    return choices[best];
}

/* The closing quote, if the cell is quoted as RFC 4180 has it. */
static const char *closing_quote(const char *cell, const char *separator) {
    if (*cell != '"') return NULL;
    const char *quote = strchr(cell + 1, '"');
    while (quote && quote[1] == '"') quote = strchr(quote + 2, '"');
    if (!quote) return NULL;
    const char *after = skip_spaces_in_line(quote + 1, separator);
    bool is_at_separator = is_space(separator) ? after > quote + 1 : tp_starts_with(after, separator);
    return is_at_separator || *after == '\n' || *after == '\0' ? quote : NULL;
}

typedef struct {
    const char *separator;
    const tp_names *ids;
    tp_buf cell, folded;
} row_finder;

static tp_status is_id(row_finder *f, const char *start, const char *end, bool *result, tp_error *err) {
    tp_buf_clear(&f->cell);
    put_cell(&f->cell, start, end, false);
    TP_TRY(tp_buf_status(&f->cell, err));
    const char *cell = f->cell.data;
    TP_TRY(tp_source_fold_name(cell, &f->folded, err));
    bool is_in_number = *end == ',' && isdigit((unsigned char)end[1]) && !cell[strspn(cell, "0123456789")];
    bool is_code = start[-1] == '\n' && !is_in_number && !strchr(cell, ' ') && strpbrk(cell, "0123456789_/");
    *result = is_code || tp_source_has_audio_extension(cell) || tp_names_find(f->ids, f->folded.data) != TP_NO_INDEX;
    return TP_OK;
}

/* A quotation may open in one row's text and close in another's. What lies between its quotes then holds an id. */
static tp_status holds_id(row_finder *f, const char *row, const char *opening, const char *closing, bool *result,
                          tp_error *err) {
    bool is_row_spaced = opening > row && is_spaced(find_separator(row, f->separator, false));
    const char *start = opening + 1;
    *result = false;
    for (const char *c = start; c < closing && !*result; c++) {
        if (*c != '\n' && (!stops_at(c, f->separator) || (is_spaced(c) && !is_row_spaced))) continue;
        if (start > opening + 1 && (*c != '\n' || start[-1] != '\n')) TP_TRY(is_id(f, start, c, result, err));
        if (*c != '\n') c += strlen(f->separator) - 1;
        start = c + 1;
    }
    return TP_OK;
}

/* Gives the size of the row, which goes on over the line breaks in its quoted cells. */
static tp_status measure_row(row_finder *f, const char *row, size_t *size, tp_error *err) {
    const char *c = row;
    for (;; c += strlen(f->separator)) {
        c = skip_spaces_in_line(c, f->separator);
        const char *closing = closing_quote(c, f->separator);
        bool has_break = closing && memchr(c, '\n', (size_t)(closing - c));
        bool is_plain = !closing || (has_break && is_space(f->separator));
        if (has_break && !is_plain) TP_TRY(holds_id(f, row, c, closing, &is_plain, err));
        if (!is_plain) c = closing;
        c = find_separator(c, f->separator, true);
        if (*c == '\n' || *c == '\0') break;
    }
    *size = (size_t)(c - row);
    return TP_OK;
}

static tp_status find_rows(row_finder *f, tp_table *table, tp_error *err) {
    size_t number = 1, size;
    for (char *row = table->text.data; row && *row;) {
        TP_TRY(measure_row(f, row, &size, err));
        char *next = row[size] ? row + size + 1 : NULL;
        row[size] = '\0';
        if (!tp_grow(&table->lines, &table->lines_capacity, table->n_lines + 1, sizeof *table->lines))
            return tp_fail_memory(err);
        if (strchr(row, '\n') || !is_blank(row)) table->lines[table->n_lines++] = (tp_table_line){row, number};
        for (number++; (row = strchr(row, '\n')); row++) number++;
        row = next;
    }
    return TP_OK;
}

tp_status tp_table_read(const char *path, const char *encoding, const char *separator, tp_table *table, tp_error *err) {
    TP_TRY(tp_text_file_read(path, encoding, TP_MAX_LIST_BYTES, &table->text, err));
    if (separator && strcmp(separator, "\\t") == 0) separator = "\t";
    table->separator = separator ? separator : choose_separator(tp_buf_text(&table->text));
    if (is_space(table->separator) && table->text.data) tp_replace_no_break_spaces(table->text.data);
    return TP_OK;
}

tp_status tp_table_find_rows(tp_table *table, const tp_names *ids, tp_error *err) {
    row_finder finder = {.separator = table->separator, .ids = ids};
    tp_status status = find_rows(&finder, table, err);
    tp_buf_free(&finder.cell);
    tp_buf_free(&finder.folded);
    return status;
}

void tp_table_free(tp_table *table) {
    tp_buf_free(&table->text);
    free(table->lines);
}

/* Transcripts have quotes of their own, and LJSpeech does not escape them. So quotes are syntax only where a program
 * must have added them: around an id, between commas, or where it had a quote, a line break or a separator to protect.
 */
static bool is_syntax(const char *cell, const char *closing, const char *separator, bool is_id_quoted) {
    size_t size = (size_t)(closing - cell) - 1;
    if (is_space(separator)) return is_id_quoted || !*skip_spaces(closing + 1, NULL);
    if (is_id_quoted || *separator == ',' || memchr(cell + 1, '"', size) || memchr(cell + 1, '\n', size)) return true;
    return *separator != '|' && memmem(cell + 1, size, separator, strlen(separator));
}

static const char *end_of_cell(const char *cell, const char *separator, bool is_prose) {
    if (is_prose && is_space(separator)) return strchr(cell, '\0');
    const char *end = find_separator(cell, separator, false);
    while (is_prose && is_spaced(end)) end = find_separator(end + 1, separator, false);
    return end;
}

tp_status tp_table_split(const tp_table *table, size_t index, size_t prose_cell, tp_table_row *row, tp_error *err) {
    const char *separator = table->separator, *cell = skip_spaces(table->lines[index].text, separator);
    if (is_space(separator)) prose_cell = table->n_spaced_cells ? table->n_spaced_cells - 1 : 1;
    bool is_id_quoted = closing_quote(cell, separator) != NULL;
    size_t starts[TP_TABLE_MAX_CELLS], count = 0;
    tp_buf_clear(&row->storage);
    row->has_open_quote = false;
    for (const char *end; count < TP_TABLE_MAX_CELLS; cell = skip_spaces(end + strlen(separator), separator)) {
        const char *closing = closing_quote(cell, separator);
        starts[count] = row->storage.size;
        row->is_quoted[count] = closing && is_syntax(cell, closing, separator, is_id_quoted);
        if (row->is_quoted[count]) {
            put_cell(&row->storage, cell + 1, closing, true);
            end = find_separator(closing, separator, false);
        } else {
            row->has_open_quote |= *cell == '"' && (*separator == ',' || (is_id_quoted && is_space(separator)));
            end = end_of_cell(cell, separator, count == prose_cell);
            put_cell(&row->storage, cell, end, false);
        }
        row->is_spaced[count++] = is_spaced(end);
        if (!*end) break;
    }
    TP_TRY(tp_buf_status(&row->storage, err));
    row->n_cells = 0;
    row->n_written_cells = count;
    for (size_t i = 0; i < TP_TABLE_MAX_CELLS; i++) {
        row->cells[i] = i < count ? row->storage.data + starts[i] : "";
        if (row->cells[i][0]) row->n_cells = i + 1;
    }
    return TP_OK;
}

bool tp_table_ends_at_punctuation(const tp_table_row *row, size_t cell) {
    if (cell >= row->n_cells || cell + 1 == row->n_cells || row->is_quoted[cell] || !row->is_spaced[cell]) return false;
    for (size_t i = 0; i + 1 < row->n_cells; i++)
        if (!row->is_spaced[i]) return true;
    return false;
}
