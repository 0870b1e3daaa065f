/* An entry's text as the trainer gets it, and the tokens that the trainer makes of it. */
#ifndef TP_PIPELINE_ENTRY_TEXT_H
#define TP_PIPELINE_ENTRY_TEXT_H

#include "pipeline/state.h"

/* Starts as {0} and is reused. */
typedef struct {
    tp_buf text, label, numbers;
    tp_encoded encoded;
} tp_entry_text;

/* Tokenizes the entry's text as NeMo will, failing if too little of it survives. */
tp_status tp_entry_text_read(const tp_build *build, const tp_entry *entry, tp_entry_text *work, tp_error *err);
/* Counts the dropped characters, and warns of them. */
tp_status tp_entry_text_warn(tp_build *build, tp_place place, tp_entry_text *work, tp_error *err);
void tp_entry_text_free(tp_entry_text *work);

#endif
