/* Which column of a metadata file holds what: by the user's word, else by a header, else as in LJSpeech. */
#ifndef TP_CORPUS_SOURCES_COLUMNS_H
#define TP_CORPUS_SOURCES_COLUMNS_H

#include "base/names.h"
#include "base/strings.h"
#include "corpus/sources/table.h"

enum {
    TP_COLUMN_ID,
    TP_COLUMN_TEXT,
    TP_COLUMN_NORMALIZED,
    TP_COLUMN_SPEAKER,
    TP_COLUMN_SUBSET,
    TP_COLUMN_START,
    TP_COLUMN_END,
    TP_COLUMN_LANGUAGE,
    TP_N_COLUMN_ROLES
};

typedef struct {
    size_t of[TP_N_COLUMN_ROLES]; /* a cell's index, or TP_NO_INDEX */
    size_t count;                 /* with those that are not used */
    size_t header;                /* its index among the table's lines, or TP_NO_INDEX */
    bool is_named;                /* by a header or by the user */
} tp_columns;

/* Finds the columns by the names in a header, and gives whether the audio and a text are among them. */
bool tp_columns_name(const tp_table_row *names, tp_columns *columns);

/* Whether the header's cell is not used, and may be of use: Common Voice's votes and ages are not. */
bool tp_columns_is_overlooked(const tp_columns *columns, const tp_table_row *names, size_t cell);

/* `given` is the value of --columns; it and `warnings` may be NULL. Columns that could mean two things are TP_ERR_DATA
 * "ambiguous_columns".
 */
tp_status tp_columns_find(const tp_table *table, const char *path, const char *given, tp_columns *columns,
                          tp_strings *warnings, tp_error *err);

/* Whether two texts have half of their letter trigrams in common, as a text and its normalized form do. */
bool tp_texts_are_alike(const char *a, const char *b);

#endif
