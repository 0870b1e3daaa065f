/* Whether a normalized text is still the spoken form of its text. People correct one and forget the other. */
#ifndef TP_TEXT_WORDING_H
#define TP_TEXT_WORDING_H

#include "text/spoken/expand.h"
#include "text/unicode.h"

/* Starts as {0} and is reused. */
typedef struct {
    tp_code_points written, spoken;
    tp_buf letters, pattern;
    tp_expansions expansions;
} tp_wording_work;

/* Fails with TP_ERR_DATA "text_differs" unless `spoken` has the words of `written`, in their order, whatever the case,
 * accents, spaces and punctuation. Numbers, symbols and abbreviations may be written out, and remarks in brackets and
 * words in another script may be changed. A text in phonemes cannot be compared, and passes. Fails with "bad_encoding"
 * if `spoken` is garbled. */
tp_status tp_wording_check(tp_wording_work *work, const char *written, const char *spoken, tp_error *err);
void tp_wording_work_free(tp_wording_work *work);

#endif
