/* A metadata file as rows of cells. The separator is the user's, or a bar, tab, semicolon or comma, or the space
 * between quoted cells. */
#ifndef TP_CORPUS_SOURCES_TABLE_H
#define TP_CORPUS_SOURCES_TABLE_H

#include "base/names.h"

#define TP_MAX_LIST_BYTES ((size_t)UINT32_MAX)

enum { TP_TABLE_MAX_CELLS = 64 };

typedef struct {
    const char *text; /* has line breaks only inside quoted cells */
    size_t number;    /* from 1, blank lines included */
} tp_table_line;

/* Starts as {0}. */
typedef struct {
    tp_buf text;
    tp_table_line *lines; /* those with more than spaces and separators */
    size_t n_lines, lines_capacity;
    const char *separator;
    size_t n_spaced_cells; /* between spaces, the last of so many cells takes the rest of the line. 0 stands for 2 */
} tp_table;

/* `separator` is NULL to have it found, and must outlive the table. */
tp_status tp_table_read(const char *path, const char *encoding, const char *separator, tp_table *table, tp_error *err);
/* Fills in `lines`. `ids` are the names of the audio, which tell a further row from the rest of a quoted cell. */
tp_status tp_table_find_rows(tp_table *table, const tp_names *ids, tp_error *err);
void tp_table_free(tp_table *table);

/* Starts as {0}, and may be split into again. */
typedef struct {
    tp_buf storage;
    const char *cells[TP_TABLE_MAX_CELLS]; /* without outer spaces; "" from n_cells on */
    size_t n_cells;                        /* up to the last that is not empty */
    size_t n_written_cells;                /* with the empty ones at the end */
    bool has_open_quote;                   /* between commas, or spaces and quotes, where a quote is never plain text */
    bool is_quoted[TP_TABLE_MAX_CELLS];
    bool is_spaced[TP_TABLE_MAX_CELLS]; /* the cell ends at a comma or semicolon that a space follows */
} tp_table_row;

/* Cell `prose_cell` (or SIZE_MAX for none) runs on over commas and semicolons that a space follows. */
tp_status tp_table_split(const tp_table *table, size_t index, size_t prose_cell, tp_table_row *row, tp_error *err);

/* Whether the cell ends at ", " or "; " in a row whose separators otherwise have no space, and so in mid-sentence. */
bool tp_table_ends_at_punctuation(const tp_table_row *row, size_t cell);

/* The size of the white space character that `text` starts with, or 0. */
size_t tp_space_size(const char *text);

/* Cuts the white space off the end, and steps over that at the start. */
char *tp_trim_spaces(char *text);

/* Turns each no-break space into a plain one. Unlike tp_make_spaces_plain, it keeps the lines. */
void tp_replace_no_break_spaces(char *text);

#endif
