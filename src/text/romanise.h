/* Any script in plain Latin letters, by ICU's transliteration. It is a rough guide to the sounds, and no spelling. */
#ifndef TP_TEXT_ROMANISE_H
#define TP_TEXT_ROMANISE_H

#include "text/unicode.h"

/* One thread's. Starts as {0}. ICU's tables are opened by the first text that is not in Latin letters. */
typedef struct {
    void **transliterator;
    tp_buf utf16, latin;
    tp_code_points letters;
} tp_romaniser;

/* Replaces romaniser->letters with the letters of valid UTF-8, in lower case and without accents. Those of a script
 * that ICU does not know stay in it. */
tp_status tp_romanise(tp_romaniser *romaniser, const char *utf8, tp_error *err);
void tp_romaniser_free(tp_romaniser *romaniser);

#endif
