/* Transcripts that another program has already spoilt, by saving or reading them in the wrong encoding. */
#ifndef TP_TEXT_GARBLED_H
#define TP_TEXT_GARBLED_H

#include "base/error.h"

/* Fails with TP_ERR_DATA "bad_encoding" for a text such as "Dzi?kuj?" or "schÃ¶n". Their letters would pass for an
 * alphabet and their marks for punctuation, so no tokenizer would complain. */
tp_status tp_text_refuse_garbled(const char *text, tp_error *err);

#endif
