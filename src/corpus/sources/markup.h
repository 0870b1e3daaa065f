/* Telling a transcript from subtitles, labels and documents, whose times and markup would be taken for words. */
#ifndef TP_CORPUS_SOURCES_MARKUP_H
#define TP_CORPUS_SOURCES_MARKUP_H

#include "base/buffer.h"

#include <regex.h>

enum { TP_MAX_MARKUP_PATTERNS = 32 };

/* Starts as {0}. A pattern is compiled when a text first needs it. */
typedef struct {
    regex_t patterns[TP_MAX_MARKUP_PATTERNS];
    bool is_compiled[TP_MAX_MARKUP_PATTERNS];
} tp_markup;

/* The pointers other than `fault` lead into the text. */
typedef struct {
    const char *fault; /* "times" or "markup"; NULL if the text is usable */
    const char *example;
    int example_bytes;
    const char *words; /* of a usable text: all of it, or what follows TIMIT's span of the whole audio */
} tp_text_form;

/* `text` has its line breaks. The header of `audio_path` is read only if the text starts with two numbers. */
tp_status tp_markup_find(tp_markup *markup, const char *text, const char *audio_path, tp_text_form *form,
                         tp_error *err);

void tp_markup_free(tp_markup *markup);

#endif
