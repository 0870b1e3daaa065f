/* The text command: a line at a time through the front end that a build would use, or did use. */
#ifndef TP_COMMANDS_TEXT_H
#define TP_COMMANDS_TEXT_H

#include "commands/built.h"
#include "corpus/id_table.h"
#include "text/transcript.h"

typedef enum { TP_TEXT_SPOKEN, TP_TEXT_PHONEMES, TP_TEXT_IDS } tp_text_form;

/* Starts as {0} but for its form. */
typedef struct {
    tp_text_form form;
    tp_built built;
    tp_settings settings;
    const char *language; /* may be NULL */
    tp_tokenizer *tokenizer;
    tp_alphabet alphabet;
    tp_lexicon lexicon;
    tp_phonemizer *phonemizer;
    tp_units units;
    tp_id_table symbols; /* empty if the ids are the tokenizer's */
    tp_buf symbols_path;

    /* Of the last line. */
    tp_buf line;
    tp_transcript transcript;
    tp_buf tokens; /* each with its NUL */
    const char **names;
    size_t n_names, names_capacity;
    tp_ints ids;
} tp_text_reader;

/* `dir` may be NULL. Free the reader after a failure too. */
tp_status tp_text_reader_open(tp_text_reader *reader, const char *dir, const tp_settings *given, tp_error *err);
tp_status tp_text_reader_read(tp_text_reader *reader, const char *text, tp_error *err);
void tp_text_reader_free(tp_text_reader *reader);

#endif
