/* Clips from a list of JSON objects, whose fields have the names that a header would give the columns. */
#include "base/words.h"
#include "corpus/manifest.h"
#include "corpus/sources/readers.h"
#include "corpus/sources/rows.h"

typedef struct {
    tp_rows rows;
    tp_manifest list;
    tp_entry entry;
    const char *fields[TP_N_COLUMN_ROLES]; /* the name for each role, or NULL */
    tp_names names;                        /* of all the fields that any object has */
    tp_buf values[TP_N_COLUMN_ROLES];
} reader;

/* A line that is no object is left for read_entry to report. */
static tp_status collect_names(reader *r, tp_error *err) {
    for (size_t i = 0; i < r->list.n_lines; i++) {
        tp_status status = tp_entry_parse_json(&r->list, i, &r->entry, err);
        if (status == TP_ERR_DATA) continue;
        TP_TRY(status);
        for (const cJSON *field = r->entry.root->child; field && field->string; field = field->next)
            if (r->names.count < TP_TABLE_MAX_CELLS) TP_TRY(tp_names_add(&r->names, field->string, NULL, err));
    }
    return TP_OK;
}

static tp_status choose_fields(reader *r, tp_error *err) {
    tp_source_corpus *corpus = r->rows.corpus;
    TP_TRY(collect_names(r, err));
    if (r->names.count == 0)
        return tp_fail(err, TP_ERR_DATA, "bad_metadata",
                       "%s: no line is a JSON object; write {\"file_name\": \"a.wav\", \"text\": \"Hello.\"} on each",
                       corpus->table_path);
    tp_table_row header = {.n_cells = r->names.count};
    for (size_t i = 0; i < r->names.count; i++) header.cells[i] = tp_names_at(&r->names, i);
    tp_columns columns;
    if (!tp_columns_name(&header, &columns))
        return tp_fail(err, TP_ERR_DATA, "ambiguous_columns",
                       "%s: none of its fields is named for the %s; call that field %s", corpus->table_path,
                       columns.of[TP_COLUMN_ID] == TP_NO_INDEX ? "audio" : "text",
                       columns.of[TP_COLUMN_ID] == TP_NO_INDEX ? "file_name" : "text");
    for (int role = 0; role < TP_N_COLUMN_ROLES; role++)
        if (columns.of[role] != TP_NO_INDEX) r->fields[role] = header.cells[columns.of[role]];
    for (size_t i = 0; i < header.n_cells; i++)
        if (tp_columns_is_overlooked(&columns, &header, i) && strcmp(header.cells[i], "offset") != 0)
            tp_strings_add(&corpus->warnings, "%s: the field \"%s\" is not used", corpus->table_path, header.cells[i]);
    return TP_OK;
}

/* Sets *text to a field's string or number. Hugging Face exports audio as {"path": ...}. */
static tp_status take_value(reader *r, int role, const char **text, tp_error *err) {
    const cJSON *value = tp_entry_field(&r->entry, r->fields[role]);
    tp_buf *copy = &r->values[role];
    if (role == TP_COLUMN_ID && cJSON_IsObject(value)) value = cJSON_GetObjectItemCaseSensitive(value, "path");
    tp_buf_clear(copy);
    if (tp_json_is_whole(value))
        tp_buf_printf(copy, "%.0f", value->valuedouble);
    else if (cJSON_IsNumber(value))
        tp_put_double(copy, value->valuedouble);
    else if (cJSON_IsString(value))
        tp_buf_puts(copy, value->valuestring);
    *text = copy->size && !copy->failed ? tp_trim_spaces(copy->data) : "";
    return tp_buf_status(copy, err);
}

/* Sets *is_row unless the line is no JSON object, which `err` then describes. */
static tp_status parse_row(reader *r, size_t index, tp_row *row, bool *is_row, tp_error *err) {
    tp_status status = tp_entry_parse_json(&r->list, index, &r->entry, err);
    *is_row = status == TP_OK;
    if (status != TP_OK) return status == TP_ERR_DATA ? TP_OK : status;
    for (int role = 0; role < TP_N_COLUMN_ROLES; role++)
        if (r->fields[role]) TP_TRY(take_value(r, role, &row->of[role], err));
    return TP_OK;
}

/* As in NeMo's manifests, `offset` makes the clip a stretch of its file. */
static tp_status take_offset(const reader *r, tp_source_clip *clip, tp_error *err) {
    const cJSON *offset = tp_entry_field(&r->entry, "offset"), *duration = tp_entry_field(&r->entry, "duration");
    if (!offset || cJSON_IsNull(offset)) return TP_OK;
    if (!(cJSON_GetNumberValue(offset) >= 0 && cJSON_GetNumberValue(duration) > 0))
        return tp_source_leave_out(clip, "bad_row", err, "give its offset and its duration as numbers of seconds");
    clip->has_offset = true;
    clip->offset_s = offset->valuedouble;
    clip->length_s = duration->valuedouble;
    return TP_OK;
}

static tp_status read_entry(reader *r, size_t index, tp_error *err) {
    tp_source_clip *clip;
    tp_row row = {0};
    bool is_row;
    TP_TRY(tp_rows_add(&r->rows, r->list.lines[index].number, &clip, err));
    TP_TRY(parse_row(r, index, &row, &is_row, err));
    if (!is_row) return tp_source_leave_out(clip, "bad_row", err, "%s", err->message);
    for (int role = 0; role < TP_N_COLUMN_ROLES; role++)
        if (row.of[role] && !tp_source_is_utf8(row.of[role]))
            return tp_source_leave_out(clip, "bad_row", err, "its \"%s\" holds half of a character; write it again",
                                       r->fields[role]);
    TP_TRY(take_offset(r, clip, err));
    return tp_rows_find_and_take(&r->rows, &row, clip, err);
}

static tp_status read_all(reader *r, tp_error *err) {
    tp_source_corpus *corpus = r->rows.corpus;
    TP_TRY(tp_manifest_read(corpus->table_path, corpus->encoding, &r->list, err));
    TP_TRY(choose_fields(r, err));
    TP_TRY(tp_audio_ids_list(&r->rows.ids, corpus, err));
    for (size_t i = 0; i < r->list.n_lines; i++) {
        tp_row row = {0};
        bool is_row;
        TP_TRY(parse_row(r, i, &row, &is_row, err));
        if (row.of[TP_COLUMN_ID]) TP_TRY(tp_audio_ids_survey(&r->rows.ids, row.of[TP_COLUMN_ID], err));
    }
    for (size_t i = 0; i < r->list.n_lines; i++) TP_TRY(read_entry(r, i, err));
    return tp_rows_add_unlisted_audio(&r->rows, err);
}

tp_status tp_source_read_json_lines(tp_source_corpus *corpus, tp_error *err) {
    reader r = {.rows.corpus = corpus};
    tp_status status = read_all(&r, err);
    tp_rows_free(&r.rows);
    tp_manifest_free(&r.list);
    tp_entry_free(&r.entry);
    tp_names_free(&r.names);
    for (int role = 0; role < TP_N_COLUMN_ROLES; role++) tp_buf_free(&r.values[role]);
    return status;
}
