#include "corpus/id_table.h"

#include "base/path.h"
#include "base/text_file.h"
#include "base/utf8.h"
#include "corpus/manifest.h"
#include "text/pause.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_FILE_BYTES = 256 << 20 };

tp_status tp_id_table_set(tp_id_table *table, const char *name, int64_t id, tp_error *err) {
    size_t index;
    TP_TRY(tp_names_add(&table->names, name, &index, err));
    TP_TRY(tp_ints_resize(&table->ids, table->names.count, err));
    table->ids.data[index] = id;
    if (id >= table->size) table->size = id + 1;
    return TP_OK;
}

tp_status tp_id_table_set_characters(tp_id_table *table, const char *characters, int64_t first_id, tp_error *err) {
    for (const char *at = characters; *at; at += tp_utf8_length(at))
        TP_TRY(tp_id_table_set(table, tp_character_at(at).text, first_id++, err));
    return TP_OK;
}

int64_t tp_id_table_find(const tp_id_table *table, const char *name) {
    size_t index = tp_names_find(&table->names, name);
    return index == TP_NO_INDEX ? -1 : table->ids.data[index];
}

static tp_status add_once(const char *path, tp_id_table *table, const char *name, int64_t id, tp_error *err) {
    if (tp_id_table_find(table, name) >= 0)
        return tp_fail(err, TP_ERR_DATA, "bad_table", "%s: \"%s\" is listed twice; keep one", path, name);
    return tp_id_table_set(table, name, id, err);
}

static tp_status read_json(const char *path, const cJSON *root, tp_id_table *table, tp_error *err) {
    int64_t position = 0;
    for (cJSON *item = root->child; item; item = item->next, position++) {
        /* {"0": "103"} may well be from id to name. */
        if (cJSON_IsObject(root) && item->string[strspn(item->string, "0123456789")]) tp_json_unquote_number(item);
        if (cJSON_IsArray(root) && cJSON_IsString(item))
            TP_TRY(add_once(path, table, item->valuestring, position, err));
        else if (cJSON_IsObject(root) && tp_json_is_whole(item) && item->valueint >= 0 && item->valueint <= TP_MAX_ID)
            TP_TRY(add_once(path, table, item->string, item->valueint, err));
        else
            return tp_fail(err, TP_ERR_DATA, "bad_table",
                           "%s: item %lld is not a name with an id from 0 to %d; write {\"name\": 0, ...} or "
                           "[\"name\", ...]",
                           path, (long long)position + 1, TP_MAX_ID);
    }
    return TP_OK;
}

static tp_status read_lines(const char *path, char *text, tp_id_table *table, tp_error *err) {
    int64_t id = 0;
    for (char *line; (line = strsep(&text, "\n"));) {
        /* Outer white space goes, except from a line that is one space: that is the space symbol. */
        if (strcmp(line, " ") != 0) {
            line += strspn(line, " \t");
            for (char *end = line + strlen(line); end > line && strchr(" \t", end[-1]);) *--end = '\0';
        }
        if (line[0]) TP_TRY(add_once(path, table, line, id++, err));
    }
    return TP_OK;
}

tp_status tp_id_table_read(const char *path, const char *encoding, tp_id_table *table, tp_error *err) {
    tp_buf text = {0};
    size_t fault_offset = 0;
    tp_status status = tp_text_file_read(path, encoding, MAX_FILE_BYTES, &text, err);
    cJSON *root = status == TP_OK ? tp_json_parse(tp_buf_text(&text), text.size, &fault_offset) : NULL;
    if (fault_offset == TP_JSON_NO_MEMORY) status = tp_fail_memory(err);
    if (root && (cJSON_IsObject(root) || cJSON_IsArray(root)))
        status = read_json(path, root, table, err);
    else if (status == TP_OK && strcasecmp(tp_path_extension(path), ".json") == 0)
        status = tp_fail(err, TP_ERR_DATA, "bad_table",
                         "%s: not a JSON object or array; write {\"name\": 0, ...} or [\"name\", ...]", path);
    else if (status == TP_OK)
        status = read_lines(path, text.data, table, err);
    cJSON_Delete(root);
    tp_buf_free(&text);
    return status;
}

static int compare_ids(const void *a, const void *b, void *ids) {
    int64_t i = *(const int64_t *)a, j = *(const int64_t *)b;
    int64_t difference = ((const int64_t *)ids)[i] - ((const int64_t *)ids)[j];
    if (difference == 0) difference = i - j;
    return (difference > 0) - (difference < 0);
}

tp_status tp_id_table_encode(const tp_id_table *table, tp_buf *file, tp_error *err) {
    tp_ints order = {0};
    TP_TRY(tp_ints_resize(&order, table->names.count, err));
    for (size_t i = 0; i < order.count; i++) order.data[i] = (int64_t)i;
    qsort_r(order.data, order.count, sizeof *order.data, compare_ids, table->ids.data);
    tp_json json = {.out = file, .indent = 4};
    tp_json_open(&json, NULL, '{');
    for (size_t i = 0; i < order.count; i++)
        tp_json_int(&json, tp_names_at(&table->names, (size_t)order.data[i]), table->ids.data[order.data[i]]);
    tp_json_close(&json, '}');
    tp_ints_free(&order);
    return tp_buf_status(file, err);
}

int64_t tp_id_table_pause(const tp_id_table *table) {
    int64_t id = tp_id_table_find(table, TP_PAUSE_LABEL);
    for (size_t i = 0; i < table->names.count && id < 0; i++)
        if (tp_label_is_pause(tp_names_at(&table->names, i))) id = table->ids.data[i];
    return id;
}

void tp_id_table_free(tp_id_table *table) {
    tp_names_free(&table->names);
    tp_ints_free(&table->ids);
    table->size = 0;
}
