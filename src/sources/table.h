/* A metadata file as rows of cells. The separator is a bar, tab, semicolon or comma, and a row is always one line. */
#ifndef TP_SOURCES_TABLE_H
#define TP_SOURCES_TABLE_H

#include "core/buffer.h"

enum { TP_TABLE_MAX_CELLS = 64 };

typedef struct {
    const char *text;
    size_t number; /* from 1, blank lines included */
} tp_table_line;

/* Starts as {0}. */
typedef struct {
    tp_buf text;
    tp_table_line *lines; /* those with more than spaces and separators */
    size_t n_lines, lines_capacity;
    char separator;
} tp_table;

tp_status tp_table_read(const char *path, const char *encoding, tp_table *table, tp_error *err);
void tp_table_free(tp_table *table);

/* Starts as {0}, and may be split into again. */
typedef struct {
    tp_buf storage;
    const char *cells[TP_TABLE_MAX_CELLS]; /* without outer spaces; "" from n_cells on */
    size_t n_cells;                        /* up to the last that is not empty */
    bool has_open_quote;                   /* only between commas, where a quote is never plain text */
    bool has_kept_quoting; /* a cell is quoted, with doubled quotes inside, as by a CSV writer, but was taken as text */
} tp_table_row;

/* Cell `prose_cell` (or SIZE_MAX for none) runs on over commas and semicolons that a space follows. */
tp_status tp_table_split(const tp_table *table, size_t index, size_t prose_cell, tp_table_row *row, tp_error *err);

/* The size of the white space character that `text` starts with, or 0. */
size_t tp_space_size(const char *text);

#endif
