/* What sets NeMo's character-level tokenizers apart: their symbols in id order, and how each prepares a text. */
#ifndef TP_TEXT_CHAR_CLASSES_H
#define TP_TEXT_CHAR_CLASSES_H

#include "text/unicode.h"

/* Replaces `text` with what NeMo's text_preprocessing_func gives. */
typedef tp_status (*tp_prepare_text)(const char *utf8, tp_code_points *text, tp_error *err);

/* English: no accents, straight quotes, the case as written. */
tp_status tp_prepare_unaccented(const char *utf8, tp_code_points *text, tp_error *err);
/* Any locale: normal form C and a straight apostrophe. */
tp_status tp_prepare_composed(const char *utf8, tp_code_points *text, tp_error *err);

typedef struct {
    const char *name, *target;
    const char *alphabet;    /* one symbol per code point; NULL if the argument `chars` must give it */
    const char *punctuation; /* symbols separated by spaces */
    tp_prepare_text prepare;
    const char *arguments; /* those that it takes besides the fields of tp_tokenizer_spec, separated by spaces */
    bool folds_accents;
    bool is_phonetic; /* lets a combining tilde through, and raises when nothing is left of the text */
} tp_char_class;

extern const tp_char_class tp_char_classes[];
extern const size_t tp_n_char_classes;

/* By its bare name; NULL if there is none. */
const tp_char_class *tp_char_class_find(const char *name);

#endif
