#include "trainers/list_syntax.h"

#include <string.h>

const char *tp_list_next_field(tp_list_cursor *at) {
    char *field = at->next, *to = field, *from = field;
    bool is_quoted = at->is_csv && *from == '"';
    for (from += is_quoted; *from && (is_quoted || (*from != '|' && *from != '\n')); from++) {
        if (is_quoted && *from == '"' && from[1] != '"') {
            is_quoted = false;
            continue;
        }
        from += is_quoted && *from == '"';
        at->number += *from == '\n' && from[1];
        *to++ = *from;
    }
    at->ends_line = *from != '|';
    at->number += at->ends_line;
    at->next = *from ? from + 1 : from;
    *to = '\0';
    return field;
}

void tp_list_put_csv_field(tp_buf *line, const char *text) {
    bool is_quoted = *text == '"' || strchr(text, '|');
    if (is_quoted) tp_buf_putc(line, '"');
    for (; *text; text++) {
        if (is_quoted && *text == '"') tp_buf_putc(line, '"');
        tp_buf_append(line, (unsigned char)*text < ' ' ? " " : text, 1);
    }
    if (is_quoted) tp_buf_putc(line, '"');
}
