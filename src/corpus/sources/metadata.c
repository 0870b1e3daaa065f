/* Clips from a metadata file: one for each row, with the audio file that its id names. */
#include "base/path.h"
#include "base/utf8.h"
#include "corpus/sources/broken_rows.h"
#include "corpus/sources/chapters.h"
#include "corpus/sources/other_separator.h"
#include "corpus/sources/readers.h"
#include "corpus/sources/rows.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    tp_source_corpus *corpus;
    tp_rows rows;
    tp_table table;
    tp_columns columns;
    tp_table_row row;
    tp_line_facts *lines; /* [table.n_lines] */
    bool is_last_column_optional;
} reader;

static const char *cell(const reader *r, int role) {
    return r->columns.of[role] == TP_NO_INDEX ? "" : r->row.cells[r->columns.of[role]];
}

/* Splits a line, and gives the number of cells that it may have. */
static tp_status split_row(reader *r, size_t index, size_t *n_columns, tp_error *err) {
    const tp_table_row *row = &r->row;
    *n_columns = r->columns.count;
    TP_TRY(tp_table_split(&r->table, index, SIZE_MAX, &r->row, err));
    if (row->n_cells <= *n_columns) return TP_OK;
    if (!r->columns.is_named && row->n_cells == 3 && !tp_table_ends_at_punctuation(row, 1) &&
        tp_texts_are_alike(row->cells[1], row->cells[2]) && tp_text_is_spelled_out(row->cells[1], row->cells[2])) {
        *n_columns = 3;
        return TP_OK;
    }
    bool is_text_last = r->columns.of[TP_COLUMN_TEXT] == *n_columns - 1;
    return is_text_last ? tp_table_split(&r->table, index, *n_columns - 1, &r->row, err) : TP_OK;
}

/* A separator inside a text moves the rest of that text to the next column. */
static tp_status check_cells(const reader *r, tp_source_clip *clip, size_t n_columns, tp_error *err) {
    const tp_table_row *row = &r->row;
    const size_t *of = r->columns.of;
    const char *text = cell(r, TP_COLUMN_TEXT), *normalized = cell(r, TP_COLUMN_NORMALIZED);
    if (row->has_open_quote)
        return tp_source_leave_out(clip, "bad_row", err, "a quoted cell does not end at a separator; mend its quotes");
    bool may_have_moved = r->is_last_column_optional && row->n_cells - 1 > of[TP_COLUMN_TEXT];
    size_t n_cells = may_have_moved ? row->n_written_cells : row->n_cells;
    if (n_cells > n_columns)
        return tp_source_leave_out(
            clip, "bad_row", err, "it has %zu cells where the file has %zu columns; take the separator out of its text",
            n_cells, n_columns);
    if (tp_table_ends_at_punctuation(row, of[TP_COLUMN_TEXT]) ||
        tp_table_ends_at_punctuation(row, of[TP_COLUMN_NORMALIZED]))
        return tp_source_leave_out(clip, "bad_row", err,
                                   "its text seems to go on in the next cell; put the whole text in quotes");
    if (r->columns.is_named || !text[0] || !normalized[0] || tp_texts_are_alike(text, normalized) ||
        tp_text_is_spelled_out(text, normalized))
        return TP_OK;
    return tp_source_leave_out(clip, "bad_row", err,
                               "its third cell does not read like its second, and may be the rest of it; take the "
                               "separator out of the text, correct the cell, or give --columns id,text,normalized");
}

static bool is_title(const reader *r, size_t index) {
    bool is_above_header = r->columns.header != TP_NO_INDEX && index < r->columns.header;
    return r->lines[index].audio.file == TP_NO_INDEX && r->corpus->n_clips == 0 &&
           (is_above_header || (r->row.n_cells < 2 && !r->lines[index].is_fragment));
}

static tp_status read_row(reader *r, size_t index, tp_error *err) {
    const tp_table_line *line = &r->table.lines[index];
    const tp_line_facts *facts = &r->lines[index];
    size_t n_columns;
    TP_TRY(split_row(r, index, &n_columns, err));
    if (is_title(r, index)) {
        tp_strings_add(&r->corpus->warnings, "%s:%zu: \"%.*s\" is taken for a title", r->corpus->table_path,
                       line->number, TP_CUT(line->text, 80));
        return TP_OK;
    }
    tp_source_clip *clip;
    TP_TRY(tp_rows_add(&r->rows, line->number, &clip, err));
    if (facts->is_fragment)
        return tp_source_leave_out(clip, "bad_row", err,
                                   "\"%.*s\" has no id of its own; join it to its row, correct its id, or remove it",
                                   TP_CUT(line->text, 80));
    if (facts->fragment_line)
        TP_TRY(tp_source_leave_out(
            clip, "bad_row", err, "line %zu seems to be a part of this row; put the row on one line, or mend that line",
            facts->fragment_line));
    TP_TRY(check_cells(r, clip, n_columns, err));
    tp_row row = {0};
    for (int role = 0; role < TP_N_COLUMN_ROLES; role++)
        if (r->columns.of[role] != TP_NO_INDEX) row.of[role] = cell(r, role);
    return tp_rows_take(&r->rows, &row, facts->audio, clip, err);
}

static tp_status survey_ids(reader *r, tp_error *err) {
    for (size_t i = 0; i < r->table.n_lines; i++) {
        TP_TRY(tp_table_split(&r->table, i, SIZE_MAX, &r->row, err));
        TP_TRY(tp_audio_ids_survey(&r->rows.ids, cell(r, TP_COLUMN_ID), err));
    }
    return TP_OK;
}

static tp_status match_lines(reader *r, tp_error *err) {
    if (!(r->lines = calloc(r->table.n_lines + 1, sizeof *r->lines))) return tp_fail_memory(err);
    for (size_t i = 0; i < r->table.n_lines; i++) {
        r->lines[i].audio = (tp_audio_match){TP_NO_INDEX, TP_NO_INDEX};
        if (i == r->columns.header) continue;
        TP_TRY(tp_table_split(&r->table, i, SIZE_MAX, &r->row, err));
        TP_TRY(tp_audio_ids_find(&r->rows.ids, cell(r, TP_COLUMN_ID), &r->lines[i].audio, err));
        r->is_last_column_optional |=
            r->columns.is_named && r->row.n_written_cells == r->columns.count && r->row.n_cells < r->columns.count;
    }
    return tp_find_broken_rows(&r->table, &r->columns, r->corpus->files.count, r->lines, err);
}

static tp_status find_columns(reader *r, tp_error *err) {
    tp_source_corpus *corpus = r->corpus;
    const ttsprep_manifest_options *options = &corpus->request->options;
    const char *separator = !options->separator && tp_source_is_chapter(corpus->table_path) ? " " : options->separator;
    TP_TRY(tp_table_read(corpus->table_path, corpus->encoding, separator, &r->table, err));
    TP_TRY(tp_audio_ids_list(&r->rows.ids, corpus, err));
    TP_TRY(tp_table_find_rows(&r->table, &r->rows.ids.names, err));
    TP_TRY(tp_refuse_other_separator(&r->table, &r->rows.ids, err));
    TP_TRY(tp_columns_find(&r->table, corpus->table_path, options->columns, &r->columns, &corpus->warnings, err));
    if (r->columns.is_named) r->table.n_spaced_cells = r->columns.count;
    return TP_OK;
}

static tp_status read_all(reader *r, tp_error *err) {
    tp_source_corpus *corpus = r->corpus;
    if (strcmp(tp_path_extension(corpus->table_path), ".cleaned") == 0 && !corpus->request->options.columns)
        return tp_fail(err, TP_ERR_DATA, "bad_metadata",
                       "%s: VITS's cleaned lists hold phonemes, which would be taken for words; give the list without "
                       "\".cleaned\", or to keep these texts, name the columns, as in --columns id,text",
                       corpus->table_path);
    TP_TRY(find_columns(r, err));
    TP_TRY(survey_ids(r, err));
    TP_TRY(match_lines(r, err));
    for (size_t i = 0; i < r->table.n_lines; i++)
        if (i != r->columns.header) TP_TRY(read_row(r, i, err));
    return tp_rows_add_unlisted_audio(&r->rows, err);
}

tp_status tp_source_read_metadata(tp_source_corpus *corpus, tp_error *err) {
    reader r = {.corpus = corpus, .rows.corpus = corpus};
    tp_status status = read_all(&r, err);
    tp_rows_free(&r.rows);
    tp_table_free(&r.table);
    tp_buf_free(&r.row.storage);
    free(r.lines);
    return status;
}
