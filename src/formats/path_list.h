/* TTSDataset's ignore_file: a pickled list of paths. Nothing in it is executed. */
#ifndef TP_FORMATS_PATH_LIST_H
#define TP_FORMATS_PATH_LIST_H

#include "core/names.h"

/* Adds the strings of a list or tuple pickled with protocol 2 to 5, or a set with 4 or 5, or of a JSON list.
 * Anything else is TP_ERR_DATA. */
tp_status tp_path_list_read(const char *path, tp_names *paths, tp_error *err);

/* The same for JSON that has been read. */
tp_status tp_path_list_parse_json(const char *path, const tp_buf *file, tp_names *paths, tp_error *err);

#endif
