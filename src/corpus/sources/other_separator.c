#include "corpus/sources/other_separator.h"

#include "base/path.h"
#include "base/utf8.h"

#include <string.h>

enum { N_LINES_SAMPLED = 20, MAX_ID_BYTES = 1000, MAX_SEPARATOR_BYTES = 8 };

/* Not the quotes and brackets with which a text may start. */
static const char marks[] = "=:#~^*&@+<>-_/\\!$%|;,\t";

typedef struct {
    const tp_table *table;
    tp_audio_ids *ids;
    tp_table_row row;
    tp_buf id, folded;
} finder;

static tp_status names_audio(finder *f, const char *id, bool *result, tp_error *err) {
    TP_TRY(tp_source_fold_name(id, &f->folded, err));
    const char *name = tp_path_name(f->folded.data);
    *result = tp_source_has_audio_extension(name) || tp_names_find(&f->ids->names, name) != TP_NO_INDEX;
    return TP_OK;
}

static tp_status has_id_cell(finder *f, size_t index, bool *result, tp_error *err) {
    TP_TRY(tp_table_split(f->table, index, SIZE_MAX, &f->row, err));
    *result = false;
    for (size_t i = 0; i < f->row.n_cells && !*result; i++) TP_TRY(names_audio(f, f->row.cells[i], result, err));
    return TP_OK;
}

/* Sets *rest to what follows the longest start of the line that names audio, or to NULL. */
static tp_status skip_id(finder *f, const char *line, const char **rest, tp_error *err) {
    *rest = NULL;
    for (size_t size = 1; size < MAX_ID_BYTES && line[size]; size++) {
        bool is_id;
        if (line[size] != ' ' && !strchr(marks, line[size])) continue;
        tp_buf_clear(&f->id);
        tp_buf_append(&f->id, line, size);
        TP_TRY(tp_buf_status(&f->id, err));
        TP_TRY(names_audio(f, f->id.data, &is_id, err));
        if (is_id) *rest = line + size;
    }
    return TP_OK;
}

static tp_status refuse(finder *f, const tp_table_line *line, const char *rest, tp_error *err) {
    const char *start = rest + strspn(rest, " ");
    size_t size = strspn(start, marks);
    if (size > MAX_SEPARATOR_BYTES) size = MAX_SEPARATOR_BYTES;
    /* A dash between spaces keeps them, since ids and words have dashes too. */
    bool keeps_spaces = size > 0 && start > rest && start[size] == ' ' && strchr("-_/", *start);
    tp_buf_clear(&f->id);
    if (size > 0 && *start == '\t')
        tp_buf_puts(&f->id, "\\t");
    else
        tp_buf_printf(&f->id, keeps_spaces ? " %.*s " : "%.*s", size ? (int)size : 1, size ? start : " ");
    TP_TRY(tp_buf_status(&f->id, err));
    return tp_fail(err, TP_ERR_DATA, "bad_metadata",
                   "%s:%zu: in \"%.*s\", the audio's name is followed by \"%s\"; if that separates the columns, give "
                   "--separator '%s'",
                   f->ids->corpus->table_path, line->number, TP_CUT(line->text, 120), f->id.data, f->id.data);
}

static tp_status check(finder *f, tp_error *err) {
    const tp_table_line *example = NULL;
    const char *example_rest = NULL;
    size_t n_sound = 0, n_other = 0;
    for (size_t i = 0; i < f->table->n_lines && i < N_LINES_SAMPLED; i++) {
        const char *rest = NULL;
        bool is_sound;
        TP_TRY(has_id_cell(f, i, &is_sound, err));
        if (!is_sound) TP_TRY(skip_id(f, f->table->lines[i].text, &rest, err));
        /* In "1_2|text" with only 1.wav there, the separator is in order and the audio is missing. */
        bool is_in_id = rest && f->row.n_cells > 1 && strchr("|\t", f->table->separator[0]);
        n_sound += is_sound;
        if (!rest || is_in_id || n_other++ > 0) continue;
        example = &f->table->lines[i];
        example_rest = rest;
    }
    return example && n_other > n_sound ? refuse(f, example, example_rest, err) : TP_OK;
}

tp_status tp_refuse_other_separator(const tp_table *table, tp_audio_ids *ids, tp_error *err) {
    finder f = {table, ids};
    tp_status status = check(&f, err);
    tp_buf_free(&f.row.storage);
    tp_buf_free(&f.id);
    tp_buf_free(&f.folded);
    return status;
}
