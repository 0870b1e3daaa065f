/* Clips from a metadata file: each row's id is matched to an audio file. */
#include "core/file.h"
#include "core/path.h"
#include "core/utf8.h"
#include "sources/columns.h"
#include "sources/corpus.h"

#include <stdlib.h>
#include <string.h>

static const char *const audio_folders[] = {"wavs", "Wavs", "WAVS", "wav", "audio", "clips"};

/* The files that answer to one id. Of several, the one in the fewest subfolders wins; a tie is ambiguous. */
typedef struct {
    size_t file, rival;
} match;

typedef struct {
    tp_source_corpus *corpus;
    tp_table table;
    tp_columns columns;
    tp_table_row row;
    tp_buf base;     /* the folder that ids with a path start from */
    tp_buf searched; /* for messages */
    tp_names ids;
    match *matches; /* [ids.count] */
    size_t matches_capacity, n_files_indexed;
    size_t n_unlike, first_unlike_line; /* rows whose third cell was taken for normalized text on the others' word */
    size_t n_quoted, first_quoted_line; /* rows with has_kept_quoting */
    tp_buf id, path, scratch;
} reader;

static size_t depth_of(const tp_source_file *file) {
    size_t depth = 0;
    for (const char *c = file->name; *c; c++) depth += *c == '/';
    return depth;
}

static tp_status add_id(reader *r, const char *id, size_t file, tp_error *err) {
    size_t index, n_ids = r->ids.count;
    if (!tp_grow(&r->matches, &r->matches_capacity, n_ids + 1, sizeof *r->matches)) return tp_fail_memory(err);
    TP_TRY(tp_names_add(&r->ids, id, &index, err));
    const tp_source_file *files = r->corpus->files.items;
    match *m = &r->matches[index];
    if (index == n_ids || depth_of(&files[file]) < depth_of(&files[m->file]))
        *m = (match){file, TP_NO_INDEX};
    else if (depth_of(&files[file]) == depth_of(&files[m->file]))
        m->rival = file;
    return TP_OK;
}

/* A file answers to its absolute path and to each tail of its name, with or without the extension. */
static tp_status index_file(reader *r, size_t index, tp_error *err) {
    const tp_source_file *file = &r->corpus->files.items[index];
    TP_TRY(tp_source_fold_name(file->path, &r->scratch, err));
    TP_TRY(add_id(r, r->scratch.data, index, err));
    tp_buf_truncate(&r->scratch, (size_t)(tp_path_extension(r->scratch.data) - r->scratch.data));
    TP_TRY(add_id(r, r->scratch.data, index, err));
    for (size_t start = 0; file->stem[start]; start++) {
        if (start > 0 && file->stem[start - 1] != '/') continue;
        TP_TRY(add_id(r, file->name + start, index, err));
        TP_TRY(add_id(r, file->stem + start, index, err));
    }
    return TP_OK;
}

static tp_status list_audio(reader *r, const char *folder, bool recursive, tp_error *err) {
    tp_source_files *files = &r->corpus->files;
    TP_TRY(tp_source_list(files, folder, recursive, &r->corpus->warnings, err));
    for (; r->n_files_indexed < files->count; r->n_files_indexed++)
        if (files->items[r->n_files_indexed].is_audio) TP_TRY(index_file(r, r->n_files_indexed, err));
    return TP_OK;
}

static tp_status list_usual_places(reader *r, tp_error *err) {
    const char *audio_dir = r->corpus->request->options.audio_dir;
    TP_TRY(audio_dir ? tp_path_join("", audio_dir, &r->base, err)
                     : tp_path_folder(r->corpus->table_path, &r->base, err));
    tp_buf_puts(&r->searched, r->base.data);
    TP_TRY(list_audio(r, r->base.data, audio_dir != NULL, err));
    for (size_t i = 0; i < TP_COUNT(audio_folders) && !audio_dir; i++) {
        TP_TRY(tp_path_join(r->base.data, audio_folders[i], &r->path, err));
        if (!tp_is_folder(r->path.data)) continue;
        tp_buf_printf(&r->searched, " or %s", r->path.data);
        TP_TRY(list_audio(r, r->path.data, true, err));
    }
    return tp_buf_status(&r->searched, err);
}

/* An id that names a.wav also finds a.flac, since corpora are converted and their metadata is not. May shorten `id`. */
static match look_up(const reader *r, tp_buf *id) {
    size_t index = tp_names_find(&r->ids, id->data);
    if (index == TP_NO_INDEX && tp_source_has_audio_extension(id->data)) {
        tp_buf_truncate(id, (size_t)(tp_path_extension(id->data) - id->data));
        index = tp_names_find(&r->ids, id->data);
    }
    return index == TP_NO_INDEX ? (match){TP_NO_INDEX, TP_NO_INDEX} : r->matches[index];
}

/* Follows an id that is a path, which may lead to a folder that has not been listed. */
static tp_status follow_path(reader *r, match *found, tp_error *err) {
    TP_TRY(tp_path_expand_home(r->id.data, &r->path, err));
    TP_TRY(tp_path_join(r->base.data, r->path.data, &r->scratch, err));
    TP_TRY(tp_path_folder(r->scratch.data, &r->path, err));
    if (!tp_is_folder(r->path.data)) return TP_OK;
    TP_TRY(tp_path_real(r->path.data, &r->path, err));
    TP_TRY(list_audio(r, r->path.data, false, err));
    TP_TRY(tp_path_join(r->path.data, tp_path_name(r->id.data), &r->scratch, err));
    TP_TRY(tp_source_fold_name(r->scratch.data, &r->path, err));
    *found = look_up(r, &r->path);
    return TP_OK;
}

static tp_status find_audio(reader *r, const char *id, match *found, tp_error *err) {
    *found = (match){TP_NO_INDEX, TP_NO_INDEX};
    TP_TRY(tp_source_fold_name(id, &r->id, err));
    if (strchr(r->id.data, '/')) TP_TRY(follow_path(r, found, err));
    if (found->file == TP_NO_INDEX) *found = look_up(r, &r->id);
    return TP_OK;
}

static const char *cell(const reader *r, int role) {
    return r->columns.of[role] == TP_NO_INDEX ? "" : r->row.cells[r->columns.of[role]];
}

static const char *keep_cell(reader *r, int role) {
    return cell(r, role)[0] ? tp_strings_add(&r->corpus->strings, "%s", cell(r, role)) : NULL;
}

/* Tokenizers have no symbol for a no-break space, and would join the words around it. */
static const char *keep_text(reader *r, int role) {
    static const char no_break[] = "\u00a0";
    const char *text = cell(r, role), *space;
    if (!text[0]) return NULL;
    tp_buf_clear(&r->scratch);
    for (; (space = strstr(text, no_break)); text = space + strlen(no_break))
        tp_buf_printf(&r->scratch, "%.*s ", (int)(space - text), text);
    r->corpus->strings.failed |= r->scratch.failed;
    return tp_strings_add(&r->corpus->strings, "%s%s", tp_buf_text(&r->scratch), text);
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

static tp_status attach_audio(reader *r, tp_source_clip *clip, match found, tp_error *err) {
    const char *id = cell(r, TP_COLUMN_ID);
    if (found.file == TP_NO_INDEX)
        return tp_source_leave_out(clip, "audio_missing", err,
                                   "no audio for \"%.*s\" in %s; correct the id, or give --audio-dir", TP_CUT(id, 200),
                                   r->searched.data);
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
    if (clip->code || first == TP_NO_INDEX) return TP_OK;
    if (!r->corpus->clips[first].audio || !r->corpus->clips[first].text) {
        file->clip = index; /* the earlier row claimed nothing about it */
        return TP_OK;
    }
    return leave_out_repeat(&r->corpus->clips[first], clip, err);
}

static tp_status take_cells(reader *r, tp_source_clip *clip, size_t n_columns, tp_error *err) {
    if (r->row.has_open_quote)
        return tp_source_leave_out(clip, "bad_row", err,
                                   "a quoted cell does not end at a comma on this line; mend its quotes");
    if (r->row.n_cells > n_columns)
        return tp_source_leave_out(
            clip, "bad_row", err, "it has %zu cells where the file has %zu columns; take the separator out of its text",
            r->row.n_cells, n_columns);
    clip->normalized_text = keep_text(r, TP_COLUMN_NORMALIZED);
    clip->text = cell(r, TP_COLUMN_TEXT)[0] ? keep_text(r, TP_COLUMN_TEXT) : clip->normalized_text;
    clip->speaker = keep_cell(r, TP_COLUMN_SPEAKER);
    if (!clip->text)
        return tp_source_leave_out(clip, "text_missing", err, "\"%.*s\" has no text; add it after the separator",
                                   TP_CUT(cell(r, TP_COLUMN_ID), 200));
    if (r->columns.of[TP_COLUMN_SPEAKER] != TP_NO_INDEX && !clip->speaker)
        return tp_source_leave_out(clip, "speaker_missing", err, "its speaker is empty; fill it in");
    if (!r->columns.is_named && clip->normalized_text && !strpbrk(clip->text, "0123456789") &&
        !tp_texts_are_alike(clip->text, clip->normalized_text) && r->n_unlike++ == 0)
        r->first_unlike_line = clip->line;
    return TP_OK;
}

/* Splits a line, and gives the number of cells that it may have. */
static tp_status split_row(reader *r, size_t index, size_t *n_columns, tp_error *err) {
    *n_columns = r->columns.count;
    TP_TRY(tp_table_split(&r->table, index, SIZE_MAX, &r->row, err));
    if (r->row.n_cells <= *n_columns) return TP_OK;
    if (!r->columns.is_named && r->row.n_cells == 3 && tp_texts_are_alike(r->row.cells[1], r->row.cells[2])) {
        *n_columns = 3;
        return TP_OK;
    }
    bool is_text_last = r->columns.of[TP_COLUMN_TEXT] == *n_columns - 1;
    return is_text_last ? tp_table_split(&r->table, index, *n_columns - 1, &r->row, err) : TP_OK;
}

static bool has_odd_quotes(const char *line) {
    bool is_odd = false;
    for (; *line; line++) is_odd ^= *line == '"';
    return is_odd;
}

/* A line that names no audio, and closes a quote left open by the row above, is the rest of that row's text. */
static tp_status leave_out_broken_row(reader *r, size_t index, tp_error *err) {
    const tp_table_line *line = &r->table.lines[index];
    if (r->corpus->n_clips == 0 || !has_odd_quotes(line->text) || !has_odd_quotes(line[-1].text)) return TP_OK;
    return tp_source_leave_out(&r->corpus->clips[r->corpus->n_clips - 1], "bad_row", err,
                               "its quoted text seems to go on in line %zu; put the row on one line", line->number);
}

static tp_status read_row(reader *r, size_t index, tp_error *err) {
    const tp_table_line *line = &r->table.lines[index];
    size_t n_columns;
    match found;
    TP_TRY(split_row(r, index, &n_columns, err));
    TP_TRY(find_audio(r, cell(r, TP_COLUMN_ID), &found, err));
    bool is_above_header = r->columns.header != TP_NO_INDEX && index < r->columns.header;
    if (found.file == TP_NO_INDEX && r->corpus->n_clips == 0 && (is_above_header || r->row.n_cells < 2)) {
        tp_strings_add(&r->corpus->warnings, "%s:%zu: \"%.*s\" is taken for a title", r->corpus->table_path,
                       line->number, TP_CUT(line->text, 80));
        return TP_OK;
    }
    if (found.file == TP_NO_INDEX) TP_TRY(leave_out_broken_row(r, index, err));
    tp_source_clip *clip;
    TP_TRY(tp_source_add_clip(r->corpus, &clip, err));
    clip->line = line->number;
    if (r->row.has_kept_quoting && r->n_quoted++ == 0) r->first_quoted_line = line->number;
    TP_TRY(take_cells(r, clip, n_columns, err));
    return attach_audio(r, clip, found, err);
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

static tp_status read_all(reader *r, tp_error *err) {
    tp_source_corpus *corpus = r->corpus;
    TP_TRY(tp_table_read(corpus->table_path, corpus->encoding, &r->table, err));
    TP_TRY(tp_columns_find(&r->table, corpus->table_path, corpus->request->options.columns, &r->columns,
                           &corpus->warnings, err));
    TP_TRY(list_usual_places(r, err));
    for (size_t i = 0; i < r->table.n_lines; i++)
        if (i != r->columns.header) TP_TRY(read_row(r, i, err));
    if (r->n_unlike > 0)
        tp_strings_add(
            &corpus->warnings,
            "%s:%zu: the normalized text is unlike the text (rows like this: %zu); check for a stray separator",
            corpus->table_path, r->first_unlike_line, r->n_unlike);
    if (r->n_quoted > 0)
        tp_strings_add(&corpus->warnings,
                       "%s:%zu: its quotes look like a CSV writer's, and were kept as text (rows like this: %zu); if "
                       "they are not spoken text, write the file with tabs, or without quoting",
                       corpus->table_path, r->first_quoted_line, r->n_quoted);
    return add_unlisted_audio(corpus, err);
}

tp_status tp_source_read_metadata(tp_source_corpus *corpus, tp_error *err) {
    reader r = {.corpus = corpus};
    tp_status status = read_all(&r, err);
    tp_buf *buffers[] = {&r.row.storage, &r.base, &r.searched, &r.id, &r.path, &r.scratch};
    for (size_t i = 0; i < TP_COUNT(buffers); i++) tp_buf_free(buffers[i]);
    tp_table_free(&r.table);
    tp_names_free(&r.ids);
    free(r.matches);
    return status;
}
