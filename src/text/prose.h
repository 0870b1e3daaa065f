/* A long text as running prose: its lines joined, with what their layout shows. */
#ifndef TP_TEXT_PROSE_H
#define TP_TEXT_PROSE_H

#include "base/buffer.h"

/* In rising order of how well a clip may end there. */
typedef enum { TP_BREAK_NONE, TP_BREAK_WORD, TP_BREAK_CLAUSE, TP_BREAK_SENTENCE, TP_BREAK_PARAGRAPH } tp_break;

typedef struct {
    uint32_t start;  /* in the prose's text */
    uint32_t number; /* in the file, from 1 */
    uint32_t before; /* the tp_break that the layout shows; punctuation may say more, or less */
} tp_prose_line;

/* Starts as {0}. */
typedef struct {
    tp_buf text; /* composed, with one space for each run of white space */
    tp_prose_line *lines;
    size_t n_lines, lines_capacity;
    tp_buf scratch, composed;
} tp_prose;

/* Adds `size` bytes of valid UTF-8, less the marks that are never read, such as footnotes' numbers. */
tp_status tp_prose_add_line(tp_prose *prose, const char *line, size_t size, size_t number, tp_break between,
                            tp_error *err);

/* Adds a plain text, with "\n" between its lines, less what stands in square or curly brackets. A line that nearly
 * fills its paragraph's width was wrapped, and a word that was hyphenated there is whole again if the text has it whole
 * elsewhere. */
tp_status tp_prose_add_plain(tp_prose *prose, const char *text, tp_error *err);

/* The line that has this byte of the text. */
const tp_prose_line *tp_prose_line_at(const tp_prose *prose, size_t offset);
void tp_prose_free(tp_prose *prose);

#endif
