/* TTSDataset's ignore_file: a list of paths, pickled for NeMo 2.4 and in JSON for 3.0. Nothing in it is executed. */
#ifndef TP_CORPUS_PATH_LIST_H
#define TP_CORPUS_PATH_LIST_H

#include "base/names.h"

/* Adds the strings of a list or tuple pickled with protocol 2 to 5, or a set with 4 or 5, or of a JSON list.
 * Anything else is TP_ERR_DATA. */
tp_status tp_path_list_read(const char *path, tp_names *paths, tp_error *err);

/* The same for JSON that has been read. */
tp_status tp_path_list_parse_json(const char *path, const tp_buf *file, tp_names *paths, tp_error *err);

/* Whether tp_path_list_read takes these bytes for JSON. */
bool tp_path_list_is_json(const tp_buf *file);

#endif
