/* A file whose lines are a key, white space and a value: Kaldi's tables, and LibriSpeech's .trans.txt. */
#ifndef TP_CORPUS_SOURCES_KEYED_LINES_H
#define TP_CORPUS_SOURCES_KEYED_LINES_H

#include "base/names.h"

typedef struct {
    char *key, *value; /* without outer spaces */
    size_t number;     /* from 1, blank lines included */
    size_t rival;      /* the number of a line with the same key and another value, or 0 */
    bool is_repeat;    /* an earlier line has its key */
    bool is_used;      /* for the caller */
} tp_keyed_line;

/* Starts as {0}. */
typedef struct {
    tp_buf text;
    tp_keyed_line *lines; /* those that are not blank */
    size_t n_lines, lines_capacity;
    tp_names keys;
    tp_ints firsts; /* [keys.count] indices into `lines` */
} tp_keyed_lines;

/* Fails as tp_text_file_read does. */
tp_status tp_keyed_lines_read(const char *path, const char *encoding, tp_keyed_lines *file, tp_error *err);

/* The first line with the key, or NULL. */
tp_keyed_line *tp_keyed_lines_find(const tp_keyed_lines *file, const char *key);

void tp_keyed_lines_free(tp_keyed_lines *file);

#endif
