#include "sources/table.h"

#include "formats/text_file.h"

#include <stdlib.h>
#include <string.h>

#define MAX_TABLE_BYTES ((size_t)UINT32_MAX)

static const char separators[] = "|\t;,";

size_t tp_space_size(const char *text) {
    static const char *const wide[] = {"\u00a0", "\u200b", "\u202f", "\u3000", "\ufeff"};
    if (*text && strchr(" \t\n\v\f", *text)) return 1;
    for (size_t i = 0; i < TP_COUNT(wide) && (unsigned char)*text > 127; i++)
        if (strncmp(text, wide[i], strlen(wide[i])) == 0) return strlen(wide[i]);
    return 0;
}

static const char *skip_spaces(const char *text, char separator) {
    while (*text != separator && tp_space_size(text)) text += tp_space_size(text);
    return text;
}

/* Each line votes for the separator that ends its id, since the text after that may hold any of them. A bar is never
 * part of an id, and hardly ever of a text, so it wins wherever it stands. */
static char choose_separator(const tp_table *table) {
    size_t votes[sizeof separators] = {0}, best = 0;
    for (size_t i = 0; i < table->n_lines; i++) {
        const char *line = skip_spaces(table->lines[i].text, '\0');
        const char *first = strchr(line, '|') ? "|" : strpbrk(line, separators);
        if (first) votes[strchr(separators, *first) - separators]++;
    }
    for (size_t i = 1; separators[i]; i++)
        if (votes[i] > votes[best]) best = i;
    return separators[best];
}

static bool is_blank(const char *line) {
    while (*(line = skip_spaces(line, '\0')) && (strchr(separators, *line) || *line == '"' || *line == '\x1a')) line++;
    return *line == '\0';
}

tp_status tp_table_read(const char *path, const char *encoding, tp_table *table, tp_error *err) {
    TP_TRY(tp_text_file_read(path, encoding, MAX_TABLE_BYTES, &table->text, err));
    size_t number = 1;
    for (char *rest = table->text.data, *line; (line = strsep(&rest, "\n")); number++) {
        if (is_blank(line)) continue;
        if (!tp_grow(&table->lines, &table->lines_capacity, table->n_lines + 1, sizeof *table->lines))
            return tp_fail_memory(err);
        table->lines[table->n_lines++] = (tp_table_line){line, number};
    }
    table->separator = choose_separator(table);
    return TP_OK;
}

void tp_table_free(tp_table *table) {
    tp_buf_free(&table->text);
    free(table->lines);
}

/* The closing quote, if the cell is quoted as RFC 4180 has it. */
static const char *closing_quote(const char *cell, char separator) {
    if (*cell != '"') return NULL;
    const char *quote = strchr(cell + 1, '"');
    while (quote && quote[1] == '"') quote = strchr(quote + 2, '"');
    if (!quote) return NULL;
    const char *after = skip_spaces(quote + 1, separator);
    return *after == separator || *after == '\0' ? quote : NULL;
}

/* Transcripts have quotes of their own, and LJSpeech does not escape them. So quotes are syntax only where a program
 * must have added them: around an id, between commas, or where a spreadsheet had a separator or a quote to protect. */
static bool is_syntax(const char *cell, const char *closing, char separator, bool is_id_quoted) {
    size_t size = (size_t)(closing - cell) - 1;
    if (is_id_quoted || separator == ',') return true;
    return separator != '|' && (memchr(cell + 1, separator, size) || memchr(cell + 1, '"', size));
}

/* Appends the text without its outer spaces, and a NUL. */
static void put_cell(tp_buf *storage, const char *start, const char *end, bool is_quoted) {
    size_t kept = storage->size;
    for (const char *c = skip_spaces(start, '\0'); c < end;) {
        size_t space = tp_space_size(c);
        tp_buf_append(storage, c, space ? space : 1);
        if (!space) kept = storage->size;
        c += space ? space : is_quoted && *c == '"' ? 2 : 1;
    }
    tp_buf_truncate(storage, kept);
    tp_buf_putc(storage, '\0');
}

static const char *end_of_cell(const char *cell, char separator, bool is_prose) {
    const char *end = strchrnul(cell, separator);
    while (is_prose && (*end == ',' || *end == ';') && end[1] == ' ') end = strchrnul(end + 1, separator);
    return end;
}

tp_status tp_table_split(const tp_table *table, size_t index, size_t prose_cell, tp_table_row *row, tp_error *err) {
    const char separator = table->separator, *cell = skip_spaces(table->lines[index].text, separator);
    bool is_id_quoted = closing_quote(cell, separator) != NULL;
    size_t starts[TP_TABLE_MAX_CELLS], count = 0;
    tp_buf_clear(&row->storage);
    row->has_open_quote = row->has_kept_quoting = false;
    for (const char *end; count < TP_TABLE_MAX_CELLS; cell = skip_spaces(end + 1, separator)) {
        const char *closing = closing_quote(cell, separator);
        starts[count] = row->storage.size;
        if (closing && is_syntax(cell, closing, separator, is_id_quoted)) {
            put_cell(&row->storage, cell + 1, closing, true);
            end = strchrnul(closing, separator);
        } else {
            row->has_open_quote |= *cell == '"' && separator == ',';
            row->has_kept_quoting |= closing && strchr(cell + 1, '"') < closing;
            end = end_of_cell(cell, separator, count == prose_cell);
            put_cell(&row->storage, cell, end, false);
        }
        count++;
        if (!*end) break;
    }
    TP_TRY(tp_buf_status(&row->storage, err));
    row->n_cells = 0;
    for (size_t i = 0; i < TP_TABLE_MAX_CELLS; i++) {
        row->cells[i] = i < count ? row->storage.data + starts[i] : "";
        if (row->cells[i][0]) row->n_cells = i + 1;
    }
    return TP_OK;
}
