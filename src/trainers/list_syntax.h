/* Fields between "|", either plain or quoted as for Python's csv module. */
#ifndef TP_TRAINERS_LIST_SYNTAX_H
#define TP_TRAINERS_LIST_SYNTAX_H

#include "base/buffer.h"

typedef struct {
    char *next; /* the text is changed as it is read */
    bool is_csv;
    size_t number;  /* of the line in which `next` lies */
    bool ends_line; /* the last field did */
} tp_list_cursor;

/* In CSV a quote counts only at the start of a field, and holds across lines until another closes it. */
const char *tp_list_next_field(tp_list_cursor *at);

/* Appends a field that the csv module reads back as `text`, but with a space for each control character. */
void tp_list_put_csv_field(tp_buf *line, const char *text);

#endif
