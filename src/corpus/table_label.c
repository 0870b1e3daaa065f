#include "corpus/table_label.h"

#include "text/unicode.h"

#include <stdlib.h>
#include <string.h>

const char *tp_label_text(const char *label) {
    return label + 1;
}

tp_status tp_label_of_name(const char *name, tp_buf *label, tp_error *err) {
    TP_TRY(tp_text_compose(name, label, err));
    if (!tp_buf_extend(label, 1)) return tp_fail_memory(err);
    memmove(label->data + 1, label->data, label->size - 1);
    label->data[0] = TP_NAME_MARK[0];
    return TP_OK;
}

tp_status tp_label_of(const cJSON *value, tp_buf *label, tp_error *err) {
    if (cJSON_IsString(value)) return tp_label_of_name(value->valuestring, label, err);
    tp_buf_clear(label);
    tp_buf_printf(label, TP_NUMBER_MARK "%d", value->valueint);
    return tp_buf_status(label, err);
}

int64_t tp_label_id(const tp_id_table *table, const char *label) {
    int64_t id = tp_id_table_find(table, tp_label_text(label));
    if (id >= 0 || !tp_label_is_number(label)) return id;
    id = strtoll(tp_label_text(label), NULL, 10); /* a pinned table need not name the ids that it allows */
    return id < table->size ? id : -1;
}
