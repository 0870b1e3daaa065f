#include "corpus/sources/columns.h"

#include "base/utf8.h"
#include "corpus/sources/files.h"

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
    [TP_COLUMN_END] = " end endtime stop ",
    [TP_COLUMN_LANGUAGE] = " language locale lang "};

static const char idle_names[] = " accent accents age downvotes duration gender segment sentencedomain sentenceid"
                                 " upvotes variant ";

static const tp_columns no_columns = {
    {TP_NO_INDEX, TP_NO_INDEX, TP_NO_INDEX, TP_NO_INDEX, TP_NO_INDEX, TP_NO_INDEX, TP_NO_INDEX, TP_NO_INDEX},
    .header = TP_NO_INDEX};

/* Where `name` stands in one of the lists above, or NULL. */
static const char *find_name(const char *names, const char *name) {
    char word[MAX_NAME_BYTES + 3] = " ";
    size_t size = 1;
    for (; *name && size <= MAX_NAME_BYTES; name++)
        if (!ispunct((unsigned char)*name) && *name != ' ') word[size++] = (char)tolower((unsigned char)*name);
    word[size] = ' ';
    return strstr(names, word);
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
            const char *found = find_name(role_names[role], names->cells[i]);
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

bool tp_columns_name(const tp_table_row *names, tp_columns *columns) {
    *columns = name_columns(names);
    return is_complete(columns);
}

bool tp_columns_is_overlooked(const tp_columns *columns, const tp_table_row *names, size_t cell) {
    return !is_used(columns, cell) && names->cells[cell][0] && !find_name(idle_names, names->cells[cell]);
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
    tp_table list = {.lines = &(tp_table_line){given}, .n_lines = 1, .separator = strchr(given, '|') ? "|" : ","};
    TP_TRY(tp_table_split(&list, 0, SIZE_MAX, row, err));
    size_t header = columns->header;
    *columns = name_columns(row);
    columns->header = header;
    bool is_valid = is_complete(columns);
    for (size_t i = 0; i < row->n_cells; i++) is_valid &= is_used(columns, i) || strcmp(row->cells[i], "skip") == 0;
    if (is_valid) return TP_OK;
    return tp_fail(err, TP_ERR_USAGE, "bad_option",
                   "--columns %s: name each column as id, text, normalized, speaker, language, subset or skip, with id "
                   "and text once "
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

/* VITS's lists are path|speaker number|text. A corpus of spoken numbers has the same look in LJSpeech's form, but there
 * a number has one text, of few words. `numbers` collects each number, alone and with its text. */
static tp_status has_speaker_numbers(const tp_table *table, tp_table_row *row, tp_names *numbers, tp_buf *pair,
                                     bool *result, tp_error *err) {
    size_t n_numbered = 0, n_other = 0, n_texts = 0;
    bool is_text_longer = false, has_two_texts = false;
    for (size_t i = 0; i < table->n_lines; i++) {
        TP_TRY(tp_table_split(table, i, SIZE_MAX, row, err));
        size_t n_digits = strspn(row->cells[1], "0123456789"), n_words = 1;
        bool is_numbered = n_digits > 0 && !row->cells[1][n_digits] && tp_source_has_audio_extension(row->cells[0]);
        n_other += !is_numbered && row->n_cells > 1;
        if (!is_numbered || row->n_written_cells < 3 || row->n_cells > 3) continue;
        n_numbered++;
        if (row->n_cells < 3) continue;
        n_texts++;
        for (const char *c = row->cells[2]; *c; c++) n_words += *c == ' ';
        is_text_longer |= n_words > 2 * n_digits;
        tp_buf_clear(pair);
        tp_buf_printf(pair, "%s %s", row->cells[1], row->cells[2]);
        TP_TRY(tp_buf_status(pair, err));
        has_two_texts |=
            tp_names_find(numbers, row->cells[1]) != TP_NO_INDEX && tp_names_find(numbers, pair->data) == TP_NO_INDEX;
        TP_TRY(tp_names_add(numbers, row->cells[1], NULL, err));
        TP_TRY(tp_names_add(numbers, pair->data, NULL, err));
    }
    *result = n_numbered > n_other && (is_text_longer || has_two_texts || n_texts == 0);
    return TP_OK;
}

static tp_status infer_vits(const tp_table *table, tp_table_row *row, tp_columns *columns, tp_error *err) {
    tp_names numbers = {0};
    tp_buf pair = {0};
    bool is_vits = false;
    tp_status status =
        table->separator[0] == '|' ? has_speaker_numbers(table, row, &numbers, &pair, &is_vits, err) : TP_OK;
    tp_names_free(&numbers);
    tp_buf_free(&pair);
    if (is_vits) *columns = name_columns(&(tp_table_row){.cells = {"id", "speaker", "text"}, .n_cells = 3});
    return status;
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
        TP_TRY(infer_vits(table, row, columns, err));
        return columns->is_named ? TP_OK : infer(table, path, row, columns, err);
    }
    for (size_t i = 0; i < row->n_cells && warnings; i++)
        if (tp_columns_is_overlooked(columns, row, i))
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
