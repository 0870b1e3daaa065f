#include "corpus/sources/broken_rows.h"

#include "text/unicode.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

enum { MAX_SHAPE_BYTES = 64 };

typedef struct {
    const tp_table *table;
    const tp_columns *columns;
    tp_line_facts *lines;
    size_t *n_lines_of_file;
    tp_names shapes;         /* of the ids that name audio */
    size_t n_rows, n_spaced; /* lines that name audio, and those of them with a space after the first separator */
    tp_table_row row, above;
    tp_buf joined;
} finder;

/* The next letter in lower case, or 0 at the end. A Roman numeral is passed over like any other. */
static int32_t next_letter(const char **text) {
    while (**text) {
        int32_t c = tp_utf8_next(text);
        size_t numeral_bytes = c == ' ' ? strspn(*text, "IVXLC") : 0;
        if (!isalpha((unsigned char)(*text)[numeral_bytes]) && (unsigned char)(*text)[numeral_bytes] < 128)
            *text += numeral_bytes;
        if (tp_is_letter(c)) return utf8proc_tolower(c);
    }
    return 0;
}

bool tp_text_is_spelled_out(const char *written, const char *spoken) {
    bool must_match = *written && tp_is_letter(tp_utf8_next(&(const char *){written})); /* both start alike */
    for (int32_t letter; (letter = next_letter(&written)); must_match = false)
        for (int32_t other; (other = next_letter(&spoken)) != letter;)
            if (!other || must_match) return false;
    return true;
}

/* One character for each run of a kind: "LJ001-0002" has the shape "A9-9". */
static void shape_of(const char *id, char *shape) {
    size_t size = 0;
    for (; *id && size + 1 < MAX_SHAPE_BYTES; id++) {
        unsigned char c = (unsigned char)*id;
        char kind = (char)(c > 127 ? 'u' : isdigit(c) ? '9' : isupper(c) ? 'A' : islower(c) ? 'a' : c);
        if (size == 0 || shape[size - 1] != kind) shape[size++] = kind;
    }
    shape[size] = '\0';
}

/* Whether it is the shape of a name such as "p225" or "ann/001", which unlike "19th" is seldom a word in a sentence. */
static bool is_code(const char *shape) {
    const char *digits = strrchr(shape, '9'), *letters = strpbrk(shape, "Aa");
    return !strchr(shape, ' ') && (strchr(shape, '_') || (digits && letters && letters < digits));
}

static bool ends_sentence(const char *text) {
    size_t size = strlen(text);
    while (size > 0 && strchr("\"')", text[size - 1])) size--;
    return size > 0 && strchr(".!?", text[size - 1]);
}

static bool starts_with_capital(const char *text) {
    text += strspn(text, "\"'(");
    return *text && utf8proc_category(tp_utf8_next(&text)) == UTF8PROC_CATEGORY_LU;
}

static const char *text_of(const finder *f, const tp_table_row *row) {
    size_t cell = f->columns->of[TP_COLUMN_TEXT];
    return row->cells[cell < row->n_cells ? cell : row->n_cells ? row->n_cells - 1 : 0];
}

/* In "id|in being" and "modern|in being modern", the second line completes the text and then repeats it. */
static bool repeats_text_above(finder *f) {
    tp_buf_clear(&f->joined);
    tp_buf_printf(&f->joined, "%s %s", text_of(f, &f->above), f->row.cells[0]);
    return f->above.n_cells < 3 && tp_texts_are_alike(tp_buf_text(&f->joined), f->row.cells[1]);
}

/* For a line with words where the id should be. They are an id if the sentence above cannot go on with them. */
static bool words_go_on(const finder *f, const char *id, bool is_shape_known) {
    bool is_above_whole = ends_sentence(text_of(f, &f->above));
    if (is_shape_known) return !is_above_whole && !starts_with_capital(text_of(f, &f->row));
    return !is_above_whole || !id[0] || id[strspn(id, "abcdefghijklmnopqrstuvwxyz-")];
}

/* A comment, a rule such as "---", or the header again, as in files that were joined. */
static bool is_aside(const finder *f, const char *line) {
    size_t header = f->columns->header;
    return (line[0] == '#' && !isdigit((unsigned char)line[1])) || strncmp(line, "//", 2) == 0 ||
           !line[strspn(line, "-=*_` ")] || (header != TP_NO_INDEX && strcmp(line, f->table->lines[header].text) == 0);
}

static bool is_fragment(finder *f, size_t index) {
    const tp_table_row *row = &f->row;
    const char *id = row->cells[f->columns->of[TP_COLUMN_ID]];
    char shape[MAX_SHAPE_BYTES];
    shape_of(id, shape);
    bool is_shape_known = tp_names_find(&f->shapes, shape) != TP_NO_INDEX;
    if (tp_source_has_audio_extension(id) || (is_shape_known && is_code(shape))) return false;
    bool is_prose = row->n_written_cells == 1 || (row->is_spaced[0] && 2 * f->n_spaced <= f->n_rows);
    /* Where ids are numbers or words, a sentence may go on with one that has a row of its own. */
    size_t file = f->lines[index].audio.file;
    if (file != TP_NO_INDEX) return is_prose && f->n_lines_of_file[file] > 1;
    if (is_prose) return true;
    if (is_shape_known && strpbrk(shape, "9/\\")) return false;
    if ((f->columns->is_named && row->n_written_cells < f->columns->count) || repeats_text_above(f)) return true;
    return !is_code(shape) && words_go_on(f, id, is_shape_known);
}

static tp_status learn_ids(finder *f, tp_error *err) {
    for (size_t i = 0; i < f->table->n_lines; i++) {
        if (f->lines[i].audio.file == TP_NO_INDEX) continue;
        char shape[MAX_SHAPE_BYTES];
        TP_TRY(tp_table_split(f->table, i, SIZE_MAX, &f->row, err));
        shape_of(f->row.cells[f->columns->of[TP_COLUMN_ID]], shape);
        TP_TRY(tp_names_add(&f->shapes, shape, NULL, err));
        f->n_lines_of_file[f->lines[i].audio.file]++;
        f->n_rows++;
        f->n_spaced += f->row.is_spaced[0];
    }
    return TP_OK;
}

/* A fragment is the end of the row above, unless rows end with their id. It is the start of the row below if rows start
 * with their text. */
static tp_status mark_fragments(finder *f, tp_error *err) {
    const size_t *of = f->columns->of, first = f->columns->header == TP_NO_INDEX ? 0 : f->columns->header + 1;
    bool is_text_first = of[TP_COLUMN_TEXT] == 0 || of[TP_COLUMN_NORMALIZED] == 0;
    bool is_id_last = of[TP_COLUMN_ID] + 1 == f->columns->count;
    size_t above = TP_NO_INDEX; /* the last line that holds text, so never a title */
    for (size_t i = first; i < f->table->n_lines && f->n_rows > 0; i++) {
        tp_line_facts *line = &f->lines[i];
        size_t file = line->audio.file;
        if (file == TP_NO_INDEX && is_aside(f, f->table->lines[i].text)) continue;
        if (is_text_first && above != TP_NO_INDEX && f->lines[above].is_fragment)
            line->fragment_line = f->table->lines[above].number;
        if ((file == TP_NO_INDEX || f->n_lines_of_file[file] > 1) && (is_text_first || above != TP_NO_INDEX)) {
            TP_TRY(tp_table_split(f->table, i, SIZE_MAX, &f->row, err));
            TP_TRY(tp_table_split(f->table, above == TP_NO_INDEX ? i : above, SIZE_MAX, &f->above, err));
            line->is_fragment = is_fragment(f, i);
        }
        if (line->is_fragment && above != TP_NO_INDEX && !is_id_last)
            f->lines[above].fragment_line = f->table->lines[i].number;
        if (above != TP_NO_INDEX || line->is_fragment || strstr(f->table->lines[i].text, f->table->separator))
            above = i;
    }
    return tp_buf_status(&f->joined, err);
}

tp_status tp_find_broken_rows(const tp_table *table, const tp_columns *columns, size_t n_files, tp_line_facts *lines,
                              tp_error *err) {
    finder f = {table, columns, lines, .n_lines_of_file = calloc(n_files + 1, sizeof(size_t))};
    tp_status status = f.n_lines_of_file ? learn_ids(&f, err) : tp_fail_memory(err);
    if (status == TP_OK) status = mark_fragments(&f, err);
    free(f.n_lines_of_file);
    tp_names_free(&f.shapes);
    tp_buf_free(&f.row.storage);
    tp_buf_free(&f.above.storage);
    tp_buf_free(&f.joined);
    return status;
}
