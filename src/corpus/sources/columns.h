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
    TP_N_COLUMN_ROLES
};

typedef struct {
    size_t of[TP_N_COLUMN_ROLES]; /* a cell's index, or TP_NO_INDEX */
    size_t count;                 /* with those that are not used */
    size_t header;                /* its index among the table's lines, or TP_NO_INDEX */
    bool is_named;                /* by a header or by the user */
} tp_columns;

/* `given` is the value of --columns, or NULL. Columns that could mean two things are TP_ERR_DATA "ambiguous_columns".
 */
tp_status tp_columns_find(const tp_table *table, const char *path, const char *given, tp_columns *columns,
                          tp_strings *warnings, tp_error *err);

/* Whether two texts have half of their letter trigrams in common, as a text and its normalized form do. */
bool tp_texts_are_alike(const char *a, const char *b);

#endif
