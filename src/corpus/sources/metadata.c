/* Clips from a metadata file: one for each row, with the audio file that its id names. */
#include "base/utf8.h"
#include "base/words.h"
#include "corpus/sources/audio_ids.h"
#include "corpus/sources/broken_rows.h"
#include "corpus/sources/markup.h"
#include "corpus/sources/subsets.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    tp_source_corpus *corpus;
    tp_audio_ids ids;
    tp_markup markup;
    tp_table table;
    tp_columns columns;
    tp_table_row row;
    tp_line_facts *lines; /* [table.n_lines] */
    bool is_last_column_optional;
    tp_buf scratch;
} reader;

static const char *cell(const reader *r, int role) {
    return r->columns.of[role] == TP_NO_INDEX ? "" : r->row.cells[r->columns.of[role]];
}

static const char *keep_cell(reader *r, int role) {
    return cell(r, role)[0] ? tp_strings_add(&r->corpus->strings, "%s", cell(r, role)) : NULL;
}

/* Line breaks become one space, as do no-break spaces: tokenizers have no symbol for them, and would join the words. */
static const char *keep_text(reader *r, const char *text) {
    if (!text[0]) return NULL;
    tp_buf_clear(&r->scratch);
    while (*text) {
        size_t run = strspn(text, " \t\n");
        size_t size = memchr(text, '\n', run) ? run : strncmp(text, "\u00a0", 2) == 0 ? 2 : 0;
        size_t n_copied = size ? 0 : run ? run : 1 + strcspn(text + 1, " \t\n\xc2");
        tp_buf_append(&r->scratch, size ? " " : text, size ? 1 : n_copied);
        text += size + n_copied;
    }
    r->corpus->strings.failed |= r->scratch.failed;
    return tp_strings_add(&r->corpus->strings, "%s", tp_buf_text(&r->scratch));
}

static bool same_text(const char *a, const char *b) {
    return a && b ? strcmp(a, b) == 0 : a == b;
}

/* A repeated row is dropped. Of two rows that disagree, neither can be trusted. */
static tp_status leave_out_repeat(tp_source_clip *first, tp_source_clip *clip, tp_error *err) {
    if (same_text(first->text, clip->text) && same_text(first->normalized_text, clip->normalized_text) &&
        same_text(first->speaker, clip->speaker))
        return tp_source_leave_out(clip, "duplicate_row", err, "it repeats line %zu; remove it", first->line);
    static const char format[] = "line %zu says something else of %s; remove the wrong one";
    TP_TRY(tp_source_leave_out(first, "conflicting_rows", err, format, clip->line, clip->audio));
    return tp_source_leave_out(clip, "conflicting_rows", err, format, first->line, clip->audio);
}

static tp_status attach_audio(reader *r, tp_source_clip *clip, tp_audio_match found, tp_error *err) {
    const char *id = cell(r, TP_COLUMN_ID);
    if (found.file == TP_NO_INDEX)
        return tp_source_leave_out(clip, "audio_missing", err,
                                   "no audio for \"%.*s\" in %s; correct the id, or give --audio-dir", TP_CUT(id, 200),
                                   r->ids.searched.data);
    tp_source_file *files = r->corpus->files.items, *file = &files[found.file];
    size_t index = (size_t)(clip - r->corpus->clips), first = file->clip;
    if (first == TP_NO_INDEX) file->clip = index;
    if (found.rival != TP_NO_INDEX) {
        if (files[found.rival].clip == TP_NO_INDEX) files[found.rival].clip = index;
        return tp_source_leave_out(clip, "ambiguous_audio", err,
                                   "\"%s\" could be %s or %s; remove one, or add the folder or extension to the id", id,
                                   file->path, files[found.rival].path);
    }
    clip->audio = file->path;
    clip->key = file->stem;
    clip->place = tp_subset_is_named(cell(r, TP_COLUMN_SUBSET))
                      ? tp_strings_add(&r->corpus->strings, "%s/", cell(r, TP_COLUMN_SUBSET))
                      : tp_audio_ids_place(&r->ids, id, file);
    if (clip->code || first == TP_NO_INDEX) return TP_OK;
    if (!r->corpus->clips[first].audio || !r->corpus->clips[first].text) {
        file->clip = index; /* the earlier row claimed nothing about it */
        return TP_OK;
    }
    return leave_out_repeat(&r->corpus->clips[first], clip, err);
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
        return tp_source_leave_out(clip, "bad_row", err, "a quoted cell does not end at a comma; mend its quotes");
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

static tp_status take_cells(reader *r, tp_source_clip *clip, tp_error *err) {
    clip->normalized_text = keep_text(r, cell(r, TP_COLUMN_NORMALIZED));
    clip->text = cell(r, TP_COLUMN_TEXT)[0] ? keep_text(r, cell(r, TP_COLUMN_TEXT)) : clip->normalized_text;
    clip->speaker = keep_cell(r, TP_COLUMN_SPEAKER);
    if (!tp_parse_double(cell(r, TP_COLUMN_START), &clip->start_s) ||
        !tp_parse_double(cell(r, TP_COLUMN_END), &clip->end_s))
        clip->start_s = clip->end_s = 0;
    if (!clip->text)
        return tp_source_leave_out(clip, "text_missing", err, "\"%.*s\" has no text; add it after the separator",
                                   TP_CUT(cell(r, TP_COLUMN_ID), 200));
    if (r->columns.of[TP_COLUMN_SPEAKER] != TP_NO_INDEX && !clip->speaker)
        return tp_source_leave_out(clip, "speaker_missing", err, "its speaker is empty; fill it in");
    return TP_OK;
}

static tp_status check_words(reader *r, tp_source_clip *clip, int role, tp_error *err) {
    if (clip->code) return TP_OK;
    tp_text_form form;
    TP_TRY(tp_markup_find(&r->markup, cell(r, role), clip->audio, &form, err));
    if (form.fault)
        return tp_source_leave_out(clip, "text_missing", err,
                                   "its text holds %s (\"%.*s\"); leave the words alone there", form.fault,
                                   form.example_bytes, form.example);
    if (form.words == cell(r, role)) return TP_OK;
    const char *words = keep_text(r, form.words);
    if (role == TP_COLUMN_TEXT || clip->text == clip->normalized_text) clip->text = words;
    if (role == TP_COLUMN_NORMALIZED) clip->normalized_text = words;
    return TP_OK;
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
    TP_TRY(tp_source_add_clip(r->corpus, &clip, err));
    clip->line = line->number;
    if (facts->is_fragment)
        return tp_source_leave_out(clip, "bad_row", err,
                                   "\"%.*s\" has no id of its own; join it to its row, correct its id, or remove it",
                                   TP_CUT(line->text, 80));
    if (facts->fragment_line)
        TP_TRY(tp_source_leave_out(
            clip, "bad_row", err, "line %zu seems to be a part of this row; put the row on one line, or mend that line",
            facts->fragment_line));
    TP_TRY(check_cells(r, clip, n_columns, err));
    if (!clip->code) TP_TRY(take_cells(r, clip, err));
    TP_TRY(attach_audio(r, clip, facts->audio, err));
    TP_TRY(check_words(r, clip, TP_COLUMN_TEXT, err));
    return check_words(r, clip, TP_COLUMN_NORMALIZED, err);
}

static tp_status add_unlisted_audio(tp_source_corpus *corpus, tp_error *err) {
    for (size_t i = 0; i < corpus->files.count; i++) {
        const tp_source_file *file = &corpus->files.items[i];
        tp_source_clip *clip;
        if (!file->is_audio || file->clip != TP_NO_INDEX) continue;
        TP_TRY(tp_source_add_clip(corpus, &clip, err));
        clip->audio = file->path;
        TP_TRY(tp_source_leave_out(clip, "audio_not_listed", err, "%s: no row names it; add one if it belongs",
                                   file->path));
    }
    return TP_OK;
}

static tp_status match_lines(reader *r, tp_error *err) {
    if (!(r->lines = calloc(r->table.n_lines + 1, sizeof *r->lines))) return tp_fail_memory(err);
    for (size_t i = 0; i < r->table.n_lines; i++) {
        r->lines[i].audio = (tp_audio_match){TP_NO_INDEX, TP_NO_INDEX};
        if (i == r->columns.header) continue;
        TP_TRY(tp_table_split(&r->table, i, SIZE_MAX, &r->row, err));
        TP_TRY(tp_audio_ids_find(&r->ids, cell(r, TP_COLUMN_ID), &r->lines[i].audio, err));
        r->is_last_column_optional |=
            r->columns.is_named && r->row.n_written_cells == r->columns.count && r->row.n_cells < r->columns.count;
    }
    return tp_find_broken_rows(&r->table, &r->columns, r->corpus->files.count, r->lines, err);
}

static tp_status read_all(reader *r, tp_error *err) {
    tp_source_corpus *corpus = r->corpus;
    TP_TRY(tp_table_read(corpus->table_path, corpus->encoding, &r->table, err));
    TP_TRY(tp_audio_ids_list(&r->ids, corpus, err));
    TP_TRY(tp_table_find_rows(&r->table, &r->ids.names, err));
    TP_TRY(tp_columns_find(&r->table, corpus->table_path, corpus->request->options.columns, &r->columns,
                           &corpus->warnings, err));
    TP_TRY(match_lines(r, err));
    for (size_t i = 0; i < r->table.n_lines; i++)
        if (i != r->columns.header) TP_TRY(read_row(r, i, err));
    return add_unlisted_audio(corpus, err);
}

tp_status tp_source_read_metadata(tp_source_corpus *corpus, tp_error *err) {
    reader r = {.corpus = corpus};
    tp_status status = read_all(&r, err);
    tp_audio_ids_free(&r.ids);
    tp_markup_free(&r.markup);
    tp_table_free(&r.table);
    tp_buf_free(&r.row.storage);
    tp_buf_free(&r.scratch);
    free(r.lines);
    return status;
}
