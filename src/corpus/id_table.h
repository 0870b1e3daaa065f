/* A table from names to ids: symbols.json and speakers.json. Starts as {0}. */
#ifndef TP_CORPUS_ID_TABLE_H
#define TP_CORPUS_ID_TABLE_H

#include "base/names.h"

typedef struct {
    tp_names names;
    tp_ints ids;  /* [names.count] */
    int64_t size; /* the highest id + 1: the rows that an embedding needs */
} tp_id_table;

/* Gives the name this id, in place of any that it had. */
tp_status tp_id_table_set(tp_id_table *table, const char *name, int64_t id, tp_error *err);

/* Numbers each character from `first_id` on. One that is there twice gets the later id, as in a Python dict. */
tp_status tp_id_table_set_characters(tp_id_table *table, const char *characters, int64_t first_id, tp_error *err);
/* The name's id, or -1. */
int64_t tp_id_table_find(const tp_id_table *table, const char *name);

/* The id of TP_PAUSE_LABEL, or of the first other name for a pause, as a pinned table may have; or -1. */
int64_t tp_id_table_pause(const tp_id_table *table);

/* Reads a JSON object from name to id, a JSON array of names, or text with one name per line. A fault is TP_ERR_DATA
 * "bad_table". */
tp_status tp_id_table_read(const char *path, const char *encoding, tp_id_table *table, tp_error *err);

/* Appends a JSON object from name to id, in the order of the ids. */
tp_status tp_id_table_encode(const tp_id_table *table, tp_buf *file, tp_error *err);

void tp_id_table_free(tp_id_table *table);

#endif
