/* What Python's open() and json refuse, although our readers and cJSON take it. */
#ifndef TP_TRAINERS_NEMO_PYTHON_JSON_H
#define TP_TRAINERS_NEMO_PYTHON_JSON_H

#include "base/json.h"

/* Of a file's bytes: words that follow "the file", or NULL. */
const char *tp_python_encoding_fault(const tp_buf *raw);

/* Of JSON that cJSON has parsed: words that follow "has", or NULL. The caller checks the status of `scratch`. */
const char *tp_python_json_fault(const char *text, size_t size, tp_buf *scratch);

/* tp_json_read, with those faults as TP_ERR_DATA "bad_json". The caller deletes *root in either case. */
tp_status tp_python_json_read(const char *path, cJSON **root, tp_error *err);

#endif
