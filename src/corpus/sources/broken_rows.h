/* Rows whose text is cut in two, by a line break or by a separator. */
#ifndef TP_CORPUS_SOURCES_BROKEN_ROWS_H
#define TP_CORPUS_SOURCES_BROKEN_ROWS_H

#include "corpus/sources/audio_ids.h"
#include "corpus/sources/columns.h"

typedef struct {
    tp_audio_match audio; /* what the line's id names */
    bool is_fragment;     /* it is no row, but a part of one */
    size_t fragment_line; /* the number of a line that seems to be a part of this row, or 0 */
} tp_line_facts;

/* Tells the fragments from rows whose audio is missing. `lines` is [table->n_lines], and comes with `audio` set to
 * indices below `n_files`. */
tp_status tp_find_broken_rows(const tp_table *table, const tp_columns *columns, size_t n_files, tp_line_facts *lines,
                              tp_error *err);

/* Whether `spoken` has the letters of `written` in order, as it does when it spells out numbers and abbreviations.
 * The second half of a sentence does not have those of the first. */
bool tp_text_is_spelled_out(const char *written, const char *spoken);

#endif
