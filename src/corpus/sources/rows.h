/* Turning the rows of a list into clips, whatever the list's form. */
#ifndef TP_CORPUS_SOURCES_ROWS_H
#define TP_CORPUS_SOURCES_ROWS_H

#include "corpus/sources/audio_ids.h"
#include "corpus/sources/columns.h"
#include "corpus/sources/markup.h"

/* Starts as {0}, with `corpus` set. */
typedef struct {
    tp_source_corpus *corpus;
    tp_audio_ids ids;
    tp_markup markup;
    bool has_warned_of_language;
    tp_buf scratch;
} tp_rows;

/* A row's values by their TP_COLUMN_ role. NULL counts as empty. */
typedef struct {
    const char *of[TP_N_COLUMN_ROLES];
} tp_row;

/* Adds a clip that so far has only its line of corpus->table_path. */
tp_status tp_rows_add(tp_rows *rows, size_t line, tp_source_clip **clip, tp_error *err);

/* Gives the clip the row's values and the audio that its id has `found`, or leaves it out. A clip that is left out
 * already still claims its audio. Set has_offset first, so that the clip may share its file. */
tp_status tp_rows_take(tp_rows *rows, const tp_row *row, tp_audio_match found, tp_source_clip *clip, tp_error *err);

/* The same for a row whose id has not been looked up. */
tp_status tp_rows_find_and_take(tp_rows *rows, const tp_row *row, tp_source_clip *clip, tp_error *err);

/* Adds a clip, left out, for each audio file that no row names. */
tp_status tp_rows_add_unlisted_audio(tp_rows *rows, tp_error *err);

void tp_rows_free(tp_rows *rows);

#endif
