/* A tokenizer's symbols in id order. A symbol may be repeated, and then NeMo uses its last id. Starts as {0}. */
#ifndef TP_TEXT_VOCABULARY_H
#define TP_TEXT_VOCABULARY_H

#include "base/names.h"
#include "text/tokenizer.h"

#define TP_NO_ID (-1)

typedef struct {
    tp_names symbols;   /* each once */
    tp_ints symbol_ids; /* [symbols.count] the last id that each was given */
    tp_ints usable;     /* [symbols.count] whether NeMo's filter lets the symbol through wherever it stands */
    tp_ints id_symbols; /* [size] indices into symbols */
    int64_t space_id;
} tp_vocabulary;

/* Gives the symbol the next id. A symbol is usable if any of its copies is. */
tp_status tp_vocabulary_add(tp_vocabulary *vocabulary, const char *symbol, bool is_usable, tp_error *err);
/* Ends the list with <pad>, <blank> and `oov`, and sets space_id. */
tp_status tp_vocabulary_finish(tp_vocabulary *vocabulary, const char *space, const char *oov, tp_blank_place blank,
                               tp_error *err);
/* The symbol's id, or TP_NO_ID. Of a repeated symbol's ids NeMo uses the last. */
int64_t tp_vocabulary_find(const tp_vocabulary *vocabulary, const char *symbol);
void tp_vocabulary_free(tp_vocabulary *vocabulary);

/* Replaces `marks` with the spec's punctuation, each followed by a NUL. `usual` has the class's, separated by spaces.
 */
tp_status tp_punctuation_list(const tp_tokenizer_spec *spec, const char *usual, tp_buf *marks, tp_error *err);

#endif
