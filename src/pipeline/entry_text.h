/* An entry's text as the trainer gets it, and the tokens that the trainer makes of it. */
#ifndef TP_PIPELINE_ENTRY_TEXT_H
#define TP_PIPELINE_ENTRY_TEXT_H

#include "pipeline/state.h"

/* Starts as {0} and is reused. */
typedef struct {
    tp_buf text; /* for normalized_text: composed, and with no words that the tokenizer would join */
    tp_encoded encoded;
    tp_loss loss;
    tp_buf scratch;
} tp_entry_text;

/* Fills all of `spoken` for this tokenizer, which may be NULL. A loss is no failure. */
tp_status tp_entry_text_try(const tp_build *build, const tp_tokenizer *tokenizer, const tp_entry *entry,
                            tp_entry_text *spoken, tp_error *err);
/* The same for the trainer's tokenizer, but a loss is TP_ERR_DATA. */
tp_status tp_entry_text_read(const tp_build *build, const tp_entry *entry, tp_entry_text *spoken, tp_error *err);
/* Fills spoken->text, and the rest only if that needs it. */
tp_status tp_entry_text_write_out(const tp_build *build, const tp_entry *entry, tp_entry_text *spoken, tp_error *err);
/* After tp_entry_text_read: counts the characters that got no token. */
tp_status tp_entry_text_count(tp_build *build, const tp_entry_text *spoken, tp_error *err);
void tp_entry_text_free(tp_entry_text *spoken);

#endif
