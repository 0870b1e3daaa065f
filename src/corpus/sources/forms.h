/* Telling which form a source has, and so which reader takes it. */
#ifndef TP_CORPUS_SOURCES_FORMS_H
#define TP_CORPUS_SOURCES_FORMS_H

#include "corpus/sources/readers.h"

/* One list, or one folder of transcripts. A source has several if each of its subsets has a list. */
typedef struct {
    tp_source_request request; /* `source` is the file or folder that the user gave */
    tp_source_corpus corpus;   /* `request` is not set, as the parts may still move */
    tp_source_reader *read;
    size_t source;      /* its place among those that the user gave */
    const char *subset; /* the folder's or list's name, if the source has several parts; else NULL */
} tp_source_part;

/* Starts as {0}. */
typedef struct {
    tp_source_part *items;
    size_t count, capacity;
    tp_strings strings;
} tp_source_parts;

/* Adds the parts of request->source. */
tp_status tp_source_find_parts(const tp_source_request *request, size_t source, tp_source_parts *parts, tp_error *err);

void tp_source_parts_free(tp_source_parts *parts);

#endif
