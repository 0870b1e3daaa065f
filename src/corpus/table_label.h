/* A label is a name or a number from a manifest, as text that tells which it was. */
#ifndef TP_CORPUS_TABLE_LABEL_H
#define TP_CORPUS_TABLE_LABEL_H

#include "base/json.h"
#include "corpus/id_table.h"

#define TP_NAME_MARK "'"
#define TP_NUMBER_MARK "#"

/* Of entries that name none. */
#define TP_UNNAMED_SPEAKER "unknown"

static inline bool tp_label_is_number(const char *label) {
    return label[0] == TP_NUMBER_MARK[0];
}

tp_status tp_label_of(const cJSON *value, tp_buf *label, tp_error *err);
/* Names are composed (NFC) as text is, so that two spellings of one accented letter get one id. */
tp_status tp_label_of_name(const char *name, tp_buf *label, tp_error *err);
/* The label's id, or -1. */
int64_t tp_label_id(const tp_id_table *table, const char *label);
/* The name or the digits. */
const char *tp_label_text(const char *label);

#endif
