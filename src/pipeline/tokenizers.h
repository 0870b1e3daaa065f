/* The build's tokenizer: opening the one that is named, or choosing one for the corpus and recording the choice. */
#ifndef TP_PIPELINE_TOKENIZERS_H
#define TP_PIPELINE_TOKENIZERS_H

#include "pipeline/state.h"

/* Opens a tokenizer that is named. It comes first, so that a bad one is refused before the folder is touched. */
tp_status tp_tokenizers_open(tp_build *build, tp_error *err);

/* Once build->alphabet is known: follows the recorded choice or makes one. Refuses, with TP_ERR_USAGE "text_lost", a
 * tokenizer that would cost more entries than max_rejected allows where another would not. */
tp_status tp_tokenizers_settle(tp_build *build, tp_error *err);

/* Records the choice for later builds. */
tp_status tp_tokenizers_save(const tp_build *build, tp_error *err);
/* As tp_tokenizer_choice_write; null unless the build chose. */
void tp_tokenizers_write(const tp_build *build, tp_json *json, const char *key);

/* For nemo.args: the tokenizer to name, or NULL to leave the configuration's own. */
const tp_tokenizer *tp_tokenizer_for_nemo(const tp_build *build);

#endif
