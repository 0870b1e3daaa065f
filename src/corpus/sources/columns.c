#include "corpus/sources/columns.h"

#include "base/utf8.h"

#include <ctype.h>
#include <string.h>

enum { MAX_LINES_ABOVE_HEADER = 10, MAX_NAME_BYTES = 40, N_TRIGRAM_BINS = 4096 };

/* In lower case and without punctuation. Where a header has two for one role, the earlier wins: "path" over "id". */
static const char *const role_names[TP_N_COLUMN_ROLES] = {
    [TP_COLUMN_ID] = " audiofilepath audiopath audiofile audiofilename wavfilename wavpath wavfile filepath filename"
                     " path file wav audio fileid audioid clipid clip utteranceid uttid utt id name ",
    [TP_COLUMN_TEXT] = " text transcript transcription sentence rawtext originaltext original utterance prompt ",
    [TP_COLUMN_NORMALIZED] = " normalizedtext textnormalized normalisedtext normalizedtranscript"
                             " normalizedtranscription normalisedtranscription normtext normalized normalised ",
    [TP_COLUMN_SPEAKER] = " speaker speakername speakerid spk spkid clientid voice ",
    [TP_COLUMN_SUBSET] = " subset split set partition ",
    [TP_COLUMN_START] = " start starttime begin ",
    [TP_COLUMN_END] = " end endtime stop "};

static const tp_columns no_columns = {
    {TP_NO_INDEX, TP_NO_INDEX, TP_NO_INDEX, TP_NO_INDEX, TP_NO_INDEX, TP_NO_INDEX, TP_NO_INDEX}, .header = TP_NO_INDEX};

/* Where `name` stands among the role's names, or NULL. */
static const char *find_name(int role, const char *name) {
    char word[MAX_NAME_BYTES + 3] = " ";
    size_t size = 1;
    for (; *name && size <= MAX_NAME_BYTES; name++)
        if (!ispunct((unsigned char)*name) && *name != ' ') word[size++] = (char)tolower((unsigned char)*name);
    word[size] = ' ';
    return strstr(role_names[role], word);
}

static bool is_used(const tp_columns *columns, size_t cell) {
    for (int role = 0; role < TP_N_COLUMN_ROLES; role++)
        if (columns->of[role] == cell) return true;
    return false;
}

static tp_columns name_columns(const tp_table_row *names) {
    tp_columns columns = no_columns;
    for (int role = 0; role < TP_N_COLUMN_ROLES; role++) {
        const char *best = NULL;
        for (size_t i = 0; i < names->n_cells; i++) {
            const char *found = find_name(role, names->cells[i]);
            if (found && (!best || found < best)) best = found, columns.of[role] = i;
        }
    }
    columns.count = names->n_cells;
    columns.is_named = true;
    return columns;
}

static bool is_complete(const tp_columns *columns) {
    return columns->of[TP_COLUMN_ID] != TP_NO_INDEX &&
           (columns->of[TP_COLUMN_TEXT] != TP_NO_INDEX || columns->of[TP_COLUMN_NORMALIZED] != TP_NO_INDEX);
}

static tp_status find_header(const tp_table *table, tp_table_row *row, tp_columns *columns, tp_error *err) {
    for (size_t i = 0; i < table->n_lines && i <= MAX_LINES_ABOVE_HEADER; i++) {
        TP_TRY(tp_table_split(table, i, SIZE_MAX, row, err));
        tp_columns named = name_columns(row);
        if (!is_complete(&named)) continue;
        *columns = named;
        columns->header = i;
        break;
    }
    return TP_OK;
}

static tp_status take_given(const char *given, tp_table_row *row, tp_columns *columns, tp_error *err) {
    tp_table list = {.lines = &(tp_table_line){given}, .n_lines = 1, .separator = strchr(given, '|') ? '|' : ','};
    TP_TRY(tp_table_split(&list, 0, SIZE_MAX, row, err));
    size_t header = columns->header;
    *columns = name_columns(row);
    columns->header = header;
    bool is_valid = is_complete(columns);
    for (size_t i = 0; i < row->n_cells; i++) is_valid &= is_used(columns, i) || strcmp(row->cells[i], "skip") == 0;
    if (is_valid) return TP_OK;
    return tp_fail(
        err, TP_ERR_USAGE, "bad_option",
        "--columns %s: name each column as id, text, normalized, speaker, subset or skip, with id and text once "
        "each; for example id,speaker,text",
        given);
}

/* Adds `step` to each trigram's bin, and counts the trigrams, and in *n_shared those that met one of the other text. */
static size_t tally_trigrams(const char *text, int *bins, int step, size_t *n_shared) {
    size_t count = 0;
    for (uint32_t window = 0; *text; text++) {
        unsigned char c = (unsigned char)*text;
        if (c < 128 && !isalpha(c)) continue;
        window = (window << 8 | (uint32_t)tolower(c)) & 0xffffff;
        int *bin = &bins[(window * 2654435761U >> 16) % N_TRIGRAM_BINS];
        *n_shared += *bin * step < 0;
        *bin += step;
        count++;
    }
    return count;
}

bool tp_texts_are_alike(const char *a, const char *b) {
    if (strcmp(a, b) == 0) return true;
    int bins[N_TRIGRAM_BINS] = {0};
    size_t n_shared = 0, total = tally_trigrams(a, bins, 1, &n_shared);
    total += tally_trigrams(b, bins, -1, &n_shared);
    return n_shared > 0 && 4 * n_shared >= total;
}

/* Most rows decide. A third column is the normalized text only if it reads like the second: id|speaker|text and
 * id|text|speaker are as common, and taking either for LJSpeech's would train on names. */
static tp_status infer(const tp_table *table, const char *path, tp_table_row *row, tp_columns *columns, tp_error *err) {
    size_t n_two = 0, n_alike = 0, n_other = 0, example = 0;
    for (size_t i = 0; i < table->n_lines; i++) {
        TP_TRY(tp_table_split(table, i, SIZE_MAX, row, err));
        if (row->n_cells == 2)
            n_two++;
        else if (row->n_cells == 3 && (!row->cells[1][0] || tp_texts_are_alike(row->cells[1], row->cells[2])))
            n_alike++;
        else if (row->n_cells > 2)
            n_other++, example = i;
    }
    if (n_other > 0 && n_other >= n_two + n_alike)
        return tp_fail(
            err, TP_ERR_DATA, "ambiguous_columns",
            "%s:%zu: \"%.*s\" is not id|text or id|text|normalized text, and no header says what its "
            "columns are; if the separator has cut a text in two, write id|text with a bar, and otherwise "
            "name the columns, as in --columns id,speaker,text (the names are id, text, normalized, speaker and skip)",
            path, table->lines[example].number, TP_CUT(table->lines[example].text, 120));
    if (n_two + n_alike == 0)
        return tp_fail(err, TP_ERR_DATA, "bad_metadata",
                       "%s: no line has an id and a text; write id|text on each line, or give a folder of audio "
                       "and transcripts",
                       path);
    for (int role = TP_COLUMN_ID; role <= TP_COLUMN_NORMALIZED; role++) columns->of[role] = (size_t)role;
    columns->count = n_alike >= n_two ? 3 : 2;
    return TP_OK;
}

/* Under a header of ids and speakers alone, the speakers would pass for the texts. */
static tp_status refuse_textless_header(const tp_table *table, const char *path, tp_table_row *row, tp_error *err) {
    if (table->n_lines == 0) return TP_OK;
    TP_TRY(tp_table_split(table, 0, SIZE_MAX, row, err));
    tp_columns named = name_columns(row);
    if (named.of[TP_COLUMN_ID] == TP_NO_INDEX || named.of[TP_COLUMN_SPEAKER] == TP_NO_INDEX) return TP_OK;
    return tp_fail(err, TP_ERR_DATA, "ambiguous_columns",
                   "%s:%zu: the header \"%.*s\" names no text column; add one, or say which it is, as in --columns "
                   "id,speaker,text",
                   path, table->lines[0].number, TP_CUT(table->lines[0].text, 120));
}

static tp_status find(const tp_table *table, const char *path, const char *given, tp_table_row *row,
                      tp_columns *columns, tp_strings *warnings, tp_error *err) {
    TP_TRY(find_header(table, row, columns, err));
    if (given) return take_given(given, row, columns, err);
    if (columns->header == TP_NO_INDEX) {
        TP_TRY(refuse_textless_header(table, path, row, err));
        return infer(table, path, row, columns, err);
    }
    for (size_t i = 0; i < row->n_cells; i++)
        if (!is_used(columns, i) && row->cells[i][0])
            tp_strings_add(warnings, "%s: the column \"%s\" is not used; if it should be, give --columns", path,
                           row->cells[i]);
    return TP_OK;
}

tp_status tp_columns_find(const tp_table *table, const char *path, const char *given, tp_columns *columns,
                          tp_strings *warnings, tp_error *err) {
    tp_table_row row = {0};
    *columns = no_columns;
    tp_status status = find(table, path, given, &row, columns, warnings, err);
    tp_buf_free(&row.storage);
    return status;
}
