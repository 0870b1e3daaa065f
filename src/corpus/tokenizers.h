/* The build's tokenizer: opening the one that is named, or choosing one for the corpus and recording the choice. */
#ifndef TP_CORPUS_TOKENIZERS_H
#define TP_CORPUS_TOKENIZERS_H

#include "corpus/corpus.h"

/* Opens a tokenizer that is named. It comes first, so that a bad one is refused before the folder is touched. */
tp_status tp_tokenizers_open(tp_corpus *corpus, tp_error *err);

/* Once the alphabet is known: follows the recorded choice or makes one. Refuses, with TP_ERR_USAGE "text_lost", a
 * tokenizer that would cost more entries than max_rejected allows where another would not. */
tp_status tp_tokenizers_settle(tp_corpus *corpus, tp_error *err);

/* Has the store record the choice for later builds, once this one changes the folder. */
tp_status tp_tokenizers_record(const tp_corpus *corpus, tp_error *err);
/* As tp_tokenizer_choice_write; null unless the build chose. */
void tp_tokenizers_write(const tp_corpus *corpus, tp_json *json, const char *key);

/* For a trainer's configuration: the tokenizer to name, or NULL to leave the configuration's own. */
const tp_tokenizer *tp_tokenizer_to_name(const tp_corpus *corpus);

#endif
