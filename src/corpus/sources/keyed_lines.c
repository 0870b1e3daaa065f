#include "corpus/sources/keyed_lines.h"

#include "base/text_file.h"
#include "corpus/sources/table.h"

#include <stdlib.h>
#include <string.h>

static tp_status add_line(tp_keyed_lines *file, char *key, size_t number, tp_error *err) {
    char *value = key;
    while (*value && !tp_space_size(value)) value++;
    char *key_end = value;
    value = tp_trim_spaces(value);
    *key_end = '\0';
    if (!tp_grow(&file->lines, &file->lines_capacity, file->n_lines + 1, sizeof *file->lines))
        return tp_fail_memory(err);
    tp_keyed_line *first = tp_keyed_lines_find(file, key), *line = &file->lines[file->n_lines++];
    *line = (tp_keyed_line){key, value, number, .is_repeat = first != NULL};
    if (!first) {
        TP_TRY(tp_ints_push(&file->firsts, (int64_t)file->n_lines - 1, err));
        return tp_names_add(&file->keys, key, NULL, err);
    }
    if (strcmp(first->value, value) != 0) {
        first->rival = number;
        line->rival = first->number;
    }
    return TP_OK;
}

tp_status tp_keyed_lines_read(const char *path, const char *encoding, tp_keyed_lines *file, tp_error *err) {
    TP_TRY(tp_text_file_read(path, encoding, TP_MAX_LIST_BYTES, &file->text, err));
    size_t number = 1;
    for (char *rest = file->text.data, *line; (line = strsep(&rest, "\n")); number++)
        if (*(line = tp_trim_spaces(line))) TP_TRY(add_line(file, line, number, err));
    return TP_OK;
}

tp_keyed_line *tp_keyed_lines_find(const tp_keyed_lines *file, const char *key) {
    size_t index = tp_names_find(&file->keys, key);
    return index == TP_NO_INDEX ? NULL : &file->lines[file->firsts.data[index]];
}

void tp_keyed_lines_free(tp_keyed_lines *file) {
    tp_buf_free(&file->text);
    free(file->lines);
    tp_names_free(&file->keys);
    tp_ints_free(&file->firsts);
}
